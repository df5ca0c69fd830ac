"""The command that draws the map."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from vaultdbt.cli.options import FILE, folder_argument, with_target

if TYPE_CHECKING:
    from vaultdbt.warehouse.dbt_session import Target


@click.command("map")
@folder_argument
@click.option("--output", "-o", type=FILE, help="The file to write. Default: map.html, or stdout for a text format.")
@click.option("--format", "form", type=click.Choice(["html", "mermaid", "dbml"]), default="html", show_default=True)
@click.option("--data", is_flag=True, help="Add row counts, sample rows and timelines, but no personal data.")
@click.option("--rows", type=click.IntRange(0, 100), default=5, show_default=True, help="Sample rows for each table.")
@click.option("--key", "keys", multiple=True, metavar="HUB=KEY", help="Whose timeline to show, as in customer=C-101.")
@with_target
def map_(target: Target, output: Path | None, form: str, data: bool, rows: int, keys: tuple[str, ...]) -> None:
    """Draw the vault, as one HTML page that works offline."""
    from vaultdbt.map.dbml import dbml
    from vaultdbt.map.extract import read_extract
    from vaultdbt.map.mermaid import mermaid
    from vaultdbt.map.page import page
    from vaultdbt.resolve import load_vault
    from vaultdbt.write.generated import write_whole

    if data and form != "html":
        raise click.UsageError(f"--data needs the HTML page: {form} has no place for rows.")
    if keys and not data:
        raise click.UsageError("--key needs --data.")
    vault, extract = load_vault(target.folder), None
    if data:
        extract = read_extract(vault, target, rows, keys)
        for failure in extract.failures:
            click.echo(failure, err=True)
    if form == "html":
        text, output = page(vault, target.folder, extract), output or Path("map.html")
    else:
        text = mermaid(vault) if form == "mermaid" else dbml(vault)
    if output:
        write_whole(output, text)
        click.echo(f"Wrote {output}. It holds rows from the warehouse." if data else f"Wrote {output}.")
    else:
        click.echo(text, nl=False)


COMMANDS: list[click.Command] = [map_]
