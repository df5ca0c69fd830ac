"""Where a run leaves work out to save time, the rows are the same."""

import re
from unittest import mock

import pytest
from dbt.adapters.base import BaseAdapter

from integration_tests import shop
from integration_tests.harness.dying import dying_when
from integration_tests.harness.project import day, read_yaml

pytestmark = pytest.mark.slow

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
ORDERS = """
hubs: {order: {key: order_no}, customer: {key: customer_no}}
links: {buyer: {hubs: [order, customer], driving_key: order}}
bridges:
  buyers: {anchor: order, path: [buyer]}
sources:
  erp:
    tables:
      orders:
        loaded_at: loaded
        columns: {order_no: string, customer_no: string, status: string, loaded: timestamp}
        keys: {order: order_no, customer: customer_no}
        links: [buyer]
        satellites: {order: {parent: order, columns: [status]}}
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


def load_orders(project, number, orders, *arguments, **options):
    """Each order is a text of three letters: its key, its customer and its status."""
    project.deliver("orders", [[*order, day(number)] for order in orders.split()])
    return project.dbt("run", *arguments, vault_shortcuts="always", **options)


def stored(project):
    """The versions, the relationships and the bridge, each row as a short text."""
    keys = "join $hub_order o using (order_hk) join $hub_customer c using (customer_hk) where order_no <> ''"
    queries = (
        "select order_no || status || day(s.load_date) from $sat_order s join $hub_order using (order_hk) where order_no <> ''",
        f"select order_no || customer_no from $link_buyer {keys}",
        f"select order_no || customer_no from $bridge_buyers {keys}",
    )
    return [" ".join(sorted(text for (text,) in project.sql(query))) for query in queries]


def test_a_first_load_is_not_sorted_and_later_ones_skip_old_rows(project):
    project.define(ORDERS)
    load_orders(project, 1, "AXo BXo")
    assert "over (" not in sent(project, "hub_order") + sent(project, "link_buyer") + sent(project, "sat_order")
    load_orders(project, 2, "CXo DYo", "--exclude", "hub_order")
    project.dbt("run", vault_shortcuts=False)
    load_orders(project, 3, "CXo DXp EYo")
    for name in ("hub_order", "link_buyer", "sat_order", "sat_buyer_effectivity"):
        assert "load_date >= timestamp '2026-01-02" in sent(project, name), name
    assert "order_no >= 'C' and order_no <= 'E'" in sent(project, "hub_order")
    assert "stands in" in sent(project, "bridge_buyers")
    assert stored(project) == ["Ao1 Bo1 Co2 Do2 Dp3 Eo3", "AX BX CX DX DY EY", "AX BX CX DX EY"]
    load_orders(project, 4, "AXo DYp")  # an old key, and a relationship that opens again
    assert stored(project) == ["Ao1 Bo1 Co2 Do2 Dp3 Eo3", "AX BX CX DX DY EY", "AX BX CX DY EY"]


@pytest.mark.engines("duckdb")
@pytest.mark.parametrize("mishap", ["rebuilt", "left out"])
def test_a_hub_that_is_younger_than_its_children_bounds_nothing(project, mishap):
    project.define(ORDERS)
    load_orders(project, 1, "AXo")
    load_orders(project, 2, "BXo", *(["--exclude", "hub_order"] if mishap == "left out" else []))
    project.sql("delete from $orders where order_no = 'B'")
    if mishap == "rebuilt":
        project.sql("drop table $hub_order")
    load_orders(project, 3, "CXo")
    load_orders(project, 4, "BXo")
    load_orders(project, 5, "BXo DXo")
    assert stored(project) == ["Ao1 Bo2 Co3 Do5", "AX BX CX DX", "AX BX CX DX"]


@pytest.mark.engines("duckdb", "spark")
def test_keys_that_come_after_the_survey_stop_the_write(project):
    def repeats(node, sql):
        if node == "hub_order" and sql.lstrip().startswith("insert into") and "surveyed" in sql:
            project.sql("update $orders set order_no = 'A'")

    project.define(ORDERS)
    with dying_when(repeats):
        failures = load_orders(project, 1, "AXo BXo", "--select", "+hub_order", may_fail=True).failures
    assert "has changed while it was being loaded" in failures["hub_order"]
    load_orders(project, 1, "", "--select", "+hub_order")
    assert project.sql("select order_no from $hub_order where order_no <> ''") == [("A",)]


def test_a_wide_snapshot_puts_only_its_changed_keys_on_the_timeline_and_is_still_guarded(project):
    model = read_yaml(ORDERS)
    wide, table = {f"column_{n}": "string" for n in range(40)}, model["sources"]["erp"]["tables"]["orders"]
    table.update(delivery="snapshot", keys={"order": "order_no"}, links=[], columns=table["columns"] | wide)
    table["satellites"]["order"]["columns"] += wide
    project.define({"hubs": {"order": {"key": "order_no"}}, "sources": model["sources"]})
    keys = [chr(0x4E00 + number) for number in range(120)]
    load_orders(project, 1, " ".join(f"{key}Xo" for key in keys))
    failures = load_orders(project, 2, f"{keys[0]}Xo {keys[1]}Xp AXo", may_fail=True).failures
    assert "would end 118 of 120 open keys" in failures["sat_order"]
    load_orders(project, 2, " ".join(f"{key}Xo" for key in keys[3:]))
    assert "changed_keys" in sent(project, "sat_order")
    later = "select order_no, status from $sat_order s join $hub_order using (order_hk) where day(s.load_date) = 2"
    assert sorted(project.sql(later)) == [("A", "o"), (keys[1], "p"), (keys[2], None)]
