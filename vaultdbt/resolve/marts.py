"""Dimensions and facts."""

from dataclasses import replace

from vaultdbt.model import spec
from vaultdbt.resolve.context import Context
from vaultdbt.resolve.entities import Entities
from vaultdbt.resolve.keyed import keyed_table
from vaultdbt.resolve.names import FreeNames, check_letter_case
from vaultdbt.resolve.satellites import Satellites
from vaultdbt.resolve.tables import (
    Attachment,
    Bridge,
    Column,
    Input,
    KeyedTable,
    Lookup,
    Mart,
    Pit,
    SnapshotTable,
    VersionedTable,
)
from vaultdbt.resolve.views import attach, shown_columns

Chosen = tuple[VersionedTable, tuple[str, ...], dict[str, Column]]


def add_marts(context: Context, entities: Entities, satellites: Satellites) -> None:
    model = context.model
    check_letter_case(model.dimensions, "dimension", context.problems)
    check_letter_case(model.facts, "fact", context.problems)
    for name, dimension in model.dimensions.items():
        if hub := keyed_table(context, entities, dimension.hub, f"dimension '{name}'", "hub"):
            _MartBuilder(context, satellites, name, "dimension", dimension).add(hub)
    for name, fact in model.facts.items():
        base: SnapshotTable | KeyedTable | None = None
        if bool(fact.link) == bool(fact.bridge):
            context.problems.add(name, f"fact '{name}' needs either a 'link' or a 'bridge'.")
        elif fact.link:
            base = keyed_table(context, entities, fact.link, f"fact '{name}'", "link")
        elif fact.bridge:
            base = _snapshot_table(context, "bridge", fact.bridge, list(model.bridges))
        if isinstance(base, Bridge | KeyedTable):
            _MartBuilder(context, satellites, name, "fact", fact).add(base)


def _snapshot_table(context: Context, kind: str, name: str, declared: list[str]) -> SnapshotTable | None:
    if name not in declared:
        context.problems.unknown(name, f"unknown {kind}", declared)
    tables = (table for table in context.tables.values() if isinstance(table, SnapshotTable))
    return next((table for table in tables if (table.kind, table.subject) == (kind, name)), None)


