name: search
extends: document
comment: One page of the answer to a query.
fields:
  query: {type: String, layer: 9}
  total_results: {type: Integer, comment: On all pages together., label: results in all}
  search_results: {type: search_result, many: true, label: results, layer: 5}
  related_searches: {type: link, many: true}
  next_page: {type: URL, hide: true}
---
name: search_result
extends: metadata
comment: One hit of a search.
fields:
  heading: {type: String, layer: 10, navigates_to: link}
  snippet: {type: String, layer: 5}
  link: {type: URL, comment: The page that was found., hide: true}
  image: {type: URL, comment: A thumbnail.}
  authors: {type: author, many: true, is_facet: true}
  published: {type: Date}
  venue: {type: String, comment: The journal or conference of a paper., is_facet: true}
  doi: {type: String, label: DOI}
