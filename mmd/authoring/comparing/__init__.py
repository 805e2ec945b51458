"""Compares HTML pages of one template: what stays is the template, and what varies is data."""
