"""What each rule of differences.yml does to AutomateDV's expectation.

A rule works out what to expect from the delivered rows and from their expected ones, never from our result.
"""

from collections import defaultdict
from dataclasses import replace

from integration_tests.automate_dv.comparison import without
from integration_tests.automate_dv.published import GHOST_DATE
from integration_tests.automate_dv.shapes import Bridge, Effectivity, Hub, Link, Satellite

_AUDIT = ("load_date", "source")


def _values(row, columns):
    return tuple(row[column] for column in columns)


def _cut(row, columns):
    return {column: row[column] for column in columns}


def _distinct(rows):
    return [row for number, row in enumerate(rows) if row not in rows[:number]]


def _all_delivered(comparison):
    return [row for rows in comparison.delivered for row in rows]


def _expecting_too(comparison, rows):
    added = [_cut(row | {"is_deleted": row.get("is_deleted", False)}, comparison.theirs[0]) for row in rows]
    return replace(comparison, theirs=comparison.theirs + without(_distinct(added), comparison.theirs))


def _rejecting(comparison, rows, **changes):
    rejections = [_cut(row, _AUDIT) for row in _distinct(rows)]
    return replace(comparison, foreseen_rejections=comparison.foreseen_rejections + rejections, **changes)


def _disputed(rows, key, content):
    """The rows that share their key and load date with a row of other content."""
    groups = defaultdict(list)
    for row in rows:
        if any(_values(row, key)):
            groups[_values(row, [*key, "load_date"])].append(row)
    return [row for group in groups.values() if len({_values(row, content) for row in group}) > 1 for row in group]


def _is_partial(row, key):
    return any(_values(row, key)) and not all(_values(row, key))


def _first_loads(comparison):
    rows = sorted(_all_delivered(comparison), key=lambda row: row["load_date"], reverse=True)
    return {row["customer_id"]: row["load_date"] for row in rows if row.get("customer_id")}


def partial_key_is_kept(comparison):
    keys = comparison.shape.keys
    rows = [row | {key: row[key] or None for key in keys} for row in _all_delivered(comparison)]
    rows = [row for row in rows if _is_partial(row, keys)]
    if isinstance(comparison.shape, Hub | Link):  # the earliest sighting, and of those the least record source
        latest_first = sorted(rows, key=lambda row: _values(row, _AUDIT), reverse=True)
        rows = {_values(row, keys): row for row in latest_first}.values()
    return _expecting_too(comparison, rows)


def missing_child_key_is_kept(comparison):
    keys, child_keys = comparison.shape.keys, comparison.case.columns("src_cdk")
    rows = [row for row in _all_delivered(comparison) if all(_values(row, keys))]
    return _expecting_too(comparison, [row for row in rows if None in _values(row, child_keys)])


def missing_partner_is_the_zero_key(comparison):
    shape = comparison.shape
    for row in _all_delivered(comparison):
        if all(_values(row, shape.driving_key)) and _is_partial(row, shape.keys):
            former = [
                old | _cut(row, _AUDIT) | {"is_deleted": True}
                for old in comparison.theirs
                if _values(old, shape.driving_key) == _values(row, shape.driving_key)
                and old["load_date"] < row["load_date"]
            ]
            comparison = _expecting_too(comparison, [row, *former])
    return comparison


def contradicting_rows_are_refused(comparison):
    shape, table = comparison.shape, comparison.expected.table
    if isinstance(shape, Satellite):
        return _without_disputed_versions(comparison, shape, comparison.delivered[0], is_compared=True)
    for (name, satellite), rows in zip(shape.satellites, comparison.delivered, strict=True):
        comparison = _without_disputed_versions(comparison, satellite, rows, is_compared=table.lower() == name)
        if table.startswith("PIT"):
            comparison = _pointing_before_disputes(comparison, name, satellite, rows)
    return comparison


def _tracked(satellite):
    return [column for column in satellite.columns if column not in satellite.ignored]


