"""Bridges: an anchor, and the links followed from it."""

from dataclasses import replace

from vaultdbt.model import spec
from vaultdbt.resolve.context import Context, ForeignKey
from vaultdbt.resolve.entities import Entities, Relation
from vaultdbt.resolve.keyed import keyed_table
from vaultdbt.resolve.names import FreeNames, check_letter_case, check_object_name
from vaultdbt.resolve.pits import calendar_of
from vaultdbt.resolve.satellites import Satellites
from vaultdbt.resolve.tables import Bridge, KeyedTable, Step


def add_bridges(context: Context, entities: Entities, satellites: Satellites) -> None:
    check_letter_case(context.model.bridges, "bridge", context.problems)
    for name, bridge in context.model.bridges.items():
        if anchor := keyed_table(context, entities, bridge.anchor, f"bridge '{name}'", "hub", "link"):
            _BridgeBuilder(context, entities, satellites, name, anchor).add(bridge)


class _BridgeBuilder:
    def __init__(self, context: Context, entities: Entities, satellites: Satellites, name: str, anchor: KeyedTable):
        self.context, self.entities, self.satellites = context, entities, satellites
        self.name, self.anchor, self.problems = name, anchor, context.problems
        self.free = FreeNames()
        self.reached: dict[str, str] = {}  # what the user calls a hub on the path: that hub's name
        self.targets: dict[str, KeyedTable] = {}  # bridge column: the table that it points at
        self.followed: list[str] = []

    def add(self, section: spec.Bridge) -> None:
        context, anchor = self.context, self.anchor
        table_name = context.table_name(context.naming.bridge, self.name, "bridge", section)
        calendar = calendar_of(context, self.name, section, None)
        if calendar.every == "change":
            self.problems.add(section.every, "a bridge takes snapshots every hour, day, week or month.")
        link = self.entities.links.get(anchor.subject) if anchor.kind == "link" else None
        if link:
            start = self._leave(link, spec.Step(), list(link.roles))
        else:
            self.reached[anchor.subject] = anchor.subject
            start = Step("anchor", anchor, None, "", "", {self._column(anchor.subject, anchor): anchor.key[0]})
        if not section.path and not link:
            self.problems.add(self.name, f"bridge '{self.name}' needs a 'path' of links.")
        steps = []
        for written in section.path:
            if not (step := self._step(spec.Step(link=written) if isinstance(written, str) else written)):
                return
            steps.append(step)
        dated = context.audit("snapshot_date") if calendar.every else []
        columns = [context.hash_column(name, f"Leads to {target.name}.") for name, target in self.targets.items()]
        primary = [next(iter(step.outputs)) for step in (start, *steps)] + [column.name for column in dated]
        foreign: list[ForeignKey] = [
            (column.removesuffix("_hk"), (column,), target.name, target.key)
            for column, target in self.targets.items()
            if target.has_ghost or column == primary[0]
        ]
        reads = [table.name for step in (start, *steps) for table in (step.link, step.effectivity) if table]
        table = Bridge(
            name=table_name,
            kind="bridge",
            subject=self.name,
            **context.common(section, "business", f"What each {anchor.subject} leads to."),
            columns=(*columns, *dated),
            constraints=context.constraints(table_name, section, primary, (), foreign),
            reads=tuple(dict.fromkeys(reads)),
            anchor=anchor,
            calendar=calendar,
            rebuild=section.rebuild,
            start=start,
            steps=tuple(steps),
            targets=self.targets,
            reached={name: self.targets[context.role_key(name)] for name in self.reached},
        )
        context.add(table, self.name)

    def _step(self, step: spec.Step) -> Step | None:
        if not keyed_table(self.context, self.entities, step.link, f"bridge '{self.name}'", "link"):
            return None
        link = self.entities.links[step.link]
        unknown = [role for role in [*step.to, step.from_] if role and role not in link.roles]
        for role in unknown:
            self.problems.unknown(role, f"link '{link.name}' has no hub or role", link.roles)
        if step.via and step.via not in self.reached:
            self.problems.unknown(step.via, f"bridge '{self.name}' has not reached", self.reached)
        elif not unknown and (entry := self._entry(link, step)) and (after := self._after(link, step, entry)):
            left = self._leave(link, step, step.to or [role for role in link.roles if role != entry])
            return replace(left, entry=link.role_keys[entry], after=self.context.role_key(after))
        return None

    def _entry(self, link: Relation, step: spec.Step) -> str | None:
        hubs = [self.reached[step.via]] if step.via else self.reached.values()
        roles = [role for role, hub in link.roles.items() if hub.name in hubs and role not in step.to]
        roles = [role for role in roles if role == step.from_] if step.from_ else roles
        if len(roles) == 1:
            return roles[0]
        if roles:
            advice = f"{{link: {link.name}, from: {roles[0]}, to: {roles[1]}}}"
            self.problems.add(step.link, f"link '{link.name}' can be followed in several ways. Say which: {advice}.")
        else:
            reached = ", ".join(self.reached)
            self.problems.add(step.link, f"link '{link.name}' does not start at anything reached so far ({reached}).")
        return None

    def _after(self, link: Relation, step: spec.Step, entry: str) -> str | None:
        fitting = [step.via] if step.via else [n for n, hub in self.reached.items() if hub == link.roles[entry].name]
        if len(fitting) == 1:
            return fitting[0]
        if entry in fitting and link.name not in self.followed:
            return entry
        self.problems.add(step.link, f"say with 'via' where link '{link.name}' goes on from: {', '.join(fitting)}.")
        return None

    def _leave(self, link: Relation, step: spec.Step, roles: list[str]) -> Step:
        if step.as_:
            check_object_name(step.as_, "step", self.problems)
        prefix = f"{step.as_}_" if step.as_ else ""
        table = self._table(link.table)
        label = self.free.take(prefix + link.name)
        outputs = {self._column(label, table): link.hash_key}
        for role in roles:
            name = self.free.take(prefix + role, f"{label}_{role}")
            self.reached[name] = link.roles[role].name
            outputs[self._column(name, self._table(link.roles[role].table))] = link.role_keys[role]
        self.followed.append(link.name)
        return Step(f"{label}_step", table, self.satellites.effectivity.get(link.table), "", "", outputs)

    def _table(self, name: str) -> KeyedTable:
        table = self.context.tables[name]
        assert isinstance(table, KeyedTable)
        return table

    def _column(self, name: str, target: KeyedTable) -> str:
        self.free.taken.add(name.lower())
        self.targets[self.context.role_key(name)] = target
        return self.context.role_key(name)
