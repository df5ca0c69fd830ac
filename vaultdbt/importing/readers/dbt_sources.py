"""Reads dbt `sources`, and takes keys from their constraints and tests."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from vaultdbt.importing.column_types import type_or_text
from vaultdbt.importing.schema import ForeignKey, Schema, SourceColumn, SourceTable
from vaultdbt.model.document import Entries, Items, Text, is_blank, read_document
from vaultdbt.problems import Problems, UserError, did_you_mean, place_of

_NOT_SOURCES = {"target", "dbt_packages", "vault", "logs"}
_QUOTED = re.compile(r"""['"]([^'"]+)['"]""")
_COMBINATIONS = ("combination_of_columns", "column_list", "column_names")


def read_dbt_sources(path: Path, wanted: str | None, dialect: str, source: str, project: Path) -> Schema:
    found: dict[str, list[Entries]] = {}
    problems = Problems()
    for file in _yaml_files(path):
        for entry in _mappings(read_document(file, str(file), problems), "sources"):
            found.setdefault(_text(entry, "name"), []).append(entry)
    if problems.found and not (found and path.is_dir()):
        raise UserError("\n".join(map(str, problems.found)))
    name = wanted or (next(iter(found)) if len(found) == 1 else source)
    if name not in found:
        if not found:
            raise UserError(f"{path} has no dbt source.")
        raise UserError(f"{path} has no dbt source {name!r}.{did_you_mean(name, found)} Pick one with --dbt-source.")
    if name == source and Path(place_of(found[name][0]).file).resolve().is_relative_to((project / "models").resolve()):
        raise UserError(
            f"The vault declares its own dbt sources, and this project already has one called '{name}'. "
            f"Use another name, as in --source {name}_raw --dbt-source {name}."
        )
    schema = _Reader(name, dialect).read(found[name])
    schema.notes += [f"{problem} A source there may be missing." for problem in problems.found]
    return schema


def _yaml_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = (file for file in path.rglob("*.y*ml") if file.suffix in (".yml", ".yaml"))
    return sorted(f for f in files if not any(p in _NOT_SOURCES or p[0] == "." for p in f.relative_to(path).parts))


class _Reader:
    def __init__(self, name: str, dialect: str) -> None:
        self.name, self.dialect, self.schema = name, dialect, Schema(in_warehouse=True)
        self.identifiers: dict[str, str] = {}

    def read(self, entries: list[Entries]) -> Schema:
        tables = [(entry, table) for entry in entries for table in _mappings(entry, "tables")]
        self.identifiers = {_text(t, "name"): self._constant(t, "identifier") or _text(t, "name") for _, t in tables}
        homes = {id(entry): self._constant(entry, "schema") or self.name for entry in entries}
        self.schema.catalog = self._constant(entries[0], "database") or self._constant(entries[0], "catalog") or None
        for entry, section in tables:
            if not _text(section, "name"):
                raise UserError(f"{section.place}: a source table needs a name.")
            table = SourceTable(self.identifiers[_text(section, "name")], homes[id(entry)])
            table.description = _text(section, "description")
            holders = (section, section.get(Text("config")), entry, entry.get(Text("config")))
            table.loaded_at = next(filter(None, (_text(holder, "loaded_at_field") for holder in holders)), None)
            self._read_table(self.schema.add(table), section)
        return self.schema

    def _constant(self, section: Entries, key: str) -> str:
        text = _text(section, key)
        if "{{" not in text and "{%" not in text:
            return text
        self.schema.notes.append(f"{place_of(text)}: '{key}' is Jinja, which was not run. Set it in the model.")
        return ""

    def _read_table(self, table: SourceTable, section: Entries) -> None:
        for entry in _mappings(section, "columns"):
            name, written = _text(entry, "name"), _text(entry, "data_type")
            type_ = type_or_text(written, self.dialect, f"{table.name}.{name}", self.schema.notes) if written else None
            table.columns.append(SourceColumn(name, type_, _text(entry, "description")))
            for kind, arguments in _rules(entry):
                self._apply(table, kind, arguments, (name,))
        for kind, arguments in _rules(section):
            listed = next(filter(None, (_texts(arguments, key) for key in ("columns", *_COMBINATIONS))), ())
            self._apply(table, kind, arguments, listed or _texts(arguments, "column_name"))
        if table.loaded_at and not table.column(table.loaded_at) and table.loaded_at.isidentifier():
            table.columns.append(SourceColumn(table.loaded_at, "timestamp"))
        elif table.loaded_at and not table.column(table.loaded_at):
            self.schema.notes.append(f"{table.name}: its loaded_at_field is SQL. Derive `loaded_at` from it.")
        required = [key for key in table.unique_keys if all(c.required for c in table.columns if c.name in key)]
        table.primary_key = table.primary_key or next(iter(required), ())

    def _apply(self, table: SourceTable, kind: str, arguments: Any, columns: tuple[str, ...]) -> None:
        if not columns:
            return
        if kind == "primary_key":
            table.primary_key += columns
        elif kind in ("unique", "unique_key", "unique_combination_of_columns", "expect_compound_columns_to_be_unique"):
            table.unique_keys.append(columns)
        elif kind == "not_null" and (column := table.column(columns[0])):
            column.required = True
        elif kind in ("foreign_key", "relationships"):
            target = _text(arguments, "to") or _text(arguments, "expression")
            parent_columns = _texts(arguments, "to_columns") or _texts(arguments, "field")
            names = _QUOTED.findall(target)
            if "source(" in target and len(names) == 2 and names[0] == self.name:
                table.foreign_keys.append(ForeignKey(columns, self.identifiers.get(names[1], names[1]), parent_columns))
            elif written := re.fullmatch(r"(?:\w+\.)*(\w+) *\(([\w, ]+)\)", target):
                table.foreign_keys.append(ForeignKey(columns, written[1], tuple(re.findall(r"\w+", written[2]))))
            else:
                cause = f"{target} is no table of this source"
                self.schema.notes.append(f"{table.name}: no link for {', '.join(columns)}, as {cause}.")


def _rules(section: Entries) -> Iterator[tuple[str, Any]]:
    """Each constraint and test, with its arguments. A test of only some rows says nothing about keys."""
    for constraint in _mappings(section, "constraints"):
        yield _text(constraint, "type"), constraint
    for test in [*_items(section, "tests"), *_items(section, "data_tests")]:
        if isinstance(test, Text):
            yield test.rpartition(".")[2], None
        elif isinstance(test, Entries) and test:
            name, body = (_text(test, "test_name"), test) if "test_name" in test else next(iter(test.items()))
            arguments = {**body, **_mapping(body, "arguments")} if isinstance(body, Entries) else {}
            if name == "relationships" or not ("where" in arguments or "where" in _mapping(arguments, "config")):
                yield name.rpartition(".")[2], arguments


def _value(section: Any, key: str) -> Any:
    return section.get(key) if isinstance(section, dict) else None


def _text(section: Any, key: str) -> str:
    value = _value(section, key)
    return value if isinstance(value, Text) and not is_blank(value) else ""


def _items(section: Any, key: str) -> list[Any]:
    value = _value(section, key)
    return value if isinstance(value, Items) else []


def _mapping(section: Any, key: str) -> dict[Text, Any]:
    value = _value(section, key)
    return value if isinstance(value, Entries) else {}


def _mappings(section: Any, key: str) -> list[Entries]:
    return [item for item in _items(section, key) if isinstance(item, Entries)]


def _texts(section: Any, key: str) -> tuple[str, ...]:
    return tuple(item for item in _items(section, key) or [_text(section, key)] if item and isinstance(item, str))
