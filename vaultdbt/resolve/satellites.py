"""Satellites of every kind, from the tables that list them and from links with effectivity."""

from dataclasses import dataclass, field, replace

from vaultdbt.model import spec
from vaultdbt.model.types import MOMENT_TYPES
from vaultdbt.problems import place_of
from vaultdbt.resolve.context import Context, ForeignKey
from vaultdbt.resolve.continued import chosen_inputs, hashdiff_words
from vaultdbt.resolve.entities import Entities, Entity, Relation
from vaultdbt.resolve.loaded import layer_of, load_fields, mappings_of, merged_payload, origins_of, with_ghost_values
from vaultdbt.resolve.mappings import Listing, MappingDraft, Mappings
from vaultdbt.resolve.tables import Column, LinkShape, Loaded, VersionedTable

_FEED_SPECIFIC = ("parent", "columns", "all_except", "hashed", "personal", "place")


@dataclass
class Satellites:
    by_name: dict[str, VersionedTable] = field(default_factory=dict)
    sections: dict[str, spec.Satellite] = field(default_factory=dict)
    effectivity: dict[str, VersionedTable] = field(default_factory=dict)  # by link table
    broken: set[str] = field(default_factory=set)  # already reported

    def of(self, parent: Loaded) -> list[VersionedTable]:
        return [satellite for satellite in self.by_name.values() if satellite.parent == parent.name]

    def find(self, context: Context, name: str, asked_by: str) -> VersionedTable | None:
        """A satellite by its name in the model, or by its table's."""
        found = self.by_name.get(name) or next((s for s in self.by_name.values() if s.name == name), None)
        if not found and name not in self.broken:
            context.problems.unknown(name, f"{asked_by} has unknown satellite", self.by_name)
        return found


def add_satellites(context: Context, entities: Entities, mappings: Mappings) -> Satellites:
    satellites = Satellites()
    for name, listings in mappings.satellites.items():
        drafts = [draft for listing in listings for draft in listing.mappings]
        if drafts:
            satellites.sections[name] = section = _agreed_section(context, listings)
            satellites.by_name[name] = _add(context, mappings, name, section, listings[0].parent, drafts, ())
        else:
            satellites.broken.add(name)
    for link_name in entities.broken:
        satellites.broken.add(context.namer.column(context.naming.effectivity, name=link_name))
    for link in entities.links.values():
        if _has_effectivity(link, mappings):
            given = link.section.effectivity_satellite
            name = given.name or context.namer.column(context.naming.effectivity, name=link.name)
            if name in satellites.by_name:
                context.problems.add(link.name, f"the effectivity of '{link.name}' needs the satellite name '{name}'.")
            satellites.sections[name] = section = spec.Satellite(
                description=f"When each {link.name} relationship began and ended.",
                group=link.section.group,
                constraints=link.section.constraints,
                renamed_from=None if given.name else _former_effectivity(context, link),
                config=given.config,
                take_over=given.take_over,
            )
            drafts = [
                replace(draft, payload={}, hashed=[])
                for draft in _effectivity_drafts(context, link, mappings.keyed[link.name])
            ]
            table = _add(context, mappings, name, section, link, drafts, link.driving_key, link.name)
            satellites.by_name[name] = satellites.effectivity[link.table] = table
    return satellites


def _has_effectivity(link: Relation, mappings: Mappings) -> bool:
    if link.driving_key or link.section.effectivity is not None:
        return bool(link.driving_key or link.section.effectivity)
    stages = (mappings.stages[draft.builder.feed_name] for draft in mappings.keyed[link.name])
    return any(stage.has_deletes or stage.delivery == "snapshot" for stage in stages)


def _former_effectivity(context: Context, link: Relation) -> str | None:
    """A link that is renamed in place takes its effectivity satellite along."""
    namer, naming, group = context.namer, context.naming, link.section.group
    before, _, after = namer.column(naming.link, name="\n", group=group).lower().partition("\n")
    former = (link.section.renamed_from or "").lower().removeprefix(before).removesuffix(after)
    return former and namer.table(naming.satellite, name=namer.column(naming.effectivity, name=former), group=group)


