"""The data tests, meta and freshness that a model hands on to dbt."""

import json
from datetime import UTC, datetime, timedelta

import pytest
from dbt.deprecations import reset_deprecations

from integration_tests.harness.project import day

MODEL = """
settings: {config: {raw: {meta: {tier: silver}}}}
hubs:
  customer:
    key: customer_no
    meta: {owner: sales}
    data_tests: [{accepted_values: {name: known_customers, arguments: {column_name: customer_no, values: ["", C1]}}}]
dimensions:
  customer: {hub: customer, derived: {one: {sql: "1", type: int, meta: {unit: none}, data_tests: [not_null]}}}
sources:
  crm:
    meta: {owner: crm}
    freshness: {warn_after: {count: 1, period: hour}, error_after: {count: 3, period: day}}
    tables:
      customers:
        loaded_at: loaded
        meta: {grain: customer}
        columns:
          customer_no: string
          loaded: timestamp
          Full Name: {type: string, meta: {pii: true}, data_tests: not_null}
        keys: {customer: customer_no}
        satellites: {customer: {parent: customer, columns: {name: Full Name}}}
      dated_by_text:
        loaded_at: Sent At
        freshness: {filter: "customer_no <> 'C9' -- a probe"}
        columns: {customer_no: string, sent: string}
        derived: {Sent At: {sql: trim(sent), type: string}}
        keys: {customer: customer_no}
      unwatched: {loaded_at: loaded, freshness: null, columns: {customer_no: string, loaded: date}, keys: {customer: customer_no}}
      undated: {columns: {customer_no: string}, keys: {customer: customer_no}}
"""


@pytest.mark.engines("duckdb", "spark")
def test_data_tests_meta_and_freshness_reach_dbt(project):
    def written(name):
        return json.loads((project.folder / "target" / f"{name}.json").read_text())

    project.define(MODEL)
    now = datetime.now(UTC).replace(tzinfo=None, microsecond=0)
    project.deliver("customers", [["C1", day(1), "Ann"]])
    project.deliver("dated_by_text", [["C1", f" {now - timedelta(hours=5)}+02:00"], ["C9", str(now)]])
    project.dbt("source", "freshness", "--write-json", may_fail=True)
    results = {result["unique_id"].split(".")[-1]: result for result in written("sources")["results"]}
    assert {name: result["status"].lower() for name, result in results.items()} == {
        "customers": "error",
        "dated_by_text": "warn",
    }
    assert datetime.fromisoformat(results["dated_by_text"]["max_loaded_at"]).replace(tzinfo=None) == now - timedelta(
        hours=7
    )

    # On Databricks, dbt also checks the YAML against its schema.
    reset_deprecations()  # those of earlier runs in this process
    assert project.dbt("parse", "--write-json", "--no-partial-parse").warnings == []
    nodes = {node["name"]: node for kind in ("nodes", "sources") for node in written("manifest")[kind].values()}
    assert nodes["hub_customer"]["config"]["meta"].items() > {"tier": "silver", "owner": "sales"}.items()
    assert nodes["customers"]["config"]["meta"] == {"owner": "crm", "grain": "customer"}
    metas = [
        ("stg_crm_customers", "full_name"),
        ("sat_customer", "name"),
        ("dim_customer", "name"),
        ("dim_customer", "one"),
    ]
    assert [nodes[m]["columns"][c]["config"]["meta"] for m, c in metas] == [{"pii": True}] * 3 + [{"unit": "none"}]
    if project.engine.name == "spark":
        return

    run = project.dbt("build", may_fail=True)
    tests = {name: status for name, status in run.statuses.items() if name.startswith(("not_null", "known"))}
    assert tests == {
        "not_null_stg_crm_customers_full_name": "pass",
        "known_customers": "fail",
        "not_null_dim_customer_one": "skipped",
    }
    project.deliver("customers", [["C2", day(2), None]])
    assert list(project.dbt("build", may_fail=True).failures) == ["not_null_stg_crm_customers_full_name"]
    assert project.sql("select count(*) from $hub_customer where customer_no = 'C2'") == [(0,)]
