"""What a student's slip would give. Each is the one descent loop with a part swapped.

People write the same slip in more than one way, so a slip yields each form that it can take on
the task, and nothing where it cannot happen.
"""

from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from descentlab.core.arrays import Floats
from descentlab.core.batches import ORDERS, Batch, one_epoch, steps_per_epoch
from descentlab.core.descent import Descent
from descentlab.core.losses import LOSSES, REDUCTIONS
from descentlab.core.objectives import DataObjective, predict, sum_over_rows
from descentlab.core.optimisers import Rate, State, Update


@dataclass(frozen=True, eq=False)
class Task:
    """The right run, and the facts about it that its parts do not reveal."""

    descent: Descent
    rates: Callable[[int, int], Floats]  # (n, m) gives n rates of a schedule planned for m steps.
    answer_step: int  # The step whose weights are the right answer.
    keeps_best: bool  # As the pocket and early stopping do.
    order: str
    batch: int  # Rows per step: at most all of them, and 1 where there is no data.
    seed: int
    starts_from_row: bool

    @property
    def data(self) -> DataObjective | None:
        objective = self.descent.objective
        return objective if isinstance(objective, DataObjective) else None

    def on_data(self, **changes: Any) -> Descent:
        """The same run, with some fields of its objective changed."""
        assert self.data
        return replace(self.descent, objective=replace(self.data, **changes))


@dataclass(frozen=True, eq=False)
class Slip:
    """One form of a mistake: the run that it gives, and the code to show for it."""

    descent: Descent
    wrong: str  # A line of code that makes it, and the line that was meant.
    right: str
    returns_last: bool = False  # Even where the task asks for the best weights.
    gradients: int = 1  # The cost of one step, in ordinary steps.
    pairs: int = 0  # And the cells of any table that a step builds by accident.


def with_gradient_times(factor: float, descent: Descent) -> Descent:
    def update(w: Floats, g: Floats, lr: Rate, state: State) -> Floats:
        return descent.update(w, factor * g, lr, state)

    return replace(descent, update=update)


def missing_2(task: Task) -> Iterator[Slip]:
    halved = with_gradient_times(0.5, task.descent)
    if not task.data:
        yield Slip(halved, "g = x  # the slope of x**2", "g = 2 * x")
    elif task.data.loss is LOSSES["squared"]:
        yield Slip(halved, "row_gradient = -x * (y - f)", "row_gradient = -2 * x * (y - f)")


def wrong_sign(task: Task) -> Iterator[Slip]:
    yield Slip(with_gradient_times(-1, task.descent), "w = w + lr * g", "w = w - lr * g")


def in_turn(update: Update, turns: range) -> Update:
    """At each turn, the weights before it have already moved when its gradient is taken."""

    def one_by_one(w: Floats, g: Floats, lr: Rate, state: State) -> Floats:
        seen, g = w.copy(), g.copy()
        moved = 0
        for turn in turns:
            seen[moved:turn] = update(w, g, lr, copy(state))[moved:turn]
            g[turn:] = state.objective.gradient(seen, state.batch)[turn:]
            moved = turn
        return np.append(seen[:moved], update(w, g, lr, state)[moved:])

    return one_by_one


def sequential_update(task: Task) -> Iterator[Slip]:
    descent, d = task.descent, len(task.descent.start)
    if d > 1:
        m, c = ("m", "c") if task.data else ("x", "y")
        yield Slip(
            replace(descent, update=in_turn(descent.update, range(d - 1, d))),
            f"{m} -= lr * grad_{m}({m}, {c}); {c} -= lr * grad_{c}({m}, {c})",
            f"{m}, {c} = {m} - lr * grad_{m}({m}, {c}), {c} - lr * grad_{c}({m}, {c})",
            gradients=2,
        )
    if 2 < d <= 16:  # Nobody loops over the pixels of an image.
        yield Slip(
            replace(descent, update=in_turn(descent.update, range(1, d))),
            "for j in range(d): w[j] -= lr * gradient(w)[j]",
            "w = w - lr * gradient(w)",
            gradients=d,
        )


COMBINED = {
    REDUCTIONS["sum"]: "g = row_gradients.sum(axis=0)",
    REDUCTIONS["mean"]: "g = row_gradients.mean(axis=0)",
    REDUCTIONS["half-mean"]: "g = row_gradients.mean(axis=0) / 2",
}


