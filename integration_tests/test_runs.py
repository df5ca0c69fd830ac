"""However dbt is run, or stopped, the vault ends up the same."""

import json

import pytest

from integration_tests import shop
from integration_tests.harness.dying import dying_when
from integration_tests.harness.project import day, read_yaml

only_duckdb = pytest.mark.engines("duckdb")
ORDERS_ALONE = {"loaded_at": "at", "columns": {"no": "string", "at": "timestamp"}, "keys": {"order": "no"}}


@pytest.fixture(scope="module")
def orderly(new_project):
    return shop.loaded(new_project(), 1, 2, 3).contents(*shop.TABLES)


@only_duckdb
def test_empty_and_full_refresh_lose_nothing(project, orderly):
    project.define(shop.model())
    shop.deliver(project, 1, 2)
    project.dbt("build", "--empty")
    assert project.sql("select count(*) from $hub_customer") == [(0,)]
    project.dbt("run")
    shop.deliver(project, 3)
    project.dbt("run", "--empty")
    assert project.sql("select count(*) from $sat_customer_current") == [(2,)]
    project.dbt("run", "--exclude", "tag:vault_stages")
    for table in ("customers", "orders"):
        project.sql(f"delete from ${table}")
    project.dbt("build", "--full-refresh")
    assert project.contents(*shop.TABLES) == orderly


@only_duckdb
def test_one_model_at_a_time_in_any_order(project, orderly):
    project.define(shop.model())
    shop.deliver(project, 1)
    project.dbt("run", "--select", "stg_crm_customers", "stg_erp_orders", "hub_customer", "hub_order")  # no ledger yet
    for name in shop.TABLES[2:]:
        project.dbt("run", "--select", name)
    shop.deliver(project, 3, 2)
    for name in [*reversed(shop.TABLES), "sat_buyer_effectivity", "pit_customer"]:
        project.dbt("run", "--select", name)
    assert project.contents(*shop.TABLES) == orderly


@only_duckdb
def test_a_broken_source_does_not_hold_up_the_others(project, orderly):
    shop.loaded(project, 1)
    shop.deliver(project, 2, 3)
    project.sql("alter table $customers rename to broken")
    assert "stg_crm_customers" in project.dbt("run", may_fail=True).failures
    project.dbt("run", vault_sources=["erp"])
    assert project.sql("select record_source from $hub_customer where customer_no = 'C3'") == [("erp.orders",)]
    assert "no source or source.table" in str(project.dbt("run", may_fail=True, vault_sources="epr").failures)
    project.sql("alter table $broken rename to customers")
    project.dbt("run", "--selector", "source_crm")
    project.dbt("run", "--selector", "vault_business")
    assert project.contents(*shop.TABLES) == orderly


@only_duckdb
def test_one_tier_after_another_loads_everything(project, orderly):
    project.define(shop.model())
    shop.deliver(project, 1, 2, 3)
    ran = [
        project.dbt("run", "--selector", f"vault_{tier}").statuses.keys() - {"vault_ledger"}
        for tier in ("stages", "hubs_and_links", "satellites", "business")
    ]
    assert [{name.partition("_")[0] for name in names} for names in ran] == [{"stg"}, {"hub", "link"}, {"sat"}, {"pit"}]
    assert project.contents(*shop.TABLES) == orderly


@only_duckdb
def test_vars_say_where_a_source_lies(project):
    project.define({"hubs": {"order": {"key": "order_no"}}, "sources": {"erp": {"tables": {"orders": ORDERS_ALONE}}}})
    project.deliver("orders", [["HERE", day(1)]])
    catalog = f"{project.schema}_landing"
    project.sql(f"attach ':memory:' as {catalog}; create schema {catalog}.test")
    project.sql(f"create table {catalog}.test.orders as select * replace ('THERE' as no) from $orders")
    project.dbt("run", erp_catalog=catalog, erp_schema="test")
    project.sql(f"detach {catalog}")
    assert project.sql("select order_no from $hub_order where order_no > ''") == [("THERE",)]


