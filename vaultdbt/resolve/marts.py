"""Dimensions and facts: what each is built on."""

from vaultdbt.model import spec
from vaultdbt.resolve.calendar_dimensions import add_calendar_dimension
from vaultdbt.resolve.context import Context
from vaultdbt.resolve.dimensions import add_dimension
from vaultdbt.resolve.entities import Entities
from vaultdbt.resolve.facts import add_fact
from vaultdbt.resolve.keyed import keyed_table
from vaultdbt.resolve.mart_draft import MartDraft, snapshot_table
from vaultdbt.resolve.names import check_letter_case
from vaultdbt.resolve.satellites import Satellites
from vaultdbt.resolve.tables import Bridge, KeyedTable, Table


def add_marts(context: Context, entities: Entities, satellites: Satellites) -> None:
    model = context.model
    check_letter_case(model.dimensions, "dimension", context.problems)
    check_letter_case(model.facts, "fact", context.problems)
    dimensions: dict[str, Table] = {}
    for name, dimension in model.dimensions.items():
        if bool(dimension.hub) == bool(dimension.calendar):
            context.problems.add(name, f"dimension '{name}' needs either a 'hub' or a 'calendar'.")
        elif dimension.calendar:
            if calendar := add_calendar_dimension(context, name, dimension, dimension.calendar):
                dimensions[name] = calendar
        elif hub := keyed_table(context, entities, dimension.hub or "", f"dimension '{name}'", "hub"):
            dimensions[name] = add_dimension(MartDraft(context, entities, satellites, name, dimension, hub), dimension)
    for name, fact in model.facts.items():
        if isinstance(base := _base_of(context, entities, name, fact), Bridge | KeyedTable):
            add_fact(MartDraft(context, entities, satellites, name, fact, base), fact, dimensions)


def _base_of(context: Context, entities: Entities, name: str, fact: spec.Fact) -> Table | None:
    if sum(map(bool, (fact.link, fact.bridge, fact.hub))) != 1:
        context.problems.add(name, f"fact '{name}' needs one of 'link', 'bridge' and 'hub'.")
        return None
    if fact.bridge:
        return snapshot_table(context, "bridge", fact.bridge, list(context.model.bridges))
    return keyed_table(context, entities, fact.link or fact.hub or "", f"fact '{name}'", "link" if fact.link else "hub")
