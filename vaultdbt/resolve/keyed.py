"""Hubs, links and references, once their mappings are known."""

from vaultdbt.model import spec
from vaultdbt.model.types import type_family
from vaultdbt.resolve.context import Context, ForeignKey
from vaultdbt.resolve.continued import chosen_inputs
from vaultdbt.resolve.entities import Entities, Entity, Relation
from vaultdbt.resolve.loaded import (
    key_column,
    layer_of,
    load_fields,
    mappings_of,
    merged_payload,
    origins_of,
    with_ghost_values,
)
from vaultdbt.resolve.mappings import MappingDraft, Mappings
from vaultdbt.resolve.tables import Column, KeyedTable, VersionedTable


def add_keyed_tables(context: Context, entities: Entities, mappings: Mappings) -> None:
    for name, entity in entities.keyed.items():
        _check_fed(context, mappings, name, entity.kind, "keys")
        if entity.hash_key:
            _add_hub(context, mappings, entity, _followed_links(context, entities, entity))
        else:
            _add_reference(context, mappings, entity)
    for name, link in entities.links.items():
        _check_fed(context, mappings, name, "link", "links")
        _add_link(context, mappings, link)


def keyed_table(context: Context, entities: Entities, name: str, asked_by: str, *kinds: str) -> KeyedTable | None:
    def find(name: str) -> Entity | Relation | None:
        entity, link = entities.keyed.get(name), entities.links.get(name)
        return link if link and "link" in kinds else entity if entity and entity.kind in kinds else None

    found = find(name)
    if name and not found and name not in entities.broken:
        known = filter(find, [*entities.keyed, *entities.links])
        context.problems.unknown(name, f"{asked_by} has unknown {' or '.join(kinds)}", known)
    table = context.tables.get(found.table) if found else None
    return table if isinstance(table, KeyedTable) else None


def _check_fed(context: Context, mappings: Mappings, name: str, kind: str, where: str) -> None:
    if name not in mappings.mentioned and name not in context.problems.meant:
        context.problems.add(name, f"nothing feeds {kind} '{name}'. Name it under '{where}' of a source table.")


def key_columns(context: Context, entity: Entity, drafts: list[MappingDraft]) -> list[Column]:
    prefix = {context.naming.key_prefix: "string"} if entity.prefixed else {}
    return [key_column(drafts, name, type_, "Business key.") for name, type_ in [*prefix.items(), *entity.key.items()]]


def hash_input(entity: Entity) -> str:
    """How a key is formed. If these words change, old and new rows no longer meet."""
    traits = ["prefix"] if entity.prefixed else []
    traits += [type_family(type_) for type_ in entity.key.values()]
    if entity.section.case_sensitive:
        traits.append("case-sensitive")
    joined = entity.integration_key
    if joined and (joined.separator != "||" or joined.width):
        traits.append(f"joined by {joined.separator}" + (f" to width {joined.width}" if joined.width else ""))
    return ", ".join(traits)


def _followed_links(context: Context, entities: Entities, hub: Entity) -> tuple[str, ...]:
    named = hub.section.erase_follows if isinstance(hub.section, spec.Hub) else []
    own = {name: link.table for name, link in entities.links.items() if named and hub in link.roles.values()}
    for name in named:
        if name not in own and name not in entities.broken:
            context.problems.unknown(name, f"hub '{hub.name}' is in no link", own)
    return tuple(own[name] for name in named if name in own)


