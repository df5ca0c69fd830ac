"""What each source table feeds: which of its columns make which hub, link, reference and satellite."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

from vaultdbt.model import spec
from vaultdbt.resolve.context import Context
from vaultdbt.resolve.entities import Entities, Entity, Relation
from vaultdbt.resolve.names import check_letter_case, check_object_name
from vaultdbt.resolve.stages import StageBuilder, refs_in
from vaultdbt.resolve.tables import Column, Input, KeyPart, KeyPrefix, Mapping, Stage


@dataclass
class MappingDraft:
    """A mapping whose stage is still being built."""

    builder: StageBuilder
    label: str  # its role or link
    values: dict[str, str]  # target column: stage column
    parts: list[KeyPart | KeyPrefix]  # in hash order
    key_parts: list[str]
    origins: dict[str, list[str]]  # target column: source columns
    payload: dict[str, tuple[Column, str]] = field(default_factory=dict)  # by lower-case name; with its stage column
    hashed: list[Input] = field(default_factory=list)  # of a link's hash key, or in a satellite of its hashdiff
    dependent_parts: list[str] = field(default_factory=list)
    needed_parts: list[tuple[str, ...]] = field(default_factory=list)

    def resolve(self, stage: Stage, label: str) -> Mapping:
        values = self.values | {column.name: source for column, source in self.payload.values()}
        all_parts = tuple(dict.fromkeys(part.name for part in self.parts if isinstance(part, KeyPart)))
        further = tuple(self.hashed), tuple(self.dependent_parts), tuple(self.needed_parts)
        return Mapping(stage, label, values, tuple(dict.fromkeys(self.key_parts)), all_parts, self.origins, *further)


@dataclass
class Listing:
    """A satellite as one table lists it."""

    name: str
    section: spec.Satellite
    parent: Entity | Relation
    mappings: list[MappingDraft]


@dataclass
class Mappings:
    keyed: dict[str, list[MappingDraft]] = field(default_factory=lambda: defaultdict(list))  # by hub, link or reference
    satellites: dict[str, list[Listing]] = field(default_factory=lambda: defaultdict(list))
    stages: dict[str, Stage] = field(default_factory=dict)  # by source.table
    mentioned: set[str] = field(default_factory=set)  # something means to feed it, if only with an error


def map_sources(context: Context, entities: Entities) -> Mappings:
    mappings = Mappings()
    check_letter_case(context.model.sources, "source", context.problems)
    for source_name, source in context.model.sources.items():
        check_object_name(source_name, "source", context.problems)
        for table_name in source.tables:
            builder = StageBuilder(context, source_name, table_name)
            _TableMapper(builder, entities, mappings).map()
            mappings.stages[builder.feed_name] = builder.build()
    for name, drafts in mappings.keyed.items():
        mappings.keyed[name] = _key_givers(
            context, (entities.keyed.get(name) or entities.links[name]).table, drafts, mappings
        )
    check_letter_case(mappings.satellites, "satellite", context.problems)
    return mappings


def _key_givers(context: Context, table: str, drafts: list[MappingDraft], mappings: Mappings) -> list[MappingDraft]:
    """A business table only describes keys that the raw vault holds, or that it reads from their own table."""

    def reads_it(draft: MappingDraft) -> bool:
        names = list(mappings.stages[draft.builder.feed_name].reads)
        for name in names:
            composite = context.model.composites.get(name)
            names += [other for other in refs_in(composite.sql if composite else None) if other not in names]
        return table in names

    raw = [draft for draft in drafts if draft.builder.source.layer == "raw"]
    return raw or [draft for draft in drafts if not reads_it(draft)] or drafts


class _TableMapper:
    def __init__(self, builder: StageBuilder, entities: Entities, mappings: Mappings) -> None:
        self.builder, self.entities, self.all = builder, entities, mappings
        self.context, self.problems, self.table = builder.context, builder.problems, builder.table
        self.by_role: dict[str, MappingDraft | None] = {}
        self.by_link: dict[str, list[MappingDraft]] = {}
        self.keys: dict[tuple[str, ...], MappingDraft] = {}

    def map(self) -> None:
        self.by_role = {role: self.key(role, columns) for role, columns in self.table.keys.items()}
        links = self.table.links
        for name in links:
            listed = links[name] if isinstance(links, dict) else []
            self.link(name, listed if isinstance(listed, list) else [listed])
        for name in self.table.references:
            if not (entity := self.entities.keyed.get(name)) or entity.kind != "reference" or name not in self.by_role:
                self.problems.unknown(name, "'references' names no reference in this table's keys:", self.by_role)
        for name, satellite in self.table.satellites.items():
            self.satellite(name, satellite)

    def key(self, role: str, columns: list[str]) -> MappingDraft | None:
        entity = self.entities.roles.get(role)
        if entity is None:
            if role not in self.entities.broken:
                self.problems.unknown(role, "unknown hub, role or reference", self.entities.roles)
            return None
        self.all.mentioned.add(entity.name)
        if len(columns) != len(entity.key):
            if entity.key:
                wanted = f"{len(entity.key)} column{'s' if len(entity.key) > 1 else ''} ({', '.join(entity.key)})"
                self.problems.add(role, f"the key of '{entity.name}' has {wanted}, but {len(columns)} given here.")
            return None
        case_sensitive = entity.section.case_sensitive
        found = [
            self.builder.key_part(
                column, role if len(columns) == 1 else f"{role}_{name}", type_, case_sensitive, f"key '{role}'"
            )
            for column, (name, type_) in zip(columns, entity.key.items(), strict=True)
        ]
        parts = [part for part in found if part]
        if len(parts) < len(found):
            return None
        identity = (entity.name, *(part.name for part in parts))
        mapping = self._key_mapping(role, entity, parts)
        if self.keys.setdefault(identity, mapping) is mapping:
            self.all.keyed[entity.name].append(mapping)
        return mapping

    def _key_mapping(self, role: str, entity: Entity, parts: list[KeyPart]) -> MappingDraft:
        values = {name: part.name for name, part in zip(entity.key, parts, strict=True)}
        origins = {name: [self.builder.origin_of(part.input)] for name, part in zip(entity.key, parts, strict=True)}
        hashed: list[KeyPart | KeyPrefix] = [*parts]
        if entity.prefixed:
            hashed.insert(0, prefix := self.builder.prefix(role, entity, parts))
            values[self.context.naming.key_prefix] = prefix.name
            origins = {self.context.naming.key_prefix: [f"'{prefix.text}'"], **origins}
        mapping = MappingDraft(self.builder, role, values, hashed, [part.name for part in parts], origins)
        if entity.hash_key:
            joined = entity.integration_key
            wish = self.context.role_key(role)
            values[entity.hash_key] = self.builder.hash_key(
                wish, hashed, joined, self._shown(role, entity, joined)
            ).name
            origins[entity.hash_key] = [origin for column in origins.values() for origin in column]
        elif isinstance(entity.section, spec.Reference):
            sources = self.table.references.get(entity.name, {})
            for name in sources.keys() - set(entity.section.columns):
                self.problems.unknown(name, f"reference '{entity.name}' has no column", entity.section.columns)
            columns = {name: sources.get(name, name) for name in entity.section.columns}
            mapping.payload = self.payload(columns, f"reference '{entity.name}'")
        return mapping

    def _shown(self, role: str, hub: Entity, joined: spec.IntegrationKey | None) -> str:
        """The stage column for an integration key, if this table is to show it."""
        described = any(satellite.parent == role for satellite in self.table.satellites.values())
        if not joined or not (joined.foreign or described or len(self.table.keys) == 1):
            return ""
        name = joined.name or f"{hub.name}_bk"
        return name if role == hub.name else f"{role.removesuffix('_' + hub.name)}_{name}"

    def payload(self, columns: spec.Names, asked_by: str) -> dict[str, tuple[Column, str]]:
        payload: dict[str, tuple[Column, str]] = {}
        for name, source in spec.pairs(columns):
            if name.lower() in payload:
                self.problems.add(name, f"{asked_by} has the column '{payload[name.lower()][0].name}' twice.")
            if found := self.builder.input(source or name, asked_by):
                note, origins = self.builder.notes[found.name], (self.builder.origin_of(found),)
                column = Column(name, found.type, "payload", note.description, origins, personal=note.personal)
                payload[name.lower()] = column, found.name
        return payload

    def link(self, name: str, relationships: list[spec.Relationship]) -> list[MappingDraft]:
        relation = self.entities.links.get(name)
        if relation is None:
            if name not in self.entities.broken:
                self.problems.unknown(name, "unknown link", self.entities.links)
            return []
        self.all.mentioned |= {name, *(hub.name for hub in relation.roles.values())}
        if name not in self.by_link:
            found = (self._relationship(name, relation, one) for one in relationships or [spec.Relationship()])
            self.by_link[name] = [mapping for mapping in found if mapping]
            self.all.keyed[name] += self.by_link[name]
        return self.by_link[name]

    def _relationship(self, written: str, link: Relation, given: spec.Relationship) -> MappingDraft | None:
        for role in given.keys.keys() - link.roles.keys():
            self.problems.unknown(role, f"link '{link.name}' has no hub or role", link.roles)
        mapping = MappingDraft(self.builder, link.name, {}, [], [], {})
        whole = True
        for role, hub in link.roles.items():
            key = self.key(role, given.keys[role]) if role in given.keys else self.by_role.get(role)
            unexplained = all(name in self.entities.roles for name in [*self.by_role, *given.keys])
            if role not in given.keys and role not in self.by_role and unexplained:
                self.problems.add(written, f"link '{link.name}' needs a column for '{role}' in this table's keys.")
            if key and hub.hash_key:
                mapping.values[link.role_keys[role]] = key.values[hub.hash_key]
                mapping.origins[link.role_keys[role]] = key.origins[hub.hash_key]
                mapping.parts += key.parts
                mapping.key_parts += key.key_parts
                mapping.needed_parts += [tuple(key.key_parts)] if link.section.needs_all_hubs else []
            whole &= key is not None
        for name, source in self._dependent_sources(written, link, given).items():
            part = self.builder.key_part(source, name, link.dependent_keys[name], False, f"dependent key '{name}'")
            if part:
                mapping.values[name], mapping.origins[name] = part.name, [self.builder.origin_of(part.input)]
                mapping.parts.append(part)
                mapping.dependent_parts.append(part.name)
            whole &= part is not None
        mapping.payload = self.payload(given.payload, f"link '{link.name}'")
        chosen = [part for column in given.hashed if (part := self._hashed_part(column, mapping))]
        mapping.hashed = [part.input for part in chosen]
        mapping.values[link.hash_key] = self.builder.hash_key(
            self.context.role_key(link.name), [*chosen] or mapping.parts
        ).name
        origins = [origin for column in mapping.origins.values() for origin in column]
        mapping.origins[link.hash_key] = [*map(self.builder.origin_of, mapping.hashed)] or origins
        return mapping if whole else None

    def _hashed_part(self, column: str, mapping: MappingDraft) -> KeyPart | None:
        """A column that is a part of one of the link's keys is hashed as it is there."""
        keys = (part for part in mapping.parts if isinstance(part, KeyPart))
        known = next((part for part in keys if part.input.source_name.lower() == column.lower()), None)
        return known or self.builder.key_part(column, column, "string", False, "'hashed'")

    def _dependent_sources(self, written: str, link: Relation, given: spec.Relationship) -> dict[str, str]:
        sources = given.dependent_keys
        if isinstance(sources, list):
            if sources and len(sources) != len(link.dependent_keys):
                count = f"{len(link.dependent_keys)} dependent keys, but {len(sources)} given here"
                self.problems.add(written, f"link '{link.name}' has {count}.")
            sources = dict(zip(link.dependent_keys, sources, strict=False))
        for name in sources.keys() - link.dependent_keys.keys():
            self.problems.unknown(name, f"link '{link.name}' has no dependent key", link.dependent_keys)
        return {name: sources.get(name, name) for name in link.dependent_keys}

    def satellite(self, name: str, section: spec.Satellite) -> None:
        payload = self.payload(section.columns, f"satellite '{name}'")
        listings = self.all.satellites[name]
        parent = self.entities.links.get(section.parent) or self.entities.roles.get(section.parent)
        if parent is None:
            if section.parent and section.parent not in self.entities.broken:
                known = [*self.entities.roles, *self.entities.links]
                self.problems.unknown(section.parent, f"satellite '{name}' has unknown parent", known)
            return
        keys = (
            self.link(section.parent, []) if isinstance(parent, Relation) else self._parent_key(name, section, parent)
        )
        if section.all_except is not None:
            payload = self._with_other_columns(name, section.all_except, payload, keys)
        business_time = section.effective_from
        if business_time and business_time.lower() not in payload:
            payload |= self.payload([business_time], "'effective_from'")
        if section.personal is not False:
            listed = payload.keys() if section.personal is True else {column.lower() for column in section.personal}
            for lower_name in listed & payload.keys():
                column, source = payload[lower_name]
                payload[lower_name] = replace(column, personal=True), source
                self.builder.notes[source] = replace(self.builder.notes[source], personal=True)
        hashed = [found for column in section.hashed if (found := self.builder.input(column, "'hashed'"))]
        listings.append(Listing(name, section, parent, [replace(key, payload=payload, hashed=hashed) for key in keys]))

    def _with_other_columns(
        self, name: str, excepted: list[str], payload: dict[str, tuple[Column, str]], keys: list[MappingDraft]
    ) -> dict[str, tuple[Column, str]]:
        """Leaves out the parent's key, and what describes the delivery, which would make each delivery a version."""
        used = {source for _, source in payload.values()} | self.builder.delivery_columns()
        used |= {part.input.name for key in keys for part in key.parts if isinstance(part, KeyPart)}
        used |= {found.name for column in excepted if (found := self.builder.input(column, "'all_except'"))}
        others = [found.source_name for found in self.builder.inputs.values() if found.name not in used]
        for column in (column for column in others if column.lower() in payload):
            self.problems.add(name, f"satellite '{name}' has the column '{column}' twice. List it under 'all_except'.")
        return payload | self.payload(others, f"satellite '{name}'")

    def _parent_key(self, name: str, section: spec.Satellite, parent: Entity) -> list[MappingDraft]:
        roles = [role for role in self.by_role if self.entities.roles.get(role) is parent]
        roles = [section.parent] if section.parent in roles else roles if section.parent == parent.name else []
        if len(roles) > 1:
            self.problems.add(section.parent, f"say which role satellite '{name}' describes: {', '.join(roles)}.")
        elif not roles and all(role in self.entities.roles for role in self.by_role):
            self.all.mentioned.add(parent.name)
            self.problems.add(section.parent, f"satellite '{name}' needs '{section.parent}' in this table's keys.")
        return [key for role in roles[:1] if (key := self.by_role[role])]
