"""A mart's lookups: the columns of a reference by its code, or of the one open partner in a link."""

from dataclasses import replace

from vaultdbt.model import spec
from vaultdbt.model.types import can_be_key
from vaultdbt.resolve.entities import Relation
from vaultdbt.resolve.keyed import keyed_table
from vaultdbt.resolve.mart_draft import MartDraft
from vaultdbt.resolve.names import FreeNames, check_letter_case, check_object_name
from vaultdbt.resolve.tables import Hop, Input, Loaded, Outrigger
from vaultdbt.resolve.views import attach


def add_lookups(draft: MartDraft) -> dict[str, Outrigger]:
    """Returns what each lookup adds, by its name."""
    check_letter_case(draft.section.lookups, "lookup", draft.problems)
    added = {}
    for name, lookup in draft.section.lookups.items():
        check_object_name(name, "lookup", draft.problems)
        outrigger = None
        if bool(lookup.link) == bool(lookup.reference):
            draft.problems.add(name, f"lookup '{name}' needs either a 'reference' or a 'link'.")
        elif (lookup.link and lookup.by) or (lookup.reference and (lookup.via or lookup.to)):
            draft.problems.add(name, f"in lookup '{name}', 'by' goes with a reference, and 'via' and 'to' with a link.")
        elif lookup.reference:
            outrigger = _reference(draft, name, lookup, lookup.reference)
        elif hop := add_hop(draft, name, lookup):
            hub = draft.context.tables[hop.link.hubs[hop.exit]]
            assert isinstance(hub, Loaded)
            key = Input(hop.output, hop.output, draft.context.recipe.hash_type)
            outrigger = _outrigger(draft, name, lookup.columns, hub, {hub.key[0]: key}, False)
        if outrigger:
            draft.outriggers.append(outrigger)
            added[name] = outrigger
    return added


def add_hop(draft: MartDraft, name: str, lookup: spec.Lookup) -> Hop | None:
    context, written = draft.context, lookup.link or ""
    table = keyed_table(context, draft.entities, written, f"lookup '{name}'", "link")
    if not table:
        return None
    link, effectivity = draft.entities.links[written], draft.satellites.effectivity.get(table.name)
    if draft.dated:
        advice = f"Build a fact on a bridge with 'every' that follows '{link.name}', or use 'history: all' instead."
        draft.problems.add(name, f"{draft.title} has snapshots, and a lookup knows only today's partner. {advice}")
        return None
    entry = _entry(draft, written, link)
    after = entry and _after(draft, name, lookup, link, entry)
    partner = entry and after and _partner(draft, name, lookup, link, entry)
    if not (entry and after and partner and effectivity):
        return None
    output = context.role_key(name)
    column = context.hash_column(output, f"The {partner} in {table.name}, or the zero key if there is none.")
    draft.add_own_column(column, name, "Give the lookup another name.")
    draft.roles[name] = link.roles[partner].table
    label = draft.labels.take(f"{name}_partners".lower())
    hop = Hop(
        label, table, effectivity, context.role_key(after), link.role_keys[entry], link.role_keys[partner], output
    )
    draft.hops.append(hop)
    return hop


def _entry(draft: MartDraft, written: str, link: Relation) -> str | None:
    """The role by which the link is entered. Only as its driving key is that sure to have one open partner."""
    fitting = [role for role, hub in link.roles.items() if hub.table in draft.roles.values()]
    if driving := [role for role in fitting if link.driving_key == (link.role_keys[role],)]:
        return driving[0]
    if fitting:
        draft.problems.add(
            written,
            f"link '{link.name}' may have several open partners for one {fitting[0]}, which would repeat the rows "
            f"of {draft.title}. If it has one at a time, give the link 'driving_key: {fitting[0]}'. "
            "Otherwise build a fact on the link or on a bridge.",
        )
    else:
        known = ", ".join(draft.roles)
        draft.problems.add(written, f"link '{link.name}' joins nothing that {draft.title} has. Name a link of {known}.")
    return None


def _after(draft: MartDraft, name: str, lookup: spec.Lookup, link: Relation, entry: str) -> str | None:
    fitting = [role for role, hub in draft.roles.items() if hub == link.roles[entry].table]
    own = [role for role in fitting if role not in draft.section.lookups]
    if lookup.via in fitting:
        return lookup.via
    if lookup.via:
        draft.problems.unknown(lookup.via, f"lookup '{name}' cannot start from", fitting)
    elif len(own or fitting) == 1:
        return (own or fitting)[0]
    else:
        draft.problems.add(name, f"say with 'via' where lookup '{name}' starts: {' or '.join(fitting)}.")
    return None


