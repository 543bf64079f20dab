"""The same data under the other scaling, to set beside the main plot: a ravine and a bowl."""

from descentlab.app.experiment.words import rounded_down, sig
from descentlab.app.plots.drawing import Drawing
from descentlab.app.plots.error_surface import bare_surface, surface_window
from descentlab.app.plots.paths import draw_path
from descentlab.app.plots.shown import Shown

NAMES = {"none": "unscaled", "standard": "standardised"}


def scaling_plot(shown: Shown) -> Drawing:
    here = shown.settings.scale
    there = "none" if here == "standard" else "standard"
    kept = {key: shown.query[key] for key in shown.query.keys() - {"keep", "got", "race", "start"}}
    kept |= {"scale": there, "steps": str(shown.settings.steps)}
    problem = shown.bench.plan(kept).data
    # The same first line, and the same share of the stability limit: a fair race.
    start = problem.scaling.from_data_units(shown.result.in_data_units(shown.result.descent.start))
    kept["start"] = ",".join(map(repr, start.tolist()))
    if shown.result.lr_limit:
        ratio = shown.result.data.bowl.steepest / problem.bowl.steepest
        kept["lr"] = rounded_down(min(shown.settings.lr, 1e100) * ratio)
    other = Shown(kept, shown.bench)
    other.steps = shown.steps.clip(max=other.trace.steps)  # It follows the same player.
    drawing = bare_surface(problem, surface_window(problem, start))
    draw_path(drawing, other, lambda w: w, f"η = {sig(other.settings.lr)}")
    conditions = {here: shown.result.data.bowl.condition, there: problem.bowl.condition}
    before, after = (sig(conditions[scale], 2) for scale in NAMES)
    drawing.note = f"Condition number {before} unscaled, {after} standardised"
    drawing.axes = (f"slope m, {NAMES[there]} x", "intercept c")
    drawing.alt = f"The error surface of the same data, {NAMES[there]}. {drawing.note}."
    return drawing
