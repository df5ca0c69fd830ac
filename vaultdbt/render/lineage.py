"""What the operations (status, audit, rewind, erase, rehash) must know beyond the facts that loads use."""

from collections import defaultdict
from graphlib import TopologicalSorter
from typing import Any

from vaultdbt.render.facts import FactSheet, keyless
from vaultdbt.render.versioned_shape import VersionedShape
from vaultdbt.resolve.tables import ErrorTable, KeyedTable, Loaded, Mapping, Stage, Vault, VersionedTable

Entry = dict[str, Any]


def lineage_of(vault: Vault, sheet: FactSheet) -> dict[str, Entry]:
    """Stages first, then parents before their children."""
    readers: dict[str, list[str]] = defaultdict(list)
    for table in vault.tables.values():
        for name in table.reads:
            readers[name].append(table.name)
    entries: dict[str, Entry] = {}
    for name, table in vault.tables.items():
        if isinstance(table, Stage | ErrorTable):
            entries[name] = {"name": name, "key": [], "hashed": False, "feeds": [], "parents": [], "history": None}
        if isinstance(table, Stage):
            stale = table.names("hash_key") + [key.shown_as for key in table.hashes if key.shown_as]
            entries[name] |= {"feed": table.feed_name, "followers": _followers(vault, table, readers), "stale": stale}
    loaded = {name: table for name, table in vault.tables.items() if isinstance(table, Loaded)}
    order = TopologicalSorter({name: [parent for parent, *_ in _parents(vault, t)] for name, t in loaded.items()})
    return entries | {name: _loaded(vault, sheet, loaded[name]) for name in order.static_order()}


def _followers(vault: Vault, stage: Stage, readers: dict[str, list[str]]) -> list[str]:
    """The feeds whose queries read, however indirectly, what this one loads."""
    reached, queue = {stage.name}, [stage.name]
    for name in queue:
        queue += (new := [reader for reader in readers[name] if reader not in reached])
        reached.update(new)
    return [table.feed_name for name in queue[1:] if isinstance(table := vault.tables[name], Stage)]


def _parents(vault: Vault, table: Loaded) -> list[tuple[str, tuple[str, ...], tuple[str, ...]]]:
    if isinstance(table, KeyedTable):
        return [(hub, (column,), vault.tables[hub].primary_key) for column, hub in table.hubs.items()]
    return [(table.parent, table.key, table.key)] if isinstance(table, VersionedTable) and table.parent else []


def _loaded(vault: Vault, sheet: FactSheet, table: Loaded) -> Entry:
    naming = vault.naming
    entry: Entry = {
        "name": table.name,
        "key": table.key,
        "hashed": table.columns[0].purpose == "hash_key",
        "parents": _parents(vault, table),
        "compared": {column.name: column.type for column in table.payload if not column.ignored},
        "feeds": [_feed(vault, sheet, table, feed) for feed in table.mappings],
        "history": None,
    }
    if isinstance(table, VersionedTable):
        return entry | {
            "history": table.history,
            "driving_key": table.driving_key,
            "sequence": table.sequence_type and [naming.load_sequence, table.sequence_type],
            "member_no": table.multi_active and naming.member_no,
            "hashdiff": table.parent and naming.hashdiff,
            "is_deleted": table.parent and naming.is_deleted,
            "first_names": {column.name: column.first_name for column in table.payload if column.first_name},
        }
    assert isinstance(table, KeyedTable)
    return entry | {
        "hub": table.kind == "hub" and table.subject,
        "parts": [[column.name, column.type] for column in table.columns if column.purpose == "key"],
        "case_sensitive": table.case_sensitive,
        "separator": table.separator,
        "width": table.width,
    }


def _feed(vault: Vault, sheet: FactSheet, table: Loaded, feed: Mapping) -> Entry:
    stage, is_link = feed.stage, table.kind == "link" or bool(getattr(table, "link", None))
    entry: Entry = {
        "name": stage.feed_name,
        "stage": stage.name,
        "record_source": None if stage.record_source_column else stage.record_source,
        "values": {column: source for column, source in feed.values.items() if column in table.names()},
        "keyless": keyless(feed.key_parts),
        "deleted": stage.has_deletes and vault.naming.is_deleted,
        "whole": " and ".join(f"{part} is not null" for part in feed.all_parts) if is_link else "true",
    }
    if isinstance(table, VersionedTable):
        rank, drivers = table.rank_of(stage), VersionedShape(table, vault.naming).drivers(feed)
        entry["values"] |= {column: feed.values[column] for column in table.driving_key}
        entry |= {
            "keyless": " or ".join(f"({keyless(parts)})" for parts in drivers or [list(feed.key_parts)]),
            "sequence": stage.sequence and stage.sequence.name,
            "rank": rank and [rank[0].name, rank[1]],
            "erasable": sheet.erasable(table, feed) if any(column.personal for column in table.payload) else None,
            # Elsewhere a delete may rightly have given way to a live row of the same moment.
            "checks_deletes": table.takes_deletes and not table.multi_active and stage.delivery != "change_feed",
        }
    return entry
