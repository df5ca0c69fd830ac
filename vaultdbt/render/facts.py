"""What the macros must know about each model, which travels in its YAML under `meta.vault`."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import Any

from vaultdbt.checksum import checksum
from vaultdbt.render.keyed_shape import KeyedShape
from vaultdbt.render.versioned_shape import VersionedShape
from vaultdbt.resolve.tables import (
    ErrorTable,
    KeyedTable,
    Loaded,
    Mapping,
    SnapshotTable,
    Stage,
    Table,
    Vault,
    VersionedTable,
)

Facts = dict[str, Any]


def micros(moment: datetime | None) -> int | None:
    return (moment - datetime(1970, 1, 1, tzinfo=UTC)) // timedelta(microseconds=1) if moment else None


def keyless(parts: Iterable[str]) -> str:
    """The SQL condition for a stage's row that has none of these key parts, whose names never need quotes."""
    return " and ".join(f"{part} is null" for part in dict.fromkeys(parts))


def _followed_link(table: Loaded) -> str | None:
    """The link that a satellite's load looks its relationships up in."""
    link = table.link if isinstance(table, VersionedTable) else None
    return link.table if link and link.table in table.reads else None


class FactSheet:
    def __init__(self, vault: Vault, rehashes: dict[str, str]) -> None:
        self.vault, self.naming, self.rehashes = vault, vault.naming, rehashes
        self.stage_scrubs: dict[str, list[Facts]] = defaultdict(list)
        for table in (table for table in vault.tables.values() if isinstance(table, VersionedTable)):
            for feed in table.mappings:
                personal = [feed.values[c.name] for c in table.payload if c.personal and c.name in feed.values]
                if personal and (keys := self.erasable(table, feed)):
                    self.stage_scrubs[feed.stage.name].append({"owners": keys, "columns": personal})

    def of(self, table: Table) -> Facts:
        facts: Facts = {"kind": table.kind}
        if isinstance(table, Stage):
            facts |= self._stage(table)
        elif isinstance(table, Loaded):
            facts |= self._loaded(table)
        elif isinstance(table, ErrorTable):
            facts["feeds"] = {table.stage.feed_name: {"stage": table.stage.name}}
            facts["scrubs"] = [{"columns": ["reason", "source_row"]}] * bool(self.stage_scrubs[table.stage.name])
        elif isinstance(table, SnapshotTable):
            facts |= self._snapshots(table)
        if table.materialized == "vault_table":
            facts |= {
                "ids": self._ids(table),
                "parents": {key.name: key.parent for key in table.constraints if key.parent},
                "personal": [column.name for column in table.columns if column.personal],
                "retired": [column.name for column in table.columns if column.retired],
                "renamed_from": table.renamed_from,
                "rely": table.rely,
                "rehash": self.rehashes.get(table.name),
            }
        return {name: value for name, value in facts.items() if value or name == "feeds"}

    def _stage(self, stage: Stage) -> Facts:
        loaded_at = stage.loaded_at
        has_other_type = loaded_at and loaded_at.type in ("date", "timestamp_ntz")
        facts: Facts = {
            "feed": stage.feed_name,
            "date": stage.date_column,
            "periods": "grouped" if stage.snapshot_by else "snapshots" if stage.delivery == "snapshot" else None,
            "timed": bool(loaded_at),
            "source_date": loaded_at and has_other_type and [loaded_at.name, loaded_at.type],
            "quarantines": bool(stage.errors),
        }
        if stage.cached:
            own = {
                "date": loaded_at and "_vault_date",
                "quarantines": bool(stage.errors),
                "mapping": _digest(stage.where),
            }
            raw_row = ["bad_row", "source_row"] if stage.errors else []
            scrubs = self.stage_scrubs[stage.name]
            facts["feeds"] = {stage.feed_name: own}
            # A bad row keeps its mark, or it would be loaded.
            facts["scrubs"] = [{**scrub, "columns": scrub["columns"] + raw_row[1:]} for scrub in scrubs]
        return facts

    def _loaded(self, table: Loaded) -> Facts:
        facts: Facts = {
            "date": self.naming.load_date,
            "ghost": table.has_ghost
            and _digest([(c.ghost, c.ghost_value) for c in table.columns if c.ghost != "null"]),
            "errors": table.errors,
            "feeds": {stage.feed_name: self._feed(table, stage) for stage in table.stages},
        }
        if table.errors:
            facts["derived"] = [self.naming.hashdiff, self.naming.member_no]
        if table.payload or isinstance(table, VersionedTable):
            facts["compared"] = [column.lasting_name for column in table.payload if not column.ignored]
        if isinstance(table, KeyedTable):
            recipe = self.vault.recipe
            hashing = _digest([recipe, table.hash_input, table.names("key")])
            facts["hashing"] = KeyedShape(table, recipe).finds_by_parts and hashing
            facts["never_conflicts"] = not (table.payload or any(k.width for s in table.stages for k in s.hashes))
        if isinstance(table, VersionedTable):
            facts |= {
                "replays": VersionedShape(table, self.naming).minds_gaps or table.history == "latest",
                "overwrites": table.history == "latest",
                "follows_snapshots": table.follows_snapshots,
                "follows": _followed_link(table),
                "scrubs": self._scrubs(table),
            }
        return facts

    def _feed(self, table: Loaded, stage: Stage) -> Facts:
        feeds = [feed for feed in table.mappings if feed.stage is stage]
        identities = sorted(str(list(feed.identity.values())) for feed in feeds)
        facts: Facts = {"stage": stage.name, "mapping": _digest(identities)}
        if table.payload:
            facts["columns"] = [c.lasting_name for c in table.payload if any(c.name in feed.values for feed in feeds)]
        if isinstance(table, VersionedTable) and table.payload:
            facts["keyless"] = keyless(part for feed in feeds for part in feed.key_parts)
            if any(column.personal for column in table.payload):
                facts["erasable"] = self.erasable(table, feeds[0])
        if _followed_link(table):
            facts["link_keys"] = [[feed.values[table.key[0]], keyless(feed.key_parts)] for feed in feeds]
            facts["deleted"] = stage.has_deletes and self.naming.is_deleted
        return facts

    def _hubs(self, table: VersionedTable) -> dict[str, str]:
        """Each hash key that says whose data a satellite's row is, with its hub."""
        parent = self.vault.tables.get(table.parent or "")
        if not isinstance(parent, KeyedTable) or parent.kind == "reference":
            return {}
        return parent.hubs or {parent.key[0]: parent.name}

    def erasable(self, table: VersionedTable, feed: Mapping) -> list[list[str]]:
        return [[hub, feed.values[column]] for column, hub in self._hubs(table).items()]

    def _scrubs(self, table: VersionedTable) -> list[Facts]:
        columns = [column.name for column in table.columns if column.personal and column.purpose == "payload"]
        keys = [[hub, column] for column, hub in self._hubs(table).items()]
        link = {"link": table.link.table} if table.link else {}
        return [{"owners": keys, "columns": columns, "hashdiff": self.naming.hashdiff, **link}] * bool(columns and keys)

    def _snapshots(self, table: SnapshotTable) -> Facts:
        calendar = table.calendar
        return {
            "date": {None: None, "change": self.naming.snapshot_end}.get(calendar.every, self.naming.snapshot_date),
            "calendar": vars(calendar) | {"start": micros(calendar.start), "end": micros(calendar.end)},
            "inputs": table.reads,
            "anchor_key": table.anchor.key[0],
            "rebuild": table.rebuild,
        }

    def _ids(self, table: Table) -> dict[str, str]:
        return {name: lasting for name, lasting in self.vault.column_ids(table).items() if lasting != name.lower()}


def _digest(value: object) -> str:
    return checksum(str(value))
