"""Each source table against the model."""

from collections.abc import Iterator

from vaultdbt.doctor.findings import Finding, cause, listed
from vaultdbt.importing.column_types import model_type
from vaultdbt.problems import UserError
from vaultdbt.resolve.tables import Stage, Vault
from vaultdbt.warehouse.dbt_session import Warehouse


def check_sources(warehouse: Warehouse, vault: Vault) -> Iterator[Finding]:
    sound = []
    for stage in vault.tables.values():
        if isinstance(stage, Stage):
            findings = list(_check(warehouse, stage))
            yield from findings
            sound += [] if findings else [stage.feed_name]
    if sound:
        yield Finding("ok", "sources", f"Readable, and as the model declares: {listed(sound)}.")


def _check(warehouse: Warehouse, stage: Stage) -> Iterator[Finding]:
    feed, query = stage.feed_name, stage.origin.sql and stage.origin.sql.strip().strip(";")
    try:
        source = warehouse.call("vault_doctor_source", name=stage.name, sql=query)
    except UserError as error:
        rights = " Whoever loads needs USE CATALOG, USE SCHEMA and SELECT on it." * (warehouse.dialect == "databricks")
        yield Finding("failure", "sources", f"{feed} cannot be read: {cause(error)}", f"Mend it, or the model.{rights}")
        return
    if "unchecked" in source:
        yield Finding("note", "sources", f"{feed} was not checked: {source['unchecked']}.", "`dbt build` will tell.")
        return
    if source["problem"]:
        yield Finding("failure", "sources", *source["problem"])
    if source.get("lacks_change_feed"):
        remedy = (
            "Set its table property delta.enableChangeDataFeed to true, unless the workspace gives it an automatic one."
        )
        yield Finding("warning", "sources", f"{feed} is read as a change feed, which it has not switched on.", remedy)
    found, declared = source["columns"], {c.source_name.lower(): c.type for c in stage.inputs if not c.sql}
    is_text = warehouse.dialect == "duckdb" and stage.origin.file and ".parquet" not in stage.origin.file.lower()
    retyped = [
        f"{name} is {found[name].lower()}, not {type_}"
        for name, type_ in declared.items()
        if name in found and not is_text and not _is_same(found[name], type_, warehouse.dialect)
    ]
    if retyped:
        remedy = "Loads convert each value, and refuse one that does not fit. If the change is meant, declare it."
        yield Finding("warning", "sources", f"In {feed}, {'; '.join(retyped)}.", remedy)
    if (added := [name for name in found if name not in declared]) and not source["problem"]:
        remedy = "To keep their history, add them to the table's `columns` and to a satellite."
        yield Finding("note", "sources", f"{feed} has columns that the model lacks: {listed(added, 20)}.", remedy)


def _is_same(found: str, declared: str, dialect: str) -> bool:
    if dialect == "databricks" and "more field" in found:  # `describe` cuts a long struct short
        return found.partition("<")[0] == declared.partition("<")[0]
    actual, wanted = (model_type(found, dialect) or found).lower(), declared.lower()
    # DuckDB holds both kinds of timestamp without a zone.
    return actual == wanted or (dialect == "duckdb" and actual.replace("_ntz", "") == wanted.replace("_ntz", ""))
