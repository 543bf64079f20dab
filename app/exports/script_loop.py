"""The numpy script's descent: one loop, to which each setting adds only its own few lines."""

from dataclasses import dataclass, field
from textwrap import indent

from descentlab.app.experiment.problems import DataProblem
from descentlab.app.experiment.run import Result
from descentlab.app.exports.quoting import expression, update_lines
from descentlab.app.exports.script_data import array
from descentlab.app.exports.script_objective import is_written_as_line
from descentlab.core.batches import steps_per_epoch
from descentlab.core.optimisers import OPTIMISERS
from descentlab.core.schedules import SCHEDULES
from descentlab.core.stopping import OVERFLOW

EPOCH = """\
if len(waiting) == 0:  # A new epoch.
    waiting = {}
i, waiting = waiting[:batch_size], waiting[batch_size:]"""
PICK_ROWS = {
    "shuffle": EPOCH.format("random.permutation(len(y))"),
    "random": "i = random.randint(len(y), size=batch_size)",
    "fixed": EPOCH.format("np.arange(len(y))"),
}


@dataclass
class Loop:
    rows: str  # What follows the weights in a call that uses every row.
    header: str = "for t in range(1, steps + 1):"
    before: list[str] = field(default_factory=list)
    body: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)

    def on_all_rows(self, function: str) -> str:
        return f"{function}(weights{self.rows})"

    def stop_if(self, condition: str) -> None:
        self.body.append(f"if {condition}:\n    break")


def loop_code(result: Result) -> str:
    loop = Loop(rows="")
    if isinstance(result.problem, DataProblem):
        loop.rows = ", x, y" if is_written_as_line(result) else ", X, y"
    for part in (start, rates, stop_before_step, step, keep_best, stop_after_step):
        part(loop, result)
    body = indent("\n".join(loop.body), "    ")
    return "\n".join([*loop.before, "", loop.header, body, *loop.after])


def start(loop: Loop, result: Result) -> None:
    settings, first = result.settings, result.descent.start
    random = f"np.random.RandomState({settings.seed})"
    if settings.start == "random":
        loop.before.append(f"weights = {random}.normal(size={len(first)})")
    elif settings.start == "point":
        loop.before.append(f"i = {random}.randint(len(y))")
        loop.before.append("w, b = y[i] * x[i], y[i]\nweights = np.append(w, b)")
    elif result.problem.model == "line":
        loop.before.append(f"m, c = {first[0]}, {first[1]}\nweights = np.array([m, c])")
    elif settings.start == "zero":
        loop.before.append(f"weights = np.zeros({len(first)})")
    else:
        loop.before.append(f"weights = {array(first)}")


def rates(loop: Loop, result: Result) -> None:
    settings = result.settings
    loop.before += [f"learn_rate = {settings.lr}", f"steps = {settings.steps}"]
    if settings.schedule != "constant":
        decay = expression(SCHEDULES[settings.schedule])
        loop.before += [f"halflife = {settings.halflife}"] if "halflife" in decay else []
        loop.before += ["t = np.arange(steps)", f"rates = learn_rate * ({decay})"]
        loop.header = "for t, learn_rate in enumerate(rates, start=1):"


def each_epoch(result: Result, steps_taken: str) -> str:
    """With mini-batches, the condition that an epoch has just ended. Otherwise nothing."""
    if not (isinstance(result.problem, DataProblem) and result.is_stochastic):
        return ""
    return f"{steps_taken} % {steps_per_epoch(result.data.n, result.batch)} == 0"


def stop_before_step(loop: Loop, result: Result) -> None:
    """The rules that can end a run before its first step."""
    if "no-mistakes" in result.descent.rules:
        loop.stop_if(f"{loop.on_all_rows('mistakes')} == 0")
    if result.settings.stop == "gradient":
        loop.before.append(f"tol = {result.settings.tol}")
        small = f"np.linalg.norm({loop.on_all_rows('gradient')}) < tol"
        epoch = each_epoch(result, "(t - 1)")
        loop.stop_if(f"{epoch} and {small}" if epoch else small)


def step(loop: Loop, result: Result) -> None:
    settings, optimiser = result.settings, OPTIMISERS[result.settings.optimiser]
    random = f"random = np.random.RandomState({settings.seed})"
    rows, noise = loop.rows, ""
    if result.is_stochastic and isinstance(result.problem, DataProblem):
        pick = PICK_ROWS[settings.order]
        loop.before.append(f"batch_size = {result.batch}")
        loop.before += [random] if "random" in pick else []
        loop.before += ["waiting = []  # The rows left in this epoch."] if "waiting" in pick else []
        loop.body.append(pick)
        rows = rows.replace(", y", "[i], y[i]")
    elif result.is_stochastic:
        loop.before += [f"noise = {settings.noise}", random]
        noise = " + noise * random.normal(size=len(weights))"
    loop.before += [f"beta = {settings.beta}"] if optimiser.uses_beta else []
    loop.before += [f"{name} = 0.0" for name in optimiser.memories]
    loop.body.append(f"g = gradient(weights{rows}){noise}")
    update = update_lines(optimiser.update, rows)
    if result.trace.stopped_by != "overflow":
        loop.body.append(update)
        return
    error = loop.on_all_rows("error")
    loop.before.append('np.seterr(all="ignore")  # This run blows up, and the loop checks for it.')
    loop.before.append(f"limit = {OVERFLOW:g} * (1 + abs({error}))")
    loop.body += [
        "previous = weights",
        update,
        f"if not (abs({error}) <= limit and abs(weights).max() < 1e150):",
        '    print("Stopped: the next step makes the numbers huge or undefined.")',
        "    weights = previous",
        "    break",
    ]


def keep_best(loop: Loop, result: Result) -> None:
    if result.settings.pocket:
        mistakes = loop.on_all_rows("mistakes")
        loop.before.append(f"pocket, fewest = weights, {mistakes}")
        loop.body += [f"if {mistakes} < fewest:", f"    pocket, fewest = weights, {mistakes}"]
        loop.after.append("weights = pocket")
    if result.settings.stop == "validation":
        loop.before.append(f"patience, patience_counter = {result.settings.patience}, 0")
        loop.before.append("best_weights, best_error = weights, np.inf")
        loop.body += [
            "val_error = error(weights, X_val, y_val)",
            "if val_error < best_error:",
            "    best_weights, best_error, patience_counter = weights, val_error, 0",
            "else:",
            "    patience_counter += 1",
        ]
        loop.stop_if("patience_counter >= patience")
        loop.after.append("weights = best_weights  # The best, not the last.")


def stop_after_step(loop: Loop, result: Result) -> None:
    if result.settings.stop != "loss-change":
        return
    error = loop.on_all_rows("error")
    loop.before += [f"tol = {result.settings.tol}", f"E = {error}"]
    check = f"E_before, E = E, {error}\nif abs(E - E_before) < tol:\n    break"
    epoch = each_epoch(result, "t")
    loop.body.append(f"if {epoch}:  # Once an epoch.\n{indent(check, '    ')}" if epoch else check)
