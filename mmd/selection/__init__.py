"""The selector registry: which wrapper reads a URL."""

from mmd.selection.registry import Match, Registry

__all__ = ["Match", "Registry"]
