"""A lesson's step as a query, and as the strip above the plots."""

import os
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from descentlab.app.experiment.errors import BadInput
from descentlab.app.experiment.lessons import Lesson, Step, load_lessons
from descentlab.app.experiment.links import Query
from descentlab.app.experiment.run import Bench
from descentlab.app.experiment.settings import SETTINGS
from descentlab.app.experiment.setups import read
from descentlab.app.experiment.words import listed, quoted
from descentlab.app.page.scene import scene
from descentlab.app.plots.shown import Shown

RESET = {key for setting in SETTINGS.values() for key in setting.resets}


@cache
def lessons() -> dict[str, Lesson]:
    folder = os.environ.get("DESCENTLAB_LESSONS")
    return load_lessons(Path(folder) if folder else None)


def with_lesson(query: Query) -> tuple[Query, dict[str, Any] | None]:
    """The step's settings under the user's own, and what the strip shows."""
    if not query.get("lesson"):
        return query, None
    if (lesson := lessons().get(query["lesson"])) is None:
        raise BadInput(
            f"lesson must be {listed(lessons())}, not {quoted(query['lesson'])}.", "lesson"
        )
    page = read("page", query.get("page", "1"), SETTINGS["page"].kind)
    if page > len(lesson.steps):
        raise BadInput(f"page must be from 1 to {len(lesson.steps)} in this lesson.", "page")
    step, names = lesson.steps[page - 1], list(lessons())
    later = names[names.index(lesson.name) + 1 :]
    onward = {"lesson": later[0], "page": "1"} if later else None
    strip = {
        "lesson": lesson.title,
        "place": f"{page} of {len(lesson.steps)}",
        "title": step.title,
        "text": step.text,
        "question": step.question,
        "query": step.query,
        "previous": {"lesson": lesson.name, "page": str(page - 1)} if page > 1 else None,
        "next": {"lesson": lesson.name, "page": str(page + 1)}
        if page < len(lesson.steps)
        else onward,
    }
    # Leaving a key out cannot drop the step's value for it, so a blank does.
    full = opening(step) | query
    return {key: value for key, value in full.items() if value or key not in RESET}, strip


def opening(step: Step) -> Query:
    controls = {} if step.controls is None else {"controls": ",".join(step.controls) or "none"}
    return step.query | controls


def rehearse(own: Iterable[Lesson]) -> Iterator[str]:
    """Draw every step as the page will, and say which of them it would refuse."""
    bench = Bench()
    for lesson in own:
        for page, step in enumerate(lesson.steps, start=1):
            try:
                scene(Shown(opening(step), bench))
            except BadInput as error:
                yield f"Page {page} of the lesson {quoted(lesson.name)} will not open: {error}"
