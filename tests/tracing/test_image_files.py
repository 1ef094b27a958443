import io
import subprocess
import sys
from unittest.mock import Mock

import numpy as np
import pytest
import tifffile
from PIL import ExifTags, Image
from tracing.scenes import SIZE, X, Y, blob, cover, distances, gap

from shapegas import ShapegasError, build
from shapegas.formats.images import read
from shapegas.options import ReadOptions
from shapegas.pictures import decoding
from shapegas.pictures.crops import upright
from shapegas.specimen import Picture

TRUE = blob()
MASK = cover(TRUE) > 0.5
GREY = MASK * np.uint8(255)
NOISE = np.random.default_rng(0).integers(0, 200, (*MASK.shape, 3), dtype=np.uint8)
FAULTS = np.where((NOISE[..., 0] == 0) & (Y < 20), 2, X == 5)  # a dead column, and hot pixels


def pillow(pixels, mode=None, **options):
    image = Image.fromarray(pixels)
    return lambda path: (image.convert(mode) if mode else image).save(path, **options)


def tiff(pixels, **options):
    return lambda path: tifffile.imwrite(path, pixels, **options)


def palette(path):
    image = Image.fromarray(MASK.astype(np.uint8))
    image.putpalette([90, 90, 90] * 2)
    image.save(path)


def exif(**tags):
    made = Image.Exif()
    made.update({ExifTags.Base[name]: value for name, value in tags.items()})
    return made


ENCODINGS = {
    "1-bit.png": pillow(MASK),
    "1-bit.tif": pillow(MASK, compression="group4"),
    "zero and one.png": pillow(MASK.astype(np.uint8)),
    "inverse.bmp": pillow(~GREY),
    "葉 é.gif": pillow(GREY),
    "palette.png": palette,
    "grey.jpg": pillow(GREY),
    "cmyk.jpg": pillow(GREY, "CMYK"),
    "lossy.webp": pillow(~GREY, "RGB"),
    "alpha.png": pillow(np.dstack([NOISE, GREY])),
    "grey alpha.png": pillow(np.dstack([0 * GREY, GREY])),
    "opaque.png": pillow(GREY, "RGBA"),
    "clear index.gif": pillow(GREY, transparency=0),
    "16-bit.png": pillow(MASK * np.uint16(3000) + 1000 + NOISE[..., 0]),
    "hot and dead.png": pillow(np.choose(FAULTS, [MASK * np.uint16(40) + 30_000, 0, 65_535])),
    "16-bit lzw.tif": pillow(MASK * np.uint16(3000) + NOISE[..., 0], compression="tiff_lzw"),
    "16-bit colour.tif": tiff(MASK[..., None] * np.uint16([900, 3000, 200]) + NOISE),
    "planar.tif": tiff(
        np.stack([MASK * np.float32(0.5)] * 3), photometric="rgb", planarconfig="separate"
    ),
    "float.tif": tiff(MASK * 1e-3 - NOISE[..., 0] * 1e-6),
    "nan.tif": tiff(np.where(MASK, np.float32(1), np.nan)),
    "signed.tif": tiff(MASK * np.int8(100) - np.int8(50)),
}


@pytest.mark.parametrize("name", ENCODINGS)
def test_every_encoding_gives_the_same_outline(tmp_path, name):
    ENCODINGS[name](path := tmp_path / name)
    (specimen,) = read(path, ReadOptions())
    assert gap(specimen.curves[0].points, TRUE) < 1
    assert (specimen.name, specimen.scale, specimen.curves[0].seams) == (path.stem, None, ())
    pixels, size = specimen.picture.rgb(longest=80), specimen.picture.size
    assert (pixels.shape, size) == ((60, 80, 3), SIZE)
    assert pixels.min() < pixels.max() or name == "palette.png"


