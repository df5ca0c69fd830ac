"""dbt's own properties, which the model hands on: data tests, meta and source freshness."""

from typing import Any

from vaultdbt.model import spec
from vaultdbt.problems import Problems
from vaultdbt.resolve.tables import Properties

# Generated YAML keeps its own description of a model under the first, and dbt-duckdb reads a file by the others.
_OWN_META = ("vault", "external_location", "formatter")


def dbt_properties(section: spec.Built, config: dict[str, Any], problems: Problems) -> dict[str, Any]:
    """The fields of a table that hold them. Its `meta` joins that of its `config`."""
    groups = (getattr(section, group, None) for group in ("columns", "derived"))
    columns = {n: c for g in groups if isinstance(g, dict) for n, c in g.items() if isinstance(c, spec.Column)}
    for tested in (section, *columns.values()):
        for test in tested.data_tests:
            _check_test(test, tested, problems)
    given = config.get("meta") or {}
    if not isinstance(given, dict):
        problems.add(section, "'meta' in a 'config' must be a mapping.")
        given = {}
    meta = checked_meta(given | section.meta, section, problems)
    return {
        "config": config | ({"meta": meta} if meta else {}),
        "data_tests": section.data_tests,
        "column_properties": {
            n: Properties(c.data_tests, c.meta) for n, c in columns.items() if c.data_tests or c.meta
        },
    }


def checked_meta(meta: dict[str, Any], section: spec.Described, problems: Problems) -> dict[str, Any]:
    for name in meta:
        if name in _OWN_META:
            problems.add(name if hasattr(name, "place") else section, f"the meta key '{name}' is taken by vaultdbt.")
    return meta


def _check_test(test: str | dict[str, Any], owner: spec.Tested, problems: Problems) -> None:
    """dbt would name only the generated file."""
    if isinstance(test, str):
        if not test:
            problems.add(test, "a data test needs a name, such as not_null.")
    elif "test_name" not in test and not (len(test) == 1 and isinstance(next(iter(test.values())), dict)):
        problems.add(
            next(iter(test), owner),
            "a data test is a name, or one name with a mapping, as in {unique: {config: {severity: warn}}}.",
        )


def table_freshness(source: spec.Source, name: str, problems: Problems) -> spec.Freshness | None:
    """A table's own rules, filled up with its source's as dbt does."""
    table, empty = source.tables[name], spec.Freshness()
    own, shared = table.freshness or empty, source.freshness or empty
    for age in (own.warn_after, own.error_after, shared.warn_after, shared.error_after):
        if age and age.count < 0:
            problems.add(age, "'count' cannot be negative.")
    if shared != empty and not any(map(_can_be_fresh, source.tables.values())):
        problems.add(shared, "'freshness' needs a table that has 'loaded_at' and is no 'ref', 'sql' or change feed.")
    if own != empty and not _can_be_fresh(table):
        problems.add(own, f"'freshness' needs 'loaded_at' on {name}, which must be no 'ref', 'sql' or change feed.")
    if table.freshness == empty or own == shared == empty or not _can_be_fresh(table):
        return None
    merged = spec.Freshness(**{rule: getattr(own, rule) or getattr(shared, rule) for rule in vars(empty)})
    if not (merged.warn_after or merged.error_after):
        problems.add(table.freshness or shared, "'freshness' needs 'warn_after' or 'error_after'.")
    return merged


def _can_be_fresh(table: spec.Table) -> bool:
    """dbt checks only its sources, and a change feed's load date is no column of its table."""
    return bool(table.loaded_at) and not (table.ref or table.sql or table.delivery == "change_feed")
