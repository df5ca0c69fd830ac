"""What a timed load consists of, and the pieces that its models and data are made from."""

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
    size: int = 10  # of the model: its snapshots, tables, columns or feeds
    appends: bool = False  # the source keeps its earlier rows
    since: date | None = None  # the first load date that is new, for a peer to filter by


@dataclass
class Work:
    model: Callable[[int], dict[str, Any]]  # from a step's size
    steps: Callable[[float, int], Iterator[Step]]  # from the scale and the number of repeats
    compared: tuple[str, ...]  # tables whose rows are counted
    peer_work: str | None = None  # another work, if a peer has the same models for it


def source_table(columns: dict[str, str], **rest: Any) -> dict[str, Any]:
    return {"loaded_at": "loaded_at", "columns": {**columns, "loaded_at": "timestamp"}, **rest}


def model_of(hubs: dict[str, str], tables: dict[str, Any], **rest: Any) -> dict[str, Any]:
    return {"hubs": {name: {"key": key} for name, key in hubs.items()}, "sources": {"src": {"tables": tables}}, **rest}


def driven_model(source: str, link: str, **rest: Any) -> dict[str, Any]:
    table = source_table(ORDER_COLUMNS, keys={"sold": "order_no", "customer": "customer_no"}, links=[link])
    links = {link: {"hubs": ["sold", "customer"], "driving_key": "sold"}}
    return model_of({"sold": "order_no", "customer": "customer_no"}, {source: table}, links=links, **rest)


def numbered_rows(count: float, day: int, columns: str, key: str = "id") -> str:
    numbers = f"select {key} as n, id from range({int(count)}) as numbers (id)"
    return f"select {columns}, timestamp '2026-01-01' + interval {day} day as loaded_at from ({numbers}) as keys"


def order_rows(
    count: float, day: int, key: str = "id", version: str = "0", customer: str = "n % 1000000", text: str = "'O-' || n"
) -> str:
    columns = (
        f"{text} as order_no, 'C-' || ({customer}) as customer_no, 'status ' || ({version}) as status,"
        " cast(n % 100000 / 100 as decimal(12,2)) as amount, 'Deliver to door ' || (n * 7919 % 9973) as note,"
        " date '2025-01-01' + cast(n % 365 as int) as ordered_on"
    )
    return numbered_rows(count, day, columns, key)


def half_known(size: float, day: int, delivered: int = 10_000) -> str:
    """Keys for a delivery: every second one is spread over the stored keys, and the others are new."""
    stride = max(int(size) // delivered, 1)
    return f"case when id % 2 = 0 then id * {stride} else {int(size) + delivered * day} + id end"


def calendar(snapshots: int) -> dict[str, Any]:
    return {
        "every": "day",
        "start": "2026-01-01",
        "end": str(date(2026, 1, 1) + timedelta(snapshots - 1)),
        "keep": "all",
    }
