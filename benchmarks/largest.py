"""The largest class that meets every target of `hall`. It takes about 15 minutes."""

from benchmarks.hall import hold
from benchmarks.report import note

# For each server and number of workers. Halving seven sizes takes three lectures.
SIZES = {
    ("lab", 1): (100, 150, 200, 250, 300, 350, 400),
    ("lab", 2): (200, 250, 300, 350, 400, 450, 500),
    ("baseline", 2): (1, 2, 5, 10, 20, 40, 80),
}


def largest(name: str, workers: int) -> int:
    sizes: tuple[int, ...] = SIZES[name, workers]
    best = 0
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
    for name, workers in SIZES:
        note(f"Largest class: {name}, workers = {workers}", str(largest(name, workers)))
