"""Brings what lock format 1 wrote up to date. A merge can mix formats, so each table is judged by what it holds."""

from dataclasses import replace
from datetime import datetime

from vaultdbt.changes.lock import Lock, LockedTable, moment_text
from vaultdbt.checksum import digest
from vaultdbt.resolve.tables import Pit, SnapshotTable, Table, Vault


def migrated(lock: Lock, vault: Vault) -> Lock:
    by_former_name = {table.renamed_from: table for table in vault.tables.values()}
    tables = {
        name: _migrated(locked, lock, vault.tables.get(name) or by_former_name.get(name))
        for name, locked in lock.tables.items()
    }
    return Lock(lock.recipe, tables)


def _migrated(locked: LockedTable, lock: Lock, table: Table | None) -> LockedTable:
    if not locked.definition:
        return replace(locked, recipe=locked.recipe or digest(lock.recipe))
    if isinstance(locked.definition, str) and isinstance(table, SnapshotTable) and _fits_format_1(table):
        # A digest cannot be read, only matched. One that matches nothing stays, and so differs from any words.
        for end in (table.calendar.end, None):
            if locked.definition == _definition_digest(table, end):
                return replace(locked, definition=table.definition, end=moment_text(end))
    return locked


def _fits_format_1(table: SnapshotTable) -> bool:
    return not (table.calendar.at or (isinstance(table, Pit) and table.mandatory))


def _definition_digest(table: SnapshotTable, end: datetime | None) -> str:
    every, start, keep = table.calendar.every, table.calendar.start, table.calendar.keep
    calendar = {"every": every, "start": moment_text(start), "end": moment_text(end), "keep": keep}
    return digest([table.names(), table.reads, calendar])
