"""The vault's tables, columns and declared keys as DBML."""

from collections.abc import Iterable

from vaultdbt.map.graph import COLOURS
from vaultdbt.resolve.tables import Column, Table, Vault

_INDEX_SETTINGS = {"primary_key": "pk", "unique": "unique"}
_ESCAPES = str.maketrans({"\\": "\\\\", "\n": "\\n", "\r": "\\r"})


def dbml(vault: Vault) -> str:
    # DBML has no table without columns, which is what a query is if the model lists none.
    tables = [table for table in vault.tables.values() if table.layer != "stage" and table.columns]
    references = [
        f"Ref {_name(key.name)}: {_name(table.name)}.{_names(key.columns)}"
        f" > {_name(key.parent)}.{_names(key.parent_columns)}\n"
        for table in tables
        for key in table.constraints
        if key.parent
    ]
    return "\n".join([*map(_table, tables), "".join(references)])


def _table(table: Table) -> str:
    colour = f" [headercolor: {COLOURS[table.kind][1]}]" if table.kind in COLOURS else ""
    lines = [_column(column) for column in table.columns]
    if keys := [key for key in table.constraints if key.type in _INDEX_SETTINGS]:
        indexes = (f"  {_names(key.columns)} [{_INDEX_SETTINGS[key.type]}, name: {_text(key.name)}]" for key in keys)
        lines += ["indexes {", *indexes, "}"]
    if table.description:
        lines.append(f"Note: {_text(table.description)}")
    return f"Table {_name(table.name)}{colour} {{\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def _column(column: Column) -> str:
    note = " ".join(filter(None, [column.description, "Personal data." if column.personal else ""]))
    settings = ["not null"] if column.required else []
    if note:
        settings.append(f"note: {_text(note)}")
    return f"{_name(column.name)} {_name(column.type)}" + (f" [{', '.join(settings)}]" if settings else "")


def _names(names: Iterable[str]) -> str:
    return f"({', '.join(map(_name, names))})"


def _name(name: str) -> str:
    return _text(name, '"')


def _text(text: str, quote: str = "'") -> str:
    return quote + text.translate(_ESCAPES).replace(quote, "\\" + quote) + quote
