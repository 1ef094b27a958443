"""Finding an object in a cluttered photo, with a model learned from a few examples.

Points are complex numbers here, x + iy, so that one product turns and scales a shape.
"""
