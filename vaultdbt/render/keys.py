"""How the rows of a mapping give their key."""

from collections.abc import Iterable
from dataclasses import replace

from vaultdbt.resolve.tables import HashKey, KeyedTable, Loaded, Mapping, VersionedTable


def any_present(parts: Iterable[str]) -> str:
    """A condition on a stage's key parts, whose names never need quotes."""
    tests = [f"{part} is not null" for part in parts]
    return f"({' or '.join(tests)})" if len(tests) > 1 else tests[0]


def driving_hubs(table: Loaded, mapping: Mapping) -> list[list[str]]:
    """The stage columns of each hub in a satellite's driving key."""
    link = table.link if isinstance(table, VersionedTable) else None
    hubs = [column for column in link.driving_key if column in link.hub_keys] if link else []
    return [[name for name, _ in mapping.hash_key(column).parts] for column in hubs]


def has_key(table: Loaded, mapping: Mapping) -> str:
    """The condition for a row that the table has a place for. One that lacks a hub of the driving key has none."""
    needed: Iterable[Iterable[str]] = mapping.needed_parts or driving_hubs(table, mapping)
    return " and ".join(map(any_present, needed or [mapping.key_parts]))


def is_whole(mapping: Mapping) -> str:
    """The condition for a delete that names one relationship, as against carrying only a part of its key."""
    return " and ".join(f"{part} is not null" for part in mapping.all_parts)


def link_columns(table: VersionedTable, mapping: Mapping) -> dict[str, str]:
    """Each key column of a satellite's link, with its stage column. A payload column may have the name of one."""
    if not table.link:
        return {}
    hubs = {column: mapping.values[column] for column in table.link.hub_keys}
    return hubs | dict(zip(table.link.dependent_keys, mapping.dependent_parts, strict=True))


def hub_parts(mapping: Mapping, column: str) -> dict[str, tuple[str, str]]:
    """The business key behind one of a link's hub keys: each part's name in the load, its stage column and its type."""
    return {f"_vault_{column}_{n}": part for n, part in enumerate(mapping.hash_key(column).parts, 1)}


def hashes_of(table: KeyedTable) -> list[HashKey]:
    """A hub's or link's hash keys, over the names that the parts have in the load."""
    mapping = table.mappings[0]
    hubs = [
        replace(mapping.hash_key(hub), name=hub, parts=tuple((n, t) for n, (_, t) in hub_parts(mapping, hub).items()))
        for hub in table.hubs
    ]
    own_parts = [(column.name, column.type) for column in table.columns if column.purpose == "key"]
    parts = (*(part for hub in hubs for part in hub.parts), *own_parts)
    return [replace(mapping.hash_key(name), name=name, parts=parts) for name in table.names("hash_key")[:1]] + hubs
