"""Arithmetic as a numbered list of nodes, which can be run, differentiated and written out.

A node names earlier nodes by number: (x - 1)² is `0: x`, `1: 1`, `2: #0 - #1`, `3: 2`,
`4: #2 ** #3`. A derivative adds a few nodes for each one and reuses the rest, so it stays short
however deeply the formula is nested.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from descentlab.core.arrays import Floats

OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "**": operator.pow,
    "negate": operator.neg,
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "tanh": np.tanh,
    "exp": np.exp,
    "log": np.log,
    "sqrt": np.sqrt,
    "abs": np.abs,
    "sign": np.sign,
}
# How tightly each operator holds its operands. Names and function calls hold tightest.
BINDING = {"+": 1, "-": 1, "*": 2, "/": 2, "negate": 3, "**": 4}
TIGHTEST = 5


class Node(NamedTuple):
    name: str  # An operation, a variable, or a number written out.
    inputs: tuple[int, ...] = ()


class Expressions:
    """A growing list of nodes. The variables come first, and no node is listed twice."""

    def __init__(self, variables: tuple[str, ...]) -> None:
        self.variables = variables
        self.nodes: list[Node] = []
        self.numbers: dict[int, np.float64] = {}
        self._positions: dict[Node, int] = {}
        for name in variables:
            self._place(Node(name))
        self.zero, self.one, self.two = self.number(0), self.number(1), self.number(2)

    def _place(self, node: Node) -> int:
        if node not in self._positions:
            self._positions[node] = len(self.nodes)
            self.nodes.append(node)
        return self._positions[node]

    def number(self, value: float) -> int:
        position = self._place(Node(repr(float(value))))
        self.numbers[position] = np.float64(value)
        return position

    def apply(self, name: str, *inputs: int) -> int:
        """Add one operation. If it involves no variable, work it out now."""
        if all(i in self.numbers for i in inputs):
            with np.errstate(all="ignore"):
                return self.number(OPERATIONS[name](*(self.numbers[i] for i in inputs)))
        return self._place(Node(name, inputs))

    def needed_for(self, results: Sequence[int]) -> list[int]:
        """The nodes on which the results depend, in an order in which they can be run."""
        needed = set(results)
        for position in range(max(results), -1, -1):
            if position in needed:
                needed.update(self.nodes[position].inputs)
        return sorted(needed)

    def derivative(self, result: int, variable: int) -> int:
        """Add the nodes that give the derivative of `result`, and return the last of them."""
        slopes: dict[int, int] = {}
        for position in self.needed_for([result]):
            slopes[position] = self.one if position == variable else self.zero
            inputs = [slopes[i] for i in self.nodes[position].inputs]
            if any(slope != self.zero for slope in inputs):
                slopes[position] = self._chain_rule(position, inputs)
        return slopes[result]

    def _chain_rule(self, f: int, slopes: list[int]) -> int:
        """The derivative of node f, given the derivatives of its inputs."""
        name, inputs = self.nodes[f]
        do = self._simplified
        if len(inputs) == 1:
            return do("*", self._function_slope(f), slopes[0])
        (u, v), (du, dv) = inputs, slopes
        if name == "*":
            return do("+", do("*", du, v), do("*", u, dv))
        if name == "/":
            return do("/", do("-", du, do("*", f, dv)), v)
        if name == "**":
            # With a constant exponent dv is 0 and the logarithm drops out, so u may be negative.
            by_base = do("*", v, do("**", u, do("-", v, self.one)))
            by_exponent = do("*", f, self.apply("log", u))
            return do("+", do("*", by_base, du), do("*", by_exponent, dv))
        return do(name, du, dv)

    def _function_slope(self, f: int) -> int:
        """df/du, where node f is a function of u alone."""
        name, (u,) = self.nodes[f]
        do = self.apply
        rules: dict[str, Callable[[], int]] = {
            "negate": lambda: self.number(-1),
            "sin": lambda: do("cos", u),
            "cos": lambda: do("negate", do("sin", u)),
            "tan": lambda: do("+", self.one, do("**", f, self.two)),
            "tanh": lambda: do("-", self.one, do("**", f, self.two)),
            "exp": lambda: f,
            "log": lambda: do("/", self.one, u),
            "sqrt": lambda: do("/", self.number(0.5), f),
            "abs": lambda: do("sign", u),
            "sign": lambda: self.zero,
        }
        return rules[name]()

    def _simplified(self, name: str, a: int, b: int) -> int:
        """Like `apply`, without the needless zeros and ones that the chain rule leaves.

        A formula as typed is never simplified: 0 * log(x) must stay undefined at negative x.
        """
        if (name in ("*", "/") and a == self.zero) or (name == "*" and b == self.zero):
            return self.zero
        if name == "**" and b == self.zero:
            return self.one
        if b == (self.zero if name in ("+", "-") else self.one):
            return a
        if (name, a) in (("+", self.zero), ("*", self.one)):
            return b
        if (name, b) == ("*", self.number(-1)):
            return self.apply("negate", a)
        if (name, a) in (("-", self.zero), ("*", self.number(-1))):
            return self.apply("negate", b)
        return self.apply(name, a, b)

    def source(self, result: int) -> str:
        """The result as a numpy expression, with brackets only where they are needed."""
        written: dict[int, tuple[str, int]] = {}

        def operand(position: int, least_binding: int) -> str:
            text, binding = written[position]
            return text if binding >= least_binding else f"({text})"

        for position in self.needed_for([result]):
            name, inputs = self.nodes[position]
            binding = BINDING.get(name, TIGHTEST)
            if position in self.numbers:
                text = name.removesuffix(".0").replace("inf", "np.inf").replace("nan", "np.nan")
                binding = BINDING["negate"] if text.startswith("-") else TIGHTEST
            elif not inputs:
                text = name
            elif name == "negate":
                text = "-" + operand(inputs[0], binding)
            elif len(inputs) == 1:
                text = f"np.{name}({operand(inputs[0], 0)})"
            elif name == "**":  # The one operator that groups from the right.
                text = f"{operand(inputs[0], binding + 1)}**{operand(inputs[1], binding)}"
            else:
                text = f"{operand(inputs[0], binding)} {name} {operand(inputs[1], binding + 1)}"
            written[position] = text, binding
        return written[result][0]


class Program:
    """Just the nodes that some results need, ready to be run many times."""

    def __init__(self, expressions: Expressions, results: Sequence[int]) -> None:
        self._results = results
        self._dimensions = len(expressions.variables)
        self._numbers = [expressions.numbers.get(i) for i in range(len(expressions.nodes))]
        nodes = [(i, expressions.nodes[i]) for i in expressions.needed_for(results)]
        self.operations = [
            (i, OPERATIONS[name], inputs[0], inputs[1] if inputs[1:] else None)
            for i, (name, inputs) in nodes
            if inputs
        ]

    @np.errstate(all="ignore")
    def run(self, points: Floats) -> Floats:
        """Points of shape (..., variables) give an array of shape (..., results)."""
        points = np.asarray(points, dtype=float)
        values: list[Any] = self._numbers.copy()
        for axis in range(self._dimensions):
            # For one point, [()] gives a plain number, which is far quicker than an array.
            values[axis] = points[..., axis][()]
        for i, operation, a, b in self.operations:
            values[i] = operation(values[a]) if b is None else operation(values[a], values[b])
        results = np.empty((*points.shape[:-1], len(self._results)))
        for column, position in enumerate(self._results):
            results[..., column] = values[position]
        return results
