"""The numpy script's functions: `error`, `gradient` and, if the optimiser needs it, `hessian`."""

from textwrap import indent

from descentlab.app.experiment.problems import SurfaceProblem
from descentlab.app.experiment.run import Result
from descentlab.app.exports.quoting import expression, helpers
from descentlab.core.objectives import LeastSquares
from descentlab.core.optimisers import OPTIMISERS


def is_written_as_line(result: Result) -> bool:
    """Whether the model can be spelt m * x + c, and not X @ weights as the lab computes it.

    The two round differently in the last digit. Where a step is linear in the weights, that is
    all. Elsewhere a last digit can decide which side of a kink a row is on, or which way RMSProp
    jumps at the minimum, and the runs would part.
    """
    settings = result.settings
    is_linear = settings.loss == "squared" and OPTIMISERS[settings.optimiser].stability is not None
    return result.problem.model == "line" and is_linear


def objective_code(result: Result) -> str:
    if isinstance(result.problem, SurfaceProblem):
        blocks = on_surface(result)
    else:
        blocks = on_line(result) if is_written_as_line(result) else on_matrix(result)
    return "\n\n\n".join(blocks)


def define(signature: str, *lines: str) -> str:
    return f"def {signature}:\n" + indent("\n".join(lines), "    ")


def factor(result: Result, rows: str = "len(y)") -> str:
    """What a sum over the rows is multiplied by, as the start of a product."""
    text = expression(result.data.objective.reduction)
    return "" if text == "1.0" else f"{text.replace('n', rows)} * "


def on_line(result: Result) -> list[str]:
    times = factor(result)
    return [
        define(
            "error(weights, x, y)",
            "m, c = weights",
            f"return {times}((y - m * x - c) ** 2).sum()",
        ),
        define(
            "gradient(weights, x, y)",
            "m, c = weights",
            "m_grad = -2 * (x * (y - m * x - c)).sum()",
            "c_grad = -2 * (y - m * x - c).sum()",
            f"return {times}np.array([m_grad, c_grad])",
        ),
    ]


def on_matrix(result: Result) -> list[str]:
    objective, loss = result.data.objective, result.data.objective.loss
    optimiser = OPTIMISERS[result.settings.optimiser]
    model = "m * x + c" if result.problem.model == "line" else "x @ w + b"
    setup = [
        f"# With a column of ones after x, the prediction {model} is X @ weights.",
        "X = np.column_stack([x, np.ones(len(y))])",
    ]
    if result.settings.holdout:
        setup.append("X_val = np.column_stack([x_val, np.ones(len(y_val))])")
    times = factor(result)
    summarised = isinstance(objective, LeastSquares) and len(objective.summary[1]) < result.data.n
    if summarised and not result.is_stochastic and optimiser.stability is None:
        # This optimiser may magnify a last digit, so the script must round as the lab does.
        setup += [
            "# The lab's short cut: if [X y] = QR, the few rows of R have the same squared error.",
            "n = len(y)",
            'R = np.linalg.qr(np.column_stack([X, y]), mode="r")',
            "X, y = R[:, :-1], R[:, -1]",
        ]
        times = factor(result, "n")

    def over_rows(name: str, *lines: str) -> str:
        return define(f"{name}(weights, X, y)", "f = X @ weights", *lines)

    parts = [loss.value, loss.slope]
    functions = [
        over_rows("error", f"losses = {expression(loss.value)}", f"return {times}losses.sum()"),
        over_rows(
            "gradient",
            f"f_grad = {expression(loss.slope)}  # The slope of each row's loss in f.",
            f"return {times}(f_grad @ X)" if times else "return f_grad @ X",
        ),
    ]
    if optimiser.uses_hessian:
        parts.append(loss.curvature)
        curvatures = f"curvatures = {expression(loss.curvature)}"
        functions.append(over_rows("hessian", curvatures, f"return {times}(X.T * curvatures) @ X"))
    if loss.classifies:
        functions.append(over_rows("mistakes", "return (y * f <= 0).sum()"))
    return ["\n".join(setup), *helpers(*parts), *functions]


def on_surface(result: Result) -> list[str]:
    formula, names = result.surface.objective.formula, result.surface.names
    unpack = "x = weights[0]" if len(names) == 1 else "x, y = weights"
    slopes = zip(names, formula.gradient_sources(), strict=True)
    functions = [
        define("error(weights)", unpack, f"return {formula.source()}"),
        define(
            "gradient(weights)",
            unpack,
            *(f"{name}_grad = {slope}" for name, slope in slopes),
            f"return np.array([{', '.join(f'{name}_grad' for name in names)}], dtype=float)",
        ),
    ]
    if OPTIMISERS[result.settings.optimiser].uses_hessian:
        rows = (f"    [{', '.join(row)}]," for row in formula.hessian_sources())
        functions.append(
            define("hessian(weights)", unpack, "return np.array([", *rows, "], dtype=float)")
        )
    return functions
