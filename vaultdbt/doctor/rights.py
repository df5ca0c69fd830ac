"""Whether the target may do what a load does. Trying is the only proof, since grants are inherited in many ways."""

import uuid
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

from vaultdbt.doctor.findings import Finding, cause, listed
from vaultdbt.problems import UserError
from vaultdbt.resolve.tables import Vault
from vaultdbt.warehouse.dbt_session import Warehouse


def vault_schemas(warehouse: Warehouse, vault: Vault) -> dict[Any, set[str]]:
    """Each schema as a dbt relation, with the vault's tables and views in it."""
    names, own = defaultdict(set), {*vault.tables, "vault_ledger"}
    for node in warehouse.manifest.nodes.values():
        if node.resource_type == "model" and node.name in own:
            names[node.database, node.schema].add(node.alias.lower())
    return {warehouse.adapter.Relation.create(*place): found for place, found in sorted(names.items())}


def check_rights(warehouse: Warehouse, vault: Vault) -> Iterator[Finding]:
    for schema, names in vault_schemas(warehouse, vault).items():
        shown = f"{schema.database}.{schema.schema}"
        remedy = "See that the catalog exists, and that you may write to it."
        if warehouse.dialect == "databricks":
            remedy = (
                f"See that the catalog exists. Whoever loads needs USE CATALOG on {schema.database}, and either "
                f"CREATE SCHEMA there, or USE SCHEMA and CREATE TABLE on {shown}."
            )
        try:
            exists = warehouse.call("vault_doctor_has_schema", schema=schema)
            _try_writing(warehouse, schema, exists)
            foreign = names & set(warehouse.call("vault_doctor_foreign_tables", schema=schema))
        except UserError as error:
            yield Finding("failure", "rights", f"A load cannot write to {shown}: {cause(error)}", remedy)
            continue
        done = (
            f"Tables and views can be made in {shown}." if exists else f"{shown} does not exist yet, and can be made."
        )
        yield Finding("ok", "rights", done)
        if foreign:
            yield Finding(
                "warning",
                "rights",
                f"In {shown}, someone else owns {listed(sorted(foreign))}.",
                "A load needs SELECT and MODIFY on them, and MANAGE to change them. Give them to a group that loads.",
            )


def _try_writing(warehouse: Warehouse, schema: Any, exists: bool) -> None:
    """On a table and a view of its own, in a schema of its own if the vault's is yet to be made."""
    name = f"vaultdbt_doctor_{uuid.uuid4().hex[:8]}"
    home = schema if exists else warehouse.adapter.Relation.create(schema.database, name)
    steps = [] if exists else [(f"create schema {home}", f"drop schema {home}")]
    steps += [
        (f"create table {home}.{name} as select 1 as one", f"drop table {home}.{name}"),
        (f"create view {home}.{name}_view as select * from {home}.{name}", f"drop view {home}.{name}_view"),
    ]
    with ExitStack() as undoing:
        for statement, undo in steps:
            warehouse.query(statement)
            undoing.callback(warehouse.query, undo)
