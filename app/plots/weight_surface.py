"""A classifier's error over (w1, w2), at the bias that the player has reached."""

import numpy as np

from descentlab.app.experiment.problems import ASPECT
from descentlab.app.plots.contours import contour_layers, drawn_objective
from descentlab.app.plots.drawing import Drawing, PerFrame, picture, words
from descentlab.app.plots.paths import draw_path, path_figure
from descentlab.app.plots.shown import Shown
from descentlab.core.surfaces import Window, grid, window_around

MOST_BIASES = 9
GRID = (43, 31)


def surface_at(shown: Shown, window: Window, bias: float) -> dict[str, np.ndarray]:
    objective, factor = drawn_objective(shown.result.data)
    plane = grid(window, *GRID)
    heights = factor * objective.value(np.dstack([plane, np.full(plane.shape[:2], bias)]))
    layers = contour_layers(window, heights)
    return {"shade": layers["shade"]["image"].pixels, **layers["contours"]}


def weight_window(shown: Shown) -> Window:
    """The origin and the path, off centre towards the weights that work. It grows in jumps."""
    objective = shown.result.data.objective
    pull = objective.targets @ objective.design[:, :2]
    towards, shape = 0.65 * pull / (np.linalg.norm(pull) or 1), np.array([ASPECT, 1])
    places = shown.weights[:, :2]
    # The view is size × (towards ± shape). This is the size that each place asks for.
    needed = 1.1 * np.maximum(places / (towards + shape), places / (towards - shape)).max()
    size = 1.5 ** np.ceil(np.log(needed or 1) / np.log(1.5))
    return window_around(size * towards, size * shape)


def weight_surface_plot(shown: Shown) -> Drawing:
    window = weight_window(shown)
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
            loss=shown.settings.loss,
            b=biases[index],
            t=shown.steps,
            w1=shown.weights[:, 0],
            w2=shown.weights[:, 1],
            e=shown.losses,
        ),
        {
            "shade": picture(np.array([surface["shade"] for surface in surfaces]), window, index),
            "contours": {"x": PerFrame(lines[0], index), "y": PerFrame(lines[1], index)},
        },
        note=words("E = {e}   Contours at b = {b}", e=shown.losses, b=biases[index]),
    )
    draw_path(drawing, shown, lambda w: w[:, :2])
    return drawing
