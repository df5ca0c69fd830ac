"""Hubs, references and links: which stage columns give their keys, and in which order they were hashed."""

import re
from dataclasses import dataclass, field
from typing import Any

from vaultdbt.importing.naming import snake
from vaultdbt.importing.projects import definitions as old
from vaultdbt.importing.projects.feeds import Feeds, FeedTable, StageColumns
from vaultdbt.importing.proposal import one_or_many, short, without_empty
from vaultdbt.importing.readers.dbt_folder import sections
from vaultdbt.importing.readers.dbt_jinja import NotKnown
from vaultdbt.importing.readers.dbt_sources import tests_of
from vaultdbt.importing.schema import lower
from vaultdbt.resolve.names import FreeNames

_HASH_AFFIX = re.compile(r"^(hk|pk|hkey|hashkey)(_|$)|(_h)?(_(hk|pk|fk|hkey|hashkey))?$")


@dataclass
class Relationship:
    """How one stage feeds a link. All values are stage columns."""

    keys: dict[str, old.Names]  # by role
    hashed: old.Names
    stored: dict[str, str]  # dependent keys and payload, by their names in the link


@dataclass
class Parent:
    table: old.OldTable
    name: str  # in the model
    entry: dict[str, Any] = field(default_factory=dict)
    parts: old.Names = field(default_factory=list)  # a business key, or a link's dependent keys, in hash order
    roles: dict[str, Parent] = field(default_factory=dict)
    role_of: dict[str, str] = field(default_factory=dict)  # a link's hash key column, in lower case: its role
    relationships: dict[str, Relationship] = field(default_factory=dict)  # by stage
    is_hash_chosen: bool = False


