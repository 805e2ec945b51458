"""Learns wrappers from examples: pages, and values that they show."""

from mmd.authoring.learning.samples import Pick
from mmd.authoring.learning.wrappers import LearntWrapper, Missing, learn, learn_into

__all__ = ["LearntWrapper", "Missing", "Pick", "learn", "learn_into"]
