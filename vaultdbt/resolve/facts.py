"""Facts, and how each of their rows meets one row of each dimension."""

from vaultdbt.model import spec
from vaultdbt.model.types import MOMENT_TYPES
from vaultdbt.resolve.context import ForeignKey
from vaultdbt.resolve.lookups import add_hop, add_lookups
from vaultdbt.resolve.mart_draft import MartDraft
from vaultdbt.resolve.names import check_letter_case, check_object_name
from vaultdbt.resolve.tables import (
    CalendarDimension,
    Column,
    Fold,
    Input,
    KeyedTable,
    Mart,
    Meeting,
    Pit,
    Table,
    VersionedDimension,
)


def add_fact(draft: MartDraft, section: spec.Fact, dimensions: dict[str, Table]) -> None:
    listed = section.dimensions
    entries = listed if isinstance(listed, dict) else {name: spec.FactDimension() for name in listed}
    check_letter_case(entries, "dimension", draft.problems)
    draft.add_link_columns()
    draft.add_satellites(draft.chosen_satellites())
    ended_by = draft.judges() if draft.base.kind == "hub" else ()
    add_lookups(draft)
    star = _Star(draft, dimensions)
    found = {name: met for name, entry in entries.items() if (met := star.find(name, entry))}
    draft.columns += draft.context.derived_columns(section)
    star.fold([(dimension, role) for dimension, role in found.values() if isinstance(dimension, Mart)])
    for name, (dimension, role) in found.items():
        star.meet(name, entries[name], dimension, role)
    reads = [fold.same_as.name for fold in star.folds.values()]
    reads += [meeting.dimension.name for meeting in star.meetings if meeting.key]
    folds, meetings = tuple(star.folds.values()), tuple(star.meetings)
    table = Mart(**draft.fields(star.foreign, reads), ended_by=ended_by, folds=folds, meetings=meetings)
    draft.context.add(table, draft.name)


