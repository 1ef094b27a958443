"""Specimens of which a part is missing, completed from the posterior of the whole ones' model.

`wholes` is that model. `search` finds where a fragment may lie on it, `posterior` fits it there,
and `mending` decides whether anything is missing. All of it serves outlines and surfaces alike.
"""
