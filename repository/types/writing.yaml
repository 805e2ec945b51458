name: article
extends: web_page
parser: xpath
comment: A news story, a blog post or an entry in an encyclopedia.
fields:
  section: {type: String, comment: The part of the publication that it is in., is_facet: true}
  publisher: {type: String, is_facet: true}
  categories: {type: link, many: true, is_facet: true}
  references: {type: reference, many: true, comment: The works that it cites., layer: -3}
---
name: scholarly_article
extends: article
comment: A paper, a preprint or a thesis.
fields:
  abstract: {type: String, layer: 7, shadows: description}
  venue: {type: String, comment: The journal or conference., layer: 7, is_facet: true}
  volume: {type: String}
  issue: {type: String}
  pages: {type: String, comment: 'A range such as 583-589, or an article number.'}
  doi: {type: String, comment: Bare; it starts with "10."., label: DOI, layer: 5}
  arxiv_id: {type: String, label: arXiv}
  pmid: {type: String, label: PubMed}
  pmcid: {type: String, label: PMC}
  issn: {type: String, label: ISSN}
  isbn: {type: String, label: ISBN}
  pdf: {type: URL, comment: The full text., label: PDF, layer: 4}
  license: {type: String}
  citation_count: {type: Integer, label: cited by}
---
name: reference
extends: metadata
comment: A work that an article cites.
fields:
  text: {type: String, comment: The entry as printed., layer: 9, navigates_to: location}
  title: {type: String, layer: 10, navigates_to: location}
  location: {type: URL, hide: true}
  authors: {type: author, many: true}
  venue: {type: String}
  published: {type: Date}
  doi: {type: String, label: DOI}
  pmid: {type: String, label: PubMed}
