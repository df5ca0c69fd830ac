"""`vaultdbt doctor`, and what loads and `status` say of a source that no longer fits the model."""

import json
import re
from unittest import mock

import pytest

from integration_tests.harness.project import day
from vaultdbt.doctor import trial

pytestmark = [pytest.mark.engines("duckdb", "spark"), pytest.mark.slow]

MODEL = """
hubs: {customer: {key: no}}
sources:
  erp:
    tables:
      renamed:
        loaded_at: loaded
        where: name <> 'test'
        columns: {no: string, loaded: timestamp, name: string}
        keys: {customer: no}
        satellites: {customer: {parent: customer, columns: [name]}}
      gone: {loaded_at: loaded, columns: {no: string, loaded: timestamp}, keys: {customer: no}}
      retyped: {loaded_at: loaded, columns: {no: string, loaded: timestamp, points: int}, keys: {customer: no}}
      Sound: {loaded_at: loaded, columns: {no: string, loaded: timestamp, Total: "decimal(9,2)"}, keys: {customer: no}}
      queried:
        loaded_at: loaded
        sql: select no, loaded from {{ source('erp', 'Sound') }} -- as it is
        columns: {no: string, loaded: timestamp}
        keys: {customer: no}
"""
SMALL = (
    "{hubs: {customer: {key: no}}, sources: {erp: {tables: {people: {columns: {no: string}, keys: {customer: no}}}}}}"
)


def doctor(project, *options):
    """The findings as lines, and whether it passed."""
    result = project.cli("doctor", str(project.folder), "--json", *options, may_fail=True)
    report = json.loads(result.stdout)
    assert report["healthy"] == (result.exit_code == 0)
    return [" ".join(finding.values()).strip() for finding in report["findings"]], report["healthy"]


def said(lines, pattern):
    return any(re.match(pattern, line) for line in lines)


def schemas(project):
    query = "show schemas" if project.engine.name == "spark" else "select schema_name from information_schema.schemata"
    return {name for (name,) in project.sql(query) if not name.startswith("vaultdbt_test_")}


def test_each_way_in_which_a_source_can_drift_is_named(project):
    model = project.define(MODEL)
    project.deliver("renamed", [["C1", day(1), "Ann"]])
    project.dbt("run")
    project.sql("alter table $renamed rename column name to full_name")
    project.sql("create table $gone_2026 as select * from $gone")
    project.sql("drop table $gone")
    project.sql("create or replace table $retyped as select no, loaded, 1.5 as points, 'x' as extra from $renamed")

    lines, is_healthy = doctor(project)
    renamed = "erp.renamed has no column name. Did you mean 'full_name'?"
    gone = f"{project.schema}.gone, which does not exist or is hidden from you. Did you mean 'gone_2026'?"
    assert not is_healthy and [line.split()[0] for line in lines if " sources " in line[:17]] == [
        *("failure", "failure", "warning", "note", "ok")
    ], lines
    for words in (renamed, gone, "points is decimal(2,1), not int", "model lacks: extra", ": erp.Sound, erp.queried."):
        assert words in "\n".join(lines)

    status = json.loads(project.cli("status", str(project.folder), "--json").stdout)
    problems = {row["feed"]: row["problem"] for row in status if row["state"] == "source broken"}
    assert problems.keys() == {"erp.renamed", "erp.gone", "erp.retyped"}
    assert renamed in problems["erp.renamed"] and "erp.retyped cannot be read" in problems["erp.retyped"]
    assert {row["feed"] for row in status if row["state"] == "up to date"} == {"erp.Sound", "erp.queried"}

    assert renamed in project.dbt("run", "--select", "sat_customer", may_fail=True).failures["sat_customer"]
    failures = project.dbt("run", may_fail=True).failures
    assert renamed in failures["stg_erp_renamed"] and gone in failures["stg_erp_gone"]
    if project.engine.name == "spark":
        return

    # The advice leads on, with the history whole.
    tables = model["sources"]["erp"]["tables"]
    tables["renamed"] |= {
        "where": "full_name <> 'test'",
        "columns": {"no": "string", "loaded": "timestamp", "full_name": "string"},
    }
    tables["renamed"]["satellites"]["customer"]["columns"] = {"name": "full_name"}
    project.source_columns["renamed"] = tables["renamed"]["columns"]
    project.sql("alter table $gone_2026 rename to gone")
    project.define(model)
    project.deliver("renamed", [["C1", day(2), "Anne"]])
    project.dbt("run", vault_accept_gaps="erp.renamed")  # old rows cannot be compared under the new name
    assert project.sql("select name from $sat_customer where name > '' order by load_date") == [("Ann",), ("Anne",)]


