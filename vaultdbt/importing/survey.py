"""Sorts a source's tables: which are in the model already, which are new, and which cannot be modelled."""

import re
from collections import Counter
from dataclasses import dataclass, field

from vaultdbt.importing.choices import Choices
from vaultdbt.importing.deliveries import assume_types, delivery_of, is_bookkeeping, version_columns
from vaultdbt.importing.naming import KEY_SUFFIX, hubs_by_role, singular, snake
from vaultdbt.importing.proposal import MAX_TABLES, Proposal
from vaultdbt.importing.schema import ForeignKey, Schema, SourceColumn, SourceTable, lower
from vaultdbt.model import spec
from vaultdbt.model.types import can_be_key
from vaultdbt.problems import Problems, UserError
from vaultdbt.resolve.names import check_column_name, dbt_can_quote


@dataclass(eq=False)
class Subject:
    """A source table that has a place in the model, or is about to get one."""

    table: SourceTable
    key: tuple[str, ...]  # the columns of its business key
    name: str = ""  # in the model
    modelled: spec.Table | None = None  # as the model has it now
    hub: str | None = None  # without one it is a link
    role: str = ""  # under which its own key stands in `keys`
    relations: list[Relation] = field(default_factory=list)
    is_chosen: bool = True

    @property
    def identifying(self) -> list[Relation]:
        return [relation for relation in self.relations if set(relation.columns) <= set(self.key)]

    @property
    def is_link(self) -> bool:
        """Its key is made of other tables' keys: an association, or with further columns a line item."""
        relations = self.identifying
        return bool(relations) and not any(len(relation.columns) == len(self.key) for relation in relations)

    @property
    def is_read_whole(self) -> bool:
        if self.modelled:
            return not (self.modelled.loaded_at or self.modelled.delivery == "change_feed" or self.modelled.retired)
        return "loaded_at" not in delivery_of(self.table)


@dataclass
class Relation:
    """A foreign key whose parent is known."""

    columns: tuple[str, ...]
    parent: Subject
    parent_columns: tuple[str, ...]

    @property
    def label(self) -> str:
        return label_of(self.columns, self.parent.table.name)

    @property
    def key_columns(self) -> tuple[str, ...]:
        """The child's columns in the order of the parent's business key; empty if they do not hold all of it."""
        own = dict(zip(lower(self.parent_columns), self.columns, strict=True))
        wanted = lower(self.parent.key)
        return tuple(own[name] for name in wanted) if own.keys() >= set(wanted) else ()


