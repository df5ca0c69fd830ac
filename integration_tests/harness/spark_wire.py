"""Replaces the wire connection of the real dbt-databricks adapter with one to a Spark Connect server."""

import json
import re
import time
import uuid
import warnings
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from types import SimpleNamespace
from unittest import mock

import pyarrow
from databricks.sql.exc import Error
from databricks.sql.result_set import ResultSet
from databricks.sql.utils import ParamEscaper

from integration_tests.harness.information_schema import with_information_schema
from integration_tests.harness.unity import Unity

_DESCRIBE_AS_JSON = re.compile(r"describe table extended (\S+) as json", re.I)
_TABLE_LISTING = re.compile(r"`information_schema`\.`tables`.*table_schema = '(\w+)'", re.I | re.S)


def _in_utc(local):
    """`astimezone` looks a day ahead, and so overflows at the end of time."""
    offset = (local if local.year < 9999 else local.replace(year=2000)).astimezone().utcoffset()
    return (local - offset).replace(tzinfo=UTC)


class SparkWire:
    """`log` has each statement with its duration."""

    def __init__(self, address, settings):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", FutureWarning)
            from pyspark.sql import SparkSession

            self.spark = SparkSession.builder.remote(address).create()
        for name, value in settings.items():
            self.spark.conf.set(name, value)
        self.unity, self.log = Unity(), []

    @contextmanager
    def installed(self):
        replacements = {
            "databricks.sql.connect": lambda **options: _Connection(self, options),
            "dbt.adapters.databricks.connections.check_spog_preconditions": lambda **_: None,
            "dbt.adapters.databricks.connections.SqlUtils.prepare_connection_arguments": lambda given, *_: (
                given.connection_parameters
            ),
            # The adapter would otherwise build a client for the workspace's API.
            "dbt.adapters.databricks.credentials.DatabricksCredentials.authenticate": lambda _: mock.Mock(),
        }
        with ExitStack() as stack:
            for name, replacement in replacements.items():
                stack.enter_context(mock.patch(name, replacement))
            # A client that outlives its server keeps retrying at exit.
            stack.callback(self.spark.stop)
            yield self

    def run(self, statement, connection=None):
        """Column names and rows. For a `connection`, Spark's values are as the Databricks connector would give them."""
        if (answer := self.unity.govern(statement)) is not None:
            return answer
        if listing := _TABLE_LISTING.search(statement):
            return ["table_name", "table_type", "file_format", "table_owner", "databricks_table_type"], self._tables(
                listing[1]
            )
        if described := _DESCRIBE_AS_JSON.match(statement):  # Spark has this only for tables that are not Delta
            columns = [{"name": n, "type": {"name": t}} for n, t in self.spark.table(described[1]).dtypes]
            return ["json_metadata"], [(json.dumps({"columns": columns}),)]
        statement = with_information_schema(statement, self.spark, self.unity.keys)
        if (rows := self.unity.answer(statement)) is not None:
            return ["name", "type"], rows
        # Spark's own catalog takes no catalog in a table's new name; Unity Catalog does.
        statement = statement.replace(" rename to `spark_catalog`.", " rename to ")
        if connection:
            table = self._fetch(statement)[0]
            return table.column_names, _as_the_connector_gives(table, connection)
        schema, rows = self._send(statement)
        # Like the Databricks driver, give timestamps with their zone.
        zoned = [field.dataType.typeName() == "timestamp" for field in schema]
        rows = [
            tuple(_in_utc(v) if z and isinstance(v, datetime) else v for v, z in zip(row, zoned, strict=True))
            for row in rows
        ]
        return schema.names, rows

    def _fetch(self, statement):
        """One request, as to a warehouse. `spark.sql().collect()` makes three, and has a query analysed twice."""
        from pyspark.sql.connect.plan import SQL

        return self.spark.client.to_table(SQL(statement).to_proto(self.spark.client), {})

    def _send(self, statement):
        from pyspark.sql.conversion import ArrowTableToRowsConversion

        table, schema, _ = self._fetch(statement)
        return schema, ArrowTableToRowsConversion.convert(table, schema)

    def _tables(self, schema):
        if not self.spark.catalog.databaseExists(schema):
            return []
        views = {row.viewName for row in self._send(f"show views in {schema}")[1]}
        names = [row.tableName for row in self._send(f"show tables in {schema}")[1]]
        return [
            (n, "view", None, "owner", None) if n in views else (n, "table", "delta", "owner", "managed") for n in names
        ]


def _as_the_connector_gives(table, connection):
    if not table.num_rows or not table.num_columns:
        return []
    for number, field in enumerate(table.schema):
        if getattr(field.type, "tz", None):  # a warehouse sends UTC, whatever the session's zone
            table = table.set_column(number, field.name, table[number].cast(pyarrow.timestamp("us", "Etc/UTC")))
    result = SimpleNamespace(connection=connection, description=[(name,) for name in table.column_names])
    return ResultSet._convert_arrow_table(result, table)


class _Connection:
    def __init__(self, wire, options):
        self.wire, self.disable_pandas = wire, options.get("_disable_pandas", False)

    def cursor(self):
        return _Cursor(self)

    def get_session_id_hex(self):
        return uuid.uuid4().hex

    def close(self):
        pass


class _Cursor:
    query_id = description = None
    rowcount = -1

    def __init__(self, connection):
        self.connection = connection

    def execute(self, statement, bindings=None):
        statement, started = re.sub(r"^\s*/\*.*?\*/", "", statement, flags=re.S).strip(), time.perf_counter()
        if bindings:  # seeds
            statement %= tuple(map(ParamEscaper().escape_item, bindings))
        try:
            columns, self.rows = self.connection.wire.run(statement, self.connection)
        except Exception as error:
            raise Error(str(error).partition("JVM stacktrace")[0][:3000]) from None
        finally:
            self.connection.wire.log.append((statement, time.perf_counter() - started))
        self.description = [(name, "string") for name in columns] or None
        return self

    def schemas(self, *_, **__):
        return self.execute("show schemas")

    def fetchall(self):
        return self.rows

    def fetchmany(self, size):
        return self.rows[:size]

    def fetchone(self):
        return next(iter(self.rows), None)

    def close(self):
        pass

    cancel = close
