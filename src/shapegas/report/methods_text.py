"""The methods section of a paper, from the settings that were used."""

import re
from importlib.metadata import version

from shapegas.report.accuracy_text import placing_sentences
from shapegas.report.summary import was_applied
from shapegas.results.sizes import size_unit
from shapegas.results.study import Study
from shapegas.wording import counted

TANGENTS = {
    "orthogonal": " and projected orthogonally into the tangent space at their mean",
    "scaled": " and scaled into the tangent space at their mean",
    "none": "",
}
SLIDING = {"bending": "bending energy", "procrustes": "Procrustes distance"}


def methods_paragraphs(study: Study) -> list[str]:
    """On the landmarks, the model, and each question that was tested."""
    landmarks = [
        f"The shapes of {counted(len(study.landmarks), 'specimen')} were analysed with shapegas "
        f"{version('shapegas')}.",
        _finding(study),
        _placing(study),
        _sizing(study),
        *_exceptions(study),
    ]
    tests: dict[str, list[str]] = {}
    for analyses in (study.analyses, *(one.analyses for one in study.questions)):
        for one in analyses.values():
            tests.setdefault(one.question, []).extend(
                [one.method, *map(_without_advice, one.cautions)]
            )
    paragraphs = (
        " ".join(filter(None, own)) for own in (landmarks, _modelling(study), *tests.values())
    )
    return list(filter(None, paragraphs))


def _without_advice(caution: str) -> str:
    """What to type is for the user, and not for their readers."""
    return " ".join(one for one in re.split(r"(?<=\.) ", caution) if " --" not in one)


def _finding(study: Study) -> str:
    model, options = study.model, study.model.read_options
    if model.weights:
        traced = " They also traced its edge, which was refined in the full-size photograph."
        return (
            "The object that the photographs have in common was found with the pretrained "
            f"networks DINOv2 (Oquab et al., 2024; {model.weights[0]}) and SAM 2 (Ravi et al., "
            f"2025; {model.weights[1]}).{traced if model.finder else ''}"
        )
    labels = options.labels or ([] if options.label is None else [str(options.label)])
    sentences = {
        "Outlines were traced against the background of each photograph.": model.route,
        f"Objects were taken from the labels {', '.join(labels)} of each image.": labels,
        f"Images were thresholded at {options.threshold or 0:g}.": options.threshold is not None,
        f"Only the {options.channel} channel was used.": options.channel,
        "Each object in an image was a specimen.": options.objects == "all",
        f"Objects of under {options.min_size or 0:g} pixels were ignored.": options.min_size,
        "Holes and cavities were filled.": options.holes == "fill",
        f"The files' points were taken as {options.points}.": options.points != "auto",
        "The curves were treated as open.": options.open,
    }
    return " ".join(sentence for sentence, holds in sentences.items() if holds)


def _placing(study: Study) -> str:
    model, (_, count, dimensions) = study.model, study.landmarks.shape
    if study.command[:1] == ("fit",):
        return placing_sentences(study)
    if model.kind in ("landmarks", "examples"):
        return f"Each was described by {count} given landmarks in {dimensions} dimensions."
    options = model.landmark_options
    how = f"by shapegas's {options.method} method"
    if options.method == "elastic" and model.kind == "surfaces":
        how = (
            "by laying them out on the group's mean surface with Growing Neural Gas (Fritzke, "
            "1995) and carrying them to each specimen by non-rigid registration"
        )
    elif options.method == "elastic" and model.kind == "parts":
        how = "by matching each part to its own template, in the pose and on the side of the whole"
    elif options.method == "picture":
        how = (
            "by growing a Growing Neural Gas (Fritzke, 1995) on the edges of the group's mean "
            "picture, and matching that picture to each photograph"
        )
    elif options.method == "elastic":
        how = (
            "by spacing them along the group's mean outline according to its curvature, and "
            "carrying them to each specimen by elastic matching"
        )
    sides = "allowing for" if options.mirror == "auto" else "not allowing for"
    parts = ", ".join(dict.fromkeys(model.layout.parts))
    each = f"specimen (in its parts {parts})" if parts else model.kind[:-1]
    placed = (
        f"On each {each}, {count} corresponding landmarks were placed {how}, {sides} mirror images "
        f"(random seed {options.seed})."
    )
    if model.mesh is None:
        return placed
    return f"{placed} One mesh of {len(model.mesh.mean):,} vertices was carried along with them."