class Survey:
    def __init__(self, schema: Schema, model: spec.Model, choices: Choices, proposal: Proposal) -> None:
        self.schema, self.choices, self.notes, self.memory = schema, choices, proposal.notes, proposal.memory
        self.source = model.sources.get(choices.source, spec.Source())
        self.hub_of_role = hubs_by_role(model)
        self.subjects: dict[SourceTable, Subject] = {}
        choices.amend(schema)
        for table in schema.tables:
            assume_types(table)
        self.referred_to = {
            schema.find(key.parent, key.parent_schema, table.schema): key.parent_columns
            for table in schema.tables
            for key in table.foreign_keys
            if key.parent_columns
        }
        chosen = choices.chosen_tables(schema)
        if len(chosen) > MAX_TABLES:
            raise UserError(f"One import takes {MAX_TABLES:,} tables at most, not {len(chosen):,}. Pick with --table.")
        flagged, modelled = choices.business_keys(schema), self._modelled_tables()
        for table, name in modelled.items():
            self._add_modelled(table, name, flagged.get(table))
            self.subjects[table].is_chosen = table in chosen
        for table in chosen:
            if table not in modelled:
                self._add_new(table, flagged.get(table))
        for subject in self.subjects.values():
            if subject.is_chosen:
                self._relate(subject)

    def _modelled_tables(self) -> dict[SourceTable, str]:
        found: dict[SourceTable, str] = {}
        for name, entry in self.source.tables.items():
            real_name = entry.identifier or name
            table = self.schema.find(real_name, near=entry.schema or self.source.schema)
            if table and entry.schema and table.schema and entry.schema.lower() != table.schema.lower():
                table = None if self._spans_schemas() else table
            if table:
                found.setdefault(table, name)
            elif not (entry.retired or entry.ref or entry.sql):
                self.notes.append(f"{name}: not in this input. It stays; if it is gone, mark it `retired: true`.")
        return found

    def _spans_schemas(self) -> bool:
        return self.schema.in_warehouse or len({table.schema for table in self.schema.tables}) > 1

    def _add_modelled(self, table: SourceTable, name: str, flagged: tuple[str, ...] | None) -> None:
        """The model says which hub the table describes, and by which key, whatever has been renamed."""
        entry = self.source.tables[name]
        roles = [role for role in entry.keys if role in self.hub_of_role]
        own = [satellite.parent for satellite in entry.satellites.values() if satellite.parent in roles]
        own += [role for role in roles if set(lower(entry.keys[role])) == set(lower(table.primary_key))]
        own += roles if len(roles) == 1 and not entry.links else []
        subject = self.subjects[table] = Subject(table, table.primary_key, name, entry)
        if own:
            subject.role, subject.hub, subject.key = own[0], self.hub_of_role[own[0]], tuple(entry.keys[own[0]])
        if flagged and lower(flagged) != lower(subject.key):
            self.notes.append(f"{name}: --key is not applied, as the table is in the model. Change its key there.")

    def _add_new(self, table: SourceTable, flagged: tuple[str, ...] | None) -> None:
        if memory_key(table) in self.memory and not self.choices.names(table):
            self.notes.append(f"{table.name}: left out, as you removed it. To bring it back, name it with --table.")
        elif cause := _unusable(table):
            self.notes.append(f"{table.full_name}: skipped, as {cause}.")
        elif key := flagged or self._own_key(table):
            inexact = [c for name in key if (c := table.column(name)) and not can_be_key(c.type or "string")]
            if not inexact:
                self.subjects[table] = Subject(table, key)
                return
            cause = f"its key {inexact[0].name} is a {inexact[0].type}, which has no exact text"
            self.notes.append(f"{table.full_name}: skipped, as {cause}. Flag another with --key.")
        else:
            self.notes.append(f"{table.full_name}: skipped, as it has no key. Flag one: --key {table.name}=COLUMN")

    def _own_key(self, table: SourceTable) -> tuple[str, ...]:
        versions = version_columns(table)
        if stated := table.spelt(table.primary_key):
            key = tuple(name for name in stated if name not in versions) or stated
            if key != stated:
                cause = f"{', '.join(name for name in stated if name not in key)} only tells its versions apart"
                self.notes.append(f"{table.name}: its key is {', '.join(key)}, as {cause}.")
            return key
        if table.primary_key:
            self.notes.append(f"{table.name}: it lacks a column of its primary key ({', '.join(table.primary_key)}).")
        # A tool's own row id is unique too, but names no thing.
        for stated in sorted(map(table.spelt, table.unique_keys), key=lambda key: any(map(is_bookkeeping, key))):
            if key := tuple(name for name in stated if name not in versions):
                self.notes.append(f"{table.name}: it has no primary key, so the unique {', '.join(key)} is its key.")
                return key
        return self._key_by_reference(table) or self._key_by_name(table) or self._key_of_facts(table, versions)

    def _key_by_reference(self, table: SourceTable) -> tuple[str, ...]:
        key = table.spelt(self.referred_to.get(table, ()))
        key = key if all(column.required for column in table.columns if column.name in key) else ()
        if key:
            self.notes.append(
                f"{table.name}: no key is stated, so {', '.join(key)}, which others refer to, is its key."
            )
        return key

    def _key_by_name(self, table: SourceTable) -> tuple[str, ...]:
        """`id`, or `ticket_id` in `ticket`. With a `_fivetran_id` beside it, the table has no key of its own."""
        names = ("id", f"{singular(snake(table.name))}_id") if table.may_have_key else ()
        key = next(filter(None, (table.spelt([name]) for name in names)), ())
        if not key or table.column("_fivetran_id"):
            return ()
        self.notes.append(f"{table.name}: no key is stated, so it is taken to be {key[0]}.")
        return key

    def _key_of_facts(self, table: SourceTable, versions: list[str]) -> tuple[str, ...]:
        """A table of several foreign keys is told apart by those, and by whatever else is named like a key."""
        referring = {name for foreign in table.foreign_keys for name in table.spelt(foreign.columns)}
        content = [c for c in table.columns if c.name not in versions and not is_bookkeeping(c.name)]
        if len({lower(foreign.columns) for foreign in table.foreign_keys}) < 2:
            return ()
        key = tuple(c.name for c in content if c.name in referring or _tells_facts_apart(c))
        if len(key) < len(content):
            self.notes.append(
                f"{table.name}: it has no key, so it is a link of ({', '.join(key)}). Rows that share these must be "
                "versions of one fact: if they are not, flag what tells them apart with --key."
            )
        return key

    def _relate(self, child: Subject) -> None:
        for foreign in dict.fromkeys(child.table.foreign_keys):
            found = self._relation(child, foreign)
            if isinstance(found, str):
                self.leave_alone(child, label_of(foreign.columns, foreign.parent), found)
            elif not any(
                known.parent is found.parent and {*known.columns} == {*found.columns} for known in child.relations
            ):
                child.relations.append(found)

    def _relation(self, child: Subject, foreign: ForeignKey) -> Relation | str:
        """The relation, or why it cannot be a link."""
        table = self.schema.find(foreign.parent, foreign.parent_schema, child.table.schema)
        parent = self.subjects.get(table) if table else None
        if not parent:
            return f"{foreign.parent} is not in the model"
        if parent.modelled and not parent.hub:
            return f"{foreign.parent} has no hub"
        columns = child.table.spelt(foreign.columns)
        parent_columns = parent.table.spelt(foreign.parent_columns or parent.table.primary_key or parent.key)
        if len(columns) != len(parent_columns):
            parent_columns = parent.table.spelt(parent.key) if not foreign.parent_columns else ()
        if not columns or len(columns) != len(parent_columns):
            return f"its columns do not match the key of {foreign.parent}"
        if not all(can_be_key(c.type or "string") for c in child.table.columns if c.name in columns):
            return "its type has no exact text"
        relation = Relation(columns, parent, parent_columns)
        # A lookup is only right when both tables show the same moment.
        can_look_up = child.is_read_whole and parent.is_read_whole and parent.table.spelt(parent.key)
        if not relation.key_columns and not can_look_up:
            return f"it does not hold the business key of {foreign.parent}, and only full reads can look that up"
        return relation

    def leave_alone(self, child: Subject, relationship: str, cause: str) -> None:
        self.notes.append(f"{child.table.name}: no link for {relationship}, as {cause}.")


def _tells_facts_apart(column: SourceColumn) -> bool:
    type_ = column.type or "string"
    is_its_date = column.required and type_.startswith(("date", "timestamp"))
    return can_be_key(type_) and (is_its_date or bool(KEY_SUFFIX.search(re.sub(r"_\d+$", "", snake(column.name)))))


def label_of(columns: tuple[str, ...], parent: str) -> str:
    return f"{', '.join(columns)} -> {parent}"


def memory_key(table: SourceTable) -> str:
    return table.full_name.lower()


def _unusable(table: SourceTable) -> str | None:
    names = [column.name for column in table.columns]
    if not dbt_can_quote(table.full_name):
        return "dbt cannot quote its name"
    if repeated := [name for name, count in Counter(lower(names)).items() if count > 1]:
        return f"two of its columns are called '{repeated[0]}' once letter case is ignored, as it is on Databricks"
    problems = Problems()
    for name in names:
        check_column_name(name, problems)
    return problems.found[0].message.rstrip(".") if problems.found else None
