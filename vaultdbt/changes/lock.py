"""vault.lock: what shapes stored data, as of the last `generate`."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from typing import Any

from vaultdbt.changes.conflicts import sides_of
from vaultdbt.changes.traits import feed_traits, location_of, table_traits
from vaultdbt.checksum import digest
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
LOCK_FORMAT = 2
_NOT_IN_HASHES = ("ghosts", "satellite_ghosts", "ghost_source")


@dataclass
class LockedTable:
    kind: str
    recipe: str = ""  # a digest, since a merge can bring in tables that were hashed by another recipe
    hash_input: list[str] = field(default_factory=list)
    parents: list[str] = field(default_factory=list)  # a link's hubs in order, or a satellite's parent
    versioning: dict[str, Any] = field(default_factory=dict)
    columns: dict[str, list[str]] = field(default_factory=dict)  # by identity: name, type, and ignored or retired
    feeds: dict[str, dict[str, Any]] = field(default_factory=dict)
    definition: dict[str, Any] | str = ""  # of a table that is worked out from others; format 1 held a digest
    end: str | None = None  # of its calendar
    place: str = ""  # this and the next two: see traits.py. Format 1 had none of them.
    traits: dict[str, Any] = field(default_factory=dict)
    reads: dict[str, dict[str, Any]] = field(default_factory=dict)
    rehash: str = ""  # set by `generate --rehash`
    former_names: list[str] = field(default_factory=list)  # the latest first


@dataclass
class Lock:
    recipe: dict[str, Any]
    tables: dict[str, LockedTable]

    def text(self) -> str:
        """JSON with a line for each trait, column and feed, in a fixed order, so that merges seldom conflict.

        Each line names its table: among nested lines that look alike, git can merge an edit into the wrong one.
        """
        lines = ",\n".join(
            f"    {json.dumps(f'{name}.{path}')}: {json.dumps(value)}"
            for name, table in sorted(self.tables.items())
            for path, value in _entries(table)
        )
        head = f'{{\n  "format": {LOCK_FORMAT},\n  "recipe": {json.dumps(self.recipe)},\n  "tables": {{\n'
        return head + lines + "\n  }\n}\n"


def _entries(table: LockedTable) -> Iterator[tuple[str, Any]]:
    for trait, value in vars(table).items():
        if trait in ("columns", "feeds", "reads"):
            yield from ((f"{trait}.{name}", entry) for name, entry in sorted(value.items()))
        elif value:
            yield trait, value


def read_lock(project: Path) -> list[Lock]:
    """Nothing before the first `generate`, both sides in a merge conflict, and else the one lock."""
    path = project / LOCK_FILE
    if not path.exists():
        return []
    try:
        content = path.read_bytes()
        sides = sides_of(content.decode(json.detect_encoding(content)))
        if len(sides) > 1:
            sides = [_with_fitting_commas(side) for side in sides]
        return [_parsed(side, path) for side in sides]
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise UserError(f"{path} is damaged ({error}). Restore it from version control.") from None


def _with_fitting_commas(text: str) -> str:
    """The lines that git merged around a conflict may suit only the other side."""
    lines = [line.strip().removesuffix(",") for line in text.split("\n") if line.strip()]
    return "\n".join(
        line if line.endswith("{") or following.startswith("}") else f"{line},"
        for line, following in pairwise([*lines, "}"])
    )


def _parsed(text: str, path: Path) -> Lock:
    stored = json.loads(text, object_pairs_hook=_without_repeats)
    if stored["format"] > LOCK_FORMAT:
        raise UserError(f"{path} was written by a newer vaultdbt (format {stored['format']}). Upgrade vaultdbt.")
    tables: dict[str, dict[str, Any]] = {}
    for path_in_lock, value in stored["tables"].items():
        match path_in_lock.split(".", 2):
            case [name, trait, entry]:
                tables.setdefault(name, {}).setdefault(trait, {})[entry] = value
            case [name, trait]:
                tables.setdefault(name, {})[trait] = value
            case [name]:  # format 1, which a merge can leave under the number of format 2
                tables.setdefault(name, {}).update(value)
    return Lock(dict(stored["recipe"]), {name: LockedTable(**traits) for name, traits in tables.items()})


def _without_repeats(members: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON would keep the last of two, and the model would not be checked against the first."""
    found: dict[str, Any] = {}
    for name, value in members:
        if found.setdefault(name, value) != value:
            raise ValueError(f"'{name}' stands twice")
    return found


def lock_of(vault: Vault) -> Lock:
    recipe = {name: value for name, value in asdict(vault.recipe).items() if name not in _NOT_IN_HASHES}
    recipe = json.loads(json.dumps(recipe | {"ghost_date": moment_text(vault.recipe.ghost_date)}))
    stored = (table for table in vault.tables.values() if isinstance(table, Loaded | SnapshotTable | Stage))
    return Lock(
        recipe,
        {table.name: _locked(vault, table, digest(recipe)) for table in stored if table.materialized == "vault_table"},
    )


def _locked(vault: Vault, table: Table, recipe: str) -> LockedTable:
    if isinstance(table, SnapshotTable):
        end = moment_text(table.calendar.end)
        return LockedTable(table.kind, definition=table.definition, end=end, place=location_of(vault, table))
    ids = vault.column_ids(table)
    columns = {
        ids[column.name]: [column.name, column.type, *_marks(column)]
        for column in table.columns
        if column.purpose != "audit" or ids[column.name] == "load_sequence"
        if not isinstance(table, Stage) or column.purpose == "payload"
    }
    locked = LockedTable(table.kind, recipe, columns=columns, place=location_of(vault, table))
    if isinstance(table, Loaded | Stage):
        locked.reads = feed_traits(vault, table)
    if isinstance(table, Loaded):
        locked.traits = table_traits(vault, table)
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
    delivery = "changes" if stage.delivery == "upserts" else stage.delivery  # both give the same rows
    return {"delivery": delivery, "loaded_at": loaded_at, "snapshot_by": grouping}


def moment_text(moment: datetime | None) -> str | None:
    return moment.isoformat(" ") if moment else None
