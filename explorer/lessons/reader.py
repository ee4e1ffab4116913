"""Lesson files. The YAML is only parsed, never constructed, so no tag in it can run anything."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import yaml

from engine.core.errors import DecodelabError, unknown
from engine.core.options import Checked, from_mapping, parsed
from engine.core.settings import Settings
from engine.data.source import Source
from engine.data.typed_table import read_table
from explorer.labs.changes import new_input
from explorer.labs.lab_view import fresh_state
from explorer.labs.opening import open_scores
from explorer.labs.saved import read_state
from explorer.labs.state import LabState
from explorer.labs.table import LABS, lab_named
from explorer.lessons.lesson import LabSetup, Lesson, Slide
from explorer.lessons.random_table import Table, random_table
from explorer.lessons.reading import Reference, read_reference
from explorer.lessons.table_shape import SHAPE_KEYS, read_shape
from explorer.wording import step_index

_LAB_KEYS = (
    *("lab", "text", "file", "item", "table", "random", "model", "decoder", "set"),
    *("view", "pin", "ban", "gold", "compare", "probabilities", "learn"),
)
_SLIDE_KEYS = (
    "id",
    "say",
    "step",
    "until",
    "move",
    "ask",
    "choices",
    "fact",
    "right",
    "within",
    "because",
    "expect",
)
_MEANT = {
    **{field.name: f"`set: {{{field.name}: ...}}`" for field in fields(Settings)},
    "answer": "`right` (or `gold`, for the verdict)",
    "question": "`ask`",
    "options": "`choices`",
}
_MOST_CHOICES = 9
_MOST_LEARNING_STEPS = 100


class _LineError(DecodelabError):
    """An error whose message already names its line."""


def read_lesson(path: str | Path, key: str = "", student: str = "") -> Lesson:
    source = Source(str(path))
    text = source.text()
    try:
        root = _composed(text)
    except yaml.MarkedYAMLError as problem:
        mark = problem.problem_mark or problem.context_mark
        advice = " Put text that has ': ' in it, or that starts with { or [, in quotes or under '>'."
        raise source.error(
            f"this is not YAML: {problem.problem}.{advice}", mark.line + 1 if mark else None
        ) from None
    except (yaml.YAMLError, RecursionError) as problem:
        raise source.error(f"this is not YAML: {str(problem).splitlines()[0]}.") from None
    if root is None:
        raise source.error("the file is empty.")
    return _Reader(source, text, student).lesson(root, key or str(source.path.resolve()))


@lru_cache(maxsize=1)
def _composed(text: str) -> yaml.Node | None:
    """Marking reads one homework again for each student."""
    root: yaml.Node | None = yaml.compose(text, yaml.BaseLoader)
    return root


class _Reader:
    """Turns the YAML nodes of one file into a lesson."""

    def __init__(self, source: Source, text: str, student: str) -> None:
        self.source, self.lines, self.student = source, text.split("\n"), student
        self.random_tables: dict[str, Table] = {}
        """By their seeds."""

    @contextmanager
    def at(self, node: yaml.Node) -> Iterator[None]:
        """Add this node's line to any error raised inside."""
        try:
            yield
        except _LineError:
            raise
        except DecodelabError as problem:
            raise _LineError(str(self.source.error(str(problem), node.start_mark.line + 1))) from None

    def mapping(self, node: yaml.Node, known: tuple[str, ...] | None = None) -> dict[str, yaml.Node]:
        with self.at(node):
            if not isinstance(node, yaml.MappingNode):
                raise DecodelabError("expected lines of the form `key: value` here.")
        found: dict[str, yaml.Node] = {}
        for key, value in node.value:
            with self.at(key):
                name = self.text(key)
                if known is not None and name not in known and name in _MEANT:
                    raise DecodelabError(f"'{name}' is no key of a slide. Did you mean {_MEANT[name]}?")
                if known is not None and name not in known:
                    raise unknown("key", name, known)
                if name in found:
                    raise DecodelabError(f"'{name}' is given twice. Does a new slide need its '-'?")
            found[name] = value
        return found

    def items(self, node: yaml.Node) -> list[yaml.Node]:
        with self.at(node):
            if not isinstance(node, yaml.SequenceNode) or not node.value:
                raise DecodelabError("expected a list here, each entry starting with '-'.")
        return list(node.value)

    def text(self, node: yaml.Node | None) -> str:
        if node is None:
            return ""
        with self.at(node):
            if not isinstance(node, yaml.ScalarNode):
                raise DecodelabError("expected text here. Text that starts with { or [ needs quotes.")
        return str(node.value).strip()

    def prose(self, node: yaml.Node | None) -> str:
        """Text for a person to read, which YAML must not have cut short."""
        if isinstance(node, yaml.ScalarNode) and not node.style:
            end = node.end_mark
            with self.at(node):
                if self.lines[min(end.line, len(self.lines) - 1)][end.column :].lstrip().startswith("#"):
                    raise DecodelabError(
                        "' #' starts a comment, and would cut this text short. Put it in quotes."
                    )
        return self.text(node)

    def value(self, node: yaml.Node, kind: type) -> Any:
        with self.at(node):
            return parsed(self.text(node), kind)

    def step(self, node: yaml.Node | None) -> int | None:
        if node is None:
            return None
        number: int = {"first": 1, "last": -1}.get(self.text(node)) or self.value(node, int)
        return step_index(number)

    def move(self, node: yaml.Node | None) -> int | None:
        if node is None:
            return None
        return 1 if self.text(node) == "next" else int(self.value(node, int))

    def lesson(self, root: yaml.Node, key: str) -> Lesson:
        top = self.mapping(root, ("title", "summary", "minutes", "reading", "slides"))
        with self.at(root):
            if "title" not in top or "slides" not in top:
                raise DecodelabError("a lesson needs a `title` and a list of `slides`.")
        slides: list[Slide] = []
        for node in self.items(top["slides"]):
            with self.at(node):
                slides.append(self.slide(node, slides[-1].setup if slides else None))
                if slides[-1].id and slides[-1].id in (one.id for one in slides[:-1]):
                    raise DecodelabError(f"an earlier slide has the id '{slides[-1].id}' too.")
        minutes = self.value(top["minutes"], int) if "minutes" in top else 0
        return Lesson(
            key,
            str(self.source),
            self.text(top["title"]),
            self.text(top.get("summary")),
            minutes,
            tuple(slides),
            tuple(map(self.reference, self.items(top["reading"]))) if "reading" in top else (),
            self.student,
            tuple(self.random_tables.values()),
        )

    def reference(self, node: yaml.Node) -> Reference:
        with self.at(node):
            return read_reference(self.prose(node))

    def slide(self, node: yaml.Node, before: LabSetup | None) -> Slide:
        keys = self.mapping(node, _SLIDE_KEYS + _LAB_KEYS)
        setup, step = self.setup(keys, before), self.step(keys.get("step"))
        slide = Slide(
            node.start_mark.line + 1,
            id=self.text(keys.get("id")),
            setup=setup,
            step=0 if step is None and setup is not before else step,
            until=self.step(keys.get("until")),
            move=self.move(keys.get("move")),
            choices=self.choices(keys["choices"]) if "choices" in keys else (),
            within=self.value(keys["within"], float) if "within" in keys else None,
            expect={name: self.text(one) for name, one in self.mapping(keys["expect"]).items()}
            if "expect" in keys
            else {},
            **{name: self.prose(keys.get(name)) for name in ("say", "ask", "fact", "right", "because")},
        )
        for fault, message in (
            (not slide.say and not slide.asks, "a slide needs `say`, `ask` or `move`."),
            (slide.ask and slide.move is not None, "a slide has either `ask` or `move`."),
            (
                slide.ask and bool(slide.fact) == bool(slide.right),
                "`ask` needs either a `fact` or a `right` answer.",
            ),
            (
                not slide.ask and (slide.choices or slide.fact or slide.right),
                "this slide has an answer but no `ask`.",
            ),
            (slide.asks and slide.until is not None, "`until` does not go with a question."),
            (slide.move is not None and slide.move < 1, "`move` is `next` or a number from 1."),
            (len(slide.choices) > _MOST_CHOICES, f"a question has at most {_MOST_CHOICES} choices."),
            (
                setup is None and keys.keys() & {"step", "until", "move"},
                "this slide needs a `lab` to step through.",
            ),
        ):
            if fault:
                raise DecodelabError(message)
        return slide

    def choices(self, node: yaml.Node) -> tuple[tuple[str, str], ...]:
        if isinstance(node, yaml.MappingNode):
            return tuple((choice, self.prose(reason)) for choice, reason in self.mapping(node).items())
        return tuple((self.prose(choice), "") for choice in self.items(node))

    def setup(self, keys: dict[str, yaml.Node], before: LabSetup | None) -> LabSetup | None:
        """`lab` starts afresh, and the other keys change what the slide before showed."""
        if not keys.keys() & set(_LAB_KEYS):
            return before
        name, given = self.text(keys.get("lab")), self.inputs(keys)
        if name == "none":
            return None
        if "random" in keys:
            if given or name not in ("", "scores"):
                raise DecodelabError("`random` is the slide's input, so it goes with no other, and no `lab`.")
            setup = LabSetup(open_scores(table=self.random_table(keys["random"])).state)
        elif name == "scores" or (not name and before is None and "table" in given):
            setup = LabSetup(open_scores(**given).state)
        elif name == "saved":
            setup = LabSetup(read_state(given.get("file", "")))
        elif name:
            with self.at(keys["lab"]):
                if name not in LABS:
                    raise unknown("lab", name, [*LABS, "scores", "saved", "none"])
                setup = LabSetup(fresh_state(lab_named(name), **given))
        elif before is None:
            raise DecodelabError("name a `lab` first.")
        else:
            setup = LabSetup(replace(before.state, **(new_input() | given))) if given else before
        if keys.keys() & {"pin", "ban"}:
            setup = replace(setup, constraints=tuple(self.constraints(keys)))
        if "learn" in keys:
            setup = replace(setup, learning_steps=min(self.value(keys["learn"], int), _MOST_LEARNING_STEPS))
        return replace(setup, state=self.changed(setup.state, keys))

    def inputs(self, keys: dict[str, yaml.Node]) -> dict[str, Any]:
        given: dict[str, Any] = {"text": self.text(keys["text"])} if "text" in keys else {}
        if "file" in keys:
            given["file"] = self.beside(self.text(keys["file"]))
        if "table" in keys:
            with self.at(keys["table"]):
                given["table"] = read_table(self.text(keys["table"]))
            given["probabilities"] = given["table"]["probabilities"]
        return given

    def random_table(self, node: yaml.Node) -> Table:
        """It depends on the student and on what is asked of it, so the slides around it can be changed."""
        keys = {name: self.listed(one) for name, one in self.mapping(node).items()}
        with self.at(node):
            for name in keys.keys() - SHAPE_KEYS:
                raise unknown("key", name, SHAPE_KEYS)
            shape = read_shape(keys)
            sizes = [len(names) for names in (shape.words, shape.labels, shape.symbols)]
            asked = [keys.get("seed", ""), shape.kind, *map(str, sizes), *sorted(shape.where)]
            seed = "\n".join([self.student.casefold(), *asked])
            while seed in self.random_tables:
                seed += " again"
            self.random_tables[seed] = random_table(shape, seed)
        return self.random_tables[seed]

    def listed(self, node: yaml.Node) -> str:
        """Text, or a list as text with commas."""
        return (
            ", ".join(map(self.text, node.value)) if isinstance(node, yaml.SequenceNode) else self.text(node)
        )

    def beside(self, name: str) -> str:
        """A file beside the lesson, if there is one of that name."""
        path = self.source.path.parent / name
        return str(path) if name and path.exists() else name

    def changed(self, state: LabState, keys: dict[str, yaml.Node]) -> LabState:
        changes: dict[str, Any] = {"view": None} if "decoder" in keys else {}
        changes.update({name: self.text(keys[name]) for name in ("decoder", "view") if name in keys})
        if "model" in keys:
            changes["model"] = self.beside(self.text(keys["model"]))
        if "item" in keys:
            changes["item"] = max(0, self.value(keys["item"], int) - 1)
        if "gold" in keys:
            changes["answer"] = tuple(self.text(keys["gold"]).split())
        if "probabilities" in keys:
            changes["probabilities"] = self.value(keys["probabilities"], bool)
        if "compare" in keys:
            changes.update(
                compared=tuple(self.text(keys["compare"]).replace(",", " ").split()), view="compare"
            )
        state = replace(state, **changes)
        if "decoder" in keys and changes["decoder"].startswith("beam:"):
            state = self.setting(replace(state, decoder="beam"), "beam", changes["decoder"].partition(":")[2])
        for name, node in self.mapping(keys["set"]).items() if "set" in keys else ():
            with self.at(node):
                state = self.setting(state, name.replace("-", "_"), self.text(node))
        return state

    def setting(self, state: LabState, name: str, text: str) -> LabState:
        own: type[Checked] = lab_named(state.lab).options()
        names = [field.name for owner in (own, Settings) for field in fields(owner)]
        if name == "evidence":
            return replace(state, options={**state.options, name: self.beside(text)})
        if name not in names:
            raise unknown("setting", name, names)
        if name in names[: len(fields(own))]:
            options = {**state.options, name: own.read(name, text)}
            from_mapping(own, {key: value for key, value in options.items() if key in names})
            return replace(state, options=options)
        return replace(state, settings=replace(state.settings, **{name: Settings.read(name, text)}))

    def constraints(self, keys: dict[str, yaml.Node]) -> Iterator[tuple[int, str, bool]]:
        for key in ("pin", "ban"):
            for position, node in self.mapping(keys[key]).items() if key in keys else ():
                with self.at(node):
                    yield parsed(position, int) - 1, self.text(node), key == "pin"
