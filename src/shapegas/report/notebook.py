"""How a study shows itself in a notebook: with no script, so that any viewer displays it."""

import base64
import io

from matplotlib.figure import Figure

from shapegas.report import figures
from shapegas.report.summary import summarise
from shapegas.report.templates import render
from shapegas.results.study import Study


def notebook_html(study: Study) -> str:
    """A study's summary, morphospace and modes, as a notebook shows them.

    Parameters
    ----------
    study : Study

    Returns
    -------
    str
    """
    figure, file = Figure((10, 4.4), layout="constrained"), io.BytesIO()
    if len(study.model.linear.modes):
        left, right = figure.subplots(1, 2)
        figures.morphospace(study, ax=left)
        figures.modes(study, ax=right)
    else:
        figures.scatter(study, ax=figure.add_subplot())
    figure.savefig(file, format="png", dpi=130, bbox_inches="tight")
    picture = base64.b64encode(file.getvalue()).decode()
    return render("notebook.html", summary=summarise(study), picture=picture, problem=study.problem)
