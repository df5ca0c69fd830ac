"""The loads that are timed: each a model, its source data, and the steps to measure.

Every tool reads the same source tables, and they hold only the newest delivery, which is the other loaders' best case.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Any

PAYLOAD = {"status": "string", "amount": "decimal(12,2)", "note": "string", "ordered_on": "date"}
ORDER_COLUMNS = {"order_no": "string", "customer_no": "string", **PAYLOAD}


@dataclass
class Step:
    """One `dbt run` for each tool."""

    measure: str | None = None  # its row in the results; None for set-up
    deliver: dict[str, str] = field(default_factory=dict)  # source table: the query that gives its rows
    select: str | None = None  # what to run, if not everything
    drop: tuple[str, ...] = ()  # tables to drop first
    snapshots: int = 10


@dataclass
class Work:
    model: Callable[[int], dict[str, Any]]  # from the number of snapshots
    steps: Callable[[float, int], Iterator[Step]]  # from the scale and the number of repeats
    compared: tuple[str, ...]  # tables whose rows are counted


def _table(columns: dict[str, str], **rest: Any) -> dict[str, Any]:
    return {"loaded_at": "loaded_at", "columns": {**columns, "loaded_at": "timestamp"}, **rest}


def _model(hubs: dict[str, str], tables: dict[str, Any], **rest: Any) -> dict[str, Any]:
    return {"hubs": {name: {"key": key} for name, key in hubs.items()}, "sources": {"src": {"tables": tables}}, **rest}


def _rows(count: float, day: int, columns: str, key: str = "id") -> str:
    numbers = f"select {key} as n, id from range({int(count)}) as numbers (id)"
    return f"select {columns}, timestamp '2026-01-01' + interval {day} day as loaded_at from ({numbers}) as keys"


def _orders(count: float, day: int, key: str = "id", version: str = "0", customer: str = "n % 1000000") -> str:
    columns = (
        f"'O-' || n as order_no, 'C-' || ({customer}) as customer_no, 'status ' || ({version}) as status,"
        " cast(n % 100000 / 100 as decimal(12,2)) as amount, 'Deliver to door ' || (n * 7919 % 9973) as note,"
        " date '2025-01-01' + cast(n % 365 as int) as ordered_on"
    )
    return _rows(count, day, columns, key)


def _half_known(size: float, day: int, delivered: int = 10_000) -> str:
    """Keys for a delivery: every second one is spread over the stored keys, and the others are new."""
    stride = max(int(size) // delivered, 1)
    return f"case when id % 2 = 0 then id * {stride} else {int(size) + delivered * day} + id end"


def _order_model(_: int) -> dict[str, Any]:
    satellites = {"order": {"parent": "order", "columns": list(PAYLOAD)}}
    table = _table(
        ORDER_COLUMNS, keys={"order": "order_no", "customer": "customer_no"}, links=["buyer"], satellites=satellites
    )
    return _model(
        {"order": "order_no", "customer": "customer_no"},
        {"orders": table},
        links={"buyer": {"hubs": ["order", "customer"]}},
    )


_ORDER_TABLES = ("hub_order", "hub_customer", "link_buyer", "sat_order")


def _first_loads(scale: float, repeats: int) -> Iterator[Step]:
    for repeat in range(repeats):
        deliver = {} if repeat else {"orders": _orders(1e7 * scale, 0)}
        yield Step(f"first load of {1e7 * scale:,.0f} keys", deliver, drop=_ORDER_TABLES)


def _deliveries(scale: float, repeats: int) -> Iterator[Step]:
    yield from _first_loads(scale, 1)
    for day in range(1, repeats + 1):
        rows = _orders(10_000, day, _half_known(1e7 * scale, day), str(day))
        yield Step(f"10,000 rows into {1e7 * scale:,.0f} keys", {"orders": rows})


def _calendar(snapshots: int) -> dict[str, Any]:
    return {
        "every": "day",
        "start": "2026-01-01",
        "end": str(date(2026, 1, 1) + timedelta(snapshots - 1)),
        "keep": "all",
    }


def _pit_model(snapshots: int) -> dict[str, Any]:
    columns, keys = {"person_no": "string", "detail": "string"}, {"person": "person_no"}
    tables = {
        n: _table(columns, keys=keys, satellites={n: {"parent": "person", "columns": ["detail"]}})
        for n in ("profiles", "contacts")
    }
    return _model({"person": "person_no"}, tables, pits={"person": {"anchor": "person", **_calendar(snapshots)}})


def _pits(scale: float, repeats: int) -> Iterator[Step]:
    def versions(*days: int) -> str:
        """All keys on the first day, and a third of them on each other."""
        columns = "'P-' || n as person_no, 'detail {}' as detail"
        return " union all ".join(
            _rows(1e6 * scale / (3 if d else 1), d, columns.format(d), f"id * 3 + {d % 3}" if d else "id") for d in days
        )

    yield Step(
        deliver={"profiles": versions(0, 3, 7), "contacts": versions(0, 5, 9)},
        select="+hub_person +sat_profiles +sat_contacts",
    )
    for _ in range(repeats):
        yield Step(f"PIT of {1e6 * scale:,.0f} keys, ten snapshots", select="dates pit_person", drop=("pit_person",))
        yield Step(f"PIT of {1e6 * scale:,.0f} keys, one more", select="dates pit_person", snapshots=11)


def _snapshot_model(_: int) -> dict[str, Any]:
    satellites = {"item": {"parent": "item", "columns": list(PAYLOAD)}}
    table = _table(ORDER_COLUMNS, delivery="snapshot", keys={"item": "order_no"}, satellites=satellites)
    return _model({"item": "order_no"}, {"extracts": table})


def _snapshots(scale: float, repeats: int) -> Iterator[Step]:
    for day in range(repeats + 1):
        rows = _orders(1e6 * scale, day, version=f"case when n % 100 < {day} then 1 else 0 end")
        yield Step(f"snapshot of {1e6 * scale:,.0f} rows, 1% changed" if day else None, {"extracts": rows})


def _multi_active_model(_: int) -> dict[str, Any]:
    satellites = {"phones": {"parent": "owner", "columns": ["kind", "number"], "multi_active": True}}
    table = _table(
        {"owner_no": "string", "kind": "string", "number": "string"}, keys={"owner": "owner_no"}, satellites=satellites
    )
    return _model({"owner": "owner_no"}, {"phones": table})


def _sets(scale: float, repeats: int) -> Iterator[Step]:
    for day in range(repeats + 1):
        count, key = (5_000, _half_known(1e6 * scale, day, 5_000)) if day else (1e6 * scale, "id")
        members = (
            _rows(count, day, f"'W-' || n as owner_no, '{k}' as kind, n || '-{day}' as number", key)
            for k in ("home", "work")
        )
        yield Step(
            f"multi-active: 10,000 rows into {1e6 * scale:,.0f} keys" if day else None,
            {"phones": " union all ".join(members)},
        )


def _driven_model(source: str, link: str, **rest: Any) -> dict[str, Any]:
    table = _table(ORDER_COLUMNS, keys={"sold": "order_no", "customer": "customer_no"}, links=[link])
    links = {link: {"hubs": ["sold", "customer"], "driving_key": "sold"}}
    return _model({"sold": "order_no", "customer": "customer_no"}, {source: table}, links=links, **rest)


def _moved(scale: float, day: int) -> str:
    return (
        _orders(10_000, day, _half_known(1e6 * scale, day), customer=f"n + {day}")
        if day
        else _orders(1e6 * scale, 0, customer="n")
    )


def _moves(scale: float, repeats: int) -> Iterator[Step]:
    yield Step(deliver={"moves": _moved(scale, 0)})
    for day in range(1, repeats + 1):
        measure = f"effectivity: 10,000 rows into {1e6 * scale:,.0f} keys"
        yield Step(
            measure, {"moves": _moved(scale, day)}, select="stg_moves stg_src_moves link_move sat_move_effectivity"
        )


def _bridges(scale: float, repeats: int) -> Iterator[Step]:
    yield Step(deliver={"sales": _moved(scale, 0)}, select="+hub_sold +link_sale +sat_sale_effectivity")
    yield Step(
        deliver={"sales": _orders(1e4 * scale, 4, customer="n + 1")},
        select="+hub_sold +link_sale +sat_sale_effectivity",
    )
    for _ in range(repeats):
        yield Step(
            f"bridge of {1e6 * scale:,.0f} keys, ten snapshots", select="dates bridge_sales", drop=("bridge_sales",)
        )


def wide_model(tables: int, columns: int = 12) -> dict[str, Any]:
    """Each table feeds a hub, a link and a satellite."""
    names, payload = [f"wide_{n}" for n in range(tables)], {f"column_{n}": "string" for n in range(columns)}
    sources = {
        name: _table(
            {"code": "string", "parent": "string", **payload},
            keys={name: "code", f"{name}_parent": "parent"},
            links=[f"{name}_tree"],
            satellites={name: {"parent": name, "columns": list(payload)}},
        )
        for name in names
    }
    links = {f"{name}_tree": {"hubs": {name: name, f"{name}_parent": name}} for name in names}
    return _model(dict.fromkeys(names, "code"), sources, links=links)


def _mostly_idle(scale: float, repeats: int) -> Iterator[Step]:
    tables = max(int(100 * scale), 5)
    for day in range(repeats + 1):
        payload = ", ".join(f"'value {day} ' || n as column_{n}" for n in range(12))
        rows = _rows(1000, day, f"'K-' || n as code, 'K-' || (n % 10) as parent, {payload}")
        changed = range(tables // 20 if day else tables)
        select = " ".join(f"stg_wide_{n}+ stg_src_wide_{n}+" for n in range(tables)) + " vault_ledger"
        yield Step(
            f"{tables} tables, {tables // 20} with new rows" if day else None,
            {f"wide_{n}": rows for n in changed},
            select,
        )


WORKS = {
    "first_load": Work(_order_model, _first_loads, _ORDER_TABLES),
    "orders": Work(_order_model, _deliveries, _ORDER_TABLES),
    "pit": Work(_pit_model, _pits, ("pit_person",)),
    "snapshot": Work(_snapshot_model, _snapshots, ("hub_item", "sat_item")),
    "multi_active": Work(_multi_active_model, _sets, ("hub_owner", "sat_phones")),
    "effectivity": Work(lambda _: _driven_model("moves", "move"), _moves, ("link_move", "sat_move_effectivity")),
    "bridge": Work(
        lambda n: _driven_model(
            "sales", "sale", bridges={"sales": {"anchor": "sold", "path": ["sale"], **_calendar(n)}}
        ),
        _bridges,
        ("bridge_sales",),
    ),
    "wide": Work(lambda _: wide_model(100), _mostly_idle, ("hub_wide_0", "sat_wide_0")),
}
