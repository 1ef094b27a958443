"""Specimens of several parts, each with a landmarker of its own.

The `arrangement` of all the parts gives the pose of the whole, `holes` tells several apart, and
`joining` makes one layout and one placement of theirs. `landmarker` also settles the side.
"""
