"""The tables that `compare` adds to a study and its folder. A new `build` outdates them all."""

import re
from zlib import crc32

# The short ones are also kept in `Study.analyses`, and shown with these titles in this order.
TITLES = {
    "pgls": "Phylogenetic regression",
    "anova": "Procrustes ANOVA",
    "anova_poses": "ANOVA of the parts' poses",
    "size_anova": "ANOVA of size",
    "allometry": "Common or separate slopes",
    "slopes": "Slopes of shape on size",
    "trajectories": "Trajectories",
    "map_summary": "Where the shape differs",
    "disparity": "Disparity",
    "pairwise": "Pairwise differences",
    "confusion": "Cross-validated classification",
    "canonical_variates": "Canonical variates",
    "between_groups": "Between-group components",
    "pls": "Partial least squares",
    "modularity": "Modularity",
    "integration": "Integration",
    "phylogenetic_signal": "Phylogenetic signal",
    "phylomorphospace": "The tree in the morphospace",
    "repeatability": "Repeatability",
    "symmetry": "Symmetry",
    "measurements": "Measurements",
    "fourier": "Elliptic Fourier harmonics",
    "outliers": "Least usual shapes",
    "quality": "Model quality",
}
OF_FORMULA = (
    *("anova", "pairwise", "disparity", "regression", "expected_shapes"),
    *("confusion", "classified", "warp", "anova_poses", "map", "map_summary"),
    *("size_anova", "allometry", "slopes", "trajectories", "canonical_variates", "between_groups"),
    *("pgls", "corrected_shapes"),
)
OF_QUESTIONS = (  # each question keeps its own, in a folder
    *OF_FORMULA,
    *("pls", "pls_scores", "pls_loadings", "modularity", "integration"),
    *("phylogenetic_signal", "phylomorphospace", "ancestors"),
)
OF_GROUPS = (*OF_QUESTIONS, "repeatability", "quality", "symmetry")  # these read the group table
_OTHERS = (
    *("outliers", "distances", "covariance", "correlation", "ellipses"),
    *("asymmetry", "symmetric_shapes", "asymmetric_shapes", "measurements", "fourier"),
)
MAP_MESH = "map.vtp"
QUESTIONS_FOLDER = "analyses"
FILES = (*(f"{name}.csv" for name in (*OF_GROUPS, *_OTHERS)), MAP_MESH)


def folder_name(question: str) -> str:
    """One that any system allows, and that no other question has."""
    plain = re.sub(r"[^\w+]+", "-", question.replace("*", " x ").replace(":", " by ")).strip("-")
    mark = crc32(question.encode(errors="replace")) % 16**4
    return plain if plain == question and len(plain) <= 50 else f"{plain[:50]}-{mark:04x}"
