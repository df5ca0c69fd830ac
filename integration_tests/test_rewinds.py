"""A rewind removes what one table delivered and nothing else, or stops before it changes anything."""

from integration_tests.harness.project import day, read_yaml
from integration_tests.test_edits import load, start, stored
from integration_tests.test_operations import command, only_duckdb


def rewind(project, *options, feed="erp.people", **how):
    return command(project, "rewind", feed, "--from", "2026-01-02", *options, "--yes", **how).output


def with_second_feed(project, model, **options):
    tables = model["sources"]["erp"]["tables"]
    tables["others"] = {name: value for name, value in tables["people"].items() if name != "record_source"} | options
    project.define(model)
    return tables["others"]


@only_duckdb
def test_it_knows_former_record_sources_and_leaves_a_retired_feed(project):
    model, people = start(project, [("A", 2, "Ann", "a.csv")], record_source="first")
    others = with_second_feed(project, model, record_source="other")
    people["record_source"] = {"column": "city"}
    project.define(model)
    project.deliver("others", [["C", day(2), "Cy"]])
    load(project, [("B", 2, "Bob", "b.csv")])
    others["retired"] = True
    project.define(model)
    rewind(project)
    assert stored(project) == [("C", 2, "Cy")]


@only_duckdb
def test_it_asks_whose_rows_are_if_the_ledger_cannot_say(project):
    model, people = start(project, [("A", 2, "Ann")], record_source="first")
    people["record_source"] = "second"
    project.define(model)
    project.sql("drop table $vault_ledger")
    assert "--record-source" in rewind(project, may_fail=True) and stored(project)
    rewind(project, "--record-source", "first")
    assert not stored(project)


def test_it_stops_where_a_lost_row_repeated_an_undone_one(project):
    model, _ = start(project, [("A", 1, "Ann"), ("A", 2, "Anna")])
    with_second_feed(project, model)
    project.deliver("others", [["A", day(3), "Anna"]])
    project.dbt("run")
    project.sql("delete from $others")
    assert "Restore them" in rewind(project, may_fail=True)
    project.deliver("others", [["A", day(3), "Anna"]])
    rewind(project)
    project.sql("delete from $people where name = 'Anna'")
    project.dbt("run")
    assert stored(project) == [("A", 1, "Ann"), ("A", 3, "Anna")]


@only_duckdb
def test_later_days_that_the_source_has_lost_stay(new_project):
    derived = {"shown": {"sql": "name", "type": "string"}, "dated": {"sql": "loaded", "type": "timestamp"}}
    for options in ({}, {"stage": "cached"}, {"stage": "cached", "derived": derived, "loaded_at": "dated"}):
        project = new_project()
        start(project, [("A", 1, "Ann"), ("A", 2, "Bad"), ("A", 3, "Ann"), ("B", 3, "Bob")], **options)
        project.sql("delete from $people where day(loaded) > 1")
        assert "--until" in rewind(project, may_fail=True)
        rewind(project, "--until", "2026-01-02")
        project.dbt("run")
        assert stored(project) == [("A", 1, "Ann"), ("B", 3, "Bob")]


@only_duckdb
def test_it_stops_where_a_lost_row_repeated_an_undone_key(project):
    model, _ = start(project, [("A", 2, "Ann")])
    with_second_feed(project, model, satellites={})
    project.deliver("others", [["A", day(3)]])
    project.dbt("run")
    project.sql("delete from $others")
    assert "Restore them" in rewind(project, may_fail=True)
    project.deliver("others", [["A", day(3)]])
    rewind(project)
    assert project.sql("select day(load_date) from $hub_customer where code = 'A'") == [(3,)]


@only_duckdb
def test_half_a_day_and_erased_versions(project):
    satellites = {"person": {"parent": "customer", "columns": ["shown", "city"], "personal": ["shown"]}}
    rows = [("A", 2.1, "Ann", "Bern"), ("A", 2.5, "Bad", "Bad"), ("A", 2.7, "Ann", "Chur")]
    start(project, rows, satellites=satellites)
    command(project, "erase", "customer", "A", "--yes")
    command(project, "rewind", "erp.people", "--from", "2026-01-02 11:00", "--until", "2026-01-02 13:00", "--yes")
    assert stored(project, "city") == [("A", 2, "Bern"), ("A", 2, "Chur")]
    project.sql("update $people set city = 'Biel' where city = 'Bad'")
    project.dbt("run")
    assert stored(project, "city") == [("A", 2, "Bern"), ("A", 2, "Biel"), ("A", 2, "Chur")]


def test_a_relationship_that_an_undone_one_ended_ends_with_the_next(project):
    project.define("""
        hubs: {order: {key: number}, customer: {key: code}}
        links: {buyer: {hubs: [order, customer], driving_key: order}}
        sources:
          erp:
            tables:
              people:
                loaded_at: loaded
                columns: {number: string, loaded: timestamp, code: string}
                keys: {order: number, customer: code}
                links: [buyer]
    """)
    load(project, [("O", 1, "A"), ("O", 2, "B"), ("O", 3, "C")])
    project.sql("delete from $people")
    rewind(project, "--until", "2026-01-02")
    project.dbt("run")
    found = project.sql(
        "select code, day(s.load_date), is_deleted from $sat_buyer_effectivity s join $link_buyer using (buyer_hk)"
        " join $hub_customer using (customer_hk) where code <> ''"
    )
    assert sorted(found) == [("A", 1, False), ("A", 3, True), ("C", 3, False)]


@only_duckdb
def test_it_takes_a_rule_along_only_if_its_input_changes(project):
    model, _ = start(project, [("A", 1, "Ann"), ("A", 2, "Anna")])
    with_second_feed(project, model, satellites={})
    model["sources"]["rules"] = read_yaml("""
        layer: business
        tables:
          sized:
            sql: select code, max(shown) as most from {{ ref('sat_person') }} join {{ ref('hub_customer') }} using (customer_hk) group by 1
            columns: {code: string, most: string}
            keys: {customer: code}
            satellites: {sized: {parent: customer, columns: [most]}}
    """)
    project.define(model)
    project.deliver("others", [["A", day(2)]])
    project.dbt("run")
    rewind(project, feed="erp.others")
    assert len(stored(project, "most", "sized")) == 1
    rewind(project)
    assert not stored(project, "most", "sized")
