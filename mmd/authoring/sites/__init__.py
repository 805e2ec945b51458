"""Writes a site's wrappers from the URL of one of its listings."""
