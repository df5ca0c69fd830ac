"""Names that need quotes in SQL."""

import re

BARE_NAME = "[A-Za-z_][A-Za-z0-9_]*"
# Words that either engine may read as something other than a column.
RESERVED = frozenset(
    """all analyse analyze and anti any array as asc asof asymmetric at authorization between bigint binary bit boolean
    both by call case cast char character check cluster coalesce collate collation collations column columns
    concurrently constraint create cross cube current_catalog current_date current_path current_role current_schema
    current_time current_timestamp current_user dec decimal default deferrable desc describe distinct distribute div do
    else end escape except execute exists extract false fetch filter float for foreign freeze from full generated glob
    grant group grouping grouping_id having identifier ilike in initially inner inout int integer intersect interval
    into is isnull join lambda lateral leading left like limit localtime localtimestamp map minus national natural nchar
    none not notnull null nullif numeric offset on only or order out outer over overlaps overlay pivot pivot_longer
    pivot_wider placing position positional precision primary qualify real recursive references regexp returning right
    rlike rollup row select semi session_user setof show similar smallint some sort sql struct substring summarize
    symmetric table tablesample then time timestamp to trailing treat trim true try_cast tuple union unique unknown
    unpack unpivot user using values varchar variadic verbose when where window with within""".split()  # noqa: SIM905
)


def is_bare(name: str) -> bool:
    return bool(re.fullmatch(BARE_NAME, name)) and name.lower() not in RESERVED
