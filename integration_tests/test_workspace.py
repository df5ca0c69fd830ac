"""What a Databricks workspace does beside a load: masks, policies, background optimization, and its connector."""

import re
import time
from concurrent.futures import ThreadPoolExecutor
from functools import wraps
from unittest import mock

import pytest
from dbt.adapters.base import BaseAdapter

from integration_tests.harness.project import day, read_yaml
from integration_tests.test_doctor import doctor, said

pytestmark = pytest.mark.engines("spark")

MODEL = """
hubs: {person: {key: person_no}}
sources: {crm: {tables: {people: {
  loaded_at: loaded, columns: {person_no: string, loaded: timestamp, name: string}, keys: {person: person_no},
  satellites: {person: {parent: person, columns: [name]}}}}}}
"""


def alter(project, table, change):
    project.sql(f"alter table `spark_catalog`.`{project.schema}`.`{table}` {change}")


def names(project):
    return sorted(name for (name,) in project.sql("select name from $sat_person where name is not null"))


def test_nothing_is_loaded_through_a_mask_or_row_filter_until_the_loader_is_exempt(project):
    def failures(*selection):
        return project.dbt("run", *selection, may_fail=True).failures

    model = project.define(MODEL, physical={"people": {"salary": "int"}})
    source = model["sources"]["crm"]
    project.deliver("people", [["P1", day(1), "Ann"]])
    alter(project, "people", "alter column `salary` set mask hr.masks.hide")  # which the model does not read
    project.dbt("run")

    project.deliver("people", [["P2", day(2), "Bo"]])
    alter(project, "people", "alter column `name` set mask hr.masks.hide")
    refusal = f"crm.people would be read through the mask hr.masks.hide on spark_catalog.{project.schema}.people.name."
    assert refusal in failures()["stg_crm_people"]
    assert refusal in failures("--select", "sat_person")["sat_person"]
    assert said(doctor(project)[0], f"failure masks {refusal}.*loader_is_exempt")

    # Also behind a dbt view, and for a loader that is not among the exempt.
    alter(project, "people", "alter column `name` drop mask")
    alter(project, "people", "set row filter hr.filters.region on (name)")
    (project.folder / "models" / "shown.sql").write_text("select * from {{ source('crm', 'people') }}")
    source["tables"]["shown"] = {"ref": "shown", "columns": {"person_no": "string"}, "keys": {"person": "person_no"}}
    source["loader_is_exempt"] = ["someone else"]
    project.define(model)
    stopped = failures()
    assert all("the row filter hr.filters.region" in stopped[f"stg_crm_{name}"] for name in ("people", "shown"))

    source["loader_is_exempt"] += project.sql("select upper(current_user())")[0]
    project.define(model)
    alter(project, "sat_person", "set row filter hr.filters.region on (name)")
    assert re.search("sat_person would be read through the row filter.* in the settings", failures()["sat_person"])
    assert names(project) == ["Ann"]
    project.define(model | {"settings": {"loader_is_exempt": True}})
    project.dbt("run", "--select", "sat_person")
    assert names(project) == ["Ann", "Bo"]


def test_a_column_is_not_given_a_mask_beside_a_policy(project):
    model, unity = read_yaml(MODEL), project.engine.wire.unity
    model["sources"]["crm"]["tables"]["people"]["satellites"]["person"]["personal"] = True
    personal_data = {"tags": {"class.name": ""}, "masks": {"string": project.table("hide")}}
    project.sql("create function $hide(name string) returns string return name")
    project.define(model | {"settings": {"personal_data": personal_data}})
    project.deliver("people", [["P1", day(1), "Ann"]])
    with mock.patch.dict(unity.policies, {project.schema: [("by_class", "COLUMN_MASK"), ("readers", "GRANT")]}):
        assert "under the policy by_class." in project.dbt("run", may_fail=True).failures["sat_person"]
        assert not [place for place in unity.protections if place[0] == project.schema] and not names(project)
        project.dbt("run", vault_accept_policies=True)
        assert names(project) == ["Ann"]
        assert any("'class.name' = ''" in sql for sql, _ in project.engine.wire.log)
        with mock.patch.dict(
            unity.refusals, {"`sat_person` limit 0": "[COLUMN_MASKS_FEATURE_NOT_SUPPORTED.MULTIPLE_MASKS]"}
        ):
            lines, _ = doctor(project)
    assert said(lines, "failure masks sat_person .*`sat_person` alter column `name` drop mask"), lines
    assert said(lines, "warning masks The policy by_class may mask or filter .*people")


