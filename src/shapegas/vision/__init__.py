"""Objects in any photos, by pretrained networks. Only `networks` imports PyTorch.

`weights` fetches them. `patches` describes a photo, `discovery` finds what a group of photos has in
common, `masks` gives its extent and `edges` its exact outline. `finder` holds what was learned.
"""
