"""Reads one YAML file into texts, lists and mappings that know their place.

Scalars stay text, so a column called `no` or `010` keeps its name. It parses with libyaml, as dbt does:
ruamel.yaml's Python parser is ten times slower, and its C parser refuses `{at: 10:30}`.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from yaml import CSafeLoader, MarkedYAMLError, YAMLError, events, parse

from vaultdbt.problems import Place, Problems, did_you_mean

MAX_FILE_BYTES = 20_000_000
MAX_DEPTH = 32
MAX_VALUES = 2_000_000  # with aliases written out
_CULPRITS = {
    "\t": " Indent with spaces, not tabs.",
    "\u00a0": " This line or the one before has a no-break space; use a plain one.",
    "```": " Remove the Markdown fence.",
    ": {{": " Put quotes around a value that starts with '{{'.",
}
_UNWRITABLE = re.compile("[\x00\ud800-\udfff]")


class Text(str):
    place: Place
    quoted: bool


class Items(list["Node"]):
    place: Place


class Entries(dict[Text, "Node"]):
    place: Place


Node = Text | Items | Entries


def is_blank(node: Node) -> bool:
    return isinstance(node, Text) and not node.quoted and node in ("", "~", "null")


def read_document(path: Path, shown_as: str, problems: Problems) -> Node | None:
    """The file's content; None if it is empty or unreadable, which `problems` then says."""
    start = Place(shown_as, 1, 1)
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise _Refused(start, f"the file is larger than {MAX_FILE_BYTES:,} bytes. Split it.")
        return _Builder(parse(path.read_bytes(), CSafeLoader), shown_as, problems).document()
    except _Refused as refusal:
        problems.add(*refusal.args)
    except MarkedYAMLError as error:
        mark: Any = error.problem_mark
        cause = f"{error.problem} ({error.context})" if error.context else str(error.problem)
        near = "".join(path.read_text("utf-8", "replace").splitlines()[max(mark.line - 1, 0) : mark.line + 1])
        hint = "".join(advice for culprit, advice in _CULPRITS.items() if culprit in near)
        problems.add(Place(shown_as, mark.line + 1, mark.column + 1), f"not valid YAML: {cause}.{hint}")
    except YAMLError as error:
        problems.add(start, f"not UTF-8 text: {str(error).splitlines()[0]}. Save the file as UTF-8.")
    except OSError as error:
        problems.add(start, f"cannot be read: {error.strerror}.")
    return None


class _Refused(Exception):
    pass


class _Builder:
    """Builds from parser events, so that limits hold before anything deep or large exists."""

    def __init__(self, stream: Iterator[Any], file: str, problems: Problems) -> None:
        self.stream, self.file, self.problems = stream, file, problems
        self.anchors: dict[str, tuple[Node, int, int]] = {}
        self.values = 0
        self.deepest = 0

    def document(self) -> Node | None:
        roots = [self.node(next(self.stream), 0) for e in self.stream if isinstance(e, events.DocumentStartEvent)]
        roots = [root for root in roots if not is_blank(root)]
        if len(roots) > 1:
            raise _Refused(roots[1].place, "a second YAML document starts here. Give it a file of its own.")
        return roots[0] if roots else None

    def node(self, event: Any, depth: int) -> Node:
        place = Place(self.file, event.start_mark.line + 1, event.start_mark.column + 1)
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self.anchors:
                raise _Refused(
                    place, f"unknown alias '*{event.anchor}'.{did_you_mean(str(event.anchor), self.anchors)}"
                )
            node, size, height = self.anchors[event.anchor]
            self.count(place, size, depth + height)
            return node
        values_before, deepest_before, self.deepest = self.values, self.deepest, 0
        self.count(place, 1, depth)
        if isinstance(event, events.ScalarEvent):
            if _UNWRITABLE.search(event.value):
                raise _Refused(place, "this text holds a character that SQL cannot carry.")
            node = Text(event.value)
            node.quoted = bool(event.style)
        elif isinstance(event, events.SequenceStartEvent):
            node = Items(self.children(depth))
        else:
            node = self.mapping(list(self.children(depth)))
        node.place = place
        if event.anchor:
            self.anchors[event.anchor] = (node, self.values - values_before, self.deepest - depth)
        self.deepest = max(self.deepest, deepest_before)
        return node

    def count(self, place: Place, values: int, depth: int) -> None:
        self.values += values
        self.deepest = max(self.deepest, depth)
        if depth > MAX_DEPTH:
            raise _Refused(place, f"nested more than {MAX_DEPTH} levels deep.")
        if self.values > MAX_VALUES:
            raise _Refused(place, f"the file holds more than {MAX_VALUES:,} values once its aliases are written out.")

    def children(self, depth: int) -> Iterator[Node]:
        while not isinstance(event := next(self.stream), events.CollectionEndEvent):
            yield self.node(event, depth + 1)

    def mapping(self, children: list[Node]) -> Entries:
        own, merged = Entries(), Entries()
        places: dict[str, Place] = {}
        for key, value in zip(children[::2], children[1::2], strict=True):
            if not isinstance(key, Text):
                self.problems.add(key, "a key must be text. Put quotes around a value that starts with '{' or '['.")
            elif key == "<<" and not key.quoted:
                for other in reversed(value if isinstance(value, Items) else [value]):
                    if isinstance(other, Entries):
                        merged.update(other)
                    else:
                        self.problems.add(key, "'<<' can only merge mappings.")
            elif key in own:
                self.problems.add(key, f"duplicate key '{key}'; it first stands on line {places[key].line}.")
            else:
                own[key], places[key] = value, key.place
        return Entries({**merged, **own}) if merged else own
