"""Which rows each step looks at."""

from collections.abc import Iterator
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

Batch = NDArray[Any] | None  # Row numbers, or None for every row.


def shuffled(n: int, size: int, seed: int) -> Iterator[Batch]:
    random = np.random.RandomState(seed)
    while True:
        yield from one_epoch(random.permutation(n), size)


def with_replacement(n: int, size: int, seed: int) -> Iterator[Batch]:
    random = np.random.RandomState(seed)
    while True:
        yield random.randint(n, size=size)


def in_row_order(n: int, size: int, seed: int) -> Iterator[Batch]:
    while True:
        yield from one_epoch(np.arange(n), size)


def one_epoch(rows: NDArray[Any], size: int) -> Iterator[Batch]:
    for first in range(0, len(rows), size):
        yield rows[first : first + size]  # The last batch may be short.


ORDERS = {"shuffle": shuffled, "random": with_replacement, "fixed": in_row_order}


def batches(order: str, n: int, size: int, seed: int) -> Iterator[Batch]:
    return repeat(None) if size >= n else ORDERS[order](n, size, seed)


def steps_per_epoch(n: int, size: int) -> int:
    return -(-n // size)  # Division, rounded up.


def rows_seen(steps: NDArray[Any], order: str, n: int, size: int) -> NDArray[Any]:
    """How many rows have been looked at after each number of steps."""
    if order == "random":
        return np.asarray(steps * size)
    epochs, extra_steps = np.divmod(steps, steps_per_epoch(n, size))
    return np.asarray(epochs * n + extra_steps * size)
