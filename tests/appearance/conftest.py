from types import SimpleNamespace

import pytest
from wings import as_array, first, saved_wings

import shapegas


@pytest.fixture(scope="session")
def wings(tmp_path_factory):
    """Twenty photos, a model of the first five, and its fit to them all."""
    home = tmp_path_factory.mktemp("wings")
    truth = saved_wings(home / "photos", 20)
    trained = shapegas.train(home / "photos", first(truth, 5), home / "model.npz")
    fitted = shapegas.fit(home / "model.npz", home / "photos", home / "fitted")
    return SimpleNamespace(
        home=home,
        photos=home / "photos",
        truth=truth,
        shapes=as_array(truth),
        trained=trained,
        fitted=fitted,
    )