@only_duckdb
def test_retry_finishes_a_failed_run(project, orderly):
    shop.loaded(project, 1)
    shop.deliver(project, 2, 3)
    project.deliver("customers", [["C9", None]])
    assert "hub_customer" in project.dbt("run", "--write-json", may_fail=True).failures
    project.sql("delete from $customers where loaded is null")
    project.dbt("retry")
    assert project.contents(*shop.TABLES) == orderly


@only_duckdb
def test_a_run_with_nothing_new_writes_nothing_and_a_lost_ledger_costs_only_time(project, orderly):
    shop.loaded(project, 1, 2, 3)
    ledger = project.contents("vault_ledger")
    assert {project.dbt("run").messages[name] for name in shop.TABLES} == {"nothing new"}
    assert project.contents("vault_ledger") == ledger
    project.sql("drop table $vault_ledger")
    project.dbt("run")
    assert project.contents(*shop.TABLES) == orderly


@only_duckdb
@pytest.mark.parametrize("has_hook", [True, False])
def test_tables_that_loaded_are_recorded_although_another_fails(project, has_hook):
    settings = project.folder / "dbt_project.yml"
    if not has_hook:
        settings.write_text(settings.read_text().replace("vault_end_run()", "''"))
    project.define(shop.model())
    shop.deliver(project, 1)
    project.deliver("orders", [["O1", day(1), "C1", "contradicting"]])
    assert project.dbt("run", may_fail=True).failures.keys() == {"sat_order"}
    again = project.dbt("run", may_fail=True)
    assert {again.messages[name] for name in shop.TABLES if name != "sat_order"} == {"nothing new"}


@only_duckdb
def test_a_restore_is_noticed_although_the_number_of_rows_is_the_same(project):
    model = shop.model()
    model["sources"]["erp"]["tables"]["orders"]["deduplicate_by"] = "status"
    shop.loaded(project, 2, model_=model)
    tables = ["hub_order", "sat_order", "pit_customer"]
    for name in tables:
        project.sql(f"create table $old_{name} as select * from ${name}")
    old = project.contents(*tables)
    # An earlier first sighting, another winner for the same load date, and a version that moves a pointer.
    project.deliver("orders", [["O1", day(1), None, "paid"]])
    project.deliver("customers", [["C1", day(3), "Annie", 1], ["C3", day(3), "Cy", 3]])
    project.dbt("run", "--exclude", "sat_order")
    project.sql("delete from $orders where loaded = '2026-01-01'")
    project.deliver("orders", [["O2", day(2), "C4", "shipped"]])
    project.dbt("run")
    new = project.contents(*tables)
    assert all(len(new[name]) == len(old[name]) and new[name] != old[name] for name in tables)
    for name in tables:
        project.sql(f"delete from ${name}")
        project.sql(f"insert into ${name} select * from $old_{name}")
    run = project.dbt("run")
    assert "nothing new" not in [run.messages[name] for name in tables]
    assert project.contents(*tables[1:]) == {name: new[name] for name in tables[1:]}


@only_duckdb
def test_after_an_accepted_change_of_recipe_known_keys_get_their_new_hash(project):
    model = {"hubs": {"order": {"key": "order_no"}}, "sources": {"erp": {"tables": {"orders": ORDERS_ALONE}}}}
    project.define(model)
    project.deliver("orders", [["O1", day(1)]])
    project.dbt("run")
    project.define(model | {"settings": {"hashing": {"algorithm": "md5"}}}, "--accept", "all")
    project.deliver("orders", [["O1", day(2)]])
    project.dbt("run")
    assert sorted(project.sql("select octet_length(order_hk) from $hub_order where order_no = 'O1'")) == [(16,), (32,)]


