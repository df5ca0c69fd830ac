"""What the page says about each table and source."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from vaultdbt.render.environment import Templates
from vaultdbt.render.project import render_sql
from vaultdbt.resolve.lineage import UNKNOWN, Field, Lineage, lineage_of, reachable
from vaultdbt.resolve.tables import (
    Column,
    ErrorTable,
    KeyedTable,
    Loaded,
    SnapshotTable,
    Stage,
    Table,
    Vault,
    VersionedTable,
)

_DELIVERIES = {
    "changes": "Each delivery holds new and changed rows.",
    "upserts": "It holds the latest row of each key.",
    "snapshot": "Each delivery is a full snapshot, so a missing key counts as deleted.",
    "change_feed": "It is read through Delta's change feed.",
}
_HISTORIES = {
    "all": "Keeps every version.",
    "first": "Keeps only the first version.",
    "latest": "Keeps only the latest version.",
    "deliveries": "Has a row for each delivery that showed the key.",
}


def catalogue(vault: Vault, project: Path) -> list[dict[str, Any]]:
    templates = Templates(vault, project)
    lineage = {field: inputs for field, inputs in lineage_of(vault).items() if UNKNOWN not in inputs}
    stages = [table for table in vault.tables.values() if isinstance(table, Stage)]
    delivered = {
        Field(stage.name, found.name): f"{stage.feed_name}.{found.source_name}"
        for stage in stages
        for found in stage.inputs
        if not found.sql
    }
    tables = [
        {
            "name": table.name,
            "kind": table.kind,
            "subject": table.subject,
            "layer": table.layer,
            "description": table.description,
            "caption": _caption(table),
            "remarks": list(_remarks(table)),
            "has_ghost": isinstance(table, Loaded) and table.has_ghost,
            "columns": [_column(column, _origins(table, column, lineage, delivered)) for column in table.columns],
            "keys": [vars(key) for key in table.constraints],
            "reads": [table.feed_name] if isinstance(table, Stage) else _known(vault, table),
            "sql": render_sql(templates, table),
        }
        for table in vault.tables.values()
    ]
    return [*(_source(vault, stage) for stage in stages), *tables]


def _source(vault: Vault, stage: Stage) -> dict[str, Any]:
    origin, columns = stage.origin, {column.name: column for column in stage.columns}
    place = f"the dbt model or seed {origin.ref}" if origin.ref else f"the table {origin.schema}.{origin.identifier}"
    return {
        "name": stage.feed_name,
        "kind": "source",
        "layer": "source",
        "description": origin.description or vault.source_descriptions[origin.source],
        "remarks": [f"It is {'a query' if origin.sql else place}.", _DELIVERIES[stage.delivery]],
        "columns": [_column(columns[i.name], []) | {"name": i.source_name} for i in stage.inputs if not i.sql],
        "keys": [],
        "reads": _known(vault, stage),
        "sql": origin.sql,
    }


def _known(vault: Vault, table: Table) -> list[str]:
    """A table writes to its error table, and reads no data from it."""
    return [name for name in table.reads if name in vault.tables and not isinstance(vault.tables[name], ErrorTable)]


def _column(column: Column, origins: list[str]) -> dict[str, Any]:
    marks = {"personal": column.personal, "not in hashdiff": column.ignored, "retired": column.retired}
    said = {"description": column.description, "origins": origins, "marks": [mark for mark in marks if marks[mark]]}
    return {"name": column.name, "type": column.type, **{name: value for name, value in said.items() if value}}


def _origins(table: Table, column: Column, lineage: Lineage, delivered: dict[Field, str]) -> list[str]:
    """The model names the origins of stored values. Those of computed ones, such as a hashdiff, are traced."""
    traced = sorted(
        delivered[found] for found in reachable([Field(table.name, column.name)], lineage) & delivered.keys()
    )
    return list(dict.fromkeys([*column.origins, *traced]))


def _caption(table: Table) -> str:
    """The second line of its box in the diagram."""
    if isinstance(table, SnapshotTable):
        return f"every {table.calendar.every}" if table.calendar.every else "as it is now"
    if isinstance(table, VersionedTable) and table.parent and not table.payload:
        return "deliveries" if table.history == "deliveries" else "begins and ends"
    hubs = list(table.hubs) if isinstance(table, KeyedTable) else []
    return ", ".join([*hubs, *table.names("payload" if table.kind == "satellite" else "key")])


def _remarks(table: Table) -> Iterator[str]:
    if isinstance(table, VersionedTable):
        yield _HISTORIES[table.history]
        if table.multi_active:
            yield "A version is a set of rows."
        if table.driving_key:
            yield f"Each {', '.join(table.driving_key)} has one open relationship at a time."
        if table.effective_from:
            yield f"Business time is in {table.effective_from}."
    if isinstance(table, SnapshotTable) and table.calendar.every:
        yield f"Has a snapshot for every {table.calendar.every}."
    yield "It is a view." if table.materialized == "vault_view" else "It is a stored table."
