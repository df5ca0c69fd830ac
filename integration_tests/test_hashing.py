"""Hashes and casts give the same bytes on every engine, in every time zone and ANSI mode."""

import hashlib
import json
import re
import sys
from contextlib import contextmanager
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import pytest

from integration_tests.harness.project import read_yaml

VECTORS = read_yaml((Path(__file__).parent / "hash_vectors.yml").read_text())


def evaluate(project, jinja):
    """Runs a query that calls the bundled macros, as a dbt model would."""
    (project.folder / "macros" / "probe.sql").write_text(
        "{% macro probe() %}{% set query %}" + jinja + "{% endset %}"
        "{% do vault_execute('create or replace view ' ~ target.schema ~ '.probe as ' ~ query) %}"
        "{% do vault_commit() %}{% endmacro %}"
    )
    project.dbt("run-operation", "probe")


@contextmanager
def far_from_utc(project):
    """Another time zone with summer time, and on Spark no ANSI mode."""
    on_duckdb = project.engine.dialect == "duckdb"
    setting = "set global timezone = '{}'" if on_duckdb else "set time zone '{}'"
    project.sql(setting.format("America/St_Johns"))
    on_duckdb or project.sql("set spark.sql.ansi.enabled = false")
    yield
    project.sql(setting.format("UTC"))
    on_duckdb or project.sql("set spark.sql.ansi.enabled = true")


@pytest.mark.engines("duckdb", "spark")
@pytest.mark.parametrize("profile", VECTORS)
def test_vectors(project, profile):
    project.define({"settings": {"hashing": {"profile": profile}}, "sources": {}})
    selects = []
    for number, vector in enumerate(VECTORS[profile]):
        columns = vector.get("columns") or {f"part_{n}": part for n, part in enumerate(vector["parts"])}
        typed = ", ".join(f"{_value(project, *column)} as {name}" for name, column in columns.items())
        if "parts" in vector:
            parts = ", ".join(f"{{{{ vault_key_part('{n}', '{t}') }}}} as {n}" for n, (t, _) in columns.items())
            call = f"vault_hash_key({[[name, 'string'] for name in columns]})"
            rows = f"select {parts} from (select {typed}) as typed"
        else:
            call, rows = f"vault_hashdiff({json.dumps({n: t for n, (t, _) in columns.items()})})", f"select {typed}"
        selects.append(f"select {number} as number, {{{{ {call} }}}} as hash from ({rows}) as given")
    evaluate(project, " union all ".join(selects))
    expected = [vector["hash"] for vector in VECTORS[profile]]
    digest = hashlib.sha256 if profile == "vaultdbt" else hashlib.md5
    for vector in VECTORS[profile]:
        assert vector["text"] is None or digest(vector["text"].encode()).hexdigest() == vector["hash"].lower()

    def found():
        return [h.hex() if isinstance(h, bytes) else h for _, h in sorted(project.sql("select * from $probe"))]

    assert found() == expected
    with far_from_utc(project):
        assert found() == expected


def _value(project, type_, value):
    if type_ == "timestamp":
        moment = datetime.fromisoformat(value)
        value = (moment - moment.utcoffset()).replace(tzinfo=None)
    return f"cast({project.engine.literal(value, type_)} as {type_})"


def test_upper_case_follows_unicode_for_every_letter(project):
    project.define({"sources": {}})
    letters = [chr(code) for code in range(sys.maxunicode) if chr(code).upper() != chr(code)]
    # Unicode 16 gave these their capitals, which not every engine knows yet.
    letters = [
        letter for letter in letters if not re.match("[\u019b\u0264\u1c8a\ua7cd\ua7db\U00010d70-\U00010d85]", letter)
    ]
    project.engine.create(project.table("words"), {"word": "string"})
    project.engine.insert(project.table("words"), {"word": "string"}, [["".join(letters)]])
    evaluate(project, f"select {{{{ vault_key_part('word') }}}} as word from {project.table('words')}")
    assert project.sql("select * from $probe") == [("".join(letters).upper(),)]


def test_a_source_that_ignores_case_does_not_merge_case_sensitive_keys(project):
    collation = "nocase" if project.engine.dialect == "duckdb" else "utf8_lcase"
    query = f"select code collate {collation} as code from (values ('a'), ('A')) as codes (code)"
    codes = {"sql": query, "columns": {"code": "string"}, "keys": {"token": "code"}}
    hubs = {"token": {"key": "code", "case_sensitive": True}}
    project.define({"hubs": hubs, "sources": {"erp": {"tables": {"codes": codes}}}})
    project.dbt("run")
    assert sorted(project.sql("select code from $hub_token")) == [("",), ("A",), ("a",)]
    if project.engine.name == "spark":
        project.sql("set spark.sql.collation.schemaLevel.enabled = true")
        project.sql(f"alter schema {project.schema} default collation utf8_lcase")
        project.sql("drop view $stg_erp_codes")  # a view keeps the collation that it was made with
        assert "default collation" in project.dbt("run", may_fail=True).failures["stg_erp_codes"]


