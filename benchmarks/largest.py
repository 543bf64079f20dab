"""The largest class that meets every target of `hall`. It takes about 9 minutes."""

from benchmarks.hall import hold
from benchmarks.report import note

# For each server and number of workers. Halving three sizes takes two lectures.
# A result at either end of its list is only a bound: widen the list to suit the machine.
SIZES = {
    ("lab", 1): (150, 200, 250),
    ("lab", 2): (300, 350, 400),
    ("baseline", 2): (1, 2, 5),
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
