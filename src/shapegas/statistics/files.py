"""The tables that `compare` adds to a study and its folder. A new `build` outdates them all."""

# The short ones are also kept in `Study.analyses`, and shown with these titles in this order.
TITLES = {
    "anova": "Procrustes ANOVA",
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
    *("confusion", "classified", "warp"),
)
OF_GROUPS = (*OF_FORMULA, "repeatability", "quality", "symmetry")  # these read the group table
_OTHERS = (
    *("outliers", "distances", "covariance", "correlation", "ellipses"),
    *("asymmetry", "symmetric_shapes", "asymmetric_shapes"),
)
FILES = tuple(f"{name}.csv" for name in (*OF_GROUPS, *_OTHERS))
