"""The stopping lab: the fits, and the two losses with the step at which each rule fires."""

from dataclasses import replace

import numpy as np
from bokeh.models import Plot

from descentlab.app.experiment.run import stopping_rules
from descentlab.app.experiment.words import listed, sig
from descentlab.app.plots.drawing import Drawing, Label, PerFrame, moving, padded, words, xy
from descentlab.app.plots.figures import BLUE, INK, MUTED, ORANGE, PAPER, Figure
from descentlab.app.plots.fit import readout
from descentlab.app.plots.rows import editable
from descentlab.app.plots.shown import MOST_ROWS, Shown, evenly_spaced, thinned
from descentlab.core import stopping
from descentlab.core.descent import descend
from descentlab.core.models import powers
from descentlab.core.trace import Trace


def fits_figure() -> Plot:
    figure = Figure()
    figure.line("last", MUTED, 2, line_dash=[2, 3])
    figure.line("line", ORANGE, 3)
    figure.line("best", INK, 2, line_dash=[7, 4])
    figure.dots("rows", BLUE, 9, line_color=PAPER, line_width=0.7)
    figure.rings("held out", ORANGE, 10, marker="triangle")
    return figure.finished()


def losses_figure() -> Plot:
    figure = Figure(log_y=True)
    figure.segments("rules", MUTED, 1, line_dash=[4, 3])
    for name in ("training", "validation"):
        figure.line(f"{name} beyond", MUTED, 2, line_alpha=0.5)
    figure.line("training", BLUE, line_dash=[7, 3])
    figure.line("validation", ORANGE)
    figure.rings("best", INK, 13, marker="cross", line_width=2.2)
    figure.dots("now", ORANGE, 11, line_color=PAPER)
    return figure.finished()


def unstopped(shown: Shown) -> Trace:
    """The same run with no rule but the cap on steps. It is the same for every rule."""
    result = shown.result
    key = ("unstopped", replace(result.settings, stop="steps", patience=1, tol=0, at=None))
    endless = replace(result.descent, rules={"overflow": stopping.overflow})
    return result.data.remember(key, lambda: replace(descend(endless), workings={}))


def fits_plot(shown: Shown) -> Drawing:
    problem, settings, whole = shown.result.data, shown.settings, unstopped(shown)
    rows = problem.rows
    points = np.column_stack([rows.features, rows.targets])
    window = (*padded(points[:, 0], 0.03), *padded(points[:, 1], 0.3))
    x = np.linspace(*window[:2], 120)
    design = problem.scaling.design(powers(x, settings.degree))
    held = problem.held_out[evenly_spaced(len(problem.held_out), MOST_ROWS)]
    drawing = Drawing(
        fits_figure,
        window,
        (rows.feature_names[0], rows.target_name),
        f"A polynomial of degree {settings.degree} fitted to {problem.n:,} rows, with "
        f"{len(problem.held_out):,} held out. Its loss goes from {sig(whole.losses[0])} to "
        f"{sig(whole.losses[-1])} by step {whole.steps:,}.",
        {
            "line": {"x": x, "y": readout(design, shown.weights, window)},
            "rows": xy(points[problem.training[shown.drawn_rows]]),
            "held out": xy(points[held]),
        },
        note=f"● training   {'△ held out' if len(held) else ''}   {shown.sample_note}",
        editable=editable(shown),
    )
    fits = {"last": (whole.steps, MUTED)}
    if settings.holdout:
        fits["best"] = (stopping.best_step(whole, settings.patience), INK)
    curves = {name: readout(design, whole.path[[step]], window) for name, (step, _) in fits.items()}
    heights = {name: np.clip(design @ c.weights[0], c.low, c.high) for name, c in curves.items()}
    live = np.clip(shown.weights @ design[55], *window[2:])
    drawing.labels.append(Label(words("step {t:d}", t=shown.steps), x[55], PerFrame(live), ORANGE))
    for name, (step, colour) in fits.items():
        y = heights[name]
        # The last fit is named where it strays furthest from the best one, within view.
        strays = np.abs(y - heights.get("best", 0)) * (
            np.abs(y - np.mean(window[2:])) < 0.42 * np.ptp(window[2:])
        )
        spot = int(strays.argmax()) if name == "last" else 85
        drawing.layers[name] = {"x": x, "y": y}
        drawing.labels.append(Label(f"{name}: step {step:,}", x[spot], y[spot], colour))
    return drawing


def losses_plot(shown: Shown) -> Drawing:
    result, whole = shown.result, unstopped(shown)
    fires = {
        name: rule(whole) for name, rule in stopping_rules(result.settings, result.problem).items()
    }
    fires["steps"] = whole.steps if whole.stopped_by == "steps" else None
    fired = {name: step for name, step in fires.items() if step is not None}
    never = [name for name in fires if name not in fired]
    steps = np.union1d(thinned(whole.steps), [shown.trace.steps])
    curves = {"training": whole.losses, "validation": whole.readings.get("validation")}
    known = np.concatenate([c for c in curves.values() if c is not None])
    first = max(c[0] for c in curves.values() if c is not None) or 1
    low, high = max(known.min(), first * 1e-6) / 1.6, min(known.max() or 1, first * 100) * 3.5
    at = np.array(list(fired.values()), dtype=float)
    told = [f"{name} at step {step:,}" for name, step in fired.items()]
    drawing = Drawing(
        losses_figure,
        (0, 1.02 * max(whole.steps, 1), low, high),
        ("step", "loss"),
        f"Training and validation loss. The rules fire: {listed(told or ['never'], 'and')}.",
        {"rules": {"x0": at, "x1": at, "y0": np.full(len(at), low), "y1": np.full(len(at), high)}},
        note=f"Never fires: {listed(never, 'and')}" if never else "",
    )
    for place, (name, step) in enumerate(sorted(fired.items(), key=lambda pair: pair[1])):
        height = high * (low / high) ** (0.05 + 0.09 * (place % 2))
        colour = INK if name == shown.trace.stopped_by else MUTED
        drawing.labels.append(Label(f"{name} {step:,}", step, height, colour))
    taken = steps <= shown.trace.steps
    for (name, curve), colour in zip(curves.items(), (BLUE, ORANGE), strict=True):
        if curve is not None:
            values = np.clip(curve, low / 10, high * 10)
            line = np.column_stack([steps, values[steps]])
            drawing.layers[name] = xy(line[taken])
            drawing.layers[f"{name} beyond"] = xy(line[steps >= shown.trace.steps])
            drawing.layers["now"] = moving(
                np.column_stack([shown.steps, values[shown.steps]]), glides=True
            )
            spot = int(0.8 * whole.steps)
            drawing.labels.append(Label(name, spot, values[spot], colour))
    if (validation := curves["validation"]) is not None:
        best = stopping.best_step(whole, result.settings.patience)
        drawing.layers["best"] = {"x": [best], "y": [max(validation[best], low)]}
        drawing.labels.append(Label("best", best, max(validation[best], low)))
    return drawing
