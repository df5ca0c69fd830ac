"""Says why a delivery made a version, or none."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from vaultdbt.map.events import Difference, Event, Values, changed_columns, changed_rows
from vaultdbt.map.privacy import Privacy
from vaultdbt.map.reader import as_text
from vaultdbt.model.settings import Naming
from vaultdbt.resolve.tables import VersionedTable


@dataclass(frozen=True)
class Row:
    """A row of queries/rows_of_key.sql, whose columns come in this order, but with the shown ones last."""

    values: Values  # of the shown columns
    moment: int  # counts the key's load dates, and the sequence within them
    date: datetime | None
    is_deleted: bool
    role: str  # stored; delivered; or rival, for each row that `deduplicate_by` has chosen from
    feed: str
    hashdiff: Any  # by today's model, and of the whole set if it is in one
    own_hashdiff: Any
    stored_hashdiff: Any
    rank: str | None
    is_bad: bool
    flaw: str | None  # what is bad about it, if that may be shown
    is_unread: bool  # it is later than all that the satellite has read
    is_edited: bool  # it was read before an edit of the model
    is_partial: bool  # the source has lost rows of its delivery
    is_erased: bool


class Story:
    """Explains one key's rows in one satellite, moment by moment."""

    def __init__(self, satellite: VersionedTable, naming: Naming, privacy: Privacy) -> None:
        self.naming, self.satellite = naming, satellite
        self.stages = {stage.feed_name: stage for stage in satellite.stages}
        self.payload = [column for column in satellite.payload if privacy.shows(satellite, column.name)]
        audit = [naming.record_source, *([naming.load_sequence] if satellite.sequence_type else [])]
        self.shown = [column.name for column in self.payload] + [c for c in audit if privacy.shows(satellite, c)]
        self.shows_hashdiff = privacy.shows(satellite, satellite.hashdiff)
        self.held: list[Row] = []  # the version in force

    def moment(self, rows: list[Row]) -> Iterator[Event]:
        stored, delivered, rivals = ([r for r in rows if r.role == role] for role in ("stored", "delivered", "rival"))
        bad, good = [row for row in delivered if row.is_bad], [row for row in delivered if not row.is_bad]
        if stored:
            yield self._version(stored, good)
            self.held = stored
        candidates = self._candidates(good)
        for candidate in candidates:
            if not (stored and self._repeats(candidate)):
                outcome, why = self._why_not(candidate, len(candidates) > 1, bool(bad), bool(stored))
                outcome = "differs" if stored and outcome == "skipped" else outcome
                yield self._event(candidate, outcome, why, self._difference(candidate))
        for row in {row.flaw: row for row in bad}.values():
            flaw = row.flaw or "it is a bad row. The cause is withheld, as it may quote personal data."
            yield self._event([row], "quarantined", f"It goes to {self.stages[row.feed].errors}: {flaw}")
        winners = {(row.rank, as_text(row.own_hashdiff)) for row in delivered}
        for row in rivals:
            if (row.rank, as_text(row.own_hashdiff)) not in winners:
                yield self._outranked(row)

    def _candidates(self, rows: list[Row]) -> list[list[Row]]:
        """What could each be a version. A delete beside live members only leaves their set."""
        if self.satellite.multi_active:
            rows = [row for row in rows if not row.is_deleted] or rows
        alike: dict[str | None, dict[str | None, Row]] = defaultdict(dict)
        for row in sorted(rows, key=lambda row: repr(row.values)):
            alike[as_text(row.hashdiff)][as_text(row.own_hashdiff)] = row
        return [list(members.values()) for _, members in sorted(alike.items())]

    def _repeats(self, rows: list[Row]) -> bool:
        return bool(self.held) and rows[0].hashdiff in (self.held[0].hashdiff, self.held[0].stored_hashdiff)

    def _version(self, rows: list[Row], delivered: list[Row]) -> Event:
        row, before, difference = rows[0], self.held[0] if self.held else None, self._difference(rows)
        if self.satellite.history == "deliveries":
            outcome, why = "seen", "This satellite records each delivery that shows the key."
        elif row.is_deleted:
            is_absent = self.satellite.follows_snapshots and not any(other.is_deleted for other in delivered)
            outcome = "deleted"
            why = "The snapshot no longer lists the key." if is_absent else "The source announced a delete."
        elif not before and self.satellite.history == "latest":
            outcome, why = "first", "The latest version, which has overwritten any earlier ones."
        elif not before:
            outcome, why = "first", "The satellite had no version of this key."
        elif before.is_deleted:
            outcome, why = "returned", "The key came back after a delete."
        elif row.is_erased and row.hashdiff == before.hashdiff:
            outcome, why = "changed", "The key's personal columns are erased, and no other column differs."
        elif row.stored_hashdiff == before.stored_hashdiff:
            outcome, why = "repeated", "It repeats the version before it, which arrived late."
        elif row.hashdiff == before.hashdiff:
            outcome, why = "changed", "The version before was hashed from other columns"
            why += "." if self.shows_hashdiff else ", or a mask hides the change."
        else:
            outcome, why = "changed", "The hashdiff differs from that of the version before."
            if not self._difference(rows, only_compared=True):
                why += " The change is in a column that is not shown."
        return self._event(rows, outcome, why, difference)

    def _why_not(self, rows: list[Row], has_rival: bool, has_bad_row: bool, has_version: bool) -> tuple[str, str]:
        row, satellite = rows[0], self.satellite
        if row.date is None:
            return "refused", "A row without a load date stops the load."
        if has_bad_row and satellite.multi_active:
            return "quarantined", "Its set has a bad row, so the whole set is held back."
        if has_rival:
            why = "The key has another row for the same moment, and nothing says which counts."
            if satellite.errors:
                return "quarantined", f"{why} They go to {satellite.errors}."
            return "refused", f"{why} That stops the load."
        if any(member.is_unread for member in rows):
            return "unread", "It has come since the satellite's last load."
        if satellite.history == "first" and self.held and not has_version:
            return "skipped", "This satellite keeps only the first version."
        if satellite.history == "latest" and not self.held:
            return "skipped", "This satellite keeps only the latest version."
        if self._repeats(rows) and satellite.history != "deliveries":
            return "same", self._why_same(rows)
        if row.is_edited:
            return "skipped", "This load date was read before an edit of the model, which only a backfill applies."
        if row.is_partial:
            return "skipped", "The source has lost rows of this delivery, and what is left does not count as a new one."
        if self.stages[row.feed].on_correction == "keep":
            return "skipped", "It is a correction, which on_correction: keep leaves out, or it has come since the load."
        return "unread", "The source has added or corrected it since the satellite read that load date."

    def _why_same(self, rows: list[Row]) -> str:
        if rows[0].is_deleted:
            return "The key was deleted already."
        if self._difference(rows, only_compared=True):
            if rows[0].is_edited:
                return "What differs was not compared when it was read, before an edit of the model."
            return "The hash recipe evens out what differs, so the hashdiff is the same."
        if self._difference(rows):
            return "Only columns in ignore_changes differ, and the hashdiff leaves those out."
        if rows[0].is_erased:
            return "The key's personal columns are erased, and no other column differs."
        return "The same payload gives the same hashdiff."

    def _outranked(self, row: Row) -> Event:
        stage = self.stages[row.feed]
        winner = f"{'greatest' if stage.rank_order == 'desc' else 'least'} {stage.rank and stage.rank.source_name}"
        why = f"Of a key's rows for one moment, deduplicate_by keeps the one with the {winner}."
        difference = changed_rows([], self._payloads([row])) if self.satellite.multi_active else self._difference([row])
        return self._event([row], "outranked", why, difference)

    def _difference(self, rows: list[Row], only_compared: bool = False) -> Difference:
        before, after = (self._payloads(side, only_compared) for side in (self.held, rows))
        if not after:
            return Difference()
        if self.satellite.multi_active:
            return changed_rows(before, after)
        return changed_columns(before[0] if before else {}, after[0])

    def _payloads(self, rows: list[Row], only_compared: bool = False) -> list[Values]:
        names = [column.name for column in self.payload if not (only_compared and column.ignored)]
        return [{name: row.values[name] for name in names} for row in rows if not row.is_deleted]

    def _event(self, rows: list[Row], outcome: str, why: str, difference: Difference | None = None) -> Event:
        row, naming = rows[0], self.naming
        source, sequence = (as_text(row.values.get(name)) for name in (naming.record_source, naming.load_sequence))
        hashdiff = as_text(row.stored_hashdiff) if self.shows_hashdiff else None
        return Event(as_text(row.date), outcome, why, difference or Difference(), source, sequence, hashdiff)
