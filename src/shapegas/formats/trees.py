"""Phylogenetic trees, from Newick or Nexus files."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import dendropy
import numpy as np

from shapegas.arrays import Array
from shapegas.errors import ShapegasError
from shapegas.formats.common.text import naming, read_text


@dataclass(frozen=True, eq=False)
class Phylogeny:
    """Nodes come after their parents. The root's parent is -1, and only tips have `names`."""

    parents: Array
    lengths: Array
    names: tuple[str, ...]

    @property
    def tips(self) -> Array:
        return np.flatnonzero([bool(name) for name in self.names])


class TreeFile:
    """The first of its `count` trees."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with naming(path):
            text = read_text(path).strip()
            schema = "nexus" if text.upper().startswith("#NEXUS") else "newick"
            try:
                trees = dendropy.TreeList.get(
                    data=text.rstrip(";") + ";", schema=schema, preserve_underscores=True
                )
            except RecursionError:
                raise ShapegasError("its branches are nested too deeply") from None
            except Exception as error:  # the parser raises whatever the damage leads to
                cause = str(getattr(error, "message", error)).split("\n")[0][:200]
                raise ShapegasError(
                    f"it is not a tree in Newick or Nexus format ({cause})"
                ) from None
            if not len(trees) or len(trees[0].leaf_nodes()) < 3:
                raise ShapegasError("it holds no tree of three or more species")
        self._tree: Any = trees[0]
        self.count = len(trees)
        self.names = [leaf.taxon.label for leaf in self._tree.leaf_nodes() if leaf.taxon]

    def pruned_to(self, names: Sequence[str]) -> Phylogeny:
        kept = set(names)
        self._tree.filter_leaf_nodes(lambda leaf: bool(leaf.taxon) and leaf.taxon.label in kept)
        nodes = list(self._tree.preorder_node_iter())
        numbers = {node: number for number, node in enumerate(nodes)}
        lengths = np.array([0.0, *(node.edge.length for node in nodes[1:])], float)
        if not (np.isfinite(lengths) & (lengths >= 0)).all():
            raise ShapegasError(f"{self.path}: every branch needs a length, of 0 or more")
        return Phylogeny(
            np.array([numbers.get(node.parent_node, -1) for node in nodes]),
            lengths,
            tuple(node.taxon.label if node.is_leaf() else "" for node in nodes),
        )
