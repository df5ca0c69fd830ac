"""Reads dbt `sources`, and takes keys from their constraints and tests."""

import re
from collections.abc import Iterator
from pathlib import Path

from vaultdbt.importing.column_types import type_or_text
from vaultdbt.importing.proposal import some_of
from vaultdbt.importing.readers.dbt_folder import DbtFolder, Section, is_written_by_hand, read_yaml, section, sections
from vaultdbt.importing.readers.dbt_jinja import NotKnown
from vaultdbt.importing.schema import ForeignKey, Schema, SourceColumn, SourceTable
from vaultdbt.problems import UserError, did_you_mean

_NOT_SOURCES = {"target", "dbt_packages", "logs"}
_QUOTED = re.compile(r"""['"]([^'"]+)['"]""")
_COMBINATIONS = ("combination_of_columns", "column_list", "column_names")
_UNIQUE = ("unique", "unique_key", "unique_combination_of_columns", "expect_compound_columns_to_be_unique")
_READ = {
    *("name", "description", "identifier", "schema", "database", "catalog", "tables", "columns", "data_type"),
    *("loaded_at_field", "enabled", "config", "constraints", "tests", "data_tests"),
}


def read_dbt_sources(path: Path, wanted: str | None, dialect: str, source: str) -> Schema:
    found: dict[str, list[Section]] = {}
    unreadable = []
    for file in _yaml_files(path):
        try:
            for entry in sections(read_yaml(file), "sources"):
                found.setdefault(_text(entry, "name"), []).append(entry)
        except UserError as error:
            unreadable.append(str(error))
    if unreadable and not found:
        raise UserError("\n".join(unreadable))
    name = wanted or (next(iter(found)) if len(found) == 1 else source)
    if name not in found:
        if not found:
            raise UserError(f"{path} has no dbt source.")
        raise UserError(f"{path} has no dbt source {name!r}.{did_you_mean(name, found)} Pick one with --dbt-source.")
    schema = _Reader(name, dialect, DbtFolder.around(path)).read(found[name])
    schema.notes += [f"{cause}. A source there may be missing." for cause in unreadable]
    if others := [other for other in found if other != name]:
        schema.notes.append(f"Other dbt sources were not read: {', '.join(others)}. Import each with --dbt-source.")
    return schema


def _yaml_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    if (path / "dbt_project.yml").is_file():
        return DbtFolder(path).files(".yml", ".yaml")
    files = (file for file in path.rglob("*.y*ml") if file.suffix in (".yml", ".yaml") and is_written_by_hand(file))
    return sorted(f for f in files if not any(p in _NOT_SOURCES or p[0] == "." for p in f.relative_to(path).parts))


