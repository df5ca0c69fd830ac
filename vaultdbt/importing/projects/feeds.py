"""The model's source tables, from the old stages. Each declares what the vault uses of it, as that is asked for."""

import re
from collections.abc import Iterable
from typing import Any

from vaultdbt.importing import expressions
from vaultdbt.importing.naming import snake
from vaultdbt.importing.projects import definitions as old
from vaultdbt.importing.projects.types import Types
from vaultdbt.importing.proposal import in_order, one_or_many
from vaultdbt.importing.readers.dbt_jinja import NotKnown
from vaultdbt.importing.yaml_text import Block
from vaultdbt.model.types import can_be_key
from vaultdbt.render.expressions import dependencies_of
from vaultdbt.resolve.names import FreeNames

_CLOCK = re.compile(r"\b(current_timestamp|current_date|sysdate|getdate|now|run_started_at)\w*", re.I)
_COLUMN = re.compile(r"(?!(?:null|true|false|sysdate|current_\w+|vaultdbt_mark_\w+)$)([a-z_]\w*)|`([^`]+)`", re.I)


class StageColumns:
    """What each column of an old stage is made of."""

    def __init__(self, stage: old.OldStage, types: Types) -> None:
        self.stage, self.types = stage, types

    def is_of_source(self, name: str) -> bool:
        """Whether the source has such a column, though a derived one may hide it."""
        derived = self.stage.derived.get(name.lower())
        return not derived or name.lower() in {*self.types.by_name(self.stage.origin), *self.needs(derived.sql)}

    def needs(self, sql: str) -> frozenset[str]:
        names = dependencies_of(sql).columns if sql and "{{" not in sql else ()
        return frozenset(name for name in names if _COLUMN.fullmatch(name))

    def behind(self, name: str) -> old.Derived | str:
        """The derived column or the source column that gives a stage column, past any that only rename."""
        if name.lower() in self.stage.hashed:
            raise NotKnown(f"it uses the hash {name} of {self.stage.name} as an ordinary column")
        seen: list[old.Derived] = []
        while (derived := self.stage.derived.get(name.lower())) and derived not in seen:
            if not (renames := _COLUMN.fullmatch(derived.sql)):
                return derived
            seen.append(derived)
            name = renames[1] or renames[2]
            if not derived.sees_derived and self.is_of_source(name):
                break
        return name

    def meaning(self, name: str) -> str:
        """Equal for columns that hold the same."""
        found = self.behind(name)
        return found.lower() if isinstance(found, str) else f"{found.text} ({found.sql})"

    def hashed(self, name: str) -> old.Hashed:
        if name.lower() not in self.stage.hashed:
            raise NotKnown(f"{self.stage.name} does not hash {name} itself")
        return self.stage.hashed[name.lower()]

    def key_inputs(self, name: str) -> old.Names:
        hashed = self.hashed(name)
        if hashed.is_hashdiff or not hashed.columns:
            raise NotKnown(f"{self.stage.name} does not hash {name} as a key")
        return hashed.columns

    def all_but(self, names: Iterable[str]) -> old.Names:
        listed = self.types.listed(self.stage.origin)
        if not listed:
            raise NotKnown(f"it takes all columns of {self.stage.origin[-1]}, which only --ddl or --warehouse can name")
        columns = {name.lower(): name for name in [*listed, *(column.name for column in self.stage.derived.values())]}
        left_out = {name.lower() for name in names}
        return [name for lower, name in columns.items() if lower not in left_out]


