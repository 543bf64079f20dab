"""How a gradient g becomes a step. The rules and their constants are those of torch.optim."""

from collections.abc import Callable
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np

from descentlab.core.arrays import Floats
from descentlab.core.batches import Batch
from descentlab.core.objectives import Objective


class State(SimpleNamespace):
    """What an optimiser knows besides the gradient. It may add to this as it likes."""

    v: Floats  # The usual memories. An optimiser's row below names those that it has.
    s: Floats
    v_hat: Floats
    s_hat: Floats
    beta: float
    t: int  # 1 on the first step.
    objective: Objective
    batch: Batch


Rate = float | Floats
Update = Callable[[Floats, Floats, Rate, State], Floats]


def gd(w: Floats, g: Floats, lr: Rate, state: State) -> Floats:
    return w - lr * g


def momentum(w: Floats, g: Floats, lr: Rate, state: State) -> Floats:
    state.v = state.beta * state.v + g
    return w - lr * state.v


def nesterov(w: Floats, g: Floats, lr: Rate, state: State) -> Floats:
    state.v = state.beta * state.v + g
    return w - lr * (g + state.beta * state.v)


def adagrad(w: Floats, g: Floats, lr: Rate, state: State) -> Floats:
    state.s = state.s + g**2
    return w - lr * g / (np.sqrt(state.s) + 1e-10)


def rmsprop(w: Floats, g: Floats, lr: Rate, state: State) -> Floats:
    state.s = state.beta * state.s + (1 - state.beta) * g**2
    return w - lr * g / (np.sqrt(state.s) + 1e-8)


def adam(w: Floats, g: Floats, lr: Rate, state: State) -> Floats:
    state.v = state.beta * state.v + (1 - state.beta) * g
    state.s = 0.999 * state.s + 0.001 * g**2
    # Both averages start at zero, so at first they are too small by these factors.
    state.v_hat = state.v / (1 - state.beta**state.t)
    state.s_hat = state.s / (1 - 0.999**state.t)
    return w - lr * state.v_hat / (np.sqrt(state.s_hat) + 1e-8)


def newton(w: Floats, g: Floats, lr: Rate, state: State) -> Floats:
    hessian = state.objective.hessian(w, state.batch)
    hessian = np.where(np.isfinite(hessian), hessian, 0)  # pinv cannot take inf or nan.
    state.v = (np.linalg.pinv(hessian) @ g[..., None])[..., 0]
    return np.asarray(w - lr * state.v)


def coordinate(w: Floats, g: Floats, lr: Rate, state: State) -> Floats:
    turn = (state.t - 1) % w.shape[-1]
    curvature = state.objective.hessian(w, state.batch)[..., turn, turn]
    state.v = np.zeros_like(w)
    state.v[..., turn] = g[..., turn] / np.where(curvature == 0, np.inf, curvature)
    return w - lr * state.v


@dataclass(frozen=True)
class Optimiser:
    update: Update
    title: str
    rule: str  # In symbols.
    # The same for one weight, with numbers: {w}, {g}, {lr}, {beta} and anything in the state.
    # {v_before} is v as the step found it.
    worked: str = "{w} − {lr} × {g}"
    memories: tuple[str, ...] = ()  # What it carries from step to step. Each starts at zero.
    uses_beta: bool = False
    uses_hessian: bool = False
    # On a bowl of greatest curvature λ, rates below stability(beta) / λ converge.
    stability: Callable[[float], float] | None = None


OPTIMISERS = {
    "gd": Optimiser(gd, "plain", "w ← w − ηg", stability=lambda beta: 2),
    "momentum": Optimiser(
        momentum,
        "momentum",
        "v ← βv + g;  w ← w − ηv",
        "{w} − {lr} × ({beta} × {v_before} + {g})",
        memories=("v",),
        uses_beta=True,
        stability=lambda beta: 2 * (1 + beta),
    ),
    "nesterov": Optimiser(
        nesterov,
        "Nesterov",
        "v ← βv + g;  w ← w − η(g + βv)",
        "{w} − {lr} × ({g} + {beta} × {v})",
        memories=("v",),
        uses_beta=True,
        stability=lambda beta: 2 * (1 + beta) / (1 + 2 * beta),
    ),
    "adagrad": Optimiser(
        adagrad, "Adagrad", "s ← s + g²;  w ← w − ηg/√s", "{w} − {lr} × {g} / √{s}", memories=("s",)
    ),
    "rmsprop": Optimiser(
        rmsprop,
        "RMSProp",
        "s ← βs + (1 − β)g²;  w ← w − ηg/√s",
        "{w} − {lr} × {g} / √{s}",
        memories=("s",),
        uses_beta=True,
    ),
    "adam": Optimiser(
        adam,
        "Adam",
        "v, s: running means of g, g²;  w ← w − ηv/√s",
        "{w} − {lr} × {v_hat} / √{s_hat}",
        memories=("v", "s"),
        uses_beta=True,
    ),
    "newton": Optimiser(
        newton, "Newton", "v = H⁻¹g;  w ← w − ηv", "{w} − {lr} × {v}", uses_hessian=True
    ),
    "coordinate": Optimiser(
        coordinate,
        "coordinate",
        "one weight in turn: v = g/Hᵢᵢ;  w ← w − ηv",
        "{w} − {lr} × {v}",
        uses_hessian=True,
    ),
}
