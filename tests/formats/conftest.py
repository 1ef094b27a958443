import numpy as np
import pytest
from PIL import Image

from shapegas.formats import read_inputs
from shapegas.specimen import Skipped


@pytest.fixture
def file(tmp_path):
    """Write text or bytes to a file of this name, and give its path."""

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def read(file):
    """The entries of a file with this content."""
    from shapegas.options import ReadOptions

    return lambda name, content, **how: read_inputs(file(name, content), ReadOptions(**how)).entries


@pytest.fixture
def refusal(read):
    """The message for a file that cannot be read."""

    def describe(name, content):
        [entry] = read(name, content)
        assert isinstance(entry, Skipped)
        assert name in entry.describe()
        return entry.describe()

    return describe


@pytest.fixture
def photo(tmp_path):
    """A picture 80 wide and 60 high, with a white box on rows 10 to 29 and columns 20 to 59."""

    def draw(name, **options):
        pixels = np.zeros((60, 80), np.uint8)
        pixels[10:30, 20:60] = 255
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(tmp_path / name, **options)
        return tmp_path / name

    return draw
