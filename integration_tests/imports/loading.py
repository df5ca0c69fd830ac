"""Imports, generates and loads as a user would, and reads the result from the DuckDB file."""

import re

import duckdb
from click.testing import CliRunner
from dbt.adapters.duckdb.connections import DuckDBConnectionManager

from tests.importing.project import ImportProject
from vaultdbt.cli import main
from vaultdbt.warehouse.dbt_session import Target


class LoadedProject(ImportProject):
    def sql(self, statement):
        """`$name` is a table of the vault, less its ghost."""
        statement = re.sub(r"\$(\w+)", r"(from main.\1 where record_source <> 'SYSTEM')", statement)
        with duckdb.connect(self.folder / "warehouse.duckdb") as connection:
            return connection.execute(statement).fetchall()

    def rows(self, statement):
        return sorted(self.sql(statement), key=repr)

    def load(self, command="run"):
        result = CliRunner().invoke(main, ["generate", str(self.folder)], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        try:
            Target(self.folder, "local").invoke([command])
        finally:
            DuckDBConnectionManager.close_all_connections()  # dbt keeps the file open for the next run
