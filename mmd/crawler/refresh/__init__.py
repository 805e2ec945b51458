"""Runs that replace records: a refresh, or mending after a wrapper has changed."""
