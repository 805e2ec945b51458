name: person
extends: web_page
parser: xpath
comment: A page about one person. `description` is the biography, and `image` the portrait.
fields:
  name: {type: String, layer: 10, navigates_to: location}
  job_titles: {type: String, many: true, label: occupations, layer: 7, is_facet: true}
  affiliations: {type: String, many: true, is_facet: true}
  birth_date: {type: Date, label: born, layer: 5}
  birth_place: {type: String, is_facet: true}
  death_date: {type: Date, label: died, layer: 5}
  death_place: {type: String}
  same_as: {type: URL, many: true, comment: Their pages on other sites., label: elsewhere}
  known_for: {type: link, many: true}
---
name: recipe
extends: web_page
parser: xpath
comment: A dish and how to make it.
fields:
  ingredients: {type: String, many: true, comment: One line each., layer: 5}
  instructions: {type: String, many: true, comment: One step each., layer: 4}
  recipe_yield: {type: String, comment: 'As written, such as "12 muffins".', label: makes}
  servings: {type: Integer, comment: The number in the yield if it has just one., hide: true}
  prep_minutes: {type: Integer}
  cook_minutes: {type: Integer}
  total_minutes: {type: Integer, layer: 6}
  courses: {type: String, many: true, comment: Such as Dessert., is_facet: true}
  cuisines: {type: String, many: true, is_facet: true}
  nutrition: {type: property, many: true}
  rating: {type: rating}
---
name: event
extends: web_page
parser: xpath
comment: Something that happens at a time and a place.
fields:
  start_date: {type: Date, label: starts, layer: 9}
  end_date: {type: Date, label: ends, layer: 9}
  place: {type: place, layer: 8}
  status: {type: String, comment: Such as EventCancelled., is_facet: true}
  performers: {type: author, many: true, is_facet: true}
  organizers: {type: author, many: true}
  price: {type: Float, comment: Of the cheapest ticket.}
  currency: {type: String}
