"""A PIT that grows from its last snapshot equals one that is worked out from the whole history."""

import pytest

from integration_tests.harness.project import day, read_yaml

pytestmark = pytest.mark.slow

MODEL = """
hubs: {person: {key: person_no}}
pits:
  person: {anchor: person, start: 2026-01-01, end: 2026-01-02, keep: {day: 3}}
  spans: {anchor: person, every: change}
sources:
  crm:
    tables:
      notes:
        loaded_at: loaded
        sequence_by: place
        columns: {person_no: string, loaded: timestamp, place: int, note: string}
        keys: {person: person_no}
        satellites: {notes: {parent: person, columns: [note]}}
  hr:
    tables:
      phones:
        loaded_at: loaded
        columns: {person_no: string, loaded: timestamp, phone: string}
        keys: {person: person_no}
        satellites: {phones: {parent: person, columns: [phone], multi_active: true}}
"""
POINTERS = (
    "select person_no, snapshot_date, sat_notes_load_date, sat_notes_load_sequence, sat_phones_load_date"
    " from $pit_person join $hub_person using (person_hk) where snapshot_date = timestamp '2026-01-04' order by 1"
)
SPANS = (
    "select person_no, snapshot_date, case when year(snapshot_end) < 9999 then snapshot_end end,"
    " sat_notes_load_sequence, sat_phones_load_date from $pit_spans join $hub_person using (person_hk) order by 1, 2"
)


def grow(project, settings):
    model = project.define(read_yaml(MODEL) | {"settings": settings})
    project.deliver("notes", [["A", day(1), 1, "x"], ["A", day(1), 2, "y"], ["B", day(1).replace(year=1960), 7, "x"]])
    project.deliver("phones", [["A", day(2), "1"], ["A", day(2), "2"]])
    project.dbt("run")
    # The hub does not get this sighting, so E has a version from before it exists.
    project.deliver("notes", [["E", day(2), 3, "x"]])
    project.dbt("run", "--select", "sat_notes", "pit_person", "pit_spans")
    project.deliver("phones", [["A", day(4), "3"], ["E", day(3, 5), "4"]])
    model["pits"]["person"]["end"] = "2026-01-04"
    project.define(model)
    project.dbt("run", vault_sources="hr")
    for name in ("pit_person", "pit_spans"):
        (sent,) = (project.folder / "target" / "run").rglob(f"{name}.sql")
        assert "An earlier snapshot stands in" in sent.read_text()


def test_new_snapshots_build_on_the_last(project):
    grow(project, {})
    ghost, old = day(1).replace(year=1970), day(1).replace(year=1960)
    assert project.sql(POINTERS) == [
        ("A", day(4), day(1), 2, day(4)),
        ("B", day(4), old, 7, ghost),
        ("E", day(4), day(2), 3, day(3, 5)),
    ]
    assert project.sql(SPANS) == [
        ("A", day(1), day(2), 2, ghost),
        ("A", day(2), day(4), 2, day(2)),
        ("A", day(4), None, 2, day(4)),
        ("B", old, None, 7, ghost),
        ("E", day(3, 5), None, 3, day(3, 5)),
    ]


@pytest.mark.engines("duckdb")
@pytest.mark.parametrize("ghosts", [True, False])
def test_a_rebuild_changes_nothing(project, ghosts):
    grow(project, {"ghosts": {"enabled": ghosts}})
    grown = project.contents("pit_person", "pit_spans")
    project.dbt("run", "--select", *grown, "--full-refresh")
    assert project.contents(*grown) == grown and len(grown["pit_person"]) == 7
