"""Cached marts: when they are rebuilt, what an erasure does to them, and their keys."""

import re

import pytest

from integration_tests.harness.project import day, read_yaml

MODEL = """
hubs: {person: {key: code}, sale: {key: number}}
links:
  buyer: {hubs: [sale, person]}
  match: {hubs: {master: person, duplicate: person}}
dimensions:
  person: {hub: person, history: all, stage: cached, same_as: {link: match, master: master, duplicate: duplicate}, prefer: {email: person}}
  segment: {hub: person, history: all, satellites: {person: [segment, size]}, track: [size]}
  day: {calendar: {start: 2026-01-01, end: 2026-01-31}, stage: cached}
  sale: {hub: sale, stage: cached, derived: {seen: {sql: current_timestamp, type: timestamp}}}
facts:
  sales:
    link: buyer
    stage: cached
    dimensions: {person: {as_of: sold_at}, segment: {as_of: sold_at}, day: {on: sold_at}}
sources:
  erp:
    tables:
      people:
        loaded_at: loaded
        columns: {code: string, loaded: timestamp, segment: string, email: {type: string, personal: true}, master: string, size: int}
        keys: {person: code, duplicate: code, master: master}
        links: [match]
        satellites: {person: {parent: person, columns: [segment, email, size]}}
      sales:
        loaded_at: loaded
        columns: {number: string, loaded: timestamp, code: string, sold_at: timestamp}
        keys: {sale: number, person: code}
        links: {buyer: {payload: [sold_at]}}
"""
CACHED = ("dim_person", "dim_day", "dim_sale", "fact_sales")


def loaded(project):
    model = project.define(read_yaml(MODEL))
    project.deliver("people", [["A", day(1), "iron"], ["A", day(3), "gold"], ["B", day(1), "tin", "b@mail", "A"]])
    project.deliver("sales", [["S", day(5), "A", day(4)]])
    return model


def rebuilt(project, *arguments):
    """Besides the dimension whose SQL reads the clock, which always is."""
    messages = project.dbt(*(arguments or ["run"])).messages
    names = {name for name in CACHED if messages.get(name, "nothing new") != "nothing new"}
    assert "dim_sale" in names or "dim_sale" not in messages
    return names - {"dim_sale"}


def met(project, dimension="person"):
    return project.sql(
        f"select segment, year(valid_from) from $fact_sales join $dim_{dimension} using ({dimension}_sk)"
    )


@pytest.mark.engines("duckdb")
def test_a_cached_mart_is_rebuilt_exactly_when_it_could_differ(project):
    def command(*arguments):
        project.cli(*arguments, "--yes", "--project-dir", str(project.folder))

    model, star = loaded(project), {"dim_person", "fact_sales"}
    assert rebuilt(project, "build") == star | {"dim_day"} and met(project) == [("gold", 2026)]
    project.sql("delete from $dim_day where day = 1")
    assert rebuilt(project) == {"dim_day"}

    project.sql("update $people set segment = 'silver' where segment = 'gold'")
    project.dbt("run", "--select", "+sat_person")  # the marts learn of it from the ledger, in a later run
    assert rebuilt(project) == star and met(project) == [("silver", 2026)]

    assert met(project, "segment") == [("silver", 1900)]
    model["dimensions"]["segment"]["track"] = ["segment"]
    project.define(model)
    assert rebuilt(project) == {"fact_sales"} and met(project, "segment") == [("silver", 2026)]

    command("rewind", "erp.people", "--from", "2026-01-03")
    assert rebuilt(project, "run", "--select", "tag:vault_business", "tag:vault_marts") == star
    assert met(project) == [("iron", 1900)]

    emails = "select code, email from $dim_person where code <> ''"
    assert project.sql(emails) == [("A", "b@mail")]
    command("erase", "person", "B")
    assert project.sql(emails) == [("A", None)]
    model["dimensions"]["day"]["stage"] = "virtual"
    project.define(model)
    assert rebuilt(project, "run", "--select", "tag:vault_marts") >= star and project.sql(emails) == [("A", None)]


@pytest.mark.engines("duckdb")
def test_bad_matches_and_broken_keys_fail_and_an_erasure_reaches_a_mart_that_has_left(project):
    model = loaded(project)
    project.dbt("run")
    for match, cause in {
        ("B", day(6), "tin", "b@mail", "C"): "B is a duplicate of both [AC] and [AC]",
        ("A", day(7), "gold", None, "B"): "[AB] is a duplicate of itself by way of [AB], which is a cycle",
    }.items():
        project.deliver("people", [match])
        run = project.dbt("run", "--select", "+same_as_match", may_fail=True)
        assert re.search(cause, run.failures["same_as_match"])
    project.sql("insert into $dim_day select * from $dim_day where day = 1")
    project.sql("update $fact_sales set day_sk = 1")
    assert project.dbt("test", "--select", "dim_day", "fact_sales", may_fail=True).failures.keys() == {
        *("keys_of_dim_day", "keys_of_fact_sales")
    }
    del model["facts"], model["dimensions"]["person"]
    project.define(model)
    project.cli("erase", "person", "B", "--yes", "--project-dir", str(project.folder))
    assert project.sql("select count(*), count(email) from $dim_person") == [(3, 0)]


