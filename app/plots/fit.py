"""The data, the current line and its residuals."""

import numpy as np
from bokeh.models import Plot

from descentlab.app.plots.drawing import Drawing, Label, PerFrame, Readout, padded, words, xy
from descentlab.app.plots.error_surface import lowest
from descentlab.app.plots.figures import BLUE, INK, ORANGE, PAPER, Figure
from descentlab.app.plots.rows import batch_layer, editable
from descentlab.app.plots.shown import Shown
from descentlab.core.arrays import Floats
from descentlab.core.surfaces import Window


def fit_figure() -> Plot:
    figure = Figure()
    figure.segments("residuals", ORANGE, line_alpha=0.45)
    figure.line("best", INK, 1.5, line_dash=[5, 4])
    figure.line("line", ORANGE, 3)
    figure.dots("rows", BLUE, 9, line_color=PAPER, line_width=0.7)
    figure.rings("batch", INK, 17)
    return figure.finished()


def readout(design: Floats, weights: Floats, window: Window) -> Readout:
    reach = 200 * (window[3] - window[2])
    return Readout(design, weights, window[2] - reach, window[3] + reach)


def fit_plot(shown: Shown) -> Drawing:
    problem, drawn = shown.result.data, shown.drawn_rows
    rows = problem.rows
    points = np.column_stack([rows.features, rows.targets])
    window = (*padded(points[:, 0]), *padded(points[:, 1], 0.2))
    x, y = points[drawn].T
    across = np.linspace(*window[:2], 11)
    design = problem.scaling.design(across[:, None])
    best = design @ lowest(problem)
    m, c = shown.result.in_data_units(shown.weights).T
    # The equation stays in view when its line does not.
    label_y = np.clip(shown.weights @ design[3], *np.interp([0.04, 0.96], [0, 1], window[2:]))
    if len(drawn) > 80:  # Beside the line it would be lost among the points.
        label_y = np.full(len(m), np.interp(0.95, [0, 1], window[2:]))
    equation = words("y = {m}x {c:+}", m=m, c=c)
    predictions = readout(problem.objective.design[drawn], shown.weights, window)
    return Drawing(
        fit_figure,
        window,
        (rows.feature_names[0], rows.target_name),
        words(
            "{n:d} points of {y} against {x}. At step {t:d} the line is y = {m}x {c:+}.",
            n=problem.n,
            x=rows.feature_names[0],
            y=rows.target_name,
            t=shown.steps,
            m=m,
            c=c,
        ),
        {
            "residuals": {"x0": x, "y0": y, "x1": x, "y1": predictions},
            "best": {"x": across, "y": best},
            "line": {"x": across, "y": readout(design, shown.weights, window)},
            "rows": xy(points[drawn]),
            "batch": batch_layer(shown, points),
        },
        [
            Label(equation, across[3], PerFrame(label_y, glides=True), ORANGE),
            Label("best fit", across[9], best[9]),
        ],
        note=shown.sample_note,
        editable=editable(shown),
    )
