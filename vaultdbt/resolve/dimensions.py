"""Dimensions of a hub: as it is now, on a PIT, or with a row for each change."""

from dataclasses import replace

from vaultdbt.model import spec
from vaultdbt.resolve.lookups import add_lookups
from vaultdbt.resolve.mart_draft import MartDraft
from vaultdbt.resolve.same_as import add_same_as
from vaultdbt.resolve.tables import Attachment, Column, Mart, Outrigger, VersionedDimension, VersionedTable
from vaultdbt.resolve.views import VALIDITY, Chosen

Rivals = dict[str, list[tuple[VersionedTable, Column]]]  # each column under `prefer`, with those that can give it


def add_dimension(draft: MartDraft, section: spec.Dimension) -> Mart:
    context, has_history = draft.context, section.history == "all"
    if section.pit and has_history:
        draft.problems.add(section.pit, f"with 'history: all', {draft.title} needs no PIT. Remove 'pit'.")
    elif section.pit and section.same_as:
        draft.problems.add(section.pit, "'same_as' does not work on a PIT. Use 'history: all' in place of 'pit'.")
    if section.track and not has_history:
        draft.problems.add(section.track[0], f"'track' says what makes a version. Give {draft.title} 'history: all'.")
    same_as = add_same_as(draft, section.same_as) if section.same_as else None
    surrogate_key = context.hash_column(context.surrogate_key(draft.name), "Hash of the key and of when it begins.")
    validity = context.audit(*VALIDITY, "is_deleted")
    if has_history:
        draft.free.taken |= {column.name.lower() for column in (surrogate_key, *validity)}
    chosen = draft.chosen_satellites()
    rivals = _rivals(draft, section, chosen)
    draft.free.taken |= {name.lower() for name in rivals}
    draft.add_satellites([_without_rivals(one, rivals) for one in chosen])
    preferred = {name: _add_preferred(draft, name, found, bool(same_as)) for name, found in rivals.items() if found}
    lookups = add_lookups(draft)
    draft.columns += context.derived_columns(section)
    reads = [same_as.name] if same_as else []
    if not has_history:
        return context.add(Mart(**draft.fields([], reads), preferred=preferred, same_as=same_as), draft.name)
    tracked, ended_by = _track(draft, section, lookups), draft.judges()
    draft.columns = [surrogate_key, *draft.columns, *validity]
    draft.primary_key = [surrogate_key.name]
    table = VersionedDimension(
        **draft.fields([], reads),
        preferred=preferred,
        same_as=same_as,
        ended_by=ended_by,
        surrogate_key=surrogate_key.name,
        tracked=tracked,
    )
    return context.add(table, draft.name)


def _rivals(draft: MartDraft, section: spec.Dimension, chosen: list[Chosen]) -> Rivals:
    """A satellite may have the column under that name, or be given the name in `satellites`."""
    rivals: Rivals = {name: [] for name in section.prefer}
    for name, listed in section.prefer.items():
        if not listed:
            draft.problems.add(name, f"list the satellites that can give '{name}', the preferred one first.")
        for written in listed:
            if not (satellite := draft.satellites.find(draft.context, written, f"'prefer' of {draft.title}")):
                continue
            renamed = next((columns for one, _, columns in chosen if one is satellite), {})
            offered = {c.name.lower(): c for c in satellite.payload} | {n.lower(): c for n, c in renamed.items()}
            column, first = offered.get(name.lower()), rivals[name][0] if rivals[name] else None
            if satellite.parent != draft.base.name or satellite.multi_active:
                cause = f"'{written}' has no single value for each key of {draft.base.name}. Take it out of 'prefer'."
            elif not column:
                cause = f"'{written}' has no column '{name}'. Name one so: satellites: {{{written}: {{{name}: ...}}}}."
            elif first and first[1].type != column.type:
                cause = (
                    f"'{name}' is a {column.type} in '{written}' and a {first[1].type} in '{first[0].subject}'. "
                    "Choose between them with 'derived', where you can cast."
                )
            else:
                rivals[name].append((satellite, column))
                continue
            draft.problems.add(written, cause)
    return rivals


