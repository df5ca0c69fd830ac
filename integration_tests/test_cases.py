"""Runs the files in cases/ on every engine.

A file has one model and many cases. A case is a list of steps, and step n of every case shares dbt run n:

    <source table>: rows to deliver          sql: statements to run first      edit: a patch for the model
    expect: {query: rows}                    fails, warns: {model: words}      accept: a table, for `generate --accept`

`pytest -k` with words of a title plays that case alone. `D3` is 3 January 2026. A query is SQL, or the name of one under `queries` with a value for its `?`.
"""

import re
from datetime import date, datetime
from decimal import Decimal
from functools import cache
from pathlib import Path

import pytest

from integration_tests.harness.project import day, read_yaml

FILES = {
    path.stem: read_yaml(path.read_text("utf-8")) for path in sorted((Path(__file__).parent / "cases").glob("*.yml"))
}
_KEYWORDS = ("sql", "edit", "accept", "expect", "fails", "warns")


def value_of(written):
    if isinstance(written, str) and (moment := re.fullmatch(r"D(\d+)( [\d:.]+)?", written)):
        return datetime.fromisoformat(f"{day(int(moment[1])).date()}{moment[2] or ''}")
    return written


def comparable(rows):
    def one(value):
        if isinstance(value, bytes):
            return value.hex() if any(value) or not value else "zero"
        return float(value) if isinstance(value, Decimal) else str(value) if isinstance(value, date) else value

    return sorted(
        ([one(value_of(value)) for value in row] for row in rows), key=lambda row: repr(row).replace(".0", "")
    )


def patched(model, patch):
    merged = {**model, **{k: patched(model.get(k, {}), v) if isinstance(v, dict) else v for k, v in patch.items()}}
    return {key: value for key, value in merged.items() if value is not None}


def deliver(project, step):
    for table in (name for name in step if name not in _KEYWORDS):
        project.deliver(table, [[value_of(value) for value in row] for row in step[table]])


def play(project, file):
    """For each case, what was found and what was expected."""
    model, cases = project.define(file["model"], physical=file.get("physical")), file["cases"]
    findings = {title: [] for title in cases}
    for number in range(max(map(len, cases.values()))):
        steps = {title: case[number] or {} for title, case in cases.items() if number < len(case)}
        if patches := [step["edit"] for step in steps.values() if "edit" in step]:
            for patch in patches:
                model = patched(model, patch)
            project.define(model, *(f"--accept={step['accept']}" for step in steps.values() if "accept" in step))
        for step in steps.values():
            for statement in step.get("sql", []):
                project.sql(statement)
            deliver(project, step)
        run = project.dbt("run", may_fail=True, **file.get("vars", {}).get(number + 1, {}))
        foreseen = {name for step in steps.values() for name in step.get("fails", {})}
        surprises = {name: message for name, message in run.failures.items() if name not in foreseen}
        assert not surprises, "\n".join(surprises.values())
        for title, step in steps.items():
            findings[title] += [
                (f"run {number + 1}: {what}", *rest) for what, *rest in _observe(project, file, step, run)
            ]
    return findings


def _observe(project, file, step, run):
    for name, words in step.get("fails", {}).items():
        message = run.failures.get(name, "it did not fail")
        yield f"{name} fails", words if re.search(words, message, re.S) else message, words
    for name, words in step.get("warns", {}).items():
        said = [text for text in run.warnings if name in text]
        yield f"{name} warns", words if any(words in text for text in said) else said, words
    for query, rows in step.get("expect", {}).items():
        name, _, argument = query.partition(" ")
        yield (
            query,
            comparable(project.sql(file.get("queries", {}).get(name, query).replace("?", argument))),
            comparable(rows),
        )


@pytest.fixture(scope="module")
def played(new_project, request):
    """Plays a file's cases once. If only one was asked for, the others stay out."""
    asked = [item.callspec.params for item in request.session.items if item.module is request.module]

    @cache
    def once(name):
        project, cases = new_project(), FILES[name]["cases"]
        titles = [params.get("title") for params in asked if params["name"] == name]
        alone = {title: cases[title] for title in titles if title} if len(titles) == 1 else {}
        try:
            return project, play(project, FILES[name] | {"cases": alone or cases})
        except AssertionError as error:
            return project, error

    return once


@pytest.mark.parametrize(("name", "title"), [(name, title) for name, file in FILES.items() for title in file["cases"]])
def test_case(played, name, title):
    _, findings = played(name)
    if isinstance(findings, AssertionError):
        pytest.fail(str(findings), pytrace=False)
    assert findings[title]
    for what, found, expected in findings[title]:
        assert found == expected, what


@pytest.mark.engines("duckdb")
@pytest.mark.parametrize("name", [name for name, file in FILES.items() if file.get("batches_freely")])
def test_all_at_once_and_twice_gives_the_same_tables(played, new_project, name):
    stepwise, _ = played(name)
    at_once = new_project()
    at_once.define(FILES[name]["model"], physical=FILES[name].get("physical"))
    for _ in range(2):
        for case in FILES[name]["cases"].values():
            for step in case:
                deliver(at_once, step or {})
        run = at_once.dbt("build")
        tables = [
            table for table in run.statuses if table.startswith(("hub_", "link_", "sat_", "ref_", "pit_", "bridge_"))
        ]
        assert at_once.contents(*tables) == stepwise.contents(*tables)
