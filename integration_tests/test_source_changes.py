"""Sources that change under a run, that are dated by the clock, or that are files. See also cases/corrections.yml."""

import pytest

from integration_tests.harness.dying import dying_when
from integration_tests.harness.project import day, read_yaml

MODEL = """
hubs: {person: {key: code}}
sources: {erp: {tables: {people: {
  loaded_at: loaded, columns: {code: string, loaded: timestamp, name: string}, keys: {person: code},
  satellites: {person: {parent: person, columns: [name], personal: true}}}}}}
"""
only_duckdb = pytest.mark.engines("duckdb")


def define(project, **settings):
    model = read_yaml(MODEL)
    project.provide(model)
    model["sources"]["erp"]["tables"]["people"].update(settings)
    return project.define(model)


def names(project):
    return sorted(name for (name,) in project.sql("select name from $sat_person where name is not null"))


@pytest.mark.engines("duckdb", "spark")
def test_a_source_that_is_emptied_just_as_a_table_reads_it_loses_no_row(project):
    def empties(node, sql):
        if node == "sat_person" and sql.lstrip().startswith("insert into") and "timeline" in sql:
            project.sql("delete from $people")

    define(project)
    project.deliver("people", [["A", day(1), "Ann"]])
    with dying_when(empties):
        failures = project.dbt("run", may_fail=True).failures
    assert "lost rows while it was being loaded" in failures["sat_person"]
    project.deliver("people", [["A", day(1), "Ann"]])
    project.dbt("run")
    assert names(project) == ["Ann"]


@only_duckdb
def test_load_dates_that_move_with_the_clock_are_refused(project):
    define(project, sql=f"select code, name, now() - interval 1 hour as loaded from {project.table('people')}")
    project.deliver("people", [["A", None, "Ann"]])
    assert "erp.people move with the clock" in project.dbt("run", may_fail=True).failures["hub_person"]


@only_duckdb
def test_a_change_that_nothing_has_recorded_stops_and_can_be_accepted(project):
    define(project, append_only=True)
    project.deliver("people", [["A", day(1), "Ann"]])
    project.dbt("run")
    project.sql("update $people set name = 'Anna'")
    assert project.dbt("run").messages["sat_person"] == "nothing new"  # its owner has vouched for it
    failure = project.dbt("run", may_fail=True, vault_reread=True).failures["sat_person"]
    assert '--vars "{vault_accept_corrections: [erp.people], vault_reread: [erp.people]}"' in failure
    project.dbt("run", vault_accept_corrections=["erp.people"], vault_reread=["erp.people"])
    assert names(project) == ["Anna"]


@only_duckdb
def test_without_its_record_of_rows_a_table_stops_at_a_correction(project):
    define(project)
    project.deliver("people", [["A", day(1), "Ann"]])
    project.dbt("run")
    project.sql("drop table $vault_rows_read")
    project.sql("update $people set name = 'Anna'")
    assert "vault_accept_corrections" in project.dbt("run", may_fail=True).failures["sat_person"]
    project.dbt("run", vault_accept_corrections=True)
    project.sql("update $people set name = 'Anne'")
    project.dbt("run")
    assert names(project) == ["Anne"]


@only_duckdb
@pytest.mark.parametrize("stage", ["virtual", "cached"])
def test_a_correction_is_found_in_the_run_that_adds_a_column(project, stage):
    model = define(project, stage=stage)
    project.deliver("people", [["A", day(1), "Ann"], ["B", day(1), "Bob"]])
    project.dbt("run")
    model["sources"]["erp"]["tables"]["people"]["columns"]["size"] = "int"
    project.define(model)
    project.sql("update $people set size = 1, name = replace(name, 'Ann', 'Anna')")
    project.dbt("run", **({"vault_accept_corrections": True} if stage == "cached" else {}))
    assert names(project) == ["Anna", "Bob"]


@pytest.mark.engines("duckdb", "spark")
def test_an_erasure_reaches_withdrawn_rows_also_after_a_rehash(project):
    model = define(project)
    project.deliver("people", [["A", day(1), "Ann"], ["B", day(1), "Bob"]])
    project.dbt("run")
    project.sql("update $people set name = name || ' mended'")
    project.dbt("run")
    project.define(model | {"settings": {"hashing": {"algorithm": "md5"}}}, "--rehash")
    project.cli("rehash", str(project.folder))
    project.cli("erase", "person", "A", "--yes", "--project-dir", str(project.folder))
    kept = [row for (row,) in project.sql("select stored_row from $vault_withdrawn_rows")]
    assert len(kept) == 2 and None in kept and '"Bob"' in next(filter(None, kept))


@only_duckdb
@pytest.mark.parametrize(
    ("files", "complaint"),
    [
        ([""], "is missing or empty"),
        (["People,,\ncode,loaded,name\nA,2026-01-01,Ann\n"], "needs the column code, and the header of"),
        (["code,loaded,name\n", "code,loaded\nA,2026-01-01\n"], "1.csv has only: code, loaded"),
        (["code,loaded,called\nA,2026-01-01,Ann\n", "code,loaded,name\n"], "0.csv has only: code, loaded, called"),
        (["code,loaded\nB,2026-01-01\n", "", "name,code,loaded\nAnn,A,2026-01-02\n"], None),
    ],
)
def test_files_with_another_header_are_named(project, files, complaint):
    define(project, file=str(project.folder / "*.csv"))
    for number, text in enumerate(files):
        (project.folder / f"{number}.csv").write_text(text)
    run = project.dbt("run", may_fail=bool(complaint))
    assert complaint in run.failures["stg_erp_people"] if complaint else names(project) == ["Ann"]
