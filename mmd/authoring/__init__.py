"""Tools for those who write wrappers. pytest imports this package at start-up: keep it empty."""
