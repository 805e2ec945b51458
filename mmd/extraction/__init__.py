"""Turns a page and a wrapper into a record's values."""