@only_duckdb
def test_a_long_history_keeps_the_ledger_small_and_still_finds_a_late_row(project):
    project.define(shop.model())
    project.sql(
        "insert into $orders select 'O' || n, timestamp '2023-01-01' + interval (n) day, 'C1', 'open' from range(1000) t(n)"
    )
    project.dbt("run")
    (state,) = project.sql("select state from $vault_ledger where table_name = 'sat_order'")[0]
    assert len(json.loads(state)["feeds"]["erp.orders"]["slices"]) < 60
    project.deliver("orders", [["NEW", day(1), "C1", "open"]])
    status = json.loads(project.cli("status", str(project.folder), "--json").output)
    assert {row["rows_to_read"] for row in status if row["feed"] == "erp.orders"} == {1}
    project.deliver("orders", [["O5", "2023-01-03", "C1", "draft"]])
    project.dbt("run")
    assert project.sql("select count(*) - 1 from $sat_order") == [(1002,)]
    assert {row["state"] for row in json.loads(project.cli("status", str(project.folder), "--json").output)} == {
        "up to date"
    }


@only_duckdb
def test_hooks_run_and_rows_that_a_hook_brings_are_loaded(project):
    model = shop.model()
    model["hubs"]["order"]["config"] = {
        "pre_hook": f"insert into {project.table('orders')} values ('HOOK', '2026-01-01', 'C1', 'open')",
        "post_hook": f"create table {project.table('counted')} as select count(*) from {{{{ this }}}}",
    }
    shop.loaded(project, 1, model_=model)
    assert project.sql("select * from $counted") == [(3,)]


def dying_at_first_new(met):
    """The run dies when a model sends a kind of statement that is not in `met`."""

    def is_new(node, sql):
        known = len(met)
        met.add((node, *sql.split()[:3]))
        return len(met) > known

    return dying_when(is_new)


KILLED = """
hubs: {customer: {key: customer_no}}
pits: {customer: {anchor: customer, start: 2026-01-01, end: 2026-01-05}}
"""


@pytest.mark.engines("duckdb", "spark")
@pytest.mark.slow
def test_a_run_may_be_killed_at_any_statement(new_project):
    """Each attempt dies one statement later than the last, and begins with whatever that one left."""
    model = read_yaml(KILLED) | {"sources": {"crm": shop.model()["sources"]["crm"]}}
    tables, project = ["hub_customer", "sat_customer", "pit_customer"], new_project()
    project.define(model)
    deaths = 0
    for days in ([1, 3], [2]) if project.engine.name == "duckdb" else ([1, 2, 3],):
        shop.deliver(project, *days, only="customers")
        survived = set()
        while True:
            with dying_at_first_new(survived) as died:
                project.dbt("run", "--threads", "1", "--select", "+pit_customer", may_fail=True)
            if not died:
                break
            deaths += 1
    whole = new_project()
    whole.define(model)
    shop.deliver(whole, 1, 2, 3, only="customers")
    whole.dbt("run")
    assert deaths >= 15
    assert project.contents(*tables) == whole.contents(*tables)


def test_the_ledger_is_tidied_without_losing_its_latest_entries(project):
    project.define({"hubs": {"order": {"key": "order_no"}}, "sources": {"erp": {"tables": {"orders": ORDERS_ALONE}}}})
    project.deliver("orders", [["O1", day(1)]])
    project.dbt("run")
    project.sql(
        "insert into $vault_ledger select table_name, -1 - n, written_at, 0, 0, state"
        " from $vault_ledger cross join range(200) as numbers (n)"
    )
    assert project.dbt("run").messages["hub_order"] == "nothing new"
    entries = project.sql("select table_name, version from $vault_ledger order by 1")
    assert entries == [("hub_order", 1), ("stg_erp_orders", 1)]


@only_duckdb
def test_a_column_name_that_looks_like_jinja_stays_a_name(project):
    name = "{% endraw %}{{ 1 / 0 }}"
    orders = ORDERS_ALONE | {"satellites": {"order": {"parent": "order", "columns": [name]}}}
    orders["columns"] = orders["columns"] | {name: "string"}
    project.define({"hubs": {"order": {"key": "no"}}, "sources": {"erp": {"tables": {"orders": orders}}}})
    project.deliver("orders", [["O1", day(1), "x"]])
    project.dbt("run")
    assert project.sql(f"select «{name}» from $sat_order where record_source = 'erp.orders'") == [("x",)]
