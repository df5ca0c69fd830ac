"""What a vault should hold, worked out from all rows at once, one key at a time, with no SQL."""

from itertools import groupby
from typing import NamedTuple

ENDED = "ended"
NEVER, INSTANT = 9999, 0.001  # as days: the end of time, and the shortest span


class Row(NamedTuple):
    day: int
    sequence: int
    partner: str | None
    value: str | None
    noise: int
    deleted: bool
    table: str


def moments(rows, sequenced=False, snapshots=()):
    """Each moment with its rows, in order. A snapshot that lacks the key is a moment without rows."""

    def moment(row):
        return row.day, row.sequence if sequenced else 0

    shown = {at: list(group) for at, group in groupby(sorted(rows, key=moment), moment)}
    absent = {(day, 0): [] for day in snapshots if all(row.day != day for row in rows)}
    return sorted((shown | absent).items())


def winners(rows):
    return [row for row in rows if row.sequence == max(other.sequence for other in rows if other.day == row.day)]


def state_of(row):
    return ENDED if row.deleted else row.value


def states(rows, *, sequenced=False, snapshots=(), multi_active=False):
    """What each moment says of the key. Contradictions and bad values say nothing, as under quarantine."""
    said = []
    for at, group in moments(rows, sequenced, snapshots):
        good = [row for row in group if row.value != "bad"]
        if not group:
            said += [(at, ENDED)] if said else []
        elif multi_active and len(good) == len(group):
            said.append((at, frozenset((row.partner, row.value) for row in good if not row.deleted) or ENDED))
        elif not multi_active and len(set(map(state_of, good))) == 1:
            said.append((at, state_of(good[0])))
    return said


def versions(said):
    return [(at, state) for n, (at, state) in enumerate(said) if n == 0 or state != said[n - 1][1]]


def relationships(rows, *, driving, sequenced=False, snapshots=(), deduplicated=False, with_value=False):
    """The versions of each partner's relationship with the key."""
    history, shown = {}, set()

    def is_open(partner):
        return partner in history and history[partner][-1][1] != ENDED

    for at, everything in moments(rows, sequenced, snapshots):
        shown |= {(row.table, row.partner) for row in everything if not row.deleted}
        group = winners(everything) if deduplicated else everything
        live = {row.partner: row.value if with_value else "open" for row in group if not row.deleted}
        announced = {row.partner for row in group if row.deleted and row.partner}
        # A relationship that began and ended within the moment still displaced the one before it.
        displacing = {row.partner for row in everything if not row.deleted} & announced if deduplicated else set()
        present = set(live)
        if driving and len(live) > 1:  # quarantined
            live = {}
        for partner in set(live) & announced:  # quarantined
            del live[partner]
            announced.remove(partner)
        for partner in set(history) | set(live) | announced:
            by_key = any(row.deleted and not row.partner and (row.table, partner) in shown for row in group)
            is_absent = at[0] in snapshots and partner not in present
            is_displaced = driving and bool(live or displacing)
            if partner in live:
                history.setdefault(partner, []).append((at, live[partner]))
            elif partner in announced or (is_open(partner) and (by_key or is_absent or is_displaced)):
                history.setdefault(partner, []).append((at, ENDED))
    return {partner: versions(said) for partner, said in history.items()}


def as_of(history, day):
    """The state at the end of a day. Before its first version, a key is as good as ended."""
    return next((state for (at, _), state in reversed(history) if at <= day), ENDED)


def holding(loaded, returns=False):
    """From (load day, business day, state) in the order of loading, what holds from which day on.

    With `returns`, as for snapshots, any later row brings a deleted key back.
    """
    held, deleted_on = {}, None
    for day, since, state in loaded:
        if state == ENDED:
            held, deleted_on = {begin: one for begin, one in held.items() if begin < day} | {day: ENDED}, day
        elif deleted_on and (returns or day == deleted_on):
            held[max(since or day, deleted_on)] = state
        else:
            held[since or day] = state
    return sorted((begin, state) for begin, state in held.items() if begin != NEVER)


def with_first_values(held, loaded):
    """A key that was deleted before anything held shows the last values that were loaded, for an instant."""
    if not held or held[0][1] != ENDED:
        return held
    delete = max(place for place, (day, _, state) in enumerate(loaded) if (day, state) == held[0])
    before = [state for _, _, state in loaded[:delete] if state != ENDED]
    return [(held[0][0] - INSTANT, before[-1]), *held] if before else held


def dimension_rows(satellites, partners, tracked):
    """A key's rows as (begin, is_deleted, values). A satellite's states are dicts; the first row has no begin."""

    def at(held, moment, default):
        return next((state for begin, state in reversed(held) if begin <= moment), default)

    described = sorted(begin for held in satellites for begin, _ in held)
    moments = {*described, *(begin for begin, _ in partners if not described or begin > described[0])}
    rows, latest = [], {}
    for moment in sorted(moments):
        known = [state for held in satellites if (state := at(held, moment, None)) is not None]
        is_deleted = bool(known) and all(state == ENDED for state in known)
        values = {name: value for state in known if state != ENDED for name, value in state.items()}
        values["partner"] = at(partners, moment, None)
        shown = rows[-1][2] if is_deleted and rows else {name: values.get(name) for name in tracked}
        latest = latest if is_deleted else values
        if not rows or rows[-1][1:] != (is_deleted, shown):
            rows.append((moment if rows else None, is_deleted, shown))
    others = {name: value for name, value in latest.items() if name not in tracked}
    return [(begin, is_deleted, others | shown) for begin, is_deleted, shown in rows] or [(None, False, {})]