class _Star:
    def __init__(self, draft: MartDraft, dimensions: dict[str, Table]) -> None:
        self.draft, self.context, self.problems, self.dimensions = draft, draft.context, draft.problems, dimensions
        self.folds: dict[str, Fold] = {}  # by role
        self.meetings: list[Meeting] = []
        self.foreign: list[ForeignKey] = []

    def find(self, name: str, entry: spec.FactDimension) -> tuple[Table, str] | None:
        """An entry's dimension, and the hub or role of the fact that leads to it."""
        check_object_name(name, "dimension", self.problems)
        draft, written = self.draft, entry.dimension or name
        if written not in self.context.model.dimensions:
            if entry.dimension or name not in draft.roles:
                self.problems.unknown(written, f"{draft.title} has unknown dimension", self.context.model.dimensions)
            else:
                self.problems.add(name, f"no dimension is called '{name}'. Say which it means with 'dimension'.")
        dimension = self.dimensions.get(written)
        if not isinstance(dimension, Mart):
            return (dimension, "") if dimension else None
        role = self._role(name, entry, dimension.base)
        return (dimension, role) if role else None

    def _role(self, name: str, entry: spec.FactDimension, hub: Table) -> str | None:
        draft = self.draft
        fitting = [role for role, table in draft.roles.items() if table == hub.name]
        wanted = entry.via or (fitting[0] if len(fitting) == 1 else name)
        if wanted in fitting:
            return wanted
        links = draft.links_to(hub.name)
        if entry.via:
            self.problems.unknown(entry.via, f"{draft.title} does not reach {hub.name} via", fitting)
        elif fitting:
            self.problems.add(name, f"say with 'via' how {draft.title} meets '{name}': {' or '.join(fitting)}.")
        elif len(links) == 1 and not draft.dated and (way := self._only_way(links[0], hub.name)):
            return hub.subject if add_hop(draft, hub.subject, way) else None
        elif draft.is_sound:
            self.problems.add(
                name,
                f"the rows of {draft.title} do not lead to {hub.name}. "
                + (
                    f"Say how they do with 'lookups: {{{name}: {{link: {links[0]}}}}}'."
                    if links and not draft.dated
                    else "Add 'lookups' through links with a driving key, or build it on a bridge that gets there."
                ),
            )
        return None

    def _only_way(self, name: str, hub: str) -> spec.Lookup | None:
        link, roles = self.draft.entities.links[name], self.draft.roles.values()
        partners = [role for role, entity in link.roles.items() if entity.table == hub]
        entered = next(link.roles[role].table for role, key in link.role_keys.items() if key in link.driving_key)
        return spec.Lookup(link=name, to=partners[0]) if len(partners) == [*roles].count(entered) == 1 else None

    def fold(self, met: list[tuple[Mart, str]]) -> None:
        """A dimension has no row for a duplicate, so a key is folded also where the fact does not list it."""
        draft = self.draft
        for role, hub in draft.roles.items():
            listed = [dimension for dimension, by in met if by == role]
            others = [one for one in self.dimensions.values() if isinstance(one, Mart) and one.base.name == hub]
            tables = {one.same_as.name: one.same_as for one in listed or others if one.same_as}
            if len(tables) > 1 or (tables and not listed and not all(one.same_as for one in others)):
                names = " or ".join(one.subject for one in listed or others)
                cause = f"the dimensions of {hub} differ in 'same_as'"
                self.problems.add(draft.name, f"{cause}. Let {draft.title} list one under 'dimensions': {names}.")
            elif tables:
                key, original = self.context.role_key(role), self.context.role_key(f"original_{role}")
                column = self.context.hash_column(original, f"The {role} before duplicates were folded.")
                draft.add_own_column(column, draft.name, "Rename the other one.")
                draft.primary_key = [original if name == key else name for name in draft.primary_key]
                self.folds[role] = Fold(next(iter(tables.values())), key, original)

    def meet(self, name: str, entry: spec.FactDimension, dimension: Table, role: str) -> None:
        if isinstance(dimension, CalendarDimension):
            if entry.as_of or entry.via or not entry.on:
                self.problems.add(name, f"'{dimension.subject}' is a calendar. Write {name}: {{on: <column>}}.")
            else:
                self._add_meeting(name, dimension, None, entry.on, "'on'")
            return
        assert isinstance(dimension, Mart)
        fold = self.folds.get(role)
        key = fold.original if fold and not dimension.same_as else self.context.role_key(role)
        if entry.on:
            self.problems.add(entry.on, f"'on' is for a calendar, which '{dimension.subject}' is not. Use 'as_of'.")
        elif isinstance(dimension, VersionedDimension) and entry.as_of:
            self._add_meeting(name, dimension, key, entry.as_of, "'as_of'")
        elif isinstance(dimension, VersionedDimension):
            advice = f"Say which each row meets: {name}: {{as_of: <a date column, or load_date>}}."
            self.problems.add(name, f"'{dimension.subject}' has several versions of a key. {advice}")
        elif entry.as_of:
            advice = "Give it 'history: all'" + (" in place of 'pit'" if dimension.calendar_pit else "")
            self.problems.add(entry.as_of, f"'{dimension.subject}' has no versions. {advice}, or remove 'as_of'.")
        elif dimension.calendar_pit:
            self._check_snapshots(name, dimension, dimension.calendar_pit)
        elif isinstance(dimension.base, KeyedTable) and dimension.base.has_ghost:  # a missing key points at the ghost
            self.foreign.append((name, (key,), dimension.name, dimension.primary_key))

    def _check_snapshots(self, name: str, dimension: Mart, pit: Pit) -> None:
        """They meet on the hash key and the snapshot. That is no foreign key, since a PIT may lack a key."""
        dated = self.draft.dated
        if not dated or dated.calendar != pit.calendar or dated.calendar.every == "change":
            self.problems.add(
                name,
                f"'{dimension.subject}' has a row for each snapshot, so the rows of {self.draft.title} would repeat. "
                "Give the fact the same snapshots, or the dimension 'history: all' in place of 'pit'.",
            )

    def _add_meeting(self, name: str, dimension: Table, key: str | None, written: str, asked_by: str) -> None:
        draft, load_date = self.draft, self.context.audit("load_date")[0]
        is_hidden = isinstance(draft.base, KeyedTable) and load_date.name.lower() not in draft.free.taken
        if is_hidden and written.lower() == load_date.name.lower():
            draft.add_own_column(load_date, written, "")
            draft.base_columns[load_date.name] = load_date.name
        if not (moment := draft.column(written, asked_by)):
            return
        if moment.type not in MOMENT_TYPES:
            cause = f"{asked_by} needs a date or timestamp; '{written}' is a {moment.type}"
            self.problems.add(written, f"{cause}. Make one with 'derived'.")
        output, description = self.context.surrogate_key(name), f"Leads to {dimension.name}, by {moment.name}."
        # A day's number gives the day away, so it is personal if the day is.
        column = Column(output, dimension.columns[0].type, "hash_key" if key else "payload", description)
        draft.add_own_column(column, name, "Give this entry another name, and name its 'dimension'.")
        label = draft.labels.take(f"with_{output}".lower())
        days = (dimension.start, dimension.end) if isinstance(dimension, CalendarDimension) else ()
        self.meetings.append(Meeting(label, dimension, key, Input(moment.name, moment.name, moment.type), output, days))
        self.foreign.append((name, (output,), dimension.name, dimension.primary_key))
