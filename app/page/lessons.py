"""A lesson's step as a query, and as the strip that tells it."""

from collections.abc import Iterable, Iterator
from typing import Any

from descentlab.app.experiment.errors import BadInput
from descentlab.app.experiment.lesson_links import filled_in, lessons, place_in_lesson
from descentlab.app.experiment.lessons import Lesson, Step
from descentlab.app.experiment.links import Query
from descentlab.app.experiment.run import Bench
from descentlab.app.experiment.words import quoted
from descentlab.app.page.scene import scene
from descentlab.app.plots.shown import Shown


def with_lesson(query: Query) -> tuple[Query, dict[str, Any] | None]:
    """The step's settings under the user's own, and what the strip shows."""
    if not query.get("lesson"):
        return query, None
    lesson, page = place_in_lesson(query)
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
    return filled_in(own_controls(step) | query, step), strip


def own_controls(step: Step) -> Query:
    return {} if step.controls is None else {"controls": ",".join(step.controls) or "none"}


def rehearse(own: Iterable[Lesson]) -> Iterator[str]:
    """Draw every step as the page will, and say which of them it would refuse."""
    bench = Bench()
    for lesson in own:
        for page, step in enumerate(lesson.steps, start=1):
            try:
                scene(Shown(step.query | own_controls(step), bench))
            except BadInput as error:
                yield f"Page {page} of the lesson {quoted(lesson.name)} will not open: {error}"
