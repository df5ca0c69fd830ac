"""Loads a small vault of made-up rows on the user's target, and reads it back."""

import json
import threading
import uuid
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml

from vaultdbt.bundled_files import HASH_VECTORS
from vaultdbt.doctor.findings import Finding, cause, listed
from vaultdbt.generate import prepare
from vaultdbt.model.read import read_model
from vaultdbt.problems import Problems, UserError
from vaultdbt.resolve import load_vault
from vaultdbt.scaffold import scaffold
from vaultdbt.warehouse.dbt_session import Target, Warehouse

_FILES = Path(__file__).parent / "trial_project"
_SHARED_VARS = ("vault_unique_constraints", "vault_retry")  # they change which statements are sent
_REPORT = "Load no real data here, and send this output with a bug report."
# An order, its customer, its status and its day. O1's second row repeats its first, until a late one comes between.
_FIRST = [("O1", "C1", "open", 1), ("O1", "C1", "open", 3), ("O2", "C1 ", "opne", 1)]
_SECOND = [("O1", "C1", "held", 2), ("O3", "C2", "open", 4)]
_CONFLICT = [("O3", "C2", "paid", 5), ("O3", "C2", "lost", 5)]


class Trial:
    def __init__(self, target: Target, warehouse: Warehouse) -> None:
        config = warehouse.adapter.config
        self.schema = warehouse.adapter.Relation.create(
            config.credentials.database, f"vaultdbt_trial_{uuid.uuid4().hex[:8]}"
        )
        self.dbt_profile, self.on_databricks = config.profile_name, warehouse.dialect == "databricks"
        variables = {n: v for n, v in (config.vars.to_dict() | config.cli_vars).items() if n in _SHARED_VARS}
        # The profile may need the user's own vars. Ours name sources that the trial does not have.
        variables |= {name: value for name, value in config.cli_vars.items() if not name.startswith("vault_")}
        variables |= {"trial_schema": self.schema.schema, "trial_catalog": self.schema.database}
        self.target = replace(target, name=config.target_name, variables=json.dumps(variables, default=str))
        self.hashing = str(read_model(target.folder, Problems()).settings.hashing.profile)

    def run(self) -> Iterator[Finding]:
        with TemporaryDirectory(prefix="vaultdbt") as folder:
            self.project = Path(folder).resolve() / "trial_vault"
            self.target = replace(self.target, project=self.project)
            self._write_project()
            try:
                self._send(f"create schema {self.schema}")
            except UserError as error:
                remedy = f"The trial needs the right to create a schema in {self.schema.database}."
                yield Finding("failure", "trial", f"No scratch schema could be made: {cause(error)}", remedy)
                return
            try:
                yield from self._steps()
            except UserError as error:
                yield Finding("failure", "trial", f"The trial stopped: {cause(error)}", _REPORT)
            finally:
                dropped = self._drop_schema()
            yield dropped

    def _write_project(self) -> None:
        scaffold(self.project)
        settings = self.project / "dbt_project.yml"
        settings.write_text(json.dumps(yaml.safe_load(settings.read_bytes()) | {"profile": self.dbt_profile}))
        (self.project / "profiles.yml").unlink()  # dbt then looks where it does for the user's project
        (_FILES / "macros.sql").copy(self.project / "macros" / "generate_schema_name.sql")
        (_FILES / "model.yml").copy(self.project / "vault" / "model.yml")
        (self.project / "vault" / "settings.yml").write_text(f"settings: {{hashing: {{profile: {self.hashing}}}}}")
        prepare(self.project).write()

    def _steps(self) -> Iterator[Finding]:
        with self.target.connect() as warehouse:
            yield self._hashes(warehouse)
            columns = "order_no string, customer_no string, status string, loaded timestamp"
            warehouse.query(f"create table {self.schema}.orders ({columns})")
            self._deliver(warehouse, _FIRST)
        self.target.invoke(["build"])
        with self.target.connect() as warehouse:
            found = self._history(warehouse), self._customers(warehouse)
            yield _compared("A first load stores each key once.", found, ({"O1": ["open"], "O2": ["opne"]}, ["C1"]))
            yield self._keys(warehouse)
            self._deliver(warehouse, _SECOND)
            warehouse.query(f"update {self.schema}.orders set status = 'open' where order_no = 'O2'")
        self.target.invoke(["run"])
        with self.target.connect() as warehouse:
            history = self._history(warehouse)
            late = history.get("O1"), self._snapshots(warehouse)
            expected = ["open", "held", "open"], ["open", "held", "open", "open"]
            yield _compared("A late row takes its place in a satellite and a PIT.", late, expected)
            _, kept = warehouse.query(f"select table_name from {self.schema}.vault_withdrawn_rows")
            corrected = history.get("O2"), kept
            yield _compared("A correction replaces its row, which is kept.", corrected, (["open"], [("sat_order",)]))
            yield self._two_writers(warehouse)
            self._deliver(warehouse, _CONFLICT)
        refusal = _error_of(lambda: self.target.invoke(["run", "--select", "stg_trial_orders", "sat_order"]))
        with self.target.connect() as warehouse:
            # Another error would leave the table unchanged too.
            outcome = (
                "refused" if "sat_order: key O3" in refusal else cause(refusal) or "loaded",
                self._history(warehouse),
            )
            yield _compared("Two rows that contradict each other are refused.", outcome, ("refused", history))

    def _hashes(self, warehouse: Warehouse) -> Finding:
        vectors = yaml.safe_load(HASH_VECTORS.read_bytes())[self.hashing]
        given = [
            {"is_key": "parts" in v, "columns": v.get("columns") or {f"part_{n}": p for n, p in enumerate(v["parts"])}}
            for v in vectors
        ]
        found = dict(warehouse.query(warehouse.call("trial_hashes", vectors=given))[1])
        if wrong := [repr(v["text"]) for number, v in enumerate(vectors) if found.get(number) != v["hash"].lower()]:
            return Finding("failure", "trial", f"These samples get a wrong hash: {listed(wrong)}.", _REPORT)
        return Finding("ok", "trial", f"All {len(vectors)} hash vectors of the profile {self.hashing} match.")

    def _keys(self, warehouse: Warehouse) -> Finding:
        if not self.on_databricks or self.schema.is_hive_metastore():
            return Finding("ok", "trial", "The key tests pass. This catalog holds no keys of its own.")
        catalog = self.schema.include(schema=False)
        _, counts = warehouse.query(
            f"select constraint_type, count(*) from {catalog}.information_schema.table_constraints "
            f"where table_schema = '{self.schema.schema}' and constraint_type <> 'UNIQUE' group by 1"
        )
        keys = (key.type for table in load_vault(self.project).tables.values() for key in table.constraints)
        declared = dict(Counter(kind.replace("_", " ").upper() for kind in keys if kind != "unique"))
        return _compared("The key tests pass, and Unity Catalog has the declared keys.", dict(counts), declared)

    def _two_writers(self, warehouse: Warehouse) -> Finding:
        """Takes a key out of a hub, and sends the statement that loaded it on two connections at once."""
        if not self.on_databricks:
            return Finding("note", "trial", "Two writers were not tried: DuckDB lets one process open a file.")
        (file,) = (self.project / "target" / "run").rglob("hub_customer.sql")
        statement, together = file.read_text("utf-8"), threading.Barrier(2, timeout=300)

        def write() -> str:
            with warehouse.adapter.connection_named("writer"):
                error = _error_of(lambda: warehouse.query("select 1"))  # opening the connection takes longest
                together.wait()
                return error or _error_of(lambda: warehouse.query(statement))

        for _ in range(3):
            warehouse.query(f"delete from {self.schema}.hub_customer where customer_no = 'C2'")
            with ThreadPoolExecutor(2) as pool:
                errors = [writer.result() for writer in [pool.submit(copy_context().run, write) for _ in range(2)]]
            others = [cause(error) for error in errors if error and "concurrent" not in error.lower()]
            found = self._customers(warehouse), others
            finding = _compared(
                "Of two writers at once one fails, and no key is stored twice.", found, (["C1", "C2"], [])
            )
            if any(errors) or finding.level == "failure":
                return finding
        message = "Two writers stored no key twice, but ran one after the other each time."
        return Finding("note", "trial", message, "Try again, and keep the job to one run at a time.")

    def _deliver(self, warehouse: Warehouse, rows: list[tuple[str, str, str, int]]) -> None:
        warehouse.query(f"insert into {self.schema}.orders values {warehouse.call('trial_rows', rows=rows)}")

    def _history(self, warehouse: Warehouse) -> dict[str, list[str]]:
        history: dict[str, list[str]] = {}
        for order, status in warehouse.query(
            f"select order_no, status from {self.schema}.sat_order as version "
            f"join {self.schema}.hub_order using (order_hk) "
            "where version.record_source = 'trial.orders' order by order_no, version.load_date"
        )[1]:
            history.setdefault(order, []).append(status)
        return history

    def _snapshots(self, warehouse: Warehouse) -> list[str]:
        """O1's status on each day, by the PIT."""
        _, rows = warehouse.query(
            f"select status from {self.schema}.pit_order as pit join {self.schema}.hub_order using (order_hk) "
            f"join {self.schema}.sat_order as version on version.order_hk = sat_order_hk "
            "and version.load_date = sat_order_load_date where order_no = 'O1' order by snapshot_date"
        )
        return [status for (status,) in rows]

    def _customers(self, warehouse: Warehouse) -> list[str]:
        query = f"select customer_no from {self.schema}.hub_customer where record_source = 'trial.orders'"
        return sorted(key for (key,) in warehouse.query(query)[1])

    def _send(self, statement: str) -> None:
        with self.target.connect() as warehouse:
            warehouse.query(statement)

    def _drop_schema(self) -> Finding:
        statement = f"drop schema {self.schema} cascade"
        if error := _error_of(lambda: self._send(statement)):
            return Finding(
                "failure", "trial", f"The scratch schema is still there: {cause(error)}", f"Run: {statement}"
            )
        return Finding("ok", "trial", "The scratch schema has been dropped.")


def _compared(claim: str, found: Any, expected: Any) -> Finding:
    if found == expected:
        return Finding("ok", "trial", claim)
    return Finding("failure", "trial", f"This does not hold: {claim} Found {found}, not {expected}.", _REPORT)


def _error_of(action: Callable[[], object]) -> str:
    try:
        action()
    except UserError as error:
        return str(error)
    return ""
