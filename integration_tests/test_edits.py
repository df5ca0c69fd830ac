"""An edit counts from the next delivery, a backfill applies it to earlier ones, and any run of edits deploys at once."""

import pytest

from integration_tests.harness.project import day, read_yaml
from integration_tests.test_operations import audit, command, only_duckdb

MODEL = """
hubs: {customer: {key: code}}
sources:
  erp:
    tables:
      people:
        loaded_at: loaded
        columns: {code: string, loaded: timestamp, name: string, city: string}
        derived: {shown: {sql: name, type: string}}
        keys: {customer: code}
        satellites: {person: {parent: customer, columns: [shown]}}
"""
MD5 = {"settings": {"hashing": {"algorithm": "md5", "storage": "text"}}}


def start(project, rows, **options):
    """Returns the model, and its one source table."""
    model = read_yaml(MODEL)
    people = model["sources"]["erp"]["tables"]["people"]
    people.update(options)
    project.define(model)
    load(project, rows)
    return model, people


def load(project, rows, **variables):
    project.deliver("people", [[code, day(number), *rest] for code, number, *rest in rows])
    return project.dbt("run", **variables)


def stored(project, columns="shown", satellite="person"):
    joined = f"$sat_{satellite} s join $hub_customer using (customer_hk)"
    return sorted(project.sql(f"select code, day(s.load_date), {columns} from {joined} where code <> ''"))


@pytest.mark.parametrize("options", [{}, {"append_only": True, "deduplicate_by": "city"}, {"stage": "cached"}], ids=str)
def test_old_rows_keep_their_meaning_until_a_backfill(project, options):
    if not options and project.engine.name != "duckdb":
        pytest.skip("the other two send the same statements")
    first = [("A", 1, "Ann", "Bern"), ("A", 3, "Ann", "Bern"), ("B", 3, "Bob", "Chur"), ("C", 1, "Cy", "Sion")]
    model, people = start(project, first, **options)
    people["derived"]["shown"]["sql"] = "upper(name)"
    people["satellites"]["person"]["columns"].append("city")
    project.define(model)
    load(project, [("A", 2, "Anna", "Biel"), ("B", 4, "Bob", "Chur")])
    project.sql("delete from $people where code = 'C'")
    project.dbt("run", vault_reread=True)
    assert stored(project) == [
        *[("A", 1, "Ann"), ("A", 2, "ANNA"), ("A", 3, "Ann")],
        *[("B", 3, "Bob"), ("B", 4, "BOB"), ("C", 1, "Cy")],
    ]
    assert project.engine.name != "duckdb" or audit(project) == {}

    command(project, "backfill", "erp.people", "--from", "2026-01-03", "--yes")
    assert stored(project, "shown, city") == [
        *[("A", 1, "Ann", None), ("A", 2, "ANNA", None), ("A", 3, "ANN", "Bern")],
        *[("B", 3, "BOB", "Chur"), ("C", 1, "Cy", None)],
    ]
    kept = project.sql("select reason, stored_row from $vault_withdrawn_rows where table_name = 'sat_person'")
    assert [reason for reason, _ in kept] == ["backfill"] * 3 and '"Bob"' in str(kept)


def test_an_edited_delete_condition_rewrites_nothing(project):
    model, people = start(project, [("A", 1, "Ann", "x"), ("A", 2, "Ann", "gone")], deleted_when="city = 'gone'")
    people["deleted_when"] = "city = 'x'"
    project.define(model)
    project.dbt("run", "--select", "stg_erp_people")
    assert project.engine.name != "duckdb" or audit(project) == {}
    load(project, [("B", 3, "Bob", "x")], vault_reread=True)
    assert stored(project, "is_deleted") == [("A", 1, False), ("A", 2, True), ("B", 3, True)]
    assert project.engine.name != "duckdb" or audit(project) == {}


