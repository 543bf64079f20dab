"""What Check my numbers says about a slip, and one step written out."""

from collections.abc import Sequence

import numpy as np

from descentlab.app.experiment.problems import DataProblem
from descentlab.app.experiment.run import Result
from descentlab.app.experiment.words import listed, sig
from descentlab.core.arrays import Floats, Ints
from descentlab.core.objectives import DataObjective
from descentlab.core.optimisers import OPTIMISERS
from descentlab.core.trace import Trace

SHOWN = 4  # Weights or rows written out, before an ellipsis.

# A title, and what the code does.
SLIPS = {
    "missing-2": ("The 2 is missing", "leaves out the 2 that comes from differentiating a square"),
    "wrong-sign": ("Wrong sign", "steps along the gradient, uphill, instead of against it"),
    "mean-for-sum": ("Mean instead of sum", "averages the rows' gradients instead of adding them"),
    "sum-for-mean": ("Sum instead of mean", "adds the rows' gradients instead of averaging them"),
    "labels-0-1": (
        "Labels are 0 and 1",
        "labels the classes 0 and 1, so that a row of the negative class never moves the weights",
    ),
    "strict-margin": ("< instead of ≤", "makes no update for a row that is exactly on the edge"),
    "final-not-best": ("Last weights, not best", "returns the last weights instead of the best"),
    "sequential-update": (
        "Weights updated in turn",
        "moves one weight, then uses its new value in the gradient of the next",
    ),
    "gradient-not-zeroed": ("Gradient not reset", "adds each gradient to all the earlier ones"),
    "bias-frozen": ("The intercept never moves", "never updates the intercept (the bias)"),
    "broadcast": (
        "Shapes (n,) and (n, 1)",
        "compares every prediction with every target, because numpy broadcasts a row against a "
        "column into an n × n table",
    ),
    "off-by-one": ("Off by one step", "ends one step too early or too late"),
    "skips-last-point": ("The last row is skipped", "never uses the last row"),
}


def number(value: float) -> str:
    return sig(value, 6) if np.isfinite(value) else str(value).replace("-", "−")


def some(values: Floats | Ints) -> str:
    return ", ".join(map(number, values[:SHOWN])) + (", …" if len(values) > SHOWN else "")


def named(names: Sequence[str], weights: Floats) -> str:
    pairs = [f"{name} = {number(w)}" for name, w in zip(names, weights, strict=True)]
    return ", ".join(pairs if len(pairs) <= 16 else [*pairs[:SHOWN], "…", pairs[-1]])


def slips_in_words(names: Sequence[str]) -> str:
    """A sentence on the first slip that fits, and one on any others."""
    text = f"Your numbers are those of code that {SLIPS[names[0]][1]} ({names[0]})."
    if names[1:]:
        text += f" Code with {listed(names[1:])} would print the same."
    return text


def left_out(untried: Sequence[str]) -> str:
    if not untried:
        return ""
    return f" The run is too long to try {listed(untried, 'and')}: use fewer steps or rows."


def worked_step(result: Result, trace: Trace, step: int) -> tuple[str, ...]:
    """How correct code gets from the step before to this one, in the space being descended."""
    names, before = result.problem.names, trace.path[step - 1]
    workings = {name: values[step - 1] for name, values in trace.workings.items()}
    workings["v_before"] = trace.workings["v"][step - 2] if step > 1 and "v" in workings else 0
    workings |= {"w": before, "beta": result.settings.beta}
    space = ", on standardised features" if result.settings.scale != "none" else ""
    lines = [f"Step {step:,}{space}, from {named(names, before)}"]
    if isinstance(result.problem, DataProblem):
        lines += rows_of_step(result, result.problem.objective, before, step)
    # In an image most pixels are blank, and their gradient is 0.
    moving = np.flatnonzero(workings["g"][:-1]) if len(names) > 16 else range(len(names) - 1)
    shown = [*moving[: SHOWN - 1], len(names) - 1]
    lines += [f"∂E/∂{names[j]} = {number(workings['g'][j])}" for j in shown]
    for j in shown:
        terms = {k: number(np.broadcast_to(v, before.shape)[j]) for k, v in workings.items()}
        terms = {k: f"({v})" if v[0] == "−" and k != "w" else v for k, v in terms.items()}
        update = OPTIMISERS[result.settings.optimiser].worked.format(**terms)
        lines.append(f"{names[j]} ← {update} = {number(trace.path[step][j])}")
    return tuple(lines)


def rows_of_step(result: Result, objective: DataObjective, w: Floats, step: int) -> list[str]:
    batches = result.descent.batches()
    for _ in range(step):
        batch = next(batches)
    x, y = objective.rows(batch)
    rows = (
        "all rows"
        if batch is None
        else f"row{'s' * (len(y) > 1)} {some(result.data.training[batch] + 1)}"
    )
    divisor = round(1 / objective.reduction(len(y)))
    total = f"{objective.loss.factor} Σ {objective.loss.term} x"
    total += f" / {divisor:,}" if divisor > 1 else ""
    return [
        f"f = {some(x @ w)}  ({rows})",
        f"y = {some(y)}",
        f"gradient = {total}, with x = 1 for the intercept",
    ]
