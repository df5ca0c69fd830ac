"""For one key: each delivery, whether it made a version, and why."""

import csv
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from vaultdbt.map.privacy import Privacy
from vaultdbt.map.reader import Reader, as_text
from vaultdbt.problems import UserError, did_you_mean
from vaultdbt.resolve.tables import Feed, KeyedTable, Vault, VersionedTable

Row = dict[str, Any]
Hash = str | bytes
_MOST_EVENTS = 60


@dataclass(frozen=True)
class Event:
    date: str
    source: str | None
    outcome: str  # first, changed, deleted, returned, repeated, seen; or same and skipped, which made no version
    why: str
    changes: list[tuple[str, str | None, str | None]] = field(default_factory=list)  # column, before, after
    hashdiff: str | None = None


@dataclass(frozen=True)
class Track:
    satellite: str
    events: list[Event]
    earlier: int  # events that are left out


@dataclass(frozen=True)
class Timeline:
    hub: str
    key: list[str | None] | None  # None if it is withheld
    tracks: list[Track]


def chosen_keys(vault: Vault, options: Iterable[str]) -> dict[str, list[list[str]]]:
    """Reads `hub=part,part` into the key values for each hub's table."""
    hubs = {name: hub for hub in vault.tables.values() if hub.kind == "hub" for name in (hub.name, hub.subject)}
    chosen = defaultdict(list)
    for option in options:
        name, _, text = option.partition("=")
        if name not in hubs:
            known = (hub.subject for hub in hubs.values())
            raise UserError(f"--key takes HUB=KEY, and '{name}' is no hub.{did_you_mean(name, known)}")
        columns = hubs[name].names("key")
        values = [text] if len(columns) == 1 else next(csv.reader([text.replace("\n", " ")]))
        if not text or len(values) != len(columns):
            raise UserError(f"--key {option}: write it as {name}={','.join(f'<{c}>' for c in columns)}.")
        chosen[hubs[name].name].append(values)
    return chosen


class Timelines:
    def __init__(self, vault: Vault, reader: Reader, privacy: Privacy, readable: set[str]) -> None:
        self.naming, self.reader, self.privacy, self.readable = vault.naming, reader, privacy, readable
        self.satellites: dict[str | None, list[VersionedTable]] = defaultdict(list)
        for name, table in vault.tables.items():
            if isinstance(table, VersionedTable) and name in readable:
                if all(privacy.shows(table, column) for column in (self.naming.load_date, self.naming.is_deleted)):
                    self.satellites[table.parent].append(table)

    def find(self, hub: KeyedTable, values: list[str]) -> Hash:
        """By the key as the hub stores it, which is mostly in upper case."""
        reader = self.reader
        for spelling in (values, [value.upper() for value in values]):
            pairs = zip(hub.names("key"), spelling, strict=True)
            condition = " and ".join(f"cast({reader.name(c)} as string) = {reader.literal(v)}" for c, v in pairs)
            if rows := reader.select(hub, hub.key, f"where {condition}"):
                return _hash(rows[0])
        raise UserError(f"--key: {hub.name} has no key '{','.join(values)}'.")

    def busiest(self, hub: KeyedTable) -> list[Hash]:
        """The key with the most versions, if there is any."""
        reader, key, date = self.reader, self.reader.name(hub.key[0]), self.reader.name(self.naming.load_date)
        versions = [
            f"select {key}, {date} from {reader.relation(satellite)}"
            # The ghost is older than any other row.
            + f" where {date} > (select min({date}) from {reader.relation(satellite)})" * satellite.has_ghost
            for satellite in self.satellites[hub.name]
        ]
        ranking = f"group by {key} order by count(distinct {date}) desc, {key} limit 1"
        sql = f"select {key} from ({' union all '.join(versions)}) as versions {ranking}"
        return [_hash(row) for row in reader.rows(sql)] if versions else []

    def of(self, hub: KeyedTable, hash_key: Hash) -> Timeline:
        key, where = None, f"where {self.reader.name(hub.key[0])} = {self.reader.literal(hash_key)}"
        if all(self.privacy.shows(hub, column) for column in hub.names("key")):
            key = [as_text(v) for row in self.reader.select(hub, hub.names("key"), where) for v in row.values()]
        tracks = [self._track(satellite, hash_key, where) for satellite in self.satellites[hub.name]]
        return Timeline(hub.name, key, tracks)

    def _track(self, satellite: VersionedTable, hash_key: Hash, where: str) -> Track:
        naming, story = self.naming, _Story(self, satellite)
        instant = [naming.load_date, *[naming.load_sequence] * bool(satellite.sequence_type)]
        columns = [*instant, naming.hashdiff, naming.is_deleted, *story.shown]
        order = f"order by {', '.join(map(self.reader.name, instant))}"
        versions: dict[str, dict[Any, list[Row]]] = defaultdict(lambda: defaultdict(list))
        for row in self.reader.select(satellite, columns, f"{where} {order}"):
            row = {name: as_text(value) if name == naming.load_date else value for name, value in _named(columns, row)}
            versions[row[naming.load_date]][row[instant[-1]]].append(row)
        deliveries = defaultdict(list)
        for feed in satellite.feeds:
            if feed.stage.date_column and feed.stage.name in self.readable:
                for row in self._delivered(satellite, feed, story.shown, hash_key):
                    deliveries[str(as_text(row[naming.load_date]))].append(row)
        events = []
        for date in sorted(versions.keys() | deliveries.keys()):
            made = [story.version(date, rows, date in deliveries) for rows in versions[date].values()]
            events += made or [story.no_version(date, deliveries[date])]
        return Track(satellite.name, events[-_MOST_EVENTS:], max(0, len(events) - _MOST_EVENTS))

    def _delivered(self, satellite: VersionedTable, feed: Feed, shown: list[str], hash_key: Hash) -> list[Row]:
        """The key's rows that the source still holds, under the satellite's column names."""
        reader, naming, stage = self.reader, self.naming, feed.stage
        key, date = reader.name(feed.values[satellite.key[0]]), reader.name(stage.date_column or "")
        values = {
            naming.load_date: f"min({date}) over (partition by snapshot_id)" if stage.snapshot_by else date,
            naming.is_deleted: reader.name(naming.is_deleted) if stage.has_deletes else "false",
        }
        sources = {naming.record_source: naming.record_source, **feed.values}
        values |= {name: reader.name(sources[name]) if name in sources else "null" for name in shown}
        selected = ", ".join(f"{value} as value_{position}" for position, value in enumerate(values.values()))
        rows = reader.rows(
            f"select * from (select {selected}, {key} as hash_key from {reader.relation(stage)}) as delivered"
            f" where hash_key = {reader.literal(hash_key)} and value_0 is not null"
        )
        return [dict(_named(values, row)) for row in rows]


