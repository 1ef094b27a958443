"""A model as statismo's HDF5, version 0.9, which Scalismo reads."""

from pathlib import Path

import h5py
import numpy as np

from shapegas.arrays import Array, Points, Shapes


def write(path: Path, mean: Points, faces: Array, modes: Shapes) -> None:
    """`modes` are one standard deviation long. The file needs an orthonormal basis."""
    basis, deviations, _ = np.linalg.svd(modes.reshape(len(modes), -1).T, full_matrices=False)
    with h5py.File(path, "w") as file:
        file["version/majorVersion"], file["version/minorVersion"] = np.int32(0), np.int32(9)
        file["model/mean"] = mean.ravel().astype(np.float32)
        file["model/pcaBasis"] = basis.astype(np.float32)
        file["model/pcaVariance"] = np.square(deviations).astype(np.float32)
        file["model/noiseVariance"] = np.zeros(1, np.float32)
        file["representer/points"] = mean.T.astype(np.float32)
        file["representer/cells"] = faces.T.astype(np.int32)
        stated = {"name": "itkStandardMeshRepresenter", "datasetType": "POLYGON_MESH"}
        for name, text in (stated | {"version": "0.1"}).items():
            file["representer"].attrs[name] = np.bytes_(text)
        file.create_group("modelinfo")
