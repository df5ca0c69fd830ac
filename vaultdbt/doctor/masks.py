"""Unity Catalog's masks, row filters and policies, on the sources and on the vault's own tables."""

from collections.abc import Iterator
from typing import Any

from vaultdbt.doctor.findings import Finding, cause, listed
from vaultdbt.doctor.rights import vault_schemas
from vaultdbt.problems import UserError
from vaultdbt.resolve.tables import Stage, Vault
from vaultdbt.warehouse.dbt_session import Warehouse

_EXEMPT_FROM_POLICIES = (
    "A load cannot see whether a policy applies to it, and would store what it shows. "
    "See that whoever loads is in its EXCEPT list."
)


def check_masks(warehouse: Warehouse, vault: Vault) -> Iterator[Finding]:
    if warehouse.dialect != "databricks":
        return
    try:
        findings = [*_on_sources(warehouse, vault), *_on_vault(warehouse, vault)]
    except UserError as error:
        remedy = "Whoever loads must be able to read system.information_schema."
        findings = [Finding("failure", "masks", f"Masks and row filters cannot be listed: {cause(error)}", remedy)]
    yield from findings or [Finding("ok", "masks", "No mask, row filter or policy hides anything from a load.")]


def _on_sources(warehouse: Warehouse, vault: Vault) -> Iterator[Finding]:
    relations: dict[str, Any] = {}
    for stage in vault.tables.values():
        if isinstance(stage, Stage):
            found = warehouse.call("vault_doctor_source_protections", name=stage.name)
            yield from _protections(stage.feed_name, found)
            relations |= {f"{r.database}.{r.schema}.{r.identifier}": r for r in found["relations"]}
    yield from _policies(warehouse, "table", relations)


def _on_vault(warehouse: Warehouse, vault: Vault) -> Iterator[Finding]:
    for name in [name for name, table in vault.tables.items() if table.materialized == "vault_table"]:
        try:
            if found := warehouse.call("vault_doctor_table", name=name):
                yield from _protections(name, found)
        except UserError as error:
            remedy = ""
            if "MULTIPLE_MASKS" in str(error):
                statements = "; ".join(warehouse.call("vault_doctor_unmasking", name=name))
                remedy = f"A policy masks it too. Remove personal_data.masks from the model, and run: {statements}"
            yield Finding("failure", "masks", f"{name} cannot be loaded: {cause(error)}", remedy)
    schemas = (s for s in vault_schemas(warehouse, vault) if warehouse.call("vault_doctor_has_schema", schema=s))
    yield from _policies(warehouse, "schema", {f"{schema.database}.{schema.schema}": schema for schema in schemas})


def _protections(reader: str, found: dict[str, Any]) -> Iterator[Finding]:
    if found["refusal"]:
        yield Finding("failure", "masks", *found["refusal"])
    elif found["protections"]:
        message = f"{reader} is read through {listed(found['protections'])}. The model says that the loader is exempt."
        yield Finding("note", "masks", message)


def _policies(warehouse: Warehouse, kind: str, relations: dict[str, Any]) -> Iterator[Finding]:
    covered: dict[str, list[str]] = {}
    unknown = []
    for name, relation in relations.items():
        try:
            for policy in warehouse.call("vault_policies", kind=kind, relation=relation):
                covered.setdefault(policy["name"], []).append(name)
        except UserError:
            unknown.append(name)
    for policy, names in covered.items():
        message = f"The policy {policy} may mask or filter {listed(names)}."
        yield Finding("warning", "masks", message, _EXEMPT_FROM_POLICIES)
    if unknown:
        remedy = "That needs READ METADATA or MANAGE there. Ask the owner whether whoever loads is exempt from them."
        yield Finding("warning", "masks", f"The policies on {listed(unknown)} could not be listed.", remedy)
