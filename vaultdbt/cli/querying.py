"""The command that runs SQL, and its prompt."""

import cmd
import logging
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from vaultdbt.cli.options import FILE, project_option, with_target
from vaultdbt.cli.output import counted, print_table
from vaultdbt.problems import UserError

if TYPE_CHECKING:
    from vaultdbt.warehouse.dbt_session import Target, Warehouse


@click.command()
@click.argument("sql", required=False)
@click.option("--file", "-f", type=FILE, help="Run the statements in this file.")
@click.option("--limit", type=click.IntRange(0), default=1000, show_default=True, help="Rows to show; 0 shows all.")
@project_option
@with_target
def query(target: Target, sql: str | None, file: Path | None, limit: int) -> None:
    """Run SQL on the target, with bare table names. Without SQL, open a prompt."""
    if file and sql is not None:
        raise click.UsageError("Give either SQL or --file, not both.")
    try:
        if file:
            sql = file.read_text(encoding="utf-8-sig")
        elif sql is None and not sys.stdin.isatty():
            sql = sys.stdin.read()
    except UnicodeDecodeError as error:
        raise UserError(f"{file or 'The input'} is not UTF-8 text: see byte {error.start}.") from None
    logging.getLogger("sqlglot").setLevel(logging.ERROR)  # it warns of syntax that only the warehouse must know
    with target.connect() as warehouse:
        if sql is None:
            _Prompt(warehouse, limit).run()
        elif not _run_script(warehouse, sql, limit, file):
            raise UserError(f"{file or 'The input'} holds no SQL statement.")


def _run_script(warehouse: Warehouse, script: str, limit: int, file: Path | None = None) -> int:
    """Prints each statement's result, and returns how many there were."""
    from vaultdbt.warehouse.query import run, statements

    place, found = f"{file}: " if file else "", []
    try:
        found = statements(script, warehouse.dialect)
        for statement in found:
            place = f"{file or 'input'}:{statement.line}: " if file or len(found) > 1 else ""
            result = run(warehouse, statement.sql, limit or None)
            if statement is not found[0]:
                click.echo()
            if result.headings:
                print_table(result.headings, result.rows)
            if result.is_cut:
                click.echo(f"Stopped after {counted(limit, 'row')}. --limit 0 shows all.", err=True)
    except UserError as error:
        raise UserError(f"{place}{error}") from None
    return len(found)


class _Prompt(cmd.Cmd):
    """Cmd brings line editing and history."""

    def __init__(self, warehouse: Warehouse, limit: int) -> None:
        super().__init__()
        self.warehouse, self.limit = warehouse, limit
        self._keep("")

    def run(self) -> None:
        click.echo("End each statement with a semicolon. .tables lists the tables; .quit or Ctrl-D leaves.")
        while True:
            try:
                return self.cmdloop()
            except KeyboardInterrupt:
                click.echo()
            except UserError as error:
                click.echo(str(error), err=True)
            self._keep("")

    def onecmd(self, line: str) -> bool:
        from vaultdbt.warehouse.query import is_finished

        word = "" if self.pending else line.strip().rstrip(";")
        if line == "EOF" or word in (".quit", "quit", "exit"):
            return True
        script = f"{self.pending}{line}\n"
        if word == ".tables":
            click.echo("\n".join(sorted(self.warehouse.relations)))
        elif is_finished(script, self.warehouse.dialect):
            self._keep("")
            _run_script(self.warehouse, script, self.limit)
        else:
            self._keep(script)
        return False

    def _keep(self, pending: str) -> None:
        self.pending, self.prompt = pending, "  ...> " if pending else "vault> "


COMMANDS: list[click.Command] = [query]
