"""The numpy script as a Jupyter notebook, with a cell for each of its sections."""

import json
from typing import Any

from descentlab.app.experiment.run import Result
from descentlab.app.exports.script import sections

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def notebook(result: Result) -> str:
    cells: list[dict[str, Any]] = []
    for title, code in sections(result).items():
        heading = f"## {title}" if cells else f"# {title}"
        unrun: dict[str, Any] = {"execution_count": None, "outputs": []}
        cells.append({"cell_type": "markdown", "source": heading})
        cells.append({"cell_type": "code", "source": code.splitlines(keepends=True), **unrun})
    document = {
        "cells": [cell | {"id": f"cell-{i}", "metadata": {}} for i, cell in enumerate(cells)],
        "metadata": {"kernelspec": KERNEL, "language_info": {"name": "python"}},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(document, indent=1) + "\n"
