"""Fills the model's dataclasses from YAML nodes, reporting every mismatch and going on."""

import dataclasses
import types
from datetime import UTC, datetime
from functools import cache
from typing import Any, Literal, Union, cast, get_args, get_origin, get_type_hints

import yaml

from vaultdbt.model.document import Entries, Items, Node, Text, is_blank
from vaultdbt.problems import Problems, guess

_INVALID = object()
_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def key(doc: str, default: Any = None, *, required: bool = False, keeps_blank: bool = False) -> Any:
    """Declares a YAML key. A callable default is called for each object.

    A blank value counts as none given. With `keeps_blank`, it is an empty section.
    """
    metadata = {"doc": doc, "required": required, "keeps_blank": keeps_blank}
    if callable(default):
        return dataclasses.field(default_factory=default, metadata=metadata)
    return dataclasses.field(default=default, metadata=metadata)


@cache
def keys_of(section: type) -> dict[str, tuple[dataclasses.Field[Any], Any]]:
    """Each YAML key of a dataclass, with its field and type. A trailing underscore only dodges a Python keyword."""
    hints = get_type_hints(section)
    return {field.name.rstrip("_"): (field, hints[field.name]) for field in dataclasses.fields(section)}


@cache
def options_of(hint: Any) -> tuple[Any, ...]:
    is_union = get_origin(hint) in (Union, types.UnionType)
    return tuple(option for option in get_args(hint) if option is not type(None)) if is_union else (hint,)


def accepts_one_text(hint: Any) -> bool:
    """Where a list of texts is expected, a single one needs no brackets."""
    first = options_of(hint)[0]
    return get_origin(first) is list and _shape(options_of(get_args(first)[0])[0]) is Text


def decode[T](section: type[T], node: Node, problems: Problems) -> T:
    value = _decode(section, node, "the model", problems)
    return section() if value is _INVALID else cast(T, value)


def _decode(hint: Any, node: Node, what: str, problems: Problems) -> Any:
    if hint is Any:
        return _plain(node)
    options = options_of(hint)
    if is_blank(node) and not (node and hint is str) and (shape := _shape(options[0])) is not Text:
        place, node = node.place, shape()
        node.place = place
    for option in options:
        if isinstance(node, _shape(option)):
            value = _scalar(option, node) if isinstance(node, Text) else _collection(option, node, what, problems)
            if value is not _INVALID:
                return value
    if isinstance(node, Text) and accepts_one_text(hint):
        return _collection(options[0], Items([node]), what, problems)
    words = [word for option in options if get_origin(option) is Literal for word in get_args(option)]
    found = f"'{node}'" if isinstance(node, Text) else "a list" if isinstance(node, Items) else "a mapping"
    meant, advice = guess(node, words) if isinstance(node, Text) else (None, "")
    expected = " or ".join(_describe(option) for option in options)
    problems.add(node, f"{what} must be {expected}, not {found}.{advice if meant else ''}")
    return _INVALID


@cache
def _shape(option: Any) -> type[Any]:
    if get_origin(option) is list:
        return Items
    return Entries if get_origin(option) is dict or dataclasses.is_dataclass(option) else Text


def _scalar(option: Any, text: Text) -> Any:
    try:
        if option is bool:
            return _TRUTH[text.lower()]
        if option is int:
            return int(text)
        if option is datetime:
            moment = datetime.fromisoformat(text)
            return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except KeyError, ValueError, OverflowError:
        return _INVALID
    return text if option is str or text in get_args(option) else _INVALID


def _collection(option: Any, node: Items | Entries, what: str, problems: Problems) -> Any:
    if isinstance(node, Items):
        items = (_decode(get_args(option)[0], item, f"each item of {what}", problems) for item in node)
        return [item for item in items if item is not _INVALID]
    if get_origin(option) is dict:
        key_hint, value_hint = get_args(option)
        entries = {
            name: _decode(value_hint, value, f"'{name}'", problems)
            for name, value in node.items()
            if _decode(key_hint, name, f"a key of {what}", problems) is not _INVALID
        }
        return {name: value for name, value in entries.items() if value is not _INVALID}
    return _section(option, node, what, problems)


def _section(section: type, node: Entries, what: str, problems: Problems) -> Any:
    known = keys_of(section)
    values = {}
    misspelt: set[str] = set()
    for name, child in node.items():
        if name not in known:
            meant, advice = guess(name, known)
            problems.add(name, f"unknown key '{name}' in {what}.{advice}")
            if meant:
                misspelt.add(meant)
                # Reading it as what was meant keeps one slip from causing a train of errors.
                if meant not in node and (value := _decode(known[meant][1], child, what, Problems())) is not _INVALID:
                    values[known[meant][0].name] = value
        elif is_blank(child) and not known[name][0].metadata["keeps_blank"]:
            continue
        elif (value := _decode(known[name][1], child, f"'{name}'", problems)) is not _INVALID:
            values[known[name][0].name] = value
    for name_needed, (field, _) in known.items():
        given = node.get(cast(Text, name_needed))
        empty = given is None or is_blank(given) or not given
        if field.metadata["required"] and empty and name_needed not in misspelt:
            problems.add(node, f"{what} needs '{name_needed}': {field.metadata['doc']}")
    decoded = section(**values)
    decoded.place = node.place
    return decoded


def _describe(option: Any) -> str:
    if get_origin(option) is Literal:
        return ", ".join(f"'{word}'" for word in get_args(option))
    names = {bool: "true or false", int: "a whole number", datetime: "a date like 2026-01-31", str: "a text"}
    return names.get(option) or ("a list" if _shape(option) is Items else "a mapping")


def _plain(node: Node) -> Any:
    """Settings that pass through to dbt keep their YAML types."""
    if isinstance(node, Entries):
        return {str(name): _plain(value) for name, value in node.items()}
    if isinstance(node, Items):
        return [_plain(item) for item in node]
    if not node.quoted and node.replace(".", "", 1).removeprefix("-").isalnum():
        typed = yaml.safe_load(str(node))
        return typed if typed is None or isinstance(typed, int | float) else str(node)
    return None if is_blank(node) else str(node)
