"""Decides which columns may show their values. What cannot be traced counts as personal."""

import re
from collections.abc import Mapping

from vaultdbt.resolve.lineage import UNKNOWN, Field, fields_of, lineage_of, reachable, reversed_lineage
from vaultdbt.resolve.personal import personal_fields
from vaultdbt.resolve.tables import Query, Stage, Table, Vault

# For each model, all that dbt builds it from: vault tables by name, anything else by its full relation name.
Ancestors = Mapping[str, set[str]]


class Privacy:
    def __init__(self, vault: Vault, ancestors: Ancestors) -> None:
        self._vault, self._ancestors = vault, ancestors
        self._lineage = lineage_of(vault)
        self._outputs = reversed_lineage(self._lineage)
        self._counts_only: set[str] = set()
        personal = personal_fields(vault, self._lineage)
        # A retired column has left the model, and its mark with it.
        retired = {Field(t.name, c.name) for t in vault.tables.values() for c in t.columns if c.retired}
        self._withheld = personal | reachable(retired, self._outputs)
        if retired or any(column.personal for table in vault.tables.values() for column in table.columns):
            self._withhold_untraced({field.table for field in personal})

    def shows(self, table: Table, column: str) -> bool:
        return table.name not in self._counts_only and Field(table.name, column) not in self._withheld

    def shows_rows(self, table: Table) -> bool:
        if not table.columns:
            return table.name not in self._counts_only
        return any(self.shows(table, column.name) for column in table.columns)

    def _withhold_untraced(self, with_personal: set[str]) -> None:
        tables = self._vault.tables
        # An origin is a live source column, a quoted key prefix, or else of a retired table, whose lineage is gone.
        live = {o for stage in tables.values() if isinstance(stage, Stage) for c in stage.columns for o in c.origins}
        untraced = {UNKNOWN} | {
            Field(table.name, column.name)
            for table in tables.values()
            for column in table.columns
            if column.personal or any(origin not in live and origin[0] != "'" for origin in column.origins)
        }
        readers = [table for table in tables.values() if isinstance(table, Stage | Query)]
        outside = {
            reader.name: self._read_from_outside(reader)
            for reader in readers
            if isinstance(reader, Stage) and reader.name in with_personal
        }
        while True:
            self._withheld |= reachable(untraced, self._outputs)
            holders = self._counts_only | {field.table for field in self._withheld}
            exposed = [r for r in readers if r.name not in self._counts_only and self._exposes(r, holders, outside)]
            if not exposed:
                return
            self._counts_only.update(reader.name for reader in exposed)
            untraced = {field for reader in exposed for field in fields_of(reader)}

    def _read_from_outside(self, stage: Stage) -> set[str]:
        """The sources, seeds and user's models behind a stage, but for those that it reaches through the vault."""
        ancestors = self._ancestors.get(stage.name, set())
        inside = ancestors & self._vault.tables.keys()
        return ancestors.difference(inside, *(self._ancestors[name] for name in inside))

    def _exposes(self, reader: Stage | Query, holders: set[str], outside: Ancestors) -> bool:
        """Whether any of its columns might hold personal data that its own marks do not announce."""
        sql = reader.sql if isinstance(reader, Query) else reader.origin.sql or ""
        by_itself = bool(sql) and any(column.personal for column in reader.columns)
        if isinstance(reader, Stage) and reader.where:  # a filter tells what its rows have in common
            hidden = [found.source_name for found in reader.inputs if not self.shows(reader, found.name)]
            by_itself |= _mentions(reader.where, hidden)
        others = holders.union(*(read for name, read in outside.items() if name != reader.name)) - {reader.name, ""}
        # SQL can also name a table without telling dbt.
        last_names = [re.sub(r"[\"`']", "", name).rpartition(".")[2] for name in others] if sql else []
        return by_itself or bool(self._ancestors.get(reader.name, set()) & others) or _mentions(sql, last_names)


def _mentions(sql: str, names: list[str]) -> bool:
    text = sql.lower()
    return any(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text) for name in map(str.lower, names) if name in text)
