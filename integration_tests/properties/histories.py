"""Draws histories of one key each, and deals their rows to source tables and to runs."""

from typing import NamedTuple

from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st

from integration_tests.properties.reference import Row, state_of

DAYS = range(1, 7)


class Event(NamedTuple):
    row: Row
    spelling: str  # of the key; some leave it out
    in_second_part: bool
    run: int
    is_replayed: bool


_ROWS = st.builds(
    Row,
    day=st.sampled_from(DAYS),
    sequence=st.integers(1, 3),
    partner=st.sampled_from(["P", "Q", "R", None]),
    value=st.sampled_from(["1", "2", "1", "2", None, "bad"]),
    noise=st.integers(0, 2),
    deleted=st.sampled_from([False, False, False, True]),
    table=st.sampled_from(["a", "b"]),
)
_SPELLINGS = st.sampled_from(["K{}"] * 8 + [" k{} ", "\tk{}", "", " "])
_EVENTS = st.builds(Event, _ROWS, _SPELLINGS, st.booleans(), st.integers(0, 4), st.booleans())


def draw_histories(count):
    drawn = []

    @seed(1)
    @settings(
        max_examples=count, database=None, phases=[Phase.generate], deadline=None, suppress_health_check=HealthCheck
    )
    @given(st.integers(1, 12).flatmap(lambda size: st.lists(_EVENTS, min_size=size, max_size=size)))
    def draw(history):
        drawn.append(history)

    draw()
    return drawn


def in_parts(event):
    """In order. Some deliveries come whole, some together, some split over two runs; at last some come again."""
    run = {1: 0, 2: 0 + event.in_second_part, 3: 2, 4: 3, 5: 3 + event.in_second_part, 6: 4}[event.row.day]
    return [run, 5] if event.is_replayed else [run]


def shuffled(event):
    """Whole deliveries come late, one by one; then stragglers of two deliveries; then stragglers of all, and replays."""
    day = event.row.day
    run = {1: 0, 3: 0, 6: 0, 5: 1, 2: 2, 4: 3}[day] if event.run < 4 else 4 if day in (1, 4) else 5
    return [run, 5] if event.is_replayed else [run]


def agreeing(events, moment, content):
    """Drops what contradicts an earlier row of its moment. Repeats stay."""
    first = {}
    return [event for event in events if first.setdefault(moment(event.row), content(event.row)) == content(event.row)]


def changed(events, **values):
    return [event._replace(row=event.row._replace(**values)) for event in events]


def deal(history):
    """The same history, made fit for each source table."""
    good = [event for event in history if event.row.value != "bad"]
    live, lasting = changed(good, deleted=False), changed(history, deleted=False)

    def day(row):
        return row.day

    def step(row):
        return row.day, row.sequence

    def whole(row):
        return row.partner, state_of(row)

    plain = agreeing(good, day, state_of)
    one_partner = agreeing(good, lambda row: (row.day, row.deleted), lambda row: row.partner)
    driven = agreeing(one_partner, lambda row: (row.day, row.partner or row.deleted), lambda row: row.deleted)
    return {
        "plain_a": [event for event in plain if event.row.table == "a"],
        "plain_b": [event for event in plain if event.row.table == "b"],
        "doubtful": history,
        "sequenced": agreeing(good, step, whole),
        "deduplicated": agreeing([e for e in good if e.row.partner or not e.row.deleted], step, whole),
        "snapshot": agreeing(live, day, whole),
        "doubtful_snapshot": lasting,
        "sequenced_snapshot": agreeing(live, step, whole),
        "sets": good,
        "set_snapshot": live,
        "driven_a": [event for event in driven if event.row.table == "a"],
        "driven_b": [event for event in driven if event.row.table == "b"],
        "lines": agreeing(good, lambda row: (row.day, row.partner or row.deleted), state_of),
        "doubtful_driven": [event for event in live if event.row.partner],
    }
