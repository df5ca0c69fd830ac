"""What a dbt team does with any project works with a generated one."""

import json
import re
import shutil
import subprocess
import sys

import pytest

from integration_tests import shop
from integration_tests.harness.project import day
from integration_tests.test_source_changes import define, names

pytestmark = pytest.mark.slow

only_duckdb = pytest.mark.engines("duckdb")
UNIT_TEST = """
unit_tests:
  - name: only_rows_with_a_key_arrive
    model: sat_order
    given:
      - input: ref('stg_erp_orders')
        rows: [{order_key: O9, status: open}, {status: lost}]
      - {input: "ref('hub_order')", rows: []}
    expect: {rows: [{status: EXPECTED, is_deleted: false}]}
"""


def save_state(project):
    project.dbt("parse", "--write-json")
    (project.folder / "state").mkdir(exist_ok=True)
    shutil.copy(project.folder / "target" / "manifest.json", project.folder / "state")
    return ["--state", str(project.folder / "state")]


def modified(project, state):
    return project.dbt(
        "ls", "--select", "state:modified+", *state, "--resource-type", "model", "--output", "name"
    ).listed


def add_target(project, name):
    """Another schema of the same warehouse, which reads the same sources. Returns it."""
    path = project.folder / "profiles.yml"
    profiles = json.loads(path.read_text())
    next(iter(profiles.values()))["outputs"][name] = project.engine.output(f"{project.schema}_{name}")
    path.write_text(json.dumps(profiles))
    return f"{project.schema}_{name}"


@only_duckdb
def test_a_unit_test_of_a_satellite_passes_and_fails_as_it_should(project):
    shop.loaded(project, 1)
    for expected, status in (("open", "pass"), ("lost", "fail")):
        (project.folder / "models" / "own.yml").write_text(UNIT_TEST.replace("EXPECTED", expected))
        statuses = project.dbt("test", "--select", "test_type:unit", may_fail=True).statuses
        assert [found for name, found in statuses.items() if not name.startswith("keys_of")] == [status]


@only_duckdb
def test_modified_selects_what_changed_and_all_that_a_hash_macro_reaches(project):
    model = project.define(shop.model())
    state = save_state(project)
    macros = {path: path.read_text() for path in (project.folder / "macros").rglob("*.sql")}
    model["hubs"]["page"] = {"key": "url"}
    model["sources"]["web"] = {"tables": {"visits": {"columns": {"url": "string"}, "keys": {"page": "url"}}}}
    model["sources"]["erp"]["tables"]["orders"]["satellites"]["order"]["columns"].append("customer_no")
    project.define(model)
    assert modified(project, state) == {"stg_web_visits", "hub_page", "sat_order"}
    assert macros == {path: path.read_text() for path in macros}

    state = save_state(project)
    (path,) = (project.folder / "macros").rglob("hashing.sql")
    path.write_text(path.read_text().replace("{% set pieces, present", "{# edited #}{% set pieces, present"))
    assert modified(project, state) >= {"sat_order", "sat_customer", "sat_buyer_effectivity", "pit_customer"}
    path.write_text(path.read_text().replace("{% set hex =", "{# edited #}{% set hex ="))
    assert modified(project, state) >= {"stg_erp_orders", *shop.TABLES}


@only_duckdb
def test_slim_ci_builds_only_what_changed_in_an_empty_schema(project):
    model = shop.model()
    model["links"]["buyer"]["effectivity"] = True
    shop.loaded(project, 1, 2, model_=model)
    state, before = save_state(project), project.contents("vault_ledger", *shop.TABLES)
    model["sources"]["erp"]["tables"]["orders"]["satellites"]["order"]["columns"].append("customer_no")
    model["sources"]["crm"]["tables"]["customers"]["satellites"]["customer"]["columns"] = ["name"]
    project.define(model)
    ci = add_target(project, "ci")
    build = ["build", "--select", "state:modified+", "sat_buyer_effectivity", "--defer", *state, "--target", "ci"]
    project.dbt(*build)
    assert project.sql(f"select customer_no from {ci}.sat_order where status = 'paid'") == [("C2",)]
    for table in ("pit_customer", "sat_buyer_effectivity"):
        assert sorted(project.sql(f"select * from {ci}.{table}"), key=repr) == before[table]
    again = project.dbt(*build).messages
    assert {again[name] for name in ("sat_order", "sat_customer", "sat_buyer_effectivity")} == {"nothing new"}
    assert project.contents(*before) == before


