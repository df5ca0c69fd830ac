"""Reads vault tables with SQL that both engines accept, and gives their values as text."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from sqlglot import exp

from vaultdbt.problems import UserError
from vaultdbt.resolve.tables import Table
from vaultdbt.warehouse.dbt_session import Warehouse
from vaultdbt.warehouse.macro_context import MacroContext
from vaultdbt.warehouse.query import with_hex

Row = dict[str, Any]
_LONGEST_VALUE = 200
_QUERIES = Path(__file__).parent / "queries"


class Reader:
    def __init__(self, warehouse: Warehouse) -> None:
        self._warehouse, self._relations = warehouse, warehouse.relations
        self.macros = MacroContext(warehouse)

    def select(self, table: Table, columns: Sequence[str], rest: str = "") -> list[Row]:
        """`columns` are names; none means all."""
        return self.rows(
            f"select {', '.join(map(self.name, columns)) or '*'} from {self.relation(table)} {rest}", columns
        )

    def rows(self, sql: str, names: Sequence[str] = ()) -> list[Row]:
        """`names` replace the headings, which a warehouse may spell in another letter case."""
        headings, rows = self._warehouse.query(sql)
        return [dict(zip(names or headings, row, strict=True)) for row in rows]

    def query(self, file: str, **values: Any) -> list[tuple[Any, ...]]:
        """Runs one of `queries/`, which use the project's macros. One that renders as nothing has no rows."""
        sql = self.macros.render((_QUERIES / f"{file}.sql").read_text(encoding="utf-8"), **values).strip()
        return self._warehouse.query(sql)[1] if sql else []

    def relation(self, table: Table) -> str:
        if table.name not in self._relations:
            raise UserError("dbt does not know it. Run `vaultdbt generate`.")
        return self._relations[table.name]

    def name(self, column: str) -> str:
        return exp.to_identifier(column, quoted=True).sql(self._warehouse.dialect)

    def literal(self, value: str | bytes | bytearray) -> str:
        if isinstance(value, str):
            return exp.Literal.string(value).sql(self._warehouse.dialect)
        return f"unhex('{value.hex()}')"


def as_text(value: Any) -> str | None:
    if value is None:
        return None
    if isinstance(value, datetime) and value.tzinfo:
        value = value.astimezone(UTC).replace(tzinfo=None)
    text = str(value).lower() if isinstance(value, bool) else str(with_hex(value))
    return text if len(text) <= _LONGEST_VALUE else text[:_LONGEST_VALUE] + "…"
