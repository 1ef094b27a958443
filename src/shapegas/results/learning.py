"""From reviewed landmarks to a model: the alignment, then the modes."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from shapegas.alignment import centroid_size, estimate_missing, learn_alignment, sliding_remark
from shapegas.alignment.missing import from_the_other_side
from shapegas.errors import ShapegasError
from shapegas.formats import read_pairs, read_sliders
from shapegas.landmarking.checks.review import Review
from shapegas.landmarking.contract import Landmarker
from shapegas.landmarking.wireframe import links_of, sliders_of, wires_of
from shapegas.models import advice, fit_linear, fit_model
from shapegas.models.mesh import MeshModel, carried_along
from shapegas.options import ModelOptions, ReadOptions
from shapegas.records import Tree, to_tree
from shapegas.results.model import Model
from shapegas.results.scoring import included_rows
from shapegas.results.sizes import size_problem, size_unit
from shapegas.runtime.workers import SERIAL, Workers
from shapegas.specimen import FEWEST_SPECIMENS, Specimen, signs_of
from shapegas.vision.weights import DINO, SAM


def learn_model(
    kind: str,
    landmarker: Landmarker,
    specimens: Sequence[Specimen],
    reviewed: Review,
    read_options: ReadOptions,
    options: ModelOptions,
    sliders: object = None,
    workers: Workers = SERIAL,
    finder: Tree = None,
    wireframe: object = None,
    pairs: object = None,
) -> tuple[Model, tuple[str, ...]]:
    """The model, and remarks on it. One or two gold photos give a model with their mean."""
    included, fewest = included_rows(kind, reviewed, options), _fewest(kind)
    if included.sum() < fewest:
        raise ShapegasError(
            f"a model needs at least {fewest} specimens, and only {included.sum()} are left once "
            "excluded or incomplete ones are set aside"
        )
    specimens = list(compress(specimens, included))
    placements = list(compress(reviewed.placements, included))
    shapes = np.array([one.landmarks for one in placements], float)
    signs = signs_of(specimens, [p.mirrored for p in placements], landmarker.frame, shapes.shape[2])
    scales = np.array([one.scale or 1.0 for one in specimens])[:, None, None]
    if options.keep_size:
        signs = signs * scales
    shapes *= signs
    if len(shapes) == 1:
        shapes = shapes.repeat(2, axis=0)

    layout, remarks = landmarker.layout, list[str]()
    if options.poses == "apart" and not layout.bodies.any():
        raise ShapegasError("--poses apart needs several parts: see --part and --label")
    if wires := wires_of(wireframe, layout.labels):
        layout = replace(layout, links=links_of(wires, layout.labels))
        landmarker = replace(landmarker, layout=layout)
        sliders = (sliders_of(wires) or None) if sliders is None else sliders
    complete = np.isfinite(shapes).all(axis=(0, 2))
    if options.missing == "drop-landmarks" and kind == "landmarks" and not complete.all():
        if complete.sum() < 3:
            raise ShapegasError("fewer than 3 landmarks were placed on every specimen")
        dropped = ", ".join(compress(layout.labels, ~complete))
        remarks.append(f"Dropped, as some specimens lack them: landmark {dropped}.")
        shapes, layout = shapes[:, complete], layout.only(complete)

    sliding = None if sliders is None else read_sliders(sliders, layout.labels)
    twins = None if pairs is None else read_pairs(pairs, layout.labels)
    shapes = from_the_other_side(shapes, twins)
    estimated = estimate_missing(shapes)
    layout = layout.reflected() if landmarker.other_side else layout
    bodies = layout.bodies if options.poses == "apart" else None
    alignment = learn_alignment(estimated, options, sliding, bodies)
    sizes = centroid_size(alignment.posed(estimated)) * (1 if options.keep_size else scales.ravel())
    if options.keep_size and (problem := size_problem(specimens, sizes, sizes > 0)):
        raise ShapegasError(f"--keep-size needs sizes in one unit, but {problem}")
    remarks += sliding_remark(alignment, estimated, [one.name for one in specimens])
    del estimated  # a large group has room for few copies
    shapes = alignment.apply(estimate_missing(shapes, alignment.reference))
    linear, mesh = fit_linear(shapes, options.divisor, workers), None
    if (
        len(layout.mesh_faces)
        and np.isfinite(own := np.array([p.landmarks for p in placements])).all()
    ):
        vertices = np.array([one.vertices for one in placements]) * signs
        mesh = MeshModel.of(linear, shapes, carried_along(vertices, own * signs, shapes, layout))
    if not len(linear.modes) and kind != "examples":
        remarks.append("All specimens have the same shape, so there are no modes.")
    elif len(linear.modes) and options.model == "linear":
        remarks += advice(linear, linear.project(shapes[:: 1 + len(shapes) // 5000]))
    model = Model(
        kind=kind,
        layout=layout,
        frame=landmarker.frame,
        alignment=alignment,
        linear=linear,
        shape=fit_model(shapes, linear, options, landmarker.options.seed),
        read_options=read_options,
        landmark_options=landmarker.options,
        model_options=options,
        learned=to_tree(landmarker),
        photo_norms=reviewed.norms,
        problem=reviewed.problem,
        finder=finder,
        rim_norms=reviewed.rim_norms,
        weights=(str(DINO), str(SAM)) if finder or landmarker.uses_networks else (),
        accuracy=landmarker.accuracy,
        mesh=mesh,
        size=float(np.median(sizes)),
        unit=size_unit(specimens[0]),
        pairs=twins,
    )
    return model, tuple(remarks)


def _fewest(kind: str) -> int:
    return 1 if kind == "examples" else FEWEST_SPECIMENS
