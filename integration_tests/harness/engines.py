"""The engines that the same tests run on."""

import os
import re
from contextlib import contextmanager
from datetime import UTC, date, datetime
from decimal import Decimal

import duckdb


def plain(value):
    """One form for what different drivers return."""
    if isinstance(value, datetime):
        return value.astimezone(UTC).replace(tzinfo=None) if value.tzinfo else value
    if hasattr(value, "asDict"):
        value = value.asDict()
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [plain(item) for item in value]
    return bytes(value) if isinstance(value, bytearray) else value


class Engine:
    program = None

    def rows(self, sql):
        return [tuple(map(plain, row)) for row in self.run(sql)]

    def create(self, table, columns, properties=""):
        listed = ", ".join(f"{self.quote(name)} {self.type(type_)}" for name, type_ in columns.items())
        self.run(f"create table {table} ({listed}) {properties}")

    def insert(self, table, columns, rows):
        """`columns` maps names to types. A value in the form {sql: ...} is an expression."""
        if rows:
            values = ", ".join(f"({', '.join(map(self.literal, row, columns.values(), strict=True))})" for row in rows)
            self.run(f"insert into {table} ({', '.join(map(self.quote, columns))}) values {values}")

    def literal(self, value, type_):
        if isinstance(value, dict):
            return value.get(self.dialect) or value["sql"]
        if value is None or type(value) is int:
            return "null" if value is None else self.text(str(value)) if type_ == "string" else str(value)
        if type_ == "binary":
            return f"unhex('{value}')"
        text = str(value).lower() if isinstance(value, bool) else str(value)
        if type_ == "timestamp" and isinstance(value, date) and self.dialect != "duckdb":
            text += "Z"
        assert isinstance(value, str | bool | float | Decimal | date)
        return self.text(text) if type_ == "string" else f"cast({self.text(text)} as {self.type(type_)})"


class DuckDb(Engine):
    name = dialect = "duckdb"

    def __init__(self, folder, program=None):
        """`program` is another dbt than the one in this process."""
        self.path, self.program = str(folder / "warehouse.duckdb"), program
        if program:  # it may have an older DuckDB
            duckdb.connect(self.path, config={"storage_compatibility_version": "v1.4.0"}).close()
        self.connection = duckdb.connect(self.path)  # a dbt in this process shares the open database

    @contextmanager
    def released(self):
        """Lets another process open the database."""
        self.connection.close()
        try:
            yield
        finally:
            self.connection = duckdb.connect(self.path)

    def output(self, schema):
        return {"type": "duckdb", "path": self.path, "schema": schema, "threads": 2}

    def run(self, sql):
        return self.connection.execute(sql).fetchall()

    def quote(self, name):
        return '"' + name.replace('"', '""') + '"'

    def text(self, text):
        return "'" + text.replace("'", "''") + "'"

    def type(self, type_):
        return type_.replace("timestamp_ntz", "timestamp")


class _Databricks(Engine):
    dialect = "databricks"

    def quote(self, name):
        return "`" + name.replace("`", "``") + "`"

    def text(self, text):
        return "'" + re.sub(r"([\\'])", r"\\\1", text).replace("$", r"\u0024") + "'"

    def type(self, type_):
        return type_

    def create(self, table, columns, properties=""):
        super().create(table, columns, properties or "tblproperties ('delta.columnMapping.mode' = 'name')")


class Spark(_Databricks):
    name = "spark"

    def __init__(self, wire):
        self.wire = wire

    def output(self, schema):
        unused = {"host": "127.0.0.1", "http_path": "/sql/1.0/warehouses/local", "token": "unused"}
        return {"type": "databricks", **unused, "catalog": "spark_catalog", "schema": schema, "threads": 3}

    def run(self, sql):
        return self.wire.run(sql)[1]


class Workspace(_Databricks):
    """A real workspace, from the DATABRICKS_* variables. The tests make and drop schemas in its catalog."""

    name = "databricks"
    VARIABLES = ("DATABRICKS_HOST", "DATABRICKS_HTTP_PATH", "DATABRICKS_TOKEN", "DATABRICKS_CATALOG")

    def __init__(self):
        from databricks import sql

        host, path, token, catalog = (os.environ[name] for name in self.VARIABLES)
        self.connection = sql.connect(host, path, token, catalog=catalog)

    def output(self, schema):
        settings = {name.removeprefix("DATABRICKS_").lower(): f"{{{{ env_var('{name}') }}}}" for name in self.VARIABLES}
        return {"type": "databricks", **settings, "schema": schema, "threads": 4}

    def run(self, sql):
        with self.connection.cursor() as cursor:
            return cursor.execute(sql).fetchall()
