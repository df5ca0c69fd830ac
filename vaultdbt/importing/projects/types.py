"""The columns of a project's models and sources, from wherever they can be had."""

import json
import re
from contextlib import suppress
from functools import cache
from typing import Any

from vaultdbt.importing.column_types import model_type
from vaultdbt.importing.missing_types import TARGET_SCHEMA, TypeSource
from vaultdbt.importing.projects.project import OldProject
from vaultdbt.importing.readers.dbt_folder import section, sections
from vaultdbt.importing.readers.dbt_jinja import NotKnown
from vaultdbt.importing.readers.select_types import Columns, columns_of_query
from vaultdbt.importing.readers.text_file import read_text
from vaultdbt.importing.schema import SourceTable
from vaultdbt.problems import UserError

Origin = tuple[str, ...]  # a model's name, or a dbt source and its table


class Types:
    def __init__(self, project: OldProject, dialect: str, given: TypeSource | None) -> None:
        self.project, self.dialect, self.given = project, dialect, given
        self.listed = cache(self._listed)
        self.by_name = cache(self._by_name)
        self.asked: set[Origin] = set()
        self.unreadable: set[tuple[str | None, str]] = set()  # catalogs and schemas
        path = project.folder.root / str(project.folder.settings.get("target-path", "target")) / "catalog.json"
        try:
            catalog = json.loads(read_text(path)) if path.is_file() else {}
        except ValueError as error:
            raise UserError(f"{path} is damaged: {error}. Delete it, or run `dbt docs generate` again.") from None
        entries = section(catalog, "nodes") | section(catalog, "sources")
        self.catalog = {tuple(name.split(".")[2:]): section(entry, "columns") for name, entry in entries.items()}

    def type_of(self, origin: Origin, column: str) -> str | None:
        return self.by_name(origin).get(column.lower())

    def of_sql(self, sql: str, origin: Origin) -> str | None:
        return columns_of_query(f"select {sql}\n as x from t", "databricks", {"t": self.by_name(origin)}).get("x")

    def written(self, type_: Any) -> str | None:
        return model_type(str(type_), self.dialect) if type_ else None

    def _by_name(self, origin: Origin) -> Columns:
        """Also those of which only the project's YAML knows."""
        entry = (
            self.project.sources.get((origin[0], origin[1]), ({}, {}))[1]
            if origin[1:]
            else self.project.properties.get(origin[0])
        )
        stated = {str(c.get("name")).lower(): self.written(c.get("data_type")) for c in sections(entry, "columns")}
        stated |= {
            name.lower(): self.written(t) for name, t in section(section(entry, "config"), "column_types").items()
        }
        return stated | {name.lower(): type_ or stated.get(name.lower()) for name, type_ in self.listed(origin).items()}

    def _listed(self, origin: Origin) -> Columns:
        """All of its columns, or nothing."""
        if table := self._described(origin):
            return {column.name: column.type for column in table.columns}
        if columns := self.catalog.get(origin):
            return {name: self.written(column.get("type")) for name, column in columns.items()}
        model = self.project.models.get(origin[0])
        if origin[1:] or not model or model.definition or origin in self.asked:  # the last: models that read each other
            return {}
        self.asked.add(origin)
        with suppress(NotKnown):
            sql, tables = self.project.sandbox.render(model.text, config=lambda *_, **__: ""), {}
            for word in re.findall(r"\w+", sql):
                if re.match(r"(ref|source)\(", call := self.project.sandbox.jinja_of(word) or ""):
                    names = tuple(re.findall(r"'([^']*)'", call))
                    tables[word] = self.by_name(names if call.startswith("source") else names[-1:])
            return columns_of_query(sql, self.dialect, tables)
        return {}

    def _described(self, origin: Origin) -> SourceTable | None:
        """By --ddl or --warehouse."""
        if not self.given:
            return None
        folder, model = self.project.folder, self.project.models.get(origin[0])
        source, table = self.project.sources.get((origin[0], origin[-1]), ({}, {})) if origin[1:] else ({}, {})
        config = model.config if model and not origin[1:] else {}
        catalog, schema, name = None, "", origin[-1]
        with suppress(NotKnown):
            name = folder.value(table.get("identifier") or config.get("alias")) or name
            schema = folder.value(source.get("schema") or source.get("name") or config.get("schema"))
            catalog = folder.value(source.get("database") or config.get("database")) or None
        # A model's schema is the target's, with or without its own after it, or else its own alone.
        homes = [schema] if origin[1:] else [f"{TARGET_SCHEMA}_{schema}", schema] if schema else [TARGET_SCHEMA]
        for home in (home for home in homes if home and (catalog, home) not in self.unreadable):
            try:
                return self.given(catalog, SourceTable(name, home)).find(name, near=home)
            except UserError as error:
                self.unreadable.add((catalog, home))
                self.project.notes += [f"No types were read from {home}: {error}"] if home == homes[-1] else []
        return None
