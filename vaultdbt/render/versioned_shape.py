"""Which steps and working columns a satellite's load needs, so that its template need not decide."""

from dataclasses import dataclass

from vaultdbt.model.settings import Naming
from vaultdbt.render.escaping import jinja_literal, sql_name
from vaultdbt.resolve.tables import Mapping, VersionedTable


@dataclass(frozen=True)
class VersionedShape:
    table: VersionedTable
    naming: Naming

    @property
    def instant_columns(self) -> tuple[str, ...]:
        return (self.naming.load_date, *[self.naming.load_sequence] * bool(self.table.sequence_type))

    @property
    def instant(self) -> str:
        return ", ".join(map(sql_name, self.instant_columns))

    @property
    def hashed_key(self) -> bool:
        return self.table.columns[0].purpose == "hash_key"

    @property
    def scope(self) -> tuple[str, ...]:
        """Rows can affect each other only if they share these columns."""
        hubs = self.table.link.hub_keys if self.table.link else ()
        return tuple(column for column in self.table.driving_key if column in hubs) or self.table.key

    def drivers(self, feed: Mapping) -> list[list[str]]:
        """The stage columns of each hub in the driving key. A row that lacks one of these hubs opens nothing."""
        hashes = [feed.values[column] for column in self.scope] if self.table.driving_key else []
        return [[name for name, _ in key.parts] for key in feed.stage.hashes if key.name in hashes]

    @property
    def infers(self) -> bool:
        """Whether it writes tombstones that no source row announces."""
        return self.table.follows_snapshots or self.table.resolves_deletes or bool(self.table.driving_key)

    @property
    def has_tombstones(self) -> bool:
        return self.infers or (self.table.takes_deletes and any(stage.has_deletes for stage in self.table.stages))

    @property
    def yields(self) -> bool:
        """Whether a stored tombstone can turn out wrong when more of its delivery comes."""
        nets = any(stage.delivery == "change_feed" for stage in self.table.stages)
        return self.infers or (self.has_tombstones and (nets or self.table.deduplicates))

    @property
    def voids(self) -> bool:
        return self.table.deduplicates or any(stage.errors for stage in self.table.stages)

    @property
    def minds_gaps(self) -> bool:
        """Whether a late row's effect depends on the deliveries after it."""
        return self.table.history == "all" or self.infers

    @property
    def bumps(self) -> bool:
        """Whether `history: latest` takes the date of a repeat. Without load dates, each run would rewrite all."""
        return any(stage.loaded_at for stage in self.table.stages)

    @property
    def delivered(self) -> list[str]:
        """The columns that each feed gives."""
        table, naming = self.table, self.naming
        return [
            *table.key,
            *table.driving_key,
            *self.instant_columns,
            naming.record_source,
            naming.is_deleted,
            *table.names("payload"),
            "_vault_key",
            *["_vault_hashes"] * bool(table.errors),
            *["_is_bad"] * self.voids,
            *["_is_soft"] * self.yields,
        ]

    @property
    def added(self) -> list[str]:
        """The columns that join them on the way to the timeline."""
        return [self.naming.hashdiff, "_is_stored", *["_is_void"] * self.voids]

    @property
    def member_columns(self) -> list[str]:
        """What differs between the rows of a multi-active set."""
        return [self.naming.member_no, self.naming.record_source, *self.table.names("payload")]

    @property
    def hash_arguments(self) -> str:
        payload = self.table.payload
        ignored = [column.name for column in payload if column.ignored]
        first_names = {column.name: column.first_name for column in payload if column.first_name}
        options = {"ignored": ignored, "first_names": first_names}
        given = [f"{name}={jinja_literal(value)}" for name, value in options.items() if value]
        return ", ".join(["payload" if payload else "{}", *given])
