"""The sizes past which a file is refused, before it can exhaust memory or time."""

from shapegas.errors import ShapegasError

TABLE_BYTES = 16 * 10**9  # tables are read in blocks
TEXT_BYTES = 500 * 10**6
DRAWING_BYTES = 50 * 10**6
UNPACKED_BYTES = 500 * 10**6  # in a RoiSet or a workbook
ARCHIVE_MEMBERS = 200_000
LINE_BYTES = 20 * 10**6
COLUMNS = 200_000
SHEET_CELLS = 20 * 10**6
DRAWING_ELEMENTS = 500_000  # with every <use> expanded
XML_TAGS = 10 * 10**6
CONTOURS = 20_000  # in one path
MASK_PIXELS = 250 * 10**6
TEMPLATE_VERTICES = 100_000
NESTING = 100  # of SVG groups, and of folders
COORDINATE = 1e30


def exceeded(limit: int, what: str) -> ShapegasError:
    return ShapegasError(f"it has more than the limit of {limit:,} {what}")


def require_within(count: float, limit: int, what: str) -> None:
    if count > limit:
        raise exceeded(limit, what)
