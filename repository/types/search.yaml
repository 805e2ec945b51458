name: search
extends: document
comment: One page of the answer to a query.
fields:
  query: {type: String, layer: 9}
  total_results: {type: Integer, comment: On all pages together., label: results in all}
  search_results: {type: search_result, many: true, label: results, layer: 5}
  related_searches: {type: link, many: true}
  next_page: {type: URL, hide: true}
actions:
  - for_each: search_results
    as: result
    do:
      - parse_document: {location: result.link, anchor_text: result.heading}
  - {parse_document: next_page, next_page: true}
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
  modified: {type: Date}
  volume: {type: String}
  issue: {type: String}
  pages: {type: String}
  doi: {type: String, label: DOI}
  pdf: {type: URL, label: PDF}
  keywords: {type: String, many: true, is_facet: true}
  citation_count: {type: Integer, label: cited by}
