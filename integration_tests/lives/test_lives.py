"""Sources that are corrected, upserted, purged, emptied and re-created, under runs that fail, against the reference model."""

import pytest

from integration_tests.lives.drawing import Step, draw_lives, draw_schedule
from integration_tests.lives.playing import OTHERS, Life

# A drawn schedule may leave something out, and these two have it all.
FIXED = [
    [("none", "none", 0), ("none", "killed", 40), ("cut", "emptied meanwhile", 0), ("re-create", "killed at the end", 0), ("purge", "partial", 0)],
    [("none", "dry", 0), ("empty", "killed at the end", 0), ("none", "partial", 1), ("empty", "none", 0), ("cut", "killed", 25)],
]  # fmt: skip


def pytest_generate_tests(metafunc):
    if "number" in metafunc.fixturenames:
        metafunc.parametrize("number", range(metafunc.config.getoption("schedules")))


@pytest.mark.engines("duckdb")
def test_the_vault_agrees_with_the_reference_model(project, number):
    if number < len(FIXED):
        life, schedule = Life(project), [Step(*step) for step in FIXED[number]]
    else:  # a run's time goes with its tables, so a long test gets through more schedules with fewer
        life, schedule = Life(project, only=("plain", OTHERS[number % len(OTHERS)])), draw_schedule(number)
    life.play(draw_lives(100, number), schedule)


@pytest.mark.engines("spark", "databricks")
def test_a_few_lives_on_delta(project):
    schedule = [Step("none", "none", 0), Step("none", "none", 0), Step("cut", "none", 0)]
    Life(project, only=("plain", "parts", "cached_snapshot", "paid")).play(draw_lives(30, 0), schedule)