@pytest.mark.parametrize("kind", ["jpg", "png", "webp", "tif", "16.tif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_outlines_lie_on_the_upright_picture(tmp_path, kind, orientation):
    flipped = GREY[
        :: -1 if orientation in (3, 4, 7, 8) else 1, :: -1 if orientation in (2, 3, 6, 7) else 1
    ]
    stored = flipped.T if orientation > 4 else flipped
    stored = stored.astype(np.uint16) if kind == "16.tif" else stored
    pillow(stored, exif=exif(Orientation=orientation))(path := tmp_path / f"turned.{kind}")
    (specimen,) = read(path, ReadOptions())
    assert gap(specimen.curves[0].points, TRUE) < 1
    assert specimen.picture.size == Picture(path).known_size() == SIZE


@pytest.mark.parametrize("radii", [(900, 600), (60, 40), (20, 14)])
def test_a_large_jpeg_loses_nothing_to_its_quick_decoding(tmp_path, radii):
    true = blob((1200, 801), radii)
    pillow((cover(true, size=(2401, 1601)) * 200).astype(np.uint8))(path := tmp_path / "large.jpg")
    assert gap(read(path, ReadOptions())[0].curves[0].points, true) < 0.6


@pytest.mark.parametrize("orientation", range(2, 9))
def test_a_large_jpeg_of_odd_size_is_turned_exactly(tmp_path, orientation):
    true = blob((1700, 301), (500, 200))
    stored = Image.fromarray((cover(true, size=(2103, 607)) * 200).astype(np.uint8))
    stored = upright(stored, {6: 8, 8: 6}.get(orientation, orientation))
    stored.save(path := tmp_path / "large.jpg", exif=exif(Orientation=orientation))
    (specimen,) = read(path, ReadOptions())
    (curve,) = specimen.curves
    assert np.median(distances(curve.points, true)) < 0.15
    assert np.array_equal(curve.cut, curve.points[:, 0] > 2102)

    box, jpeg = specimen.picture.preview
    glimpse = Image.open(io.BytesIO(jpeg))
    expected = Image.fromarray(specimen.picture.rgb()[..., 0]).crop(box)
    assert box[0] < true[:, 0].min()
    assert np.abs(np.array(expected.resize(glimpse.size), int) - glimpse).mean() < 1.5


def test_a_build_with_its_report_decodes_a_large_jpeg_once(tmp_path, monkeypatch):
    for number in range(3):
        inside = cover(blob((1000, 300), (600, 180 + 20 * number)), size=(2100, 600))
        pillow((inside * 200).astype(np.uint8))(tmp_path / f"{number}.jpg")
    monkeypatch.setattr(decoding, "decode_jpeg", decode := Mock(wraps=decoding.decode_jpeg))
    build(tmp_path, tmp_path / "out", jobs=1)
    assert decode.call_count == 3
    assert (tmp_path / "out/report.html").read_text("utf-8").count("image/jpeg;base64") >= 3


@pytest.mark.parametrize("suffix", ["tif", "gif"])
def test_each_page_of_a_stack_is_a_specimen(tmp_path, suffix):
    pages = [Image.fromarray(page) for page in (GREY, 0 * GREY, np.roll(GREY, 20, axis=1))]
    pages[0].save(path := tmp_path / f"stack.{suffix}", save_all=True, append_images=pages[1:])
    first, last = read(path, ReadOptions())
    assert (first.name, last.name, last.picture.page) == ("stack-1", "stack-3", 2)
    assert "page 2" in first.notes[0]
    assert gap(last.curves[0].points - (20, 0), TRUE) < 1
    assert last.picture.rgb()[..., 0] == pytest.approx(np.asarray(pages[2]))


SCALES = {
    "imagej.tif": (tiff(GREY, imagej=True, resolution=(4, 4), metadata={"unit": "um"}), 0.00025),
    "a.ome.tif": (tiff(GREY, metadata={"PhysicalSizeX": 2, "PhysicalSizeY": 2}), 0.002),
    "fine scan.png": (pillow(GREY, dpi=(1200, 1200)), 25.4 / 1200),
    "scanner.tif": (pillow(GREY, dpi=(300, 300), software="EPSON Scan"), 25.4 / 300),
    "screen.png": (pillow(GREY, dpi=(72, 72)), None),
    "editor.tif": (pillow(GREY, dpi=(300, 300)), None),
    "camera.jpg": (pillow(GREY, dpi=(600, 600), exif=exif(FNumber=8.0)), None),
    "oblong.png": (pillow(GREY, dpi=(1200, 600)), 25.4 / 1200),
}


@pytest.mark.parametrize("name", SCALES)
def test_a_file_gives_the_scale_only_if_it_measured_it(tmp_path, name):
    write, scale = SCALES[name]
    write(path := tmp_path / name)
    for unit, factor in (("", 1), ("um", 1000)):
        (specimen,) = read(path, ReadOptions(unit=unit))
        assert specimen.scale == (scale and pytest.approx(scale * factor, rel=1e-4))


@pytest.mark.parametrize("suffix", ["png", "jpg", "tif", "gif", "bmp", "webp"])
@pytest.mark.parametrize("share", [0, 0.002, 0.5])
def test_a_file_cut_short_is_refused(tmp_path, suffix, share):
    pillow(NOISE[:60])(path := tmp_path / f"short.{suffix}")
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(ShapegasError, match=r"empty|not a PNG|cannot be read"):
        read(path, ReadOptions())


@pytest.mark.parametrize("suffix", ["png", "jpg", "tif"])
def test_too_many_pixels_are_refused(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(decoding, "MOST_PIXELS", 1000)
    pillow(GREY)(path := tmp_path / f"huge.{suffix}")
    with pytest.raises(ShapegasError, match="limit"):
        read(path, ReadOptions())


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["1-bit.png", "1-bit.tif", "grey.jpg", "inverse.bmp"])
def test_pillows_own_limit_is_neither_applied_nor_changed(tmp_path, monkeypatch, name):
    ENCODINGS[name](path := tmp_path / name)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 1000)
    assert Picture(path).rgb().shape[1::-1] == SIZE
    assert Image.MAX_IMAGE_PIXELS == 1000


def test_importing_leaves_pillow_as_it_was():
    program = """
import warnings
from PIL import Image
limit = Image.MAX_IMAGE_PIXELS
import shapegas.formats.images
assert Image.MAX_IMAGE_PIXELS == limit and "DecompressionBomb" not in str(warnings.filters)
"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def test_a_scan_of_100_megapixels(tmp_path):
    Image.fromarray(MASK).resize((11_840, 8_880)).save(path := tmp_path / "scan.png")
    points = read(path, ReadOptions())[0].curves[0].points
    assert gap((points + 0.5) / 37 - 0.5, TRUE) < 1
    assert Picture(path).rgb(longest=100).shape == (75, 100, 3)
