"""Edits to a loaded vault, house conventions, Databricks settings, and other projects."""

import json
import re
from decimal import Decimal

import pytest

from integration_tests import shop
from integration_tests.harness.project import day, read_yaml

HOUSE = """
settings:
  naming: {hub: "rdv_hub_{group}_{name}", hash_key: "{kind}_hk", load_date: bg_loadtimestamp, record_source: bg_sourcesystem}
  constraints: {rely: true}
  personal_data: {tags: {pii: "it's"}, masks: {text: main.masks.hide}}
  config: {raw: {databricks_tags: {layer: raw}}}
hubs:
  customer: {group: common, key: {customer_id: "decimal(38,0)"}, description: "Who buys \\\\", config: {liquid_clustered_by: [customer_id]}}
sources: {crm: {tables: {customers: {
  loaded_at: loaded, columns: {id: bigint, loaded: timestamp, name: {type: string, description: What they are called}}, keys: {customer: id},
  satellites: {customer: {parent: customer, columns: [name], personal: true, config: {tblproperties: {team: data}}}}}}}}
"""


def sent(project):
    """What went to Spark since the last call."""
    log = getattr(getattr(project.engine, "wire", None), "log", [])
    statements = [" ".join(sql.replace(f"`spark_catalog`.`{project.schema}`.", "").split()) for sql, _ in log]
    statements = [statement.replace("( ", "(").replace(" )", ")") for statement in statements]
    log.clear()
    return statements


@pytest.mark.engines("duckdb", "spark")
def test_house_names_and_databricks_settings(project):
    mask = f"{project.schema}.hide"
    if project.engine.name == "spark":
        project.sql(f"create function {mask}(name string) returns string return name")
    model = project.define(HOUSE.replace("main.masks.hide", mask))
    project.deliver("customers", [[7, day(1), "Ann"]])
    sent(project)
    project.dbt("build", "--warn-error", vault_unique_constraints=True)
    first = sent(project)
    columns = [(row[0], row[1].lower()) for row in project.sql("describe table $rdv_hub_common_customer")][:4]
    assert [name for name, _ in columns] == ["hub_hk", "customer_id", "bg_loadtimestamp", "bg_sourcesystem"]
    assert columns[1][1] == "decimal(38,0)"
    assert project.sql(
        "select customer_id, name from $rdv_hub_common_customer join $sat_customer using (hub_hk) where name > ''"
    ) == [(Decimal(7), "Ann")]
    if project.engine.name == "duckdb":
        assert project.sql("select comment from duckdb_tables() where table_name like 'rdv_hub%'") == [("Who buys \\",)]
        return
    for statement in (
        "alter table `rdv_hub_common_customer` add constraint pk_rdv_hub_common_customer primary key (`hub_hk`) rely",
        "alter table `rdv_hub_common_customer` add constraint uc_rdv_hub_common_customer unique (`customer_id`) rely",
        "ALTER TABLE `sat_customer` SET TAGS ('layer' = 'raw')",
        "ALTER table `sat_customer` ALTER COLUMN `name` SET TAGS ('pii' = 'it\\'s')",
        f"ALTER table `sat_customer` ALTER COLUMN `name` SET MASK {mask}",
    ):
        assert statement.lower() in map(str.lower, first)
    detail = project.sql("describe detail $rdv_hub_common_customer")[0]
    assert "Who buys \\" in detail and ["customer_id"] in detail
    assert ("team", "data") in project.sql("show tblproperties $sat_customer")

    model["sources"]["crm"]["tables"]["customers"]["columns"]["name"]["description"] = "Their name"
    model["hubs"]["customer"] |= {"constraints": {"rely": False}, "config": {"databricks_tags": {"layer": "silver"}}}
    project.define(model)
    for expected in (
        [
            "alter table `rdv_hub_common_customer` set tblproperties",
            "alter table `rdv_hub_common_customer` cluster by none",
            "ALTER TABLE `rdv_hub_common_customer` SET TAGS ('layer' = 'silver')",
            "alter table `rdv_hub_common_customer` drop constraint if exists pk_rdv_hub_common_customer cascade",
            "alter table `rdv_hub_common_customer` drop constraint if exists uc_rdv_hub_common_customer",
            "alter table `rdv_hub_common_customer` alter column `hub_hk` set not null",
            "alter table `rdv_hub_common_customer` add constraint pk_rdv_hub_common_customer primary key (`hub_hk`)",
            "comment on table `sat_customer`",
            "alter table `sat_customer` alter column `name` comment 'Their name'",
            "alter table `sat_customer` add constraint fk_sat_customer_customer foreign key",
        ],
        [],
    ):
        sent(project)
        project.dbt("run")
        changes = [statement for statement in sent(project) if re.match("alter|comment", statement, re.I)]
        assert [c[: len(start)].lower() for c, start in zip(changes, expected, strict=True)] == [
            *map(str.lower, expected)
        ]

    project.sql(f"create or replace function {mask}(name string) returns string return '***'")
    project.deliver("customers", [[7, day(2), "Anne"]])
    assert "hides sat_customer.name from you" in project.dbt("run", may_fail=True).failures["sat_customer"]
    refused = project.cli("erase", "customer", "7", "--yes", "--project-dir", str(project.folder), may_fail=True)
    assert "hides sat_customer.name from you" in refused.output


