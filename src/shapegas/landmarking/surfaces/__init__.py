"""One network, grown on the group's mean surface, is deformed onto each specimen.

A `scan` is cut into `patches`. From their `matches`, `registration` finds its pose and a
`deformation` of the template, which `refinement` puts on the surface. `landmarker` joins these.
"""
