"""What a user's SQL expression depends on."""

from dataclasses import dataclass
from functools import cache

_CLOCK_FUNCTIONS = {"now", "today", "getdate", "curdate", "get_current_timestamp", "transaction_timestamp"}


@dataclass(frozen=True)
class Dependencies:
    columns: frozenset[str] | None  # in lower case; None if the expression could not be read
    reads_clock: bool = False
    can_move: bool = True  # its value can change while the row stays the same


@cache
def dependencies_of(sql: str) -> Dependencies:
    import sqlglot  # slow to import, and most models have no expression
    from sqlglot import exp

    try:
        tree = sqlglot.parse_one(sql, read="databricks")
    except sqlglot.errors.SqlglotError:
        return Dependencies(None)
    columns = frozenset(column.parts[0].name.lower() for column in tree.find_all(exp.Column))
    unknown = {call.name.lower() for call in tree.find_all(exp.Anonymous)}
    reads_clock = bool(tree.find(exp.CurrentTimestamp, exp.Localtimestamp) or unknown & _CLOCK_FUNCTIONS)
    moving = tree.find(exp.CurrentDate, exp.CurrentUser, exp.Rand, exp.Uuid, exp.Select, exp.Window)
    # A function that sqlglot does not know may be one of the user's, which looks something up.
    return Dependencies(columns, reads_clock, bool(reads_clock or moving or unknown or "_metadata" in columns))
