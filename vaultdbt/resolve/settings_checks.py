"""Checks the settings, once the tables that they apply to are known."""

from vaultdbt.resolve.context import Context
from vaultdbt.resolve.databricks import check_databricks_settings
from vaultdbt.resolve.names import check_object_name
from vaultdbt.resolve.tables import Loaded

# These would undo the guarantees, or the generated model already sets them.
_OWN_CONFIG = ("materialized", "contract", "full_refresh", "incremental_strategy", "unique_key", "event_time")


def check_settings(context: Context) -> None:
    _check_ghost_values(context)
    for schema in context.settings.schemas.values():
        check_object_name(schema, "schema", context.problems)
    check_databricks_settings(context)
    for table in context.tables.values():
        written = context.written_at[table.name]
        for name in table.config:
            if name in _OWN_CONFIG:
                context.problems.add(written, f"dbt config '{name}' cannot be set for {table.name}: vaultdbt owns it.")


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
