"""Loads of unusual shape. Run each with --scale 0.1 and 1 to see how it grows."""

from collections.abc import Iterator
from typing import Any

from benchmarks.work import (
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


def _columns_model(columns: int) -> dict[str, Any]:
    payload = {f"column_{n}": ("string", "int", "decimal(12,2)", "date")[n % 4] for n in range(columns)}
    satellites = {"thing": {"parent": "thing", "columns": list(payload)}}
    table = source_table({"code": "string", **payload}, keys={"thing": "code"}, satellites=satellites)
    return model_of({"thing": "code"}, {"things": table})


def _columns(scale: float, repeats: int) -> Iterator[Step]:
    columns = int(500 * scale)
    for day in range(repeats + 1):
        values = (f"'text {day} ' || n", "cast(n as int)", "cast(n / 4 as decimal(12,2))", "date '2026-01-01'")
        payload = ", ".join(f"{values[n % 4]} as column_{n}" for n in range(columns))
        rows = numbered_rows(10_000, day, f"'K-' || n as code, {payload}")
        yield Step(f"10,000 rows of {columns} columns" if day else None, {"things": rows}, size=columns)


def _versions(scale: float, repeats: int) -> Iterator[Step]:
    versions = int(1e6 * scale)

    def readings(count: int, day: int) -> str:
        dated = numbered_rows(count, day, f"'K' as code, '{day} ' || n as column_0, n")
        return f"select code, column_0, loaded_at + n * interval '0.01' second as loaded_at from ({dated}) as dated"

    yield Step(f"one key, first load of {versions:,} versions", {"things": readings(versions, 0)}, size=1)
    for day in range(1, repeats + 1):
        yield Step(f"one key, 100 more versions after {versions:,}", {"things": readings(100, day)}, size=1)


def _feeds_model(feeds: int) -> dict[str, Any]:
    table = source_table({"code": "string"}, keys={"thing": "code"})
    return model_of({"thing": "code"}, {f"feed_{n}": table for n in range(feeds)})


def _feeds(scale: float, repeats: int) -> Iterator[Step]:
    feeds = int(50 * scale)
    for day in range(repeats + 1):
        key = half_known(10_000, day, 1_000) if day else "id"
        deliver = {
            f"feed_{n}": numbered_rows(1_000 if day else 10_000, day, f"'{n}-' || n as code", key) for n in range(feeds)
        }
        yield Step(f"a hub with {feeds} feeds of 1,000 rows" if day else None, deliver, size=feeds)


def _history_model(days: int) -> dict[str, Any]:
    way = {"anchor": "sold", "path": ["sale"]}
    then = calendar(days) | {"start": "2026-01-11"}
    pits = {"sold": {"anchor": "sold", "every": "change"}}
    model = driven_model("sales", "sale", bridges={"now": way, "then": way | then}, pits=pits)
    model["sources"]["src"]["tables"]["sales"]["satellites"] = {"sold": {"parent": "sold", "columns": ["status"]}}
    return model


def _history(scale: float, repeats: int) -> Iterator[Step]:
    """Each key has had up to ten partners and versions when the same deliveries begin."""
    keys, before = 300_000, int(10 * scale)
    moves = (order_rows(keys, day, version=str(day), customer=f"n + {day}") for day in range(before))
    yield Step(deliver={"sales": " union all ".join(moves)}, size=11)
    for day in range(11, 11 + repeats):
        rows = order_rows(10_000, day, half_known(keys, day), str(day), f"n + {day}")
        for name, select in (
            ("raw vault", "vault_ledger stg_src_sales tag:vault_hubs_and_links tag:vault_satellites"),
            ("bridge of the present", "bridge_now"),
            ("bridge, one more snapshot", "bridge_then"),
            ("PIT of changes", "pit_sold"),
        ):
            deliver = {"sales": rows} if name == "raw vault" else {}
            yield Step(f"{name} after {before} versions a key", deliver, select, size=day + 1)


EXTREMES = {
    "columns": Work(_columns_model, _columns, ()),
    "versions": Work(_columns_model, _versions, ()),
    "history": Work(_history_model, _history, ()),
    "feeds": Work(_feeds_model, _feeds, ()),
}
