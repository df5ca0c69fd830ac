"""How Delta tables are laid out, and what keeps masks and collations from changing stored values."""

import pytest

from integration_tests.harness.project import day, read_yaml

pytestmark = pytest.mark.engines("spark")

PEOPLE = """
hubs: {person: {key: person_no}}
sources: {crm: {tables: {people: {
  loaded_at: loaded, columns: {person_no: string, loaded: timestamp, full name: string}, keys: {person: person_no},
  satellites: {person: {parent: person, columns: [full name]}}}}}}
"""
LONG_STRUCT = "struct<" + ", ".join(f"field_{n}: int" for n in range(40)) + ">"


def people(**satellite):
    model = read_yaml(PEOPLE)
    table = model["sources"]["crm"]["tables"]["people"]
    table["satellites"]["person"] |= satellite
    return model, table


def detail(project, table, field):
    names, (row,) = project.engine.wire.run(f"describe detail {project.table(table)}")
    return row[names.index(field)]


def test_partitions_and_zorder_reach_the_tables_and_outlast_a_rehash(project):
    model, _ = people(config={"partition_by": "load_date", "+zorder": ["full name"]})
    pit = {"anchor": "person", "start": "2026-01-01", "end": "2026-01-03", "config": {"partition_by": "snapshot_date"}}
    project.define(model | {"pits": {"person": pit}})
    project.deliver("people", [["P1", day(1), "Ann"], ["P1", day(2), ""]])
    project.dbt("run")
    assert detail(project, "sat_person", "partitionColumns") == ["load_date"]
    assert detail(project, "pit_person", "partitionColumns") == ["snapshot_date"]
    operation, parameters = project.sql("describe history $sat_person limit 1")[0][4:6]
    assert (operation, parameters["zOrderBy"]) == ("OPTIMIZE", '["full name"]')

    changed = {"pits": {"person": pit | {"start": "2026-01-02"}}, "settings": {"hashing": {"algorithm": "md5"}}}
    project.define(model | changed, "--rehash")
    project.dbt("run-operation", "vault_rehash")
    project.engine.run("set spark.sql.sources.partitionOverwriteMode = dynamic")  # as some workspaces have it
    try:
        project.dbt("run", "--select", "pit_person")
    finally:
        project.engine.run("reset spark.sql.sources.partitionOverwriteMode")
    assert detail(project, "sat_person", "partitionColumns") == ["load_date"]
    assert project.sql(
        "select snapshot_date, length(p.person_hk), «full name» from $pit_person p"
        " left join $sat_person s on s.person_hk = sat_person_hk and load_date = sat_person_load_date order by 1"
    ) == [(day(2), 16, ""), (day(3), 16, "")]


def test_nested_columns_are_added_and_never_loaded_through_a_mask(project):
    def define(masked, *added):
        model, table = people()
        table["columns"] |= {"details": LONG_STRUCT} | dict(added)
        table["satellites"]["person"] |= {"columns": ["details", *dict(added)], "personal": list(masked)}
        masks = {table["columns"][name]: project.table(f"mask_{name}") for name in masked}
        project.define(model | {"settings": {"personal_data": {"masks": masks}}})

    def mask(name, type_, result):
        project.sql(f"create or replace function $mask_{name}(given {type_}) returns {type_} return {result}")

    define([])
    project.dbt("run", "--select", "+sat_person")
    added = {"extra": "variant", "phones": "map<string, array<struct<number: string>>>"}
    define(added, *added.items())
    project.sql(
        "insert into $people (person_no, loaded, extra, phones) values"
        """ ('P1', timestamp '2026-01-01', parse_json('{"a": 1}'), map('home', array(named_struct('number', '12'))))"""
    )
    hiding = {
        "extra": "parse_json('{}')",
        "phones": "transform_values(given, (k, v) -> array(named_struct('number', '*')))",
    }
    for hidden in (*added, None):
        for name, type_ in added.items():
            mask(name, type_, hiding[name] if name == hidden else "given")
        run = project.dbt("run", "--select", "+sat_person", may_fail=bool(hidden))
        assert not hidden or f"hides sat_person.{hidden} from you" in run.failures["sat_person"]
    stored = "select to_json(extra), phones.home[0].number from $sat_person where record_source <> 'SYSTEM'"
    assert project.sql(stored) == [('{"a":1}', "12")]


def test_a_table_with_a_lenient_collation_is_refused(project):
    project.define(PEOPLE)
    # Parquet stands in, since only Databricks' Delta has collations.
    project.sql("create table $hub_person (person_hk binary, person_no string collate UTF8_LCASE) using parquet")
    failure = project.dbt("run", "--select", "hub_person", "--empty", may_fail=True).failures["hub_person"]
    assert "holds person_no as string collate UTF8_LCASE" in failure


def test_other_formats_than_delta_are_refused(project):
    model, _ = people(config={"file_format": "parquet"})
    model["hubs"]["person"]["config"] = {"table_format": "iceberg"}
    project.define(model | {"settings": {"constraints": {"foreign_keys": False}}})
    settings = project.folder / "dbt_project.yml"
    settings.write_text(settings.read_text().replace("\nflags:\n", "\nflags:\n  use_managed_iceberg: true\n"))
    failures = project.dbt("run", "--select", "hub_person", "sat_person", "--empty", may_fail=True).failures
    assert "Turn the flag use_managed_iceberg off" in failures["hub_person"]
    assert "must be a Delta table, not parquet" in failures["sat_person"]
