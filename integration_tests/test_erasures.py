"""After an erasure, a key's values are in no table that vaultdbt made, and nobody else's are missing."""

import re

from integration_tests.harness.project import day, read_yaml
from integration_tests.test_operations import only_duckdb

MODEL = """
hubs: {person: {key: code}, order: {key: number}}
links: {buyer: {hubs: [order, person]}, paid: {hubs: [order, person]}}
dimensions: {person: {hub: person, stage: cached}}
sources:
  erp:
    tables:
      people:
        loaded_at: loaded
        stage: cached
        on_bad_rows: quarantine
        columns: {code: string, loaded: timestamp, name: {type: string, personal: true}, fax: {type: string, personal: true},
                  unused: {type: string, personal: true}, born: {type: date, personal: true}, size: int}
        derived: {lowered: {sql: lower(name), type: string}}
        keys: {person: code}
        satellites:
          person: {parent: person, columns: [name, fax, born, size]}
          lowered: {parent: person, columns: [lowered]}
      orders:
        loaded_at: loaded
        columns: {number: string, loaded: timestamp, code: string, street: string, note: string, card: {type: string, personal: true}}
        keys: {person: code, order: number}
        links: {buyer: {}, paid: {payload: [card]}}
        satellites:
          order: {parent: order, columns: [street], personal: true}
          buyer: {parent: buyer, columns: [note], personal: true}
"""


def loaded(project, model):
    """Each personal value has a word of the form <who>_<what>."""
    project.define(model, physical={"people": {"born": "string"}})
    for number in (1, 2):
        for code, who in (("0010", "ann"), ("8", "bob")):
            project.deliver(
                "people", [[code, day(number), f"{who}_name{number}", f"{who}_fax", f"{who}_unused", None, 1]]
            )
            project.deliver(
                "orders", [[f"{who}{number}", day(number), code, f"{who}_street", f"{who}_note", f"{who}_card"]]
            )
    project.deliver(
        "people", [["0010", day(3), "", "", "", "ann_born", 1], ["C3", day(3), "cy_name", "", "", "cy_born", 1]]
    )
    project.dbt("run")
    return project


def planted(project, who):
    """The tables that hold a value of this person, and all the values."""
    tables = project.sql(f"select table_name from duckdb_tables() where schema_name = '{project.schema}'")
    contents = project.contents(*(name for (name,) in tables if name not in project.source_columns))
    return {name: found for name, rows in contents.items() if (found := sorted(re.findall(rf"{who}_\w+", str(rows))))}


def command(project, *arguments):
    return project.cli(*arguments, "--yes", "--project-dir", str(project.folder)).output


@only_duckdb
def test_it_reaches_every_table_and_lists_what_it_does_not(project):
    loaded(project, read_yaml(MODEL))
    others = planted(project, "bob")
    unquoted = project.dbt("run-operation", "vault_erase", "--args", "{hub: person, key: [0010]}", may_fail=True)
    assert "in quotes" in unquoted.errors
    output = command(project, "erase", "person", "0010")
    assert planted(project, "ann") == {"sat_order": ["ann_street"] * 2}
    assert re.search("sat_order .*not erased: street.*erase_follows", output)
    command(project, "erase", "person", "C3")  # all its rows are in quarantine
    project.dbt("run", vault_reread=True)
    assert planted(project, "ann").keys() == {"sat_order"} and not planted(project, "cy")
    assert planted(project, "bob") == others
    assert project.sql("select sum(size) from $sat_person") == [(4,)]


@only_duckdb
def test_it_reaches_what_was_rewound_renamed_removed_retired_and_rehashed(project):
    model = read_yaml(MODEL)
    model["hubs"]["person"]["erase_follows"] = ["buyer"]
    people, orders = model["sources"]["erp"]["tables"].values()
    loaded(project, model)
    for table in ("people", "orders"):
        for name in ("sat_person", "stg_erp_people", "sat_buyer"):  # as the rewinds of 0.1.0 left them
            project.sql(f"create or replace table ${name}__rewound_20260105_120000 as select * from ${name}")
        command(project, "rewind", f"erp.{table}", "--from", "2026-01-02")
        project.sql(f"delete from ${table} where day(loaded) > 1")
    people["satellites"]["person"]["columns"].remove("fax")
    orders["satellites"]["note"] = orders["satellites"].pop("buyer") | {"renamed_from": "sat_buyer"}
    project.define(model)
    project.dbt("run")
    del orders["satellites"]["note"]["renamed_from"], people["satellites"]["lowered"]
    project.define(model | {"settings": {"hashing": {"algorithm": "md5", "storage": "text"}}}, "--rehash")
    project.cli("rehash", str(project.folder))
    project.dbt("run")
    people["retired"] = True
    project.define(model | {"settings": {"hashing": {"algorithm": "md5", "storage": "text"}}})
    others = planted(project, "bob")
    assert len(planted(project, "ann")) > 12
    command(project, "erase", "person", "0010")
    assert not planted(project, "ann")
    assert planted(project, "bob") == others


def test_it_follows_to_orders_that_come_later(project):
    model = read_yaml(MODEL)
    model["hubs"]["person"]["erase_follows"] = ["buyer"]
    tables = model["sources"]["erp"]["tables"]
    del tables["people"], tables["orders"]["links"]["paid"], model["links"]["paid"], model["dimensions"]
    project.define(model)
    project.deliver("orders", [["1", day(1), "A", "ann_street"], ["3", day(1), None, "ann_street"]])
    project.dbt("run")
    command(project, "erase", "person", "A")
    project.deliver("orders", [[n, day(2), who[0], f"{who}_street"] for n, who in ("2a", "3a", "4b")])
    project.dbt("run")
    assert project.sql("select street from $sat_order where street like '%street'") == [("b_street",)]
