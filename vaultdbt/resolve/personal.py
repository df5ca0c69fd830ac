"""Which columns hold personal data. Erasures, masks and the map all follow this one rule."""

from dataclasses import replace

from vaultdbt.resolve.lineage import UNKNOWN, Field, Lineage, lineage_of, reachable, reversed_lineage
from vaultdbt.resolve.tables import CalendarDimension, Column, Loaded, Mart, Stage, Table, Vault


def personal_fields(vault: Vault, lineage: Lineage) -> set[Field]:
    """Marked columns, what they are made from, and all that is made from either."""
    marked = {field for table in vault.tables.values() for field in _marked(table)}
    personal, outputs = reachable(marked, lineage) - {UNKNOWN}, reversed_lineage(lineage)
    same_values = _same_values(vault, lineage)
    while (wider := reachable(reachable(personal, same_values), outputs)) != personal:
        personal = wider
    return personal


def with_inherited_marks(vault: Vault) -> dict[str, Table]:
    """The tables, with a mark on each payload column that is personal by that rule."""
    personal = personal_fields(vault, lineage_of(vault))

    def marked(table: Table, column: Column) -> Column:
        inherits = column.purpose == "payload" and not column.personal and Field(table.name, column.name) in personal
        return replace(column, personal=True, inherits_mark=True) if inherits else column

    return {
        name: replace(table, columns=tuple(marked(table, column) for column in table.columns))
        for name, table in vault.tables.items()
    }


def _same_values(vault: Vault, lineage: Lineage) -> Lineage:
    """A column that is personal in one feed is personal in all that fill it."""
    copies = [
        Field(table.name, name)
        for table in vault.tables.values()
        if isinstance(table, Loaded | Stage)
        for name in (table.names("key", "payload") if isinstance(table, Loaded) else [p.name for p in table.parts])
    ]
    return {field: lineage[field] for field in copies}


def _marked(table: Table) -> list[Field]:
    """Where the user put a mark. Other columns only inherit one, as a whole row's JSON does."""
    if isinstance(table, Mart | CalendarDimension):
        names = [derived.name for derived in table.derived]
    else:
        names = table.names("key", "payload") if isinstance(table, Stage | Loaded) else []
    return [Field(table.name, c.name) for c in table.columns if c.personal and not c.inherits_mark and c.name in names]
