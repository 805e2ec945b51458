"""WARC files (ISO 28500): `--archive` writes one, and any can be a crawl's input."""

# An extension field. Its JSON holds what a page's record had that the response does not tell.
CONTEXT_FIELD = "MMD-Context"
