"""The studio: a page, its wrapper and their record, side by side in a browser."""
