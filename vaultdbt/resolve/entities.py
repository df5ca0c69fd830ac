"""Hubs, references and links as the model declares them, before any table feeds them."""

import re
from dataclasses import dataclass, field

from vaultdbt.model import spec
from vaultdbt.model.types import can_be_key
from vaultdbt.resolve.context import Context
from vaultdbt.resolve.names import check_column_name, check_letter_case, check_object_name


@dataclass
class Entity:
    """A hub or a reference."""

    name: str
    kind: str
    table: str
    hash_key: str | None
    key: dict[str, str]  # column: stored type
    section: spec.Keyed

    @property
    def prefixed(self) -> bool:
        return isinstance(self.section, spec.Hub) and self.section.prefixed

    @property
    def integration_key(self) -> spec.IntegrationKey | None:
        return self.section.integration_key if isinstance(self.section, spec.Hub) else None


@dataclass
class Relation:
    """A link."""

    name: str
    table: str
    hash_key: str
    roles: dict[str, Entity]
    role_keys: dict[str, str]  # role: its column in the link
    dependent_keys: dict[str, str]  # column: stored type
    driving_key: tuple[str, ...]  # columns of the link
    section: spec.Link


@dataclass
class Entities:
    keyed: dict[str, Entity] = field(default_factory=dict)
    links: dict[str, Relation] = field(default_factory=dict)
    roles: dict[str, Entity] = field(default_factory=dict)  # hubs and references stand for themselves
    broken: set[str] = field(default_factory=set)  # already reported; naming them again is no further error


def read_entities(context: Context) -> Entities:
    model, entities = context.model, Entities()
    seen: dict[str, str] = {}
    for kind, section in (("hub", model.hubs), ("reference", model.references), ("link", model.links)):
        for name in section:
            if seen.setdefault(name, kind) != kind:
                context.problems.add(name, f"{kind} '{name}' has the name of a {seen[name]}. Rename one of them.")
    check_letter_case(seen, "name", context.problems)
    for name, hub in model.hubs.items():
        entities.keyed[name] = _entity(context, name, "hub", hub)
        if hub.integration_key:
            _check_integration_key(context, hub.integration_key)
    for name, reference in model.references.items():
        entities.keyed.setdefault(name, _entity(context, name, "reference", reference))
    entities.roles.update(entities.keyed)
    for name, link in model.links.items():
        if relation := _relation(context, entities, name, link):
            entities.links[name] = relation
        else:
            entities.broken |= {name, *(role for role, _ in spec.pairs(link.hubs) if role not in entities.roles)}
    return entities


def _entity(context: Context, name: str, kind: str, section: spec.Keyed) -> Entity:
    table = context.table_name(getattr(context.naming, kind), name, kind, section)
    hash_key = None
    if isinstance(section, spec.Hub):
        hash_key = context.namer.given(section.hash_key, context.naming.hash_key, name=name, kind=kind)
    return Entity(name, kind, table, hash_key, _typed_keys(context, section.key_), section)


def _typed_keys(context: Context, keys: spec.Names) -> dict[str, str]:
    if isinstance(keys, list):
        _check_repeats(context, keys, "key column")
    typed = {name: context.type_of(keys[name]) if isinstance(keys, dict) else "string" for name in keys}
    for name, type_ in typed.items():
        check_column_name(name, context.problems)
        if not can_be_key(type_):
            context.problems.add(name, f"key '{name}' cannot be a {type_}: engines write it as different texts.")
    return typed


def _check_repeats(context: Context, names: list[str], what: str, advice: str = "") -> bool:
    repeated = [name for position, name in enumerate(names) if name in names[:position]]
    for name in repeated:
        context.problems.add(name, f"{what} '{name}' is listed twice.{advice}")
    return bool(repeated)


def _check_integration_key(context: Context, key: spec.IntegrationKey) -> None:
    if not re.fullmatch(r"[^\w\s\\]{1,8}|_{1,8}", key.separator):
        context.problems.add(key.separator, "a separator is 1 to 8 punctuation marks, without a backslash.")
    if key.width is not None and not 1 <= key.width <= 4000:
        context.problems.add(key, "'width' must be between 1 and 4000.")
    if key.name:
        check_column_name(key.name, context.problems)


def _relation(context: Context, entities: Entities, name: str, link: spec.Link) -> Relation | None:
    problems, namer, naming = context.problems, context.namer, context.naming
    table = context.table_name(naming.link, name, "link", link)
    dependent_keys = _typed_keys(context, link.dependent_keys)
    advice = " Give each a role, as in {parent: a, child: a}."
    sound = bool(link.hubs) and not _check_repeats(context, list(link.hubs), "hub", advice)
    roles: dict[str, Entity] = {}
    for role, hub_name in spec.pairs(link.hubs):
        hub = entities.roles.get(hub_name)
        if hub is None:
            problems.unknown(hub_name, f"link '{name}' has unknown hub", context.model.hubs)
        elif hub.kind != "hub":
            problems.add(hub_name, f"link '{name}' cannot join the reference '{hub_name}', which has no hash key.")
        elif role.lower() == name.lower():
            problems.add(role, f"role '{role}' has the name of its link, so both would give one column. Rename one.")
        elif (named := entities.roles.setdefault(role, hub)) is not hub:
            problems.add(role, f"role '{role}' names the {named.kind} '{named.name}' elsewhere; it can name only one.")
        else:
            check_object_name(role, "role", problems)
            roles[role] = hub
    if not sound or len(roles) < len(link.hubs):
        return None
    if len(roles) + len(dependent_keys) < 2:
        problems.add(name, f"link '{name}' needs two hubs, or a hub and a dependent key.")
    role_keys = {role: context.role_key(role) for role in roles}
    for role, column in link.role_keys.items():
        if role not in roles:
            problems.unknown(role, f"link '{name}' has no hub or role", roles)
        elif column != role_keys[role]:
            problems.add(column, f"another link stores '{role}' as '{role_keys[role]}'. Give one of them another role.")
    drivers = role_keys | {key: key for key in dependent_keys}
    for driver in link.driving_key:
        if driver not in drivers:
            problems.unknown(driver, f"link '{name}' has unknown driving key", drivers)
    driving_key = tuple(dict.fromkeys(drivers[driver] for driver in link.driving_key if driver in drivers))
    if driving_key and (len(driving_key) == len(drivers) or not set(driving_key) & set(role_keys.values())):
        problems.add(link.driving_key[0], "a driving key needs at least one hub, and must leave out part of the link.")
    if driving_key and link.effectivity is False:
        problems.add(link.driving_key[0], "a driving key needs effectivity. Remove 'effectivity: false'.")
    hash_key = namer.given(link.hash_key, naming.hash_key, name=name, kind="link")
    return Relation(name, table, hash_key, roles, role_keys, dependent_keys, driving_key, link)
