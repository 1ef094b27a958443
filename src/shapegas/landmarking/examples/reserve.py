"""A small copy of a lone example, from which a network can learn if new photos call for one."""

from dataclasses import dataclass

from shapegas.arrays import Array
from shapegas.geometry.plane import as_complex, as_points
from shapegas.landmarking.appearance.model import Example
from shapegas.landmarking.examples.heat_maps import HeatMaps, lessons_of
from shapegas.landmarking.examples.located import sites_of
from shapegas.pictures.grid import size_of
from shapegas.pictures.picture import Picture
from shapegas.runtime.workers import Workers

RADIUS, LONGEST = 150, 1600  # pixels: about as many as a close look has, within this limit


@dataclass(frozen=True, eq=False)
class Reserve:
    rgb: Array
    points: Array

    @classmethod
    def of(cls, example: Example) -> "Reserve":
        size = size_of(example.picture)
        rgb = example.picture.rgb(min(int(size.max() * RADIUS / example.shape.std()), LONGEST))
        points = as_points(example.shape[sites_of(example.shape)])
        return cls(rgb, (points + 0.5) * rgb.shape[1::-1] / size - 0.5)

    def heat_maps(self, seed: int, workers: Workers) -> HeatMaps:
        shape = as_complex(self.points)
        mean, examples = (
            (shape - shape.mean()) / shape.std(),
            [Example(Picture.of(self.rgb), shape, False)],
        )
        reduction, lessons = lessons_of(examples, mean, seed, workers)
        return HeatMaps.learn(reduction, mean, examples, lessons)
