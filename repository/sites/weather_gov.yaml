# The API of the US National Weather Service.

name: nws_observation
type: weather_report
comment: What a station of the US National Weather Service measured.
selector: api.weather.gov/stations/*/observations/*
example_url: https://api.weather.gov/stations/KSEA/observations/latest
fields:
  title: [$.properties.stationName, {template: "{station}"}]
  place:
    fields:
      name: $.properties.stationName
      latitude: $.geometry.coordinates[1]
      longitude: $.geometry.coordinates[0]
  station: {json_path: properties.station, regex: '[^/]+$'}
  time: {json_path: properties.timestamp, required: true}
  conditions: $.properties.textDescription
  temperature: $.properties.temperature.value
  dew_point: $.properties.dewpoint.value
  humidity: $.properties.relativeHumidity.value
  wind_speed: $.properties.windSpeed.value
  wind_gust: $.properties.windGust.value
  wind_direction: $.properties.windDirection.value
  pressure: $.properties.barometricPressure.value
  visibility: $.properties.visibility.value
  image: $.properties.icon
---
name: nws_gridpoint
type: weather_report
comment: >-
  The forecast for one square of the service's grid. The single values are those of its first
  hour, and `place` is a corner of the square.
selector: {domain: api.weather.gov, url_regex: '[^?]+/gridpoints/\w+/\d+(,|%2C)\d+/?(\?.*)?'}
example_url: https://api.weather.gov/gridpoints/SEW/124,67
fields:
  title: {json_path: properties.@id, regex: 'gridpoints/(.+)'}
  place:
    fields:
      latitude: $.geometry.coordinates[0][0][1]
      longitude: $.geometry.coordinates[0][0][0]
  station: $.properties.gridId
  time: {json_path: properties.updateTime, required: true}
  conditions: $.properties.weather.values[0].value.weather
  temperature: $.properties.temperature.values[0].value
  dew_point: $.properties.dewpoint.values[0].value
  humidity: $.properties.relativeHumidity.values[0].value
  wind_speed: $.properties.windSpeed.values[0].value
  wind_gust: $.properties.windGust.values[0].value
  wind_direction: $.properties.windDirection.values[0].value
  visibility: $.properties.visibility.values[0].value
  temperatures:
    each: $.properties.temperature.values
    fields: &reading
      time: {json_path: validTime, regex: '[^/]+'}
      duration: {json_path: validTime, regex: '/(.+)', format: duration}
      value: {json_path: value, required: true}
  highs: {each: $.properties.maxTemperature.values, fields: *reading}
  lows: {each: $.properties.minTemperature.values, fields: *reading}
  wind_speeds: {each: $.properties.windSpeed.values, fields: *reading}
  precipitation_chances: {each: $.properties.probabilityOfPrecipitation.values, fields: *reading}
  precipitation: {each: $.properties.quantitativePrecipitation.values, fields: *reading}
---
name: nws_forecast
type: weather_report
comment: The service's forecast in words, by half day or by hour.
selector:
  domain: api.weather.gov
  url_regex: '[^?]+/gridpoints/\w+/[^/]+/forecast(/hourly)?/?(\?.*)?'
example_url: https://api.weather.gov/gridpoints/SEW/124,67/forecast
fields:
  title: $.properties.periods[0].name
  description: $.properties.periods[0].detailedForecast
  place:
    fields:
      latitude: $.geometry.coordinates[0][0][1]
      longitude: $.geometry.coordinates[0][0][0]
  time: {from: [$.properties.updateTime, $.properties.updated], required: true}
  conditions: $.properties.periods[0].shortForecast
  image: $.properties.periods[0].icon
  periods:
    each: $.properties.periods
    fields:
      name: $.name
      start: $.startTime
      end: $.endTime
      conditions: $.shortForecast
      description: $.detailedForecast
      temperature: [$.temperature.value, $.temperature]
      temperature_unit: [$.temperatureUnit, {json_path: temperature.unitCode, regex: 'deg(.)'}]
      precipitation_chance: $.probabilityOfPrecipitation.value
      wind_speed: $.windSpeed
      wind_direction: $.windDirection
      image: $.icon
