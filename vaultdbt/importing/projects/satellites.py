"""Satellites of every variety: what they store, what their hashdiffs were of, and which need a conversion."""

from typing import Any

from vaultdbt.importing.projects import definitions as old
from vaultdbt.importing.projects.feeds import FeedTable, StageColumns
from vaultdbt.importing.projects.parents import Parent, Parents, key_of
from vaultdbt.importing.proposal import short, without_empty
from vaultdbt.importing.readers.dbt_folder import sections
from vaultdbt.importing.readers.dbt_jinja import NotKnown
from vaultdbt.importing.schema import lower
from vaultdbt.model.types import MOMENT_TYPES


class Satellite:
    def __init__(self, table: old.OldTable, parents: Parents) -> None:
        self.table, self.parents, self.name = table, parents, parents.names[table.name]
        self.feeds, self.types, self.notes = parents.feeds, parents.types, parents.notes
        self.parent = self._parent()
        self.renamed: dict[str, str] = {}  # for its conversion
        if table.hash_key.lower() != self.parent.table.hash_key.lower():
            self.renamed[self.parent.table.hash_key] = table.hash_key

    def add(self, common: dict[str, Any]) -> None:
        """`common` is what any table takes from its model: its description, config and conversion."""
        table, take_over = self.table, dict(common.pop("take_over", {}))
        if self.renamed:
            take_over["columns"] = take_over.get("columns", {}) | self.renamed
            self.notes.append(
                f"{table.name}: {table.hash_key} is renamed to its parent's {self.parent.table.hash_key}."
            )
        if table.variety == "effectivity":
            self._add_effectivity(common | {"take_over": take_over | {"deleted_when": table.deleted_when}})
            return
        for feed in table.feeds:
            source = self._source(feed)
            entry = self._tracking(feed, source) if table.variety == "tracking" else self._versioned(feed, source)
            entry = {"parent": self.parent.name} | entry | common
            source.satellites[self.name] = without_empty(entry | {"take_over": take_over or entry.get("take_over")})

    def _parent(self) -> Parent:
        table = self.table
        if table.hash_key:
            return self.parents.parent_of(table, table.feeds[0], table.hash_key, "hub", "link")
        found = [
            p for p in self.parents.found.values() if not p.table.hash_key and {*lower(p.parts)} == {*lower(table.keys)}
        ]
        found = [p for p in found if any(feed.stage == table.feeds[0].stage for feed in p.table.feeds)] or found
        if len(found) != 1:
            raise NotKnown(f"no single reference that is carried over has the key {', '.join(table.keys)}")
        return found[0]

    def _source(self, feed: old.Feed, **settings: str) -> FeedTable:
        table, parent = self.table, self.parent
        if parent.table.kind == "link":
            return self.parents.feed_link(
                parent, table, feed, self.parents.relationship_for(parent, table, feed), **settings
            )
        inputs = (
            key_of(parent, self.feeds.stage(feed.stage), feed.column(table.hash_key))
            if table.hash_key
            else parent.parts
        )
        return self.feeds.table(table, feed, {parent.name: inputs}, **settings)

    def _tracking(self, feed: old.Feed, source: FeedTable) -> dict[str, Any]:
        # With several tables, the record source is a part of a row's key.
        is_read_again = self.table.feeds[1:] and "loaded_at" in source.settings
        if is_read_again and feed.static_sources not in ([], [source.settings["record_source"]]):
            raise NotKnown(f"it has stored the rsrc_static of {feed.stage}, which is not that stage's record source")
        self.notes.append(f"{self.table.name}: new rows get no value in {', '.join(self.table.extra)}.")
        return {"record_tracking": True}

    def _versioned(self, feed: old.Feed, source: FeedTable) -> dict[str, Any]:
        table = self.table
        child_key = table.keys if table.variety == "multi_active" else []
        own = [
            table.hash_key,
            table.hashdiff,
            table.load_date,
            table.record_source,
            table.effective_from,
            *child_key,
            *table.extra,
        ]
        payload = source.all_but([*table.payload, *own]) if table.excludes else table.payload
        stored = list(
            {name.lower(): name for name in [*child_key, *payload, table.effective_from, *table.extra] if name}.values()
        )
        hashed = source.stage.hashed.get(feed.column(table.hashdiff).lower())
        inputs = self._hashdiff_inputs(source, hashed) if hashed else [*child_key, *payload]
        # Each hashed column, with the stored one that holds it.
        by_meaning = {source.meaning(name): name for name in reversed(stored)}
        by_name = {name.lower(): name for name in stored}
        held = [by_name.get(name.lower()) or by_meaning.get(source.meaning(name)) for name in inputs]
        compared = list(dict.fromkeys([*(by_name[name.lower()] for name in child_key), *filter(None, held)]))
        # datavault4dbt's recipe follows the order of the columns, and AutomateDV's their names.
        sorts = self.types.project.package.sorts_hashdiffs
        is_ordinary = held == (sorted(compared, key=str.lower) if sorts else compared)
        columns = {
            name: self._column(source, name) for name in (stored if sorts else dict.fromkeys([*compared, *stored]))
        }
        entry: dict[str, Any] = {
            "hashdiff": table.hashdiff,
            "columns": short(columns),
            "ignore_changes": [name for name in columns if name not in compared],
            "multi_active": bool(child_key),
            "history": "first" if table.variety == "first" else None,
        }
        if table.effective_from and source.type_of(columns[by_name[table.effective_from.lower()]]) in MOMENT_TYPES:
            entry["effective_from"] = table.effective_from
        elif table.effective_from:
            self.notes.append(f"{table.effective_from} is not known to be a date, so it is no `effective_from`.")
        if child_key and "loaded_at" in source.settings:
            source.settings["snapshot_by"] = source.settings["loaded_at"]
        if hashed and not hashed.is_irregular and not child_key:
            return entry | ({} if is_ordinary else {"hashed": [source.column(name) for name in inputs]})
        keys = {column.lower() for columns in source.keys.values() for column in columns}
        if lost := [
            name for name, own in zip(inputs, held, strict=True) if not own and source.meaning(name) not in keys
        ]:
            self.notes.append(
                f"{table.name}: it does not store {', '.join(lost)}, so changes there make no version now."
            )
        self.notes.append(f"{table.name}: its first load works out its hashdiffs anew, and keeps the old table.")
        return entry | {"take_over": True}

    def _hashdiff_inputs(self, stage: StageColumns, hashed: old.Hashed) -> old.Names:
        inputs = stage.all_but(hashed.columns) if hashed.excludes else hashed.columns
        return sorted(inputs, key=str.lower) if self.types.project.package.sorts_hashdiffs else inputs

    def _column(self, source: FeedTable, name: str) -> str:
        table, project = self.table, self.types.project
        column = source.column(name, self.types.type_of((table.name,), name))
        for described in sections(project.models[table.name].properties, "columns"):
            if str(described.get("name")).lower() == name.lower() and described.get("description"):
                source.descriptions[column] = project.folder.description(described["description"])
        return column

    def _add_effectivity(self, common: dict[str, Any]) -> None:
        table, parent = self.table, self.parent
        if "effectivity" in parent.entry:
            raise NotKnown(f"{parent.table.name} has another effectivity satellite")
        sources = [self._ending_source(feed) for feed in table.feeds]
        self.notes.append(
            f"{table.name}: its first load turns it into rows with `is_deleted`. "
            f"Only the old table, which is kept, has {', '.join(table.extra)}."
        )
        if parent.table.kind == "hub":
            for source in sources:
                source.satellites[self.name] = without_empty({"parent": parent.name} | common)
            return
        if unknown := [name for name in table.driving_key if name.lower() not in parent.role_of]:
            raise NotKnown(f"its driving key {unknown[0]} is no hub of {parent.table.name}")
        parent.entry |= {
            "driving_key": [parent.role_of[name.lower()] for name in table.driving_key],
            "effectivity": [f"{source.source}.{source.name}" for source in sources],
            "effectivity_satellite": without_empty({"name": self.name} | common),
        }

    def _ending_source(self, feed: old.Feed) -> FeedTable:
        """Deletes hold for all that a table feeds, so a satellite that follows them gets a table of its own."""
        table, stage = self.table, self.feeds.stage(feed.stage)
        if not table.end_date:
            return self._source(feed, delivery="snapshot")
        end = stage.behind(table.end_date)
        if isinstance(end, old.Derived) and not stage.needs(end.sql):  # a constant ends nothing
            return self._source(feed)
        source = self._source(feed, deleted_when=table.deleted_when)
        column = source.column(table.end_date, self.types.type_of((table.name,), table.end_date), "timestamp")
        source.settings["deleted_when"] = table.deleted_when.replace(f"({table.end_date} ", f"({column} ")
        return source
