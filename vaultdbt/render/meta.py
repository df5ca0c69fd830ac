"""The one description of each model that loads and operations read, under `meta.vault` in its YAML.

A field that is empty or false is left out. A model's description changes only if the model itself is concerned,
so that dbt's `state:modified` is exact.
"""

from collections import defaultdict
from dataclasses import asdict
from datetime import UTC, date, datetime, timedelta
from functools import cache
from typing import Any

from vaultdbt.changes.lock import Lock
from vaultdbt.changes.traits import feed_traits
from vaultdbt.checksum import digest
from vaultdbt.render import keys, marts, scrubs, source_changes, steps
from vaultdbt.render.expressions import words_in
from vaultdbt.render.sources import file_reader, is_plain_csv
from vaultdbt.resolve import tables
from vaultdbt.resolve.recipes import Recipe
from vaultdbt.resolve.tables import KeyedTable, Loaded, Mapping, Purpose, Stage, Table, Vault, VersionedTable

Meta = dict[str, Any]


def micros(moment: datetime | None) -> int | None:
    return (moment - datetime(1970, 1, 1, tzinfo=UTC)) // timedelta(microseconds=1) if moment else None


def _given(meta: Meta) -> Meta:
    return {name: value for name, value in meta.items() if value}


class Describer:
    def __init__(self, vault: Vault, lock: Lock) -> None:
        self.vault, self.naming, self.lock = vault, vault.naming, lock
        self.feeds_behind = cache(self._feeds_behind)
        self.stage_scrubs = scrubs.stage_scrubs(vault)
        self.described: set[tuple[str, str]] = set()  # each stage and column by which a satellite is keyed
        self.rivalries: dict[str, list[Meta]] = defaultdict(list)  # by cached stage
        for loaded in (table for table in vault.tables.values() if isinstance(table, Loaded)):
            for mapping in loaded.mappings:
                if mapping.stage.cached and mapping.stage.delivery != "change_feed":
                    rivalry = source_changes.rivalry(loaded, mapping, self.naming.is_deleted)
                    if rivalry["payload"] and rivalry not in self.rivalries[mapping.stage.name]:
                        self.rivalries[mapping.stage.name].append(rivalry)
        for table in (table for table in vault.tables.values() if isinstance(table, VersionedTable)):
            for mapping in table.mappings:
                self.described.add((mapping.stage.name, mapping.values[table.key[0]]))

    def describe(self, table: Table) -> Meta:
        meta: Meta = {"kind": table.kind}
        match table:
            case Stage():
                meta |= self._stage(table) | (self._cached_stage(table) if table.cached else {})
            case KeyedTable():
                meta |= self._loaded(table) | self._keyed(table)
            case VersionedTable():
                meta |= self._loaded(table) | self._versioned(table)
            case tables.ErrorTable():
                meta |= self._errors(table)
            case tables.SnapshotTable():
                meta |= self._snapshots(table)
            case tables.Mart() | tables.CalendarDimension():
                meta |= marts.describe(self.vault, table)
        if table.materialized == "vault_rebuilt":
            meta["scrubs"] = scrubs.mart_scrubs(table)
        return _given(meta | (self._stored(table) if table.materialized == "vault_table" else {}))

    def _stored(self, table: Table) -> Meta:
        return {
            # A column's lasting identity, where that is not its name in lower case.
            "ids": {name: id_ for name, id_ in self.vault.column_ids(table).items() if id_ != name.lower()},
            "foreign_keys": {key.name: key.parent for key in table.constraints if key.parent},
            "personal": [column.name for column in table.columns if column.personal],
            "retired": [column.name for column in table.columns if column.retired],
            "former_names": self.lock.tables[table.name].former_names if table.name in self.lock.tables else None,
            "rely": table.rely,
            "rehash": table.name in self.lock.tables and self.lock.tables[table.name].rehash,  # see `vault_rehash`
        }

    def _stage(self, stage: Stage) -> Meta:
        origin, date = stage.origin, stage.source_date
        declared = [column.source_name for column in stage.inputs if not column.sql]
        return {
            "feed": stage.feed_name,
            "source": origin.source,
            "file": origin.file
            and {"path": origin.file, "reader": file_reader(origin.file, "{}"), "columns": declared}
            | _given({"is_plain_csv": is_plain_csv(origin.file)}),
            "origin": None if origin.sql else [origin.ref] if origin.ref else [origin.dbt_source, origin.dbt_name],
            "source_columns": {c.source_name: c.type for c in stage.inputs if not c.sql},
            "sql_words": _sql_words(stage),
            "loader_is_exempt": origin.loader_is_exempt,
            "reads_feeds": sorted(self.feeds_behind(stage.name) - {stage.feed_name}),  # however indirectly
            "date": stage.date_column,
            "has_load_date": bool(stage.loaded_at),  # else rows are dated by the run
            "source_date": date and [date.name, date.type],
            "slices": "grouped" if stage.snapshot_by else "snapshots" if stage.delivery == "snapshot" else "changes",
            "follows_change_feed": stage.delivery == "change_feed",
            "is_snapshot": stage.delivery == "snapshot",
            "is_upserted": stage.delivery == "upserts",
            "is_append_only": source_changes.is_append_only(stage),
            "is_grouped_by_clock": isinstance(stage.snapshot_by, str),
            "marks_sets": stage.marks_sets,
            "is_steady": source_changes.is_steady(stage),
            "summed": source_changes.summed_columns(stage),
            "key_inputs": source_changes.key_inputs(stage),
            "lenient": source_changes.lenient_copies(stage),
            "on_correction": stage.on_correction,
            "has_deletes": stage.has_deletes,
            "sequence": stage.sequence and stage.sequence.name,
            "record_source_text": stage.record_source,
            "rows_name_their_source": bool(stage.record_source_column),
            "quarantines": bool(stage.errors),
            # Tells whether the stage in a warehouse was built from this model.
            "stamp": digest([self.lock.recipe, feed_traits(self.vault, stage), [asdict(key) for key in stage.hashes]]),
        }

    def _feeds_behind(self, name: str) -> frozenset[str]:
        table = self.vault.tables.get(name)
        own = [table.feed_name] if isinstance(table, Stage) else []
        return frozenset(own).union(*map(self.feeds_behind, table.reads if table else ()))

    def _cached_stage(self, stage: Stage) -> Meta:
        return {
            "steps": ["delivered_once", "former_rows", "corrections", "copied"],
            "rivalries": self.rivalries[stage.name],
            "stand_ins": source_changes.stand_ins(stage, self.naming.is_deleted),
            "where": stage.where,
            "loaded_at": stage.loaded_at and not stage.loaded_at.sql and stage.loaded_at.source_name,
            "inputs": [found.name for found in stage.inputs],
            "change_columns": [c.name for c in stage.inputs if c.source_name.startswith(("_change_type", "_commit_"))],
            "hash_keys": stage.names("hash_key"),
            "hash_columns": stage.names("hash_key") + [key.shown_as for key in stage.hashes if key.shown_as],
            "scrubs": self.stage_scrubs[stage.name],
        }

    def _errors(self, table: tables.ErrorTable) -> Meta:
        return {
            "mappings": [{"stage": table.stage.name, "label": "bad_rows", "origins": []}],
            "computed": ["rejected_by", "row_hash"],
            "scrubs": [{"columns": ["reason", "source_row"]}] if self.stage_scrubs[table.stage.name] else [],
        }

    def _loaded(self, table: Loaded) -> Meta:
        ghost = {c.name: [c.ghost, c.ghost_value] if c.ghost == "custom" else [c.ghost] for c in table.columns}
        return {
            "key": table.key,
            "is_hashed": table.columns[0].purpose == "hash_key",
            "date": self.naming.load_date,
            "payload": table.names("payload"),
            "ignored": [column.name for column in table.payload if column.ignored],
            "ghost": table.has_ghost and {name: value for name, value in ghost.items() if value != ["null"]},
            "scrubs": scrubs.own_scrubs(self.vault, table),
            "owners": any(column.personal for column in table.payload) and scrubs.owners_of(self.vault, table),
            "errors": table.errors,  # the table that takes its conflicts
            "mappings": [_given(self._mapping(table, mapping)) for mapping in table.mappings],
            "case_sensitive": table.case_sensitive,
            "take_over": table.take_over and asdict(table.take_over),
            "has_own_hash": table.has_own_hash,
            "hashes_unstored": any(mapping.unstored_inputs(table) for mapping in table.mappings),
        }

    def _mapping(self, table: Loaded, mapping: Mapping) -> Meta:
        """One for each select of the model, in order."""
        versioned = table if isinstance(table, VersionedTable) else None
        link = keys.link_columns(versioned, mapping) if versioned else {}
        own: tuple[Purpose, ...] = () if versioned else ("hash_key", "key")
        sources = {name: mapping.values.get(name) for name in (*table.key, *table.names(*own, "payload"))}
        rank = versioned and versioned.rank_of(mapping.stage)
        return {
            "stage": mapping.stage.name,
            "label": mapping.label,  # begins the names of its CTEs
            "origins": list(mapping.identity.values()),  # the source columns behind the key
            # The stage column of each column that has another name there, or null if the source table lacks it.
            "columns": {name: source for name, source in (link | sources).items() if source != name},
            "meanings": source_changes.meanings(self.vault, table, mapping.stage),
            "has_key": keys.has_key(table, mapping),
            "named_by": mapping.all_parts,  # the stage columns that name a key in messages
            "is_whole": mapping.stage.has_deletes and (link or table.kind == "link") and keys.is_whole(mapping),
            "steps": versioned and steps.mapping_steps(versioned, mapping.stage),
            "rank": rank and {"column": rank[0].name, "order": rank[1], "working": steps.rank_column(rank[0])},
        }

    def _keyed(self, table: KeyedTable) -> Meta:
        recipe = self.vault.recipe
        meta: Meta = {
            "steps": steps.keyed_steps(table, recipe),
            "subject": table.subject,
            "parents": [[hub, [column]] for column, hub in table.hubs.items()],
            "business_key": table.names("key"),
            "erase_follows": table.erase_follows,
            "separator": table.separator,
            "width": table.width,
            "working": steps.chosen(_vault_key=table.payload, _vault_hashes=table.errors),
            "never_conflicts": not (table.payload or any(key.width for s in table.stages for key in s.hashes)),
        }
        return meta | (self._hashed_last(table) if steps.hashes_last(table, recipe) else {})

    def _hashed_last(self, table: KeyedTable) -> Meta:
        recipe, first, hashes = self.vault.recipe, table.mappings[0], table.names("hash_key")
        # Spark is slow to sort rows whose first value is the same, so the likeliest to differ comes first:
        # the last part of a key, and in a link, of the hub that its source describes.
        hubs = sorted(table.hubs, key=lambda hub: not self._is_described(first, hub))
        return {
            "parts": [name for hub in hubs for name in list(keys.hub_parts(first, hub))[::-1]]
            + table.names("key")[::-1],
            "hashes": [_given(asdict(key) | {"shown_as": None}) for key in keys.hashes_of(table)],
            "computed": hashes,  # the load works these out itself
            "working": list(steps.keyed_parts(table, first, recipe)),  # beside the table's own columns
            "rarely_repeats": all(any(self._is_described(m, name) for name in hashes) for m in table.mappings),
            "hashing": steps.finds_by_parts(table, recipe) and {"key": table.hash_input[0], **_departures(recipe)},
        }

    def _is_described(self, mapping: Mapping, column: str) -> bool:
        return (mapping.stage.name, mapping.values[column]) in self.described

    def _versioned(self, table: VersionedTable) -> Meta:
        working = steps.chosen(
            _vault_key=True,
            _vault_hashes=table.errors,
            _is_bad=table.sets_rows_aside,
            _is_tentative=table.resolves_deletes,
            _vault_own_hash=table.has_own_hash,
        )
        working += [f"_vault_link_{column}" for column in table.driving_key]
        link = table.link
        return {
            "steps": steps.versioned_steps(table),
            "history": table.history,
            "hashdiff": table.hashdiff != self.naming.hashdiff and table.hashdiff,
            "parents": table.parent and [[table.parent, table.key]],
            "link": link and {"table": link.table, "hub_keys": link.hub_keys, "dependent_keys": link.dependent_keys},
            "reads_link": link and link.table in table.reads,
            "driving_key": table.driving_key,
            "is_multi_active": table.multi_active,
            "is_sequenced": bool(table.sequence_type),
            "tells_sources_apart": self.naming.record_source in table.primary_key,
            "follows_whole_link": table.follows_whole_link,
            "deduplicates": table.deduplicates,
            "follows_snapshots": table.follows_snapshots,
            "infers_deletes": table.infers_deletes,
            "has_tentative_deletes": table.has_tentative_deletes,
            # What a late row does depends on the deliveries after it.
            "rereads_later_rows": table.history in ("all", "latest") or table.infers_deletes,
            "computed": [table.hashdiff, *([self.naming.member_no] if table.multi_active else [])],
            "working": working if table.parent else [self.naming.is_deleted, *working],
        }

    def _snapshots(self, table: tables.SnapshotTable) -> Meta:
        calendar, pointers = table.calendar, table.pointers if isinstance(table, tables.Pit) else ()
        at = calendar.at and micros(datetime.combine(date(1970, 1, 1), calendar.at, UTC))
        return {
            "steps": pointers and ["pit_events", "spans", "pointers"],
            "definition": table.definition,
            "date": {None: None, "change": self.naming.snapshot_end}.get(calendar.every, self.naming.snapshot_date),
            "calendar": vars(calendar) | {"start": micros(calendar.start), "end": micros(calendar.end), "at": at or 0},
            "anchor_key": table.anchor.key[0],
            "rebuild": table.rebuild,
            "lacks_keys": any(pointer.is_mandatory for pointer in pointers),
            "first_link": isinstance(table, tables.Bridge) and not calendar.every and self._first_link(table),
            "pointers": [
                {"key": p.key, "load_date": p.load_date, "sequence": p.sequence, "has_ghost": p.satellite.has_ghost}
                | _given({"is_mandatory": p.is_mandatory})
                for p in pointers
            ],
        }

    def _first_link(self, bridge: tables.Bridge) -> Meta:
        """See macros/shortcuts/open_links.sql."""
        step = bridge.start if bridge.anchor.kind == "link" else bridge.steps[0]
        if not step.effectivity:
            return {}
        columns = {column: name for name, column in step.outputs.items()}
        return {
            "label": step.label,
            "link": step.link.name,
            "key": step.link.key[0],
            "effectivity": step.effectivity.name,
            "moment": step.effectivity.primary_key[1:],
            "entry": step.entry,
            "anchor": step.after,
            "columns": columns | ({step.entry: step.after} if step.entry else {}),  # of the link: of the bridge
            "is_repeated": step is not (bridge.start, *bridge.steps)[-1],  # later steps may give it several rows
        }


def _sql_words(stage: Stage) -> str:
    """The words of a source table's own SQL, which can name columns that the model does not declare."""
    code = [stage.where, stage.deleted_when, *(column.sql for column in stage.inputs)]
    return " ".join(sorted(words_in(filter(None, code))))


def _departures(recipe: Recipe) -> Meta:
    """How a recipe hashes differently from the default one."""
    return {
        name: value for name, value in vars(recipe).items() if "ghost" not in name and value != getattr(Recipe, name)
    }
