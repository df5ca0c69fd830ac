"""What every part of the resolver shares: the model, its settings, the errors, and the tables so far."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from vaultdbt.model import spec
from vaultdbt.model.settings import Layer
from vaultdbt.model.types import canonical_type
from vaultdbt.problems import Problems, place_of
from vaultdbt.resolve.names import WORKING_COLUMN, Namer, check_column_name, check_object_name
from vaultdbt.resolve.properties import dbt_properties
from vaultdbt.resolve.recipes import recipe_for
from vaultdbt.resolve.tables import Column, Constraint, Input, Table

MAX_TABLES = 20_000
MAX_COLUMNS = 2_000
_OWN_TABLES = ("vault_ledger", "vault_erasures", "vault_rows_read", "vault_withdrawn_rows")
# what it is for, its columns, the parent table, the parent's columns
ForeignKey = tuple[str, tuple[str, ...], str, tuple[str, ...]]
_AUDIT = {
    "load_date": ("timestamp", "When the row reached the warehouse."),
    "record_source": ("string", "Where the row came from."),
    "is_deleted": ("boolean", "True from the moment that the key or relationship ended."),
    "member_no": ("int", "The row's number within its set."),
    "snapshot_date": ("timestamp", "The moment that the row describes."),
    "snapshot_end": ("timestamp", "When the row stops holding (exclusive)."),
    "valid_from": ("timestamp", "When the version begins."),
    "valid_to": ("timestamp", "When the version ends (exclusive); 9999-12-31 for the last."),
    "is_current": ("boolean", "True for a key's last version."),
}


class Context:
    def __init__(self, model: spec.Model, problems: Problems) -> None:
        self.model, self.problems = model, problems
        self.settings = model.settings
        self.naming = model.settings.naming
        self.namer = Namer(self.naming, problems)
        self.recipe = recipe_for(model.settings)
        self.tables: dict[str, Table] = {}
        self.written_at: dict[str, str] = {}  # table name: the word in the model that it comes from
        self._types: dict[str, str] = {}
        self._role_keys = {name: hub.hash_key for name, hub in model.hubs.items()}
        for name, link in model.links.items():
            self._role_keys |= {name: link.hash_key, **link.role_keys}
        personal_data = model.settings.personal_data
        personal_data.masks = {self.type_of(type_): function for type_, function in personal_data.masks.items()}

    def type_of(self, written: str) -> str:
        if written and written not in self._types:
            try:
                self._types[written] = canonical_type(written)
            except ValueError as error:
                self.problems.add(written, str(error))
        return self._types.get(written, "string")

    def role_key(self, name: str) -> str:
        """The column for the hash key of a hub, role or link, in any table but its own and its satellites'."""
        return self.namer.given(self._role_keys.get(name), self.naming.role_key, name=name)

    def table_name(self, pattern: str, name: str, what: str, section: spec.Built) -> str:
        check_object_name(name, what, self.problems)
        if section.group:
            check_object_name(section.group, "group", self.problems)
        return self.namer.table(pattern, name=name, group=section.group)

    def audit(self, *which: str) -> list[Column]:
        return [Column(getattr(self.naming, w), _AUDIT[w][0], "audit", _AUDIT[w][1], required=True) for w in which]

    def hash_column(self, name: str, description: str, origins: Iterable[str] = ()) -> Column:
        return Column(name, self.recipe.hash_type, "hash_key", description, tuple(origins), True, ghost="zero")

    def surrogate_key(self, name: str) -> str:
        return self.namer.column(self.naming.surrogate_key, name=name)

    def derived_columns(self, section: spec.Mart) -> list[Column]:
        notes = section.derived.items()
        return [Column(n, self.type_of(d.type), description=d.description, personal=d.personal) for n, d in notes]

    def derived_inputs(self, section: spec.Mart) -> tuple[Input, ...]:
        return tuple(Input(name, name, self.type_of(note.type), note.sql) for name, note in section.derived.items())

    def common(self, section: spec.Built, layer: Layer, description: str) -> dict[str, Any]:
        """The fields that every table takes from its section of the model."""
        given = [*self.settings.config.get(layer, {}).items(), *section.config.items()]
        fields: dict[str, Any] = {
            "layer": layer,
            "description": section.description or description,
            "config": {name.lstrip("+"): value for name, value in given},  # dbt_project.yml spells them with a plus
        }
        fields |= dbt_properties(section, fields["config"], self.problems)
        if isinstance(section, spec.Constrained):
            fields["rely"] = self._wants(section, "rely", False)
        if isinstance(section, spec.Mart | spec.Query):
            fields["materialized"] = "vault_rebuilt" if section.stage == "cached" else "vault_view"
        if not isinstance(section, spec.Stored):
            return fields
        if section.renamed_from:
            check_object_name(section.renamed_from, "former table", self.problems)
        former = section.renamed_from.lower() if section.renamed_from else None
        fields |= {"materialized": "vault_table", "renamed_from": former}
        if isinstance(section, spec.Keyed | spec.Link | spec.Satellite) and section.take_over:
            fields["take_over"] = spec.TakeOver() if section.take_over is True else section.take_over
        return fields

    def constraints(
        self,
        table: str,
        section: spec.Constrained,
        primary: Iterable[str],
        unique: Iterable[str] = (),
        foreign: Iterable[ForeignKey] = (),
    ) -> tuple[Constraint, ...]:
        keys = [Constraint("primary_key", self.namer.table(self.naming.primary_key, model=table), tuple(primary))]
        if unique and self._wants(section, "unique_keys", True):
            keys.append(Constraint("unique", self.namer.table(self.naming.unique_key, model=table), tuple(unique)))
        if self._wants(section, "foreign_keys", True):
            for what, columns, parent, parent_columns in foreign:
                name = self.namer.table(self.naming.foreign_key, model=table, name=what)
                keys.append(Constraint("foreign_key", name, columns, parent, parent_columns))
        return tuple(keys)

    def _wants(self, section: spec.Constrained, switch: str, default: bool) -> bool:
        choices = (getattr(section.constraints, switch), getattr(self.settings.constraints, switch), default)
        return next(bool(choice) for choice in choices if choice is not None)

    def add[T: Table](self, table: T, written: str) -> T:
        """Registers a table, after the checks that hold for all of them."""
        if table.name in self.tables and self.written_at[table.name].lower() != written.lower():
            other = self.written_at[table.name]
            self.problems.add(written, f"'{written}' and '{other}' ({place_of(other)}) both give '{table.name}'.")
        elif table.name in self.tables and self.tables[table.name].kind != table.kind:
            self.problems.add(written, f"'{written}' gives two different tables the name '{table.name}'.")
        if table.name in _OWN_TABLES:
            self.problems.add(written, f"the table name '{table.name}' is taken by vaultdbt.")
        if len(table.columns) > MAX_COLUMNS or len(self.tables) >= MAX_TABLES:
            self.problems.add(written, f"a model may have {MAX_TABLES:,} tables of {MAX_COLUMNS:,} columns at most.")
            self.problems.raise_any()
        if table.kind not in ("view", "stage"):  # those only repeat, or rename, what is checked elsewhere
            self._check_columns(table, written)
        keyed = set(table.primary_key)
        columns = tuple(replace(c, required=True) if c.name in keyed else c for c in table.columns)
        self.tables[table.name] = table = replace(table, columns=columns)
        self.written_at[table.name] = written
        return table

    def _check_columns(self, table: Table, written: str) -> None:
        seen: dict[str, Column] = {}
        for column in table.columns:
            check_column_name(column.name, self.problems)
            if WORKING_COLUMN.fullmatch(column.name):
                self.problems.add(column.name, f"the column name '{column.name}' is reserved. Store it under another.")
            if (other := seen.setdefault(column.name.lower(), column)) is not column:
                own, rival = (other, column) if column.purpose in ("audit", "hash_key") else (column, other)
                what = {"audit": "audit column", "hash_key": "hash key"}.get(rival.purpose, "column")
                self.problems.add(
                    own.name if hasattr(own.name, "place") else written,
                    f"column '{own.name}' of {table.name} collides with its {what} '{rival.name}'. "
                    f"Store it under another name, as in {{source_{own.name.lower()}: {own.name}}}.",
                )