def test_renames_and_a_rehash_deploy_at_once_and_a_table_that_missed_it_catches_up(project):
    satellites = {name: {"parent": "customer", "columns": ["shown"]} for name in ("person", "away")}
    model, people = start(project, [("A", 1, "Ann")], satellites=satellites)
    away = satellites.pop("away")
    for former, name in (("person", "second"), ("second", "third")):
        satellites[name] = satellites.pop(former) | {"renamed_from": f"sat_{former}"}
        project.define(model)
    model["hubs"]["customer"]["key"] = "number"
    project.define(model | MD5, "--rehash")
    model["hubs"]["customer"]["key"] = "code"
    project.cli("rehash", str(project.folder))
    project.deliver("people", [["A", day(2), "Anna"]])
    assert "earlier model" in str(project.dbt("run", "--select", "sat_third").warnings)

    satellites["away"] = away
    project.define(model | MD5)
    assert "vault_rehash" in project.dbt("run", may_fail=True).failures["sat_away"]
    project.cli("rehash", str(project.folder))
    project.dbt("run")
    assert (
        stored(project, satellite="third") == stored(project, satellite="away") == [("A", 1, "Ann"), ("A", 2, "Anna")]
    )


def test_without_its_ledger_a_load_stops_at_what_it_cannot_know(project):
    rows = [("A", 1, "Ann"), ("B", 1, "Bob"), ("A", 2, "Ann"), ("B", 2, "Bob"), ("A", 3, "Anna"), ("B", 3, "Bob")]
    model, _ = start(project, rows, delivery="snapshot")
    before = stored(project, "shown, is_deleted")
    project.sql("delete from $people where day(loaded) = 1 or (day(loaded) = 2 and code = 'B')")
    project.sql("drop table $vault_ledger")
    model["hubs"]["customer"]["key"] = "number"
    project.define(model)
    assert "has no column number" in project.dbt("run", may_fail=True).failures["hub_customer"]
    model["hubs"]["customer"]["key"] = "code"
    project.define(model)
    assert "may have been purged" in project.dbt("run", may_fail=True).failures["sat_person"]
    project.sql("delete from $people where day(loaded) = 2")
    project.dbt("run")
    assert stored(project, "shown, is_deleted") == before
    assert "deliveries are gone" in load(project, [("A", 1.5, "Late")], may_fail=True).failures["sat_person"]


@pytest.mark.parametrize("edit", ["removed", "retyped", "undeclared", "dropped"])
def test_a_correction_is_found_in_the_run_that_edits_the_sources_columns(project, edit):
    if edit != "removed" and project.engine.name != "duckdb":
        pytest.skip("the first sends the same statements")
    model, people = start(project, [("A", 1, "Ann", "1"), ("B", 1, "Bob", "2")])
    people["derived"]["shown"]["sql"] = "upper(name)"
    del people["columns"]["name" if edit == "undeclared" else "city"]
    people["columns"] |= {"city": "int"} if edit == "retyped" else {}
    project.define(model)
    project.sql("update $people set name = 'Anna' where code = 'A'")
    if edit == "dropped":
        project.sql("alter table $people drop column city")
        assert "vaultdbt backfill erp.people" in project.dbt("run", may_fail=True).failures["sat_person"]
    else:
        project.dbt("run")
    assert stored(project) == [("A", 1, "Ann" if edit == "dropped" else "ANNA"), ("B", 1, "Bob")]


@only_duckdb
@pytest.mark.parametrize("stage", ["virtual", "cached"])
def test_an_undeclared_column_is_watched_whatever_is_made_of_it(project, stage):
    model, people = start(project, [], stage=stage)
    del people["columns"]["name"]
    project.define(model)
    load(project, [("A", 1, "Ann"), ("B", 1, "Bob")])
    people["derived"]["shown"]["sql"] = "upper(name)"
    project.define(model)
    load(project, [("C", 2, "Cy")])
    project.sql("update $people set name = 'Cyril' where code = 'C'")
    project.dbt("run", vault_reread=True)
    assert stored(project) == [("A", 1, "Ann"), ("B", 1, "Bob"), ("C", 2, "CYRIL")]
    project.sql("update $people set name = 'Anna' where code = 'A'")
    if stage == "cached":  # it has only what the former SQL made of the column
        assert "vaultdbt backfill" in project.dbt("run", may_fail=True).failures["stg_erp_people"]
        command(project, "backfill", "erp.people", "--yes")
    project.dbt("run")
    assert stored(project)[:2] == [("A", 1, "ANNA"), ("B", 1, "BOB" if stage == "cached" else "Bob")]


