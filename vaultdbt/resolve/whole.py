"""Checks that need the whole vault: cycles, constraint names, and settings that name tables."""

from graphlib import CycleError, TopologicalSorter

from vaultdbt.resolve.context import Context
from vaultdbt.resolve.databricks import check_databricks_settings
from vaultdbt.resolve.names import check_object_name
from vaultdbt.resolve.tables import Loaded, Table

# These would undo the guarantees, or the generated model already sets them.
_OWN_CONFIG = ("materialized", "contract", "full_refresh", "incremental_strategy", "unique_key", "event_time")


def depends_on(table: Table) -> list[str]:
    """dbt also builds the parent of each foreign key first."""
    return [*table.reads, *(key.parent for key in table.constraints if key.parent)]


def check_whole(context: Context) -> None:
    _check_cycles(context)
    _check_ghost_values(context)
    for schema in context.settings.schemas.values():
        check_object_name(schema, "schema", context.problems)
    check_databricks_settings(context)
    owners: dict[str, str] = {}
    for table in context.tables.values():
        written = context.written_at[table.name]
        for position, key in enumerate(table.constraints):
            owner = f"{table.name} (key {position + 1})"
            if owners.setdefault(key.name, owner) != owner and not context.problems.found:
                context.problems.add(written, f"{owner} and {owners[key.name]} both get the constraint {key.name}.")
        for name in table.config:
            if name in _OWN_CONFIG:
                context.problems.add(written, f"dbt config '{name}' cannot be set for {table.name}: vaultdbt owns it.")
        if table.renamed_from in context.tables:
            context.problems.add(written, f"{table.name} is renamed from {table.renamed_from}, which still exists.")


def _check_cycles(context: Context) -> None:
    try:
        TopologicalSorter({name: depends_on(table) for name, table in context.tables.items()}).prepare()
    except CycleError as error:
        path = error.args[1][::-1]
        context.problems.add(context.written_at[path[0]], f"these models need each other: {' -> '.join(path)}.")


def _check_ghost_values(context: Context) -> None:
    known = {
        name: None
        for table in context.tables.values()
        if isinstance(table, Loaded) and context.settings.ghosts.values
        for column in [*table.names("key", "payload"), context.naming.record_source]
        for name in (column.lower(), f"{table.name}.{column.lower()}")
    }
    for name in context.settings.ghosts.values:
        if name.lower() not in known:
            context.problems.unknown(name, "a ghost value is set for unknown column", known)
