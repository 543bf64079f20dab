"""Slider to pixels on each lab's opening screen: from a key press to the last paint of new data."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import cycle
from statistics import mean, median
from typing import NamedTuple

from playwright.sync_api import Page

from benchmarks.browser import Host, new_page, visit
from benchmarks.report import judge, percentile
from benchmarks.servers import serving
from descentlab.app.experiment.labs import LABS

KEYS = ("ArrowLeft", "ArrowRight")
# From a zero start, the rate only scales the digits' weights, and their picture stays the same.
MAIN_SLIDERS = {"cost": "Features D", "digits": "Batch size"}


class Times(NamedTuple):
    """In milliseconds. The page computes a slider's next position while it rests."""

    foreseen: list[float]  # The slider goes on as it went before.
    unforeseen: list[float]  # It turns back. A jump, or a place in a quick drag, costs the same.


def press(page: Page, key: str, plots: int) -> float:
    page.keyboard.press(key)
    return float(page.evaluate("plots => probe.latency(plots)", plots))


def to_and_fro(page: Page, turns: int, plots: int = 0) -> Times:
    """Two notches to the right, two to the left, and so on, on the slider that has the focus."""
    times = Times([], [])
    is_at_top = page.evaluate("(({ value, max }) => +value > max - 0.03)(document.activeElement)")
    for turn in range(is_at_top, is_at_top + turns):
        times.unforeseen.append(press(page, KEYS[1 - turn % 2], plots))
        times.foreseen.append(press(page, KEYS[1 - turn % 2], plots))
    return times


def latencies(page: Page, server: Host, lab: str = "regression", more: str = "") -> Times:
    visit(page, server, f"lab={lab}{more}")
    page.get_by_role("slider", name=MAIN_SLIDERS.get(lab, "Learning rate")).focus()
    to_and_fro(page, 2)  # To warm up.
    # On other screens, a plot may rightly stay as it is.
    return to_and_fro(page, 20, 3) if lab == "regression" and not more else to_and_fro(page, 8, 1)


@contextmanager
def baseline_beside(page: Page) -> Iterator[Callable[[], float]]:
    """A way to time one move of the baseline, in another window.

    A machine's speed drifts, so a ratio is fair only between moves that are close in time.
    """
    browser = page.context.browser
    assert browser
    with serving("baseline") as server, browser.new_page(viewport=page.viewport_size) as other:
        visit(other, server)
        other.locator(".noUi-handle").first.focus()
        keys = cycle(KEYS)
        for _ in range(4):  # To warm up.
            press(other, next(keys), 3)
        yield lambda: press(other, next(keys), 3)


def run() -> None:
    with new_page() as page, baseline_beside(page) as baseline, serving("lab") as server:
        for lab in LABS:
            before = [baseline() for _ in range(6)]
            times = latencies(page, server, lab)
            theirs = median(before + [baseline() for _ in range(6)])
            wanted = 12 if lab == "regression" else 8
            for kind, found in times._asdict().items():
                ours = median(found)
                figure = f"{ours:.0f} ms (95%: {percentile(found, 95):.0f}) beside {theirs:.0f}"
                figure += f", {theirs / ours:.1f} times"
                judge(f"{lab}, {kind}", figure, f"{wanted} times faster", theirs >= wanted * ours)
        with serving("panel serve app") as plain:
            each = [median(latencies(page, host).unforeseen) for host in (server, plain, server)]
    share = each[1] / mean(each[::2])
    judge("`panel serve app` over `descentlab serve`", f"{share:.2f}", "1.2 or less", share <= 1.2)
