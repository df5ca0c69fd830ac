"""A generated project with a schema of its own, driven as a user would."""

import json
import uuid
from contextlib import nullcontext
from datetime import datetime, timedelta
from unittest import mock

from click.testing import CliRunner
from ruamel.yaml import YAML

from integration_tests.harness.dbt_runs import run_in_process, run_program
from vaultdbt.cli import main, operating
from vaultdbt.dbt_project import read_dbt_project
from vaultdbt.problems import UserError
from vaultdbt.scaffold import scaffold
from vaultdbt.warehouse.dbt_session import Target

ZERO = bytes(32)


def day(number, hours=0):
    return datetime(2026, 1, 1) + timedelta(days=number - 1, hours=hours)


def read_yaml(text):
    return YAML(typ="safe").load(text)


class Project:
    def __init__(self, engine, folder, example=None):
        self.engine, self.folder = engine, folder
        self.schema = f"vaultdbt_test_{uuid.uuid4().hex[:8]}"
        self.source_columns = {}
        self.variables = {}  # for every run
        scaffold(folder, example)
        profile = {"target": "test", "outputs": {"test": engine.output(self.schema)}}
        (folder / "profiles.yml").write_text(json.dumps({read_dbt_project(folder).name: profile}))
        engine.run(f"create schema {self.schema}")

    def define(self, model, *options, physical=None):
        """Writes the model, generates, and creates or widens the source tables, in the project's own schema."""
        model = read_yaml(model) if isinstance(model, str) else model
        self.provide(model, physical)
        (self.folder / "vault" / "model.yml").write_text(json.dumps(model, default=str, ensure_ascii=False))
        self.cli("generate", str(self.folder), *options)
        return model

    def provide(self, model, physical=None):
        for source in model["sources"].values():
            source["schema"] = self.schema
            for name, table in source["tables"].items():
                if not {"sql", "ref", "identifier"} & table.keys():
                    self._provide(name, table, (physical or {}).get(name, {}))

    def _provide(self, name, table, physical):
        columns = {n: c if isinstance(c, str) else c["type"] for n, c in table["columns"].items()} | physical
        columns = {n: c[self.engine.dialect] if isinstance(c, dict) else c for n, c in columns.items()}
        feeds_changes = table.get("delivery") == "change_feed"
        if feeds_changes and self.engine.dialect == "duckdb":
            columns |= {"_change_type": "string", "_commit_version": "bigint", "_commit_timestamp": "timestamp"}
        if name not in self.source_columns:
            on_delta = feeds_changes and self.engine.dialect != "duckdb"
            properties = "tblproperties (delta.enableChangeDataFeed = true)" if on_delta else ""
            self.engine.create(self.table(name), columns, properties)
            self.source_columns[name] = columns
        for column in [column for column in columns if column not in self.source_columns[name]]:
            self.sql(f"alter table ${name} add column {self.engine.quote(column)} {self.engine.type(columns[column])}")
            self.source_columns[name][column] = columns[column]

    def table(self, name):
        return f"{self.schema}.{name}"

    def deliver(self, name, rows):
        """Each row gives the table's first columns, in order."""
        columns = self.source_columns[name]
        self.engine.insert(self.table(name), columns, [[*row, *[None] * (len(columns) - len(row))] for row in rows])

    def sql(self, statement):
        """`$name` is a table of this project, and «name» a quoted column."""
        mark = self.engine.quote("x")[0]
        return self.engine.rows(statement.replace("$", f"{self.schema}.").replace("«", mark).replace("»", mark))

    def contents(self, *names):
        return {name: sorted(self.sql(f"select * from ${name}"), key=repr) for name in names}

    def dbt(self, *arguments, may_fail=False, **variables):
        options = ["--project-dir", str(self.folder), "--profiles-dir", str(self.folder)]
        options += ["--vars", json.dumps(self.variables | variables)] if self.variables or variables else []
        if self.engine.program:
            run = run_program(self.engine, [*arguments, *options])
        else:
            run = run_in_process([*arguments, *options])
        assert may_fail or run.succeeded, "\n".join(f"{n}: {text}" for n, text in run.failures.items()) or run.errors
        return run

    def cli(self, *arguments, may_fail=False, input=None):
        def invoke(_, words, quiet=True):
            """Runs an operation's macro with the dbt that is being tested."""
            run = self.dbt(*words, may_fail=True)
            if not run.succeeded:
                raise UserError(run.errors)
            return None, run.printed

        is_operation = arguments[0] in [command.name for command in operating.COMMANDS]
        with mock.patch.object(Target, "invoke", invoke) if is_operation and self.engine.program else nullcontext():
            result = CliRunner().invoke(main, arguments, input=input, catch_exceptions=False)
        assert may_fail or result.exit_code == 0, result.output
        return result
