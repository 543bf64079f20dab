"""One visitor's requests and their answers. Nothing here knows about sockets or threads."""

from base64 import b64decode
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from descentlab.app.experiment.datasets import MissingFile
from descentlab.app.experiment.errors import BadInput
from descentlab.app.experiment.lesson_links import lessons
from descentlab.app.experiment.links import FOREIGN, Query, read_link
from descentlab.app.experiment.run import Bench
from descentlab.app.experiment.settings import SETTINGS
from descentlab.app.experiment.setups import resolve, unknown_key
from descentlab.app.experiment.tables import MAX_BYTES, read_table
from descentlab.app.experiment.verdicts import find_fix, judge
from descentlab.app.exports import export
from descentlab.app.labs import LABS
from descentlab.app.page.encoding import encode
from descentlab.app.page.fixes import fix_label
from descentlab.app.page.lessons import with_lesson
from descentlab.app.page.scene import Parts, page_part, scene
from descentlab.app.page.sharing import share
from descentlab.app.plots.shown import Shown
from descentlab.core.interrupts import checkpoint

MOST_NOTICES = 12
LARGEST_DOWNLOAD = 15_000_000  # Characters. Sending more would hold up the other visitors.


@dataclass
class Answer:
    """What to tell the browser, and what to remember once it has been told."""

    reply: dict[str, Any] = field(default_factory=dict)
    parts: Parts | None = None
    query: Query | None = None
    bench: Bench | None = None


class Visitor:
    def __init__(self) -> None:
        self.bench = Bench()
        self.query: Query = {}  # The last one that was shown.
        self.sent: dict[str, int] = {}  # A hash of each part that the browser holds.

    def answer(self, request: Mapping[str, str]) -> Answer:
        """This changes nothing, so an answer that comes too late can simply be dropped."""
        query = read_link(request.get("query", ""))
        match request.get("kind"):
            case "show":
                return self.show(query, self.bench)
            case "upload":
                return self.upload(query, request.get("file", ""))
            case "fix":
                result = self.bench.plan(with_lesson(query)[0])
                fix = find_fix(result, judge(result))
                return Answer({"fix": fix, "label": fix and fix_label(fix)})
            case "export":
                checkpoint(seconds_ahead=1)
                result = self.bench.plan(with_lesson(query)[0])
                text = export(result, request.get("format", ""), request.get("slider", "lr"))
                if len(text) > LARGEST_DOWNLOAD:
                    raise BadInput("That file is too large for the page. Use descentlab export.")
                return Answer({"text": text})
            case "share":
                return Answer(share(query, request.get("address", "")))
        raise BadInput("The page sent a request that the lab does not know.")

    def show(self, query: Query, bench: Bench) -> Answer:
        """Apply as much of the query as can be, with a notice for each key that cannot."""
        unknown = [key for key in query if key not in SETTINGS and not FOREIGN.fullmatch(key)]
        notices = [str(unknown_key(key)) for key in unknown[:MOST_NOTICES]]
        query = {key: value for key, value in query.items() if key in SETTINGS}
        while True:
            try:
                parts = self.parts(query, bench)
            except BadInput as error:
                if not query:
                    raise
                notices.append(str(error))
                query = self.retreat(query, error)
            else:
                notices = list(dict.fromkeys(notices))[:MOST_NOTICES]
                return Answer({"query": query, "notices": notices}, parts, query, bench)

    def retreat(self, query: Query, error: BadInput) -> Query:
        """Undo the change to the key at fault or, if it has not changed, drop it.

        Each call leaves fewer changes, or else fewer keys, so retreating comes to an end.
        """
        earlier = self.query if query.get("lab") == self.query.get("lab") else {}
        changed = [key for key in query if query[key] != earlier.get(key)]
        # An error may name a default, or nothing. The last change to the run is then blamed.
        suspects = sorted(changed or query, key=lambda k: k != "lab" and SETTINGS[k].role != "page")
        key = error.key if error.key in query else suspects[-1]
        rest = {name: value for name, value in query.items() if name != key}
        if key not in changed:
            return rest
        undone = (key, *SETTINGS[key].resets)  # The page dropped these, or made them blank.
        rest = {name: value for name, value in rest.items() if value or name not in undone}
        return {name: earlier[name] for name in undone if name in earlier} | rest

    def parts(self, query: Query, bench: Bench) -> Parts:
        full, lesson = with_lesson(query)
        try:
            parts = scene(Shown(full, bench))
        except MissingFile:
            parts = {"page": encode(page_part(resolve(full))), "missing": "true"}
        return parts | {"shell": shell_part(), "lesson": encode(lesson)}

    def upload(self, query: Query, file: str) -> Answer:
        """Any fault raises, so that the data already there stays."""
        checkpoint(seconds_ahead=1)
        try:
            bench = Bench(read_table(b64decode(file, validate=True)))
        except BadInput:
            raise
        except ValueError:
            raise BadInput("The file did not arrive whole. Try again.") from None
        answer = self.show(query | {"data": "file"}, bench)
        if not answer.query or answer.query.get("data") != "file":
            raise BadInput(answer.reply["notices"][-1])
        return answer

    def commit(self, answer: Answer) -> str:
        """Remember the answer, and write it as JSON with only the parts that the browser lacks."""
        reply = encode(answer.reply)
        if answer.parts is None:
            return f'{{"reply":{reply}}}'
        hashes = {name: hash(part) for name, part in answer.parts.items()}
        changed = (f'"{k}":{v}' for k, v in answer.parts.items() if self.sent.get(k) != hashes[k])
        text = f'"changed":{{{",".join(changed)}}},"removed":{encode([*self.sent.keys() - hashes])}'
        self.sent, self.query, self.bench = hashes, answer.query or {}, answer.bench or self.bench
        return f'{{"reply":{reply},{text}}}'


@cache
def shell_part() -> str:
    """What is the same for every query."""
    return encode(
        {
            "labs": {name: lab.title for name, lab in LABS.items()},
            "lessons": [
                {"name": name, "title": lesson.title, "summary": lesson.summary}
                for name, lesson in lessons().items()
            ],
            "resets": {key: declared.resets for key, declared in SETTINGS.items()},
            "mostBytes": MAX_BYTES,
        }
    )
