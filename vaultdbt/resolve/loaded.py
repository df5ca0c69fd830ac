"""What hubs, links, references and satellites have in common: mappings, merged payloads and ghost values."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from decimal import Decimal, InvalidOperation
from typing import Any

from vaultdbt.model.settings import Layer
from vaultdbt.model.types import digits_of, is_nested
from vaultdbt.problems import place_of
from vaultdbt.resolve.context import Context
from vaultdbt.resolve.mappings import MappingDraft, Mappings
from vaultdbt.resolve.names import FreeNames, slug
from vaultdbt.resolve.reserved import is_bare
from vaultdbt.resolve.tables import Column, Mapping


def mappings_of(mappings: Mappings, drafts: list[MappingDraft], payload: list[Column]) -> tuple[Mapping, ...]:
    live = [draft for draft in drafts if not draft.builder.table.retired]
    spelling = {column.name.lower(): column for column in payload}
    resolved = []
    for draft, label in zip(live, _labels(live), strict=True):
        draft = replace(draft, payload={name: (spelling[name], source) for name, (_, source) in draft.payload.items()})
        resolved.append(draft.resolve(mappings.stages[draft.builder.feed_name], label))
    return tuple(resolved)


def _labels(drafts: list[MappingDraft]) -> Iterator[str]:
    """Names that differ from each other, and need no quotes in SQL."""
    free, per_feed = FreeNames(), Counter(draft.builder.feed_name for draft in drafts)
    for draft in drafts:
        label = slug(f"{draft.builder.source_name}_{draft.builder.table_name}")
        if per_feed[draft.builder.feed_name] > 1:
            label += f"_{slug(draft.label)}"
        yield free.take(label if is_bare(label) else f"source_{label}")


def layer_of(drafts: list[MappingDraft]) -> Layer:
    return "raw" if any(draft.builder.source.layer == "raw" for draft in drafts) else "business"


def load_fields(mappings: tuple[Mapping, ...], can_conflict: bool) -> dict[str, Any]:
    """Conflicts are quarantined only if every feed asks for that."""
    stages = [mapping.stage for mapping in mappings]
    errors = stages[0].errors if can_conflict and stages and all(stage.errors for stage in stages) else None
    reads = (*(stage.name for stage in stages), *([errors] if errors else []))
    return {"mappings": mappings, "errors": errors, "reads": tuple(dict.fromkeys(reads))}


def origins_of(drafts: list[MappingDraft], column: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(origin for draft in drafts for origin in draft.origins.get(column, ())))


def key_column(drafts: list[MappingDraft], name: str, type_: str, description: str) -> Column:
    personal = any(
        draft.builder.notes[part.input.name].personal
        for draft in drafts
        for part in draft.builder.parts.values()
        if part.name == draft.values.get(name)
    )
    return Column(name, type_, "key", description, origins_of(drafts, name), personal=personal)


def merged_payload(context: Context, table: str, drafts: list[MappingDraft]) -> list[Column]:
    """Every column that any mapping gives. Where a mapping lacks one, its rows hold NULL."""
    merged: dict[str, Column] = {}
    for draft in drafts:
        for name, (column, source) in draft.payload.items():
            first = merged.setdefault(name, column)
            if first.type != column.type:
                context.problems.add(
                    column.name,
                    f"column '{column.name}' of {table} is a {column.type} here and a {first.type} at "
                    f"{place_of(first.name)}. Declare the same type in both tables.",
                )
            merged[name] = replace(
                first,
                origins=tuple(dict.fromkeys(first.origins + column.origins)),
                personal=first.personal or draft.builder.notes[source].personal,
                description=first.description or column.description,
            )
    return list(merged.values())


def with_ghost_values(context: Context, table: str, kind: str, columns: list[Column]) -> tuple[Column, ...]:
    """Decides what the ghost row holds in each column."""
    custom = {name.lower(): value for name, value in context.settings.ghosts.values.items()}
    decided = []
    for column in columns:
        value = custom.get(f"{table}.{column.name}".lower(), custom.get(column.name.lower()))
        if column.name == context.naming.load_date:
            column = replace(column, ghost="date")
        elif column.name == context.naming.record_source:
            column = replace(column, ghost="custom", ghost_value=value or context.recipe.ghost_source)
        elif value is not None and column.purpose in ("key", "payload"):
            if not _fits(value, column.type):
                context.problems.add(value, f"ghost value '{value}' is no {column.type}, as {table}.{column.name} is.")
            column = replace(column, ghost="custom", ghost_value=value)
        elif column.ghost == "null" and _takes_sentinel(context, kind, column):
            column = replace(column, ghost="sentinel")
        decided.append(column)
    return tuple(decided)


def _takes_sentinel(context: Context, kind: str, column: Column) -> bool:
    if column.purpose == "payload" and kind == "satellite":
        return context.settings.ghosts.payload == "sentinel"
    # 0 is a real key in real data.
    return not (kind == "hub" and column.purpose == "key" and column.type != "string")


def _fits(text: str, type_: str) -> bool:
    try:
        if digits := digits_of(type_):
            number = Decimal(text)
            return number.adjusted() < digits[0] and number.scaleb(digits[1]) == number.scaleb(digits[1]).to_integral()
        if type_ in ("float", "double"):
            float(text)
        elif type_ == "date" or type_.startswith("timestamp"):
            datetime.fromisoformat(text)
    except ValueError, InvalidOperation:
        return False
    return text.lower() in ("true", "false") if type_ == "boolean" else not is_nested(type_)