ODD = """
hubs: {thing: {key: [select, from]}, shelf: {key: {number: int}}}
references: {unit: {key: {system: string, size: int}}}
links: {place: {hubs: [thing, shelf], driving_key: thing}}
pits: {thing: {anchor: thing, satellites: [state, late], start: 2026-01-01, end: 2026-01-03}}
dimensions:
  thing:
    hub: thing
    history: all
    lookups: {unit: {reference: unit, by: [Order By, size]}, shelf: {link: place, columns: {shelved: labels}}}
  bare: {hub: shelf, history: all, satellites: {seen: []}}
facts:
  things: {hub: thing, pit: thing, satellites: [state, late]}
  placed: {link: place, dimensions: {thing: {as_of: load_date}}}
sources:
  erp:
    tables:
      things:
        loaded_at: loaded
        deleted_when: size = 'gone'
        columns: {code: string, loaded: timestamp, Order By: string, size: string, valid_from: date, note: string, shelf: int, tags: "map<string, int>"}
        keys: {thing: [code, code], shelf: shelf}
        links: [place]
        satellites:
          state: {parent: thing, columns: [Order By, size, tags], effective_from: valid_from}
          notes: {parent: thing, columns: [note], multi_active: true}
      others:
        loaded_at: loaded
        columns: {code: string, loaded: timestamp, system: string, size: int, text: string}
        keys: {thing: [code, code], unit: [system, size], shelf: size}
        satellites:
          late: {parent: thing, columns: {late: text}}
          last: {parent: thing, columns: {last: text}, history: latest}
          unit: {parent: unit, columns: [text]}
          labels: {parent: shelf, columns: [text], multi_active: true}
          seen: {parent: shelf}
"""
SETTINGS = {
    "sentinels": {
        "ghosts": {"payload": "sentinel"},
        "naming": {"hash_key": "hk_{name}", "surrogate_key": "key_{name}"},
    },
    "no ghosts": {"hashing": {"profile": "automate_dv"}, "naming": {"surrogate_key": "key_{name}"}},
}


@pytest.mark.engines("duckdb")
@pytest.mark.parametrize("settings", SETTINGS)
def test_odd_names_types_and_kinds_of_satellite(project, settings):
    def tags(number):
        return {"sql": f"map {{'k': {number}}}"}

    model = read_yaml(ODD) | {"settings": SETTINGS[settings]}
    project.define(model, physical={"things": {"tags": "map(string, int)"}})
    project.deliver(
        "things", [["A", day(1), None, " 7", None, "x", 7, tags(1)], ["A", day(2), None, " 7", None, "x", 7, tags(2)]]
    )
    project.deliver("things", [["B", day(1), "si", "7.5", None, "y", None], ["B", day(3), None, "gone"]])
    project.deliver("things", [["C", day(1), None, "1"], ["C", day(2, 1), None, "gone", None, None, None]])
    # It comes back on the day of its delete.
    project.deliver("things", [["D", day(2, 1), None, "gone"], ["D", day(2, 2), None, "1", day(2).date()]])
    project.deliver("others", [["A", day(4), None, 7, "seven"]])
    project.dbt("build")
    assert project.sql(
        "select «select», year(valid_from), tags['k'], notes[1].note, late, last, unit_text, shelved[1].text, is_deleted"
        " from $dim_thing where «select» in ('A', 'B') order by 1, valid_from"
    ) == [
        ("A", 1900, 1, "x", None, "seven", "seven", "seven", False),
        ("A", 2026, 2, "x", None, "seven", "seven", "seven", False),
        ("A", 2026, 2, "x", "seven", "seven", "seven", "seven", False),
        ("B", 1900, None, "y", None, None, None, None, False),
        ("B", 2026, None, "y", None, None, None, None, True),
    ]
    assert project.sql("select count(*), count(distinct key_bare) from $dim_bare") == [(2, 2)]
    days = project.sql("select «select», count(*) from $fact_things group by 1 order by 1")
    assert days == [("A", 3), ("B", 2), ("C", 2), ("D", 1)]
    assert project.sql("select «select» from $dim_thing where is_current and is_deleted order by 1") == [("B",), ("C",)]
    placed = project.sql("select «select», tags['k'] from $fact_placed join $dim_thing using (key_thing) order by 1")
    assert placed == [("A", 1), ("D", None)]


@pytest.mark.engines("spark")
def test_unity_catalog_has_the_keys_of_cached_marts_after_each_run(project):
    def keys():
        found = project.engine.wire.unity.keys
        return {name for table, name in found if project.schema in table and name.split("_")[1] in ("dim", "fact")}

    loaded(project)
    assert rebuilt(project) == {"dim_person", "dim_day", "fact_sales"} and met(project) == [("gold", 2026)]
    # A view can hold no key, so none leads to dim_segment.
    wanted = {f"pk_{name}" for name in CACHED} | {"fk_fact_sales_person", "fk_fact_sales_day"}
    assert keys() == wanted
    project.sql("delete from $dim_day where day = 1")
    assert rebuilt(project, "run", "--select", *CACHED) == {"dim_day"} and keys() == wanted
    plan = project.engine.rows(
        "explain " + next((project.folder / "target" / "compiled").rglob("fact_sales.sql")).read_text()
    )
    assert "Window" in plan[0][0] and not re.search("NestedLoop|Cartesian", plan[0][0])
    project.cli("erase", "person", "B", "--yes", "--project-dir", str(project.folder))
    assert project.sql("select count(email) from $dim_person") == [(0,)]
