"""Landmarks that people placed. They are put in one order and checked, and are never moved."""
