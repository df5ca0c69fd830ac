"""Proposes a vault for what the model lacks of a source: where it lies, its hubs, and then each table."""

from collections import Counter

from vaultdbt.importing.choices import Choices
from vaultdbt.importing.deliveries import is_bookkeeping
from vaultdbt.importing.integration_keys import hub_settings, layered
from vaultdbt.importing.memory import Memory
from vaultdbt.importing.naming import ModelNames, singular, snake, stored_name
from vaultdbt.importing.proposal import Proposal, one_or_many, without_empty
from vaultdbt.importing.propose_table import Shared, TableProposer
from vaultdbt.importing.schema import Schema
from vaultdbt.importing.survey import Subject, Survey
from vaultdbt.model import spec
from vaultdbt.problems import UserError
from vaultdbt.resolve.names import is_plain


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
        self.hubs = proposal.section("hubs")
        proposal.section("links")  # so that it comes before the sources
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
        shared = Shared(self.survey, self.proposal, self.names, self.own_schemas)
        for subject in self.subjects:
            entry = TableProposer(shared, subject).entry()
            if entry:
                self.proposal.section("sources", self.source, "tables")[subject.name] = entry
        unstored = {c.name for s in self.new for c in s.table.columns if is_bookkeeping(c.name) and c.name not in s.key}
        if unstored:
            self.notes.append(f"No satellite compares the ingestion tool's own columns: {', '.join(sorted(unstored))}.")

    def _place_source(self) -> None:
        """Says where the tables lie. Another database's `public` or `dbo` is not where they land."""
        schema, choices, known = self.survey.schema, self.choices, self.survey.source
        homes = Counter(subject.table.schema for subject in self.survey.subjects.values() if subject.table.schema)
        is_literal = schema.in_warehouse or len(homes) > 1
        home = known.schema or choices.schema or (homes.most_common(1)[0][0] if is_literal and homes else None)
        if self.source not in self.model.sources and self.new:
            place = {"description": schema.description, "catalog": choices.catalog or schema.catalog, "schema": home}
            self.proposal.section("sources", self.source).update(without_empty(place))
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
            elif subject in parents or not subject.is_link:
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
