"""Says why a delivery made a version, or none."""

from dataclasses import dataclass, field
from typing import Any

from vaultdbt.map.privacy import Privacy
from vaultdbt.map.reader import Row, as_text
from vaultdbt.model.settings import Naming
from vaultdbt.resolve.tables import VersionedTable


@dataclass(frozen=True)
class Event:
    date: str
    source: str | None
    outcome: str  # first, changed, deleted, returned, repeated, seen; or same and skipped, which made no version
    why: str
    changes: list[tuple[str, str | None, str | None]] = field(default_factory=list)  # column, before, after
    hashdiff: str | None = None


class Story:
    """Explains one key's deliveries to one satellite, in order."""

    def __init__(self, satellite: VersionedTable, naming: Naming, privacy: Privacy) -> None:
        self.naming, self.satellite = naming, satellite
        self.columns = [column for column in satellite.payload if privacy.shows(satellite, column.name)]
        self.shown = [column.name for column in self.columns]
        if privacy.shows(satellite, naming.record_source):
            self.shown.append(naming.record_source)
        self.shows_hashdiff = privacy.shows(satellite, satellite.hashdiff)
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
        elif before[0][self.satellite.hashdiff] == rows[0][self.satellite.hashdiff]:
            outcome, why = "repeated", "It repeats the version before it, which arrived late."
        else:
            outcome, why = "changed", "The hashdiff differs from that of the version before."
            if not changes:
                why += " The change is in a column that is not shown."
        hashdiff = as_text(rows[0][self.satellite.hashdiff]) if self.shows_hashdiff else None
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
        return [(name, _joined(before), _joined(after)) for name, before, after in pairs if repr(before) != repr(after)]


def _values(rows: list[Row], column: str) -> list[Any]:
    """A multi-active version has several."""
    distinct = {repr(row[column]): row[column] for row in rows if row[column] is not None}
    return [distinct[text] for text in sorted(distinct)]


def _joined(values: list[Any]) -> str | None:
    return ", ".join(str(as_text(value)) for value in values) if values else None
