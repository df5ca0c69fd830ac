"""What a load must know to notice that a source's rows have changed, and which of them are rivals."""

from typing import Any

from vaultdbt.changes.traits import feed_traits
from vaultdbt.render import keys
from vaultdbt.render.expressions import dependencies_of, words_in
from vaultdbt.resolve.tables import Loaded, Mapping, Stage, Vault, VersionedTable

_MEANINGS = {
    *("deleted_when", "deduplicate_by", "the order of deduplicate_by", "sequence_by"),
    *("record_source", "the column of record_source", "the columns of its other mappings"),
}


def summed_columns(stage: Stage) -> list[list[str]]:
    """The columns in a row's checksum, as [name, type], and the source's own name for it where that is another.

    A computed column stays out, so that an edit of its SQL is no correction. The source columns behind it are in.
    Those that the model does not declare have the type `any`. Where only the warehouse can say which words of the SQL
    are columns, one entry has all the words.
    """
    summed = [
        [column.name, column.type, *([column.source_name] if column.source_name.lower() != column.name else [])]
        for column in stage.inputs
        if not column.sql
    ]
    computed = [*(column.sql for column in stage.inputs), stage.deleted_when]
    summed += [[name, "any"] for name in sorted({name for sql in computed for name in _undeclared(stage, sql)})]
    if words := _possible_columns(stage, computed):
        summed.append(["_vault_words", "any", " ".join(words)])
    return summed + ([["source_row", "string"]] if stage.errors else [])


def key_inputs(stage: Stage) -> list[list[str]]:
    """The columns behind the keys, as [name, type]. None if one is derived: a scan must not run SQL that can fail."""
    inputs = dict.fromkeys(part.input for part in stage.parts)
    return [] if any(column.sql for column in inputs) else [[column.name, column.type] for column in inputs]


def stand_ins(stage: Stage, is_deleted: str) -> dict[str, list[str]]:
    """A cached stage does not store undeclared columns, so it compares these computed ones: {name: [type, SQL]}."""
    computed = [(c.name, c.type, c.sql) for c in stage.inputs] + [(is_deleted, "boolean", stage.deleted_when)]
    return {name: [type_, sql] for name, type_, sql in computed if sql and _undeclared(stage, sql)}


def _undeclared(stage: Stage, sql: str | None) -> frozenset[str]:
    """The undeclared source columns in an expression, unless its value can change by itself."""
    if not sql or dependencies_of(sql).can_move:
        return frozenset()
    return dependencies_of(sql).columns - {column.source_name.lower() for column in stage.inputs}


def _possible_columns(stage: Stage, computed: list[str | None]) -> list[str]:
    """The words of SQL that can change by itself. A cached stage could compare only what that SQL gives."""
    words = words_in(sql for sql in computed if sql and not stage.cached and dependencies_of(sql).can_move)
    return sorted(words - {column.source_name.lower() for column in stage.inputs})


def meanings(vault: Vault, table: Loaded, stage: Stage) -> dict[str, Any]:
    """What turns a source row into a stored one, where that is not the plain thing. See `vault_note_edits`."""
    traits, plain = feed_traits(vault, table)[stage.feed_name], {"record_source": stage.feed_name}
    counted = {
        name: words
        for name, words in traits.items()
        if (name in _MEANINGS or name.startswith("column ")) and words != plain.get(name, name.removeprefix("column "))
    }
    # Other SQL can name a derived column.
    named = (column for column in stage.inputs if f"source column {column.source_name.lower()}" in traits)
    return counted | {f"derived {column.source_name.lower()}": column.sql for column in named if column.sql}


def lenient_copies(stage: Stage) -> dict[str, str]:
    """Each column whose conversion can fail, with the name of the copy that it then has. See `vault_copies`."""
    if stage.cached or stage.errors or is_append_only(stage):  # these convert all, convert leniently, or sum nothing
        return {}
    return {c.name: f"_vault_lenient_{n}" for n, c in enumerate(stage.inputs, 1) if c.type != "string"}


def is_append_only(stage: Stage) -> bool:
    """Whether no row that was read can change. Rows that are dated by the run are new each time."""
    return stage.append_only or stage.delivery == "change_feed" or not stage.loaded_at


def is_steady(stage: Stage) -> bool:
    """Whether its rows can change only if the one table that it reads does."""
    expressions = [stage.where, stage.loaded_at and stage.loaded_at.sql]
    return not stage.origin.sql and not any(dependencies_of(sql).can_move for sql in expressions if sql)


def rivalry(table: Loaded, mapping: Mapping, is_deleted: str) -> dict[str, Any]:
    """Tells a cached stage which of its rows one of its tables could not load side by side.

    Rows are rivals if they meet `where`, and share `key` and their load date. They contradict each other if they differ
    in `payload`. In a set, or under `deduplicate_by`, they need not: `has_two_readings`. A row that was cached
    before a derived column was added has no value in it, so a correction shows only in the columns `behind` it.
    """
    stage, versioned = mapping.stage, table if isinstance(table, VersionedTable) else None
    key = [mapping.values[column] for column in table.key]
    payload = [mapping.values[c.name] for c in table.payload if c.name in mapping.values and not c.ignored]
    if versioned and versioned.driving_key:
        key, payload = [keys.link_columns(versioned, mapping)[column] for column in versioned.driving_key], key
    takes_deletes = bool(versioned and versioned.takes_deletes_from(stage))
    used = {name for c in stage.inputs if c.sql and c.name in payload for name in dependencies_of(c.sql).columns}
    return {
        "behind": [c.name for c in stage.inputs if not c.sql and c.source_name.lower() in used],
        "key": key + ([stage.sequence.name] if versioned and versioned.sequence_type and stage.sequence else []),
        "payload": payload + ([is_deleted] if takes_deletes else []),
        "where": keys.has_key(table, mapping)
        + (f" and not {is_deleted}" if stage.has_deletes and not takes_deletes else ""),
        "named_by": mapping.all_parts,
        "has_two_readings": bool(versioned and (versioned.multi_active or versioned.rank_of(stage))),
    }
