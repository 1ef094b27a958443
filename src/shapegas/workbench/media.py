"""What lies under the points: a photo, as tiles at any zoom; or an outline or a scan."""

import base64
import io
import threading
from collections import OrderedDict
from typing import Any

import numpy as np
from PIL import Image

from shapegas.errors import ShapegasError
from shapegas.geometry.meshes import closest_points
from shapegas.pictures.loading import load_image
from shapegas.pictures.picture import Picture
from shapegas.specimen import Specimen
from shapegas.workbench.catalogue import Catalogue

TILE = 1024  # pixels a side
KEPT_PIXELS = 60_000_000  # of decoded photos


class Photos:
    """At level n, a photo's longer side is 2 to the power n times shorter, rounded down."""

    def __init__(self) -> None:
        self._decoded: OrderedDict[object, Image.Image] = OrderedDict()
        self._locks, self._lock = [threading.Lock() for _ in range(16)], threading.Lock()

    def tile(self, picture: Picture, level: int, column: int, row: int) -> tuple[bytes, str]:
        """And its type. At full size no pixel is changed."""
        image = self._level(picture, level)
        left, top = TILE * column, TILE * row
        if left >= image.width or top >= image.height:
            raise ShapegasError("that tile lies outside the photo")
        tile = image.crop((left, top, min(left + TILE, image.width), min(top + TILE, image.height)))
        tile.convert("RGB").save(file := io.BytesIO(), "JPEG" if level else "BMP", quality=92)
        return file.getvalue(), "image/jpeg" if level else "image/bmp"

    def _level(self, picture: Picture, level: int) -> Image.Image:
        size = picture.known_size()
        if picture.path is None or size is None or not picture.exists:
            raise ShapegasError(f"{picture.path} is no longer there")
        key = picture.key, picture.path.stat().st_mtime_ns, level
        with self._locks[hash(key) % len(self._locks)]:  # its tiles are asked for together
            with self._lock:
                image = self._decoded.pop(key, None)
            image = image or load_image(picture.path, picture.page, max(max(size) >> level, 1))
            with self._lock:
                self._decoded[key] = image
                while sum(one.width * one.height for one in self._decoded.values()) > max(
                    KEPT_PIXELS, image.width * image.height
                ):
                    self._decoded.popitem(last=False)
        return image


class Scans:
    """The file that was last read is kept, as one table may hold every outline."""

    def __init__(self) -> None:
        self._last: tuple[Catalogue | None, dict[str, Specimen]] = None, {}

    def geometry(self, catalogue: Catalogue, specimen: Specimen) -> dict[str, Any]:
        """Curves as lists of points; a mesh as the bytes of its arrays, about its `origin`."""
        parts = self._parts(catalogue, specimen)
        curves = [
            (np.vstack([one.points, one.points[:1]]) if one.closed else one.points).tolist()
            for part in parts
            for one in part.curves
        ]
        if not (meshes := [part.surface for part in parts if part.surface]):
            return {"curves": curves}
        starts = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes)])
        vertices = np.vstack([mesh.vertices for mesh in meshes])
        faces = np.vstack([mesh.faces + start for mesh, start in zip(meshes, starts)])
        origin = vertices.mean(axis=0)
        arrays = {"vertices": (vertices - origin).astype("<f4"), "faces": faces.astype("<u4")}
        packed = {name: base64.b64encode(one.tobytes()).decode() for name, one in arrays.items()}
        return {"curves": curves, "origin": origin.tolist(), **packed}

    def snapped(self, catalogue: Catalogue, specimen: Specimen, place: list[float]) -> list[float]:
        """Onto the whole scan, of which the page may show a lighter copy."""
        parts = self._parts(catalogue, specimen)
        meshes = [part.surface.whole for part in parts if part.surface and len(part.surface.faces)]
        point = np.array([place], float)
        found = [closest_points(m, point, np.ptp(m.vertices, axis=0).max() / 50)[0] for m in meshes]
        return min(found, key=lambda one: np.linalg.norm(one - point), default=point[0]).tolist()

    def _parts(self, catalogue: Catalogue, specimen: Specimen) -> list[Specimen]:
        if catalogue.study is None or catalogue.kind not in ("outlines", "surfaces", "parts"):
            return []
        read_for, read = self._last
        if read_for is not catalogue or specimen.name not in read:
            read = catalogue.study.read_again(specimen)
            self._last = catalogue, read
        return list(read[specimen.name].parts.values()) or [read[specimen.name]]
