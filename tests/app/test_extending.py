"""A lab and an optimiser, added as docs/architecture.md says, work everywhere."""

import numpy as np
import pytest

from descentlab.app.experiment.links import read_link
from descentlab.app.experiment.run import Bench
from descentlab.app.experiment.setups import SETUPS
from descentlab.app.exports import export
from descentlab.app.labs import LABS
from descentlab.app.page.scene import scene
from descentlab.app.plots.shown import Shown
from descentlab.core.optimisers import OPTIMISERS, Optimiser


def scripts_weights(result):
    names = {}
    exec(export(result, "py"), names)
    return names["weights"]


@pytest.mark.parametrize(
    "link",
    [
        *(f"lab={lab}" for lab in SETUPS),
        "lab=regression&points=1,2;1,4&lr=0.1",
        "lab=regression&data=anscombe1&loss=huber",
        "lab=perceptron&data=separable&start=zero",
        "lab=perceptron&data=xor",
        "lab=stopping&data=penguins&degree=1",
    ],
)
def test_a_copy_of_a_lab_runs_draws_and_exports_as_the_original(link, monkeypatch):
    query = read_link(f"{link}&steps=40")
    lab = query["lab"]
    monkeypatch.setitem(SETUPS, "copy", SETUPS[lab])
    monkeypatch.setitem(LABS, "copy", LABS[lab])
    original, copy = Shown(query, Bench()), Shown(query | {"lab": "copy"}, Bench())
    assert scene(copy) | {"page": ""} == scene(original) | {"page": ""}
    if SETUPS[lab].pose:
        _, _, code = export(copy.result, "py").partition("import numpy")
        assert export(original.result, "py").endswith(code)
        last = original.trace.path[original.result.returned_step]
        np.testing.assert_allclose(scripts_weights(copy.result), last, atol=1e-9)


def adamax(w, g, lr, state):
    state.v = state.beta * state.v + (1 - state.beta) * g
    largest = np.maximum(0.999 * state.u, np.abs(g))
    state.u = largest
    return w - lr * state.v / ((1 - state.beta**state.t) * state.u)


def test_an_optimiser_with_a_memory_of_its_own(monkeypatch):
    row = Optimiser(adamax, "Adamax", "w ← w − ηv/u", memories=("v", "u"), uses_beta=True)
    monkeypatch.setitem(OPTIMISERS, "adamax", row)
    result = Bench().plan(read_link("lab=slope&surface=x^2&start=1&optimiser=adamax&steps=2"))
    # By hand, at a rate of 0.1: g is 2 and then 1.8, v is 0.2 and 0.36, u is 2 and 1.998.
    path = [1, 0.9, 0.9 - 0.1 * 0.36 / (0.19 * 1.998)]
    assert result.trace.path[:, 0] == pytest.approx(path)
    assert scripts_weights(result) == pytest.approx(path[-1:])
