"""The two classes, the boundary, its normal vector, and the update that turns it."""

import numpy as np
from bokeh import models

from descentlab.app.experiment.problems import ASPECT, DataProblem
from descentlab.app.plots.drawing import (
    Drawing,
    Label,
    Words,
    label_at,
    masked,
    moving,
    padded,
    spans,
    words,
    xy,
)
from descentlab.app.plots.figures import BLUE, INK, MUTED, ORANGE, PAPER, Figure
from descentlab.app.plots.rows import batch_layer, editable
from descentlab.app.plots.runs import other_runs
from descentlab.app.plots.shown import Shown
from descentlab.core.arrays import Floats
from descentlab.core.perceptron import boundaries
from descentlab.core.surfaces import Window, window_around


def boundary_figure() -> models.Plot:
    figure = Figure()
    for name, colour in (("positive side", ORANGE), ("negative side", BLUE)):
        figure.add(
            name, models.Patch(fill_color=colour, fill_alpha=0.09, line_color=None), "x", "y"
        )
    figure.other_runs()
    figure.line("next boundary", MUTED, 1.5, line_dash=[5, 4])
    figure.line("boundary", INK)
    figure.dots("negative", BLUE, 9, line_color=PAPER, line_width=0.7)
    figure.dots("positive", ORANGE, 11, marker="triangle", line_color=PAPER, line_width=0.7)
    figure.rings("mistakes", INK, 17, marker="square", line_width=1.3)
    figure.rings("batch", INK, 27, line_width=2.5)
    figure.arrows("new w", MUTED, 1.5, head=7)
    figure.arrows("w", INK, 2.5)
    figure.arrows("update", ORANGE, 2.5, head=7)
    return figure.finished()


def feature_window(problem: DataProblem) -> tuple[Window, bool]:
    """A view of the descended features, and whether its axes share one scale."""
    sides = np.array([padded(column, 0.12) for column in problem.objective.design[:, :2].T])
    centre, half = sides.mean(axis=1), np.ptp(sides, axis=1) / 2
    if equal := bool(1 / 8 < half[0] / half[1] < 8):
        half = max(half[0] / ASPECT, half[1]) * np.array([ASPECT, 1])
    return window_around(centre, half), equal


def boundary_plot(shown: Shown) -> Drawing:
    """It is worked out in the space being descended, then shown in the data's own units."""
    problem, drawn = shown.result.data, shown.drawn_rows
    rows, (weights, index) = problem.rows, shown.distinct
    window, equal = feature_window(problem)

    def in_units(*points: Floats) -> Floats:
        return problem.scaling.centre + problem.scaling.spread * np.stack(points, axis=-2)

    def line_of(w: Floats) -> Floats:
        foot, along, _ = boundaries(w, window)
        return in_units(foot - along, foot + along)

    foot, along, out = boundaries(weights, window)
    sides = [
        in_units(foot - along, foot + along, foot + along + s, foot - along + s)
        for s in (out, -out)
    ]
    points, labels = rows.features[drawn], rows.targets[drawn]
    wrong = labels * (weights @ problem.objective.design[drawn].T) <= 0
    (left, bottom), (right, top) = in_units(np.array(window[::2]), np.array(window[1::2]))
    negative, positive = rows.classes or ("−1", "+1")
    mistakes = shown.trace.readings["mistakes"][shown.steps]
    drawing = Drawing(
        boundary_figure,
        (left, right, bottom, top),
        (rows.feature_names[0], rows.feature_names[1]),
        words(
            "Two classes, {negative} and {positive}, and the boundary at step {t:d}, which gets "
            "{wrong:d} of {n:d} rows wrong.",
            **{"negative": negative, "positive": positive, "n": problem.n},
            **{"t": shown.steps, "wrong": mistakes},
        ),
        {
            "positive side": moving(sides[0], index),
            "negative side": moving(sides[1], index),
            "boundary": moving(line_of(weights), index),
            "negative": xy(points[labels < 0]),
            "positive": xy(points[labels > 0]),
            "mistakes": {"x": masked(points[:, 0], wrong, index), "y": points[:, 1]},
            "batch": batch_layer(shown, rows.features),
        },
        editable=editable(shown),
    )
    notes = [shown.sample_note, "" if equal else "The axes have different scales"]
    key = "□ {wrong:d} wrong" + ("   ◯ looked at" if shown.result.is_stochastic else "")
    drawing.note = Words(
        [f"{key}   {{notes}}", "w = 0, so there is no boundary   {notes}"],
        {"wrong": mistakes, "notes": ". ".join(filter(None, notes))},
        choice=~shown.weights[:, :2].any(axis=1),
    )

    # The arrows start on the boundary. Each frame's share a scale that makes them easy to see.
    w, new = shown.weights[:, :2], shown.next_weights[:, :2]
    size = np.array([window[1] - window[0], window[3] - window[2]])
    longest = np.maximum(np.abs(w / size).max(axis=1), np.abs(new / size).max(axis=1))
    scale = np.divide(0.3, longest, out=np.full(len(w), np.nan), where=longest > 0)[:, None]
    centre = np.array([window[0] + window[1], window[2] + window[3]]) / 2
    base = np.where(w.any(axis=1, keepdims=True), foot[index], centre)
    updating = np.where((shown.weights != shown.next_weights).any(axis=1, keepdims=True), 1, np.nan)
    tail, tip, new_tip = in_units(base, base + scale * w, base + scale * new * updating).swapaxes(
        0, 1
    )
    has_w = np.where(w.any(axis=1, keepdims=True), 1, np.nan)
    drawing.layers |= {
        "w": spans(tail, tip * has_w),
        "update": spans(tip, new_tip),
        "new w": spans(tail, new_tip),
        "next boundary": moving(line_of(shown.next_weights) * updating[:, None]),
    }
    update_name = "w + ηyx" if shown.is_classic_perceptron else "next w"
    drawing.labels += [
        label_at("w", moving(tip * has_w)),
        label_at(update_name, moving(new_tip), ORANGE),
    ]
    for name, sign, colour in ((positive, 1, ORANGE), (negative, -1, BLUE)):
        if len(own := points[labels == sign]):
            drawing.labels.append(Label(name, *own[(sign * own[:, 0]).argmax()], colour))

    finals = [(o.label, o.colour, o.dash, o.path[-1]) for o in other_runs(shown)]
    if shown.settings.pocket:
        finals.append(("pocket", INK, [5, 3], shown.trace.path[shown.result.returned_step]))
    lines = [line_of(final[None])[0] for *_, final in finals]
    drawing.layers["others"] = {
        "xs": [line[:, 0] for line in lines],
        "ys": [line[:, 1] for line in lines],
        "colour": [colour for _, colour, _, _ in finals],
        "dash": [dash for _, _, dash, _ in finals],
    }
    for (text, colour, _, _), line in zip(finals, lines, strict=True):
        drawing.labels.append(Label(text, *(0.58 * line[0] + 0.42 * line[1]), colour))
    return drawing
