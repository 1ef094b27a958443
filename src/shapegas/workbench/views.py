"""What the page is told: the state of the work, a page of specimens, and the one that is open."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from shapegas.errors import require_choice
from shapegas.formats import in_frame
from shapegas.report.style import own_upward, specimen_view
from shapegas.specimen import Entry, Frame, Skipped, Specimen
from shapegas.workbench.bench import Bench
from shapegas.workbench.predictor import FEWEST_POINTS

PAGE = 12
MOST_ON_A_TILE = 200  # of the study's own landmarks

FILTERS: dict[str, Callable[[set[str]], bool]] = {
    "All specimens": lambda badges: True,
    "To check": lambda badges: "check" in badges,
    "Not yet seen": lambda badges: not badges & {"confirmed", "excluded", "unreadable"},
    "Corrected": lambda badges: "corrected" in badges,
    "Mirrored": lambda badges: bool(badges & {"mirrored", "flipped"}),
    "Left out": lambda badges: bool(badges & {"excluded", "left out", "unreadable"}),
}


def status(bench: Bench) -> dict[str, Any]:
    job, catalogue = bench.job, bench.catalogue
    error = job.error if job and not job.is_running else ""
    problem = catalogue.study.problem if catalogue.study else ""
    return {
        "version": bench.version,
        "edition": bench.edition,
        "progress": (job and job.progress) or bench.predictor.progress,
        "running": bool(job and job.is_running),
        "commands": job.commands if job else [],
        "remarks": [one for one in (bench.trouble, error, *bench.predictor.remarks) if one],
        "problem": problem,
        "outdated": bench.is_outdated,
        "kind": catalogue.kind,
    }


def view(bench: Bench, asked: Mapping[str, Any]) -> dict[str, Any]:
    """`asked` has the name of the `open` specimen, a `filter`, a `search` and perhaps a `page`."""
    catalogue, edits = bench.catalogue, bench.edits
    require_choice("the filter", chosen := asked.get("filter") or "All specimens", FILTERS)
    wanted, numbers = str(asked.get("search", "")).strip().casefold(), {}
    for number, entry in enumerate(catalogue.entries):
        numbers[entry.name] = number
    listed = [entry for entry in catalogue.entries if wanted in entry.name.casefold()]
    if chosen != "All specimens":
        listed = [entry for entry in listed if FILTERS[chosen](set(_badges(bench, entry)))]
    names = [entry.name for entry in listed]
    name = asked.get("open") if asked.get("open") in numbers else _most_worth_a_look(bench, None)
    name = name or next(iter(numbers), None)
    at = names.index(name) if name in names else -1
    page = max(at, 0) // PAGE if asked.get("page") is None else int(asked["page"])
    page = max(min(page, (len(listed) - 1) // PAGE), 0)
    shown, worth = listed[page * PAGE :][:PAGE], _most_worth_a_look(bench, name)
    around = [names[(max(at, 0) - 1) % len(names)], names[(at + 1) % len(names)]] if names else []
    bench.predictor.in_view = [
        one for one in dict.fromkeys([name, *(e.name for e in shown)]) if one
    ]
    taught = catalogue.taught(edits)
    return status(bench) | {
        "filters": list(FILTERS),
        "page": page,
        "span": [page * PAGE + bool(shown), page * PAGE + len(shown), len(listed)],
        "tiles": [_described(bench, one, numbers[one.name], asked.get("key", "")) for one in shown],
        "open": name and _described(bench, catalogue.entries[numbers[name]], numbers[name]),
        "around": around,
        "worth": worth,
        "ahead": [
            _backdrop(catalogue.entries[numbers[n]], numbers[n]) for n in (*around[1:], worth) if n
        ],
        "named": taught,
        "lines": _lines(bench),
        "unit": edits.unit,
        "canUndo": bool(bench.undoable),
        "canRedo": bool(bench.redoable),
        "arePhotos": catalogue.are_photos,
        "canTrain": catalogue.are_photos and len(taught) >= FEWEST_POINTS,
    }


def _described(
    bench: Bench, entry: Entry, number: int, on_a_tile: str | None = None
) -> dict[str, Any]:
    """A tile has few of the study's own landmarks, but always that with the key `on_a_tile`."""
    catalogue, edits, name = bench.catalogue, bench.edits, entry.name
    described = {"name": name, "badges": _badges(bench, entry), "note": _note(bench, entry)}
    if isinstance(entry, Skipped):
        return described | {"points": []}
    points = bench.points_on(name)
    step = 1 if on_a_tile is None else 1 + len(points) // MOST_ON_A_TILE
    kept = [
        (key, *point)
        for n, (key, point) in enumerate(points.items())
        if n % step == 0 or key == on_a_tile or point.state in ("placed", "predicted")
    ]
    scale = edits.scales.get(name, edits.scale)
    return (
        described
        | _backdrop(entry, number)
        | {
            "points": kept,
            "view": _direction(bench, entry),
            "box": edits.boxes.get(name),
            "scale": [scale, edits.unit] if scale else [entry.scale, entry.unit],
            "hasGeometry": catalogue.kind in ("outlines", "surfaces", "parts")
            and not entry.picture,
        }
    )


