"""Proposes hubs, links and satellites for the tables, columns and relationships that the model lacks."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from vaultdbt.importing import expressions
from vaultdbt.importing.choices import Choices
from vaultdbt.importing.deliveries import delivery_of, is_bookkeeping, load_date_of
from vaultdbt.importing.integration_keys import hub_settings, layered
from vaultdbt.importing.memory import Memory
from vaultdbt.importing.naming import ModelNames, role_for, singular, snake, stored_name, stored_names
from vaultdbt.importing.proposal import Proposal, column_entry, in_order, one_or_many, short, table_entry
from vaultdbt.importing.schema import Schema, SourceColumn, lower
from vaultdbt.importing.survey import Relation, Subject, Survey, label_of, memory_key
from vaultdbt.importing.yaml_text import Block
from vaultdbt.model import spec
from vaultdbt.model.types import canonical_type
from vaultdbt.problems import UserError
from vaultdbt.resolve.names import FreeNames, is_plain


def propose(schema: Schema, model: spec.Model, choices: Choices, memory: Memory) -> Proposal:
    # With the source gone from the model, this is a fresh start rather than a wish to have none of its tables.
    proposal = Proposal(notes=list(schema.notes), memory=dict(memory) if choices.source in model.sources else {})
    _Proposer(Survey(schema, model, choices, proposal), model, proposal).propose()
    return proposal


class _Proposer:
    def __init__(self, survey: Survey, model: spec.Model, proposal: Proposal) -> None:
        self.survey, self.model, self.proposal = survey, model, proposal
        self.choices, self.source, self.notes = survey.choices, survey.choices.source, proposal.notes
        self.names = ModelNames(model)
        self.integration_keys = layered(self.choices.integration_keys, model.settings.integration_keys)
        self.hub_keys = {name: list(hub.key_) for name, hub in model.hubs.items()}
        self.hubs, self.links = proposal.section("hubs"), proposal.section("links")
        self.subjects = [subject for subject in survey.subjects.values() if subject.is_chosen]
        self.new = [subject for subject in self.subjects if not subject.modelled]
        self.namesakes = Counter(table.name.lower() for table in survey.schema.tables)
        self.own_schemas: dict[Subject, str] = {}

    def propose(self) -> None:
        self._place_source()
        self._name_hubs()
        for subject in self.new:
            table = subject.table
            wish = table.name if is_plain(table.name) else snake(table.name)
            subject.name = self.names.table(self.source, wish, snake(table.full_name))
        for subject in self.subjects:
            entry = _TableProposer(self, subject).entry()
            if entry:
                self.proposal.section("sources", self.source, "tables")[subject.name] = entry

    def _place_source(self) -> None:
        """Says where the tables lie. Another database's `public` or `dbo` is not where they land."""
        schema, choices, known = self.survey.schema, self.choices, self.survey.source
        homes = Counter(subject.table.schema for subject in self.survey.subjects.values() if subject.table.schema)
        is_literal = schema.in_warehouse or len(homes) > 1
        home = known.schema or choices.schema or (homes.most_common(1)[0][0] if is_literal and homes else None)
        if self.source not in self.model.sources and self.new:
            place = {"catalog": choices.catalog or schema.catalog, "schema": home}
            self.proposal.section("sources", self.source).update({k: v for k, v in place.items() if v})
        else:
            home = known.schema or self.source
        # Tables that were sent to one landing schema stay together, and later ones follow them.
        is_gathered = choices.schema or (known.tables and not schema.in_warehouse and (home or "") not in homes)
        for subject in self.new:
            table = subject.table
            if is_literal and table.schema and (not is_gathered or self.namesakes[table.name.lower()] > 1):
                own = table.schema
            else:
                own = choices.schema or home or ""
            if own != (home or ""):
                self.own_schemas[subject] = own

    def _name_hubs(self) -> None:
        wanted = self.choices.hub_names(self.survey.schema)
        for table, hub in wanted.items():
            subject = self.survey.subjects.get(table)
            if subject and subject.modelled and subject.hub != hub:
                self.notes.append(f"{subject.name}: --hub is not applied, as the table is in the model. Map it there.")
        # A link cannot join a link, so whatever is referred to is a hub.
        parents = {relation.parent for subject in self.subjects for relation in subject.relations}
        for subject in sorted(self.new, key=lambda subject: subject.table not in wanted):
            if subject.table in wanted:
                self._map_to_hub(subject, wanted[subject.table])
            elif subject in parents or not _is_link(subject):
                wish = singular(snake(subject.table.name))
                qualifier = subject.table.schema if self.namesakes[subject.table.name.lower()] > 1 else self.source
                self._add_hub(subject, self.names.hub(wish, snake(f"{qualifier}_{wish}")))
                if wish in self.model.hubs:
                    self.notes.append(
                        f"{subject.table.name}: its hub is '{subject.hub}', as the model has a '{wish}'. "
                        f"If their keys mean the same, import it with --hub {subject.table.name}={wish} instead."
                    )

    def _map_to_hub(self, subject: Subject, hub: str) -> None:
        asked_by = f"--hub {subject.table.name}={hub}"
        if hub not in self.hub_keys:
            if not is_plain(hub) or self.names.hub(hub) != hub:
                raise UserError(f"{asked_by}: that is no hub, and no free name of letters, digits and underscores.")
            self._add_hub(subject, hub)
            self.notes.append(f"{subject.table.name}: the model had no hub '{hub}', so it is a new one.")
            return
        parts = self.hub_keys[hub]
        if len(parts) != len(subject.key):
            raise UserError(
                f"{asked_by}: the hub's key is ({', '.join(parts)}) and the table's is ({', '.join(subject.key)}). "
                "Flag matching columns with --key."
            )
        by_name = {snake(column): column for column in subject.key}
        is_flagged = subject.table in self.choices.business_keys(self.survey.schema)
        if not is_flagged and by_name.keys() == set(map(snake, parts)):
            subject.key = tuple(by_name[snake(part)] for part in parts)
        elif not is_flagged and parts[1:]:
            self.notes.append(
                f"{subject.table.name}: ({', '.join(subject.key)}) is taken as the key ({', '.join(parts)}) "
                f"of '{hub}', in that order. --key sets another."
            )
        subject.hub = subject.role = hub

    def _add_hub(self, subject: Subject, hub: str) -> None:
        subject.hub = subject.role = hub
        free = self.names.columns_beside([hub])
        self.hub_keys[hub] = [stored_name(snake(column), free) for column in subject.key]
        joined = hub_settings(self.integration_keys, table=snake(subject.table.name), hub=hub, source=self.source)
        self.hubs[hub] = {"key": one_or_many(self.hub_keys[hub]), **joined}


