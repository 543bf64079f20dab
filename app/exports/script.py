"""A run as a short script that needs only numpy."""

from descentlab.app.experiment.links import write_link
from descentlab.app.experiment.problems import DataProblem
from descentlab.app.experiment.run import Result
from descentlab.app.exports.script_data import data_lines
from descentlab.app.exports.script_loop import loop_code
from descentlab.app.exports.script_objective import is_written_as_line, objective_code


def script(result: Result) -> str:
    blocks = (f"# {title}\n\n{code}" for title, code in sections(result).items())
    return "\n\n\n".join(blocks) + "\n"


def sections(result: Result) -> dict[str, str]:
    """The script's code, by title. No title holds any of the user's text."""
    query = {key: value for key, value in result.query.items() if key != "points"}
    origin = f"# Settings: {write_link(query)}\n" if query else ""
    found = {f"Descent Lab: the {result.settings.lab} lab in numpy": f"{origin}import numpy as np"}
    if isinstance(result.problem, DataProblem):
        found["Data"] = "\n".join(data_lines(result.problem))
    return found | {
        "Objective": objective_code(result),
        "Descent": loop_code(result),
        "Result": "\n".join(result_lines(result)),
    }


def result_lines(result: Result) -> list[str]:
    """The last line printed holds the weights, and no other digit."""
    if not isinstance(result.problem, DataProblem):
        names = ", ".join(result.problem.names)
        return ['print("Error:", error(weights))', f'print("{names} =", *weights)']
    rows = "x, y" if is_written_as_line(result) else "X, y"
    lines = [f'print("Error:", error(weights, {rows}))']
    if result.problem.classifies:
        lines.append(f'print("Mistakes:", mistakes(weights, {rows}))')
    scaled = result.settings.scale != "none"
    if result.problem.model == "line":
        lines.append("m, c = weights")
        unscale = ["m = m / spread", "c = c - m * centre"]
        show = 'print("m, c =", m, c)'
    else:
        lines.append("w, b = weights[:-1], weights[-1]")
        unscale = ["w = w / spread", "b = b - w @ centre"]
        show = 'print("w, b =", *w, b)'
    return [*lines, *(["# Back to the data's own units.", *unscale] if scaled else []), show]
