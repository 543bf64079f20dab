"""What a path did, read from its numbers. A gap is the loss minus the lowest loss."""

import numpy as np

from descentlab.core.arrays import Floats


def tail(values: Floats) -> Floats:
    """The last quarter, by which time the start has been forgotten."""
    return values[-max(2, len(values) // 4) :]


def is_blowing_up(gaps: Floats, ordinary: float) -> bool:
    """Far above both the start and an ordinary loss, and not on its way back."""
    height = gaps[-1] / max(gaps[0], ordinary)
    earlier = gaps[: max(1, len(gaps) // 2)]
    return bool(height > 1000 or (height > 2 and tail(gaps).max() > 2 * earlier.max()))


def is_bouncing(path: Floats) -> bool:
    """Late in the run, the weights travel much further than they get."""
    late = path[len(path) // 2 :]
    travelled = np.linalg.norm(np.diff(late, axis=0), axis=1).sum()
    return bool(travelled > 2.5 * np.linalg.norm(late[-1] - late[0]))


def turns_back(path: Floats) -> bool:
    """Most of the first steps swerve against the one before, whatever their drift."""
    moves = np.diff(path[:13], axis=0)
    swerves = np.diff(moves, axis=0)
    visible = np.linalg.norm(swerves, axis=1) > 0.05 * np.linalg.norm(moves[1:], axis=1)
    reversals = ((swerves[1:] * swerves[:-1]).sum(axis=1) < 0) & visible[1:]
    return bool(len(reversals) and reversals.mean() > 0.5)


def swings_wider(path: Floats) -> bool:
    """Late in the run, each step goes back on the one before, and is longer."""
    moves = tail(np.diff(path, axis=0))
    back = -(moves[1:] * moves[:-1]).sum(axis=1)
    return bool(len(back) and (back > (1 + 1e-6) * (moves[:-1] ** 2).sum(axis=1)).all())


def arrival(gaps: Floats, tolerance: float) -> int:
    """The step from which the gap stays within the tolerance."""
    outside = np.flatnonzero(gaps > tolerance)
    return int(outside[-1]) + 1 if len(outside) else 0