def _identifying(subject: Subject) -> list[Relation]:
    return [relation for relation in subject.relations if set(relation.columns) <= set(subject.key)]


def _is_link(subject: Subject) -> bool:
    """Its key is made of other tables' keys: an association, or with further columns a line item."""
    relations = _identifying(subject)
    return bool(relations) and not any(len(relation.columns) == len(subject.key) for relation in relations)


class _TableProposer:
    """What one table needs in the model, less what it has."""

    def __init__(self, proposer: _Proposer, subject: Subject) -> None:
        self.proposer, self.subject, self.table = proposer, subject, subject.table
        self.names, self.notes, self.source = proposer.names, proposer.notes, proposer.source
        self.modelled = subject.modelled or spec.Table()
        self.offered = proposer.proposal.memory.get(memory_key(self.table), {}) if subject.modelled else {}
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
            "schema": self.proposer.own_schemas.get(subject),
            # Even without columns, a hub's satellite records when the key comes and goes.
            "satellites": self._new_satellite(parent, payload) if payload or subject.hub else None,
        }

    def _comment(self) -> str:
        if self.subject.hub:
            return ""
        is_line = len({c for relation in _identifying(self.subject) for c in relation.columns}) < len(self.subject.key)
        return "line items: a link with a dependent key" if is_line else "an association: a link, and no hub"

    def _payload(self, columns: list[SourceColumn]) -> list[str]:
        load_date = load_date_of(self.table)
        dating = self.modelled.loaded_at if self.subject.modelled else load_date and load_date.name
        return [c.name for c in columns if c.name not in self.keyed and c.name != dating and not is_bookkeeping(c.name)]

    def _new_satellite(self, parent: str, payload: list[str]) -> dict[str, Any]:
        stem = self.subject.hub or parent
        name = self.names.satellite(f"{stem}_{self.source}", f"{stem}_{self.source}_{snake(self.table.name)}")
        columns = short(stored_names(payload, self.names.columns_beside([stem])))
        return Block({name: {"parent": parent, **({"columns": columns} if columns else {})}})

    def _add_driven_links(self, relations: list[Relation]) -> None:
        own, hub = self.subject.role, self.subject.hub or ""
        for relation in relations:
            if relation.parent.hub == hub and lower(relation.key_columns) == lower(self.subject.key):
                continue  # the two tables describe the same thing
            role = self._add_role(relation)
            roles = {own: hub, role: self.names.roles[role]}
            wish = f"{hub}_{role.removesuffix(f'_{hub}')}"
            name = self.names.link(roles, wish, f"{wish}_{self.source}")
            self.proposer.links[name] = {"hubs": short(roles), "driving_key": own}
            self.links[name] = {}

    def _add_own_link(self, sees_deletes: bool) -> str:
        subject, identifying = self.subject, _identifying(self.subject)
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
        self.proposer.links[name] = link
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
            own_schema = parent.modelled.schema if parent.modelled else self.proposer.own_schemas.get(parent)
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
            self.proposer.survey.leave_alone(subject, relation.label, "a further hub would change its link's keys")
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
            self.proposer.proposal.memory[memory_key(self.table)] = {kind: list(parts) for kind, parts in now.items()}
