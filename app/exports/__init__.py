"""A result as a file."""

from collections.abc import Callable

from descentlab.app.experiment.errors import BadInput
from descentlab.app.experiment.run import Result
from descentlab.app.experiment.words import listed, quoted
from descentlab.app.exports.notebook import notebook
from descentlab.app.exports.script import script
from descentlab.app.exports.steps import steps_csv


def page(result: Result, slider: str) -> str:
    from descentlab.app.exports.html import html  # Only this format is worth the wait for Bokeh.

    return html(result, slider)


# By file extension. Each is given the result, and the key that a page's one slider sets.
FORMATS: dict[str, Callable[[Result, str], str]] = {
    "html": page,
    "py": lambda result, slider: script(result),
    "ipynb": lambda result, slider: notebook(result),
    "csv": lambda result, slider: steps_csv(result),
}


def export(result: Result, format: str, slider: str = "lr") -> str:
    if format not in FORMATS:
        raise BadInput(f"The format must be {listed(FORMATS)}, not {quoted(format)}.")
    return FORMATS[format](result, slider)