@only_duckdb
def test_a_clone_goes_on_by_itself_with_the_history_that_the_source_has_lost(project, new_project):
    model = shop.model()
    model["sources"]["erp"]["tables"]["orders"]["stage"] = "cached"
    shop.loaded(project, 1, 2, model_=model)
    state, before = save_state(project), project.contents("vault_ledger", "stg_erp_orders", *shop.TABLES)
    dev = add_target(project, "dev")
    project.dbt("clone", *state, "--target", "dev")
    project.sql("delete from $orders; delete from $customers")
    shop.deliver(project, 3)
    project.dbt("build", "--target", "dev")
    assert project.contents(*before) == before
    project.schema = dev
    assert project.contents(*shop.TABLES) == shop.loaded(new_project(), 1, 2, 3).contents(*shop.TABLES)


@only_duckdb
def test_a_clone_knows_who_was_erased(project):
    define(project)
    project.deliver("people", [["A", day(1), "Ann"], ["B", day(1), "Bob"]])
    project.dbt("run")
    project.cli("erase", "person", "A", "--yes", "--project-dir", str(project.folder))
    state, dev = save_state(project), add_target(project, "dev")
    project.dbt("clone", *state, "--target", "dev")
    project.deliver("people", [["A", day(2), "Anna"], ["B", day(2), "Bobby"]])
    project.dbt("run", "--target", "dev", "--select", "+sat_person")
    project.schema = dev
    assert names(project) == ["Bob", "Bobby"]


@only_duckdb
def test_the_project_works_as_a_package_of_another(project, new_project):
    project.define(shop.model())
    shop.deliver(project, 1, 2)
    package, project.folder = project.folder, project.folder.with_name(project.folder.name + "_reports")
    (project.folder / "models").mkdir(parents=True)
    (profile,) = json.loads(shutil.copyfile(package / "profiles.yml", project.folder / "profiles.yml").read_text())
    settings = {"name": "reports", "profile": profile, "flags": {"send_anonymous_usage_stats": False}}
    (project.folder / "dbt_project.yml").write_text(json.dumps(settings))
    shutil.copytree(package, project.folder / "dbt_packages" / profile)  # what `dbt deps` does
    (project.folder / "packages.yml").write_text(json.dumps({"packages": [{"local": str(package)}]}))
    (project.folder / "models" / "names.sql").write_text("select name from {{ ref('sat_customer_current') }}")
    project.dbt("build")
    assert sorted(project.sql("select * from $names")) == [("Anne",), ("Cy",)]
    assert {project.dbt("run").messages[name] for name in shop.TABLES[:2]} == {"nothing new"}
    assert "The vault agrees with its sources." in project.dbt("run-operation", f"{profile}.vault_audit").printed


@only_duckdb
@pytest.mark.parametrize("stage", ["virtual", "cached"])
def test_a_stage_reads_an_ephemeral_model_also_after_it_got_a_key(project, stage):
    boats = {"ref": "prepared", "stage": stage, "loaded_at": "seen", "keys": {"boat": "id"}}
    boats["columns"] = {"id": "string", "port": "string", "seen": "timestamp"}
    model = {"hubs": {"boat": {"key": "id"}}, "sources": {"erp": {"tables": {"boats": boats}}}}
    project.define(model)
    rows = "select 'B1' as id, 'Kiel' as port, timestamp '2026-01-01' as seen"
    (project.folder / "models" / "prepared.sql").write_text("{{ config(materialized='ephemeral') }} " + rows)
    project.dbt("run")
    model["hubs"]["port"], boats["keys"]["port"] = {"key": "name"}, "port"
    project.define(model)
    project.dbt("run")
    assert project.sql("select id, name from $hub_boat, $hub_port where id > '' and name > ''") == [("B1", "KIEL")]


