"""Verdicts on a run that has held-out rows: the aim is then not the training minimum."""

from descentlab.app.experiment.run import Result
from descentlab.app.experiment.verdicts.fitting import judge_fit
from descentlab.app.experiment.verdicts.verdict import Verdict
from descentlab.app.experiment.words import count, sig


def judge_validated(result: Result) -> Verdict:
    trace, settings = result.trace, result.settings
    on_training = judge_fit(result)
    if on_training.kind == "diverging" or trace.steps == 0:
        return on_training
    validation = trace.readings["validation"]
    if trace.stopped_by == "validation":
        best = result.returned_step
        detail = (
            f"The validation loss was lowest, {sig(validation[best])}, at step {best:,}. After "
            f"{count(settings.patience, 'more step')} with no better, it returns those weights."
        )
        return Verdict("stopped-early", "Stops early.", detail)
    best = 1 + int(validation[1:].argmin())
    returned = validation[result.returned_step]
    if returned <= 1.1 * validation[best]:
        return on_training
    detail = (
        f"The validation loss was {sig(validation[best])} at step {best:,}, and has risen to "
        f"{sig(returned)}: the later steps fit the training rows' noise."
    )
    return Verdict(
        "overfitting",
        "Overfits.",
        detail,
        lambda _: ({"stop": "validation"}, {"stop": "validation", "patience": str(max(best, 10))}),
        accepts=lambda cured: bool(
            cured.trace.readings["validation"][cured.returned_step] <= 1.1 * validation[best]
        ),
    )
