"""Proposes the keys, links and satellites of one table, less what the model has for it."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from vaultdbt.importing import expressions
from vaultdbt.importing.deliveries import VERSION_START, delivery_of, is_bookkeeping, load_date_of
from vaultdbt.importing.naming import ModelNames, role_for, singular, snake, stored_names
from vaultdbt.importing.proposal import Proposal, column_entry, in_order, one_or_many, short, table_entry, without_empty
from vaultdbt.importing.schema import SourceColumn, lower
from vaultdbt.importing.survey import Relation, Subject, Survey, label_of, memory_key
from vaultdbt.importing.yaml_text import Block
from vaultdbt.model import spec
from vaultdbt.model.types import canonical_type
from vaultdbt.resolve.names import FreeNames


@dataclass(frozen=True)
class Shared:
    """What the tables of one import have in common."""

    survey: Survey
    proposal: Proposal
    names: ModelNames
    own_schemas: dict[Subject, str]  # of those that lie outside their source's


class TableProposer:
    def __init__(self, shared: Shared, subject: Subject) -> None:
        self.shared, self.subject, self.table = shared, subject, subject.table
        self.names, self.notes, self.source = shared.names, shared.proposal.notes, shared.survey.choices.source
        self.modelled = subject.modelled or spec.Table()
        self.offered = shared.proposal.memory.get(memory_key(self.table), {}) if subject.modelled else {}
        self.free_columns = FreeNames([*(c.name for c in self.table.columns), *self.modelled.derived])
        self.derived: dict[str, Any] = Block()
        self.keys: dict[str, str | list[str]] = {}
        self.links: dict[str, dict[str, Any]] = {}
        self.keyed: set[str] = set()  # columns whose values a hub or link holds

    def entry(self) -> dict[str, Any]:
        entry = self._amended() if self.subject.modelled else self._whole()
        is_plain_list = isinstance(self.modelled.links, list) and not any(self.links.values())
        links = list(self.links) if is_plain_list else self.links
        entry |= {"derived": self.derived, "keys": self.keys, "links": links}
        self._remember()
        if self.subject.modelled:
            return in_order(entry)
        return Block(table_entry(self.table, self.subject.name, entry, self.notes), self._comment())

    def _whole(self) -> dict[str, Any]:
        subject, table = self.subject, self.table
        entry = delivery_of(table)
        self.derived.update(entry.pop("derived", {}))
        self.free_columns.taken.update(self.derived)
        if subject.hub:
            self.keys[subject.role] = one_or_many(subject.key)
            self.keyed.update(subject.key)
            self._add_driven_links(subject.relations)
        parent = subject.hub or self._add_own_link(sees_deletes="loaded_at" not in entry or "deleted_when" in entry)
        payload = self._payload(table.columns)
        return entry | {
            "schema": self.shared.own_schemas.get(subject),
            # Even without columns, a hub's satellite records when the key comes and goes.
            "satellites": self._new_satellite(parent, payload) if payload or subject.hub else None,
        }

    def _comment(self) -> str:
        if self.subject.hub:
            return ""
        is_line = len({c for relation in self.subject.identifying for c in relation.columns}) < len(self.subject.key)
        return "line items: a link with a dependent key" if is_line else "an association: a link, and no hub"

    def _payload(self, columns: list[SourceColumn]) -> list[str]:
        load_date = load_date_of(self.table)
        dating = self.modelled.loaded_at if self.subject.modelled else load_date and load_date.name
        return [c.name for c in columns if c.name not in self.keyed and c.name != dating and not is_bookkeeping(c.name)]

    def _new_satellite(self, parent: str, payload: list[str]) -> dict[str, Any]:
        stem = self.subject.hub or parent
        name = self.names.satellite(f"{stem}_{self.source}", f"{stem}_{self.source}_{snake(self.table.name)}")
        columns = short(stored_names(payload, self.names.columns_beside([stem])))
        entry = {"parent": parent, "columns": columns}
        if start := self.table.column(VERSION_START):
            entry["effective_from"] = start.name
            self.notes.append(
                f"{self.table.name}: Fivetran's history mode. Each row is a version, effective from {start.name}. "
                "A delete only ends the last version there, and is not recorded."
            )
        return Block({name: without_empty(entry)})

    def _add_driven_links(self, relations: list[Relation]) -> None:
        own, hub = self.subject.role, self.subject.hub or ""
        for relation in relations:
            if relation.parent.hub == hub and lower(relation.key_columns) == lower(self.subject.key):
                continue  # the two tables describe the same thing
            role = self._add_role(relation)
            roles = {own: hub, role: self.names.roles[role]}
            wish = f"{hub}_{role.removesuffix(f'_{hub}')}"
            name = self.names.link(roles, wish, f"{wish}_{self.source}")
            self.shared.proposal.section("links")[name] = {"hubs": short(roles), "driving_key": own}
            self.links[name] = {}

    def _add_own_link(self, sees_deletes: bool) -> str:
        subject, identifying = self.subject, self.subject.identifying
        identifying.sort(key=lambda relation: min(map(subject.key.index, relation.columns)))
        relations = identifying + [relation for relation in subject.relations if relation not in identifying]
        roles = {(role := self._add_role(relation)): self.names.roles[role] for relation in relations}
        wish = singular(snake(self.table.name))
        name = self.names.link(roles, wish, f"{self.source}_{wish}")
        inherited = {column for relation in identifying for column in relation.columns}
        own_columns = [column for column in subject.key if column not in inherited]
        dependent = stored_names(own_columns, self.names.columns_beside([name, *roles], roles))
        link: dict[str, Any] = {"hubs": short(roles), **({"dependent_keys": list(dependent)} if dependent else {})}
        if len(relations) > len(identifying):  # a line that gets another product is still the same line
            link["driving_key"] = [*list(roles)[: len(identifying)], *dependent]
        elif sees_deletes:
            link["effectivity"] = True
        self.shared.proposal.section("links")[name] = link
        self.links[name] = {} if list(dependent) == own_columns else {"dependent_keys": own_columns}
        self.keyed.update(own_columns)
        return name

    def _add_role(self, relation: Relation) -> str:
        hub = relation.parent.hub or ""
        rivals = sum(other.parent.hub == hub for other in self.subject.relations) + (hub == self.subject.hub)
        in_use = [*self.modelled.keys, *self.keys]
        wish = role_for(relation.columns, relation.parent_columns, hub) if rivals > 1 or hub in in_use else hub
        role = self.names.role(f"related_{hub}" if wish in in_use and wish == hub else wish, hub, in_use)
        self.keys[role] = one_or_many(self._key_inputs(relation, role))
        return role

    def _key_inputs(self, relation: Relation, role: str) -> list[str]:
        """The columns that hold the parent's business key, derived where the table's own would mislead."""
        parent, columns = relation.parent, relation.key_columns
        if not columns:
            own_schema = parent.modelled.schema if parent.modelled else self.shared.own_schemas.get(parent)
            place = (self.source, own_schema, parent.name)
            matches = list(zip(relation.columns, relation.parent_columns, strict=True))
            self.notes.append(f"{self.table.name}: {relation.label} looks up the business key {', '.join(parent.key)}.")
            return [
                self._derive(role, column, expressions.looked_up(*place, column.name, matches))
                for name in parent.key
                if (column := parent.table.column(name))
            ]
        found = [column for name in columns if (column := self.table.column(name))]
        shared = {name for other in self.subject.relations if other is not relation for name in other.columns}
        optional = [c.name for c in found if not c.required and c.name not in {*self.subject.key, *shared}]
        # (company, NULL) refers to nothing. As it stands it would put a customer without a number into the hub.
        inputs = [
            self._derive(role, column, expressions.only_with(column.name, optional))
            if optional and column.name not in optional
            else column.name
            for column in found
        ]
        self.keyed.update(name for name in inputs if name in columns)
        return inputs

    def _derive(self, role: str, column: SourceColumn, sql: str) -> str:
        name = self.free_columns.take(f"{role}_{snake(column.name).removeprefix(f'{role}_')}")
        self.derived[name] = {"type": column.type or "string", "sql": sql}
        return name

    def _amended(self) -> dict[str, Any]:
        subject, modelled = self.subject, self.modelled
        if modelled.retired:
            return {}
        self._report_differences()
        known = {*lower(modelled.columns), *lower(modelled.derived)}
        added = [c for c in self.table.columns if c.name.lower() not in {*known, *self.offered.get("columns", [])}]
        usable = known | {column.name.lower() for column in added}
        relations = [r for r in subject.relations if self._is_new(r) and set(lower(r.columns)) <= usable]
        if subject.hub:
            self._add_driven_links(relations)
        for relation in [] if subject.hub else relations:
            self.shared.survey.leave_alone(subject, relation.label, "a further hub would change its link's keys")
        entry = {"columns": {column.name: column_entry(column) for column in added}}
        return entry | {"satellites": self._satellite_additions(self._payload(added))}

    def _is_new(self, relation: Relation) -> bool:
        if relation.label.lower() in self.offered.get("links", []):
            return False
        listed = self.modelled.links.values() if isinstance(self.modelled.links, dict) else []
        overrides = [one.keys for some in listed for one in (some if isinstance(some, list) else [some])]
        mapped = [(role, columns) for keys in [self.modelled.keys, *overrides] for role, columns in keys.items()]
        # A derived column maps the source columns that its SQL names.
        inputs = {name: set(re.findall(r"\w+", column.sql.lower())) for name, column in self.modelled.derived.items()}
        return not any(
            set(lower(relation.columns)) <= set().union(*(inputs.get(name, {name.lower()}) for name in columns))
            for role, columns in mapped
            if role != self.subject.role
        )

    def _satellite_additions(self, payload: list[str]) -> dict[str, Any]:
        if not payload:
            return {}
        parents = [self.subject.role] if self.subject.hub else [*self.modelled.links, *self.modelled.keys]
        for name, satellite in self.modelled.satellites.items():
            is_special = satellite.multi_active or satellite.record_tracking or satellite.personal is True
            if satellite.parent in parents and not is_special:
                taken = [*satellite.columns, *satellite.retired_columns, *satellite.renamed_columns.values()]
                columns = stored_names(
                    payload, self.names.columns_beside([self.subject.hub or satellite.parent], taken)
                )
                return {name: {"columns": columns if isinstance(satellite.columns, dict) else short(columns)}}
        if self.subject.hub or len(self.modelled.links or self.modelled.keys) == 1:
            return self._new_satellite(parents[0], payload)
        self.notes.append(f"{self.subject.name}: no satellite holds the new {', '.join(payload)}. Put them in one.")
        return {}

    def _report_differences(self) -> None:
        name = self.subject.name
        for column_name, written in self.modelled.columns.items():
            column, type_ = self.table.column(column_name), written if isinstance(written, str) else written.type
            with suppress(ValueError):  # validation reports it, with its place
                type_ = canonical_type(type_)
            if not column:
                self.notes.append(f"{name}.{column_name}: gone from the source. It stays in the model.")
            elif column.type and column.type != type_:
                self.notes.append(f"{name}.{column_name}: {column.type} in the source. The model keeps {type_}.")
        present = {label_of(key.columns, key.parent).lower() for key in self.table.foreign_keys}
        for label in self.offered.get("links", []):
            if label not in present:
                self.notes.append(f"{name}: the relationship {label} is not in this input. Its link stays.")
        former, now = self.offered.get("key"), list(lower(self.table.primary_key))
        if former and now and now not in (former, list(lower(self.subject.key))):
            self.notes.append(f"{name}: its primary key changed to ({', '.join(now)}). The model keeps the old one.")

    def _remember(self) -> None:
        now: dict[str, Iterable[str]] = {
            "key": self.offered.get("key") or lower(self.table.primary_key),
            "columns": lower(column.name for column in self.table.columns),
            "links": sorted({*self.offered.get("links", []), *lower(r.label for r in self.subject.relations)}),
        }
        if not self.modelled.retired:
            self.shared.proposal.memory[memory_key(self.table)] = {kind: list(parts) for kind, parts in now.items()}
