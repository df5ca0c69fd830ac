"""The table that leads from each duplicate of a same-as link to its master."""

from vaultdbt.model import spec
from vaultdbt.resolve.keyed import keyed_table
from vaultdbt.resolve.mart_draft import MartDraft
from vaultdbt.resolve.tables import Calendar, Column, KeyedTable, SameAs


def add_same_as(draft: MartDraft, section: spec.SameAs) -> SameAs | None:
    """Dimensions that name one link share its table."""
    context, hub = draft.context, draft.base
    link = keyed_table(context, draft.entities, section.link, f"'same_as' of {draft.title}", "link")
    if not link or not section.master or not section.duplicate:
        return None
    relation = draft.entities.links[section.link]
    roles = [role for role, entity in relation.roles.items() if entity.table == hub.name]
    if len(roles) < 2:
        advice = f"It needs two roles, as in 'hubs: {{master: {hub.subject}, duplicate: {hub.subject}}}'."
        context.problems.add(section.link, f"link '{section.link}' does not join {hub.name} to itself. {advice}")
        return None
    if unknown := [role for role in (section.master, section.duplicate) if role not in roles]:
        context.problems.unknown(unknown[0], f"link '{section.link}' has no role", roles)
        return None
    if section.master == section.duplicate:
        context.problems.add(
            section.duplicate, f"'master' and 'duplicate' need two different roles: {', '.join(roles)}."
        )
    assert isinstance(hub, KeyedTable)
    name = context.namer.table(context.naming.same_as, name=link.subject, group=relation.section.group)
    effectivity = draft.satellites.effectivity.get(link.name)
    table = SameAs(
        name=name,
        kind="hierarchy",
        subject=name,
        **context.common(spec.Stored(), "business", f"Each duplicate {hub.subject} with its master."),
        columns=(
            context.hash_column("duplicate_hk", f"The {hub.subject} that is folded."),
            context.hash_column("master_hk", f"The {hub.subject} at the end of its chain."),
            Column("precedence", "int", description="Its place among the master's duplicates, the nearest first."),
        ),
        constraints=context.constraints(name, spec.Stored(), ["duplicate_hk"]),
        reads=(hub.name, link.name, *([effectivity.name] if effectivity else [])),
        anchor=hub,
        calendar=Calendar(None, None, None, {}),
        rebuild=False,
        link=link,
        effectivity=effectivity,
        child=relation.role_keys[section.duplicate],
        parent=relation.role_keys[section.master],
    )
    earlier = context.tables.get(name)
    if not isinstance(earlier, SameAs):
        return context.add(table, section.link)
    if earlier.definition != table.definition:
        advice = "Give both the same 'master' and 'duplicate'."
        context.problems.add(section.link, f"another dimension reads link '{section.link}' by other roles. {advice}")
    return earlier
