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
  wind_direction: {type: Float, comment: Where it blows from., label: wind direction (°)}
  pressure: {type: Float, label: pressure (Pa)}
  visibility: {type: Float, label: visibility (m)}
  image: {type: URL, comment: An icon of the conditions.}
