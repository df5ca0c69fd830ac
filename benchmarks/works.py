"""The loads that are timed beside other loaders.

Every tool reads the same source tables, and they hold only the newest delivery, which is the other loaders' best case.
"""

from collections.abc import Iterator
from functools import partial
from itertools import count, islice
from typing import Any

from benchmarks.work import (
    ORDER_COLUMNS,
    PAYLOAD,
    Step,
    Work,
    calendar,
    driven_model,
    half_known,
    model_of,
    numbered_rows,
    order_rows,
    source_table,
)


def _order_model(_: int) -> dict[str, Any]:
    satellites = {"order": {"parent": "order", "columns": list(PAYLOAD)}}
    table = source_table(
        ORDER_COLUMNS, keys={"order": "order_no", "customer": "customer_no"}, links=["buyer"], satellites=satellites
    )
    return model_of(
        {"order": "order_no", "customer": "customer_no"},
        {"orders": table},
        links={"buyer": {"hubs": ["order", "customer"]}},
    )


_PREFIX = "https://example.org/sales/europe/orders/"  # longer than Delta's statistics of a text
_ORDER_TABLES = ("hub_order", "hub_customer", "link_buyer", "sat_order")


def _first_loads(scale: float, repeats: int, **keys: str) -> Iterator[Step]:
    for repeat in range(repeats):
        deliver = {} if repeat else {"orders": order_rows(1e7 * scale, 0, **keys)}
        yield Step(f"first load of {1e7 * scale:,.0f} keys", deliver, drop=_ORDER_TABLES)


def _deliveries(scale: float, repeats: int, **keys: str) -> Iterator[Step]:
    yield from _first_loads(scale, 1, **keys)
    for day in range(1, repeats + 1):
        rows = order_rows(10_000, day, half_known(1e7 * scale, day), str(day), **keys)
        yield Step(f"10,000 rows into {1e7 * scale:,.0f} keys", {"orders": rows})


def _recent(scale: float, repeats: int) -> Iterator[Step]:
    """Keys rise. The vault grows for 20 days, and later to three times that. Deliveries change the latest keys."""
    first, days = 10**8, count()
    following = first
    for growing_days, daily in ((20, int(5e5 * scale)), (5, int(4e6 * scale))):
        for day in islice(days, growing_days):
            yield Step(deliver={"orders": order_rows(daily, day, f"{following} + id")})
            following += daily
        measure = f"10,000 recent keys into {(following - first) / 1e6:.0f} million"
        for day in islice(days, repeats):
            yield Step(measure, {"orders": order_rows(10_000, day, f"{following - 5_000} + id", str(day))})
            following += 5_000


def _pit_model(snapshots: int) -> dict[str, Any]:
    columns, keys = {"person_no": "string", "detail": "string"}, {"person": "person_no"}
    tables = {
        n: source_table(columns, keys=keys, satellites={n: {"parent": "person", "columns": ["detail"]}})
        for n in ("profiles", "contacts")
    }
    return model_of({"person": "person_no"}, tables, pits={"person": {"anchor": "person", **calendar(snapshots)}})


def _pits(scale: float, repeats: int, snapshots: int = 10) -> Iterator[Step]:
    def versions(*days: int) -> str:
        """All keys on the first day, and a third of them on each other."""
        columns = "'P-' || n as person_no, 'detail {}' as detail"
        return " union all ".join(
            numbered_rows(1e6 * scale / (3 if d else 1), d, columns.format(d), f"id * 3 + {d % 3}" if d else "id")
            for d in days
        )

    yield Step(
        deliver={"profiles": versions(0, 3, 7), "contacts": versions(0, 5, 9)},
        select="+hub_person +sat_profiles +sat_contacts",
    )
    for _ in range(repeats):
        yield Step(
            f"PIT of {1e6 * scale:,.0f} keys, {snapshots} snapshots",
            select="dates pit_person",
            drop=("pit_person",),
            size=snapshots,
        )
        yield Step(f"PIT of {1e6 * scale:,.0f} keys, one more", select="dates pit_person", size=snapshots + 1)


def _snapshot_model(_: int) -> dict[str, Any]:
    satellites = {"item": {"parent": "item", "columns": list(PAYLOAD)}}
    table = source_table(ORDER_COLUMNS, delivery="snapshot", keys={"item": "order_no"}, satellites=satellites)
    return model_of({"item": "order_no"}, {"extracts": table})


def _snapshots(scale: float, repeats: int) -> Iterator[Step]:
    for day in range(repeats + 1):
        rows = order_rows(1e6 * scale, day, version=f"case when n % 100 < {day} then 1 else 0 end")
        yield Step(f"snapshot of {1e6 * scale:,.0f} rows, 1% changed" if day else None, {"extracts": rows})