def _add_hub(context: Context, mappings: Mappings, hub: Entity, erase_follows: tuple[str, ...]) -> None:
    drafts, hash_key = mappings.keyed[hub.name], hub.hash_key or ""
    keys, joined = key_columns(context, hub, drafts), hub.integration_key
    columns = [
        context.hash_column(hash_key, "Hash of the business key.", origins_of(drafts, hash_key)),
        *keys,
        *context.audit("load_date", "record_source"),
    ]
    table = KeyedTable(
        name=hub.table,
        kind="hub",
        subject=hub.name,
        **context.common(hub.section, layer_of(drafts), f"Every {hub.name} that a source has shown."),
        **load_fields(mappings_of(mappings, drafts, []), False),
        columns=with_ghost_values(context, hub.table, "hub", columns),
        constraints=context.constraints(hub.table, hub.section, [hash_key], [key.name for key in keys]),
        key=(hash_key,),
        has_ghost=context.recipe.ghosts,
        hash_input=(hash_input(hub),),
        erase_follows=erase_follows,
        case_sensitive=hub.section.case_sensitive,
        separator=joined.separator if joined else None,
        width=joined.width if joined else None,
    )
    context.add(table, hub.name)


def _add_reference(context: Context, mappings: Mappings, reference: Entity) -> None:
    drafts = mappings.keyed[reference.name]
    payload = merged_payload(context, reference.table, drafts)
    fields = {
        "name": reference.table,
        "kind": "reference",
        "subject": reference.name,
        **context.common(reference.section, layer_of(drafts), f"Every {reference.name} code that a source has shown."),
        **load_fields(mappings_of(mappings, drafts, payload), bool(payload)),
        "columns": (*key_columns(context, reference, drafts), *payload, *context.audit("load_date", "record_source")),
        "constraints": context.constraints(reference.table, reference.section, reference.key),
        "key": tuple(reference.key),
        "hash_input": (hash_input(reference),),
        "case_sensitive": reference.section.case_sensitive,
    }
    hashdiff = context.namer.column(context.naming.hashdiff, name=reference.name, model=reference.table)
    for column in payload:
        if column.name.lower() in (hashdiff.lower(), context.naming.is_deleted.lower()):
            context.problems.add(column.name, f"'{column.name}' is an audit column's name. Store it under another.")
    if payload:
        context.add(VersionedTable(**fields, parent=None, hashdiff=hashdiff, history="latest"), reference.name)
    else:
        context.add(KeyedTable(**fields), reference.name)


def _add_link(context: Context, mappings: Mappings, link: Relation) -> None:
    drafts = mappings.keyed[link.name]
    payload = merged_payload(context, link.table, drafts)
    hub_keys = [
        context.hash_column(column, f"The {role}, or the zero key if it is missing.", origins_of(drafts, column))
        for role, column in link.role_keys.items()
    ]
    dependent = [key_column(drafts, name, type_, "Dependent key.") for name, type_ in link.dependent_keys.items()]
    columns = [
        context.hash_column(link.hash_key, "Hash of all keys of the relationship.", origins_of(drafts, link.hash_key)),
        *hub_keys,
        *dependent,
        *payload,
        *context.audit("load_date", "record_source"),
    ]
    foreign: list[ForeignKey] = [
        (role, (link.role_keys[role],), hub.table, (hub.hash_key or "",))
        for role, hub in link.roles.items()
        if context.recipe.ghosts  # a missing key points at the ghost
    ]
    chosen = [f"{len(inputs)} chosen columns" for inputs in chosen_inputs(context, link.name, drafts)[:1]]
    unique = [] if chosen else [column.name for column in hub_keys + dependent]
    table = KeyedTable(
        name=link.table,
        kind="link",
        subject=link.name,
        **context.common(link.section, layer_of(drafts), f"Every relationship between {', '.join(link.roles)}."),
        **load_fields(mappings_of(mappings, drafts, payload), bool(payload)),
        columns=with_ghost_values(context, link.table, "link", columns),
        constraints=context.constraints(link.table, link.section, [link.hash_key], unique, foreign),
        key=(link.hash_key,),
        has_ghost=context.recipe.ghosts,
        hash_input=(*map(hash_input, link.roles.values()), *map(type_family, link.dependent_keys.values()), *chosen),
        needs_all_hubs=link.section.needs_all_hubs,
        hubs={column: link.roles[role].table for role, column in link.role_keys.items()},
    )
    context.add(table, link.name)
