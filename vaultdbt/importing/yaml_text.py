"""Writes YAML as a person would: on one line where it fits, and with quotes only where they are needed."""

import json
import re
from typing import Any

WIDTH = 120
_BARE = re.compile(r"(?!(?:null|true|false|yes|no|on|off|y|n)$)[a-z_][\w./]*(?: [a-z][\w.]*)*", re.I | re.A)


class Block(dict[str, Any]):
    """A mapping that always takes a line for each entry."""

    def __init__(self, entries: Any = (), comment: str = "") -> None:
        super().__init__(entries)
        self.comment = comment


def scalar(value: str | int) -> str:
    if not isinstance(value, str):
        return json.dumps(value)
    if _BARE.fullmatch(value):
        return value
    # No SQL can carry a NUL or half a surrogate pair.
    text = json.dumps(re.sub("[\x00\ud800-\udfff]", "\ufffd", value), ensure_ascii=False)
    return "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in text)


def inline(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(inline_items(value)) + "}"
    return "[" + ", ".join(inline_items(value)) + "]" if isinstance(value, list) else scalar(value)


def inline_items(value: dict[str, Any] | list[Any]) -> list[str]:
    if isinstance(value, list):
        return [inline(item) for item in value]
    return [f"{scalar(name)}: {inline(item)}" for name, item in value.items()]


def lines_of(entries: dict[str, Any], indent: int = 0) -> list[str]:
    lines: list[str] = []
    for name, value in entries.items():
        head = f"{' ' * indent}{scalar(name)}:"
        if isinstance(value, Block) and value:
            if lines and (not indent or "columns" in value):  # sections and tables stand apart
                lines.append("")
            lines += [f"{head}  # {value.comment}" if value.comment else head, *lines_of(value, indent + 2)]
        elif len(line := f"{head} {inline(value)}") <= WIDTH or not isinstance(value, dict | list):
            lines.append(line)
        elif isinstance(value, dict):
            lines += [head, *lines_of(value, indent + 2)]
        else:
            lines += _wrapped(f"{head} [", inline_items(value))
    return lines


def _wrapped(head: str, items: list[str]) -> list[str]:
    lines = [head + items[0]]
    for item in items[1:]:
        lines[-1] += ","
        if len(lines[-1]) + len(item) + 2 > WIDTH:
            lines.append(" " * len(head) + item)
        else:
            lines[-1] += f" {item}"
    return [*lines[:-1], lines[-1] + "]"]
