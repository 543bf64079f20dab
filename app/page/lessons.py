"""A lesson's step as a query, and as the strip above the plots."""

import os
from functools import cache
from pathlib import Path
from typing import Any

from descentlab.app.experiment.errors import BadInput
from descentlab.app.experiment.lessons import Lesson, load_lessons
from descentlab.app.experiment.links import Query
from descentlab.app.experiment.settings import SETTINGS
from descentlab.app.experiment.setups import read
from descentlab.app.experiment.words import listed, quoted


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
    controls = {} if step.controls is None else {"controls": ",".join(step.controls) or "none"}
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
    return step.query | controls | query, strip
