"""Writes the field that reads a page's list of records: cards, rows, posts or JSON."""

from mmd.authoring.listings.finding import Listing, find_listing, find_thread

__all__ = ["Listing", "find_listing", "find_thread"]
