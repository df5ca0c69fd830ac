"""What all dimensions and facts on the vault share: their base, and the satellites that are joined to it."""

from dataclasses import replace
from typing import Any

from vaultdbt.model import spec
from vaultdbt.resolve.context import Context, ForeignKey
from vaultdbt.resolve.entities import Entities
from vaultdbt.resolve.names import FreeNames
from vaultdbt.resolve.satellites import Satellites
from vaultdbt.resolve.tables import (
    Attachment,
    Bridge,
    Column,
    Hop,
    KeyedTable,
    Lookup,
    Outrigger,
    Pit,
    SnapshotTable,
    Table,
    VersionedTable,
)
from vaultdbt.resolve.views import Chosen, attach, shown_columns


def snapshot_table(context: Context, kind: str, name: str, declared: list[str]) -> SnapshotTable | None:
    if name not in declared:
        context.problems.unknown(name, f"unknown {kind}", declared)
    tables = (table for table in context.tables.values() if isinstance(table, SnapshotTable))
    return next((table for table in tables if (table.kind, table.subject) == (kind, name)), None)


class MartDraft:
    """A mart that gains its columns step by step."""

    def __init__(
        self,
        context: Context,
        entities: Entities,
        satellites: Satellites,
        name: str,
        section: spec.Mart,
        base: Bridge | KeyedTable,
    ) -> None:
        self.context, self.entities, self.satellites, self.problems = context, entities, satellites, context.problems
        self.name, self.section, self.base = name, section, base
        self.kind = "dimension" if isinstance(section, spec.Dimension) else "fact"
        self.title = f"{self.kind} '{name}'"
        self.table_name = context.table_name(getattr(context.naming, self.kind), name, self.kind, section)
        self.errors_before = len(self.problems.found)
        self.pit = self._calendar_pit()
        self.dated = self.pit or (base if isinstance(base, Bridge) and base.calendar.every else None)
        self.columns = [c for c in base.columns if c.purpose != "audit" or isinstance(base, Bridge)]
        self.base_columns = {column.name: column.name for column in self.columns}
        self.roles: dict[str, str] = {}  # each hub or role that its rows lead to: that hub's table
        if isinstance(base, KeyedTable):  # a hash key gets the name by which facts and dimensions meet
            self.columns[0] = replace(self.columns[0], name=context.role_key(base.subject))
            self.base_columns = {self.columns[0].name: base.key[0], **{c.name: c.name for c in self.columns[1:]}}
            link = entities.links.get(base.subject)
            self.roles = {role: hub.table for role, hub in link.roles.items()} if link else {base.subject: base.name}
        else:
            self.roles = {role: hub.name for role, hub in base.reached.items()}
        self.primary_key = list(base.primary_key) if isinstance(base, Bridge) else [self.columns[0].name]
        if self.pit:
            self.columns += context.audit("snapshot_date")
            self.columns += context.audit("snapshot_end") if self.pit.calendar.every == "change" else []
            self.primary_key.append(context.naming.snapshot_date)
        self.free = FreeNames([*(column.name for column in self.columns), *section.derived])
        self.labels = FreeNames()
        self.lookups: list[Lookup] = []
        self.attachments: list[Attachment] = []
        self.hops: list[Hop] = []
        self.outriggers: list[Outrigger] = []

    @property
    def is_sound(self) -> bool:
        """After an error, a column may be missing that a later step would report again."""
        return len(self.problems.found) == self.errors_before

    def column(self, written: str, asked_by: str) -> Column | None:
        found = next((column for column in self.columns if column.name.lower() == written.lower()), None)
        if not found and self.is_sound:
            known = (column.name for column in self.columns)
            self.problems.unknown(written, f"{asked_by} of {self.title} names unknown column", known)
        return found

    def add_own_column(self, column: Column, written: str, advice: str) -> None:
        """For a column whose name is fixed, since other marts meet it by that name."""
        if self.free.take(column.name) == column.name:
            self.columns.append(column)
        else:
            self.problems.add(written, f"{self.title} would have the column '{column.name}' twice. {advice}")

    def add_link_columns(self) -> None:
        """A bridge holds only hash keys; a fact also shows its links' dependent keys and payload."""
        for on, link in self.base.targets.items() if isinstance(self.base, Bridge) else ():
            shown = [c for c in link.columns if link.kind == "link" and c.purpose in ("key", "payload")]
            outputs = {self.free.take(column.name, f"{link.subject}_{column.name}"): column for column in shown}
            self.columns += [replace(column, name=name) for name, column in outputs.items()]
            if outputs:
                self.lookups.append(Lookup(link, f"{on}_link", on, {name: c.name for name, c in outputs.items()}))

    def add_satellites(self, chosen: list[Chosen]) -> None:
        attachments, outputs = attach(chosen, self.free, self.labels)
        self.attachments += [replace(one, pit=self.pit_for(one.satellite)) for one in attachments]
        self.columns += outputs

    def judges(self) -> tuple[str, ...]:
        """The attachments that say whether a hub's key has ended, as in the hub's views."""
        if not self.section.satellites and isinstance(self.base, KeyedTable):
            silent = [one for one in self.satellites.of(self.base) if not one.payload and one.takes_deletes]
            self.add_satellites([(satellite, self.base.key, {}) for satellite in silent])
        return tuple(one.label for one in self.attachments if one.satellite.takes_deletes and not one.needs)

    def fields(self, foreign: list[ForeignKey], also_reads: list[str]) -> dict[str, Any]:
        """What every `Mart` takes from its draft."""
        context, section, effectivity = self.context, self.section, None
        if ends := self.satellites.effectivity.get(self.base.name):
            effectivity = Attachment(ends, "open_versions", ends.key, {}, pit=self.pit_for(ends))
        attached = [*self.attachments, effectivity]
        attached += [one for hop in self.hops for one in hop.attachments]
        attached += [one for outrigger in self.outriggers for one in outrigger.attachments]
        reads: list[Table | None] = [self.base, self.pit, *(lookup.table for lookup in self.lookups)]
        reads += [table for one in attached if one for table in (one.satellite, one.pit)]
        reads += [table for hop in self.hops for table in (hop.link, hop.effectivity)]
        reads += [outrigger.table for outrigger in self.outriggers]
        return {
            "name": self.table_name,
            "kind": self.kind,
            "subject": self.name,
            **context.common(section, "mart", f"The {self.name} {self.kind}, from {self.base.name}."),
            "columns": tuple(self.columns),
            "constraints": context.constraints(self.table_name, section, self.primary_key, (), foreign),
            "reads": tuple(dict.fromkeys([*(table.name for table in reads if table), *also_reads])),
            "base": self.base,
            "base_columns": self.base_columns,
            "calendar_pit": self.pit,
            "effectivity": effectivity,
            "lookups": tuple(self.lookups),
            "attachments": tuple(self.attachments),
            "derived": context.derived_inputs(section),
            "hops": tuple(self.hops),
            "outriggers": tuple(self.outriggers),
        }

    def _calendar_pit(self) -> Pit | None:
        name, base = self.section.pit, self.base
        pit = snapshot_table(self.context, "pit", name, list(self.context.model.pits)) if name else None
        if isinstance(pit, Pit) and pit.anchor.name == base.name:
            return pit
        if pit and isinstance(base, Bridge):
            self.problems.add(name, "a fact on a bridge gets its history from the bridge's 'every'. Remove 'pit'.")
        elif pit:
            advice = f"Name a PIT with 'anchor: {base.subject}'."
            self.problems.add(name, f"PIT '{name}' is about {pit.anchor.name}, not {base.name}. {advice}")
        return None

    def chosen_satellites(self) -> list[Chosen]:
        base, listed = self.base, self.section.satellites
        if isinstance(base, Bridge):
            keys = {column: target.name for column, target in base.targets.items()}
        else:
            keys = {base.key[0]: base.name, **base.hubs}
        if not listed and isinstance(base, KeyedTable):
            described = [satellite for satellite in self.satellites.of(base) if satellite.payload]
            return [(satellite, base.key, shown_columns(self.context, satellite)) for satellite in described]
        found = (self._choose(name, listed[name] if isinstance(listed, dict) else [], keys) for name in listed)
        return [chosen for chosen in found if chosen]

    def _choose(self, written: str, wanted: spec.Names, keys: dict[str, str]) -> Chosen | None:
        """`role.satellite` says by which key to join, where the rows lead to one hub in two ways."""
        role, _, name = written.rpartition(".")
        satellite = self.satellites.find(self.context, name if role else written, self.title)
        if not satellite:
            return None
        ways = [column for column, table in keys.items() if table == satellite.parent]
        on = [column for column in ways if not role or column == self.context.role_key(role)]
        if len(on) != 1:
            self.problems.add(written, self._unreached(name, satellite, ways))
            return None
        if not wanted:
            shown = shown_columns(self.context, satellite)
            return satellite, (on[0],), {f"{role}_{n}" if role else n: column for n, column in shown.items()}
        available, columns = {column.name.lower(): column for column in satellite.columns}, {}
        for output, source in spec.pairs(wanted):
            if source.lower() in available:
                columns[output] = available[source.lower()]
            else:
                self.problems.unknown(source, f"satellite '{name}' has no column", satellite.names())
        return satellite, (on[0],), columns

    def _unreached(self, name: str, satellite: VersionedTable, ways: list[str]) -> str:
        if ways:
            roles = [role for role in self.roles if self.context.role_key(role) in ways] or ["<role>"]
            spellings = " or ".join(f"{role}.{name}" for role in roles)
            return f"{self.title} reaches satellite '{name}' by {' and '.join(ways)}. Write {spellings}."
        parent = self.context.tables[satellite.parent or ""]
        if parent.kind == "reference":
            advice = f"Add 'lookups: {{{parent.subject}: {{reference: {parent.subject}, by: <column>}}}}' instead."
        elif parent.kind == "hub" and (links := self.links_to(parent.name)):
            advice = f"Add 'lookups: {{{parent.subject}: {{link: {links[0]}}}}}' instead."
        else:
            advice = f"Take it out, or build a fact on a bridge whose path reaches {parent.subject}."
        return f"satellite '{name}' describes {parent.name}, which the rows of {self.title} do not lead to. {advice}"

    def links_to(self, hub: str) -> list[str]:
        """The links that give each of its rows at most one key of that hub."""
        return [
            link.name
            for link in self.entities.links.values()
            for role, column in link.role_keys.items()
            if link.driving_key == (column,) and link.roles[role].table in self.roles.values()
            if link.table != self.base.name and any(h.table == hub for r, h in link.roles.items() if r != role)
        ]

    def pit_for(self, satellite: VersionedTable) -> Pit | None:
        """With snapshots, each satellite is joined by equality through a PIT that has the same ones."""
        dated = self.dated
        if dated is None:
            return None
        calendar = dated.calendar
        # Tables without a start begin with their own anchor's first load, so their snapshots may differ.
        shareable = calendar.every != "change" and calendar.start
        for pit in [self.pit, *self.context.tables.values()]:
            if isinstance(pit, Pit) and any(pointer.satellite.name == satellite.name for pointer in pit.pointers):
                same_start = shareable or (pit.anchor.name == dated.anchor.name and calendar.every != "change")
                has_all_keys = set(pit.mandatory) <= {satellite.name}
                if pit is self.pit or (same_start and has_all_keys and pit.calendar == calendar):
                    return pit
        self.problems.add(
            self.name,
            f"{self.title} has history, so it needs a PIT over '{satellite.subject}' with the same "
            f"'every', 'at', 'end' and 'keep' as {dated.name}, the same explicit 'start', and no other "
            "'mandatory' satellite.",
        )
        return None