def _multi_active_model(_: int) -> dict[str, Any]:
    satellites = {"phones": {"parent": "owner", "columns": ["kind", "number"], "multi_active": True}}
    table = source_table(
        {"owner_no": "string", "kind": "string", "number": "string"}, keys={"owner": "owner_no"}, satellites=satellites
    )
    return model_of({"owner": "owner_no"}, {"phones": table})


def _sets(scale: float, repeats: int) -> Iterator[Step]:
    for day in range(repeats + 1):
        owners, key = (5_000, half_known(1e6 * scale, day, 5_000)) if day else (1e6 * scale, "id")
        members = (
            numbered_rows(owners, day, f"'W-' || n as owner_no, '{k}' as kind, n || '-{day}' as number", key)
            for k in ("home", "work")
        )
        yield Step(
            f"multi-active: 10,000 rows into {1e6 * scale:,.0f} keys" if day else None,
            {"phones": " union all ".join(members)},
        )


def _moved(scale: float, day: int) -> str:
    return (
        order_rows(10_000, day, half_known(1e6 * scale, day), customer=f"n + {day}")
        if day
        else order_rows(1e6 * scale, 0, customer="n")
    )


def _moves(scale: float, repeats: int) -> Iterator[Step]:
    yield Step(deliver={"moves": _moved(scale, 0)})
    for day in range(1, repeats + 1):
        measure = f"effectivity: 10,000 rows into {1e6 * scale:,.0f} keys"
        select = "vault_ledger stg_moves stg_src_moves link_move sat_move_effectivity"
        yield Step(measure, {"moves": _moved(scale, day)}, select)


def _bridges(scale: float, repeats: int) -> Iterator[Step]:
    yield Step(deliver={"sales": _moved(scale, 0)}, select="+hub_sold +link_sale +sat_sale_effectivity")
    yield Step(
        deliver={"sales": order_rows(1e4 * scale, 4, customer="n + 1")},
        select="+hub_sold +link_sale +sat_sale_effectivity",
    )
    for _ in range(repeats):
        yield Step(
            f"bridge of {1e6 * scale:,.0f} keys, ten snapshots", select="dates bridge_sales", drop=("bridge_sales",)
        )


def _wide_model(tables: int) -> dict[str, Any]:
    """Each table feeds a hub, a link and a satellite."""
    names, payload = [f"wide_{n}" for n in range(tables)], {f"column_{n}": "string" for n in range(12)}
    sources = {
        name: source_table(
            {"code": "string", "parent": "string", **payload},
            keys={name: "code", f"{name}_parent": "parent"},
            links=[f"{name}_tree"],
            satellites={name: {"parent": name, "columns": list(payload)}},
        )
        for name in names
    }
    links = {f"{name}_tree": {"hubs": {name: name, f"{name}_parent": name}} for name in names}
    return model_of(dict.fromkeys(names, "code"), sources, links=links)


def _mostly_idle(scale: float, repeats: int) -> Iterator[Step]:
    tables = max(int(100 * scale), 5)
    for day in range(repeats + 1):
        payload = ", ".join(f"'value {day} ' || n as column_{n}" for n in range(12))
        rows = numbered_rows(1000, day, f"'K-' || n as code, 'K-' || (n % 10) as parent, {payload}")
        changed = range(tables // 20 if day else tables)
        select = " ".join(f"stg_wide_{n}+ stg_src_wide_{n}+" for n in range(tables)) + " vault_ledger"
        yield Step(
            f"{tables} tables, {tables // 20} with new rows" if day else None,
            {f"wide_{n}": rows for n in changed},
            select,
            size=tables,
        )


COMPARED = {
    "first_load": Work(_order_model, _first_loads, _ORDER_TABLES, "orders"),
    "recent": Work(_order_model, _recent, _ORDER_TABLES, "orders"),
    "uuids": Work(_order_model, partial(_deliveries, text="md5(cast(n as string))"), _ORDER_TABLES, "orders"),
    "prefixes": Work(_order_model, partial(_deliveries, text=f"'{_PREFIX}' || n"), _ORDER_TABLES, "orders"),
    "orders": Work(_order_model, _deliveries, _ORDER_TABLES),
    "pit": Work(_pit_model, _pits, ("pit_person",)),
    "long_pit": Work(_pit_model, lambda scale, repeats: _pits(scale, repeats, 100), ("pit_person",), "pit"),
    "snapshot": Work(_snapshot_model, _snapshots, ("hub_item", "sat_item")),
    "multi_active": Work(_multi_active_model, _sets, ("hub_owner", "sat_phones")),
    "effectivity": Work(lambda _: driven_model("moves", "move"), _moves, ("link_move", "sat_move_effectivity")),
    "bridge": Work(
        lambda n: driven_model("sales", "sale", bridges={"sales": {"anchor": "sold", "path": ["sale"], **calendar(n)}}),
        _bridges,
        ("bridge_sales",),
    ),
    "wide": Work(_wide_model, _mostly_idle, ("hub_wide_0", "sat_wide_0")),
}
