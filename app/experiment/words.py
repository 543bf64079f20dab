"""Numbers and lists as a teacher would write them."""

import math
from collections.abc import Iterable


def sig(value: float, digits: int = 3) -> str:
    """For reading: a few significant digits, and a real minus sign."""
    if not math.isfinite(value):
        return "more than 1e308"
    rounded = float(f"{value:.{digits}g}") + 0.0  # Adding zero turns -0.0 into 0.0.
    text = f"{rounded:,.0f}" if 1e4 <= abs(rounded) < 1e7 else exact(rounded, 6)
    return text.replace("-", "−")


def exact(value: float, digits: int | None = None) -> str:
    """For a link: the shortest text that reads back as the same number."""
    text = f"{value:.{digits}g}" if digits else repr(float(value)).removesuffix(".0")
    return text.replace("e+0", "e").replace("e+", "e").replace("e-0", "e-")


def rounded_down(rate: float) -> str:
    """Two digits for a link, never above the rate, so that a limit is not crossed."""
    unit = 10.0 ** (math.floor(math.log10(rate)) - 1)
    return exact(math.floor(rate / unit + 1e-9) * unit, 2)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(items: Iterable[str], last: str = "or") -> str:
    *others, final = items
    return f"{', '.join(others)} {last} {final}" if others else final


def quoted(text: str) -> str:
    return repr(text if len(text) <= 40 else text[:40] + "…")
