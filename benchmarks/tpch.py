"""A day's load of TPC-H, whose sources keep their history. A row's load date is the day of its order."""

import subprocess
import sys
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.work import Step, Work, source_table

_MONEY = "decimal(15,2)"
_LAST_DAY = date(1998, 8, 2)


def _typed(prefix: str, texts: str, **others: str) -> dict[str, str]:
    return {f"{prefix}_{name}": type_ for name, type_ in (dict.fromkeys(texts.split(), "string") | others).items()}


PAYLOADS = {
    "customer": _typed("c", "name address phone mktsegment comment", acctbal=_MONEY),
    "part": _typed("p", "name mfgr brand type container comment", retailprice=_MONEY),
    "supplier": _typed("s", "name address phone comment", acctbal=_MONEY),
    "orders": _typed("o", "orderstatus orderpriority clerk comment", totalprice=_MONEY, orderdate="date"),
    "lineitem": _typed("l", "returnflag shipmode comment", quantity=_MONEY, extendedprice=_MONEY, shipdate="date"),
}
# Each table's keys, and the parent of its satellite.
_KEYS = {
    "customer": ({"customer": "c_custkey"}, "customer"),
    "part": ({"part": "p_partkey"}, "part"),
    "supplier": ({"supplier": "s_suppkey"}, "supplier"),
    "orders": ({"order": "o_orderkey", "customer": "o_custkey"}, "order"),
    "lineitem": ({"order": "l_orderkey", "part": "l_partkey", "supplier": "l_suppkey"}, "line"),
}


def _model(_: int) -> dict[str, Any]:
    tables = {
        name: source_table(
            dict.fromkeys(keys.values(), "bigint") | PAYLOADS[name],
            keys=keys,
            satellites={name: {"parent": parent, "columns": list(PAYLOADS[name])}},
        )
        for name, (keys, parent) in _KEYS.items()
    }
    tables["orders"]["links"] = ["buyer"]
    tables["lineitem"]["columns"]["l_linenumber"] = "int"
    tables["lineitem"]["links"] = {"line": {"dependent_keys": {"line_no": "l_linenumber"}}}
    return {
        "hubs": {name: {"key": {f"{name}_no": "bigint"}} for name in ("customer", "part", "supplier", "order")},
        "links": {
            "buyer": {"hubs": ["order", "customer"]},
            "line": {"hubs": ["order", "part", "supplier"], "dependent_keys": {"line_no": "int"}},
        },
        "sources": {"src": {"tables": tables}},
    }


def _days(scale: float, repeats: int) -> Iterator[Step]:
    with TemporaryDirectory() as folder:
        generate = [Path(sys.executable).with_name("tpchgen-cli"), "parquet", "--scale-factor", str(scale)]
        subprocess.run([*generate, "--tables", ",".join(_KEYS), "--output-dir", folder], check=True)
        files = {name: f"parquet.`{folder}/{name}.parquet`" for name in _KEYS}

        def ordered(first: date, last: date) -> dict[str, str]:
            dated = "cast(o_orderdate as timestamp) as loaded_at"
            orders = f"select *, {dated} from {files['orders']} where o_orderdate between '{first}' and '{last}'"
            lines = f"select l.*, loaded_at from {files['lineitem']} l join ({orders}) on l_orderkey = o_orderkey"
            return {"orders": f"{orders} order by loaded_at", "lineitem": f"{lines} order by loaded_at"}

        first, start = date(1992, 1, 1), _LAST_DAY - timedelta(repeats)
        masters = {name: f"select *, timestamp '{first}' as loaded_at from {files[name]}" for name in _KEYS}
        yield Step(deliver=masters | ordered(first, start), since=first)
        for day in (start + timedelta(number + 1) for number in range(repeats)):
            yield Step(f"a day of TPC-H at scale {scale:g}", ordered(day, day), appends=True, since=day)


TPCH = {"tpch": Work(_model, _days, ("hub_order", "link_line", "sat_orders", "sat_lineitem"))}
