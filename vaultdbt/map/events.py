"""What the timeline shows of one delivery or version."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from vaultdbt.map.reader import as_text

Values = dict[str, Any]  # one row's shown payload


@dataclass(frozen=True)
class Difference:
    changes: list[tuple[str, str | None, str | None]] = field(default_factory=list)  # column, before, after
    left: list[str] = field(default_factory=list)  # whole rows, as of a set
    joined: list[str] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.changes or self.left or self.joined)


@dataclass(frozen=True)
class Event:
    date: str | None
    outcome: str  # one of OUTCOMES in timeline.js
    why: str
    difference: Difference = Difference()
    source: str | None = None
    sequence: str | None = None
    hashdiff: str | None = None


def changed_columns(before: Values, after: Values) -> Difference:
    """Values are compared by `repr`, under which NaN equals itself."""
    pairs = [(name, before.get(name), value) for name, value in after.items()]
    return Difference([(name, as_text(old), as_text(new)) for name, old, new in pairs if repr(old) != repr(new)])


def changed_rows(before: Sequence[Values], after: Sequence[Values]) -> Difference:
    """Members of a set have no key, so each is taken whole."""
    rows = {repr(row): row for row in (*before, *after) if row}
    old, new = (Counter(repr(row) for row in side if row) for side in (before, after))
    left, joined = (sorted(_row_text(rows[text]) for text in side.elements()) for side in (old - new, new - old))
    return Difference(left=left, joined=joined)


def _row_text(row: Values) -> str:
    return ", ".join(f"{name}: {'NULL' if value is None else as_text(value)}" for name, value in row.items())
