"""The recipes of the manual, added to the wholesale project together, do what their text says."""

import re
from pathlib import Path

import pytest

from integration_tests.harness.project import day, read_yaml

RECIPES = re.findall(
    r"^```yaml\n(.*?)^```", (Path(__file__).parents[1] / "docs/recipes.md").read_text("utf-8"), re.S | re.M
)
SELECTED = [f"+sat_{name}" for name in re.findall(r"(\w+): \{parent:", "".join(RECIPES))]
SELECTED += ["+dim_vendor", "+dim_client", "+fact_orders"]
MILLISECONDS = 1767225600000  # of day 1
DELIVERIES = {
    "signups": [["A", True, day(1), "1.csv", day(1, -2)], ["A", False, day(1), "2.csv", day(1, -1)]],
    "accounts": [["A", "north", False, day(1)]],
    "contracts": [["A", "gold"], ["B", "iron"]],
    "terms": [["A", 30, "false", 1, MILLISECONDS], ["A", 60, "false", 2, MILLISECONDS]] * 2,
    "prices": [["A", 1, "2026-01-01", day(1)], ["B", 2, "2026-01-01", day(1, 1)]],
    "vendors": [["A", "One", None], ["B", "One", "A"], ["C", "Two", "A"]],
    "stock": [["A", 5, "2026-01-01"], ["B", 6, "2026-01-01"]],
}


@pytest.mark.engines("duckdb")
def test_the_recipes_load(new_project):
    project, model = new_project("wholesale"), {}
    for recipe in map(read_yaml, RECIPES):
        for section, objects in recipe.items():
            model.setdefault(section, {}).update(objects)
    project.define(model)
    for table, rows in DELIVERIES.items():
        project.deliver(table, rows)
    project.dbt("build", "--select", *SELECTED, "--exclude-resource-type", "test")
    project.sql("update $accounts set _fivetran_deleted = true, _fivetran_synced = '2026-01-02'")
    project.sql("delete from $contracts where level = 'iron'")
    project.sql("update $vendors set master_no = null where vendor_no = 'C'")
    project.sql("update $stock set on_hand = 7 where sku = 'B'")
    project.deliver("terms", [["A", None, "true", 3, MILLISECONDS + 1]])
    project.deliver("prices", [["A", 1, "2026-01-02", day(2)]])
    project.dbt("run", "--select", *SELECTED)

    def history(satellite, column, order="load_date"):
        rows = project.sql(
            f"select {column}, is_deleted from $sat_{satellite} where record_source <> 'SYSTEM' order by {order}, 1"
        )
        return ["deleted" if is_deleted else value for value, is_deleted in rows]

    assert history("customer_shop", "newsletter", "load_sequence") == [True, False]
    assert history("customer_crm", "owner") == ["north", "deleted"]
    assert history("customer_service", "level") == ["gold", "iron", "deleted"]
    assert history("customer_billing", "days_to_pay", "load_sequence") == [30, 60, "deleted"]
    assert history("product_supplier", "cost") == [1, 2, "deleted"]
    assert history("product_stock", "on_hand") == [5, 7]
    assert set(history("customer_rating", "rating")) == {"key account", "standard"}
    assert project.sql("select vendor_no from $dim_vendor where name is not null order by 1") == [("A",), ("C",)]
    met = project.sql("select count(*) from $fact_orders join $dim_client using (client_sk) where segment is not null")
    assert met == project.sql("select count(*) from $fact_orders") != [(0,)]