def mean_for_sum(task: Task) -> Iterator[Slip]:
    total, mean = REDUCTIONS["sum"], REDUCTIONS["mean"]
    if not task.data or task.data.reduction is not total:
        return
    if task.batch > 1:
        yield Slip(task.on_data(reduction=mean), COMBINED[mean], COMBINED[total])
    if task.batch < (n := len(task.data.targets)):
        over_all_rows = with_gradient_times(1 / n, task.descent)
        yield Slip(over_all_rows, f"{COMBINED[total]} / len(X)", COMBINED[total])


def sum_for_mean(task: Task) -> Iterator[Slip]:
    total = REDUCTIONS["sum"]
    if not task.data or task.data.reduction is total:
        return
    right = COMBINED[task.data.reduction]
    yield Slip(task.on_data(reduction=total), COMBINED[total], right)
    if task.data.reduction is REDUCTIONS["half-mean"]:
        yield Slip(task.on_data(reduction=lambda n: 0.5), f"{COMBINED[total]} / 2", right)


def broadcast(task: Task) -> Iterator[Slip]:
    """Shapes (n,) and (n, 1) make an n × n table: every prediction against every target."""
    if not task.data or task.batch == 1:
        return
    data = task.data
    is_squared = data.loss is LOSSES["squared"]
    pairs = task.batch * (1 if is_squared else min(task.batch, len(np.unique(data.targets))))
    wrong, right = "loss(f, y)  # shapes (n,) and (n, 1)", "loss(f.ravel(), y.ravel())"
    if not data.loss.classifies:
        wrong, right = "r = y - f  # shapes (n, 1) and (n,)", "r = y.ravel() - f.ravel()"
    # np.mean divides that table by n², and `/ len(y)` by n.
    for power in (1,) if data.reduction is REDUCTIONS["sum"] else (2, 1):
        crossed = replace(task.descent, objective=Crossed(data, power))
        yield Slip(crossed, wrong, right, pairs=pairs)


@dataclass(frozen=True, eq=False)
class Crossed:
    """An objective whose gradient compares each prediction with all of the batch's targets."""

    data: DataObjective
    power: int  # The reduction is told that there are n ** power rows.

    def value(self, w: Floats) -> Floats:
        return self.data.value(w)

    def gradient(self, w: Floats, batch: Batch = None) -> Floats:
        x, y = self.data.rows(batch)
        if self.data.loss is LOSSES["squared"]:  # Its slope is linear in y, so the mean will do.
            targets, counts = y.mean(keepdims=True), np.array([len(y)])
        else:
            targets, counts = np.unique(y, return_counts=True)
        slopes = self.data.loss.slope(predict(x, w)[..., None], targets) @ counts
        return np.asarray(self.data.reduction(len(y) ** self.power) * (slopes @ x))

    def hessian(self, w: Floats, batch: Batch = None) -> Floats:
        return self.data.hessian(w, batch)


def gradient_not_zeroed(task: Task) -> Iterator[Slip]:
    def update(w: Floats, g: Floats, lr: Rate, state: State) -> Floats:
        state.pile = g if state.t == 1 else state.pile + g
        return task.descent.update(w, state.pile, lr, state)

    yield Slip(
        replace(task.descent, update=update),
        "g += gradient(w)  # or backward() with no zero_grad()",
        "g = gradient(w)",
    )


def off_by_one(task: Task) -> Iterator[Slip]:
    """The weights beside the right ones, and a run that was planned a step longer or shorter."""
    planned, right = len(task.descent.rates), "for t in range(steps):"
    for extra, wrong in ((1, "for t in range(steps + 1):"), (-1, "for t in range(1, steps):")):
        if (end := task.answer_step + extra) >= 0:
            beside = replace(task.descent, rates=task.rates(end, planned), rules={})
            lines = wrong, right
            if task.answer_step != planned:  # A rule chose the step, not the loop's range.
                lines = f"return history[t {'+' if extra > 0 else '-'} 1]", "return history[t]"
            yield Slip(beside, *lines, returns_last=True)
        if (total := planned + extra) >= 0:
            rates = task.rates(total, total)  # A cosine schedule stretches with the run.
            if task.keeps_best or (rates != task.rates(total, planned)).any():
                yield Slip(replace(task.descent, rates=rates), wrong, right)


ROW_LOOPS = "for i in range(n - 1):", "for i in range(n):"


