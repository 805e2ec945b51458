"""Learns wrappers from examples: pages, and values that they show."""

from mmd.authoring.learning.adding import learn_into
from mmd.authoring.learning.outcome import LearntWrapper, Missing
from mmd.authoring.learning.samples import Pick
from mmd.authoring.learning.wrappers import learn

__all__ = ["LearntWrapper", "Missing", "Pick", "learn", "learn_into"]
