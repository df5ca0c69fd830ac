"""What an erasure blanks in each table. A scrub has the `columns` to blank, and their `owners`."""

from collections import defaultdict
from typing import Any

from vaultdbt.resolve.tables import Input, KeyedTable, Loaded, Mart, Stage, Table, Vault, VersionedTable

Scrub = dict[str, Any]


def owners_of(vault: Vault, table: Loaded) -> dict[str, str]:
    """Each hash key that says whose data a row is, with its hub. A reference belongs to nobody."""
    parent = vault.tables.get(table.parent or "") if isinstance(table, VersionedTable) else table
    if not isinstance(parent, KeyedTable) or parent.kind == "reference":
        return {}
    return parent.hubs or {parent.key[0]: parent.name}


def own_scrubs(vault: Vault, table: Loaded) -> list[Scrub]:
    personal, owners = _personal_payload(table), owners_of(vault, table)
    return [{"owners": owners, "columns": personal}] if personal and owners else []


def stage_scrubs(vault: Vault) -> dict[str, list[Scrub]]:
    """By stage. A personal column that no table stores has the owners of the others, or else every key of its row."""
    scrubs: dict[str, list[Scrub]] = defaultdict(list)
    hubs: dict[str, dict[str, str]] = defaultdict(dict)
    for table in (table for table in vault.tables.values() if isinstance(table, Loaded)):
        for mapping in table.mappings:
            owners = {mapping.values[key]: hub for key, hub in owners_of(vault, table).items()}
            hubs[mapping.stage.name] |= owners
            columns = [mapping.values[name] for name in _personal_payload(table) if name in mapping.values]
            if columns and owners:
                scrubs[mapping.stage.name].append({"owners": owners, "columns": columns})
    for stage in (table for table in vault.tables.values() if isinstance(table, Stage)):
        own = scrubs[stage.name]
        covered = {column for scrub in own for column in scrub["columns"]}
        owners = {key: hub for scrub in own for key, hub in scrub["owners"].items()} or hubs[stage.name]
        if rest := [name for name in _personal_payload(stage) if name not in covered | _needed_columns(stage)]:
            own.append({"owners": owners, "columns": rest})
    return scrubs


def mart_scrubs(table: Table) -> list[Scrub]:
    """Until the next run rebuilds it, a table has all its personal columns blanked in a row with an erased key."""
    personal, owners = _personal_payload(table), table.hubs if isinstance(table, Mart) else {}
    return [{"owners": owners, "columns": personal}] if personal else []


def _personal_payload(table: Table) -> list[str]:
    return [column.name for column in table.columns if column.personal and column.purpose == "payload"]


def _needed_columns(stage: Stage) -> set[str]:
    """Without these, a cached row could not be given its keys or its place again."""
    inputs = [*(part.input for part in stage.parts), stage.loaded_at, stage.sequence, stage.rank, stage.snapshot_by]
    return {column.name for column in inputs if isinstance(column, Input)}
