"""The table of landmarkers. A new one is a module and a row."""

from importlib import import_module

from shapegas.errors import require_choice
from shapegas.landmarking.contract import Landmarker

# By the kind of specimen, then by method: the module and the class. Each loads on first use.
LANDMARKERS = {
    "outlines": {
        "elastic": "elastic.landmarker.ElasticLandmarker",
        "gng": "literature.gng.ContourGas",
        "gng-region": "literature.gng_region.RegionGas",
        "neural-gas": "literature.neural_gas.NeuralGas",
        "som": "literature.som.KohonenMap",
        "equal": "literature.equal.EqualSpacing",
        "chain-code": "literature.chain_code.ChainCode",
        "curvature": "literature.curvature.CurvatureExtrema",
        "tree": "literature.tree.MatchTree",
        "cluster": "literature.cluster.ClusterMatching",
        "modal": "literature.modal.ModalMatching",
        "mdl": "literature.mdl.DescriptionLength",
    },
    "surfaces": {"elastic": "surfaces.landmarker.SurfaceLandmarker"},
    "landmarks": {"": "given.landmarker.GivenLandmarker"},
    "examples": {"": "examples.landmarker.ExampleLandmarker"},
    "pictures": {"picture": "picture.landmarker.PictureLandmarker"},
    "parts": {"": "parts.landmarker.PartsLandmarker"},
}
OUTLINE_METHODS = tuple(LANDMARKERS["outlines"])
BUILD_METHODS = (*OUTLINE_METHODS, *LANDMARKERS["pictures"])


def landmarker_class(kind: str, method: str) -> type[Landmarker]:
    """A kind with no choice of methods has one row, with no name."""
    require_choice("the kind of specimen", kind, LANDMARKERS)
    rows = LANDMARKERS[kind]
    if "" not in rows:
        require_choice(f"the method for {kind}", method, rows)
    module, _, name = (rows.get("") or rows[method]).rpartition(".")
    return getattr(import_module(f"shapegas.landmarking.{module}"), name)
