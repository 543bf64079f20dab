"""Each figure on a line of its own, with its target."""

from collections.abc import Sequence

import numpy as np


def note(measure: str, figure: str) -> None:
    print(f"  {measure:<47} {figure}", flush=True)


def judge(measure: str, figure: str, target: str, met: bool) -> None:
    note(measure, f"{figure:<32} target: {target:<24} {'met' if met else 'MISSED'}")


def percentile(values: Sequence[float], percent: float) -> float:
    """The nearest value at or above the percentile. With no values, it is endless."""
    return float(np.percentile(values, percent, method="higher")) if values else float("inf")