class _Story:
    """Explains one key's deliveries to one satellite, in order."""

    def __init__(self, timelines: Timelines, satellite: VersionedTable) -> None:
        self.naming, self.satellite, privacy = timelines.naming, satellite, timelines.privacy
        self.columns = [column for column in satellite.payload if privacy.shows(satellite, column.name)]
        self.shown = [column.name for column in self.columns]
        self.shown += [self.naming.record_source] * privacy.shows(satellite, self.naming.record_source)
        self.shows_hashdiff = privacy.shows(satellite, self.naming.hashdiff)
        self.held: list[Row] = []  # the version in force

    def version(self, date: str, rows: list[Row], was_delivered: bool) -> Event:
        naming, before, changes = self.naming, self.held, self._changes(rows)
        self.held = rows
        if self.satellite.history == "deliveries":
            outcome, why = "seen", "This satellite records each delivery that shows the key."
        elif rows[0][naming.is_deleted]:
            is_absent = self.satellite.follows_snapshots and not was_delivered
            outcome, changes = "deleted", []
            why = "The snapshot no longer lists the key." if is_absent else "The source announced a delete."
        elif not before and self.satellite.history == "latest":
            outcome, why = "changed", "The latest version, which has overwritten any earlier ones."
        elif not before:
            outcome, why = "first", "The satellite had no version of this key."
        elif before[0][naming.is_deleted]:
            outcome, why = "returned", "The key came back after a delete."
        elif before[0][naming.hashdiff] == rows[0][naming.hashdiff]:
            outcome, why = "repeated", "It repeats the version before it, which arrived late."
        else:
            outcome, why = "changed", "The hashdiff differs from that of the version before."
            why += " The change is in a column that is not shown." * (not changes)
        hashdiff = as_text(rows[0][naming.hashdiff]) if self.shows_hashdiff else None
        return Event(date, as_text(rows[0].get(naming.record_source)), outcome, why, changes, hashdiff)

    def no_version(self, date: str, rows: list[Row]) -> Event:
        live = [row for row in rows if not row[self.naming.is_deleted]]
        is_open = bool(self.held) and not self.held[0][self.naming.is_deleted]
        changes = self._changes(live) if live and is_open else []
        ignored = {column.name for column in self.columns if column.ignored}
        if self.satellite.history == "first" and self.held:
            outcome, why = "skipped", "This satellite keeps only the first version."
        elif self.satellite.history == "latest" and not self.held:
            outcome, why = "skipped", "This satellite keeps only the latest version."
        elif not live and not is_open:
            outcome, why = "same", "It deletes a key that is not open."
        elif bool(live) != is_open or any(name not in ignored for name, _, _ in changes):
            outcome = "skipped"
            why = "It differs, but is not loaded yet, was quarantined or outranked, or the hash recipe evens it out."
        elif changes:
            outcome, why = "same", "Only columns in ignore_changes differ, and the hashdiff leaves those out."
        elif self.shows_hashdiff:
            outcome, why = "same", "The same payload gives the same hashdiff."
        else:
            outcome, why = "same", "Nothing differs in the columns that are shown."
        return Event(date, as_text(rows[0].get(self.naming.record_source)), outcome, why, changes)

    def _changes(self, rows: list[Row]) -> list[tuple[str, str | None, str | None]]:
        pairs = [(column.name, _values(self.held, column.name), _values(rows, column.name)) for column in self.columns]
        return [(name, _joined(before), _joined(after)) for name, before, after in pairs if before != after]


def _hash(row: Row) -> Hash:
    [value] = row.values()
    return value if isinstance(value, str) else bytes(value)


def _named(names: Iterable[str], row: Row) -> Iterable[tuple[str, Any]]:
    """By position, since a warehouse may spell a name in other letter case."""
    return zip(names, row.values(), strict=False)


def _values(rows: list[Row], column: str) -> list[Any]:
    """A multi-active version has several."""
    distinct = {repr(row[column]): row[column] for row in rows if row[column] is not None}
    return [distinct[text] for text in sorted(distinct)]


def _joined(values: list[Any]) -> str | None:
    return ", ".join(str(as_text(value)) for value in values) if values else None
