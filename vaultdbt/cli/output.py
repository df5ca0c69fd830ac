"""How results are shown."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import click


def print_json(value: Any) -> None:
    import json

    click.echo(json.dumps(value, indent=2, default=str))


def print_table(headings: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    cells = [[_text(value) for value in row] for row in rows]
    widths = [max(len(row[n]) for row in [headings, *cells]) for n in range(len(headings))]
    numeric = [any(type(row[n]) in (int, float, Decimal) for row in rows) for n in range(len(headings))]
    for row in [headings, ["-" * width for width in widths], *cells]:
        padded = (c.rjust(w) if right else c.ljust(w) for c, w, right in zip(row, widths, numeric, strict=True))
        click.echo("  ".join(padded).rstrip())


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _text(value: Any) -> str:
    if isinstance(value, bytes | bytearray):
        return value.hex()
    return printable("NULL" if value is None else str(value).lower() if isinstance(value, bool) else str(value))


def printable(text: str) -> str:
    """Data must not move the cursor or recolour the terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