class FeedTable(StageColumns):
    """One table of the model. An old stage gives several if its readers date, filter or key its rows differently."""

    def __init__(self, stage: old.OldStage, types: Types, load_date: str, record_source: str) -> None:
        super().__init__(stage, types)
        self.sandbox = types.project.sandbox
        self.columns: dict[str, tuple[str, str | None]] = {}  # by lower-case name: as it is spelt, and its type
        self.derived: dict[str, tuple[str, str | None, str]] = {}  # by the old name: its name, type and SQL
        self.descriptions: dict[str, str] = {}
        self.keys: dict[str, old.Names] = {}
        self.links: dict[str, Any] = {}
        self.satellites: dict[str, Any] = Block()
        self.settings: dict[str, Any] = {"where": stage.where and self.sandbox.with_jinja(stage.where)}
        self.name = self.source = ""
        date, source = self.behind(load_date), self.behind(record_source)
        if isinstance(date, str) or self.needs(date.sql) or not _CLOCK.search(self.sandbox.with_jinja(date.sql)):
            self.settings["loaded_at"] = self.column(load_date, fallback="timestamp")
        if isinstance(source, old.Derived) and source.text and source.text == self.sandbox.with_jinja(source.text):
            self.settings["record_source"] = source.text
        else:
            self.settings["record_source"] = {"column": self.column(record_source, fallback="string")}

    def column(self, name: str, stored: str | None = None, fallback: str | None = None) -> str:
        """The model's name for a stage column. `stored` is the type in which a vault table holds it."""
        found, origin = self.behind(name), self.stage.origin
        known = self.types.type_of((self.stage.name,), name) or stored
        if isinstance(found, str):
            spelt, type_ = self.columns.get(found.lower(), (found, self.types.type_of(origin, found)))
            self.columns[found.lower()] = spelt, type_ or known or fallback
            return spelt
        if found.name not in self.derived:
            self._add_derived(found)
        own, type_, sql = self.derived[found.name]
        self.derived[found.name] = own, known or type_ or fallback, sql
        return own

    def type_of(self, column: str) -> str | None:
        """Of a column by the model's name."""
        derived = {name: type_ for name, type_, _ in self.derived.values()}
        return derived[column] if column in derived else self.columns[column.lower()][1]

    def key_column(self, name: str, stored: str | None = None) -> str:
        column = self.column(name, stored)
        if not can_be_key(self.type_of(column) or "string"):
            raise NotKnown(f"its key {name} is a {self.type_of(column)}, which has no exact text")
        return column

    def _add_derived(self, derived: old.Derived) -> None:
        lateral = []
        for name in sorted(
            self.needs(derived.sql) & (self.stage.derived | self.stage.hashed).keys() - {derived.name.lower()}
        ):
            if name in self.stage.hashed or (derived.sees_derived and self.is_of_source(name)):
                raise NotKnown(f"{derived.name} of {self.stage.name} is made from {name} as the stage has changed it")
            if not self.is_of_source(name):
                lateral.append(self.stage.derived[name])
        # Both engines let a column name one that stands before it.
        self.derived[derived.name] = "", None, ""
        for other in (other for other in lateral if other.name not in self.derived):
            self._add_derived(other)
        del self.derived[derived.name]
        name = f"{derived.name}_derived" if self.is_of_source(derived.name) else derived.name
        sql = derived.sql if derived.text is None else old.sql_text(derived.text)
        sql = re.sub(r"`([^`']+)`", lambda found: expressions.quoted(found[1]), sql) if "'" not in sql else sql
        inferred = self.types.type_of(*derived.lookup) if derived.lookup else self.types.of_sql(sql, self.stage.origin)
        self.derived[derived.name] = name, self.types.written(derived.type) or inferred, self.sandbox.with_jinja(sql)

    def fits(self, keys: dict[str, old.Names]) -> bool:
        """Whether it maps none of these roles to other columns."""
        return all(
            self.keys.get(role) in (None, [self.key_column(name) for name in names]) for role, names in keys.items()
        )

    def untyped(self) -> list[str]:
        derived = ((name, type_) for name, type_, _ in self.derived.values())
        return [name for name, type_ in [*self.columns.values(), *derived] if not type_]

    def entry(self, reading: dict[str, Any]) -> Block:
        """`reading` says what it reads."""
        if not self.columns:  # a table must declare one
            needed = {name for found in self.derived for name in self.needs(self.stage.derived[found.lower()].sql)}
            self.columns = {
                n: (n, self.types.type_of(self.stage.origin, n)) for n in sorted(needed) if self.is_of_source(n)
            }
        columns: dict[str, Any] = {name: type_ or "string" for name, type_ in self.columns.values()}
        columns |= {
            name: {"type": columns[name], "description": text}
            for name, text in self.descriptions.items()
            if name in columns
        }
        return in_order(
            reading
            | self.settings
            | {
                "columns": columns,
                "derived": Block(
                    {name: {"type": type_ or "string", "sql": sql} for name, type_, sql in self.derived.values()}
                ),
                "keys": {role: one_or_many(names) for role, names in self.keys.items()},
                "links": self.links if any(self.links.values()) else list(self.links),
                "satellites": self.satellites,
            }
        )


class Feeds:
    def __init__(self, stages: dict[str, old.OldStage], types: Types, default_source: str) -> None:
        self.stages, self.types, self.project = stages, types, types.project
        self.default_source = default_source
        self.tables: dict[tuple[object, ...], list[FeedTable]] = {}
        self.free_names = FreeNames()

    def stage(self, name: str) -> StageColumns:
        if name not in self.stages:
            cause = self.project.refused.get(name) or f"it is no stage of {self.project.package.title}"
            raise NotKnown(f"it reads {name}, and {cause}")
        return StageColumns(self.stages[name], self.types)

    def table(self, reader: old.OldTable, feed: old.Feed, keys: dict[str, old.Names], **settings: str) -> FeedTable:
        """A table that reads the feed's stage with these settings, and maps these roles to these of its columns."""
        stage, audit = self.stage(feed.stage), [feed.column(name) for name in (reader.load_date, reader.record_source)]
        alike = self.tables.setdefault((feed.stage, *map(stage.meaning, audit), *settings.items()), [])
        table = next((table for table in alike if table.fits(keys)), None)
        if not table:
            alike.append(table := FeedTable(stage.stage, self.types, *audit))
            table.settings |= settings
            self._name(table, reader.name)
        table.keys |= {role: [table.key_column(name) for name in names] for role, names in keys.items()}
        return table

    def _name(self, table: FeedTable, reader: str) -> None:
        """The vault declares its own dbt sources, and its stages must not take the name of a model."""
        origin = table.stage.origin
        taken = {source for source, _ in self.project.sources}
        table.source = (
            self.default_source if not origin[1:] else snake(origin[0]) + "_raw" * (snake(origin[0]) in taken)
        )
        stem = re.sub(r"^(v_)?(stg|stage|staging)_+(?=.)|(?<=.)_(stg|stage)$", "", snake(table.stage.name))
        wishes = [wish for wish in (stem, f"{stem}_rows") if f"stg_{table.source}_{wish}" not in self.project.models]
        table.name = self.free_names.take(*wishes[:1], f"{stem}_for_{snake(reader)}")
