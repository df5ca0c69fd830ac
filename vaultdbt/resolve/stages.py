"""One source table's stage: its typed columns, and the keys that the vault asks of it."""

import re
from typing import Literal

from vaultdbt.model import spec
from vaultdbt.model.types import MOMENT_TYPES, can_be_key, is_nested
from vaultdbt.resolve.context import Context
from vaultdbt.resolve.entities import Entity
from vaultdbt.resolve.names import (
    FreeNames,
    check_column_name,
    check_letter_case,
    dbt_can_quote,
    dbt_source_names,
    slug,
    take_column_name,
)
from vaultdbt.resolve.properties import checked_meta, table_freshness
from vaultdbt.resolve.tables import Column, ErrorTable, HashKey, Input, KeyPart, KeyPrefix, Origin, Stage

_CHANGE_COLUMNS = {"_change_type": "string", "_commit_version": "bigint", "_commit_timestamp": "timestamp"}
_OWN_COLUMNS = ("arrived_at", "snapshot_id", "bad_row", "source_row", "row_hash")
_REF = re.compile(r"""\bref\(\s*['"]([^'"]+)['"]\s*\)""")


def refs_in(sql: str | None) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_REF.findall(re.sub(r"\{#.*?#\}", "", sql or "", flags=re.S))))


