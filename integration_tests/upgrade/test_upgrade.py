"""A project and a vault that the first release made go on after `vaultdbt generate`."""

import json
import shutil
from pathlib import Path

import pytest

from integration_tests import shop
from integration_tests.harness.engines import DuckDb
from integration_tests.harness.project import Project, day

SAMPLE = Path(__file__).parent / "c4270a3.zip"
OF_THE_LOADS = ("vault_ledger", "vault_rows_read", "vault_withdrawn_rows")


def model_of(folder):
    return json.loads((folder / "vault" / "model.yml").read_text())


def opened(engine, folder, schema):
    """The sample's project, in place of a new one."""
    project = Project(engine, folder / "new" / "shop")
    shutil.copy(project.folder / "profiles.yml", folder / "shop")
    project.folder = folder / "shop"
    if schema:
        profiles = project.folder / "profiles.yml"
        profiles.write_text(profiles.read_text().replace(project.schema, schema))
        project.schema = schema
    return project


@pytest.fixture
def old(engine, tmp_path):
    shutil.unpack_archive(SAMPLE, tmp_path)
    return opened(DuckDb(tmp_path, engine.program), tmp_path, model_of(tmp_path / "shop")["sources"]["hr"]["schema"])


def stored(project):
    tables = project.sql(f"select table_name from duckdb_tables() where schema_name = '{project.schema}'")
    return project.contents(*(name for (name,) in tables if name not in OF_THE_LOADS))


def states(project):
    latest = "row_number() over (partition by table_name order by version desc) = 1"
    return {
        n: json.loads(state)
        for n, state in project.sql(f"select table_name, state from $vault_ledger qualify {latest}")
    }


def writes(project):
    """Any load of a table from its sources adds a note here, also one that finds no new row."""
    return {name: state["writes"] for name, state in states(project).items() if "writes" in state and "feeds" in state}


@pytest.mark.engines("duckdb")
def test_no_row_changes_and_what_the_ledger_knew_still_holds(old):
    before = stored(old)
    assert old.cli("plan", str(old.folder)).output == "Nothing changes for stored data.\n"
    old.cli("generate", str(old.folder))
    assert not (old.folder / "macros" / "vaultdbt" / "load").exists()
    assert {row["state"] for row in json.loads(old.cli("status", str(old.folder), "--json").output)} == {"up to date"}
    written = writes(old)
    old.dbt("build")
    assert stored(old) == before and writes(old) == written and len(written) == 15
    assert {state["format"] for state in states(old).values()} == {2}
    assert sum(bool(state.get("hashing")) for state in states(old).values()) == 3

    # The added column, the erasure and the hashes of cached and quarantined rows outlast a full re-read.
    old.dbt("run", vault_reread=True)
    assert stored(old) == before
    old.sql("insert into $people values ('A', '2026-01-04', null, 'Ann', '31', null)")
    old.sql("insert into $orders values ('O1', '2026-01-02 12:00', 'C2', 'late')")
    assert "later deliveries are gone" in old.dbt("run", may_fail=True).failures["sat_order"]
    assert old.sql("select name from $sat_person where age = 31") == [(None,)]


@pytest.mark.engines("duckdb")
def test_edits_that_come_with_the_upgrade_take_effect(old):
    model = model_of(old.folder)
    model["sources"]["hr"]["tables"]["phones"]["keys"]["manager"] = "payer_no"
    model["settings"] = {"ghosts": {"values": {"sat_order.status": "none"}}}
    (old.folder / "vault" / "model.yml").write_text(json.dumps(model))
    old.cli("generate", str(old.folder))
    old.dbt("build")
    assert old.sql("select load_date from $hub_person where person_no = 'P'") == [(day(1),)]
    assert old.sql("select status from $sat_order where record_source = 'SYSTEM'") == [("none",)]


@pytest.mark.engines("spark")
def test_a_vault_that_the_old_macros_load_on_delta_goes_on(engine, tmp_path):
    shutil.unpack_archive(SAMPLE, tmp_path)
    project = opened(engine, tmp_path, None)
    model = model_of(project.folder)
    project.provide(model)
    shop.deliver(project, 1, 2)
    project.sql("insert into $grades values ('G1', 'Cook')")
    tables = ["hub_customer", "sat_customer", "pit_customer", "stg_hr_grades"]
    run = ["run", "--select", "+pit_customer", "stg_hr_grades"]
    schemas = {f"{source}_schema": project.schema for source in model["sources"]}
    project.dbt(*run, **schemas)
    before, written = project.contents(*tables), writes(project)
    project.cli("generate", str(project.folder))
    project.dbt(*run, **schemas)
    assert writes(project) == written and len(written) == 3
    assert project.contents(*tables) == before and all(before.values())
