"""Lays one key's deliveries beside its versions."""

import csv
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from vaultdbt.map.privacy import Privacy
from vaultdbt.map.reader import Reader, Row, as_text
from vaultdbt.map.story import Event, Story
from vaultdbt.problems import UserError, did_you_mean
from vaultdbt.resolve.tables import KeyedTable, Mapping, Vault, VersionedTable

Hash = str | bytes
_MOST_EVENTS = 60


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
            shows_events = all(privacy.shows(table, c) for c in (self.naming.load_date, self.naming.is_deleted))
            if isinstance(table, VersionedTable) and name in readable and shows_events:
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
        versions = []
        for satellite in self.satellites[hub.name]:
            relation = reader.relation(satellite)
            # The ghost is older than any other row.
            no_ghost = f" where {date} > (select min({date}) from {relation})" if satellite.has_ghost else ""
            versions.append(f"select {key}, {date} from {relation}{no_ghost}")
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
        naming, story = self.naming, Story(satellite, self.naming, self.privacy)
        instant = [naming.load_date, naming.load_sequence] if satellite.sequence_type else [naming.load_date]
        columns = [*instant, satellite.hashdiff, naming.is_deleted, *story.shown]
        order = f"order by {', '.join(map(self.reader.name, instant))}"
        versions: dict[str, dict[Any, list[Row]]] = defaultdict(lambda: defaultdict(list))
        for row in self.reader.select(satellite, columns, f"{where} {order}"):
            versions[str(as_text(row[naming.load_date]))][row[instant[-1]]].append(row)
        deliveries = defaultdict(list)
        for mapping in satellite.mappings:
            if mapping.stage.date_column and mapping.stage.name in self.readable:
                for row in self._delivered(satellite, mapping, story.shown, hash_key):
                    deliveries[str(as_text(row[naming.load_date]))].append(row)
        events = []
        for date in sorted(versions.keys() | deliveries.keys()):
            made = [story.version(date, rows, date in deliveries) for rows in versions[date].values()]
            events += made or [story.no_version(date, deliveries[date])]
        return Track(satellite.name, events[-_MOST_EVENTS:], max(0, len(events) - _MOST_EVENTS))

    def _delivered(self, satellite: VersionedTable, mapping: Mapping, shown: list[str], hash_key: Hash) -> list[Row]:
        """The key's rows that the source still holds, under the satellite's column names."""
        reader, naming, stage = self.reader, self.naming, mapping.stage
        key, date = reader.name(mapping.values[satellite.key[0]]), reader.name(stage.date_column or "")
        values = {
            naming.load_date: f"min({date}) over (partition by snapshot_id)" if stage.snapshot_by else date,
            naming.is_deleted: reader.name(naming.is_deleted) if stage.has_deletes else "false",
        }
        sources = {naming.record_source: naming.record_source, **mapping.values}
        values |= {name: reader.name(sources[name]) if name in sources else "null" for name in shown}
        selected = ", ".join(f"{value} as value_{position}" for position, value in enumerate(values.values()))
        return reader.rows(
            f"select * from (select {selected}, {key} as hash_key from {reader.relation(stage)}) as delivered"
            f" where hash_key = {reader.literal(hash_key)} and value_0 is not null",
            [*values, "_hash_key"],
        )


def _hash(row: Row) -> Hash:
    [value] = row.values()
    return value if isinstance(value, str) else bytes(value)
