"""Draws what happens to each key's rows, and a schedule of what happens to whole tables and to runs."""

from itertools import batched, chain
from random import Random
from typing import NamedTuple

from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st

STEPS = 5
MISHAPS = ["partial", "killed", "killed at the end", "emptied meanwhile", "dry", "misdated"]
OPERATIONS = ["backfill", "rewind", "erase", "rehash", "lose ledger", "restore", "second target", "none"]


class Act(NamedTuple):
    """What happens to one key in one step. Step n is on day n + 1."""

    kind: str
    day: int  # which of the days so far it concerns, counted back from the latest
    value: str | None
    partner: str
    sequence: int
    deleted: bool


class Step(NamedTuple):
    upheaval: str  # of every source table, before the keys' own acts; if `calm`, only young keys get a new row
    mishap: str  # of the first run after them
    number: int  # which statement, table or day that concerns
    operation: str = "none"  # by the vault's owner, once the step's rows are loaded


_ACTS = st.builds(
    Act,
    kind=st.sampled_from(["append"] * 4 + ["late", "correct", "correct", "add", "remove", "mend key", "rest"]),
    day=st.integers(0, STEPS),
    value=st.sampled_from(["1", "2", "1", "2", None]),
    partner=st.sampled_from("PQR"),
    sequence=st.integers(1, 3),
    deleted=st.sampled_from([False] * 4 + [True]),
)
_STEPS = st.builds(
    Step,
    upheaval=st.sampled_from(["none", "calm", "calm", "purge", "cut", "empty", "re-create"]),
    mishap=st.sampled_from(["none", "none", *MISHAPS]),
    number=st.integers(0, 99),
    operation=st.sampled_from(["edit"] * 4 + OPERATIONS),
)


def _draw(strategy, count, seed_):
    drawn = []

    @seed(seed_)
    @settings(
        max_examples=count + 1, database=None, phases=[Phase.generate], deadline=None, suppress_health_check=HealthCheck
    )
    @given(st.tuples(*[strategy] * STEPS))
    def draw(example):
        drawn.append(example)

    draw()
    return drawn[1:]  # the first is always the plainest


def draw_lives(count, seed_):
    """Hypothesis draws many variations of a few examples, so their acts are dealt out anew."""
    acts = list(chain(*_draw(_ACTS, count, seed_)))
    Random(seed_).shuffle(acts)
    return list(batched(acts, STEPS, strict=True))


def draw_schedule(seed_):
    """Hypothesis begins with short and plain examples, so a later one is taken."""
    return _draw(_STEPS, 20, seed_)[-1]
