name: weather_report
extends: document
comment: The weather at one place, observed or forecast, in metric units.
fields:
  place: {type: place, layer: 9}
  station: {type: String, is_facet: true}
  time: {type: Date, comment: When it was observed or issued., layer: 9}
  conditions: {type: String, comment: Such as Mostly Cloudy., layer: 8, is_facet: true}
  temperature: {type: Float, label: temperature (°C), layer: 7}
  dew_point: {type: Float, label: dew point (°C)}
  humidity: {type: Float, label: humidity (%)}
  wind_speed: {type: Float, label: wind speed (km/h)}
  wind_gust: {type: Float, label: gusts (km/h)}
  wind_direction: {type: Float, comment: Where it blows from., label: wind direction (°)}
  pressure: {type: Float, label: pressure (Pa)}
  visibility: {type: Float, label: visibility (m)}
  image: {type: URL, comment: An icon of the conditions.}
  periods: {type: forecast_period, many: true, label: forecast, layer: -1}
  temperatures: {type: weather_reading, many: true, label: temperatures (°C), layer: -2}
  highs: {type: weather_reading, many: true, label: highs (°C), layer: -1}
  lows: {type: weather_reading, many: true, label: lows (°C), layer: -1}
  wind_speeds: {type: weather_reading, many: true, label: wind speeds (km/h), layer: -2}
  precipitation_chances: {type: weather_reading, many: true, label: chances of rain (%), layer: -2}
  precipitation: {type: weather_reading, many: true, label: precipitation (mm), layer: -2}
---
name: weather_reading
extends: metadata
comment: One quantity, forecast for a span of time.
fields:
  time: {type: Date, comment: When the span starts., layer: 10}
  duration: {type: Integer, comment: In seconds., hide: true}
  value: {type: Float}
---
name: forecast_period
extends: metadata
comment: The forecast for an hour or a part of a day, in the units that its source chose.
fields:
  name: {type: String, comment: Such as Tonight., layer: 10}
  start: {type: Date}
  end: {type: Date}
  conditions: {type: String, layer: 8, is_facet: true}
  description: {type: String}
  temperature: {type: Float, layer: 7}
  temperature_unit: {type: String, comment: C or F., layer: 7}
  precipitation_chance: {type: Float, label: chance of rain (%)}
  wind_speed: {type: String, comment: Such as 5 to 10 mph.}
  wind_direction: {type: String, comment: Such as NW.}
  image: {type: URL}
