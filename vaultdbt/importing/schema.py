"""The one description of a source that every reader gives: tables, keys and relationships."""

from collections.abc import Iterable
from dataclasses import dataclass, field


@dataclass
class SourceColumn:
    name: str
    type: str | None  # as the model spells it; None if the input does not say
    description: str = ""
    required: bool = False


@dataclass(frozen=True)
class ForeignKey:
    columns: tuple[str, ...]
    parent: str
    parent_columns: tuple[str, ...] = ()  # default: the parent's primary key
    parent_schema: str | None = None


@dataclass(eq=False)
class SourceTable:
    name: str
    schema: str | None = None
    columns: list[SourceColumn] = field(default_factory=list)
    primary_key: tuple[str, ...] = ()
    unique_keys: list[tuple[str, ...]] = field(default_factory=list)
    foreign_keys: list[ForeignKey] = field(default_factory=list)
    description: str = ""
    file: str | None = None
    loaded_at: str | None = None
    may_have_key: bool = False  # its input seldom states keys, so it may have one all the same

    @property
    def full_name(self) -> str:
        return f"{self.schema}.{self.name}" if self.schema else self.name

    def column(self, name: str) -> SourceColumn | None:
        wanted = name.lower()
        return next((column for column in self.columns if column.name.lower() == wanted), None)

    def spelt(self, names: Iterable[str]) -> tuple[str, ...]:
        """The names as the table spells them; empty if it lacks one."""
        found = [self.column(name) for name in names]
        return tuple(column.name for column in found if column) if all(found) else ()


class Schema:
    def __init__(self, catalog: str | None = None, in_warehouse: bool = False) -> None:
        self.catalog, self.description = catalog, ""
        self.in_warehouse = in_warehouse  # the vault will find the tables under these very schema names
        self.notes: list[str] = []  # all that was left out or assumed
        self._by_name: dict[str, list[SourceTable]] = {}

    @property
    def tables(self) -> list[SourceTable]:
        return [table for namesakes in self._by_name.values() for table in namesakes]

    def add(self, table: SourceTable) -> SourceTable:
        self._by_name.setdefault(table.name.lower(), []).append(table)
        return table

    def remove(self, table: SourceTable) -> None:
        self._by_name[table.name.lower()].remove(table)

    def find(self, name: str, schema: str | None = None, near: str | None = None) -> SourceTable | None:
        """A table by name. Without `schema`, one in the schema `near` is meant before any other."""
        found = self._by_name.get(name.lower(), [])
        home = (schema or near or "").lower()
        at_home = [table for table in found if (table.schema or "").lower() == home]
        found = at_home or [table for table in found if not (schema and table.schema)]
        found = [table for table in found if table.name == name] or found
        return found[0] if len(found) == 1 else None


def lower(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(name.lower() for name in names)