def _without_rivals(chosen: Chosen, rivals: Rivals) -> Chosen:
    satellite, on, columns = chosen
    used = {name.lower() for name, found in rivals.items() if any(one is satellite for one, _ in found)}
    return satellite, on, {name: column for name, column in columns.items() if name.lower() not in used}


def _add_preferred(
    draft: MartDraft, name: str, rivals: list[tuple[VersionedTable, Column]], folds: bool
) -> list[tuple[str, str]]:
    """With duplicates, the value may come from another key than the satellite's other columns, so it is read apart."""
    sources = []
    for satellite, column in rivals:
        attachment = next((one for one in draft.attachments if one.satellite is satellite and not folds), None)
        if not attachment:
            label, needs = draft.labels.take(f"{satellite.subject}_versions".lower()), column.name if folds else None
            attachment = Attachment(satellite, label, satellite.key, {}, pit=draft.pit_for(satellite), needs=needs)
            draft.attachments.append(attachment)
        sources.append((attachment.label, column.name))
    origins = tuple(origin for _, column in rivals for origin in column.origins)
    personal = any(column.personal for _, column in rivals)
    draft.columns.append(replace(rivals[0][1], name=name, origins=origins, personal=personal))
    return sources


def _track(draft: MartDraft, section: spec.Dimension, lookups: dict[str, Outrigger]) -> tuple[str, ...]:
    """The columns that make a version. Those of a link's partner move from its outrigger to its hop.

    What an outrigger adds follows from the columns that it goes by, so to track the one is to track the other.
    """
    tracked = _listed(draft, section, lookups)
    hops = {hop.output: number for number, hop in enumerate(draft.hops)}
    for position, outrigger in reversed(list(enumerate(draft.outriggers))):
        by = [column.name for column in outrigger.by.values()]
        if outrigger.table.kind == "hub":
            moved, stayed = _split(outrigger.attachments, tracked)
            moved = [replace(one, label=draft.labels.take(f"{one.label}_in_time")) for one in moved]
            draft.hops[hops[by[0]]] = replace(draft.hops[hops[by[0]]], attachments=tuple(moved))
            draft.outriggers[position] = outrigger = replace(outrigger, attachments=tuple(stayed))
        if tracked & {*outrigger.added}:
            tracked = (tracked - {*outrigger.added}) | {*by}
    for hop in draft.hops:
        if hop.after in hops:
            advice = f"Make {hop.link.hubs[hop.exit]} a dimension of its own, which facts can reach by lookups."
            draft.problems.add(draft.name, f"with history, {draft.title} follows only its own hub's links. {advice}")
    return tuple(column.name for column in draft.columns if column.name in tracked and column.purpose != "key")


def _listed(draft: MartDraft, section: spec.Dimension, lookups: dict[str, Outrigger]) -> set[str]:
    if not section.track:
        return {column.name for column in draft.columns[1:] if column.name not in section.derived}
    listed: set[str] = set()
    for written in section.track:
        if written in lookups:
            listed |= {*lookups[written].added, *(column.name for column in lookups[written].by.values())}
        elif (column := draft.column(written, "'track'")) and column.name in section.derived:
            advice = "Track the columns that it is made from, or derive it in the source table."
            draft.problems.add(written, f"'{written}' is derived for each version, so it cannot make one. {advice}")
        elif column:
            listed.add(column.name)
    return listed - {draft.columns[0].name}


def _split(attachments: tuple[Attachment, ...], names: set[str]) -> tuple[list[Attachment], list[Attachment]]:
    """The attachments with these of their columns, and with the others."""
    named: list[Attachment] = []
    others: list[Attachment] = []
    for one in attachments:
        for part, kept in ((named, one.added.keys() & names), (others, one.added.keys() - names)):
            if kept:
                outputs = {name: column for name, column in one.outputs.items() if one.as_list or name in kept}
                part.append(replace(one, outputs=outputs))
    return named, others
