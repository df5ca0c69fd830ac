"""audit, rewind, erase and rehash."""

import json

import pytest

from integration_tests import shop
from integration_tests.harness.project import day

only_duckdb = pytest.mark.engines("duckdb")


def audit(project):
    result = project.cli("audit", str(project.folder), "--json", may_fail=True)
    return {(row["table"], row["finding"]): row["count"] for row in json.loads(result.stdout)}


def command(project, *arguments, **options):
    return project.cli(*arguments, "--project-dir", str(project.folder), **options)


@only_duckdb
def test_the_audit_and_the_key_tests_find_each_kind_of_damage(project):
    shop.loaded(project, 1, 2, 3)
    assert audit(project) == {}
    project.dbt("run-operation", "vault_audit")
    project.sql("update $orders set status = 'rewritten' where order_no = 'O2'")
    project.deliver("orders", [[None, day(1), "C1", "open"]])
    project.sql("delete from $hub_order where order_no in ('O3', '')")
    project.sql("delete from $sat_customer where is_deleted and load_date = '2026-01-03'")
    project.sql("insert into $hub_customer select * from $hub_customer where customer_no = 'C1'")
    assert audit(project) == {
        ("hub_customer", "duplicate keys"): 1,
        ("hub_order", "not exactly one ghost row"): 1,
        ("hub_order", "missing keys"): 1,
        ("link_buyer", "orphans of hub_order"): 1,
        ("link_buyer", "missing keys"): 1,
        ("sat_customer", "missing deletes"): 1,
        ("sat_order", "orphans of hub_order"): 1,
        ("sat_order", "differing payloads"): 1,
        ("sat_order", "rows without keys"): 1,
    }
    failed = project.dbt("test", may_fail=True).failures
    assert failed.keys() == {"keys_of_hub_customer", "keys_of_link_buyer", "keys_of_sat_order"}


def test_rewind_ends_as_if_the_deliveries_had_never_come(new_project):
    project = shop.loaded(new_project(), 1, 2, 3)
    if project.engine.name == "duckdb":
        before = project.contents(*shop.TABLES)
        declined = command(project, "rewind", "erp.orders", "--from", "2026-01-02", input="n\n", may_fail=True)
        assert "sat_order" in declined.output and declined.exit_code and project.contents(*shop.TABLES) == before
    project.sql("delete from $orders where loaded > timestamp '2026-01-01'")
    assert "--until" in command(project, "rewind", "erp.orders", "--from", "2026-01-02", "--yes", may_fail=True).output
    command(project, "rewind", "erp.orders", "--from", "2026-01-02", "--until", "2026-01-03", "--yes")
    kept = project.sql("select reason, count(*) from $vault_withdrawn_rows where table_name = 'sat_order' group by 1")
    assert kept == [("rewind", 4)]
    project.dbt("run")
    assert audit(project) == {}
    assert sorted(project.sql("select customer_no from $hub_customer")) == [("",), ("C1",), ("C2",), ("C3",)]
    assert project.sql("select count(*), count(distinct customer_hk) from $pit_customer") == [(14, 3)]
    if project.engine.name == "duckdb":
        clean = new_project()
        clean.define(shop.model())
        shop.deliver(clean, 1)
        shop.deliver(clean, 2, 3, only="customers")
        clean.dbt("run")
        assert project.contents(*shop.TABLES) == clean.contents(*shop.TABLES)


@only_duckdb
def test_rewind_keeps_a_key_that_another_feed_delivered_even_if_that_feed_is_purged(project):
    shop.loaded(project, 1, 2, 3)
    project.sql("delete from $orders")
    project.sql("update $customers set name = 'Cyrus', customer_no = 'C5' where customer_no = 'C3'")  # mended in place
    command(project, "rewind", "crm.customers", "--from", "2026-01-02", "--yes")
    project.dbt("build")
    found = project.sql(
        "select customer_no, load_date, record_source from $hub_customer where customer_no in ('C3', 'C5')"
    )
    assert sorted(found) == [("C3", day(3), "erp.orders"), ("C5", day(2), "crm.customers")]


def personal_model(**table):
    customers = shop.model()["sources"]["crm"]["tables"]["customers"] | table
    customers["satellites"]["customer"]["personal"] = ["name"]
    return {"hubs": {"customer": {"key": "customer_no"}}, "sources": {"crm": {"tables": {"customers": customers}}}}


def test_erased_data_is_gone_everywhere_and_no_reload_brings_it_back(project):
    project.define(
        personal_model(stage="cached", on_bad_rows="quarantine"), physical={"customers": {"points": "string"}}
    )
    shop.deliver(project, 1, 2, only="customers")
    project.deliver("customers", [["C1", day(1), "Annie", "many"]])
    project.dbt("run")
    tables = ["sat_customer", "stg_crm_customers", "err_crm_customers"]
    assert all("Ann" in str(rows) for rows in project.contents(*tables).values())
    assert "no such key" in command(project, "erase", "customer", "C7", "--yes", may_fail=True).output
    command(project, "erase", "customer", " c1", "--yes")
    assert "Ann" not in str(project.contents(*tables))
    shop.deliver(project, 3, only="customers")
    if project.engine.name == "duckdb":
        project.dbt("run", vault_reread=True)
        assert "Ann" not in str(project.contents(*tables)) and audit(project) == {}
        for table in tables:
            project.sql(f"drop table ${table}")
    project.dbt("run")
    assert "Ann" not in str(project.contents(*tables))
    assert set(project.sql("select name, points from $sat_customer_current")) == {(None, 1), ("Bob", 2)}


def test_rehash_gives_what_the_new_recipe_would_have_loaded(new_project):
    def model(hubs, **settings):
        changed = shop.model() | {"settings": settings}
        changed["links"]["buyer"]["hubs"] = hubs
        changed["sources"]["erp"]["tables"]["orders"]["stage"] = "cached"
        changed["sources"]["erp"]["tables"]["orders"]["satellites"]["order"]["multi_active"] = True
        return changed

    project = shop.loaded(new_project(), 1, 2, model_=model(["order", "customer"]))
    project.sql("delete from $orders")
    project.sql("delete from $customers")
    new = model(["customer", "order"], hashing={"algorithm": "md5", "storage": "text"})
    project.define(new, "--rehash")
    shop.deliver(project, 3)
    assert "vault_rehash" in project.dbt("run", "--select", "+hub_order", may_fail=True).failures["stg_erp_orders"]
    assert "hub_order__before_rehash_1" in project.cli("rehash", str(project.folder)).output
    project.dbt("build")
    assert project.sql("select length(buyer_hk), count(*) from $link_buyer group by 1") == [(32, 5)]
    if project.engine.name == "duckdb":
        fresh = shop.loaded(new_project(), 1, 2, 3, model_=new)
        columns = {name: ", ".join(row[0] for row in fresh.sql(f"describe ${name}")) for name in shop.TABLES}
        for name, listed in columns.items():
            assert sorted(project.sql(f"select {listed} from ${name}"), key=repr) == fresh.contents(name)[name]


@only_duckdb
def test_a_rehash_that_would_merge_keys_swaps_nothing(project):
    model = personal_model()
    model["hubs"]["customer"]["case_sensitive"] = True
    project.define(model)
    project.deliver("customers", [["a", day(1), "Ann"], ["A", day(1), "Bob"]])
    project.dbt("run")
    before = project.contents("hub_customer", "sat_customer")
    project.define(personal_model(), "--rehash")
    assert "keys that collide" in project.cli("rehash", str(project.folder), may_fail=True).output
    assert project.contents("hub_customer", "sat_customer") == before
