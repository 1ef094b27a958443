"""What all the tests of one run share."""

from typing import NamedTuple


class Permuting(NamedTuple):
    subject: str | None
    permutations: int
    seed: int
    ss: str = "I"
    is_corrected: bool = False  # for size

    @property
    def together(self) -> str:
        return "" if self.subject is None else f" that kept each {self.subject} together"

    @property
    def shapes(self) -> str:
        return "size-corrected shapes" if self.is_corrected else "shapes"
