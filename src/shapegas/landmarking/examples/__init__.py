"""Named landmarks on new photos, learned from photos on which a person placed them.

An appearance model, or heat maps on a network's features, find the shape roughly. A cascade of
regressions then settles each landmark on the pixels. Examples that were held out in turn say which
finder to use, and how far to trust the result.

Points are complex numbers here, and a mirror image is flipped before it is looked at.
"""
