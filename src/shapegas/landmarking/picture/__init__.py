"""Landmarks from what photos show, inside the object and on its edge, with no example.

`views` finds the object's pose, and a `sight` is a photo seen in that pose. The `mean_picture` is
matched to a sight on ever finer `levels`, by `correlation` and a smooth `deformation`, with the
help of any `outline`. `learning` makes it by the `registration` of a sample, and grows the `layout`
on it. `shortcut` spares most photos the networks, and `limits` says which matches to trust.
"""