class _Reader:
    def __init__(self, name: str, dialect: str, folder: DbtFolder) -> None:
        self.name, self.dialect, self.folder = name, dialect, folder
        self.schema = Schema(in_warehouse=True)
        self.identifiers: dict[str, str] = {}
        self.left_out: set[str] = set()

    def read(self, entries: list[Section]) -> Schema:
        tables = [(entry, table) for entry in entries for table in sections(entry, "tables")]
        self.identifiers = {_text(t, "name"): self._constant(t, "identifier") or _text(t, "name") for _, t in tables}
        self.schema.catalog = self._constant(entries[0], "database") or self._constant(entries[0], "catalog") or None
        disabled = []
        for entry, listed in tables:
            if not _text(listed, "name"):
                raise UserError(f"A table of the dbt source '{self.name}' needs a name.")
            holders = [listed, section(listed, "config"), entry, section(entry, "config")]
            self.left_out.update(str(key) for holder in holders for key in holder if holder[key] and key not in _READ)
            table = SourceTable(self.identifiers[_text(listed, "name")], self._constant(entry, "schema") or self.name)
            table.may_have_key = True
            if self._constant(_first_with(holders, "enabled"), "enabled").lower() == "false":
                disabled.append(table)
            table.description = self.folder.description(listed.get("description"))
            table.loaded_at = self._constant(_first_with(holders, "loaded_at_field"), "loaded_at_field") or None
            self._read_table(self.schema.add(table), listed)
        # A package may disable a whole source until its user switches it on. Naming it here does that.
        for table in disabled if len(disabled) < len(tables) else []:
            self.schema.remove(table)
            self.schema.notes.append(f"{table.name}: skipped, as the dbt project disables it.")
        self.schema.description = self.folder.description(entries[0].get("description"))
        if self.left_out:
            self.schema.notes.append(
                f"These settings and tests are not carried over: {', '.join(sorted(self.left_out))}."
            )
        if names := sorted(self.folder.sandbox.read_vars):
            self.schema.notes.append(f"The vars {some_of(names)} were taken as the project has them now.")
        return self.schema

    def _constant(self, holder: Section, key: str) -> str:
        try:
            return self.folder.value(holder.get(key))
        except NotKnown as cause:
            if "target.database" not in str(holder[key]):  # which is the model's default too
                self.schema.notes.append(f"{_text(holder, 'name') or self.name}: '{key}' is Jinja, and {cause}.")
            return ""

    def _read_table(self, table: SourceTable, listed: Section) -> None:
        for entry in sections(listed, "columns"):
            name, written = _text(entry, "name"), _text(entry, "data_type")
            type_ = type_or_text(written, self.dialect, f"{table.name}.{name}", self.schema.notes) if written else None
            if earlier := table.column(name):
                earlier.type = earlier.type or type_
            else:
                table.columns.append(SourceColumn(name, type_, self.folder.description(entry.get("description"))))
            self.left_out.update(map(str, {*entry, *section(entry, "config")} - _READ))
            for kind, arguments in _rules(entry):
                self._apply(table, kind, arguments, (name,))
        for kind, arguments in _rules(listed):
            columns = next(filter(None, (_texts(arguments, key) for key in ("columns", *_COMBINATIONS))), ())
            self._apply(table, kind, arguments, columns or _texts(arguments, "column_name"))
        if table.loaded_at and not table.column(table.loaded_at) and table.loaded_at.isidentifier():
            table.columns.append(SourceColumn(table.loaded_at, None))
        elif table.loaded_at and not table.column(table.loaded_at):
            self.schema.notes.append(f"{table.name}: its loaded_at_field is SQL. Derive `loaded_at` from it.")
        required = [key for key in table.unique_keys if all(c.required for c in table.columns if c.name in key)]
        table.primary_key = table.primary_key or next(iter(required), ())

    def _apply(self, table: SourceTable, kind: str, arguments: Section, columns: tuple[str, ...]) -> None:
        if columns and kind == "primary_key":
            table.primary_key += columns
        elif columns and kind in _UNIQUE:
            table.unique_keys.append(columns)
        elif columns and kind == "not_null" and (column := table.column(columns[0])):
            column.required = True
        elif columns and kind in ("foreign_key", "relationships"):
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
        else:
            self.left_out.add(kind)
            table.may_have_key &= not kind.startswith("unique")


def tests_of(holder: Section) -> Iterator[tuple[str, Section]]:
    """Each data test's name, without its package, and its arguments."""
    for test in [test for key in ("tests", "data_tests") if isinstance(holder.get(key), list) for test in holder[key]]:
        if isinstance(test, str):
            yield test.rpartition(".")[2], {}
        elif isinstance(test, dict) and test:
            name, body = (test["test_name"], test) if "test_name" in test else next(iter(test.items()))
            yield str(name).rpartition(".")[2], body | section(body, "arguments") if isinstance(body, dict) else {}


def _rules(holder: Section) -> Iterator[tuple[str, Section]]:
    """Each constraint and test, with its arguments. A test of only some rows says nothing about keys."""
    for constraint in sections(holder, "constraints"):
        yield _text(constraint, "type"), constraint
    for name, arguments in tests_of(holder):
        is_partial = name != "relationships" and ("where" in arguments or "where" in section(arguments, "config"))
        yield f"{name} with `where`" if is_partial else name, arguments


def _first_with(holders: list[Section], key: str) -> Section:
    """A table's own setting wins, even a null."""
    return next((holder for holder in holders if key in holder), {})


def _text(holder: Section, key: str) -> str:
    value = holder.get(key)
    return "" if value is None or isinstance(value, dict | list) else str(value)


def _texts(holder: Section, key: str) -> tuple[str, ...]:
    listed = holder[key] if isinstance(holder.get(key), list) else [_text(holder, key)]
    return tuple(item for item in listed if item and isinstance(item, str))
