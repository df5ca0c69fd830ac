"""Runs SQL as people type it: several statements, with bare table names."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import sqlglot
from sqlglot import TokenType, exp
from sqlglot.errors import SqlglotError, TokenError

from vaultdbt.problems import UserError
from vaultdbt.warehouse.dbt_session import Warehouse


@dataclass(frozen=True)
class Statement:
    sql: str
    line: int


@dataclass(frozen=True)
class Result:
    headings: list[str]
    rows: list[list[Any]]
    is_cut: bool


def run(warehouse: Warehouse, sql: str, limit: int | None) -> Result:
    headings, rows = warehouse.query(qualified(sql, warehouse.relations, warehouse.dialect), limit and limit + 1)
    shown = [[with_hex(value) for value in row] for row in rows[:limit]]
    return Result(headings, shown, len(rows) > len(shown))


def with_hex(value: Any) -> Any:
    """Bytes become hex text, inside lists and structs too."""
    if isinstance(value, bytes | bytearray):
        return value.hex()
    if isinstance(value, dict):
        return {with_hex(key): with_hex(item) for key, item in value.items()}
    return [with_hex(item) for item in value] if isinstance(value, list | tuple) else value


def statements(script: str, dialect: str) -> list[Statement]:
    try:
        tokens = sqlglot.tokenize(script, dialect)
    except TokenError as error:
        raise UserError(f"a quote or comment is never closed. {error}") from None
    found, start, line = [], 0, None
    for token in tokens:
        if token.token_type != TokenType.SEMICOLON:
            if line is None:
                start, line = token.start, token.line
        elif line:
            found.append(Statement(script[start : token.start], line))
            line = None
    return [*found, Statement(script[start:], line)] if line else found


def is_finished(script: str, dialect: str) -> bool:
    """Whether nothing is left open: it is empty, or ends with a semicolon outside any quote."""
    try:
        return all(token.token_type == TokenType.SEMICOLON for token in sqlglot.tokenize(script, dialect)[-1:])
    except TokenError:
        return False


def qualified(sql: str, relations: Mapping[str, str], dialect: str) -> str:
    """Puts the full name in place of each bare model name. Every other character stays as it was typed."""
    try:
        tree = sqlglot.parse_one(sql, dialect=dialect)
    except SqlglotError:
        return sql  # the warehouse knows more syntax than the parser, and words its own errors better
    known = {name.lower(): relation for name, relation in relations.items()}
    places = {
        (table.this.meta["start"], table.this.meta["end"] + 1): known[table.name.lower()]
        for table in tree.find_all(exp.Table)
        if isinstance(table.this, exp.Identifier) and "start" in table.this.meta
        if not table.db and table.name.lower() in known.keys() - _visible_ctes(table)
    }
    for (start, end), relation in sorted(places.items(), reverse=True):
        sql = sql[:start] + relation + sql[end:]
    return sql


def _visible_ctes(table: exp.Table) -> set[str]:
    """A CTE sees those before it, and itself only if it is recursive."""
    names: set[str] = set()
    node: Any = table
    while parent := node.parent:
        if isinstance(parent, exp.With):
            ctes = parent.expressions[: (node.index or 0) + parent.recursive]
        else:
            ctes = [] if isinstance(node, exp.With) else getattr(parent.args.get("with_"), "expressions", [])
        names.update(cte.alias.lower() for cte in ctes)
        node = parent
    return names
