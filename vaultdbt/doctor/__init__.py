"""`vaultdbt doctor`: whether a target can load this vault, and what to do where it cannot."""

import shutil
import sys
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

from vaultdbt.doctor.findings import Finding, Secrets, cause
from vaultdbt.doctor.masks import check_masks
from vaultdbt.doctor.rights import check_rights
from vaultdbt.doctor.sources import check_sources
from vaultdbt.doctor.trial import Trial
from vaultdbt.generate import prepare
from vaultdbt.problems import UserError
from vaultdbt.resolve import load_vault
from vaultdbt.warehouse.dbt_session import Target, Warehouse

# The connector would otherwise try a wrong address for a quarter of an hour.
_PATIENCE = {"_retry_stop_after_attempts_duration": 90}
_CONNECTION_ADVICE = {
    "databricks": "Check DATABRICKS_HOST, DATABRICKS_HTTP_PATH and how you sign in, or the target in your profile. "
    "You need CAN USE on the warehouse. If it was stopped, it may be starting: try again.",
    "duckdb": "Check the target's path, and close any other program that has the file open.",
}


def examine(target: Target, with_trial: bool = False) -> Iterator[Finding]:
    secrets = Secrets()
    return map(secrets.hidden_in, _findings(target, with_trial, secrets))


def _findings(target: Target, with_trial: bool, secrets: Secrets) -> Iterator[Finding]:
    try:
        vault, outdated = load_vault(target.folder), prepare(target.folder).outdated
    except UserError as error:
        yield Finding("failure", "project", cause(error), "Mend that, and run `vaultdbt generate`.")
        return
    if outdated:
        yield Finding("failure", "project", "The generated files are out of date.", "Run `vaultdbt generate`.")
        return
    try:
        with target.connect(**_PATIENCE) as warehouse:
            secrets.add(vars(warehouse.adapter.config.credentials))
            yield from _versions(warehouse)
            yield (connection := _connection(warehouse))
            if connection.level == "failure":
                return
            yield _ledger(warehouse)
            yield from check_rights(warehouse, vault)
            yield from check_sources(warehouse, vault)
            yield from check_masks(warehouse, vault)
            trial = Trial(target, warehouse) if with_trial else None
    except UserError as error:
        remedy = "Mend the profile or the project until `dbt parse` passes for this target."
        yield Finding("failure", "project", cause(error), remedy)
        return
    if trial:
        yield from trial.run()


def _versions(warehouse: Warehouse) -> Iterator[Finding]:
    """dbt has parsed the project, so it is a version that the project takes."""
    packages = ", ".join(f"{name} {version(name)}" for name in ("vaultdbt", "dbt-core", f"dbt-{warehouse.dialect}"))
    yield Finding("ok", "project", f"The generated files are up to date, and parse with {packages}.")
    other = shutil.which("dbt")
    if other and not Path(other).resolve().is_relative_to(Path(sys.prefix).resolve()):
        remedy = "See that `dbt --version` says 1.11.2 or later, with dbt-databricks 1.12.2 or later before 2.0."
        yield Finding("note", "project", "The dbt on your PATH is another one, which was not checked.", remedy)


def _connection(warehouse: Warehouse) -> Finding:
    name = warehouse.adapter.config.target_name
    try:
        _, [(engine,)] = warehouse.query("select version()")
    except Exception as error:  # signing in fails with whatever the SDK raises
        advice = _CONNECTION_ADVICE.get(warehouse.dialect, "Use a Databricks or DuckDB target.")
        return Finding("failure", "connection", f"The target {name} cannot be reached: {cause(error)}", advice)
    return Finding("ok", "connection", f"The target {name} answers: {warehouse.dialect} {engine.split()[0]}.")


def _ledger(warehouse: Warehouse) -> Finding:
    try:
        entries = warehouse.call("vault_doctor_ledger")
    except UserError as error:
        return Finding("failure", "connection", f"No load can start: {cause(error)}")
    state = "The ledger is this target's." if entries else "Nothing has been loaded yet."
    return Finding("ok", "connection", f"A known key gets the right hash. {state}")
