"""Lays one key's deliveries beside its versions."""

import csv
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from vaultdbt.map.events import Event
from vaultdbt.map.hash_keys import keys_of
from vaultdbt.map.privacy import Privacy
from vaultdbt.map.reader import Reader, as_text
from vaultdbt.map.story import Row, Story
from vaultdbt.map.withdrawals import withdrawals
from vaultdbt.problems import UserError, did_you_mean
from vaultdbt.resolve.tables import KeyedTable, Vault, VersionedTable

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
        """Takes the key in any spelling that a source could deliver."""
        stored = [column.type for column in hub.columns if column.purpose == "key"]
        arrivals = [stored, *([part["type"] for part in key["parts"]] for key in keys_of(hub))]
        for hash_key, _ in self.reader.query("hashes_of_key", name=hub.name, texts=values, arrivals=arrivals):
            return _hash(hash_key)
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
        return [_hash(*row.values()) for row in reader.rows(sql)] if versions else []

    def of(self, hub: KeyedTable, hash_key: Hash) -> Timeline:
        key, where = None, f"where {self.reader.name(hub.key[0])} = {self.reader.literal(hash_key)}"
        if all(self.privacy.shows(hub, column) for column in hub.names("key")):
            key = [as_text(v) for row in self.reader.select(hub, hub.names("key"), where) for v in row.values()]
        tracks = [self._track(satellite, hash_key) for satellite in self.satellites[hub.name]]
        return Timeline(hub.name, key, tracks)

    def _track(self, satellite: VersionedTable, hash_key: Hash) -> Track:
        story = Story(satellite, self.naming, self.privacy)
        stages = {s.name: self.privacy.shows(s, "bad_row") for s in satellite.stages if s.name in self.readable}
        values = {"name": satellite.name, "hash_key": self.reader.literal(hash_key), "shown": story.shown}
        self.reader.macros.compile(satellite.name)
        moments = defaultdict(list)
        for found in self.reader.query("rows_of_key", stages=stages, **values):
            cut = len(found) - len(story.shown)
            row = Row(dict(zip(story.shown, found[cut:], strict=True)), *found[:cut])
            moments[row.moment].append(row)
        events = list(withdrawals(self.reader.query("withdrawn_rows", **values), story.payload, self.naming.is_deleted))
        events += [event for moment in sorted(moments) for event in story.moment(moments[moment])]
        events.sort(key=lambda event: (event.date is None, event.date or ""))
        return Track(satellite.name, events[-_MOST_EVENTS:], max(0, len(events) - _MOST_EVENTS))


def _hash(value: Any) -> Hash:
    return value if isinstance(value, str) else bytes(value)
