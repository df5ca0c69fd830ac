"""Runs dbt inside this process."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb
from dbt.adapters.factory import get_adapter_by_type
from dbt.cli.main import dbtRunner
from dbt_common.exceptions import DbtBaseException

from vaultdbt.dbt_project import read_dbt_project
from vaultdbt.problems import UserError


@dataclass(frozen=True)
class Target:
    """A project, and which of its profile's targets to use."""

    folder: Path
    name: str | None = None
    variables: str | None = None  # as for dbt's --vars
    project: Path | None = None  # another project, to run with the profile that `folder` would use

    def invoke(self, arguments: Sequence[str], quiet: bool = True) -> tuple[Any, list[str]]:
        """dbt's result, and what macros printed. Raises UserError with dbt's message if it fails."""
        read_dbt_project(self.folder)
        printed: list[str] = []
        errors: list[str] = []

        def listen(event: Any) -> None:
            if event.info.name == "JinjaLogInfo":
                printed.append(event.data.msg)
            elif event.info.level == "error":
                errors.append(event.info.msg)

        options = ["--target", self.name] if self.name else []
        options += ["--vars", self.variables] if self.variables else []
        options += ["--project-dir", str(self.project)] if self.project else []
        options += ["--log-level", "none"] if quiet else []
        with chdir(self.folder):  # a DuckDB path in a profile is relative to the working directory
            outcome = dbtRunner(callbacks=[listen]).invoke([*arguments, *options])
        if not outcome.success:
            cause = str(outcome.exception or "") or "\n".join(errors)
            raise UserError(cause if quiet else f"dbt {arguments[0]} failed.")
        return outcome.result, printed

    def operation(self, macro: str, **arguments: Any) -> Any:
        """Calls one of the bundled operations, which print their result as JSON when asked."""
        given = json.dumps({**arguments, "as_json": True})
        _, printed = self.invoke(["run-operation", macro, "--args", given, "--no-write-json"])
        return json.loads(printed[-1])

    @contextmanager
    def connect(self, **connector_options: Any) -> Iterator[Warehouse]:
        manifest, _ = self.invoke(["parse", "--no-write-json"])
        adapter: Any = get_adapter_by_type(manifest.metadata.adapter_type)
        if adapter.type() == "databricks":
            # Through pandas, the connector turns an array's NULL into NaN and its large integers into floats.
            adapter.config.credentials.connection_parameters.update(connector_options, _disable_pandas=True)
        try:
            with chdir(self.folder), adapter.connection_named("vaultdbt"):
                yield Warehouse(adapter, manifest)
        finally:
            adapter.cleanup_connections()


class Warehouse:
    def __init__(self, adapter: Any, manifest: Any) -> None:
        self.adapter, self.manifest = adapter, manifest
        self.dialect: str = adapter.type()  # `duckdb` or `databricks`, as sqlglot also calls them

    @property
    def relations(self) -> dict[str, str]:
        """Each model's and seed's full, quoted name."""
        nodes = self.manifest.nodes.values()
        return {n.name: n.relation_name for n in nodes if n.resource_type in ("model", "seed") and n.relation_name}

    def call(self, macro: str, **arguments: Any) -> Any:
        """What one of the project's macros returns."""
        with _plain_errors():
            return self.adapter.execute_macro(macro, macro_resolver=self.manifest, kwargs=arguments)

    def query(self, sql: str, limit: int | None = None) -> tuple[list[str], list[tuple[Any, ...]]]:
        """Column names and rows, with values as the driver gives them."""
        with _plain_errors():
            _, cursor = self.adapter.connections.add_query(sql, auto_begin=False)
            if not cursor.description:
                return [], []
            rows = cursor.fetchmany(limit) if limit else cursor.fetchall()
        return [column[0] for column in cursor.description], [tuple(row) for row in rows]


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except (DbtBaseException, duckdb.Error) as error:
        text = str(getattr(error, "msg", error))
        raise UserError(re.sub(r"^\s*(?:(?:Database|Runtime) Error\s+)+", "", text).strip()) from None
