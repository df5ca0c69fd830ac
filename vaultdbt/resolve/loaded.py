"""What hubs, links, references and satellites have in common: feeds, merged payloads and ghost values."""

from dataclasses import replace
from datetime import datetime
from decimal import Decimal, InvalidOperation
from typing import Any

from vaultdbt.model.settings import Layer
from vaultdbt.model.types import digits_of, is_nested
from vaultdbt.problems import place_of
from vaultdbt.resolve.context import Context
from vaultdbt.resolve.mappings import MappingDraft, Mappings, feed_label
from vaultdbt.resolve.names import FreeNames
from vaultdbt.resolve.tables import Column, Mapping


def mappings_of(mappings: Mappings, ways: list[MappingDraft], payload: list[Column]) -> tuple[Mapping, ...]:
    labels, spelling = FreeNames(), {column.name.lower(): column for column in payload}
    feeds = []
    for way in ways:
        if not way.builder.table.retired:
            way = replace(way, payload={name: (spelling[name], source) for name, (_, source) in way.payload.items()})
            label = f"from_{feed_label(way)}"
            feeds.append(way.feed(mappings.stages[way.builder.feed_name], labels.take(label, f"{label}_{way.label}")))
    return tuple(feeds)


def layer_of(ways: list[MappingDraft]) -> Layer:
    return "raw" if any(way.builder.source.layer == "raw" for way in ways) else "business"


def load_fields(feeds: tuple[Mapping, ...], can_conflict: bool) -> dict[str, Any]:
    """Conflicts are quarantined only if every feed asks for that."""
    errors = feeds[0].stage.errors if can_conflict and feeds and all(feed.stage.errors for feed in feeds) else None
    reads = (*(feed.stage.name for feed in feeds), *([errors] if errors else []))
    return {"mappings": feeds, "errors": errors, "reads": tuple(dict.fromkeys(reads))}


def origins_of(ways: list[MappingDraft], column: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(origin for way in ways for origin in way.origins.get(column, ())))


def key_column(ways: list[MappingDraft], name: str, type_: str, description: str) -> Column:
    personal = any(
        way.builder.notes[part.input.name].personal
        for way in ways
        for part in way.builder.parts.values()
        if part.name == way.values.get(name)
    )
    return Column(name, type_, "key", description, origins_of(ways, name), personal=personal)


def merged_payload(context: Context, table: str, ways: list[MappingDraft]) -> list[Column]:
    """Every column that any feed gives. Where a feed lacks one, its rows hold NULL."""
    merged: dict[str, Column] = {}
    for way in ways:
        for name, (column, source) in way.payload.items():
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
                personal=first.personal or way.builder.notes[source].personal,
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
    except (ValueError, InvalidOperation):
        return False
    return text.lower() in ("true", "false") if type_ == "boolean" else not is_nested(type_)
