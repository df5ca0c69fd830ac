"""What the user says on the command line, and how it amends the description of the source."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from vaultdbt.importing.schema import ForeignKey, Schema, SourceTable, lower
from vaultdbt.model.settings import IntegrationKeys
from vaultdbt.problems import UserError, did_you_mean


@dataclass
class Choices:
    source: str
    catalog: str | None = None
    schema: str | None = None
    tables: tuple[str, ...] = ()  # patterns
    excluded: tuple[str, ...] = ()  # patterns
    keys: tuple[str, ...] = ()  # TABLE=COLUMN,...
    foreign_keys: tuple[str, ...] = ()  # TABLE.COLUMN,...=PARENT[.COLUMN,...]
    hubs: tuple[str, ...] = ()  # TABLE=HUB
    loaded_at: tuple[str, ...] = ()  # COLUMN or TABLE=COLUMN
    integration_keys: IntegrationKeys = field(default_factory=IntegrationKeys)

    def names(self, table: SourceTable) -> bool:
        return _matches(table, self.tables)

    def chosen_tables(self, schema: Schema) -> list[SourceTable]:
        tables = schema.tables
        for option, patterns in (("--table", self.tables), ("--exclude", self.excluded)):
            for pattern in patterns:
                if not any(_matches(table, [pattern]) for table in tables):
                    advice = did_you_mean(pattern, (table.name for table in tables))
                    raise UserError(f"{option} {pattern}: no table has such a name.{advice}")
        return [t for t in tables if (not self.tables or self.names(t)) and not _matches(t, self.excluded)]

    def business_keys(self, schema: Schema) -> dict[SourceTable, tuple[str, ...]]:
        flagged = {}
        for given in self.keys:
            table, columns = _assignment(schema, "--key", given, "TABLE=COLUMN,...")
            flagged[table] = _columns(table, columns.split(","), f"--key {given}")
        return flagged

    def hub_names(self, schema: Schema) -> dict[SourceTable, str]:
        return dict(_assignment(schema, "--hub", given, "TABLE=HUB") for given in self.hubs)

    def amend(self, schema: Schema) -> None:
        for given in self.foreign_keys:
            self._add_foreign_key(schema, given)
        for given in sorted(self.loaded_at, key=lambda given: "=" in given):  # a table's own goes last, and wins
            if "=" in given:
                table, name = _assignment(schema, "--loaded-at", given, "COLUMN or TABLE=COLUMN")
                table.loaded_at = _columns(table, [name], f"--loaded-at {given}")[0]
                continue
            having = {table: column.name for table in schema.tables if (column := table.column(given))}
            if not having:
                known = (column.name for table in schema.tables for column in table.columns)
                raise UserError(f"--loaded-at {given}: no table has such a column.{did_you_mean(given, known)}")
            for table, name in having.items():
                table.loaded_at = name

    def _add_foreign_key(self, schema: Schema, given: str) -> None:
        asked_by = f"--foreign-key {given}"
        child_part, _, parent_part = given.partition("=")
        child_name, _, columns = child_part.rpartition(".")
        if not (child_name and columns and parent_part):
            raise UserError(f"{asked_by}: write it as TABLE.COLUMN,...=PARENT.")
        child = _table(schema, child_name, asked_by)
        parent_name, _, parent_columns = parent_part.rpartition(".")
        if _found(schema, parent_part) or not parent_name:
            parent = _table(schema, parent_part, asked_by)
            target = self.business_keys(schema).get(parent, ())
        else:
            parent = _table(schema, parent_name, asked_by)
            target = _columns(parent, parent_columns.split(","), asked_by)
        key = ForeignKey(_columns(child, columns.split(","), asked_by), parent.name, target, parent.schema)
        child.foreign_keys = [*(k for k in child.foreign_keys if lower(k.columns) != lower(key.columns)), key]


def _matches(table: SourceTable, patterns: Iterable[str]) -> bool:
    names = lower((table.name, table.full_name))
    return any(name == pattern or fnmatchcase(name, pattern) for pattern in lower(patterns) for name in names)


def _assignment(schema: Schema, option: str, given: str, form: str) -> tuple[SourceTable, str]:
    name, _, value = given.partition("=")
    if not name.strip() or not value.strip():
        raise UserError(f"{option} {given}: write it as {form}.")
    return _table(schema, name.strip(), f"{option} {given}"), value.strip()


def _found(schema: Schema, name: str) -> SourceTable | None:
    schema_name, _, short_name = name.rpartition(".")
    table = schema.find(name) or schema.find(short_name, schema_name)
    return table if table and name.lower() in lower((table.name, table.full_name)) else None


def _table(schema: Schema, name: str, asked_by: str) -> SourceTable:
    if table := _found(schema, name):
        return table
    advice = did_you_mean(name, (table.full_name for table in schema.tables))
    raise UserError(f"{asked_by}: '{name}' does not name one table.{advice}")


def _columns(table: SourceTable, names: list[str], asked_by: str) -> tuple[str, ...]:
    names = [name.strip() for name in names]
    for name in names:
        if not table.column(name):
            advice = did_you_mean(name, (column.name for column in table.columns))
            raise UserError(f"{asked_by}: {table.name} has no column '{name}'.{advice}")
    return tuple(dict.fromkeys(table.spelt(names)))
