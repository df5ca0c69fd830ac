"""Checks views, dimensions and a fact against the reference model, on both time axes.

They start from the rows that the satellites hold, since a repeat that remains there counts in business time.
"""

from collections import defaultdict
from datetime import time

from integration_tests.properties.histories import DAYS
from integration_tests.properties.reference import (
    ENDED,
    INSTANT,
    NEVER,
    as_of,
    dimension_rows,
    holding,
    with_first_values,
)


def number(moment):
    """A day of January 2026. The beginning of time is None."""
    if moment is None or moment.year == 1900:
        return None
    day = NEVER if moment.year == 9999 else moment.timetuple().tm_yday % 365
    return day if moment.time() == time() else day + 1 - INSTANT


def by_key(rows):
    found = defaultdict(list)
    for code, *rest in rows:
        found[code].append(tuple(rest))
    return found


def loaded_rows(project, satellite, since="since", value="value", order="0 + 0"):
    rows = project.sql(
        f"select code, s.load_date, {since}, value, is_deleted from $sat_{satellite} s join $hub_thing using (thing_hk)"
        f" where code <> '' order by s.load_date, {order}"
    )
    dated = since != "null"
    return by_key(
        (code, number(day), number(begin), ENDED if deleted else {value: state} | ({"since": begin} if dated else {}))
        for code, day, begin, state, deleted in rows
    )


def check_views(project, satellite, loaded, returns=False):
    held = {key: found for key, rows in loaded.items() if (found := holding(rows, returns))}
    query = "select code, value, since{} from $sat_{}_{} join $hub_thing using (thing_hk)"
    spans = project.sql(query.format(", is_deleted, valid_from, valid_to, is_current", satellite, "history"))
    found = by_key(
        (code, number(begin), number(end), ENDED if deleted else {"value": value, "since": since}, is_current)
        for code, value, since, deleted, begin, end, is_current in sorted(spans, key=lambda row: row[4])
        if begin < end or is_current
    )
    for key in found.keys() | held.keys():
        ends = [begin for begin, _ in held[key][1:]] + [NEVER]
        expected = [(begin, end, state, end == NEVER) for (begin, state), end in zip(held[key], ends, strict=True)]
        assert found[key] == expected, (satellite, key, loaded[key])
    current = {key: [tuple(one[-1][1].values())] for key, one in held.items() if one[-1][1] != ENDED}
    assert by_key(project.sql(query.format("", satellite, "current"))) == current and current
    return current


def check_dimension(project, name, columns, expected):
    rows = project.sql(
        f"select code, valid_from, valid_to, is_current, is_deleted, {', '.join(columns.values())}"
        f" from $dim_{name} where code <> '' order by valid_from"
    )
    found = by_key((code, number(begin), number(end), *rest) for code, begin, end, *rest in rows)
    assert found.keys() == expected.keys()
    for key, versions in expected.items():
        ends = [begin for begin, _, _ in versions[1:]] + [NEVER]
        assert found[key] == [
            (begin, end, end == NEVER, is_deleted, *map(values.get, columns))
            for (begin, is_deleted, values), end in zip(versions, ends, strict=True)
        ], (name, key)


def partners_of(driven, first_days):
    """Each key's partner from each day on which it changed. The one that came with the key has always been there."""
    open_on = defaultdict(dict)
    for (key, partner), history in driven.items():
        open_on[key] |= {day: partner for day in DAYS if as_of(history, day) != ENDED}
    return {
        key: [(0 if day == first_days[key] else day, days.get(day)) for day in DAYS if days and day >= min(days)]
        for key, days in open_on.items()
    }


def check_marts(project, driven):
    dated, steps = loaded_rows(project, "dated"), loaded_rows(project, "dated_steps", order="load_sequence")
    current = check_views(project, "dated", dated)
    check_views(project, "dated_steps", steps)
    check_views(project, "dated_snapshot", loaded_rows(project, "dated_snapshot"), returns=True)
    first_days = {code: day.day for code, day in project.sql("select code, load_date from $hub_thing where code <> ''")}
    now = dict(project.sql("select code, value from $dim_now where code <> ''"))
    assert now == {key: current[key][0][0] if key in current else None for key in first_days}

    def held(rows):
        return with_first_values(holding(rows), rows)

    expected = {key: dimension_rows([held(steps[key])], [], ["value"]) for key in first_days}
    check_dimension(project, "steps", {"value": "value"}, expected)
    undated, partners = loaded_rows(project, "doubtful", "null", "loaded_value"), partners_of(driven, first_days)
    columns = {"value": "value", "loaded_value": "loaded_value", "partner": "partner_code"}
    expected = {
        key: dimension_rows([held(dated[key]), holding(undated[key])], partners.get(key, []), list(columns))
        for key in first_days
    }
    check_dimension(project, "thing", columns | {"since": "since"}, expected)

    met = project.sql("select code, snapshot_date, valid_from from $fact_days join $dim_thing using (thing_sk)")
    assert [(len(met),)] == project.sql("select count(*) from $bridge_then")
    for code, day, begin in met:
        assert number(begin) == [b for b, _, _ in expected[code] if b is None or b <= day.day][-1], (code, day)
