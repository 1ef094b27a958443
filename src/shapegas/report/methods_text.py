"""A paragraph for the methods section of a paper, from the settings that were used."""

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


def methods_paragraph(study: Study) -> str:
    sentences = [
        f"The shapes of {counted(len(study.landmarks), 'specimen')} were analysed with shapegas "
        f"{version('shapegas')}.",
        _finding(study),
        _placing(study),
        _sizing(study),
        *_exceptions(study),
        *_modelling(study),
        *(text for one in study.analyses.values() for text in (one.method, *one.cautions)),
    ]
    return " ".join(filter(None, sentences))


def _finding(study: Study) -> str:
    if not study.model.weights:
        return ""
    traced = " They also traced its edge, which was refined in the full-size photograph."
    return (
        "The object that the photographs have in common was found with the pretrained networks "
        f"DINOv2 (Oquab et al., 2024; {study.model.weights[0]}) and SAM 2 (Ravi et al., 2025; "
        f"{study.model.weights[1]}).{traced if study.model.finder else ''}"
    )


def _placing(study: Study) -> str:
    model, (_, count, dimensions) = study.model, study.landmarks.shape
    if study.command[:1] == ("fit",):
        return placing_sentences(study)
    if model.kind in ("landmarks", "examples"):
        return f"Each was described by {count} given landmarks in {dimensions} dimensions."
    options = model.landmark_options
    how = f"by the method '{options.method}'"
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
    reading = {name.replace("_", " "): v for name, v in model.read_options.changed().items()}
    settings = {"random seed": options.seed, "mirroring": options.mirror} | reading
    listed = "; ".join(
        f"{name}: {', '.join(value) if isinstance(value, tuple) else value}"
        for name, value in settings.items()
    )
    parts = ", ".join(dict.fromkeys(model.layout.parts))
    each = f"specimen (in its parts {parts})" if parts else model.kind[:-1]
    placed = f"On each {each}, {count} corresponding landmarks were placed {how} ({listed})."
    if model.mesh is None:
        return placed
    return f"{placed} One mesh of {len(model.mesh.mean):,} vertices was carried along with them."


def _sizing(study: Study) -> str:
    specimens = study.specimens
    if read := sum(one.ruler is not None for one in specimens):
        return f"The scale of {counted(read, 'specimen')} was read from a ruler in the photograph."
    return "Sizes are in pixels." if all(size_unit(one) == "pixels" for one in specimens) else ""


def _exceptions(study: Study) -> list[str]:
    counts = [
        (sum(map(len, study.edits.points.values())), "anchor point", "held fixed"),
        (int(study.mirrored.sum()), "mirror image", "reflected"),
        (
            int(study.estimated.sum()),
            "missing or cut-off landmark",
            "estimated by thin-plate spline"
            if study.radii is None
            else "estimated from the posterior of a Gaussian model of the whole specimens",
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
        (int((~study.included).sum()), "specimen", "left out of the model and its statistics"),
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
