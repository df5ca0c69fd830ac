"""Sources that change, runs that fail, edits and operations, in any order, against the reference model."""

import pytest

from integration_tests.lives.drawing import Step, draw_lives, draw_schedule
from integration_tests.lives.operating import OperatedLife
from integration_tests.lives.playing import OTHERS, Life

# A drawn schedule may leave something out, and these have it all. Each names the tables to play beside `plain`.
FIXED = [
    (OTHERS, [("calm", "none", 0), ("none", "killed", 40), ("cut", "emptied meanwhile", 0), ("re-create", "killed at the end", 0), ("purge", "partial", 0)]),
    (["cached", "snapshot", "ranked", "paid"], [("none", "dry", 0, "edit"), ("empty", "killed at the end", 0, "erase"), ("none", "partial", 1, "edit"), ("cut", "none", 1, "backfill"), ("none", "none", 2, "lose ledger")]),
    (["driven"], [("none", "misdated", 0, "second target"), ("calm", "none", 0, "edit"), ("none", "none", 1, "rewind"), ("none", "killed", 25, "rehash"), ("purge", "none", 2, "restore")]),
]  # fmt: skip


def pytest_generate_tests(metafunc):
    if "number" in metafunc.fixturenames:
        numbers = range(metafunc.config.getoption("schedules"))
        metafunc.parametrize("number", [n if n == 2 else pytest.param(n, marks=pytest.mark.slow) for n in numbers])


@pytest.mark.engines("duckdb")
def test_the_vault_agrees_with_the_reference_model(project, number):
    if number < len(FIXED):
        tables, schedule = FIXED[number][0], [Step(*step) for step in FIXED[number][1]]
    else:  # a run's time goes with its tables, so a long test gets through more schedules with fewer
        tables, schedule = [OTHERS[number % len(OTHERS)]], draw_schedule(number)
    project.variables["vault_shortcuts"] = False if number % 3 == 1 else "always"
    OperatedLife(project, only=("plain", *tables)).play(draw_lives(100, number), schedule)


@pytest.mark.engines("spark", "databricks")
def test_a_few_lives_on_delta(project):
    schedule = [Step("none", "none", 0), Step("calm", "none", 0), Step("cut", "none", 0)]
    project.variables["vault_shortcuts"] = "always"
    Life(project, only=("plain", "parts", "cached_snapshot", "paid")).play(draw_lives(30, 0), schedule)
