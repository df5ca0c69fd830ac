"""What a user's SQL expression depends on."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache


@dataclass(frozen=True)
class Dependencies:
    columns: frozenset[str]  # in lower case
    can_move: bool  # its value can change while the row stays the same, or the SQL could not be read


@cache
def dependencies_of(sql: str) -> Dependencies:
    import sqlglot  # slow to import, and most models have no expression
    from sqlglot import exp

    try:
        tree = sqlglot.parse_one(sql, read="databricks")
    except sqlglot.errors.SqlglotError:
        return Dependencies(frozenset(), can_move=True)
    columns = frozenset(column.parts[0].name.lower() for column in tree.find_all(exp.Column))
    clock = (exp.CurrentTimestamp, exp.Localtimestamp, exp.CurrentDate)
    # A function that sqlglot does not know may be one of the user's, which looks something up.
    others = (exp.CurrentUser, exp.Rand, exp.Uuid, exp.Select, exp.Window, exp.Anonymous)
    return Dependencies(columns, can_move=bool(tree.find(*clock, *others)) or "_metadata" in columns or "{{" in sql)


def words_in(expressions: Iterable[str]) -> set[str]:
    return set(re.findall(r"\w+", " ".join(expressions).lower()))
