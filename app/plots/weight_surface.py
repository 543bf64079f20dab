"""A classifier's error over (w1, w2), at the bias that the player has reached."""

import numpy as np

from descentlab.app.experiment.problems import ASPECT, doubled_to_hold
from descentlab.app.plots.contours import contour_layers, drawn_objective
from descentlab.app.plots.drawing import Drawing, PerFrame, picture, words
from descentlab.app.plots.paths import draw_path, path_figure
from descentlab.app.plots.shown import Shown
from descentlab.core.surfaces import Window, grid

MOST_BIASES = 9
GRID = (43, 31)


def surface_at(shown: Shown, window: Window, bias: float) -> dict[str, np.ndarray]:
    objective, factor = drawn_objective(shown.result.data)
    plane = grid(window, *GRID)
    heights = factor * objective.value(np.dstack([plane, np.full(plane.shape[:2], bias)]))
    layers = contour_layers(window, heights)
    return {"shade": layers["shade"]["image"].pixels, **layers["contours"]}


def weight_surface_plot(shown: Shown) -> Drawing:
    furthest = np.abs(shown.weights[:, :2]).max(axis=0) * 1.2
    window = doubled_to_hold(np.zeros(2), np.array([ASPECT, 1]) / 8, furthest)
    # Each bias needs a surface of its own, so a long run uses the nearest of a few.
    bias = shown.weights[:, 2]
    biases = np.unique(bias.round(12))
    if len(biases) > MOST_BIASES:
        biases = np.append(np.linspace(bias.min(), bias.max(), MOST_BIASES - 1), bias[-1])
    index = np.abs(bias[:, None] - biases).argmin(axis=1)
    surfaces = [surface_at(shown, window, float(b)) for b in biases]
    lines = np.full((2, len(surfaces), max(len(surface["x"]) for surface in surfaces)), np.nan)
    for place, surface in enumerate(surfaces):
        lines[:, place, : len(surface["x"])] = surface["x"], surface["y"]
    drawing = Drawing(
        path_figure,
        window,
        ("w₁", "w₂"),
        words(
            "Contours of the {loss} loss over w1 and w2 at b = {b}. At step {t:d} the weights are "
            "({w1}, {w2}), and the loss is {e}.",
            **{"loss": shown.settings.loss, "b": biases[index], "t": shown.steps},
            **{"w1": shown.weights[:, 0], "w2": shown.weights[:, 1]},
            e=shown.trace.losses[shown.steps],
        ),
        {
            "shade": picture(np.array([surface["shade"] for surface in surfaces]), window, index),
            "contours": {"x": PerFrame(lines[0], index), "y": PerFrame(lines[1], index)},
        },
        note=words("E at b = {b}", b=biases[index]),
    )
    draw_path(drawing, shown, lambda w: w[:, :2])
    return drawing
