"""The names and types that a query gives, as far as sqlglot can tell without running it."""

from sqlglot import exp, parse_one
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.annotate_types import annotate_types
from sqlglot.optimizer.qualify import qualify

from vaultdbt.importing.column_types import model_type

Columns = dict[str, str | None]  # name: type, if that is known


def columns_of_query(sql: str, dialect: str, tables: dict[str, Columns]) -> Columns:
    """Empty unless all of them are known by name. `tables` has what is known of those that it reads."""
    schema: dict[str, object] = {
        table: {name: type_ or "unknown" for name, type_ in columns.items()}
        for table, columns in tables.items()
        if columns
    }
    try:
        query = parse_one(sql, read=dialect)
        spelt = {name.lower(): name for name in query.named_selects} if isinstance(query, exp.Query) else {}
        query = qualify(query, schema=schema, dialect=dialect, validate_qualify_columns=False, quote_identifiers=False)
        query = annotate_types(query, schema=schema, dialect=dialect)
    except SqlglotError, RecursionError:
        return {}
    if not isinstance(query, exp.Query) or any(s.is_star or s.alias_or_name.startswith("_col_") for s in query.selects):
        return {}
    return {spelt.get(s.alias_or_name.lower(), s.alias_or_name): _type_of(s, dialect) for s in query.selects}


def _type_of(selected: exp.Expr, dialect: str) -> str | None:
    found = selected.type
    if not found or (found.is_type("decimal") and not found.expressions):
        return None
    return model_type(found.sql(dialect), dialect)
