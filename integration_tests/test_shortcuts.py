"""Where a run leaves work out to save time, the rows are the same."""

import re
from unittest import mock

import pytest
from dbt.adapters.base import BaseAdapter

from integration_tests import shop
from integration_tests.harness.project import day

STAFF = """
hubs: {person: {key: person_no}}
links: {boss: {hubs: {worker: person, manager: person}, driving_key: worker}}
hierarchies: {staff: {link: boss, child: worker, parent: manager}}
bridges: {bosses: {anchor: person, path: [{link: boss, from: worker}], every: day, start: 2026-01-01, end: 2026-01-04}}
sources:
  hr:
    tables:
      people:
        loaded_at: loaded
        columns: {person_no: string, boss_no: string, loaded: timestamp}
        keys: {worker: person_no, manager: boss_no}
        links: [boss]
"""
PAIRS = """
hubs: {pair: {key: [left_part, right_part]}}
sources:
  erp:
    tables:
      pairs:
        loaded_at: loaded
        columns: {a: string, b: string, loaded: timestamp}
        keys: {pair: [a, b]}
"""


def sent(project, name):
    (path,) = (project.folder / "target" / "run").rglob(f"{name}.sql")
    return path.read_text()


@pytest.mark.engines("duckdb")
def test_a_hierarchy_and_a_bridge_are_written_only_when_their_inputs_change(project):
    project.define(STAFF)
    project.deliver("people", [["B", "A", day(1)], ["C", "A", day(1)], ["C", "B", day(2)], ["D", "B", day(2)]])
    project.dbt("run")
    messages = project.dbt("run").messages
    assert messages["hier_staff"] == messages["bridge_bosses"] == "nothing new"

    project.deliver("people", [["D", "C", day(3, 12)]])
    project.dbt("run")
    assert project.sql("select path from $hier_staff where is_root and is_leaf") == [("A > B > C > D",)]
    assert "_vault_to > timestamp '2026-01-04" in sent(project, "bridge_bosses")
    grown = project.contents("hier_staff", "bridge_bosses")
    assert project.dbt("run", "--select", *grown, "--full-refresh").messages["hier_staff"] != "nothing new"
    assert project.contents(*grown) == grown and len(grown["bridge_bosses"]) == 15


def test_a_tangled_hierarchy_fails_at_its_shortest_cycle_without_walking_every_path(project):
    project.define(STAFF.replace(", driving_key: worker", ""))
    everyone = [[f"P{a}", f"P{b}", day(1)] for a in range(30) for b in range(30)]
    project.deliver("people", [["P0", "outsider", day(1)], *everyone])
    message = project.dbt("run", "--select", "+hier_staff", may_fail=True).messages["hier_staff"]
    assert re.search(r"has a cycle: (P\d+) > P\d+ > \1\.", message)


def test_a_small_delivery_finds_stored_keys_that_lack_a_part(project):
    project.define(PAIRS)
    lacking = [["A", None], [None, "A"]]
    project.deliver("pairs", [[*key, day(1)] for key in [*lacking, *(["B", str(n)] for n in range(20))]])
    project.dbt("run")
    project.deliver("pairs", [[*key, day(2)] for key in [*lacking, ["B", None]]])
    project.dbt("run")
    assert "semi join delivered on stored." in sent(project, "hub_pair")
    rows = project.sql("select left_part, right_part, load_date from $hub_pair where left_part || right_part is null")
    assert sorted(rows, key=repr) == [("A", None, day(1)), ("B", None, day(2)), (None, "A", day(1))]


def test_a_large_project_lists_its_schema_instead_of_searching_it_for_each_model(project):
    shop.loaded(project, 1)
    (path,) = (project.folder / "macros").rglob("relations.sql")
    path.write_text(path.read_text().replace("length > 1000", "length > 1"))
    project.sql("drop table $sat_order")
    shop.deliver(project, 2)
    with mock.patch.object(BaseAdapter, "get_relation", autospec=True, side_effect=BaseAdapter.get_relation) as search:
        project.dbt("run", "--threads", "1", "--select", "+sat_order")
    assert {call.kwargs["identifier"] for call in search.call_args_list} == {"sat_order"}
    assert project.sql("select status from $sat_order where status is not null order by load_date, status") == [
        ("open",),
        ("open",),
        ("paid",),
    ]
