"""Verdicts on a landscape, where a run can come to rest in the wrong place."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from descentlab.app.experiment.links import Query
from descentlab.app.experiment.run import Result
from descentlab.app.experiment.verdicts.verdict import (
    Verdict,
    cut_short,
    early_end,
    faded_rate,
    no_curvature,
)
from descentlab.app.experiment.words import count, exact, rounded_down, sig
from descentlab.core import diagnosis
from descentlab.core.arrays import Floats
from descentlab.core.descent import steps
from descentlab.core.landscapes import Ground, ground_at


def place(w: Floats) -> str:
    # Three decimals, so that 1e-17 reads as the 0 that it stands for.
    numbers = ", ".join(sig(round(float(value), 3)) for value in w)
    return f"({numbers})" if len(w) > 1 else f"x = {numbers}"


def is_undefined(result: Result) -> bool:
    """Whether the run was cut because the formula or its slope has no value, not for its size."""
    trace = result.trace
    if trace.stopped_by != "overflow":
        return False
    with np.errstate(all="ignore"):
        fatal, _ = next(islice(steps(result.descent), trace.steps, None))
    height = result.surface.objective.value(fatal)
    return not np.isfinite(fatal).all() or bool(np.isnan(height) and np.abs(fatal).max() < 1e6)


def judge_terrain(result: Result) -> Verdict:
    problem, trace, lr = result.surface, result.trace, sig(result.settings.lr)
    end, height = trace.path[-1], float(trace.losses[-1])
    window = problem.window(result.descent.start)
    lowest = problem.lowest(window, result.descent.start)
    floor = float(problem.objective.value(lowest))
    size = window[1] - window[0]
    if is_undefined(result):
        detail = (
            f"The step from {place(end)} needs the formula or its slope at a point where it has "
            f"no value, so the run ends after {count(trace.steps, 'step')}."
        )
        return Verdict("undefined", "Undefined.", detail, other_rates)
    ground = ground_at(problem.objective, end, near=size / 2000)
    far = bool(np.abs(end - np.array(problem.centre)).max() > size)
    if trace.stopped_by == "overflow" or (far and ground is Ground.SLOPE):
        if height < floor and not diagnosis.turns_back(trace.path):
            detail = f"The surface falls away out of view, and E is down to {sig(height)}."
            return Verdict("diverging", "Runs away downhill.", detail + cut_short(result))
        detail = f"At η = {lr} the steps overshoot and throw it out of view.{limit_near(result)}"
        return Verdict("diverging", "Diverges.", detail + cut_short(result), other_rates)
    _, heights = problem.survey(window)
    relief = float(np.nanmedian(heights)) - floor if np.isfinite(heights).any() else 0
    lower = f"The lowest point in view is {place(lowest)}, where E = {sig(round(floor, 6))}."
    at_floor = height <= floor + 1e-4 * relief + 1e-12 * abs(floor)
    if at_floor and ground in (Ground.HOLLOW, Ground.FLAT):
        detail = (
            f"It reaches {place(end)}, where E = {sig(round(height, 6))}: nothing in view is lower."
        )
        if result.settings.optimiser == "gd" and diagnosis.turns_back(trace.path):
            detail += f" At η = {lr} each step jumps across the valley."
            return Verdict("converged", "Converges, but zig-zags.", detail, other_rates)
        return Verdict("converged", "Converges.", detail)
    if ground is Ground.HOLLOW:
        detail = f"Every way from {place(end)} is uphill, yet E = {sig(height)} there. {lower}"
        return Verdict("local-minimum", "Stuck in a local minimum.", detail, escapes)
    if ground is Ground.SADDLE:
        detail = f"The gradient is zero at {place(end)}, but a way down is near. {lower}"
        return Verdict("saddle", "Stuck on a saddle.", detail, escapes)
    if ground is Ground.PEAK:
        detail = f"The gradient is zero at {place(end)}, but every way leads down. {lower}"
        return Verdict("maximum", "Stuck on a peak.", detail, escapes)
    return still_moving(result, height - floor)


def still_moving(result: Result, above: float) -> Verdict:
    settings, trace = result.settings, result.trace
    end = trace.path[-1]
    if diagnosis.is_bouncing(trace.path) and settings.noise:
        detail = f"Gradient noise of {sig(settings.noise)} keeps it bouncing about {place(end)}."
        return Verdict("noisy", "Noisy.", detail, other_rates)
    if diagnosis.is_bouncing(trace.path):
        detail = f"At η = {sig(settings.lr)} it swings to and fro, and has not settled."
        return Verdict("zig-zagging", "Zig-zags.", detail + limit_near(result), other_rates)
    slope = float(np.linalg.norm(result.surface.objective.gradient(end)))
    gentle = f"The slope there is {sig(slope, 2)}, so η = {sig(settings.lr)} gives short steps."
    remaining = f", {sig(above, 2)} above the lowest point in view" if above > 0 else ""
    cause = no_curvature(result) or faded_rate(result) or gentle
    where = f"After {count(trace.steps, 'step')} it is at {place(end)}{remaining}."
    return Verdict("slow", "Too slow.", f"{early_end(result)}{where} {cause}", other_rates)


def steepest_curvature(result: Result) -> float:
    """At the start or at the lowest point, whichever is more: the run has to pass both."""
    problem, start = result.surface, result.descent.start
    both = np.array([start, problem.lowest(problem.window(start), start)])
    hessians = problem.objective.hessian(both)
    return float(np.linalg.eigvalsh(np.where(np.isfinite(hessians), hessians, 0)).max())


def limit_near(result: Result) -> str:
    curvature = steepest_curvature(result)
    if result.settings.optimiser != "gd" or result.settings.lr * curvature < 2:
        return ""
    return f" A curvature of {sig(curvature)} needs η below {sig(2 / curvature)}."


def other_rates(result: Result) -> Iterator[Query]:
    settings, curvature = result.settings, steepest_curvature(result)
    safe = 1 / curvature if 1e-100 < curvature < 1e100 else 0.1
    quiet = {"stop": "steps", "schedule": "cosine" if settings.noise else "constant"}
    for change in (quiet, quiet | {"noise": "0", "optimiser": "momentum", "beta": "0.9"}):
        for length in dict.fromkeys([settings.steps, max(settings.steps, 2000)]):
            for lr in (rounded_down(safe), exact(settings.lr), rounded_down(safe / 10), "0.1"):
                yield change | {"lr": lr, "steps": str(length)}


def escapes(result: Result) -> Iterator[Query]:
    problem, start = result.surface, result.descent.start
    window = problem.window(start)
    longer = {"steps": str(max(result.settings.steps, 400)), "stop": "steps"}
    safe = {"optimiser": "gd", "lr": next(other_rates(result))["lr"], "noise": "0"}

    def from_(point: Floats) -> Query:
        return {"start": ",".join(exact(round(float(value), 2)) for value in point)}

    nudged = from_(start + (window[1] - window[0]) / 100)
    beside = from_(problem.lowest(window, start) + (window[1] - window[0]) / 25)
    for change in (nudged, {"optimiser": "momentum"}, beside, nudged | safe, beside | safe):
        yield change
        yield change | longer