class Parents:
    def __init__(self, feeds: Feeds, names: dict[str, str], notes: list[str]) -> None:
        self.feeds, self.types, self.names, self.notes = feeds, feeds.types, names, notes
        self.found: dict[str, Parent] = {}  # by old name
        self.roles: dict[tuple[str, str], str] = {}  # by hub and hash key column
        self.free_roles = FreeNames(names.values())

    def add_hub(self, table: old.OldTable) -> Parent:
        """Or a reference."""
        hub = Parent(table, self.names[table.name])
        orders = (
            {tuple(self._hashed_order(table, feed)) for feed in table.feeds} if table.hash_key else {tuple(table.keys)}
        )
        if len(orders) != 1:
            raise NotKnown("its stages hash its key in different orders")
        hub.parts = list(orders.pop())
        types: dict[str, str] = {}
        for feed in table.feeds:
            source = self.feeds.table(table, feed, {hub.name: [feed.column(part) for part in hub.parts]})
            for part in hub.parts:
                types.setdefault(part, self._stored_type(table, part, source, feed.column(part)))
            columns = {
                name: source.column(feed.column(name), self.types.type_of((table.name,), name))
                for name in table.payload
            }
            if renamed := {name: column for name, column in columns.items() if name.lower() != column.lower()}:
                source.settings.setdefault("references", {})[hub.name] = renamed
        hub.entry = {"key": _typed(types), "hash_key": table.hash_key, "columns": table.payload}
        if not table.hash_key:  # it has stored its codes as they came
            hub.entry["case_sensitive"] = True
        if table.payload:
            self.notes.append(f"{table.name}: a code's latest row now wins, where its first one stayed.")
        self._report_unloaded(table, [name for name in table.keys + table.extra if name not in hub.parts])
        return self.found.setdefault(table.name, hub)

    def _hashed_order(self, table: old.OldTable, feed: old.Feed) -> old.Names:
        stage = self.feeds.stage(feed.stage)
        stored = {stage.meaning(feed.column(name)): name for name in reversed(table.keys + table.extra)}
        inputs = stage.key_inputs(feed.column(table.hash_key))
        order = [stored.get(stage.meaning(name), "") for name in inputs]
        if not all(order) or len({*order}) < len(order):
            raise NotKnown(
                f"{feed.stage} hashes its key from {', '.join(inputs)}, and it stores {', '.join(table.keys)}"
            )
        return order

    def _stored_type(self, table: old.OldTable, name: str, source: FeedTable, column: str) -> str:
        stored = self.types.type_of((table.name,), name)
        return stored or source.type_of(source.key_column(column, stored)) or "string"

    def _report_unloaded(self, table: old.OldTable, columns: old.Names) -> None:
        if columns:
            self.notes.append(
                f"{table.name}: new rows get no value in {', '.join(columns)}. A satellite can hold them."
            )

    def add_link(self, table: old.OldTable) -> Parent:
        link, first = Parent(table, self.names[table.name]), self.feeds.stage(table.feeds[0].stage)
        hash_keys = [name for name in table.keys if table.feeds[0].column(name).lower() in first.stage.hashed]
        role_keys: dict[str, str] = {}
        for name in hash_keys:
            hub = self.parent_of(table, table.feeds[0], name, "hub")
            role = link.role_of[name.lower()] = self._role(hub, name)
            link.roles[role] = hub
            role_keys |= {role: name} if role != hub.name else {}
        dependent = [name for name in table.keys if name not in hash_keys]
        relationships = [
            self._relationship(link, feed, dependent + table.payload + table.extra) for feed in table.feeds
        ]
        orders = {
            _hash_order(self.feeds.stage(f.stage), one) for f, one in zip(table.feeds, relationships, strict=True)
        }
        order = orders.pop() if len(orders) == 1 else None
        link.is_hash_chosen = not order or not {*dependent} <= {*order[1]}
        if order and not link.is_hash_chosen:
            link.roles, dependent = {role: link.roles[role] for role in order[0]}, list(order[1])
        if len(link.roles) + len(dependent) < 2 or not link.roles:
            raise NotKnown("a link needs two hubs, or a hub and a dependent key")
        if len({len(one.hashed) for one in relationships}) > 1:
            raise NotKnown("its stages hash different numbers of columns for its key")
        link.parts = dependent
        types: dict[str, str] = {}
        for feed, one in zip(table.feeds, relationships, strict=True):
            link.relationships.setdefault(feed.stage, one)
            source = self.feed_link(link, table, feed, one)
            for name in dependent:
                types.setdefault(name, self._stored_type(table, name, source, one.stored[name]))
        link.entry = {
            "hubs": short({role: hub.name for role, hub in link.roles.items()}),
            "dependent_keys": _typed(types),
            "hash_key": table.hash_key,
            "role_keys": role_keys,
            "needs_all_hubs": table.needs_all_hubs,
        }
        self._report_unloaded(table, [name for name in table.extra if name not in dependent])
        return self.found.setdefault(table.name, link)

    def _relationship(self, link: Parent, feed: old.Feed, stored: old.Names) -> Relationship:
        stage = self.feeds.stage(feed.stage)
        keys = {role: stage.key_inputs(feed.column(column)) for column, role in link.role_of.items()}
        for role, inputs in keys.items():
            _check_key(link.roles[role], inputs, feed.stage)
        return Relationship(
            keys, stage.key_inputs(feed.column(link.table.hash_key)), {n: feed.column(n) for n in stored}
        )

    def relationship_for(self, link: Parent, satellite: old.OldTable, feed: old.Feed) -> Relationship:
        """How a satellite's stage gives the keys of its link."""
        stage = self.feeds.stage(feed.stage)
        inputs, known = stage.key_inputs(feed.column(satellite.hash_key)), link.relationships.get(feed.stage)
        if known and [*map(stage.meaning, known.hashed)] == [*map(stage.meaning, inputs)]:
            return known
        sizes = {role: len(hub.parts) for role, hub in link.roles.items()}
        if (
            link.is_hash_chosen
            or {*link.table.payload} - {*link.parts}
            or len(inputs) != sum(sizes.values()) + len(link.parts)
        ):
            raise NotKnown(f"{feed.stage} does not give the columns of its link {link.table.name}")
        rest = iter(inputs)
        keys = {role: [next(rest) for _ in range(size)] for role, size in sizes.items()}
        return Relationship(keys, inputs, dict(zip(link.parts, rest, strict=True)))

    def feed_link(
        self, link: Parent, reader: old.OldTable, feed: old.Feed, given: Relationship, **settings: str
    ) -> FeedTable:
        source = self.feeds.table(reader, feed, given.keys, **settings)

        def columns(names: old.Names) -> dict[str, str]:
            return {
                name: source.column(given.stored[name], self.types.type_of((link.table.name,), name)) for name in names
            }

        entry = {
            "dependent_keys": {name: column for name, column in columns(link.parts).items() if name != column},
            "payload": short(columns([name for name in link.table.payload if name not in link.parts])),
            "hashed": [source.key_column(name) for name in given.hashed] if link.is_hash_chosen else [],
        }
        entry = without_empty(entry)
        if source.links.setdefault(link.name, entry) != entry:
            raise NotKnown(f"{feed.stage} feeds {link.table.name} twice between the same hubs")
        return source

    def _role(self, hub: Parent, column: str) -> str:
        if column.lower() == hub.table.hash_key.lower():
            return hub.name
        known = (hub.name, column.lower())
        if known not in self.roles:
            self.roles[known] = self.free_roles.take(snake(_HASH_AFFIX.sub("", snake(column)) or column), snake(column))
        return self.roles[known]

    def parent_of(self, table: old.OldTable, feed: old.Feed, column: str, *kinds: str) -> Parent:
        """Neither package says which table a hash key leads to, so this goes by the surest sign that there is."""
        project, stage, staged = self.types.project, self.feeds.stage(feed.stage), feed.column(column).lower()
        tables = [one for one in project.defined(old.OldTable).values() if one.kind in kinds]
        described = [
            c
            for c in sections(project.models[table.name].properties, "columns")
            if str(c.get("name")).lower() == column.lower()
        ]
        tested = " ".join(str(arguments.get("to")) for one in described for _, arguments in tests_of(one))

        def is_fed_by_it(one: old.OldTable) -> bool:
            return any(f.stage == feed.stage and f.column(one.hash_key).lower() == staged for f in one.feeds)

        def is_fed_alike(one: old.OldTable) -> bool:
            hashed = (
                stage.stage.hashed.get(f.column(one.hash_key).lower()) for f in one.feeds if f.stage == feed.stage
            )
            return any(found and lower(found.columns) == lower(stage.key_inputs(staged)) for found in hashed)

        def is_in_its_name(one: old.OldTable) -> bool:
            stems = {_HASH_AFFIX.sub("", snake(one.hash_key)), self.names.get(one.name)}
            return any(stem and f"_{stem}_" in f"_{snake(column)}_" for stem in stems)

        signs = (
            is_fed_by_it,
            lambda one: one.hash_key.lower() in (column.lower(), staged),
            lambda one: re.search(rf"""['"]{re.escape(one.name)}['"]""", tested),
            is_fed_alike,
            is_in_its_name,
        )
        for sign in signs:
            tables = [one for one in tables if sign(one)] or tables
            if len(tables) == 1 and sign(tables[0]):
                if tables[0].name not in self.found:
                    raise NotKnown(f"its parent {tables[0].name} is not carried over")
                if sign is is_in_its_name:
                    self.notes.append(f"{table.name}: by its name, {column} is taken to lead to {tables[0].name}.")
                return self.found[tables[0].name]
        raise NotKnown(f"nothing shows to which {' or '.join(kinds)} {column} leads. A `relationships` test would")