def _agreed_section(context: Context, listings: list[Listing]) -> spec.Satellite:
    """Tables that list one satellite may each say a setting once, or all say the same."""
    first, unset = listings[0], spec.Satellite()
    agreed = replace(first.section)
    for other in listings[1:]:
        differing = [] if other.parent is first.parent else ["parent"]
        for name, value in vars(other.section).items():
            if name not in _FEED_SPECIFIC and value != getattr(unset, name):
                if getattr(agreed, name) == getattr(unset, name):
                    setattr(agreed, name, value)
                elif getattr(agreed, name) != value and name != "description":
                    differing.append(name)
        for name in differing:
            context.problems.add(
                other.name, f"satellite '{other.name}' has another '{name}' at {place_of(first.name)}."
            )
    personal = [listing.section.personal for listing in listings]
    agreed.personal = [column for listed in personal if isinstance(listed, list) for column in listed]
    return agreed


def _effectivity_drafts(context: Context, link: Relation, drafts: list[MappingDraft]) -> list[MappingDraft]:
    chosen = link.section.effectivity
    if not isinstance(chosen, list) or not chosen:
        return drafts
    for name in chosen:
        if drafts and not any(name in (draft.builder.feed_name, draft.builder.table_name) for draft in drafts):
            known = (draft.builder.feed_name for draft in drafts)
            context.problems.unknown(name, f"link '{link.name}' is not fed by the table", known)
    return [draft for draft in drafts if draft.builder.feed_name in chosen or draft.builder.table_name in chosen]


def _add(
    context: Context,
    mappings: Mappings,
    name: str,
    section: spec.Satellite,
    parent: Entity | Relation,
    drafts: list[MappingDraft],
    driving_key: tuple[str, ...],
    effectivity_of: str | None = None,
) -> VersionedTable:
    written = effectivity_of or name
    table_name = context.table_name(context.naming.satellite, name, "satellite", section)
    owner = context.tables[parent.table]
    assert isinstance(owner, Loaded)
    payload = _payload(context, name, section, merged_payload(context, table_name, drafts))
    sequence = None if section.record_tracking else _sequence_type(context, written, drafts, mappings)
    instant = context.audit("load_date")
    if sequence:
        instant.append(Column(context.naming.load_sequence, sequence, "audit", "Orders rows within a load date."))
    instant += context.audit("member_no") if section.multi_active else []
    keys = [replace(c, origins=origins_of(drafts, c.name)) for c in owner.columns if c.name in owner.key]
    hashdiff = context.namer.given(section.hashdiff, context.naming.hashdiff, name=name, model=table_name)
    columns = [
        *keys,
        *instant,
        *context.audit("record_source"),
        replace(context.hash_column(hashdiff, "Hash of the payload."), purpose="audit"),
        *context.audit("is_deleted"),
        *payload,
    ]
    has_ghost = context.recipe.satellite_ghosts and parent.hash_key is not None
    foreign: list[ForeignKey] = []
    if owner.has_ghost or not has_ghost:  # else its ghost would have no parent
        foreign.append((parent.name, owner.key, owner.name, owner.key))
    primary = [column.name for column in keys + instant]
    if section.record_tracking and len({draft.builder.feed_name for draft in drafts}) > 1:
        primary.append(context.naming.record_source)  # two tables can deliver at one moment
    link = None
    if isinstance(parent, Relation):
        hub_keys, dependent_keys = tuple(parent.role_keys.values()), tuple(parent.dependent_keys)
        link = LinkShape(parent.table, hub_keys, dependent_keys, bool(owner.payload), driving_key)
    table = VersionedTable(
        name=table_name,
        kind="satellite",
        subject=name,
        **context.common(section, layer_of(drafts), f"The history of each {parent.name}."),
        **load_fields(mappings_of(mappings, drafts, payload), not section.record_tracking),
        columns=with_ghost_values(context, table_name, "satellite", columns),
        constraints=context.constraints(table_name, section, primary, (), foreign),
        key=owner.key,
        has_ghost=has_ghost,
        hash_input=(*owner.hash_input, *hashdiff_words(chosen_inputs(context, written, drafts))),
        hashdiff=hashdiff,
        parent=owner.name,
        history="deliveries" if section.record_tracking else section.history,
        multi_active=section.multi_active,
        sequence_type=sequence,
        effective_from=_business_time(context, section, payload),
        link=link,
        follows_whole_link=bool(effectivity_of) and not driving_key and len(drafts) == len(mappings.keyed[parent.name]),
    )
    if driving_key or table.resolves_deletes or table.follows_whole_link:
        table = replace(table, reads=(*table.reads, owner.name))
    _check_feeds(context, table, written, bool(effectivity_of))
    return context.add(table, written)


