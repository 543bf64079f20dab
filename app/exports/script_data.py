"""The numpy script's data: made again from its seed, or written out to the last digit."""

from textwrap import fill
from unicodedata import normalize

import numpy as np

from descentlab.app.experiment.datasets import REAL
from descentlab.app.experiment.problems import DataProblem
from descentlab.app.experiment.setups import is_generated
from descentlab.app.experiment.words import count
from descentlab.assets import ASSETS
from descentlab.core import data
from descentlab.core.arrays import Floats

WIDTH = 96
CLOUDS = f"""\
x_plus = np.random.normal(loc={data.CLOUD_CENTRE}, scale=noise, size=(n // 2, 2))
x_minus = np.random.normal(loc={-data.CLOUD_CENTRE}, scale=noise, size=(n - n // 2, 2))
x = np.vstack([x_plus, x_minus])
y = np.repeat([1.0, -1.0], [len(x_plus), len(x_minus)])"""
# By model and data set. The rows of any other data set are written out.
RECIPES = {
    ("line", "lecture"): f"""\
m_true, c_true = {data.TRUE_SLOPE}, {data.TRUE_INTERCEPT}
x = np.random.normal(size=n)
y = m_true * x + c_true + noise * np.random.normal(size=n)""",
    ("polynomial", "sine"): """\
x = np.random.uniform(-1, 1, size=n)
y = np.sin(np.pi * x) + noise * np.random.normal(size=n)""",
    ("plane", "lecture"): CLOUDS,
    ("plane", "separable"): f"""\
{CLOUDS}
# Mirror every stray point back across the line x1 + x2 = 0.
depth = y * x.sum(axis=1) / 2
x = x + (2 * y * np.maximum(0.1 - depth, 0))[:, None]""",
}


def data_lines(problem: DataProblem) -> list[str]:
    """Lines that leave the training rows in x and y, as the model sees them."""
    settings = problem.settings
    if problem.model == "pixels":
        return images(problem)
    if is_generated(settings) and (recipe := RECIPES.get((problem.model, settings.data))):
        sizes = f"n, noise = {settings.n}, {settings.noise}"
        lines = [f"np.random.seed({settings.seed})", sizes, recipe]
    else:
        lines = written_out(problem)
    if problem.model == "polynomial":
        lines += [
            f"\ndegree = {settings.degree}",
            "x = np.vander(x, degree + 1)[:, :-1]  # A column for each power, the highest first.",
        ]
    if held := len(problem.held_out):
        lines += [
            "\n# Hold some rows out, for validation.",
            f"shuffled = np.random.RandomState({settings.seed}).permutation(len(y))",
            f"held_out, training = np.sort(shuffled[:{held}]), np.sort(shuffled[{held}:])",
            "x_val, y_val = x[held_out], y[held_out]",
            "x, y = x[training], y[training]",
        ]
    if settings.scale != "none":
        lines += ["\n# Standardise the features.", scaling(problem), "x = (x - centre) / spread"]
        lines += ["x_val = (x_val - centre) / spread"] if held else []
    return lines


def written_out(problem: DataProblem) -> list[str]:
    """Users' text goes only into comments, and through repr, which keeps it on one line."""
    rows, settings = problem.rows, problem.settings
    lines = [credit(settings.data)] if settings.data in REAL and not settings.points else []
    if rows.skipped:
        lines.append(f"# Left out for a missing or unreadable value: {count(rows.skipped, 'row')}.")
    names = ["x1", "x2"] if problem.classifies else ["x"]
    for name, title, values in zip(names, rows.feature_names, rows.features.T, strict=True):
        lines += [f"# {name} is {title!r}."] if normalize("NFKC", title) != name else []
        lines.append(f"{name} = {array(values)}")
    if rows.classes:
        lines.append("x = np.column_stack([x1, x2])")
        lines.append(f"# y is -1 for {rows.classes[0]!r} and 1 for {rows.classes[1]!r}.")
    elif rows.target_name != "y":
        lines.append(f"# y is {rows.target_name!r}.")
    return [*lines, f"y = {array(rows.targets)}"]


def scaling(problem: DataProblem) -> str:
    centre, spread = problem.scaling.centre, problem.scaling.spread
    if (problem.features[problem.training].std(axis=0) == spread).all():
        return "centre, spread = x.mean(axis=0), x.std(axis=0)"
    is_line = problem.model == "line"  # There x is a vector, and these are numbers.
    centres, spreads = (v[0] if is_line else array(v) for v in (centre, spread))
    return f"centre = {centres}\nspread = {spreads}  # 1 for a feature that never varies."


def images(problem: DataProblem) -> list[str]:
    pixels = np.rint(255 * problem.features[problem.training]).astype(np.uint8)
    assert problem.rows.classes
    negative, positive = problem.rows.classes

    def packed(content: bytes) -> str:
        digits = content.hex()
        text = "\n".join(digits[i : i + 2000] for i in range(0, len(digits), 2000))
        return f'np.frombuffer(bytes.fromhex("""\n{text}\n"""), np.uint8)'

    return [
        credit("mnist"),
        "# Most pixels are blank. One bit each says which have ink, and a byte says how much.",
        f"has_ink = {packed(np.packbits(pixels > 0).tobytes())}",
        f"ink = {packed(pixels[pixels > 0].tobytes())}",
        f"x = np.zeros({pixels.shape})  # A row for each image of 28 by 28 pixels.",
        "x[np.unpackbits(has_ink).reshape(x.shape) == 1] = ink / 255",
        f"y = np.repeat([-1.0, 1.0], {len(pixels) // 2})  # The {negative}s, then the {positive}s.",
    ]


def credit(data_set: str) -> str:
    """A built-in data set's source and licence, which must travel with its rows."""
    table = (ASSETS / "data" / "CREDITS.md").read_text(encoding="utf-8").splitlines()
    row = next(row for row in table if row.startswith(f"| `{data_set.rstrip('0123456789')}"))
    source, licence = row.strip("| ").split(" | ")[1:]
    return f"# Data: {source}.\n# Terms: {licence}."


def array(values: Floats) -> str:
    text = ", ".join(map(repr, values.tolist()))
    if len(text) > WIDTH - 30:
        margin = " " * 4
        wrapped = fill(
            text, WIDTH, initial_indent=margin, subsequent_indent=margin, break_on_hyphens=False
        )
        text = f"\n{wrapped},\n"
    return f"np.array([{text}])"
