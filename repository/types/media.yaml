name: movie
extends: web_page
parser: xpath
comment: A film, a television series or an episode. `published` is its release.
fields:
  directors: {type: author, many: true, layer: 9, is_facet: true}
  writers: {type: author, many: true, is_facet: true}
  cast: {type: cast_member, many: true, layer: 5}
  genres: {type: String, many: true, layer: 6, is_facet: true}
  duration: {type: Integer, comment: In seconds., label: length in seconds}
  content_rating: {type: String, comment: Such as PG., is_facet: true}
  countries: {type: String, many: true, is_facet: true}
  rating: {type: rating, layer: 6}
  reviews: {type: review, many: true, layer: -3}
  trailer: {type: URL}
---
name: cast_member
extends: metadata
comment: An actor and the part played.
fields:
  name: {type: String, layer: 10, navigates_to: location, is_facet: true}
  location: {type: URL, hide: true}
  character: {type: String}
  image: {type: URL}
---
name: video
extends: web_page
parser: xpath
comment: A clip. `authors` holds its channel, and `image` its thumbnail.
fields:
  duration: {type: Integer, comment: In seconds., label: length in seconds, layer: 5}
  views: {type: Integer, layer: 5}
  likes: {type: Integer}
  genres: {type: String, many: true, is_facet: true}
  content_url: {type: URL, comment: The video file., label: file}
  embed_url: {type: URL, comment: A player to put in a frame., hide: true}
---
name: image
extends: web_page
parser: xpath
comment: A picture, or the page that presents one. `image` is the file.
fields:
  width: {type: Integer, comment: In pixels.}
  height: {type: Integer, comment: In pixels.}
  format: {type: String, comment: Such as JPEG., is_facet: true}
  taken: {type: Date, layer: 5}
  camera: {type: String, is_facet: true}
  place: {type: place}
  license: {type: String, is_facet: true}
  views: {type: Integer}
  likes: {type: Integer}
  comment_count: {type: Integer, label: comments}
