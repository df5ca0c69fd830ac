"""All else that decides what a table stores, and where. A field counts unless it is listed here."""

from dataclasses import fields
from typing import Any

from vaultdbt.resolve.tables import Input, Loaded, Origin, Stage, Table, Vault

# The lock has a place of its own for these, or they change no stored row.
_OF_ANY_TABLE = {field.name for field in fields(Table)}
_OF_A_STAGE = {"feed_name", "feeds_layer", "inputs", "parts", "prefixes", "hashes", "date_column", "marks_sets"}
_OF_A_LOADED_TABLE = {
    *("key", "mappings", "hash_input", "hubs", "case_sensitive", "separator", "width", "erase_follows", "parent"),
    *("history", "multi_active", "sequence_type", "effective_from", "link", "follows_whole_link", "errors"),
}
_DEFAULTS = {"delivery": "changes", "rank_order": "desc"}
# What the model calls the fields whose names differ from its own.
_WORDS = {
    "sequence": "sequence_by",
    "rank": "deduplicate_by",
    "rank_order": "the order of deduplicate_by",
    "record_source_column": "the column of record_source",
    "errors": "on_bad_rows",
    "cached": "stage",
    "origin": "what it reads",
    "has_ghost": "the ghost row",
}


def place_of(vault: Vault, table: Table) -> str:
    config = table.config
    schema = config.get("schema") or vault.schemas.get(table.layer) or "<target>"
    parts = [config.get("database") or config.get("catalog"), schema, config.get("alias") or "<name>"]
    return ".".join(str(part) for part in parts if part)


def table_traits(vault: Vault, table: Loaded) -> dict[str, Any]:
    ids = vault.column_ids(table)
    ghost = {f"the ghost of {ids[c.name]}": c.ghost_value or c.ghost for c in table.columns if c.purpose == "payload"}
    custom = {f"the ghost of {ids[c.name]}": c.ghost_value for c in table.columns if c.ghost == "custom"}
    return _counted(table, _OF_A_LOADED_TABLE) | (ghost | custom if table.has_ghost else {})


def feed_traits(vault: Vault, table: Loaded | Stage) -> dict[str, dict[str, Any]]:
    """For each feed: its settings, and what stands behind each stored column."""
    if isinstance(table, Stage):
        columns = {f"column {column.name}": _words(column) for column in table.inputs}
        return {table.feed_name: _counted(table, _OF_A_STAGE) | columns}
    ids, traits = vault.column_ids(table), {}
    for mapping in table.mappings:
        inputs = {column.name: column for column in mapping.stage.inputs}
        given = (column.name for column in table.payload if column.name in mapping.values)
        columns = {f"column {ids[name]}": _words(inputs[mapping.values[name]]) for name in given}
        traits[mapping.stage.feed_name] = _counted(mapping.stage, _OF_A_STAGE) | columns
    return traits


def changed_traits(old: dict[str, Any], new: dict[str, Any]) -> list[str]:
    """A column that only one side has is a change of another kind."""
    names = [n for n in old | new if (n in old and n in new) or not n.startswith(("column ", "the ghost of "))]
    return [name for name in names if old.get(name) != new.get(name)]


def _counted(table: Table, harmless: set[str]) -> dict[str, Any]:
    values = {f.name: getattr(table, f.name) for f in fields(table) if f.name not in harmless | _OF_ANY_TABLE}
    return {_WORDS.get(name, name): _words(v) for name, v in values.items() if v and v != _DEFAULTS.get(name)}


def _words(value: Any) -> Any:
    if isinstance(value, Input):
        return _words(value.sql) if value.sql else value.source_name.lower()
    if isinstance(value, Origin):
        table = ".".join(filter(None, [value.catalog, value.schema, value.identifier]))
        return _words(value.sql or value.ref or table) + (f" or {value.file}" if value.file else "")
    return " ".join(value.split()) if isinstance(value, str) else value
