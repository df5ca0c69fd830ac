"""Reads a live catalog: Unity Catalog's information_schema, or DuckDB's own."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import Any

import duckdb
from sqlglot import exp

from vaultdbt.importing.column_types import type_or_text
from vaultdbt.importing.schema import ForeignKey, Schema, SourceColumn, SourceTable
from vaultdbt.importing.yaml_text import scalar
from vaultdbt.problems import UserError, did_you_mean

Query = Callable[[str], list[tuple[Any, ...]]]

# Each engine answers the same three questions, in rows of the same shape.
_UNITY_CATALOG = {
    "tables": """
        select table_schema, table_name, comment
        from {catalog}.information_schema.tables where {in_schema} order by 1, 2""",
    "columns": """
        select table_schema, table_name, column_name, full_data_type, comment, is_nullable = 'NO'
        from {catalog}.information_schema.columns where {in_schema} order by 1, 2, ordinal_position""",
    "keys": """
        select own.table_schema, own.table_name, own.constraint_name, constraints.constraint_type, own.column_name,
            parent.table_schema, parent.table_name, parent.column_name
        from (select * from {catalog}.information_schema.key_column_usage where {in_schema}) as own
        join {catalog}.information_schema.table_constraints as constraints
            on constraints.constraint_schema = own.constraint_schema
            and constraints.constraint_name = own.constraint_name
        left join {catalog}.information_schema.referential_constraints as refers
            on refers.constraint_schema = own.constraint_schema and refers.constraint_name = own.constraint_name
        left join {catalog}.information_schema.key_column_usage as parent
            on parent.constraint_catalog = refers.unique_constraint_catalog
            and parent.constraint_schema = refers.unique_constraint_schema
            and parent.constraint_name = refers.unique_constraint_name
            and parent.ordinal_position = own.position_in_unique_constraint
        order by 1, 2, 3, own.ordinal_position""",
}
_DUCKDB = {
    "tables": """
        select table_schema, table_name, table_comment
        from information_schema.tables where table_catalog = {catalog_name} and {in_schema} order by 1, 2""",
    "columns": """
        select table_schema, table_name, column_name, data_type, column_comment, is_nullable = 'NO'
        from information_schema.columns where table_catalog = {catalog_name} and {in_schema}
        order by 1, 2, ordinal_position""",
    "keys": """
        select schema_name as table_schema, table_name, constraint_index, constraint_type,
            constraint_column_names[position], schema_name, referenced_table, referenced_column_names[position]
        from duckdb_constraints(), generate_series(1, len(constraint_column_names)) as positions (position)
        where database_name = {catalog_name} and {in_schema}
        order by 1, 2, 3, position""",
}


def read_catalog(query: Query, dialect: str, catalog: str, schema_name: str | None) -> Schema:
    """One schema, or all of them."""
    queries = _DUCKDB if dialect == "duckdb" else _UNITY_CATALOG

    def ask(question: str, only: str | None = schema_name) -> list[tuple[Any, ...]]:
        wanted = exp.Literal.string((only or "information_schema").lower()).sql(dialect)
        return query(
            queries[question].format(
                catalog=exp.to_identifier(catalog).sql(dialect),
                catalog_name=exp.Literal.string(catalog).sql(dialect),
                in_schema=f"lower(table_schema) {'=' if only else '<>'} {wanted}",
            )
        )

    schema, tables = Schema(catalog, in_warehouse=True), {}
    for home, name, comment in ask("tables"):
        tables[home, name] = schema.add(SourceTable(name, home, description=comment or ""))
    if not tables:
        advice = did_you_mean(schema_name, (row[0] for row in ask("tables", None))) if schema_name else ""
        raise UserError(f"{'.'.join(filter(None, [catalog, schema_name]))} has no table that you may see.{advice}")
    for home, name, column, written, comment, required in ask("columns"):
        if table := tables.get((home, name)):
            type_ = type_or_text(written, dialect, f"{name}.{column}", schema.notes)
            table.columns.append(SourceColumn(column, type_, comment or "", required))
    for (home, name, _, kind), rows in groupby(ask("keys"), key=lambda row: row[:4]):
        if table := tables.get((home, name)):
            _add_key(schema, table, kind, list(rows))
    return schema


def _add_key(schema: Schema, table: SourceTable, kind: str, rows: list[tuple[Any, ...]]) -> None:
    columns, parent_schemas, parents, parent_columns = list(zip(*rows, strict=True))[4:]
    if kind == "PRIMARY KEY":
        table.primary_key = columns
    elif kind == "UNIQUE":
        table.unique_keys.append(columns)
    elif kind == "FOREIGN KEY" and all(parents):
        table.foreign_keys.append(ForeignKey(columns, parents[0], parent_columns, parent_schemas[0]))
    elif kind == "FOREIGN KEY":
        cause = "its parent is in another catalog, or hidden from you"
        schema.notes.append(f"{table.name}: no link for {', '.join(columns)}, as {cause}.")


@contextmanager
def duckdb_errors(path: Path, is_csv: bool = False) -> Iterator[None]:
    try:
        yield
    except (duckdb.Error, UnicodeDecodeError) as error:
        cause = " ".join(str(error).split("Possible")[0].split("The search space")[0].split())[:600]
        if is_csv and isinstance(error, duckdb.InvalidInputException):
            rule = "It must be UTF-8, with as many fields in each line."
            cause = f"not readable as CSV. {rule} DuckDB says: {cause}"
        raise UserError(f"{path}: {cause}") from None


def read_duckdb(path: Path, schema_name: str | None, project: Path) -> Schema:
    with duckdb_errors(path), duckdb.connect(path, read_only=True) as connection:
        catalog = connection.execute("select current_database()").fetchall()[0][0]
        schema = read_catalog(lambda sql: connection.execute(sql).fetchall(), "duckdb", catalog, schema_name)
    relative = Path(os.path.relpath(path, project)).as_posix()
    if relative == "warehouse.duckdb":
        schema.catalog = None
    else:
        attach = f"attach: [{{path: {scalar(relative)}, read_only: true}}]"
        schema.notes.append(f"To load from this file, give the DuckDB target in profiles.yml: {attach}")
    return schema