def key_of(hub: Parent, stage: StageColumns, column: str) -> old.Names:
    """The stage columns of a hub's key, by a column that holds its hash."""
    inputs = stage.key_inputs(column)
    _check_key(hub, inputs, stage.stage.name)
    return inputs


def _check_key(hub: Parent, inputs: old.Names, stage: str) -> None:
    if len(inputs) != len(hub.parts):
        raise NotKnown(f"{stage} hashes {', '.join(inputs)} for {hub.table.name}, whose key is {', '.join(hub.parts)}")


def _typed(types: dict[str, str]) -> Any:
    return types if {*types.values()} != {"string"} else one_or_many(list(types))


def _hash_order(stage: StageColumns, given: Relationship) -> tuple[tuple[str, ...], tuple[str, ...]] | None:
    """The roles, and then the stored columns, whose keys are exactly what was hashed. None if there are no such."""
    rest, roles = [*map(stage.meaning, given.hashed)], []
    unused = {role: [*map(stage.meaning, inputs)] for role, inputs in given.keys.items()}
    while fitting := [role for role, parts in unused.items() if rest[: len(parts)] == parts]:
        roles.append(max(fitting, key=lambda role: len(unused[role])))
        rest = rest[len(unused.pop(roles[-1])) :]
    stored = {stage.meaning(column): name for name, column in reversed(given.stored.items())}
    if unused or not stored.keys() >= {*rest} or len({*rest}) < len(rest):
        return None
    return tuple(roles), tuple(stored[meaning] for meaning in rest)
