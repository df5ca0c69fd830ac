"""vault.lock: what shapes stored data, as of the last `generate`."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from vaultdbt.checksum import checksum
from vaultdbt.model.types import type_family
from vaultdbt.problems import UserError
from vaultdbt.resolve.tables import (
    Column,
    Input,
    KeyedTable,
    Loaded,
    Mapping,
    SnapshotTable,
    Stage,
    Table,
    Vault,
    VersionedTable,
)

LOCK_FILE = "vault.lock"
LOCK_FORMAT = 1
_NOT_IN_HASHES = ("ghosts", "satellite_ghosts", "ghost_source")


@dataclass
class LockedTable:
    kind: str
    hash_input: list[str] = field(default_factory=list)
    parents: list[str] = field(default_factory=list)  # a link's hubs in order, or a satellite's parent
    versioning: dict[str, Any] = field(default_factory=dict)
    columns: dict[str, list[str]] = field(default_factory=dict)  # by identity: name, type, and ignored or retired
    feeds: dict[str, dict[str, Any]] = field(default_factory=dict)
    definition: str = ""  # a digest, for tables that are worked out from others
    rehash: str = ""  # set by `generate --rehash`


@dataclass
class Lock:
    recipe: dict[str, Any]
    tables: dict[str, LockedTable]

    def text(self) -> str:
        """JSON with a line for each trait of each table, so that diffs and merges stay small."""
        tables = [
            f"    {json.dumps(name)}: {{\n"
            + ",\n".join(
                f"      {json.dumps(trait)}: {json.dumps(value)}" for trait, value in vars(table).items() if value
            )
            + "\n    }"
            for name, table in sorted(self.tables.items())
        ]
        head = f'{{\n  "format": {LOCK_FORMAT},\n  "recipe": {json.dumps(self.recipe)},\n  "tables": {{\n'
        return head + ",\n".join(tables) + "\n  }\n}\n"


def read_lock(project: Path) -> Lock | None:
    path = project / LOCK_FILE
    if not path.exists():
        return None
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > LOCK_FORMAT:
            raise UserError(f"{path} was written by a newer vaultdbt (format {stored['format']}). Upgrade vaultdbt.")
        return Lock(dict(stored["recipe"]), {name: LockedTable(**table) for name, table in stored["tables"].items()})
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise UserError(f"{path} is damaged ({error}). Restore it from version control.") from None


def lock_of(vault: Vault) -> Lock:
    recipe = {name: value for name, value in asdict(vault.recipe).items() if name not in _NOT_IN_HASHES}
    stored = (table for table in vault.tables.values() if isinstance(table, Loaded | SnapshotTable | Stage))
    return Lock(
        json.loads(json.dumps(recipe, default=str)),
        {table.name: _locked(vault, table) for table in stored if table.materialized == "vault_table"},
    )


def _locked(vault: Vault, table: Table) -> LockedTable:
    if isinstance(table, SnapshotTable):
        return LockedTable(table.kind, definition=digest([table.names(), table.reads, vars(table.calendar)]))
    ids = vault.column_ids(table)
    columns = {
        ids[column.name]: [column.name, column.type, *_marks(column)]
        for column in table.columns
        if column.purpose != "audit" or ids[column.name] == "load_sequence"
        if not isinstance(table, Stage) or column.purpose == "payload"
    }
    locked = LockedTable(table.kind, columns=columns)
    if isinstance(table, Loaded):
        locked.hash_input = list(table.hash_input)
        for mapping in table.mappings:
            entry = locked.feeds.setdefault(mapping.stage.feed_name, {"keys": [], **_dating(table, mapping.stage)})
            entry["keys"].append(_key_sources(table, mapping))
    if isinstance(table, KeyedTable):
        locked.parents = list(table.hubs.values())
    if isinstance(table, VersionedTable):
        parent = vault.tables.get(table.parent or "")
        locked.parents = [parent.name] if parent else []
        parent_ids = vault.column_ids(parent) if parent and table.driving_key else {}
        locked.versioning = {
            "history": table.history,
            "multi_active": table.multi_active,
            "sequence_by": bool(table.sequence_type),
            "driving_key": {parent_ids[column]: column for column in table.driving_key},
        }
    return locked


def _marks(column: Column) -> list[str]:
    return [mark for mark, is_set in (("ignored", column.ignored), ("retired", column.retired)) if is_set]


def _key_sources(table: Loaded, mapping: Mapping) -> str:
    """The source columns of a key, in hash order."""
    inputs = {f"{mapping.stage.feed_name}.{column.source_name}": column for column in mapping.stage.inputs}
    hashed = table.columns[0].purpose == "hash_key"
    origins = (origin for column in (table.key if hashed else mapping.identity) for origin in mapping.identity[column])
    return ", ".join(_source_text(inputs[origin]) if origin in inputs else origin.upper() for origin in origins)


def _source_text(column: Input) -> str:
    derived = f" = {' '.join(column.sql.split())}" if column.sql else ""
    return f"{column.source_name.lower()} ({type_family(column.type)}){derived}"


def _dating(table: Loaded, stage: Stage) -> dict[str, Any]:
    if not isinstance(table, VersionedTable):
        return {}
    grouping = stage.snapshot_by.source_name if isinstance(stage.snapshot_by, Input) else stage.snapshot_by
    loaded_at = stage.loaded_at and stage.loaded_at.source_name.lower()
    return {"delivery": stage.delivery, "loaded_at": loaded_at, "snapshot_by": grouping}


def digest(value: object) -> str:
    return checksum(json.dumps(value, default=str), 12)
