"""Drawn specimens with known landmarks, for the demo, the tests and the benchmarks."""

from shapegas.synthetic.bone import Bone, bones
from shapegas.synthetic.camera import photograph
from shapegas.synthetic.hand import Drawn, hands
from shapegas.synthetic.wing import Wing, micrograph, wings

__all__ = ["Bone", "Drawn", "Wing", "bones", "hands", "micrograph", "photograph", "wings"]
