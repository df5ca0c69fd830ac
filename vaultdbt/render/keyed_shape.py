"""A hub's or link's key parts. Its load finds first sightings by them, and hashes only what is left."""

from collections.abc import Container
from dataclasses import dataclass, replace

from vaultdbt.resolve.recipes import Recipe
from vaultdbt.resolve.tables import HashKey, KeyedTable, Mapping, Vault, VersionedTable


def described_keys(vault: Vault) -> set[tuple[str, str]]:
    """Each stage and column by which a satellite is keyed."""
    satellites = (table for table in vault.tables.values() if isinstance(table, VersionedTable))
    return {(feed.stage.name, feed.values[table.key[0]]) for table in satellites for feed in table.mappings}


@dataclass(frozen=True)
class KeyedShape:
    table: KeyedTable
    recipe: Recipe
    described: Container[tuple[str, str]] = ()  # see `described_keys`

    @property
    def rarely_repeats(self) -> bool:
        """Whether each feed has about a row per key. Sorting out repeats before the shuffle would then be wasted."""
        hashes = self.table.names("hash_key")
        return all(any(self._is_described(feed, name) for name in hashes) for feed in self.table.mappings)

    @property
    def hashes_last(self) -> bool:
        """That keeps 32 bytes a row out of the shuffle. Some recipes can give different parts one hash."""
        return not self.table.payload and self.recipe.tells_keys_apart

    @property
    def finds_by_parts(self) -> bool:
        """Whether a stored row with a key's parts is that key's row. A ghost must not pass for one."""
        has_plain_ghost = self.recipe.blank_is_null and all(
            c.ghost != "custom" for c in self.table.columns if c.purpose == "key"
        )
        return self.table.kind == "hub" and self.hashes_last and has_plain_ghost

    def sources(self, feed: Mapping) -> dict[str, str]:
        """Each part's name in the load, with its stage column."""
        table = self.table
        hub_parts = {name: source for column in table.hubs for name, source, _ in self._hub_parts(feed, column)}
        return hub_parts | {name: feed.values[name] for name in table.names("key")}

    @property
    def parts(self) -> list[str]:
        """The likeliest to differ comes first, as Spark is slow to sort rows whose first value is the same.

        That is the last part of a key, and in a link, of the hub that its source describes.
        """
        table, feed = self.table, self.table.mappings[0]
        hubs = sorted(table.hubs, key=lambda hub: not self._is_described(feed, hub))
        return [name for hub in hubs for name, _, _ in self._hub_parts(feed, hub)[::-1]] + table.names("key")[::-1]

    @property
    def hashes(self) -> list[HashKey]:
        """The table's hash keys, over the parts' names in the load."""
        table, feed = self.table, self.table.mappings[0]
        own_parts = tuple((column.name, column.type) for column in table.columns if column.purpose == "key")
        hubs = [
            replace(self._hash(feed, hub), name=hub, parts=tuple((n, t) for n, _, t in self._hub_parts(feed, hub)))
            for hub in table.hubs
        ]
        parts = (*(part for hub in hubs for part in hub.parts), *own_parts)
        own = [replace(self._hash(feed, name), name=name, parts=parts) for name in table.names("hash_key")[:1]]
        return own + hubs

    def _is_described(self, feed: Mapping, column: str) -> bool:
        return (feed.stage.name, feed.values[column]) in self.described

    def _hash(self, feed: Mapping, column: str) -> HashKey:
        return next(key for key in feed.stage.hashes if key.name == feed.values[column])

    def _hub_parts(self, feed: Mapping, column: str) -> list[tuple[str, str, str]]:
        parts = self._hash(feed, column).parts
        return [(f"_vault_{column}_{n}", source, type_) for n, (source, type_) in enumerate(parts, 1)]