class _MartBuilder:
    def __init__(self, context: Context, satellites: Satellites, name: str, kind: str, section: spec.Mart) -> None:
        self.context, self.satellites, self.problems = context, satellites, context.problems
        self.name, self.kind, self.section = name, kind, section

    def add(self, base: Bridge | KeyedTable) -> None:
        context, section = self.context, self.section
        table_name = context.table_name(getattr(context.naming, self.kind), self.name, self.kind, section)
        pit = self._calendar_pit(base)
        columns = [c for c in base.columns if c.purpose != "audit" or isinstance(base, Bridge)]
        base_columns = {column.name: column.name for column in columns}
        if isinstance(base, KeyedTable):  # a hash key gets the name by which facts and dimensions meet
            own_key = context.role_key(base.subject)
            columns[0] = replace(columns[0], name=own_key)
            base_columns = {own_key: base.key[0], **{column.name: column.name for column in columns[1:]}}
        if pit:
            columns += context.audit("snapshot_date")
            if pit.calendar.every == "change":
                columns += context.audit("snapshot_end")
        free = FreeNames([*(column.name for column in columns), *section.derived])
        lookups = self._lookups(base, free, columns) if isinstance(base, Bridge) else []
        attachments, outputs = attach(self._chosen(base), free)
        attachments = [replace(one, pit=self._pit_for(one.satellite, base, pit)) for one in attachments]
        derived = tuple(Input(n, n, context.type_of(d.type), d.sql) for n, d in section.derived.items())
        for one in derived:
            note = section.derived[one.name]
            outputs.append(Column(one.name, one.type, description=note.description, personal=note.personal))
        effectivity = None
        if ends := self.satellites.effectivity.get(base.name):
            effectivity = Attachment(ends, "open_versions", ends.key, {}, pit=self._pit_for(ends, base, pit))
        joined = [t.name for a in [*attachments, effectivity] if a for t in (a.satellite, a.pit) if t]
        reads = [base.name, *([pit.name] if pit else []), *(lookup.table.name for lookup in lookups), *joined]
        table = Mart(
            name=table_name,
            kind=self.kind,
            subject=self.name,
            **context.common(section, "mart", f"The {self.name} {self.kind}, from {base.name}."),
            columns=(*columns, *outputs),
            reads=tuple(dict.fromkeys(reads)),
            materialized="vault_rebuilt" if section.stage == "cached" else "vault_view",
            base=base,
            base_columns=base_columns,
            calendar_pit=pit,
            effectivity=effectivity,
            lookups=tuple(lookups),
            attachments=tuple(attachments),
            derived=derived,
        )
        context.add(table, self.name)

    def _calendar_pit(self, base: Bridge | KeyedTable) -> Pit | None:
        name = self.section.pit
        pit = _snapshot_table(self.context, "pit", name, list(self.context.model.pits)) if name else None
        if isinstance(pit, Pit) and pit.anchor.name == base.name:
            return pit
        if pit and isinstance(base, Bridge):
            self.problems.add(name, "a fact on a bridge gets its history from the bridge's 'every'. Remove 'pit'.")
        elif pit:
            self.problems.add(name, f"PIT '{name}' is about {pit.anchor.name}, not {base.name}.")
        return None

    def _lookups(self, bridge: Bridge, free: FreeNames, columns: list[Column]) -> list[Lookup]:
        """A bridge holds only hash keys; a fact also shows its links' dependent keys and payload."""
        lookups = []
        for on, link in bridge.targets.items():
            shown = [c for c in link.columns if link.kind == "link" and c.purpose in ("key", "payload")]
            outputs = {free.take(column.name, f"{link.subject}_{column.name}"): column for column in shown}
            columns += [replace(column, name=name) for name, column in outputs.items()]
            if outputs:
                lookups.append(Lookup(link, f"{on}_link", on, {name: c.name for name, c in outputs.items()}))
        return lookups

    def _chosen(self, base: Bridge | KeyedTable) -> list[Chosen]:
        if isinstance(base, Bridge):
            keys = {column: target.name for column, target in base.targets.items()}
        else:
            keys = {base.key[0]: base.name, **base.hubs}
        listed = self.section.satellites
        if not listed and isinstance(base, KeyedTable):
            described = [satellite for satellite in self.satellites.of(base) if satellite.payload]
            return [(satellite, base.key, shown_columns(self.context, satellite)) for satellite in described]
        found = (self._choose(name, listed[name] if isinstance(listed, dict) else [], keys) for name in listed)
        return [chosen for chosen in found if chosen]

    def _choose(self, written: str, wanted: spec.Names, keys: dict[str, str]) -> Chosen | None:
        """`role.satellite` says by which key to join, where the rows lead to one hub in two ways."""
        role, _, name = written.rpartition(".")
        satellite = self.satellites.find(self.context, name if role else written, f"{self.kind} '{self.name}'")
        if not satellite:
            return None
        on = [column for column, table in keys.items() if table == satellite.parent]
        if role:
            on = [c for c in on if c == self.context.role_key(role)]
        if len(on) != 1:
            cause = f"by {' and '.join(on)}. Write <role>.{name}" if on else "by none of its keys"
            self.problems.add(written, f"{self.kind} '{self.name}' reaches satellite '{written}' {cause}.")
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

    def _pit_for(self, satellite: VersionedTable, base: Bridge | KeyedTable, own: Pit | None) -> Pit | None:
        """With history, each satellite is joined by equality through a PIT that has the same snapshots."""
        dated = own or (base if isinstance(base, Bridge) and base.calendar.every else None)
        if dated is None:
            return None
        calendar = dated.calendar
        # Tables without a start begin with their own anchor's first load, so their snapshots may differ.
        shareable = calendar.every != "change" and calendar.start
        for pit in [own, *self.context.tables.values()]:
            if isinstance(pit, Pit) and any(pointer.satellite.name == satellite.name for pointer in pit.pointers):
                same_start = shareable or (pit.anchor.name == dated.anchor.name and calendar.every != "change")
                if pit is own or (same_start and pit.calendar == calendar):
                    return pit
        self.problems.add(
            self.name,
            f"{self.kind} '{self.name}' has history, so it needs a PIT over '{satellite.subject}' with the same "
            f"'every', 'end' and 'keep' as {dated.name}, and the same explicit 'start'.",
        )
        return None