@only_duckdb
def test_a_team_can_override_a_step(project):
    project.define(shop.model())
    (project.folder / "macros" / "house.sql").write_text(
        "{% macro duckdb__vault_step_kept(table, load, rows) %}"
        "accepted as (select * from {{ rows }} where not {{ table.is_deleted }}),"
        "{{ default__vault_step_kept(table, load, 'accepted') }}{% endmacro %}"
    )
    shop.deliver(project, 1, 2)
    project.dbt("run")
    assert project.sql("select count(*), count_if(is_deleted) from $sat_customer") == [(5, 0)]


@only_duckdb
@pytest.mark.parametrize("is_emptied", ["true", "vault_clock() % 7 == 0"])
def test_emptying_what_the_models_share_changes_no_row(project, new_project, is_emptied):
    project.define(shop.model())
    (path,) = (project.folder / "macros").rglob("context.sql")
    start = "{% macro vault_cache(page) %}"
    emptying = "{% do graph.pop('vaultdbt ' ~ vault_package() ~ ' ' ~ invocation_id, none) if " + is_emptied + " %}"
    path.write_text(path.read_text().replace(start, start + emptying))
    orderly = new_project()
    orderly.define(shop.model())
    for number in (1, 3, 2):
        for one in (project, orderly):
            shop.deliver(one, number)
            one.dbt("run")
        assert project.contents(*shop.TABLES) == orderly.contents(*shop.TABLES)


@pytest.mark.engines("spark")
def test_a_view_is_replaced_only_when_its_definition_or_its_source_changes(project):
    orders = {"loaded_at": "seen", "columns": {"no": "int", "seen": "timestamp"}, "keys": {"order": "no"}}
    project.define({"hubs": {"order": {"key": "no"}}, "sources": {"erp": {"tables": {"orders": orders}}}})
    replaced = []
    for statement in ("select 1", "select 1", "create or replace table $orders (no string, seen timestamp)"):
        project.sql(statement)
        replaced.append(project.dbt("run", "--select", "stg_erp_orders").messages["stg_erp_orders"] != "unchanged")
    assert replaced == [True, False, True]


@pytest.fixture(scope="module")
def example(new_project):
    project = new_project("wholesale")
    project.cli("generate", str(project.folder))
    project.dbt("build", until="2026-03-02")
    project.sql(
        "insert into $erp_customers select * replace (timestamp '2026-02-01' as delivered_at) from $erp_customers limit 9"
    )
    project.dbt("run")
    return project


def files(project, *folders):
    return sorted(path for folder in folders for path in (project.folder / folder).rglob("*.sql") if path.is_file())


@only_duckdb
def test_each_raw_model_is_a_short_plain_select_that_runs_by_hand(example):
    assert (
        len(models := files(example, "models/vault/raw/hubs", "models/vault/raw/links", "models/vault/raw/satellites"))
        == 10
    )
    for path in models:
        assert len(path.read_text().splitlines()) <= 40 and "{%" not in path.read_text()
        (compiled,) = (example.folder / "target" / "compiled").rglob(path.name)
        assert example.engine.rows(compiled.read_text())


@only_duckdb
def test_the_sql_that_a_load_sends_has_no_filler(example):
    sent = [path.read_text() for path in files(example, "target/run") if "/models/vault/raw/" in path.as_posix()]
    assert any(sql.startswith("merge into") for sql in sent)
    for sql in sent:
        assert not re.search(r"null,\s*null| as \(\s*select \* from \w+\s*\)", sql)
        for order in re.findall(r"order by ([^()]*)", sql):
            columns = [item.split()[0] for item in order.split(",")]
            assert len(columns) == len(set(columns)), order


@only_duckdb
def test_sqlfluff_passes_on_the_compiled_example(example, request):
    example.dbt("compile")
    config = request.config.rootpath / ".sqlfluff"
    compiled = [str(path) for path in files(example, "target/compiled") if "/models/vault/" in path.as_posix()]
    compiled = [path for path in compiled if ".yml" not in path and "keys_of" not in path]
    linted = subprocess.run(
        [sys.executable, "-m", "sqlfluff", "lint", "--config", config, *compiled], capture_output=True, text=True
    )
    assert len(compiled) == 31 and linted.returncode == 0, linted.stdout
