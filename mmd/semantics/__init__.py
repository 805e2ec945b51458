"""Semantic actions: the interpreter, and the application's bridge functions."""

from mmd.semantics.actions import Actions
from mmd.semantics.drivers import arun_script, run_script
from mmd.semantics.page import Link, Page

__all__ = ["Actions", "Link", "Page", "arun_script", "run_script"]
