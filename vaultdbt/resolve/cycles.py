"""Refuses models that need each other."""

from graphlib import CycleError, TopologicalSorter

from vaultdbt.resolve.context import Context
from vaultdbt.resolve.tables import Table


def check_cycles(context: Context) -> None:
    try:
        TopologicalSorter({name: _depends_on(table) for name, table in context.tables.items()}).prepare()
    except CycleError as error:
        path = error.args[1][::-1]
        context.problems.add(context.written_at[path[0]], f"these models need each other: {' -> '.join(path)}.")


def _depends_on(table: Table) -> list[str]:
    """dbt also builds the parent of each foreign key first."""
    return [*table.reads, *(key.parent for key in table.constraints if key.parent)]
