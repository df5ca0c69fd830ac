"""All else that decides what a table stores, and where. A field counts unless it is listed here."""

import re
from dataclasses import fields, is_dataclass
from typing import Any

from vaultdbt.checksum import digest
from vaultdbt.resolve.tables import Input, Loaded, Mapping, Origin, Stage, Table, Vault, VersionedTable

# The lock has a place of its own for these, or they change no stored row.
_OF_ANY_TABLE = {field.name for field in fields(Table)}
_OF_A_STAGE = {"feed_name", "feeds_layer", "inputs", "parts", "prefixes", "hashes", "date_column", "marks_sets"}
_OF_A_LOADED_TABLE = {
    *("key", "mappings", "hash_input", "hubs", "case_sensitive", "separator", "width", "erase_follows", "parent"),
    *("history", "multi_active", "sequence_type", "effective_from", "link", "follows_whole_link", "errors"),
    *("hashdiff", "take_over"),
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
# Where only one side has such a trait, a column has come or gone, which is a change of another kind.
_OF_A_COLUMN = re.compile(r"column |source column |the ghost of (?!#)")
# White space means something inside quotes, and at the end of a comment.
_SPACING = re.compile(r"""('(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`[^`]*`|--[^\n]*\n)|\s+""")


def location_of(vault: Vault, table: Table) -> str:
    config = table.config
    schema = config.get("schema") or vault.schemas.get(table.layer) or "<target>"
    parts = [config.get("database") or config.get("catalog"), schema, config.get("alias") or "<name>"]
    return ".".join(str(part) for part in parts if part)


def table_traits(vault: Vault, table: Loaded) -> dict[str, Any]:
    ids = vault.column_ids(table)
    ghost = {f"the ghost of {ids[c.name]}": c.ghost_value or c.ghost for c in table.columns if c.purpose == "payload"}
    custom = {f"the ghost of {ids[c.name]}": c.ghost_value for c in table.columns if c.ghost == "custom"}
    traits = _counted(table, _OF_A_LOADED_TABLE) | (ghost | custom if table.has_ghost else {})
    hashed = [ids[column.name] for column in table.payload if not column.ignored]
    if table.kind == "satellite" and not vault.recipe.sorted_payload and len(hashed) > 1:
        traits["the order of the hashdiff's columns"] = hashed
    return traits | _audit_names(vault, table)


def feed_traits(vault: Vault, table: Loaded | Stage) -> dict[str, dict[str, Any]]:
    """For each feed: its settings, and what stands behind each stored column."""
    if isinstance(table, Stage):
        columns = {f"column {column.name}": _words(column) for column in table.inputs}
        if shown := sorted(key.shown_as for key in table.hashes if key.shown_as):
            columns["its integration keys"] = shown
        return {table.feed_name: _stage_traits(vault, table) | columns | _audit_names(vault, table)}
    ids = vault.column_ids(table)
    traits: dict[str, dict[str, Any]] = {}
    for mapping in table.mappings:
        inputs = {column.name: column for column in mapping.stage.inputs}
        given = (column.name for column in table.payload if column.name in mapping.values)
        columns = {f"column {ids[name]}": _words(inputs[mapping.values[name]]) for name in given}
        feed = traits.setdefault(mapping.stage.feed_name, {})
        # A feed can map to a table more than once, and the entries of the last would hide the others.
        if hidden := {name: feed[name] for name in columns if name in feed}:
            feed.setdefault("the columns of its other mappings", []).append(hidden)
        feed |= _stage_traits(vault, mapping.stage) | columns | _behind(vault, table, mapping)
    return traits


def changed_traits(old: dict[str, Any], new: dict[str, Any]) -> list[str]:
    names = [name for name in old | new if (name in old and name in new) or not _OF_A_COLUMN.match(name)]
    return [name for name in names if old.get(name) != new.get(name)]


def _audit_names(vault: Vault, table: Table) -> dict[str, Any]:
    """Those that are not the default. The sequence is among the lock's columns."""
    ids = vault.column_ids(table)
    names = {ids[column.name]: column.name for column in table.columns if column.purpose == "audit"}
    names = {role: name if role == "hashdiff" else getattr(vault.naming, role, role) for role, name in names.items()}
    return {f"the name of {role}": names[role] for role in sorted(names) if role not in (names[role], "load_sequence")}


def _stage_traits(vault: Vault, stage: Stage) -> dict[str, Any]:
    traits = _counted(stage, _OF_A_STAGE) | {"record_source": stage.record_source}  # a text, so its spaces count
    if stage.errors:  # the lock has no entry for an error table, which holds whole source rows
        traits["the place of its error table"] = location_of(vault, vault.tables[stage.errors]).replace(
            "<name>", stage.errors
        )
        traits["the columns of rejected rows"] = digest(sorted(map(_outline, stage.inputs)))
    names = list(stage.reads)
    for name in names:
        # A stored table answers for its own changes.
        if (model := vault.tables.get(name)) and model.materialized != "vault_table":
            settings = {f.name: getattr(model, f.name) for f in fields(model) if f.name not in _OF_ANY_TABLE}
            shown = [] if model.template == "query" else model.names()  # a query's columns are only its docs
            traits[f"the query of {name}"] = digest([shown, _outline(settings)])
            names += [other for other in model.reads if other not in names]
    return traits


def _behind(vault: Vault, table: Loaded, mapping: Mapping) -> dict[str, Any]:
    """What decides a table's rows from one feed without being stored as it is: keys, orderings, and what SQL names."""
    stage = mapping.stage
    origins = {origin for listed in mapping.identity.values() for origin in listed}
    settings = [stage.loaded_at, stage.snapshot_by, stage.sequence, stage.rank, stage.record_source_column]
    used = [c for c in stage.inputs if c in settings or f"{stage.feed_name}.{c.source_name}" in origins]
    stored = {mapping.values.get(column.name) for column in table.payload}
    derived = [column for column in stage.inputs if column.sql]
    texts = [stage.where, stage.deleted_when, *(c.sql for c in derived if c in used or c.name in stored)]
    for text in texts:
        for column in derived:
            if column not in used and re.search(rf"(?<!\w){re.escape(column.source_name)}(?!\w)", text or "", re.I):
                used.append(column)
                texts.append(column.sql)
    traits = {
        f"source column {c.source_name.lower()}": f"{c.type} = {_words(c.sql)}" if c.sql else c.type
        for c in sorted(used, key=lambda column: column.name)
    }
    for prefix in stage.prefixes:  # among the lock's keys it is upper-cased
        if f"'{prefix.text}'" in origins and (prefix.case_sensitive or not vault.recipe.upper_case_keys):
            traits["key_prefix"] = prefix.text
    return traits


def _outline(value: Any) -> Any:
    """Part of a model's definition as JSON. Empty fields are left out, so that a new field changes no lock."""
    if isinstance(value, Table):
        return [value.name, value.effective_from] if isinstance(value, VersionedTable) else value.name
    if is_dataclass(value) and not isinstance(value, Origin):
        return [[name, _outline(inner)] for name, inner in vars(value).items() if inner]
    if isinstance(value, dict):
        return {name: _outline(inner) for name, inner in value.items() if inner}
    return [_outline(inner) for inner in value] if isinstance(value, tuple | list) else _words(value)


def _counted(table: Table, harmless: set[str]) -> dict[str, Any]:
    values = {f.name: getattr(table, f.name) for f in fields(table) if f.name not in harmless | _OF_ANY_TABLE}
    return {_WORDS.get(name, name): _words(v) for name, v in values.items() if v and v != _DEFAULTS.get(name)}


def _words(value: Any) -> Any:
    if isinstance(value, Input):
        return _words(value.sql) if value.sql else value.source_name.lower()
    if isinstance(value, Origin):
        table = ".".join(filter(None, [value.catalog, value.schema, value.identifier]))
        return _words(value.sql or value.ref or table) + (f" or {value.file}" if value.file else "")
    return _SPACING.sub(lambda found: found[1] or " ", value.strip()) if isinstance(value, str) else value