def _backdrop(entry: Entry, number: int) -> dict[str, Any]:
    """A photo's `corners` are its top left and its bottom right, in the specimen's coordinates."""
    if isinstance(entry, Skipped) or not entry.picture or not entry.picture.exists:
        return {"number": number}
    size = entry.picture.known_size()
    pixels = replace(entry, landmarks=np.array([(0, 0), size]) - 0.5, frame=Frame.Y_DOWN)
    corners = np.asarray(in_frame(pixels, entry.frame).landmarks).tolist()
    return {"number": number, "photo": {"size": size, "corners": corners}}


def _direction(bench: Bench, specimen: Specimen) -> list[list[float]]:
    """Rows that point right, up and at the reader. Scans are turned to face alike."""
    study, row = bench.catalogue.study, bench.catalogue.rows.get(specimen.name)
    if study is None or row is None or bench.catalogue.dimensions == 2:
        return [[1, 0], [0, own_upward(specimen) or 1]]
    view = specimen_view(study, bench.catalogue.style, row)
    return (view * [[np.sign(np.linalg.det(view))], [1], [1]]).tolist()  # never as in a mirror


def _lines(bench: Bench) -> list[tuple[str, ...]]:
    """The person's own, and any outline."""
    study, lines = (
        bench.catalogue.study,
        [line[:2] for line in bench.edits.wireframe if not line[2:]],
    )
    is_outline = (
        bench.catalogue.kind in ("outlines", "parts", "examples")
        and bench.catalogue.dimensions == 2
    )
    if study is None or not is_outline or (bench.catalogue.kind == "examples" and lines):
        return lines
    keys = bench.catalogue.keys(bench.edits)
    return lines + [(keys[start], keys[end]) for start, end in study.model.links]


def _badges(bench: Bench, entry: Entry) -> list[str]:
    study, row, edits, name = (
        bench.catalogue.study,
        bench.catalogue.rows.get(entry.name),
        bench.edits,
        entry.name,
    )
    is_placed = study is not None and row is not None
    badges = {
        "unreadable": isinstance(entry, Skipped)
        or bool(entry.picture and not entry.picture.exists),
        "check": bool(_doubt(bench, name)) and name not in edits.reviewed,
        "corrected": name in edits.points or name in edits.missing or name in edits.boxes,
        "confirmed": name in edits.reviewed,
        "flipped": name in edits.flipped,
        "mirrored": is_placed and study and study.mirrored[row],
        "excluded": name in edits.excluded,
        "kept": name in edits.kept,
        "left out": is_placed and study and not study.included[row] and name not in edits.excluded,
    }
    return [badge for badge, holds in badges.items() if holds]


def _doubt(bench: Bench, name: str) -> str:
    study, row = bench.catalogue.study, bench.catalogue.rows.get(name)
    prediction = bench.predictor.predictions.get(name)
    if prediction and (prediction.doubt or bench.catalogue.kind == "examples"):
        return prediction.doubt
    return "" if study is None else "it got no landmarks" if row is None else study.doubts[row]


def _note(bench: Bench, entry: Entry) -> str:
    if isinstance(entry, Skipped):
        return entry.describe()
    if entry.picture and entry.picture.path and not entry.picture.exists:
        return f"its photo is no longer at {entry.picture.path}"
    return "; ".join(filter(None, (_doubt(bench, entry.name), *entry.notes)))


def _most_worth_a_look(bench: Bench, but: object) -> str | None:
    """The least sure of those that nobody has confirmed."""
    catalogue, predictions = bench.catalogue, bench.predictor.predictions
    done = {*bench.edits.reviewed, *bench.edits.excluded, but}

    def sureness(name: str) -> float:
        if name in predictions:
            return predictions[name].quality
        if catalogue.study is None:
            return 2.0
        return (
            float(catalogue.study.quality[catalogue.rows[name]]) if name in catalogue.rows else 0.0
        )

    return min(
        (name for name in catalogue.specimens if name not in done), key=sureness, default=None
    )
