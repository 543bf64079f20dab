"""The current step, written out with its numbers."""

from dataclasses import dataclass
from string import Formatter
from typing import Any

import numpy as np

from descentlab.app.experiment.costing import counts
from descentlab.app.experiment.problems import DataProblem
from descentlab.app.experiment.verdicts.classifying import mistake_bound
from descentlab.app.experiment.words import sig
from descentlab.app.plots.drawing import Words, words
from descentlab.app.plots.shown import Shown
from descentlab.core import stopping
from descentlab.core.optimisers import OPTIMISERS

SUMS = {"sum": "Σ", "mean": "(1/n) Σ", "half-mean": "(1/2n) Σ"}


@dataclass(frozen=True)
class Workings:
    title: str | Words
    lines: list[str | Words]


def this_step(shown: Shown) -> Workings:
    if not shown.trace.steps:
        return Workings("This step", ["The run ends before its first step."])
    t = shown.worked_steps
    titles = ["This step: {t:d} → {next:d}", "The last step: {t:d} → {next:d}"]
    before, after = shown.trace.path[-2:]
    if (after != before).any() and np.allclose(before, after, 5e-5, 0):  # Four digits are shown.
        titles[1] += ", too small to see"
    title = Words(titles, {"t": t, "next": t + 1}, choice=shown.steps > t)
    lines = perceptron_rule(shown) if shown.is_classic_perceptron else gradient_step(shown)
    return Workings(title, [*lines, *tally(shown), *in_own_units(shown)])


def in_own_units(shown: Shown) -> list[str | Words]:
    """The step works on standardised x, while the verdict and the data plot use the data's own."""
    if shown.result.problem.model != "line" or shown.settings.scale == "none":
        return []
    m, c = shown.result.in_data_units(shown.trace.path[shown.worked_steps + 1]).T
    return [words("For unscaled x that is m = {m}, c = {c}", m=m, c=c)]


def featured_weights(shown: Shown) -> list[int]:
    """All of them if they are few. Otherwise the bias, and the one that moved most of late."""
    d = len(shown.result.problem.names)
    if d <= 3:
        return list(range(d))
    recent = shown.distinct[0][-2:]
    return [int(np.abs(recent[-1] - recent[0])[:-1].argmax()), d - 1]


def derivative(shown: Shown, i: int) -> str:
    problem = shown.result.problem
    if not isinstance(problem, DataProblem):
        return " + noise" if shown.settings.noise else ""
    loss = problem.objective.loss
    term = loss.term.replace("− f", "− mx − c") if problem.names[0] == "m" else loss.term
    feature = "" if i == len(problem.names) - 1 else "x" if problem.names[0] == "m" else "xᵢ"
    return f" = {loss.factor} {SUMS[shown.settings.reduce]} {feature} {term}".replace("  ", " ")


def gradient_step(shown: Shown) -> list[str | Words]:
    trace, t, names = shown.trace, shown.worked_steps, shown.result.problem.names
    optimiser, featured = OPTIMISERS[shown.settings.optimiser], featured_weights(shown)
    g = trace.workings["g"][t]
    lines: list[str | Words] = []
    if shown.settings.optimiser == "gd" and len(featured) < 3 and not shown.settings.holdout:
        lines += [
            words(f"dE/d{names[i]}{derivative(shown, i)} = {{g}}", g=g[:, i]) for i in featured
        ]
    else:
        slopes = ",  ".join(f"dE/d{names[i]} = {{g{i}}}" for i in featured)
        lines += [words(f"g:  {slopes}", **{f"g{i}": g[:, i] for i in featured}), optimiser.rule]
    wanted = [name for _, name, _, _ in Formatter().parse(optimiser.worked) if name]
    for i in featured:
        values = {name: working(shown, name, i) for name in wanted}
        template = f"{names[i]} ← {optimiser.worked} = {{new:*}}"
        lines.append(words(template, new=trace.path[t + 1, i], **values))
    return lines


def working(shown: Shown, name: str, i: int) -> Any:
    trace, t = shown.trace, shown.worked_steps
    if name == "w":
        return trace.path[t, i]
    if name == "beta":
        return shown.settings.beta
    if name == "lr":
        return trace.workings["lr"][t]
    if name.endswith("_before"):
        return np.where(t > 0, trace.workings[name.removesuffix("_before")][t - 1, i], 0)
    return trace.workings[name][t, i]


def perceptron_rule(shown: Shown) -> list[str | Words]:
    trace, t, objective = shown.trace, shown.worked_steps, shown.result.data.objective
    rows = np.array([batch[0] for batch in shown.batches if batch is not None])
    y, names = objective.targets[rows], shown.result.problem.names
    margin = y * np.einsum("ij,ij->i", objective.design[rows], trace.path[t])
    mistake = trace.workings["g"][t, -1] != 0
    look = "Row {row:d}:  y(w·x + b) = {margin}"
    looks = [f"{look} > 0: no change", f"{look} ≤ 0: w ← w + ηyx"]
    lines: list[str | Words] = [Words(looks, {"row": rows + 1, "margin": margin}, mistake)]
    for i in featured_weights(shown):
        w = trace.path[:, i]
        w = np.where(np.abs(w) > 1e-13 * np.abs(w).max(), w, 0)  # 0.1 + 0.2 − 0.3 reads as 0.
        values = {"w": w[t], "new": w[t + 1], "y": y}
        values |= {"lr": trace.workings["lr"][t], "x": objective.design[rows, i]}
        times_x = " × {x}" if i < len(names) - 1 else ""
        forms = [
            f"{names[i]} stays {{w}}",
            f"{names[i]} ← {{w}} + {{lr}} × {{y}}{times_x} = {{new:*}}",
        ]
        lines.append(Words(forms, values, mistake))
    return lines


def tally(shown: Shown) -> list[str | Words]:
    """What is being counted: a classifier's updates, or early stopping's patience."""
    trace, settings = shown.trace, shown.settings
    if settings.loss == "perceptron":
        updates = np.append(0, np.cumsum(trace.changed))[shown.steps]
        bound = mistake_bound(shown.result) if shown.result.data.model == "plane" else None
        limit = "" if bound is None else f", of at most (R/γ)² = {sig(bound, 4)}"
        return [words(f"Updates so far: {{updates:d}}{limit}", updates=updates)]
    if settings.stop == "validation":
        waited = stopping.steps_waited(trace.readings["validation"])[shown.steps]
        values = {"left": settings.patience - waited, "best": shown.steps - waited}
        return [words("Patience left: {left:*}. The best so far is step {best:d}.", **values)]
    return []


def the_counts(shown: Shown) -> Workings:
    found = {name: sig(value) for name, value in counts(shown.settings).items()}
    lines: list[str | Words] = [
        f"One step, O(ND):  4ND + 2D = {found['step_operations']}",
        f"Steps:  log(accuracy) / log((κ − 1)/(κ + 1)) = {found['steps_needed']}",
        words("Descent:  steps × one step = {total:*}", total=found["descent_operations"]),
        words(
            "Closed form, O(ND² + D³):  ND² + D³/3 + … = {total:*}",
            total=found["closed_form_operations"],
        ),
    ]
    return Workings("The counts", lines)
