"""Which columns each column is made from."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

from vaultdbt.resolve.tables import (
    Attachment,
    Bridge,
    CalendarDimension,
    ErrorTable,
    Hierarchy,
    Loaded,
    Mart,
    ParentView,
    Pit,
    Query,
    ResultView,
    SameAs,
    SatelliteView,
    Stage,
    Table,
    Vault,
    VersionedDimension,
    VersionedTable,
)


class Field(NamedTuple):
    table: str
    column: str


UNKNOWN = Field("", "")  # stands for whatever an expression that cannot be traced may read
Lineage = Mapping[Field, set[Field]]
_Steps = Iterator[tuple[str, Iterable[Field]]]  # a column, and some of what it is made from


def lineage_of(vault: Vault) -> Lineage:
    """Each column's direct inputs. A query's columns have none, since its SQL is the user's."""
    lineage: dict[Field, set[Field]] = {field: set() for table in vault.tables.values() for field in fields_of(table)}
    for table in vault.tables.values():
        for column, inputs in _steps(vault, table):
            if (field := Field(table.name, column)) in lineage:
                lineage[field].update(found for found in inputs if found in lineage or found == UNKNOWN)
    return lineage


def reversed_lineage(lineage: Lineage) -> Lineage:
    outputs = defaultdict(set)
    for field, inputs in lineage.items():
        for found in inputs:
            outputs[found].add(field)
    return outputs


def reachable(start: Iterable[Field], lineage: Lineage) -> set[Field]:
    found, front = set(), set(start)
    while front:
        found |= front
        front = {step for field in front for step in lineage.get(field, ())} - found
    return found


def fields_of(table: Table) -> list[Field]:
    return _in(table, *(column.name for column in table.columns))


def _in(table: Table, *columns: str | None) -> list[Field]:
    return [Field(table.name, column) for column in columns if column]


def _steps(vault: Vault, table: Table) -> _Steps:
    match table:
        case Stage():
            yield from _stage(vault, table)
        case Loaded():
            yield from _loaded(vault, table)
        case ErrorTable():
            writers = [other for other in vault.tables.values() if getattr(other, "errors", None) == table.name]
            stages = [table.stage, *(stage for w in writers if isinstance(w, Loaded) for stage in w.stages)]
            yield from ((c.name, [field for stage in stages for field in fields_of(stage)]) for c in table.columns)
        case SatelliteView():
            yield from _copied(table, table.satellite)
            yield from _validity(vault, [table.satellite])
        case ResultView():
            yield from _copied(table, table.table)
        case ParentView():
            yield from ((name, _in(table.parent, name)) for name in table.parent.names("hash_key", "key", "payload"))
            yield from _attached(table.attachments)
            yield from _validity(vault, [attachment.satellite for attachment in table.attachments])
        case Pit():
            yield from _pit(vault, table)
        case Bridge():
            for step in (table.start, *table.steps):
                yield from ((name, _in(step.link, column)) for name, column in step.outputs.items())
        case SameAs():
            yield from ((name, _in(table.anchor, *table.anchor.key)) for name in table.names("hash_key"))
        case Hierarchy():
            yield "path", _in(table.anchor, *table.anchor.names("key"))
            yield from ((name, _in(table.anchor, *table.anchor.key)) for name in table.names("hash_key"))
        case Mart():
            yield from _mart(vault, table)
        case CalendarDimension():
            yield from _derived(table)
        case _ if not isinstance(table, Query):
            yield from ((column.name, [UNKNOWN]) for column in table.columns)


def _stage(vault: Vault, stage: Stage) -> _Steps:
    inputs = {found.source_name.lower(): Field(stage.name, found.name) for found in stage.inputs}
    yield from ((found.name, _read_by(found.sql, inputs)) for found in stage.inputs if found.sql)
    yield from ((part.name, _in(stage, part.input.name)) for part in stage.parts)
    for key in stage.hashes:
        parts = _in(stage, *(name for name, _ in key.parts))
        yield from ((name, parts) for name in (key.name, key.shown_as) if name)
    audit = {
        stage.date_column: stage.loaded_at,
        vault.naming.record_source: stage.record_source_column,
        "snapshot_id": stage.loaded_at if isinstance(stage.snapshot_by, str) else stage.snapshot_by,
    }
    for name in stage.names("audit"):
        if name == vault.naming.is_deleted:
            yield name, _read_by(stage.deleted_when, inputs) if stage.deleted_when else []
        elif name not in audit:  # the row's hash, its JSON, or what is wrong with it
            yield name, inputs.values()
        elif found := audit[name]:
            yield name, _in(stage, found.name)


