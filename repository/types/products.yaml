name: product
extends: web_page
parser: xpath
comment: Something for sale.
fields:
  price: {type: Float, comment: The lowest one if there are several., layer: 9}
  currency: {type: String, comment: 'An ISO 4217 code, or else the sign that the page shows.', layer: 9}
  availability: {type: String, comment: Such as InStock., is_facet: true}
  brand: {type: String, layer: 7, is_facet: true}
  sku: {type: String, comment: The shop's own number for it., label: SKU}
  gtin: {type: String, comment: The number of its bar code., label: GTIN}
  mpn: {type: String, comment: The maker's part number., label: MPN}
  categories: {type: link, many: true, comment: From broad to narrow., is_facet: true}
  features: {type: String, many: true}
  specifications: {type: property, many: true}
  rating: {type: rating, layer: 5}
  reviews: {type: review, many: true, layer: -3}
---
name: book
extends: product
comment: One edition of a book.
fields:
  isbn: {type: String, label: ISBN, layer: 5}
  publisher: {type: String, is_facet: true}
  page_count: {type: Integer, label: pages}
  format: {type: String, comment: Such as Paperback., is_facet: true}
  series: {type: String, is_facet: true}
  genres: {type: String, many: true, is_facet: true}
  awards: {type: String, many: true}
---
name: software
extends: web_page
parser: xpath
comment: A program or its source repository.
fields:
  version: {type: String, layer: 5}
  license: {type: String, is_facet: true}
  programming_languages: {type: String, many: true, is_facet: true}
  operating_system: {type: String, is_facet: true}
  category: {type: String, is_facet: true}
  homepage: {type: URL}
  code_repository: {type: URL}
  stars: {type: Integer, layer: 5}
  forks: {type: Integer}
  price: {type: Float}
  currency: {type: String}
  rating: {type: rating}
