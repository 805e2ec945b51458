"""Mends a wrapper after a redesign, from a saved example's values and their surroundings."""

from mmd.authoring.repairing.mending import Mended, Repair, repair

__all__ = ["Mended", "Repair", "repair"]
