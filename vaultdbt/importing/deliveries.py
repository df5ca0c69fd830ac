"""Recognises the columns that ingestion tools add, and so how a table is delivered."""

import re
from typing import Any

from vaultdbt.importing import expressions
from vaultdbt.importing.schema import SourceColumn, SourceTable
from vaultdbt.model.types import MOMENT_TYPES
from vaultdbt.problems import UserError
from vaultdbt.resolve.names import FreeNames

# The best first. A bare `load_date` is missing on purpose: it is as often the day that a lorry was loaded.
_LOAD_DATES = (
    *("_fivetran_synced", "_airbyte_extracted_at", "_airbyte_emitted_at", "_sdc_batched_at"),
    *("_loaded_at", "_load_date", "_load_ts", "_load_timestamp", "_ingested_at", "_ingest_ts", "_ingest_time"),
    *("_ingest_timestamp", "_ingestion_time", "_ingestion_timestamp", "loaded_at", "ingested_at", "ingest_timestamp"),
    *("ingestion_time", "ingestion_timestamp", "load_timestamp", "load_ts", "load_dts", "ldts"),
    *("_file_modification_time", "file_modification_time", "__ts_ms", "__source_ts_ms"),
)
_DELETE_FLAGS = {"_fivetran_deleted": ("true", "1"), "__deleted": ("true", "1"), "__op": ("d",)}
_DELETE_DATES = ("_ab_cdc_deleted_at", "_sdc_deleted_at")
_LOG_POSITIONS = ("__lsn", "__source_lsn", "_ab_cdc_lsn", "_sdc_sequence")
# In Fivetran's history mode, a table has a row for each version of a key, and one sync may bring several.
VERSION_START = "_fivetran_start"
_TYPES = {
    **dict.fromkeys((VERSION_START, "_fivetran_end", *_DELETE_DATES), "timestamp"),
    **dict.fromkeys(("_fivetran_deleted", "_fivetran_active"), "boolean"),
    **{name: "bigint" if name.endswith("ts_ms") else "timestamp" for name in _LOAD_DATES},
}
_BOOKKEEPING = re.compile(
    r"_(fivetran|airbyte|ab_cdc|ab_source|sdc)_\w+|__(op|deleted|lsn|ts_ms|table|db|source_\w+)"
    r"|_(metadata|source_file|file_name|file_path|file_modification_time)",
    re.I,
)


def is_bookkeeping(column: str) -> bool:
    """Such a column changes with each sync, and would make a new version of every row."""
    return bool(_BOOKKEEPING.fullmatch(column)) or (column.startswith("_") and column.lower() in _LOAD_DATES)


def assume_types(table: SourceTable) -> None:
    """Types the load date and the tools' own columns, where the input does not."""
    for column in table.columns:
        is_load_date = column.name.lower() == (table.loaded_at or "").lower()
        column.type = column.type or _TYPES.get(column.name.lower(), "timestamp" if is_load_date else None)


def version_columns(table: SourceTable) -> list[str]:
    """Those that tell one key's deliveries apart. A landing table adds them to its primary key."""
    columns = [load_date_of(table), *_present(table, (VERSION_START, *_LOG_POSITIONS))]
    return [column.name for column in columns if column]


def load_date_of(table: SourceTable) -> SourceColumn | None:
    if table.loaded_at and (chosen := table.column(table.loaded_at)):
        if not _can_date(chosen):
            raise UserError(f"--loaded-at needs a timestamp or date; {table.name}.{chosen.name} is a {chosen.type}.")
        return chosen
    return next((column for column in _present(table, _LOAD_DATES) if _can_date(column)), None)


def delivery_of(table: SourceTable) -> dict[str, Any]:
    """The keys of the model's table that say how it is delivered."""
    settings: dict[str, Any] = {"delivery": "snapshot"}
    if load_date := load_date_of(table):
        settings = {"loaded_at": load_date.name}
        if _is_epoch_millis(load_date):
            name = FreeNames(column.name for column in table.columns).take("_loaded_at")
            derived = {"type": "timestamp", "sql": expressions.from_epoch_millis(load_date.name)}
            settings = {"loaded_at": name, "derived": {name: derived}}
        if load_date.name.lower() == "_fivetran_synced" and not _present(table, ("_fivetran_active", VERSION_START)):
            settings["delivery"] = "upserts"
        if positions := _present(table, (VERSION_START, *_LOG_POSITIONS)):
            settings["sequence_by"] = positions[0].name
    elif starts := _present(table, (VERSION_START,)):
        settings = {"loaded_at": starts[0].name}
    deletes = [
        expressions.is_one_of(c.name, *_DELETE_FLAGS[c.name.lower()]) for c in _present(table, (*_DELETE_FLAGS,))
    ]
    deletes += [f"{column.name} is not null" for column in _present(table, _DELETE_DATES)]
    return settings | ({"deleted_when": deletes[0]} if deletes else {})


def _present(table: SourceTable, names: tuple[str, ...]) -> list[SourceColumn]:
    columns = {column.name.lower(): column for column in table.columns}
    return [columns[name] for name in names if name in columns]


def _is_epoch_millis(column: SourceColumn) -> bool:
    return column.name.lower().endswith("ts_ms") and column.type == "bigint"


def _can_date(column: SourceColumn) -> bool:
    return column.type in (*MOMENT_TYPES, "string") or _is_epoch_millis(column)