def test_an_undeclared_column_is_watched_under_sql_that_can_change_by_itself(project):
    model, people = start(project, [])
    del people["columns"]["name"]
    people["derived"]["shown"]["sql"] = "{{ 'name' }} || '{{ var('mark', '!') }}'"
    project.define(model)
    load(project, [("A", 1, "Ann"), ("B", 1, "Bob")])
    project.sql("update $people set name = 'Anna' where code = 'A'")
    project.sql("alter table $people add column mark string")
    project.dbt("run", mark="?")
    assert stored(project)[0] == ("A", 1, "Anna?")
    assert project.sql("select count(*) from $vault_withdrawn_rows") == [(1,)]


def test_an_edited_link_payload_counts_from_the_next_delivery(project):
    model = read_yaml(MODEL) | {"links": {"visit": {"hubs": ["customer", "city"]}}}
    model["hubs"]["city"] = {"key": "city"}
    people = model["sources"]["erp"]["tables"]["people"]
    people.update(keys={"customer": "code", "city": "city"}, links={"visit": {"payload": ["shown"]}}, satellites={})
    project.define(model)
    load(project, [("A", 1, "Ann", "Bern")])
    people["derived"]["shown"]["sql"] = "upper(name)"
    project.define(model)
    load(project, [("B", 1, "Bob", "Bern")])
    payloads = "select shown from $link_visit where day(load_date) = 1 and year(load_date) = 2026 order by 1"
    assert project.sql(payloads) == [("Ann",), ("BOB",)]
    command(project, "backfill", "erp.people", "--yes")
    assert project.sql(payloads) == [("ANN",), ("BOB",)]


@pytest.mark.parametrize("stage", ["virtual", "cached"])
def test_a_snapshot_that_is_sent_again_loses_its_keys_though_no_record_of_rows_shows_it(project, stage):
    rows = [("A", 1, "Ann"), ("B", 1, "Bob"), ("A", 2, "Ann"), ("B", 2, "Bob")]
    model, people = start(project, rows, delivery="snapshot", on_correction="replace", stage=stage)
    project.sql("update $people set code = 'C' where code = 'B' and day(loaded) = 2")
    if stage == "cached":
        people["columns"]["size"] = "int"
        project.define(model)
        project.dbt("run")
    else:
        project.sql("delete from $vault_rows_read")
        assert "nothing shows how" in project.dbt("run", may_fail=True).failures["sat_person"]
        project.dbt("run", vault_accept_corrections="erp.people", vault_reread="erp.people")
    assert stored(project, "is_deleted") == [("A", 1, False), ("B", 1, False), ("B", 2, True), ("C", 2, False)]


def test_an_erasure_does_not_let_an_edit_reach_a_cached_stages_old_rows(project):
    satellites = {"person": {"parent": "customer", "columns": ["shown", "city"], "personal": ["city"]}}
    model, people = start(project, [("A", 1, "Ann", "Bern")], stage="cached", satellites=satellites)
    command(project, "erase", "customer", "A", "--yes")
    people["derived"]["shown"]["sql"] = "upper(name)"
    project.define(model)
    project.dbt("run", vault_reread=True)
    people["columns"]["size"] = "int"
    project.define(model)
    project.dbt("run")
    assert stored(project, "shown, city") == [("A", 1, "Ann", None)]
    assert project.sql("select city from $stg_erp_people") == [(None,)]
