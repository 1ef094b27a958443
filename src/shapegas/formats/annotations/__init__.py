"""Outlines and points that were drawn on pictures."""
