"""Adds entries to a YAML file and leaves every other character as it is.

ruamel.yaml says where each node ends, and the new text goes in there. Loading and dumping would keep the comments
too, but would re-indent and re-wrap the user's lines.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ruamel.yaml import YAML, events

from vaultdbt.importing.yaml_text import Block, inline, inline_items, lines_of, scalar
from vaultdbt.problems import UserError

Position = tuple[int, int]  # line and column, from 0


@dataclass
class _Node:
    event: Any
    start: Position
    end: Position
    children: list[_Node] = field(default_factory=list)  # of a mapping: keys and values in turn

    @property
    def is_blank(self) -> bool:
        event = self.event
        return isinstance(event, events.ScalarEvent) and not event.style and event.value in ("", "~", "null")


def merged(text: str, additions: dict[str, Any], file: str) -> str:
    """Mappings gain the keys that they lack, and lists the items."""
    text = text if text.endswith("\n") or not text else text + "\n"
    stream = YAML(typ="safe").parse(text)
    roots = [_node(next(stream), stream) for event in stream if isinstance(event, events.DocumentStartEvent)]
    roots = [root for root in roots if not root.is_blank]
    if not roots:
        return text + "\n".join(["", *lines_of(additions), ""])
    editor = _Editor(text, file)
    editor.add(roots[0], additions, ())
    return editor.result()


def _node(event: Any, stream: Iterator[Any]) -> _Node:
    node = _Node(event, _position(event.start_mark), _position(event.end_mark))
    if isinstance(event, events.CollectionStartEvent):
        while not isinstance(inner := next(stream), events.CollectionEndEvent):
            node.children.append(_node(inner, stream))
        if isinstance(event, events.MappingStartEvent):
            for key, value in zip(node.children[::2], node.children[1::2], strict=True):
                if value.start == value.end:  # a missing value is reported where the next key begins
                    value.start = value.end = (key.end[0], key.end[1] + len(":"))
        node.end = _position(inner.end_mark) if event.flow_style else node.children[-1].end
    return node


def _position(mark: Any) -> Position:
    return mark.line, mark.column


class _Editor:
    def __init__(self, text: str, file: str) -> None:
        self.text, self.file = text, file
        self.line_starts = [0, *(at + 1 for at, character in enumerate(text) if character in "\n\x85\u2028\u2029")]
        self.edits: list[tuple[int, int, str]] = []

    def result(self) -> str:
        pieces, done = [], 0
        for start, end, new in sorted(self.edits, key=lambda edit: edit[0]):  # at one place, the inner edit is first
            pieces += [self.text[done:start], new]
            done = end
        return "".join([*pieces, self.text[done:]])

    def add(self, node: _Node, addition: Any, path: tuple[str, ...]) -> None:
        if not isinstance(addition, dict | list):
            return
        if node.event.anchor or any(getattr(key.event, "value", "") == "<<" for key in node.children[::2]):
            self._refuse_shared(node, addition, path)
        if isinstance(node.event, events.MappingStartEvent):
            self._add_entries(node, _as_mapping(addition), path)
        elif isinstance(node.event, events.SequenceStartEvent):
            self._add_items(node, addition)
        elif node.is_blank:
            space = " " if node.start == node.end else ""
            self._replace(node.start, node.end, space + inline(addition))
        else:  # one name stands for a list of one
            name = node.event.value
            whole = {name: name} | addition if isinstance(addition, dict) else [*dict.fromkeys([name, *addition])]
            self._replace(node.start, node.end, inline(whole))

    def _refuse_shared(self, node: _Node, addition: Any, path: tuple[str, ...]) -> None:
        """A plain column beside `<<` is safe. Anything else would hide what is merged, or reach other tables."""
        if not node.event.anchor and path[-1:] == ("columns",):
            return
        raise UserError(
            f"{self.file}:{node.start[0] + 1}: '{'.'.join(path)}' is shared through a YAML anchor, so adding to it "
            f"would change other places too. Nothing was written. Write it out, or add this by hand: {inline(addition)}"
        )

    def _add_entries(self, node: _Node, addition: dict[str, Any], path: tuple[str, ...]) -> None:
        keys, values = node.children[::2], node.children[1::2]
        present = {getattr(key.event, "value", None): value for key, value in zip(keys, values, strict=True)}
        for name, value in addition.items():
            if name not in present:
                continue
            if present[name].is_blank and isinstance(value, Block) and not node.event.flow_style:
                self._replace(present[name].start, present[name].end, "")
                self._append_lines(present[name], lines_of(value, keys[0].start[1] + 2))
            else:
                self.add(present[name], value, (*path, name))
        missing = {name: value for name, value in addition.items() if name not in present}
        if missing and node.event.flow_style:
            self._append_inline(node, inline_items(missing))
        elif missing:
            gap = [""] if not path or path[-1] == "tables" else []
            self._append_lines(node, gap + lines_of(missing, keys[0].start[1]))

    def _add_items(self, node: _Node, addition: dict[str, Any] | list[Any]) -> None:
        present = [getattr(item.event, "value", None) for item in node.children]
        missing = [item for item in addition if item not in present]
        if isinstance(addition, dict):
            self._turn_into_mapping(node, {name: addition[name] for name in missing})
        elif missing and node.event.flow_style:
            self._append_inline(node, inline_items(missing))
        elif missing:
            self._append_lines(node, [f"{' ' * node.start[1]}- {inline(item)}" for item in missing])

    def _turn_into_mapping(self, node: _Node, addition: dict[str, Any]) -> None:
        """A list of names has no room for a name that maps to something else."""
        if not addition:
            return
        is_flow, indent = node.event.flow_style, " " * (node.start[1] + 2)
        if is_flow:
            self._replace(node.start, (node.start[0], node.start[1] + 1), "{")
        for item in node.children:
            if not is_flow:
                self._replace((item.start[0], 0), item.start, indent)
            same = "{}" if isinstance(next(iter(addition.values())), dict) else scalar(item.event.value)
            self._replace(item.end, item.end, f": {same}")
        if is_flow:
            self._append_inline(node, inline_items(addition))
            self._replace((node.end[0], node.end[1] - 1), node.end, "}")
        else:
            self._append_lines(node, lines_of(addition, len(indent)))

    def _append_inline(self, node: _Node, items: list[str]) -> None:
        after = node.children[-1].end if node.children else (node.end[0], node.end[1] - 1)
        comma = ", " if node.children else ""
        self._replace(after, after, comma + ", ".join(items))

    def _append_lines(self, node: _Node, lines: list[str]) -> None:
        line, column = node.end
        below = (line + bool(column), 0)  # a block scalar ends at the start of the next line
        self._replace(below, below, "".join(f"{text}\n" for text in lines))

    def _replace(self, start: Position, end: Position, new: str) -> None:
        self.edits.append((self.line_starts[start[0]] + start[1], self.line_starts[end[0]] + end[1], new))


def _as_mapping(addition: dict[str, Any] | list[str]) -> dict[str, Any]:
    return addition if isinstance(addition, dict) else {name: name for name in addition}
