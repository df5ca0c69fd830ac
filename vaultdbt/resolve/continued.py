"""Checks of what a table may have for continuing another loader's: hashes of chosen columns, and a conversion."""

from vaultdbt.resolve.context import Context
from vaultdbt.resolve.mappings import MappingDraft
from vaultdbt.resolve.tables import Input, Loaded, VersionedTable


def chosen_inputs(context: Context, written: str, drafts: list[MappingDraft]) -> list[list[Input]]:
    """Each mapping's `hashed`; nothing if none has one. Rows of different tables must be able to meet."""
    lists = [draft.hashed for draft in drafts]
    if len({len(inputs) for inputs in lists}) > 1:
        context.problems.add(written, f"each table that feeds '{written}' must list as many columns under 'hashed'.")
    return lists if any(lists) else []


def hashdiff_words(lists: list[list[Input]]) -> tuple[str, ...]:
    """A stored hashdiff of unstored columns cannot be worked out again, so an edit of these words needs a rehash."""
    words = (
        ", ".join(f"{' '.join((c.sql or c.source_name.lower()).split())} ({c.type})" for c in one) for one in lists
    )
    return tuple(f"hashdiff of {text}" for text in sorted(set(words)))


def check_continued_tables(context: Context) -> None:
    for table in (table for table in context.tables.values() if isinstance(table, Loaded)):
        written = context.written_at[table.name]
        if table.take_over:
            for name in table.take_over.columns.keys() - set(table.names()):
                context.problems.unknown(name, f"'take_over' of {table.name} names unknown column", table.names())
            if getattr(table.take_over, "deleted_when", None) and table.has_own_hash:
                context.problems.add(
                    written, "a satellite with 'hashed' keeps its hashdiffs, so it takes no 'deleted_when'."
                )
        if isinstance(table, VersionedTable) and table.has_own_hash:
            _check_own_hashdiff(context, table, written)


def _check_own_hashdiff(context: Context, table: VersionedTable, written: str) -> None:
    if table.multi_active or table.history == "deliveries":
        context.problems.add(
            written, f"'{written}' takes no 'hashed': its hashdiffs are worked out when it is taken over."
        )
    for mapping in table.mappings:
        hashed = [column.name for column in mapping.hashed]
        for column in (column for column in table.payload if column.name in mapping.values):
            if not column.ignored and mapping.values[column.name] not in hashed:
                message = f"column '{column.name}' of '{written}' must be under 'hashed' or 'ignore_changes'."
                context.problems.add(written, message)
        stage = context.tables[mapping.stage.name]
        unstored = {column.name for column in mapping.unstored_inputs(table)}
        if any(c.personal for c in (*table.payload, *(c for c in stage.columns if c.name in unstored))):
            context.problems.add(
                written,
                f"'{written}' has personal data, so an erasure must be able to redo its hashdiffs. Remove 'hashed', "
                "and run `vaultdbt generate --rehash` if it has been loaded.",
            )