def test_a_load_outlasts_an_optimize_and_automatic_clustering(project):
    model, wire = read_yaml(MODEL), project.engine.wire
    model["hubs"]["person"]["config"] = {"zorder": "person_no"}
    project.define(model)
    project.deliver("people", [["P1", day(1), "Ann"]])
    project.dbt("run")
    project.sql("alter table $hub_person cluster by (load_date)")
    project.deliver("people", [["P1", day(2), "Anne"], ["P2", day(2), "Bo"]])
    wire.log.clear()
    with mock.patch.object(wire.unity, "optimized_schemas", (project.schema,)):
        assert any("its zorder was left out" in line for line in project.dbt("run").printed)
    assert names(project) == ["Ann", "Anne", "Bo"]

    # The same script, around an insert that is slow enough for an OPTIMIZE to take its files away.
    (written,) = (project.folder / "target" / "run").rglob("sat_person.sql")
    (script,) = [sql for sql, _ in wire.log if sql.startswith("begin") and written.read_text() in sql]
    table = project.table("busy")
    project.sql("create table $busy (attempt string)")
    for pause in (2, 10, 40):  # longer if the machine is too busy for them to overlap
        for attempt in ("waits", "other"):
            project.sql(f"insert into $busy values ('{attempt} {pause}')")
        sleep = f"reflect('java.lang.Thread', 'sleep', {pause}000L) is not null"
        slow = f"insert into {table} select 'first' from {table} where if(attempt = 'waits {pause}', {sleep}, false)"
        retry = f"insert into {table} values ('again')"
        with ThreadPoolExecutor(1) as pool:
            sent = pool.submit(project.engine.run, script.replace(written.read_text(), "{}").format(retry, slow))
            time.sleep(pause / 4)
            project.sql("optimize $busy")
            sent.result()
        if project.sql("select * from $busy where attempt = 'again'"):
            return
    pytest.fail("the handler never ran")


def test_arrays_keep_their_nulls_and_digits(project):
    project.define({"sources": {}})
    query = "select array(9007199254740993, null) as numbers, array(unhex('0a')) as keys"
    result = project.cli("query", "--project-dir", str(project.folder), query)
    assert re.split(r"\s{2,}", result.stdout.splitlines()[2]) == ["[9007199254740993, None]", "['0a']"]


@pytest.mark.engines("duckdb", "spark")
def test_no_statement_grows_beyond_its_bound(project):
    """With a smaller bound than the real one, which the ledger's entries exceed alone and together."""
    model, count = read_yaml(MODEL), 150
    model["sources"]["crm"]["tables"]["people"]["delivery"] = "snapshot"
    pit = {"anchor": "person", "every": "hour", "keep": "all", "start": day(1), "end": day(45)}
    project.define(model | {"pits": {"person": pit}})
    macros = project.folder / "macros" / "vaultdbt" / "sql" / "long_statements.sql"
    macros.write_text(macros.read_text().replace("return(1000000)", "return(2000)"))
    project.deliver("people", [["P1", day(1, hours=n), f"name {n // 50}"] for n in range(count)])
    sent, execute = [], BaseAdapter.execute

    @wraps(execute)
    def noted(adapter, sql, *arguments, **options):
        sent.append(sql)
        return execute(adapter, sql, *arguments, **options)

    with mock.patch.object(BaseAdapter, "execute", noted):
        project.dbt("run")
    if project.engine.name == "spark":
        assert max(len(sql) for sql in sent if re.search(r"insert into \S+vault_ledger|vault_piece", sql)) < 3000
    assert max(len(sql) for sql in sent if re.search(r"insert into \S+vault_rows_read", sql)) < 2000 + 20 * count
    assert max(len(sql) for sql in sent if "pit_events" in sql) < 4000 + 20 * 44 * 24
    assert project.sql("select count(*), min(snapshot_date), max(snapshot_date) from $pit_person") == [
        (44 * 24 + 1, day(1), day(45))
    ]
    assert project.dbt("run").messages["sat_person"] == "nothing new"
    project.sql("update $people set name = 'mended' where name = 'name 1'")
    project.dbt("run", vault_accept_corrections=True)
    assert names(project) == ["mended", "name 0", "name 2"]
