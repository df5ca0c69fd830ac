"""The rows that each source table holds, and those that the vault should stand for. No SQL."""

from collections import defaultdict

from integration_tests.properties.reference import Row

SETS, SNAPSHOTS = ("sets", "cached_sets", "parts"), ("snapshot", "cached_snapshot")


class Source:
    """Rows are kept by moment, which is a key and a day."""

    def __init__(self, name):
        self.name, self.shown, self.read = name, {}, {}
        self.edition, self.editions = 0, {}  # of the model: today's, and the one that each moment was loaded by

    def upheave(self, kind, last_day):
        """Retention takes whole days, or cuts through the last of them."""
        if kind == "empty":
            self.shown = {}
        elif kind in ("purge", "cut"):
            last = sorted(moment for moment in self.shown if moment[1] == last_day)
            self.shown = {moment: rows for moment, rows in self.shown.items() if moment[1] >= last_day}
            for number, moment in enumerate(last):
                self.shown[moment] = set(sorted(self.shown[moment], key=repr)[1:]) if kind == "cut" else set()
                self.shown[moment] |= self.read.get(moment, set()) if kind == "cut" and number % 2 else set()
        self.shown = {moment: rows for moment, rows in self.shown.items() if rows}

    def act(self, key, act, today):
        days = sorted({day for code, day in self.shown | self.read if code == key}, reverse=True)
        only_latest = self.name in ("upserted", "parts", "paid")  # earlier rows of these cannot be put back
        day = today if act.kind == "append" else max(1, today - act.day) if act.kind == "late" else None
        day = day or (days[0 if only_latest else act.day % len(days)] if days else today)
        if only_latest and days:
            day = days[0] if self.name == "paid" else max(day, days[0])
        row = self._row(act, day)
        there = self.shown.pop((key, day), set())
        if act.kind == "rest":
            self.shown[key, day] = there
        elif act.kind == "remove":
            self.shown[key, day] = set(sorted(there, key=repr)[1:])
        elif act.kind == "mend key":
            self.shown[f"{key}M{today}", day] = there
        elif self.name in (*SETS, "ranked") and act.kind != "correct":
            rivals = there | self.read.get((key, day), set())
            is_tie = self.name == "ranked" and any(rival.sequence == row.sequence for rival in rivals)
            self.shown[key, day] = there | (set() if is_tie else {row})
            if act.kind == "append" and self.name in SETS and act.deleted:
                self.shown[key, day].add(row._replace(partner="S"))
        else:
            self.shown[key, day] = {row}
            for earlier in days if self.name == "upserted" else ():
                self.shown.pop((key, earlier), None) if earlier != day else None
        self.shown = {moment: rows for moment, rows in self.shown.items() if rows}

    def _row(self, act, day):
        partner = act.partner if self.name in (*SETS, "driven") else "P" if self.name == "paid" else None
        deleted = act.deleted and self.name in ("plain", "cached", "upserted")
        value = None if deleted or self.name == "driven" else act.value
        return Row(day, act.sequence if self.name == "ranked" else 1, partner, value, 0, deleted, "")

    def once_read(self):
        """A row that has left stays, unless its moment, or its whole snapshot, has new rows in its place."""
        read = dict(self.read)
        wholes = defaultdict(lambda: (set(), set()))
        for side, rows_by_moment in enumerate((self.read, self.shown)):
            for moment, rows in rows_by_moment.items():
                wholes[moment[1] if self.name in SNAPSHOTS else moment][side].update((moment, row) for row in rows)
        for before, now in wholes.values():
            is_replaced = before - now and now - before and self.name != "parts"
            for moment, _ in before if is_replaced else ():
                read.pop(moment, None)
            for moment, row in now:
                read[moment] = read.get(moment, set()) | {row}
        return read

    def load(self):
        """A moment that has a new row gets today's model, and so does all of a replaced snapshot that is not cached."""
        read = self.once_read()
        new = {moment for moment, rows in read.items() if rows - self.read.get(moment, set())}
        if self.name == "snapshot":
            replaced = {moment[1] for moment, rows in self.read.items() if rows - read.get(moment, set())}
            new |= {moment for moment in read if moment[1] in replaced}
        self.editions |= dict.fromkeys(new, self.edition)
        self.read = read

    def backfill(self, first_day):
        self.editions |= {moment: self.edition for moment in self.shown if moment[1] >= first_day}

    def rewind(self, day):
        self.shown, self.read = (
            {m: rows for m, rows in side.items() if m[1] != day} for side in (self.shown, self.read)
        )

    def stored(self):
        """Each edition of the model adds ten more to a value."""
        return [
            (moment[0], row._replace(value=row.value and str(int(row.value) + 10 * self.editions[moment])))
            for moment, rows in self.read.items()
            for row in rows
        ]

    def restore(self):
        """Puts back what has left, but not what was corrected."""
        self.shown = self.once_read()


def rows_of(by_moment):
    return [(key, row) for (key, _), rows in by_moment.items() for row in rows]
