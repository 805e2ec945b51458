"""Showing records to people: the presentation rules, the tree that they give, and its HTML."""

from mmd.metadata.presentation.html import notebook_html, record_css, to_html
from mmd.metadata.presentation.node import Node, Style
from mmd.metadata.presentation.tree import present

__all__ = ["Node", "Style", "notebook_html", "present", "record_css", "to_html"]
