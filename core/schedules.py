"""What the learning rate is multiplied by after t steps, of `steps` in all."""

from collections.abc import Callable

import numpy as np

from descentlab.core.arrays import Floats

SCHEDULES: dict[str, Callable[[Floats, float, int], Floats]] = {
    "constant": lambda t, halflife, steps: np.ones_like(t),
    "step": lambda t, halflife, steps: 0.5 ** (t // halflife),
    "exponential": lambda t, halflife, steps: 0.5 ** (t / halflife),
    "inverse": lambda t, halflife, steps: 1 / (1 + t / halflife),
    "cosine": lambda t, halflife, steps: (1 + np.cos(np.pi * t / steps)) / 2,
}