def _sizing(study: Study) -> str:
    specimens = study.specimens
    edits = study.edits
    by_hand = sum(bool(edits.scales.get(one.name, edits.scale)) for one in specimens)
    read, units = sum(one.ruler is not None for one in specimens), set(map(size_unit, specimens))
    sentences = {
        f"The scale of {counted(read, 'specimen')} was read from a ruler in the photograph.": read,
        f"The scale of {counted(by_hand, 'specimen')} was set from a known length.": by_hand,
        f"Sizes are centroid sizes, in {min(units)}.": len(units) == 1 and min(units),
    }
    return " ".join(sentence for sentence, holds in sentences.items() if holds)


def _exceptions(study: Study) -> list[str]:
    excluded = set(study.edits.excluded) & set(study.names)
    counts = [
        (
            sum(map(len, study.edits.points.values())),
            "point",
            f"placed or confirmed by a person, on {counted(len(study.edits.points), 'specimen')}, "
            "and held fixed",
        ),
        (len(study.edits.boxes), "object", "pointed out by a person"),
        (int(study.mirrored.sum()), "mirror image", "reflected"),
        (
            int(study.estimated.sum()),
            "missing or cut-off landmark",
            "estimated by thin-plate spline (Bookstein, 1989)"
            if study.radii is None or study.model.kind == "examples"
            else "estimated from the posterior of a Gaussian model of the whole specimens "
            "(Lüthi et al., 2018)",
        ),
        (
            int((study.trimmed > 0).sum()),
            "specimen",
            f"trimmed of a stalk, a limb or a cut end ({study.trimmed.mean():.0%} of the "
            f"{'perimeter' if study.landmarks.shape[2] == 2 else 'surface'} on average)",
        ),
        (
            sum(bool(doubt) and bool(kept) for doubt, kept in zip(study.doubts, study.included)),
            "specimen",
            "marked for a check but kept",
        ),
        (len(excluded), "specimen", "excluded from the model and its statistics by a person"),
        (
            int((~study.included).sum()) - len(excluded),
            "specimen",
            "left out by the automatic checks",
        ),
        (len(study.skipped), "further input", "not usable"),
    ]
    return [
        f"{counted(count, noun)} {'was' if count == 1 else 'were'} {what}."
        for count, noun, what in counts
        if count
    ]


def _modelling(study: Study) -> list[str]:
    model, modelling = study.model, study.model.model_options
    sliders = model.alignment.sliders
    aligned = (
        "aligned to the mean of an existing model"
        if was_applied(study)
        else "aligned by generalised Procrustes analysis (Gower, 1975)"
    )
    ending = ", without scaling" if modelling.keep_size else TANGENTS[modelling.tangent]
    sentences = [f"The configurations were {aligned}{ending}."]
    if modelling.poses == "apart":
        sentences.insert(0, "Each part was first moved and turned to its usual place in the whole.")
    if model.pairs is not None and study.estimated.any():
        sentences.insert(
            0, "Where a missing landmark had a twin, it was reflected from that instead."
        )
    if len(sliders):
        criterion = SLIDING[modelling.slide_by]
        sentences += [f"{counted(len(sliders), 'semilandmark')} slid to minimise {criterion}."]
    if len(model.linear.modes):
        whose = "that model's" if was_applied(study) else "the"
        divisor = modelling.divisor.replace("-", "\N{MINUS SIGN}")
        kept = model.linear.kept(modelling).shares
        sentences += [
            f"Principal component analysis of {whose} covariance matrix (divisor {divisor}) "
            f"gave {counted(len(model.linear.modes), 'mode')} of variation, of which the "
            f"{len(kept)} retained explained {kept.sum():.1%} of the variance."
        ]
    if modelling.model != "linear":
        parameters = counted(len(model.shape.deviations), "parameter")
        sentences += [f"A {modelling.model} model with {parameters} was also fitted."]
    return sentences
