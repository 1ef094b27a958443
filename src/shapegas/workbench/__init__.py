"""`shapegas open`: a local page on which a person names, corrects and analyses.

The page sends `actions`, which change the `Edits` on disk. `predictor` carries the named points to
the other specimens meanwhile, and `jobs` runs the ordinary commands to renew the results.
"""
