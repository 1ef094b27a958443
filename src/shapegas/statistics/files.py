"""The tables that `compare` adds to a study and its folder. A new `build` outdates them all."""

# The short ones are also kept in `Study.analyses`, and shown with these titles in this order.
TITLES = {
    "anova": "Procrustes ANOVA",
    "anova_poses": "ANOVA of the parts' poses",
    "map_summary": "Where the shape differs",
    "disparity": "Disparity",
    "pairwise": "Pairwise differences",
    "confusion": "Cross-validated classification",
    "repeatability": "Repeatability",
    "symmetry": "Symmetry",
    "outliers": "Least usual shapes",
    "quality": "Model quality",
}

OF_FORMULA = (
    *("anova", "pairwise", "disparity", "regression", "expected_shapes"),
    *("confusion", "classified", "warp", "anova_poses", "map", "map_summary"),
)
OF_GROUPS = (*OF_FORMULA, "repeatability", "quality", "symmetry")  # these read the group table
_OTHERS = (
    *("outliers", "distances", "covariance", "correlation", "ellipses"),
    *("asymmetry", "symmetric_shapes", "asymmetric_shapes"),
)
MAP_MESH = "map.vtp"
FILES = (*(f"{name}.csv" for name in (*OF_GROUPS, *_OTHERS)), MAP_MESH)
