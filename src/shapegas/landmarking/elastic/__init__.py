"""`elastic`: a template, learned as the group's mean outline, is matched to each specimen.

A `contour` is matched to the `template` by the `forward_backward` kernels, through `matching`.
`landmarker` learns the one and places the landmarks.
"""
