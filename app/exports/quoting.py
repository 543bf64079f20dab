"""Lines for the numpy script, quoted from core's own source.

A new loss, schedule or optimiser therefore needs nothing here, and the script cannot drift away
from the lab.
"""

import ast
import inspect
import re
from collections.abc import Callable
from functools import cache
from textwrap import dedent
from typing import Any

Function = Callable[..., Any]

# Core lets every array have a leading axis for many runs. A script has just one run.
FOR_ONE_RUN = {
    r"\((.+) @ (\w+)\[\.\.\., None\]\)\[\.\.\., 0\]": r"\1 @ \2",
    r"\[\.\.\., ": "[",
    r"state\.objective\.(\w+)\(([^(),]+), state\.batch\)": r"\1(\2{rows})",
    r"(?<![.\w])hessian\b(?![(])": "H",
    r"\bstate\.": "",
    r"\bw\b": "weights",
    r"\blr\b": "learn_rate",
    r"(?m)^return ": "weights = ",
}


@cache
def expression(function: Function) -> str:
    """What a lambda, or a function of one line, returns."""
    lines, _ = inspect.findsource(function)
    source = "".join(lines)
    node = next(
        node
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Lambda | ast.FunctionDef)
        and node.lineno == function.__code__.co_firstlineno
    )
    returned = node.body if isinstance(node, ast.Lambda) else node.body[-1]
    return str(ast.get_source_segment(source, returned)).removeprefix("return ")


def statements(function: Function) -> str:
    """A function's body, with its comments. Its signature must take one line."""
    return dedent(inspect.getsource(function).partition("\n")[2]).rstrip()


def helpers(*functions: Function) -> list[str]:
    """The definition of each of core's functions that these call, such as `sigmoid`."""
    named = {name: f.__globals__.get(name) for f in functions for name in f.__code__.co_names}
    return [
        f"def {name}({', '.join(inspect.signature(helper).parameters)}):\n"
        + inspect.getsource(helper).partition("\n")[2].rstrip()
        for name, helper in named.items()
        if inspect.isfunction(helper)
    ]


def update_lines(update: Function, rows: str) -> str:
    """An optimiser's step. `rows` is what follows the weights in a call for the Hessian."""
    text = statements(update)
    for pattern, replacement in FOR_ONE_RUN.items():
        text = re.sub(pattern, replacement.format(rows=rows), text)
    return text
