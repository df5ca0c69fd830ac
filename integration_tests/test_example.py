"""The wholesale example, from `init` to its star."""

import csv
import re
from collections import defaultdict
from datetime import datetime
from decimal import Decimal

import pytest

DELIVERIES = [datetime(2026, 1, 5), datetime(2026, 3, 2), datetime(2026, 5, 4)]
RAW = ["hub_customer", "hub_product", "hub_order", "link_order_line", "sat_customer", "sat_product", "sat_order"]


@pytest.fixture(scope="module")
def example(new_project):
    project = new_project("wholesale")
    project.cli("generate", str(project.folder))
    project.sent = getattr(getattr(project.engine, "wire", None), "log", [])
    project.sent.clear()
    project.first_run = project.dbt("build", "--warn-error", vault_unique_constraints=True)
    project.first_statements = [statement for statement, _ in project.sent]
    return project


def seed(project, name):
    with (project.folder / "seeds" / f"erp_{name}.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_one_build_loads_it_without_a_warning(example):
    assert example.first_run.warnings == []
    counts = [example.sql(f"select count(*) - 1 from ${table}")[0][0] for table in RAW]
    assert counts == [13, 12, 42, len(seed(example, "order_lines")), 18, 18, len(seed(example, "orders"))]
    assert len(seed(example, "customers")) == 37


def test_a_padded_lower_case_sku_meets_its_hub_row(example):
    (padded,) = [line["sku"] for line in seed(example, "order_lines") if line["sku"] != line["sku"].strip().upper()]
    found = example.sql(
        "select sku from $link_order_line join $hub_product using (product_hk) join $hub_order using (order_hk)"
        " where order_no = 5016 and line_no = 1"
    )
    assert found == [(padded.strip().upper(),)]


def test_revenue_by_segment_as_of_each_delivery(example):
    expected = defaultdict(Decimal)
    for moment in DELIVERIES:
        known = {
            n: [r for r in seed(example, n) if r["delivered_at"] <= str(moment)]
            for n in ("customers", "orders", "order_lines")
        }
        segments = {row["customer_no"]: row["segment"] for row in known["customers"]}
        orders = {row["order_no"]: row for row in known["orders"]}
        for line in known["order_lines"]:
            order = orders[line["order_no"]]
            revenue = int(line["quantity"]) * Decimal(line["unit_price"]) * (order["status"] != "cancelled")
            expected[moment, segments[order["customer_no"]]] += revenue
    found = example.sql(
        "select snapshot_date, segment, sum(revenue) from $fact_sales"
        " join $dim_customer using (customer_hk, snapshot_date) group by 1, 2"
    )
    assert len(expected) == 9
    assert {(moment, segment): revenue for moment, segment, revenue in found if moment in DELIVERIES} == expected


def test_revenue_by_the_segment_on_the_day_of_the_order(example):
    expected, orders = defaultdict(Decimal), {row["order_no"]: row for row in seed(example, "orders")}
    for line in seed(example, "order_lines"):
        order = orders[line["order_no"]]
        versions = [row for row in seed(example, "customers") if row["customer_no"] == order["customer_no"]]
        held = [versions[0], *(row for row in versions if row["delivered_at"][:10] <= order["ordered_on"])][-1]
        revenue = int(line["quantity"]) * Decimal(line["unit_price"]) * (order["status"] != "cancelled")
        expected[2026, int(order["ordered_on"][5:7]), held["segment"]] += revenue
    query = (example.folder / "queries" / "revenue_by_month.sql").read_text("utf-8")
    found = example.sql(re.sub(r"\b(?=fact_|dim_)", "$", query))
    assert {row[:3]: row[3] for row in found} == expected


@pytest.mark.engines("spark")
def test_unity_catalog_gets_each_key_once_and_a_routine_run_sends_none(example):
    def named(table):
        return f"`spark_catalog`.`{example.schema}`.`{table}`"

    link = f"alter table {named('link_order_line')} add constraint"
    assert [statement for statement in example.first_statements if statement.startswith(link)] == [
        f"{link} pk_link_order_line primary key (`order_line_hk`)",
        f"{link} uc_link_order_line unique (`order_hk`, `product_hk`, `line_no`)",
        f"{link} fk_link_order_line_order foreign key (`order_hk`) references {named('hub_order')} (`order_hk`)",
        f"{link} fk_link_order_line_product foreign key (`product_hk`) references {named('hub_product')} (`product_hk`)",
    ]
    example.sql("insert into $erp_order_lines values (5001, 9, 'P-1001', 1, 24.50, timestamp '2026-06-01')")
    example.sent.clear()
    run = example.dbt("run", "--threads", "8", vault_unique_constraints=True)
    assert example.sql("select count(*) from $link_order_line where line_no = 9") == [(1,)]
    assert run.messages["hub_customer"] == "nothing new"
    assert not [s for s, _ in example.sent if re.search(r"^\s*(alter|comment|create table)|table_constraints", s)]


@pytest.mark.engines("duckdb")
@pytest.mark.slow
def test_stepping_through_the_deliveries_gives_the_same_vault(example, new_project):
    stepped = new_project("wholesale")
    stepped.cli("generate", str(stepped.folder))
    stepped.dbt("compile")  # on an empty warehouse
    stepped.dbt("docs", "generate")
    versions = []
    for moment in DELIVERIES:
        stepped.dbt("build", "--warn-error", until=str(moment.date()))
        versions += stepped.sql("select count(*) - 1 from $sat_customer")[0]
    assert versions == [11, 15, 18]
    tables = [*RAW, "pit_customer", "bridge_sales", "fact_sales"]
    assert stepped.contents(*tables) == example.contents(*tables)
