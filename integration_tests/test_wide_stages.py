"""A stage asks for the types of its source, and leaves out the conversions that it does not need."""

import pytest

from integration_tests.harness.project import day

NUMBERS = {f"n{number}": "int" for number in range(20)}
ROW = ["A", day(1), "7", *range(1, 20)]


def define(project, **options):
    table = {
        "loaded_at": "loaded",
        "columns": {"code": "string", "loaded": "timestamp", **NUMBERS, "tags": "array<int>"},
        "keys": {"thing": "code"},
        "satellites": {"thing": {"parent": "thing", "columns": [*NUMBERS, "tags"]}},
        "where": "code <> 'Z' -- a comment",
    }
    model = {"hubs": {"thing": {"key": "code"}}, "sources": {"erp": {"tables": {"things": table | options}}}}
    return project.define(
        model, physical={"things": {"n0": "string", "tags": {"duckdb": "int[]", "databricks": "array<int>"}}}
    )


def stored(project):
    return project.sql("select n0, n1, n19 from $sat_thing where record_source = 'erp.things' order by load_date")


def test_only_columns_of_another_type_are_converted_and_a_changed_type_is_never_read_blindly(project):
    define(project)
    project.deliver("things", [ROW])
    project.dbt("run")
    (compiled,) = (project.folder / "target" / "compiled").rglob("stg_erp_things.sql")
    assert "column n0 does not fit" in compiled.read_text() and "column n1 does not fit" not in compiled.read_text()

    columns = ", ".join(f"{'1.5' if name == 'n1' else name} as {name}" for name in NUMBERS)
    project.sql(
        f"create table $changed as select code, loaded + interval 1 day as loaded, {columns}, tags from $things"
    )
    project.sql("create or replace table $things as select * from $changed")
    failures = project.dbt("run", "--select", "sat_thing", may_fail=True).failures
    assert "The type of column n1 has changed. Run stg_erp_things again." in failures["sat_thing"]
    assert "the value '1.5' of column n1 does not fit int" in project.dbt("run", may_fail=True).failures["sat_thing"]
    assert stored(project) == [(7, 1, 19)]


def test_a_bad_value_is_quarantined(project):
    define(project, on_bad_rows="quarantine")
    project.deliver("things", [ROW, ["B", day(1), "seven"]])
    project.dbt("run")
    assert stored(project) == [(7, 1, 19)]
    assert project.sql("select reason from $err_erp_things") == [("the value 'seven' of column n0 does not fit int.",)]


@pytest.mark.engines("duckdb")
@pytest.mark.parametrize("maker", ["hook", "ephemeral model"])
def test_a_source_that_cannot_be_asked_yet_loads(project, maker):
    define(project)
    project.deliver("things", [ROW])
    rows = f"select * from {project.table('things')}"
    if maker == "hook":
        define(project, identifier="made", config={"pre_hook": f"create table {project.table('made')} as {rows}"})
    else:
        (project.folder / "models" / "made.sql").write_text("{{ config(materialized='ephemeral') }} " + rows)
        define(project, ref="made")
    project.dbt("run")
    assert stored(project) == [(7, 1, 19)]


@pytest.mark.engines("spark")
def test_spark_can_plan_a_wide_satellite_with_renamed_columns(project):
    """Spark's optimiser can take twice as long for each column, and then never ends."""
    payload = {f"c{n}": "int" for n in range(60)}
    satellites = {
        "same": {"parent": "thing", "columns": list(payload)},
        "renamed": {"parent": "thing", "columns": {f"other_{name}": name for name in payload}},
    }
    table = {"loaded_at": "loaded", "delivery": "snapshot", "keys": {"thing": "code"}, "satellites": satellites}
    table["columns"] = {"code": "string", "loaded": "timestamp", **payload}
    project.define({"hubs": {"thing": {"key": "code"}}, "sources": {"erp": {"tables": {"things": table}}}})
    for number in (2, 1):
        project.deliver("things", [["A", day(number), number]])
        project.dbt("run")
    assert sorted(
        project.sql("select c0, other_c0 from $sat_same join $sat_renamed using (load_date) where c0 > 0")
    ) == [(1, 1), (2, 2)]