@pytest.mark.engines("spark")
def test_iceberg_is_a_delta_table_with_two_more_properties(project):
    model = read_yaml(HOUSE)
    model["hubs"]["customer"]["config"] = {"table_format": "iceberg"}
    project.define(model)
    project.dbt("run", "--empty", "--select", "rdv_hub_common_customer", may_fail=True)  # Spark lacks Iceberg's jars
    (create,) = [sql for sql in sent(project) if sql.startswith("create table if not exists `rdv_hub")]
    assert "using delta" in create and "'delta.universalFormat.enabledFormats' = 'iceberg'" in create


def test_tables_and_columns_are_renamed_widened_and_retired_in_place(project):
    model = {"hubs": {"customer": {"key": "customer_no"}}, "sources": {"crm": shop.model()["sources"]["crm"]}}
    project.define(model)
    shop.deliver(project, 1, only="customers")
    project.dbt("run")
    table = model["sources"]["crm"]["tables"]["customers"]
    model["hubs"] = {"client": {"key": "client_no", "renamed_from": "hub_customer"}}
    model["settings"] = {"naming": {"load_date": "loaded_at"}, "ghosts": {"values": {"client_no": "n/a"}}}
    table["keys"], table["columns"]["points"] = {"client": "customer_no"}, "bigint"
    satellite = {"parent": "client", "renamed_from": "sat_customer", "renamed_columns": {"full name": "name"}}
    table["satellites"] = {"client": satellite | {"columns": {"full name": "name", "points": "points"}}}
    project.define(model)
    shop.deliver(project, 3, only="customers")  # repeats the first delivery
    project.dbt("build")
    query = "select client_no, s.loaded_at, «full name», points from $sat_client s join $hub_client using (client_hk)"
    rows = [("C1", day(1), "Ann", 1), ("C2", day(1), "Bob", 2), ("n/a", day(1).replace(year=1970), None, None)]
    assert sorted(project.sql(query)) == rows
    assert project.sql("select distinct lower(typeof(points)) from $sat_client") == [("bigint",)]
    if project.engine.name != "duckdb":
        return
    table["satellites"]["client"] |= {"columns": {"full name": "name"}, "retired_columns": {"points": "bigint"}}
    project.define(model)
    project.dbt("run", vault_reread=True)
    assert sorted(project.sql(query)) == rows
    table["retired"] = True
    project.define(model)
    project.sql("drop table $customers")
    project.dbt("build", "--full-refresh")
    assert sorted(project.sql(query)) == rows