def _loaded(vault: Vault, table: Loaded) -> _Steps:
    naming = vault.naming
    for mapping in table.mappings:
        stage = mapping.stage
        yield from ((name, _in(stage, mapping.values.get(name))) for name in table.names("hash_key", "key", "payload"))
        yield naming.load_date, _in(stage, stage.date_column)
        yield naming.load_sequence, _in(stage, stage.sequence.name if stage.sequence else None)
        yield from ((name, _in(stage, name)) for name in (naming.record_source, naming.is_deleted))
    if isinstance(table, VersionedTable) and table.parent:
        hashed = [column.name for column in table.columns if column.purpose == "payload" and not column.ignored]
        yield table.hashdiff, _in(table, *hashed)


def _pit(vault: Vault, pit: Pit) -> _Steps:
    naming = vault.naming
    yield pit.anchor.key[0], _in(pit.anchor, *pit.anchor.key)
    for pointer in pit.pointers:
        satellite = pointer.satellite
        dates = [pointer.load_date]
        if pit.calendar.every == "change":
            dates += [naming.snapshot_date, naming.snapshot_end]
        yield pointer.key, _in(satellite, *satellite.key)
        yield from ((name, _in(satellite, naming.load_date)) for name in dates)
        if pointer.sequence:
            yield pointer.sequence, _in(satellite, naming.load_sequence)


def _mart(vault: Vault, mart: Mart) -> _Steps:
    yield from ((name, _in(mart.base, column)) for name, column in mart.base_columns.items())
    if pit := mart.calendar_pit:
        yield from ((name, _in(pit, name)) for name in (vault.naming.snapshot_date, vault.naming.snapshot_end))
    for lookup in mart.lookups:
        yield from ((name, _in(lookup.table, column)) for name, column in lookup.outputs.items())
    yield from _attached(mart.attachments)
    satellites = {attachment.label: attachment.satellite for attachment in mart.attachments}
    for name, sources in mart.preferred.items():
        yield from ((name, _in(satellites[label], column)) for label, column in sources)
    for hop in mart.hops:
        yield hop.output, _in(hop.link, hop.exit)
        yield from _attached(hop.attachments)
    for outrigger in mart.outriggers:
        yield from ((name, _in(outrigger.table, column)) for name, column in outrigger.outputs.items())
        yield from _attached(outrigger.attachments)
        if outrigger.table.kind == "reference":  # what a code stands for gives the code away
            yield from ((name, _in(mart, *(by.name for by in outrigger.by.values()))) for name in outrigger.added)
    yield from ((fold.original, _in(mart, fold.key)) for fold in mart.folds)
    yield from ((meeting.output, _in(mart, meeting.key, meeting.moment.name)) for meeting in mart.meetings)
    if isinstance(mart, VersionedDimension):
        yield mart.surrogate_key, _in(mart, mart.own_key, vault.naming.valid_from)
        yield from _validity(vault, list(satellites.values()))
    yield from _derived(mart)


def _derived(mart: Mart | CalendarDimension) -> _Steps:
    columns = {field.column.lower(): field for field in fields_of(mart)}
    yield from ((derived.name, _read_by(derived.sql or "", columns)) for derived in mart.derived)


def _copied(table: Table, original: Table) -> _Steps:
    """A view begins with the columns of its table, of which it may rename some."""
    return ((own.name, _in(original, its.name)) for own, its in zip(table.columns, original.columns, strict=False))


def _attached(attachments: Iterable[Attachment]) -> _Steps:
    for one in attachments:
        yield from ((one.as_list or name, _in(one.satellite, column)) for name, column in one.outputs.items())


def _validity(vault: Vault, satellites: list[VersionedTable]) -> _Steps:
    naming = vault.naming
    for satellite in satellites:
        begin = _in(satellite, satellite.effective_from, naming.load_date)
        yield from ((name, begin) for name in (naming.valid_from, naming.valid_to))
        yield naming.is_deleted, _in(satellite, naming.is_deleted)


def _read_by(sql: str, columns: dict[str, Field]) -> list[Field]:
    """The columns that an expression names. One that may read more than it names could read anything."""
    anything = [UNKNOWN, *columns.values()]
    if any(opening in sql for opening in ("{{", "{%", "#")):  # Jinja, or a column by its position
        return anything
    try:
        trees = [sqlglot.parse_one(sql, dialect=dialect) for dialect in _dialects_for(sql)]
    except SqlglotError:
        return anything
    named = {column.parts[0].name.lower() for tree in trees for column in tree.find_all(exp.Column)}
    if named - columns.keys() or any(tree.find(exp.Star, exp.Query, exp.Columns, exp.Anonymous) for tree in trees):
        return anything
    return [columns[name] for name in named]


def _dialects_for(sql: str) -> list[str]:
    """A name in double quotes is a column to DuckDB and a text to Databricks, so both readings count."""
    return ["databricks", "duckdb"] if '"' in sql else ["databricks"]