def _partner(draft: MartDraft, name: str, lookup: spec.Lookup, link: Relation, entry: str) -> str | None:
    others = [role for role in link.roles if role != entry]
    wanted = lookup.to or (others[0] if len(others) == 1 else name)
    if wanted in others:
        return wanted
    if not others:
        draft.problems.add(name, f"link '{link.name}' has no other hub to look up. Build a fact on it instead.")
    elif lookup.to:
        draft.problems.unknown(lookup.to, f"link '{link.name}' does not lead from {entry} to", others)
    else:
        draft.problems.add(name, f"say with 'to' which partner lookup '{name}' means: {' or '.join(others)}.")
    return None


def _reference(draft: MartDraft, name: str, lookup: spec.Lookup, written: str) -> Outrigger | None:
    references = {n: entity for n, entity in draft.entities.keyed.items() if entity.kind == "reference"}
    if not (reference := references.get(written)):
        draft.problems.unknown(written, f"lookup '{name}' has unknown reference", references)
        return None
    if len(lookup.by or reference.key) != len(reference.key):
        advice = f"'by' needs a column for each part of the key of '{written}': {', '.join(reference.key)}."
        draft.problems.add(name, f"lookup '{name}' could repeat the rows of {draft.title}. {advice}")
        return None
    if not lookup.by and not {*map(str.lower, reference.key)} <= {column.name.lower() for column in draft.columns}:
        draft.problems.add(name, f"say with 'by' which column of {draft.title} holds the code of '{written}'.")
        return None
    by = {}
    for part, given in zip(reference.key, lookup.by or reference.key, strict=True):
        if not (column := draft.column(given, "'by'")):
            return None
        if not can_be_key(column.type):
            draft.problems.add(name, f"lookup '{name}' cannot go by '{given}', a {column.type}. Store an exact code.")
        by[part] = Input(column.name, column.name, column.type)
    table = draft.context.tables[reference.table]
    assert isinstance(table, Loaded)
    return _outrigger(draft, name, lookup.columns, table, by, reference.section.case_sensitive)


def _outrigger(
    draft: MartDraft, name: str, wanted: spec.Names, table: Loaded, by: dict[str, Input], case_sensitive: bool
) -> Outrigger:
    """Its columns are named as in a hub's view, and then get the lookup's name in front."""
    own = [column for column in table.columns if column.purpose in ("key", "payload") and not column.retired]
    chosen = [(s, table.key, {c.name: c for c in s.payload}) for s in draft.satellites.of(table) if s.payload]
    attachments, attached = attach(chosen, FreeNames(column.name for column in own), draft.labels)
    offered = {column.name.lower(): column for column in own + attached}
    all_but_code = [column.name for column in offered.values() if table.kind == "hub" or column.purpose != "key"]
    names: dict[str, str] = {}  # offered: in the mart
    for wish, source in spec.pairs(wanted or all_but_code):
        if not (column := offered.get(source.lower())):
            draft.problems.unknown(source, f"lookup '{name}' has no column", (c.name for c in offered.values()))
        elif column.name in names:
            draft.problems.add(source, f"lookup '{name}' takes '{source}' twice. Copy it with 'derived'.")
        else:
            keeps_name = isinstance(wanted, dict) or wish.lower().startswith(f"{name.lower()}_")
            names[column.name] = draft.free.take(*([wish] if keeps_name else []), f"{name}_{wish}")
            draft.columns.append(replace(column, name=names[column.name], required=False))
    if not all_but_code and not wanted:
        draft.problems.add(name, f"{table.name} has only its key, so there is nothing to look up. Give it 'columns'.")
    kept = [
        replace(one, as_list=names[one.as_list])
        if one.as_list
        else replace(one, outputs={names[output]: source for output, source in one.outputs.items() if output in names})
        for one in attachments
        if names.keys() & one.added
    ]
    outputs = {names[column.name]: column.name for column in own if column.name in names}
    return Outrigger(draft.labels.take(f"with_{name}".lower()), table, by, case_sensitive, outputs, tuple(kept))