@pytest.mark.engines("duckdb")
def test_ghosts_can_be_switched_off(project):
    shop.loaded(project, 1, 2, model_=shop.model() | {"settings": {"ghosts": {"enabled": False}}})
    project.dbt("test")
    assert "SYSTEM" not in str(project.contents(*shop.TABLES))
    assert project.sql("select count(*) from $pit_customer where sat_customer_hk is null") == [(4,)]  # C4


@pytest.mark.engines("duckdb")
def test_a_second_project_reads_the_exported_sources(new_project):
    vault, reader = new_project(), new_project()
    layers = {"stage": "bronze", "raw": "silver", "business": "gold"}
    schemas = {layer: f"{vault.schema}_{name}" for layer, name in layers.items()}
    shop.loaded(vault, 1, model_=shop.model() | {"settings": {"result_views": True, "schemas": layers}})
    (reader.folder / "models").mkdir()
    vault.cli("export", str(vault.folder), "--output", str(reader.folder / "models" / "vault.yml"), "--name", "dv")
    sources = {
        s["name"]: [t["name"] for t in s["tables"]]
        for s in read_yaml(reader.folder / "models" / "vault.yml")["sources"]
    }
    assert sources[f"dv_{schemas['business']}"] == ["v_pit_customer"]
    assert "hub_customer" not in sources[f"dv_{schemas['raw']}"]
    (reader.folder / "models" / "names.sql").write_text(
        f"select customer_no, name from {{{{ source('dv_{schemas['raw']}', 'v_hub_customer') }}}}"
        f" join {{{{ source('dv_{schemas['raw']}', 'sat_customer_current') }}}} using (customer_hk)"
    )
    reader.dbt("run", "--warn-error")
    assert sorted(reader.sql("select * from $names")) == [("C1", "Ann"), ("C2", "Bob")]
    vault.dbt("parse", "--write-json")
    nodes = json.loads((vault.folder / "target" / "manifest.json").read_text())["nodes"].values()
    public = {node["name"] for node in nodes if node.get("access") == "public"}
    assert public == {name for names in sources.values() for name in names}


@pytest.mark.engines("duckdb", "spark")
def test_a_filter_on_the_key_reaches_the_scan_below_the_window(project):
    model = {
        "hubs": {"customer": {"key": "customer_no", "views": ["history"]}},
        "sources": {"crm": shop.model()["sources"]["crm"]},
    }
    model["sources"]["crm"]["tables"]["customers"]["satellites"]["customer"]["views"] = ["current", "history"]
    model["settings"] = {"hashing": {"storage": "text"}}
    project.define(model)
    shop.deliver(project, 1, only="customers")
    project.dbt("run")
    ((key,),) = project.sql("select customer_hk from $hub_customer where customer_no = 'C1'")
    for view in ("sat_customer_current", "sat_customer_history", "hub_customer_history"):
        query = f"select * from ${view} where customer_hk = '{key}'"
        if project.engine.name == "duckdb":
            scans = re.findall(
                r'"Table": "[^"]*sat_customer[^{}]*', project.sql(f"explain (format json) {query}")[0][1]
            )
        else:
            scans = re.findall(r"FileScan .*sat_customer.*", project.sql(f"explain {query}")[0][0])
        assert scans and all(key[:12] in scan for scan in scans), view


@pytest.mark.engines("duckdb")
def test_dbt_has_no_deprecation_for_a_databricks_target(new_project):
    project = new_project("wholesale")
    project.cli("generate", str(project.folder))
    profile = json.loads((project.folder / "profiles.yml").read_text())
    unused = {"type": "databricks", "host": "127.0.0.1", "http_path": "/unused", "token": "unused", "schema": "vault"}
    next(iter(profile.values()))["outputs"]["test"] = unused | {"catalog": "main"}
    (project.folder / "profiles.yml").write_text(json.dumps(profile))
    assert project.dbt("parse", "--warn-error", "--no-partial-parse").warnings == []