def skips_last_point(task: Task) -> Iterator[Slip]:
    data = task.data
    if not data or (n := len(data.targets)) == 1:
        return
    if task.batch < n:
        yield from batches_that_skip_a_row(task, n)
        return
    others = partial(task.on_data, design=data.design[:-1], targets=data.targets[:-1])
    yield Slip(others(), *ROW_LOOPS)
    if data.reduction is not REDUCTIONS["sum"]:  # Still dividing by n.
        yield Slip(others(reduction=lambda _: data.reduction(n)), *ROW_LOOPS)


def batches_that_skip_a_row(task: Task, n: int) -> Iterator[Slip]:
    call = {"random": "i = np.random.randint", "shuffle": "rows = np.random.permutation"}
    draw = call.get(task.order)
    lines = (f"{draw}(n - 1)", f"{draw}(n)") if draw else ROW_LOOPS
    forms = [(partial(ORDERS[task.order], n - 1, task.batch, task.seed), lines)]
    if task.order == "shuffle":
        forms.append((partial(shuffled_without_last, n, task.batch, task.seed), ROW_LOOPS))
    planned, epoch = len(task.descent.rates), steps_per_epoch(n, task.batch)
    lost_steps = planned // epoch * (epoch - steps_per_epoch(n - 1, task.batch))
    for batches, lines in forms:
        descent = replace(task.descent, batches=batches)
        yield Slip(descent, *lines)
        if lost_steps and task.order != "random":  # Code that counts epochs takes fewer steps too.
            yield Slip(replace(descent, rates=descent.rates[:-lost_steps]), *lines)


def shuffled_without_last(n: int, size: int, seed: int) -> Iterator[Batch]:
    random = np.random.RandomState(seed)
    while True:
        yield from one_epoch(random.permutation(n)[:-1], size)


def labels_0_1(task: Task) -> Iterator[Slip]:
    if task.data and task.data.loss.classifies:
        descent = task.on_data(targets=1.0 * (task.data.targets > 0))
        if task.starts_from_row and descent.start[-1] < 0:  # w = y·x and b = y, with y = 0.
            descent = replace(descent, start=np.zeros_like(descent.start))
        # A row with y = 0 has yf = 0, so it counts as a mistake for ever.
        rules = {name: rule for name, rule in descent.rules.items() if name != "no-mistakes"}
        descent = replace(descent, rules=rules)
        yield Slip(descent, "y = np.where(positive, 1, 0)", "y = np.where(positive, 1, -1)")


def strictly_wrong(f: Floats, y: Floats) -> Floats:
    return (y * f < 0).astype(np.float64)


def strict_margin(task: Task) -> Iterator[Slip]:
    margins = {LOSSES["perceptron"]: 0, LOSSES["hinge"]: 1}
    data = task.data
    if not data or data.loss not in margins:
        return
    margin = margins[data.loss]
    lines = f"if y * f < {margin}:", f"if y * f <= {margin}:"
    descent = task.on_data(loss=replace(data.loss, slope=lambda f, y: -y * (y * f < margin)))
    yield Slip(descent, *lines)
    if task.keeps_best and not margin:  # The pocket may count its mistakes with the same test.
        counter = partial(sum_over_rows, strictly_wrong, data.design, data.targets)
        yield Slip(replace(descent, gauges={**descent.gauges, "mistakes": counter}), *lines)


def bias_frozen(task: Task) -> Iterator[Slip]:
    def update(w: Floats, g: Floats, lr: Rate, state: State) -> Floats:
        return np.append(task.descent.update(w, g, lr, state)[:-1], w[-1])

    if task.data:
        frozen = replace(task.descent, update=update)
        yield Slip(frozen, "w -= lr * grad_w", "w -= lr * grad_w; b -= lr * grad_b")


def final_not_best(task: Task) -> Iterator[Slip]:
    if task.keeps_best:
        lines = "best = w  # or: return w", "best = w.copy()  # and: return best"
        yield Slip(task.descent, *lines, returns_last=True)


MISTAKES: dict[str, Callable[[Task], Iterator[Slip]]] = {
    "missing-2": missing_2,
    "wrong-sign": wrong_sign,
    "mean-for-sum": mean_for_sum,
    "sum-for-mean": sum_for_mean,
    "labels-0-1": labels_0_1,
    "strict-margin": strict_margin,
    "final-not-best": final_not_best,
    "sequential-update": sequential_update,
    "gradient-not-zeroed": gradient_not_zeroed,
    "bias-frozen": bias_frozen,
    "broadcast": broadcast,
    "off-by-one": off_by_one,
    "skips-last-point": skips_last_point,
}
