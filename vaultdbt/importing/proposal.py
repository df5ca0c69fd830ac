"""What an import adds to the model."""

from dataclasses import dataclass, field
from typing import Any

from vaultdbt.importing.memory import Memory
from vaultdbt.importing.naming import loses_letters, snake
from vaultdbt.importing.schema import SourceColumn, SourceTable
from vaultdbt.importing.yaml_text import Block

MAX_TABLES = 2_500
_TABLE_ORDER = (
    *("description", "identifier", "schema", "file", "ref", "sql", "where", "record_source", "loaded_at", "delivery"),
    *("snapshot_by", "deleted_when", "sequence_by", "columns", "derived", "keys", "references", "links", "satellites"),
)


@dataclass
class Proposal:
    additions: dict[str, Any] = field(default_factory=Block)  # shaped like a model file
    notes: list[str] = field(default_factory=list)
    memory: Memory = field(default_factory=dict)
    other_files: dict[str, str] = field(default_factory=dict)  # of the project, outside the model: their new texts

    def section(self, *path: str) -> dict[str, Any]:
        found = self.additions
        for name in path:
            found = found.setdefault(name, Block())
        return found


def without_empty(entry: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in entry.items() if value}


def in_order(entry: dict[str, Any]) -> Block:
    """A table's keys as they read best, less the empty ones."""
    return Block({name: entry[name] for name in _TABLE_ORDER if entry.get(name)})


def table_entry(table: SourceTable, name: str, entry: dict[str, Any], notes: list[str]) -> Block:
    """A new table of the model: `entry`, and all that the source says about it."""
    if untyped := [column.name for column in table.columns if not column.type]:
        advice = "Give types with --ddl or --warehouse."
        notes.append(f"{table.name}: stored as text for want of a type: {', '.join(untyped)}. {advice}")
    if foreign := [text for text in (table.name, *(c.name for c in table.columns)) if loses_letters(text)]:
        renamed = ", ".join(f"{text} is {snake(text)}" for text in foreign)
        notes.append(f"{table.name}: names in the vault have only Latin letters, so {renamed}. Rename them to suit.")
    described = {
        "description": table.description,
        "identifier": table.name if table.name != name else None,
        "file": table.file,
        "columns": {column.name: column_entry(column) for column in table.columns},
    }
    return in_order(described | entry)


def column_entry(column: SourceColumn) -> str | dict[str, str]:
    type_ = column.type or "string"
    return {"type": type_, "description": column.description} if column.description else type_


def short(names: dict[str, str]) -> list[str] | dict[str, str]:
    """A list, where every name maps to itself."""
    return list(names) if all(name == value for name, value in names.items()) else names


def one_or_many(names: list[str] | tuple[str, ...]) -> str | list[str]:
    return names[0] if len(names) == 1 else list(names)


def some_of(names: list[str], most: int = 3) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")
