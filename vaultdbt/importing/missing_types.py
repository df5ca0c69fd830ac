"""Completes a description that lacks types, from another description of the same tables."""

from collections.abc import Callable

from vaultdbt.importing.schema import Schema, SourceTable

# Gives the description that should have this table of this catalog.
TypeSource = Callable[[str | None, SourceTable], Schema]


def complete(table: SourceTable, catalog: str | None, types: TypeSource | None, notes: list[str]) -> None:
    """Adds types, and the columns and keys that the table's own description left out."""
    if not types:
        return
    known = types(catalog, table).find(table.name, near=table.schema)
    if not known:
        notes.append(f"{table.name}: not found where the types were to come from.")
        return
    for theirs in known.columns:
        if own := table.column(theirs.name):
            own.type, own.description = own.type or theirs.type, own.description or theirs.description
            own.required |= theirs.required
        else:
            table.columns.append(theirs)
    table.primary_key = table.primary_key or known.primary_key
    table.foreign_keys = table.foreign_keys or known.foreign_keys
