"""Northwind, modelled in YAML alone, reconciles with its CSV files."""

import csv
import re
from pathlib import Path

import pytest

from integration_tests.harness.project import day, read_yaml

TYPES = {"smallint": "smallint", "integer": "int", "real": "decimal(10,2)", "date": "date"}
SECOND_SOURCE = """
sources:
  web:
    schema: SCHEMA
    tables:
      accounts:
        columns: {login: string, newsletter: boolean}
        keys: {customer: login}
        satellites: {customer_web: {parent: customer, columns: [newsletter]}}
"""


def northwind(folder):
    """The model, and each table's rows as dictionaries."""
    model, schema, rows = read_yaml(Path(__file__).parent / "model.yml"), (folder / "schema.sql").read_text(), {}
    for name, table in model["sources"]["northwind"]["tables"].items():
        declared = re.findall(r"^ +(\w+) (\w+)", re.search(rf"CREATE TABLE {name} \((.*?)\n\);", schema, re.S)[1], re.M)
        columns = {column: TYPES.get(type_, "string") for column, type_ in declared}
        for satellite in table.get("satellites", {}).values():
            satellite["columns"] = [column for column in columns if column not in table["keys"].values()]
        table.update(columns={"loaded": "timestamp", **columns}, loaded_at="loaded")
        with (folder / f"{name}.csv").open(encoding="utf-8", newline="") as file:
            rows[name] = [{column: value or None for column, value in row.items()} for row in csv.DictReader(file)]
    return model, rows


def texts(rows):
    """Numbers and dates as the CSV files write them."""
    return sorted(tuple(re.sub(r"(?<=\.\d)0$|\.00$", "", str(value)) for value in row) for row in rows)


@pytest.mark.slow
def test_northwind(project, outside_data):
    model, rows = northwind(outside_data / "northwind")
    tables = project.define(model)["sources"]["northwind"]["tables"]
    for name in tables:
        project.deliver(name, [[day(1), *row.values()] for row in rows[name]])
    on_duckdb = project.engine.name == "duckdb"
    stored = [n for n in project.dbt("build" if on_duckdb else "run").statuses if re.match("hub|link|sat|ref", n)]

    def hub_joins(table, roles):
        hubs = {role: "employee" if role == "manager" else role for role in roles}
        columns = [f"{role}_.{hub}_id" for role, hub in hubs.items()]
        return columns, " ".join(
            f"join $hub_{hub} {role}_ on {role}_.{hub}_hk = {table}.{role}_hk" for role, hub in hubs.items()
        )

    for name, table in tables.items():
        for satellite in table.get("satellites", {}).values():
            link = model["links"].get(satellite["parent"])
            roles = link["hubs"] if link else [satellite["parent"]]
            keys, joins = hub_joins("l" if link else "s", roles)
            via = f"join $link_{satellite['parent']} l using ({satellite['parent']}_hk)" if link else ""
            listed = ", ".join([*keys, *(f"s.{column}" for column in satellite["columns"])])
            found = project.sql(f"select {listed} from $sat_{name} s {via} {joins} where s.record_source <> 'SYSTEM'")
            wanted = [table["keys"][role] for role in roles] + satellite["columns"]
            assert texts(found) == texts([row[column] for column in wanted] for row in rows[name]), name
        for link in table.get("links", []):
            roles = list(model["links"][link]["hubs"])
            keys, joins = hub_joins("l", roles)
            found = project.sql(
                f"select {', '.join(keys)} from $link_{link} l {joins} where l.record_source <> 'SYSTEM'"
            )
            assert texts(found) == texts([row[table["keys"][role]] for role in roles] for row in rows[name]), link
    assert project.sql("select count(*) from $ref_state") == [(len(rows["us_states"]),)]

    managers = {row["employee_id"]: row["reports_to"] for row in rows["employees"]}
    paths = [[employee] for employee in managers]
    for path in paths:
        paths += [[managers[path[0]], *path]] if managers[path[0]] else []
    expected = [(" > ".join(p), len(p) - 1, not managers[p[0]], p[-1] not in managers.values()) for p in paths]
    assert sorted(project.sql("select path, depth, is_root, is_leaf from $hier_staff")) == sorted(expected)

    def counts():
        return dict(project.sql(" union all ".join(f"select '{name}', count(*) from ${name}" for name in stored)))

    before = counts()
    messages = project.dbt("run").messages
    assert {messages[name] for name in stored} == {"nothing new"} and counts() == before

    moved = [
        rows["customers"][0] | {"city": "Bern"},
        *rows["customers"][1:],
        rows["customers"][0] | {"customer_id": "NEWCO"},
    ]
    project.deliver("customers", [[day(2), *row.values()] for row in moved])
    project.deliver("orders", [[day(2), *(rows["orders"][0] | {"customer_id": "NEWCO"}).values()]])
    # A second source of customers is one more YAML file.
    (project.folder / "vault" / "web.yml").write_text(SECOND_SOURCE.replace("SCHEMA", project.schema))
    project.engine.create(project.table("accounts"), columns := {"login": "string", "newsletter": "boolean"})
    project.engine.insert(project.table("accounts"), columns, [["alfki", True], ["webby", False]])
    project.cli("generate", str(project.folder))
    project.dbt("run")
    grown = {name: count - before[name] for name, count in counts().items() if count != before[name]}
    assert grown == {"hub_customer": 2, "sat_customers": 2, "link_sale": 1, "sat_sale_effectivity": 2}
    assert project.sql(
        "select city, newsletter from $sat_customers s join $sat_customer_web using (customer_hk) where newsletter order by s.load_date"
    ) == [("Berlin", True), ("Bern", True)]
