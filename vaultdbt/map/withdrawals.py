"""Tells what corrections, backfills and rewinds have taken out of one key's history."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import pairwise
from typing import Any

from vaultdbt.map.events import Event, Values, changed_columns, changed_rows
from vaultdbt.map.reader import as_text
from vaultdbt.resolve.tables import Column

_OUTCOMES = {"correction": "corrected", "backfill": "backfilled", "rewind": "rewound"}


def withdrawals(rows: Sequence[tuple[Any, ...]], columns: Sequence[Column], is_deleted: str) -> Iterator[Event]:
    """`rows` are those of queries/withdrawn_rows.sql. Each withdrawal is compared with what took its place."""
    states: dict[Any, dict[tuple[str | None, Any], list[Values]]] = defaultdict(lambda: defaultdict(list))
    for date, reason, withdrawn_at, text in rows:
        states[date][reason, withdrawn_at].append(_values(text, columns, is_deleted))
    for date, by_occasion in states.items():
        for ((reason, at), former), (_, later) in pairwise([*by_occasion.items(), ((None, None), [])]):
            if reason:
                is_one_row = len(former) == len(later) == 1 and former[0] and later[0]
                difference = changed_columns(former[0], later[0]) if is_one_row else changed_rows(former, later)
                what = "replaced what was stored for this date" if later else "took out what was stored for this date"
                why = f"On {(as_text(at) or '')[:16]} UTC, a {reason} {what}. vault_withdrawn_rows has the former rows."
                yield Event(as_text(date), _OUTCOMES[reason], why, difference)


def _values(text: str | None, columns: Sequence[Column], is_deleted: str) -> Values:
    """Empty for a tombstone, and for a row that was erased or is masked."""
    try:
        row = {name.lower(): value for name, value in json.loads(text or "", parse_float=str).items()}
    except ValueError, AttributeError:
        return {}
    if row.get(is_deleted.lower()):
        return {}
    return {c.name: _value(row.get(c.name.lower(), row.get(c.lasting_name)), c.type) for c in columns}


def _value(value: Any, type_: str) -> Any:
    """The JSON has a timestamp as microseconds."""
    return datetime(1970, 1, 1) + timedelta(microseconds=int(value)) if value and type_ == "timestamp" else value