CASTS = [
    ("'12'", "int", 12),
    ("' 12.00 '", "smallint", 12),
    ("'1e3'", "int", 1000),
    ("'12.5'", "int", None),
    ("cast(12.5 as double)", "bigint", None),
    ("cast(40000 as int)", "smallint", None),
    ("cast(7 as int)", "bigint", 7),
    ("'9007199254740993'", "bigint", 9007199254740993),
    ("'9007199254740993.5'", "bigint", None),
    ("'9007199254740993'", "double", None),
    ("'0x10'", "int", None),
    ("'1,5'", "decimal(5,2)", None),
    ("'1.234'", "decimal(5,2)", None),
    ("'1.230'", "decimal(5,2)", Decimal("1.23")),
    ("'1.234e-2'", "decimal(5,2)", None),
    ("'1234.5'", "decimal(5,2)", None),
    ("cast(9.8 as float)", "decimal(5,2)", Decimal("9.8")),
    ("'9.8'", "double", 9.8),
    ("'1e300'", "float", None),
    ("'yes'", "boolean", True),
    ("2", "boolean", None),
    ("'2026-01-05'", "date", date(2026, 1, 5)),
    ("'2026-01-05 00:00:00'", "date", date(2026, 1, 5)),
    ("'2026-01-05 10:00:00'", "date", None),
    ("'05/01/2026'", "date", None),
    ("'26-01-05'", "date", None),
    ("date '2026-01-05'", "timestamp", datetime(2026, 1, 5)),
    ("'2026-03-08 02:30:00'", "timestamp", datetime(2026, 3, 8, 2, 30)),  # an hour that St John's skips
    ("'2026-01-05T09:30:00.25Z'", "timestamp", datetime(2026, 1, 5, 9, 30, 0, 250000)),
    ("'2026-01-05 09:30+01:00'", "timestamp", datetime(2026, 1, 5, 8, 30)),
    ("'2026-01-05 09:30:00+01:00'", "timestamp_ntz", datetime(2026, 1, 5, 8, 30)),
    ("'2026-01-05 09:30:00.1234567'", "timestamp", None),
    ("'é'", "binary", "é".encode()),
    ("map_from_entries(array_of(row_of('a', 1.5)))", "map<string, int>", None),
    ("map_from_entries(array_of(row_of('a', 20.0)))", "map<string, int>", {"a": 20}),
]


@pytest.mark.engines("duckdb", "spark")
def test_a_cast_keeps_the_value_or_refuses_it(project):
    project.define({"sources": {}})
    given = ", ".join(f"{value} as value_{n}" for n, (value, _, _) in enumerate(CASTS))
    array, row = ("list_value", "row") if project.engine.name == "duckdb" else ("array", "struct")
    given = given.replace("array_of", array).replace("row_of", row)
    casts = ", ".join(
        f"{{{{ vault_cast('value_{n}', '{type_}') }}}} as cast_{n}" for n, (_, type_, _) in enumerate(CASTS)
    )
    with far_from_utc(project):
        evaluate(project, f"select {casts} from (select {given}) as given")
        (found,) = project.sql("select * from $probe")
    assert [(value, type_, result) for (value, type_, _), result in zip(CASTS, found, strict=True)] == CASTS


@pytest.mark.engines("duckdb", "spark")
def test_a_clock_change_makes_no_second_ghost_and_no_version(project):
    project.define(
        """
        hubs: {thing: {key: code}}
        sources: {erp: {tables: {things: {
            loaded_at: loaded, columns: {code: string, loaded: timestamp, seen: timestamp, wall: timestamp_ntz},
            keys: {thing: code}, satellites: {thing: {parent: thing, columns: [seen, wall]}}}}}}
        """,
        physical={
            "things": {name: {"duckdb": "timestamptz", "databricks": "timestamp"} for name in ("loaded", "seen")}
        },
    )
    moment = {"duckdb": "timestamptz '2026-01-05 10:00:00+02:00'", "sql": "timestamp '2026-01-05 10:00:00+02:00'"}
    project.deliver("things", [["K1", moment, moment, "2026-03-08 02:30:00"]])
    project.dbt("run")
    before = project.contents("hub_thing", "sat_thing")
    with far_from_utc(project):
        project.deliver(
            "things", [["K1", {k: v.replace("-05", "-06") for k, v in moment.items()}, moment, "2026-03-08 02:30:00"]]
        )
        project.dbt("run", vault_reread=True)
    assert project.contents("hub_thing", "sat_thing") == before
    assert sorted(project.sql("select load_date from $sat_thing")) == [
        (datetime(1970, 1, 1),),
        (datetime(2026, 1, 5, 8),),
    ]