def _sequence_type(context: Context, written: str, drafts: list[MappingDraft], mappings: Mappings) -> str | None:
    stages = [mappings.stages[draft.builder.feed_name] for draft in drafts]
    types = list(dict.fromkeys(stage.sequence.type for stage in stages if stage.sequence))
    if len(types) > 1:
        context.problems.add(written, f"the 'sequence_by' columns that feed '{written}' differ: {', '.join(types)}.")
    return types[0] if types else None


def _payload(context: Context, name: str, section: spec.Satellite, columns: list[Column]) -> list[Column]:
    by_name = {column.name.lower(): column for column in columns}
    if section.record_tracking and (columns or section.multi_active or section.history != "all"):
        context.problems.add(name, f"record tracking satellite '{name}' takes no columns, 'history' or 'multi_active'.")
    if section.multi_active and not section.columns and (section.all_except is None or not columns):
        context.problems.add(name, f"multi-active satellite '{name}' needs columns.")
    personal = section.personal if isinstance(section.personal, list) else []
    for listed in [*section.ignore_changes, *section.renamed_columns, *personal]:
        if listed.lower() not in by_name:
            context.problems.unknown(listed, f"satellite '{name}' has no column", (c.name for c in columns))
    ignored = {listed.lower() for listed in section.ignore_changes}
    first_names = {new.lower(): first for new, first in section.renamed_columns.items()}
    for first in first_names.values():
        if first.lower() in by_name or [*map(str.lower, first_names.values())].count(first.lower()) > 1:
            context.problems.add(
                first, f"'{first}' stays the hashdiff's name for a renamed column; it cannot be reused."
            )
    live = [replace(c, ignored=lower in ignored, first_name=first_names.get(lower)) for lower, c in by_name.items()]
    retired = [
        Column(column, context.type_of(type_), description="Retired: it gets no new values.", retired=True)
        for column, type_ in section.retired_columns.items()
    ]
    return live + [replace(column, personal=any(c.personal for c in live)) for column in retired]


def _business_time(context: Context, section: spec.Satellite, payload: list[Column]) -> str | None:
    written = section.effective_from
    column = next((column for column in payload if written and column.name.lower() == written.lower()), None)
    if column and column.type not in MOMENT_TYPES:
        context.problems.add(written, f"'effective_from' needs a date or timestamp; '{written}' is a {column.type}.")
    return column.name if column else None


def _check_feeds(context: Context, table: VersionedTable, written: str, is_effectivity: bool) -> None:
    stages = table.stages
    if table.follows_snapshots and len(stages) > 1:
        snapshot = next(stage.feed_name for stage in stages if stage.delivery == "snapshot")
        choice = f"Say whose deletes count with 'effectivity: [{snapshot}]', or that none do with 'effectivity: false'."
        remedy = choice if is_effectivity else "Give it its own."
        context.problems.add(
            written,
            f"the snapshot {snapshot} must be the only feed of {table.name}, or it would end the keys "
            f"of the other tables. {remedy}",
        )
    if table.multi_active and any(stage.delivery == "change_feed" for stage in stages):
        context.problems.add(
            written,
            f"a change feed shows only the rows that changed, never the whole set that the multi-active '{written}' "
            "needs. Use a link with a dependent key and a satellite on that.",
        )
