"""Verdicts on a classifier."""

from dataclasses import replace

from descentlab.app.experiment.run import Result
from descentlab.app.experiment.verdicts import remedies
from descentlab.app.experiment.verdicts.fitting import judge_fit
from descentlab.app.experiment.verdicts.verdict import (
    Verdict,
    cut_short,
    early_end,
    faded_rate,
    no_curvature,
)
from descentlab.app.experiment.words import count, sig


def judge_classifier(result: Result) -> Verdict:
    problem, trace = result.data, result.trace
    wrong = f"{result.errors:,} of {count(problem.n, 'row')} wrong"
    if trace.stopped_by == "overflow":
        detail = f"At η = {sig(result.settings.lr)} the weights explode.{cut_short(result)}"
        cure = remedies.finish_separating if problem.minimum is None else remedies.reach_minimum
        return Verdict("diverging", "Diverges.", detail, cure)
    if result.errors == 0:
        return Verdict("converged", "Converges.", no_mistakes(result))
    if problem.minimum is not None:
        verdict = judge_fit(result)
        return replace(verdict, detail=f"{verdict.detail} No line parts the classes: {wrong}.")
    if problem.separable is False:
        kept = (
            f"The pocket holds step {result.returned_step:,}, with"
            if result.settings.pocket
            else "It ends with"
        )
        detail = (
            "The classes' convex hulls overlap, so every line makes a mistake and the updates "
            f"never end. {kept} {wrong}."
        )
        return Verdict(
            "not-separable",
            "Not separable.",
            detail,
            remedies.smooth_loss,
            accepts=lambda cured: cured.errors <= max(result.errors, problem.n // 2 - 1),
        )
    exists = "A separating boundary exists, but after" if problem.separable else "After"
    cause = no_curvature(result) or faded_rate(result)
    detail = f"{early_end(result)}{exists} {count(trace.steps, 'step')} it has {wrong}. {cause}"
    return Verdict("slow", "Not there yet.", detail.strip(), remedies.finish_separating)


def no_mistakes(result: Result) -> str:
    trace, step = result.trace, result.returned_step
    updates = int(trace.changed[:step].sum())
    rows = f"All {result.data.n:,} rows are on the right side"
    if step == 0:
        return f"{rows} from the start, so there is nothing to update."
    detail = f"{rows} after {count(updates, 'update')} in {count(step, 'step')}."
    if result.settings.loss == "logistic":
        detail += " This loss has no minimum here: longer weights always lower it."
    return detail


def mistake_bound(result: Result) -> float | None:
    """(R/γ)², where the perceptron convergence theorem applies to this run."""
    settings = result.settings
    classic = (settings.loss, settings.optimiser, settings.schedule) == (
        "perceptron",
        "gd",
        "constant",
    )
    if classic and result.batch == 1 and not result.descent.start.any() and result.data.separable:
        return result.data.mistake_bound
    return None