def _without_disputed_versions(comparison, satellite, rows, is_compared):
    """The disputed instants go. What they would have begun begins with its next delivery."""
    disputed = _disputed(rows, satellite.keys, _tracked(satellite))
    comparison = _rejecting(comparison, disputed)
    if not is_compared:
        return comparison
    instant, version = [*satellite.keys, "load_date"], [*satellite.keys, *_tracked(satellite)]
    instants = {_values(row, instant) for row in disputed}
    lost = [row for row in comparison.theirs if _values(row, instant) in instants]
    comparison = replace(comparison, theirs=[row for row in comparison.theirs if row not in lost])
    for gone in lost:
        later = [
            row
            for row in rows
            if _values(row, version) == _values(gone, version)
            and row["load_date"] > gone["load_date"]
            and row not in disputed
        ]
        comparison = _expecting_too(comparison, later[:1])
    return comparison


def _pointing_before_disputes(comparison, name, satellite, rows):
    disputed = _disputed(rows, satellite.keys, _tracked(satellite))
    instants = {_values(row, ["customer_id", "load_date"]) for row in disputed}

    def repointed(entry):
        key, moment = _values(entry, [f"{name}_pk", f"{name}_ldts"])
        if (key, moment) not in instants:
            return entry
        dates = [row["load_date"] for row in rows if row["customer_id"] == key and row not in disputed]
        earlier = [date for date in dates if date < moment]
        return entry | {f"{name}_pk": key if earlier else None, f"{name}_ldts": max(earlier, default=GHOST_DATE)}

    return replace(comparison, theirs=[repointed(entry) for entry in comparison.theirs])


def one_partner_at_a_time(comparison):
    """At the disputed instant nothing changes. How the key goes on from there has no counterpart in theirs."""
    shape = comparison.shape
    steps = shape.steps if isinstance(shape, Bridge) else [shape]
    for step, rows in zip(steps, comparison.delivered, strict=True):
        disputed = _disputed(rows, step.driving_key, step.keys)
        comparison = _rejecting(comparison, disputed)
        for row in disputed:
            forget = _forget_changes if isinstance(shape, Effectivity) else _keep_former_partner
            comparison = forget(comparison, step.driving_key, row)
    return comparison


def _forget_changes(comparison, driving_key, disputed):
    def since(row):
        is_same = _values(row, driving_key) == _values(disputed, driving_key)
        return is_same and row["load_date"] >= disputed["load_date"]

    return replace(
        comparison,
        theirs=[row for row in comparison.theirs if not since(row)],
        ours=[row for row in comparison.ours if not since(row) or row["load_date"] == disputed["load_date"]],
    )


def _keep_former_partner(comparison, driving_key, disputed):
    dates = comparison.expected.as_of
    last, since = max(d for d in dates if d < disputed["load_date"]), [d for d in dates if d >= disputed["load_date"]]
    own = [row for row in comparison.theirs if _values(row, driving_key) == _values(disputed, driving_key)]
    kept = [row for row in comparison.theirs if not (row in own and row["as_of_date"] in since)]
    carried = [row | {"as_of_date": date} for row in own if row["as_of_date"] == last for date in since]
    return replace(comparison, theirs=kept + carried)


def second_payload_is_refused(comparison):
    shape, first, changed = comparison.shape, {}, []
    for row in _all_delivered(comparison):
        payload = _values(row, shape.payload)
        if first.setdefault(_values(row, shape.keys + shape.dependent_keys), payload) != payload:
            changed.append(row)
    return _rejecting(comparison, changed)


def pit_begins_at_first_load(comparison):
    if not comparison.expected.table.startswith("PIT"):
        return comparison
    first = _first_loads(comparison)
    return replace(comparison, theirs=[r for r in comparison.theirs if r["as_of_date"] >= first[r["customer_id"]]])


def bridge_keeps_every_anchor(comparison):
    present = {_values(row, ["customer_id", "as_of_date"]) for row in comparison.theirs}
    nothing = dict.fromkeys(comparison.theirs[0])
    alone = [
        nothing | {"customer_id": key, "as_of_date": date}
        for key, first in _first_loads(comparison).items()
        for date in comparison.expected.as_of
        if date >= first and (key, date) not in present
    ]
    return _expecting_too(comparison, alone)


def bridge_holds_only_keys(comparison):
    columns = {"as_of_date", *(key for step in comparison.shape.steps for key in step.keys)}
    return replace(comparison, theirs=[_cut(row, columns) for row in comparison.theirs])
