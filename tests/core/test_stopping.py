import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from descentlab.core import stopping
from descentlab.core.formula import parse
from descentlab.core.landscapes import Landscape
from descentlab.core.trace import Trace


def trace_of(**readings):
    arrays = {name: np.array(values, dtype=float) for name, values in readings.items()}
    return Trace(np.zeros((len(next(iter(arrays.values()))), 1)), arrays)


@pytest.mark.parametrize(
    ("losses", "last_step"),
    [
        ([1, 2e12, 2.1e12], 1),
        ([-1, -2e12, -2.1e12], 1),
        ([1, np.nan], 0),
        ([1, 5, np.inf], 1),
        ([0, 1e12], None),
    ],
)
def test_overflow(losses, last_step):
    assert stopping.overflow(trace_of(loss=losses)) == last_step


def test_weights_can_overflow_while_the_loss_stays_small():
    assert stopping.overflow(Trace(np.array([[0], [1], [-1e200]]), {"loss": np.zeros(3)})) == 1


def test_no_mistakes():
    assert stopping.no_mistakes(trace_of(mistakes=[2, 1, 0, 0])) == 2
    assert stopping.no_mistakes(trace_of(mistakes=[2, 1])) is None


def test_loss_change_is_strict_and_compares_whole_epochs():
    trace = trace_of(loss=[9, 8, 4, 3.5, 6, 2, 6.25])
    assert stopping.loss_change(trace, tol=1, epoch=1) == 3
    assert stopping.loss_change(trace, tol=1, epoch=2) == 6
    assert stopping.loss_change(trace, tol=0.5, epoch=1) is None


def test_small_gradient_is_strict_and_looks_once_an_epoch():
    trace = trace_of(gradient=[3, 1, 2, 0.5, 0.5])
    assert [stopping.small_gradient(trace, 1, epoch) for epoch in (1, 2, 5)] == [3, 4, None]
    assert stopping.small_gradient(trace, 4, 1) == 0


def test_gradient_norms():
    path = np.random.RandomState(0).normal(size=(70, 2))
    bowl = Landscape(parse("x^2 + y^2", ("x", "y")))
    assert stopping.gradient_norms(bowl, path) == pytest.approx(2 * np.hypot(*path.T))


@given(st.lists(st.integers(0, 5), min_size=1, max_size=15), st.integers(1, 4))
def test_early_stopping_against_a_plain_loop(losses, patience):
    lowest, best, waited, end = np.inf, 0, 0, None
    for step in range(1, len(losses)):
        if losses[step] < lowest:
            lowest, best, waited = losses[step], step, 0
        elif (waited := waited + 1) == patience:
            end = step
            break
    trace = trace_of(validation=losses)
    assert stopping.out_of_patience(trace, patience) == end
    assert stopping.best_step(trace, patience) == best