def test_the_trial_passes_and_leaves_nothing_behind(project):
    project.define(SMALL)
    before, unity = schemas(project), getattr(getattr(project.engine, "wire", None), "unity", mock.Mock())
    with mock.patch.object(unity, "optimized_schemas", ("vaultdbt_trial_",)):  # as on most workspaces
        lines, is_healthy = doctor(project, "--trial")
    assert is_healthy and len([line for line in lines if line.split()[1] == "trial"]) == 8, "\n".join(lines)
    assert schemas(project) == before and len(project.sql(f"show tables from {project.schema}")) == 1
    if project.engine.name == "spark":
        assert said(lines, "(ok|note) trial (Of two writers|Two writers stored)")
        assert any(sql.startswith("begin") and "merge into" in sql for sql, _ in project.engine.wire.log)


@pytest.mark.engines("duckdb")
def test_the_trial_finds_a_wrong_hash_and_a_wrong_row(project):
    class Sabotaged(trial.Trial):
        def _write_project(self):
            super()._write_project()
            for name, old, new in (
                ("hashing", "'hex(' ~ value ~ ')'", "'lower(hex(' ~ value ~ '))'"),
                (
                    "run/context",
                    "set sent = ",
                    "set sent = 'select 1' if sql.startswith('merge') and 'sat_order\" as stored\\nusing' in sql else ",
                ),
            ):
                path = self.project / "macros" / "vaultdbt" / f"{name}.sql"
                path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")

    project.define(SMALL)
    before = schemas(project)
    with mock.patch("vaultdbt.doctor.Trial", Sabotaged):
        lines, is_healthy = doctor(project, "--trial")
    assert not is_healthy and schemas(project) == before
    for words in (
        "These samples get a wrong hash: 'blob=00AB'",
        "This does not hold: A late row",
        "This does not hold: A correction",
    ):
        assert said(lines, f"failure trial {words}"), lines


@pytest.mark.engines("duckdb")
def test_a_project_or_target_that_cannot_be_used_is_named(project):
    project.define(SMALL)
    assert said(doctor(project, "--target", "nowhere")[0], "failure project .*does not have a target named 'nowhere'")
    path = project.folder / "profiles.yml"
    path.write_text(path.read_text().replace("warehouse.duckdb", "no/such/folder.duckdb"))
    assert said(doctor(project)[0], "failure connection The target test cannot be reached: .*Check the target's path")
    (project.folder / "vault" / "more.yml").write_text("settings: {result_views: true}")
    output = project.cli("doctor", str(project.folder), may_fail=True).output
    assert " ".join(output.split()) == (
        "failure project The generated files are out of date. Run `vaultdbt generate`. 1 failure, 0 warnings."
    )


@pytest.mark.engines("spark")
def test_missing_rights_are_named_and_no_secret_is(project, monkeypatch):
    project.define(SMALL)
    monkeypatch.setenv("DATABRICKS_CLIENT_SECRET", "very-private")
    unity, denied = project.engine.wire.unity, "PERMISSION_DENIED: ann@example.org with very-private at 127.0.0.1"
    with mock.patch.dict(
        unity.refusals, {"create view": denied, "limit 0": denied, "effective policies on table": denied}
    ):
        lines, is_healthy = doctor(project)
    assert not is_healthy and len(project.sql(f"show tables from {project.schema}")) == 1
    assert said(lines, r"failure rights .*PERMISSION_DENIED: \*\*\* with \*\*\* at \*\*\* .*CREATE TABLE"), lines
    assert said(lines, "failure sources erp.people cannot be read: PERMISSION_DENIED.*SELECT"), lines
    assert said(lines, "warning masks The policies on .*people could not be listed")
    with mock.patch.dict(unity.foreign_tables, {project.schema: ["hub_customer", "unrelated"]}):
        assert said(doctor(project)[0], "warning rights .* someone else owns hub_customer. ")