class StageBuilder:
    def __init__(self, context: Context, source_name: str, table_name: str) -> None:
        self.context, self.problems = context, context.problems
        self.source_name, self.table_name = source_name, table_name
        self.source = context.model.sources[source_name]
        self.table = self.source.tables[table_name]
        self.feed_name = f"{source_name}.{table_name}"
        naming = context.naming
        self.free = FreeNames((naming.load_date, naming.record_source, naming.is_deleted, *_OWN_COLUMNS))
        self.inputs: dict[str, Input] = {}
        self.notes: dict[str, spec.Column] = {}  # by stage column
        self.parts: dict[tuple[str, str, bool], KeyPart] = {}
        self.prefixes: dict[tuple[str, ...], KeyPrefix] = {}
        self.hashes: dict[tuple[object, ...], HashKey] = {}
        self._declare_columns()

    def _declare_columns(self) -> None:
        table = self.table
        check_letter_case([*table.columns, *table.derived], "column", self.problems)
        implied = _CHANGE_COLUMNS if table.delivery == "change_feed" else {}
        for name, written in [*(table.columns | implied).items(), *table.derived.items()]:
            check_column_name(name, self.problems)
            if name in table.columns and isinstance(written, spec.Derived):
                self.problems.add(name, f"derived column '{name}' has the name of a source column.")
            note = spec.Column(type=written) if isinstance(written, str) else written
            if not note.type and isinstance(written, str) and not name.endswith((")", ">")):  # else: a cut type
                self.problems.add(name, f"column '{name}' needs a type.")
            # Any name is safe from here on: no stage column needs Delta's column mapping or hides one of ours.
            sql = note.sql if isinstance(note, spec.Derived) else None
            found = Input(take_column_name(slug(name), self.free), name, self.context.type_of(note.type), sql)
            self.inputs[name.lower()], self.notes[found.name] = found, note

    def input(self, name: str | None, asked_by: str) -> Input | None:
        found = self.inputs.get(name.lower()) if name else None
        if name and not found:
            known = (column.source_name for column in self.inputs.values())
            self.problems.unknown(name, f"{asked_by} of {self.feed_name} names unknown column", known)
        return found

    def delivery_columns(self) -> set[str]:
        """The stage columns that say when, whence and in which order a row came."""
        table = self.table
        settings = (table.loaded_at, table.snapshot_by, table.sequence_by, table.deduplicate_by)
        names = [given.column if isinstance(given, spec.Deduplication) else given for given in settings]
        names += [table.record_source.column] if isinstance(table.record_source, spec.RecordSource) else []
        names += _CHANGE_COLUMNS if table.delivery == "change_feed" else []
        return {found.name for name in names if (found := self.inputs.get((name or "").lower()))}

    def origin_of(self, column: Input) -> str:
        return f"{self.feed_name}.{column.source_name}"

    def key_part(self, name: str, wish: str, type_: str, case_sensitive: bool, asked_by: str) -> KeyPart | None:
        found = self.input(name, asked_by)
        if not found:
            return None
        if is_nested(found.type) or (type_ == "string" and not can_be_key(found.type)):
            self.problems.add(name, f"column '{name}' is a {found.type}, which cannot be a key. Derive an exact one.")
        identity = (found.name, type_, case_sensitive)
        if identity not in self.parts:
            self.parts[identity] = KeyPart(self.free.take(f"{slug(wish)}_key"), found, type_, case_sensitive)
        return self.parts[identity]

    def prefix(self, role: str, hub: Entity, parts: list[KeyPart]) -> KeyPrefix:
        text = self.table.key_prefix or self.source.key_prefix or self.source_name
        names = tuple(part.name for part in parts)
        if names not in self.prefixes:
            self.prefixes[names] = KeyPrefix(self.free.take(f"{role}_prefix"), text, hub.section.case_sensitive, names)
        return self.prefixes[names]

    def hash_key(
        self, wish: str, parts: list[KeyPart | KeyPrefix], joined: spec.IntegrationKey | None = None, shown: str = ""
    ) -> HashKey:
        identity = (wish, *(part.name for part in parts))
        if identity not in self.hashes:
            typed = tuple((part.name, part.type if isinstance(part, KeyPart) else "string") for part in parts)
            layout = (joined.separator, joined.width, self.free.take(shown) if shown else None) if joined else ()
            self.hashes[identity] = HashKey(self.free.take(wish), typed, *layout)
        return self.hashes[identity]

    def build(self) -> Stage:
        context, table = self.context, self.table
        self._check_delivery()
        values = {"source": slug(self.source_name), "table": slug(self.table_name), "group": table.group}
        name = context.namer.table(context.naming.stage, **values)
        quarantines = (table.on_bad_rows or context.settings.defaults.on_bad_rows) == "quarantine"
        # Delta forgets a change feed within days, so its stage always keeps a copy.
        cached = table.delivery == "change_feed" or (table.stage or context.settings.defaults.stage) == "cached"
        loaded_at = self._loaded_at()
        snapshot_by = self._snapshot_by()
        looks_up = table.sql or table.ref or self.source.layer == "business"
        date_column = "arrived_at" if snapshot_by else context.naming.load_date if loaded_at or cached else None
        ranking = table.deduplicate_by
        ranking = spec.Deduplication(ranking) if isinstance(ranking, str) else ranking
        named_source = table.record_source
        source_column = named_source.column if isinstance(named_source, spec.RecordSource) else None
        stage = Stage(
            name=name,
            kind="stage",
            subject=self.feed_name,
            **context.common(table, "stage", f"The rows of {self.feed_name}, typed, with their keys."),
            columns=tuple(self._columns(date_column, quarantines, cached)),
            constraints=context.constraints(name, spec.Stored(), ["row_hash"]) if cached else (),
            reads=(table.ref,) if table.ref else refs_in(table.sql),
            materialized="vault_table" if cached else "vault_view",
            feed_name=self.feed_name,
            origin=self._origin(),
            feeds_layer=self.source.layer,
            inputs=tuple(self.inputs.values()),
            parts=tuple(self.parts.values()),
            prefixes=tuple(self.prefixes.values()),
            hashes=tuple(self.hashes.values()),
            delivery=table.delivery,
            on_correction=table.on_correction or ("fail" if looks_up else None),
            append_only=table.append_only,
            marks_sets=bool(table.snapshot_by),
            loaded_at=loaded_at,
            date_column=date_column,
            snapshot_by=snapshot_by,
            record_source=named_source if isinstance(named_source, str) else self.feed_name,
            record_source_column=self.input(source_column, "'record_source'"),
            where=table.where,
            deleted_when=table.deleted_when,
            sequence=self._ordering(table.sequence_by, "'sequence_by'"),
            rank=self._ordering(ranking.column if ranking else None, "'deduplicate_by'"),
            rank_order=ranking.order if ranking else "desc",
            cached=cached,
            errors=context.namer.table(context.naming.errors, **values) if quarantines else None,
        )
        if table.retired:
            return stage
        if name in context.tables:
            self.problems.add(self.table_name, f"{self.feed_name} and {context.tables[name].subject} both give {name}.")
        stage = context.add(stage, self.table_name)
        if stage.errors:
            context.add(self._error_table(stage, stage.errors), self.table_name)
        return stage

    def _check_delivery(self) -> None:
        table = self.table
        readers = [given for given in (table.ref, table.sql, table.identifier or table.schema or table.file) if given]
        if len(readers) > 1:
            self.problems.add(readers[1], "a table reads one thing: a 'ref', an 'sql' query, or a source table.")
        if table.snapshot_by and not (table.delivery in ("snapshot", "changes") and table.loaded_at):
            self.problems.add(table.snapshot_by, "'snapshot_by' needs a 'loaded_at' column, and snapshots or changes.")
        if table.append_only and table.delivery == "upserts":
            self.problems.add(self.table_name, f"{self.feed_name} has upserts, so it cannot be 'append_only'.")
        if table.delivery == "change_feed" and table.sql:
            self.problems.add(table.sql, "a change feed comes from a table; a query has none.")
        if table.delivery == "change_feed" and table.loaded_at not in (None, "_commit_timestamp"):
            self.problems.add(table.loaded_at, "a change feed is dated by its commits. Remove 'loaded_at'.")

    def _loaded_at(self) -> Input | None:
        name = "_commit_timestamp" if self.table.delivery == "change_feed" else self.table.loaded_at
        found = self.input(name, "'loaded_at'")
        if found and found.type not in (*MOMENT_TYPES, "string"):
            self.problems.add(name, f"'loaded_at' needs a timestamp or date, and '{name}' is a {found.type}.")
        return found

    def _snapshot_by(self) -> Input | Literal["hour", "day"] | None:
        name = self.table.snapshot_by
        if name and self.table.delivery == "changes" and name.lower() == (self.table.loaded_at or "").lower():
            return None  # each load date is a delivery anyway
        if name in ("hour", "day") and name not in self.inputs:
            return "hour" if name == "hour" else "day"
        return self._ordering(name, "'snapshot_by'")

    def _ordering(self, name: str | None, asked_by: str) -> Input | None:
        found = self.input(name, asked_by)
        if found and is_nested(found.type):
            self.problems.add(name, f"{asked_by} cannot use '{name}': a {found.type} has no order.")
        return found

    def _origin(self) -> Origin:
        source, table = self.source, self.table
        for name in (source.catalog, table.schema or source.schema, table.identifier or self.table_name):
            if name and not (table.ref or table.sql) and not dbt_can_quote(name):
                self.problems.add(name, f"dbt cannot quote the name {name!r}. Read the table with 'sql' instead.")
        dbt_source, dbt_name = dbt_source_names(self.source_name, table.schema, self.table_name)
        return Origin(
            source=self.source_name,
            dbt_source=dbt_source,
            dbt_name=dbt_name,
            catalog=source.catalog,
            schema=table.schema or source.schema or self.source_name,
            identifier=table.identifier or self.table_name,
            description=table.description,
            ref=table.ref,
            sql=table.sql,
            file=table.file,
            meta=checked_meta(source.meta, source, self.problems) | table.meta,
            freshness=table_freshness(source, self.table_name, self.problems),
            loader_is_exempt=source.loader_is_exempt if table.loader_is_exempt is None else table.loader_is_exempt,
        )

    def _columns(self, date_column: str | None, quarantines: bool, cached: bool) -> list[Column]:
        context, table = self.context, self.table
        columns = [Column("row_hash", "binary", "audit", "Tells delivered rows apart.")] if cached else []
        if date_column:
            columns.append(Column(date_column, "timestamp", "audit"))
        if date_column == "arrived_at":
            columns.append(Column("snapshot_id", "string", "audit"))
        columns.append(Column(context.naming.record_source, "string", "audit"))
        if table.deleted_when or table.delivery == "change_feed":
            columns.append(Column(context.naming.is_deleted, "boolean", "audit"))
        columns += [Column(key.name, context.recipe.hash_type, "hash_key") for key in self.hashes.values()]
        columns += [Column(key.shown_as, "string", "key") for key in self.hashes.values() if key.shown_as]
        columns += [Column(prefix.name, "string", "key") for prefix in self.prefixes.values()]
        for part in self.parts.values():
            personal = self.notes[part.input.name].personal
            columns.append(Column(part.name, part.type, "key", "", (self.origin_of(part.input),), personal=personal))
        for found in self.inputs.values():
            note = self.notes[found.name]
            origins = (self.origin_of(found),)
            columns.append(Column(found.name, found.type, "payload", note.description, origins, personal=note.personal))
        if quarantines:
            personal = any(note.personal for note in self.notes.values())
            columns.append(Column("bad_row", "string", "audit", "Why it cannot be loaded.", personal=personal))
            columns.append(Column("source_row", "string", "audit", "A bad row as JSON.", personal=personal))
        return columns

    def _error_table(self, stage: Stage, name: str) -> ErrorTable:
        naming, personal = self.context.naming, any(column.personal for column in stage.columns)
        return ErrorTable(
            name=name,
            kind="errors",
            subject=self.feed_name,
            layer="stage",
            description=f"The rows of {self.feed_name} that could not be loaded.",
            columns=(
                Column("rejected_by", "string", "audit", "The model that rejected the row."),
                Column("row_hash", "binary", "audit", "Tells rejected rows apart."),
                Column(naming.load_date, "timestamp", "audit", "The row's load date, if it has one."),
                Column(naming.record_source, "string", "audit", "Where the row came from."),
                Column("key_hashes", "string", "audit", "The row's hash keys, by which an erasure finds it."),
                Column("reason", "string", "payload", "Why it was rejected.", personal=personal),
                Column("source_row", "string", "payload", "The row as JSON.", personal=personal),
            ),
            constraints=self.context.constraints(name, spec.Stored(), ["rejected_by", "row_hash"]),
            reads=(stage.name,),
            materialized="vault_table",
            # Several models write here at once, and Delta lets them if each has its own partition.
            config={"partition_by": ["rejected_by"]},
            stage=stage,
        )
