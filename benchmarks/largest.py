"""The largest class that meets every target of `hall`. It takes about 25 minutes."""

from benchmarks.hall import hold
from benchmarks.report import note

SIZES: dict[str, tuple[int, ...]] = {
    "lab": (50, 100, 150, 200, 250, 300, 350, 400, 450, 500, 600, 700, 800, 900, 1000),
    "baseline": (1, 2, 3, 4, 5, 7, 10, 15, 20, 25, 30, 40, 50, 70, 100),
}


def largest(name: str, workers: int) -> int:
    """Halving fifteen sizes takes four lectures."""
    sizes, best = SIZES[name], 0
    while sizes:
        middle = len(sizes) // 2
        outcome = hold(name, sizes[middle], workers)
        figures = [figure for _, figure, _, _ in outcome.checks()]
        note(f"  {sizes[middle]} students", "; ".join([*figures, f"{outcome.cores:.2f} cores"]))
        if all(met for *_, met in outcome.checks()):
            best, sizes = sizes[middle], sizes[middle + 1 :]
        else:
            sizes = sizes[:middle]
    return best


def run() -> None:
    note("Each trial gives", "errors; first plot; reply; memory; CPU")
    for name in SIZES:
        for workers in (1, 2):
            note(f"Largest class: {name}, workers = {workers}", str(largest(name, workers)))
