"""Completes a description that lacks types, from another description of the same tables."""

from collections.abc import Callable
from dataclasses import replace

from vaultdbt.importing.schema import Schema, SourceTable, lower

# Gives the description that should have this table of this catalog.
TypeSource = Callable[[str | None, SourceTable], Schema]
TARGET_SCHEMA = "<target>"  # in the name of a schema that is asked for, stands for that of the dbt target


def complete(tables: dict[SourceTable, str | None], types: TypeSource | None, notes: list[str]) -> None:
    """Adds types, and the columns and keys that the tables' own description left out. Each comes with its catalog."""
    if not types:
        return
    described = {table: types(catalog, table) for table, catalog in tables.items()}
    found = {table: schema.find(table.name, near=table.schema) for table, schema in described.items()}
    ours = {known: table for table, known in found.items()}
    for table, known in found.items():
        if not known:
            notes.append(f"{table.name}: not found where the types were to come from.")
            continue
        _add_columns(table, known)
        if table.primary_key and known.primary_key and {*lower(table.primary_key)} != {*lower(known.primary_key)}:
            other = f"({', '.join(known.primary_key)}), its primary key where the types come from"
            notes.append(f"{table.name}: its key is ({', '.join(table.primary_key)}), and not {other}.")
        table.primary_key = table.primary_key or known.primary_key
        table.unique_keys += known.unique_keys
        table.description = table.description or known.description
        stated = [lower(key.columns) for key in table.foreign_keys]
        for key in (key for key in known.foreign_keys if lower(key.columns) not in stated):
            # A dump names the parent's schema in its own database, which is not where the parent has landed.
            parent = described[table].find(key.parent, key.parent_schema, known.schema)
            table.foreign_keys.append(
                replace(key, parent_schema=ours[parent].schema) if parent and parent in ours else key
            )


def _add_columns(table: SourceTable, known: SourceTable) -> None:
    for theirs in known.columns:
        if own := table.column(theirs.name):
            own.type, own.description = own.type or theirs.type, own.description or theirs.description
            own.required |= theirs.required
        else:
            table.columns.append(replace(theirs))
