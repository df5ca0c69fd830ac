"""The life test notices when the handling of changed sources is broken on purpose."""

import pytest

from integration_tests.lives.drawing import Step, draw_lives
from integration_tests.lives.operating import OperatedLife
from integration_tests.lives.playing import Life

pytestmark = pytest.mark.slow

# The source table to play beside `plain`, a macro file, and the text to replace in it.
SABOTAGE = {
    "contents are not summed": ("paid", "rows_read.sql", "{% for column in summed %}", "{% for column in [] %}"),
    "new rows hide a loss": ("paid", "slices.sql", "if misses_rows or slice.whole", "if slice.whole"),
    "a cached stage keeps a corrected row": ("cached", "cached_corrections.sql", "select * from left_rows\n", "select * from (from left_rows where false)\n"),
    "a repeated first part is forgotten": ("parts", "steps/events.sql", "where {{ flags | join(' or ') }}", "where false"),
    "a corrected snapshot keeps its keys": ("snapshot", "planner/corrections.sql", "snapshots.append(slice.from) if feed.is_snapshot", "snapshots"),
}  # fmt: skip


def sabotage(project, file, old, new):
    (path,) = (project.folder / "macros").rglob(file)
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.engines("duckdb")
@pytest.mark.parametrize("fault", SABOTAGE)
def test_sabotage_is_caught(project, fault):
    table, file, old, new = SABOTAGE[fault]
    life = Life(project, only=("plain", table))
    sabotage(project, file, old, new)
    with pytest.raises(AssertionError):
        life.play(
            draw_lives(300, 0), [Step(upheaval, "none", 0) for upheaval in ("none", "none", "cut", "none", "none")]
        )
    assert life.counts["none"] > 2  # the first run had nothing to get wrong


@pytest.mark.engines("duckdb")
def test_an_edit_that_reaches_old_rows_is_caught(project):
    life = OperatedLife(project, only=("plain", "ranked"))
    life.play(draw_lives(100, 0), [Step("none", "none", 0, "edit")])
    sabotage(project, "planner/edits.sql", "if dates_read %}", "if false %}")
    project.dbt("run", "--select", "+sat_ranked", vault_reread=True)
    with pytest.raises(AssertionError, match="ranked of K"):
        life.check()
