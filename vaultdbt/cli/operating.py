"""Commands that work on a warehouse. Each calls a bundled macro, which a job can also run by itself."""

from datetime import datetime
from typing import TYPE_CHECKING, Any

import click

from vaultdbt.cli.options import folder_argument, json_option, project_option, with_target
from vaultdbt.cli.output import print_json, print_table, printable
from vaultdbt.problems import UserError, did_you_mean

if TYPE_CHECKING:
    from vaultdbt.warehouse.dbt_session import Target

feed_argument = click.argument("feed", metavar="SOURCE.TABLE")
yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask.")


def _show(records: list[dict[str, Any]], nothing: str, as_json: bool = False) -> None:
    shown = [name for name in (records[0] if records else ()) if any(r[name] is not None for r in records)]
    if as_json:
        print_json(records)
    elif records:
        print_table(
            [n.replace("_", " ") for n in shown], [["" if r[n] is None else r[n] for n in shown] for r in records]
        )
    else:
        click.echo(nothing)


@click.command()
@folder_argument
@json_option
@with_target
def status(target: Target, as_json: bool) -> None:
    """Show how far each table has read each feed."""
    from vaultdbt.warehouse.status import read_status

    records = read_status(target)
    _show(
        records if as_json else [record | {"problem": None} for record in records], "The model has no feeds.", as_json
    )
    for problem in dict.fromkeys(record["problem"] for record in records if record["problem"] and not as_json):
        click.echo(f"\n{printable(problem)}")


@click.command()
@folder_argument
@json_option
@with_target
def audit(target: Target, as_json: bool) -> None:
    """Reconcile each source with the vault, in full."""
    findings = target.operation("vault_audit")
    _show(findings, "The vault agrees with its sources.", as_json)
    if any(finding["fails"] for finding in findings):
        raise UserError("The vault does not agree with its sources.")


def _check_feed(target: Target, feed: str, **dates: str | None) -> None:
    from vaultdbt.resolve import load_vault

    for option, date in dates.items():
        try:
            datetime.fromisoformat(date or "2026-03-02")
        except ValueError:
            raise UserError(f"--{option} must be like 2026-03-02 or '2026-03-02 14:30', not '{date}'.") from None
    feeds = [table.subject for table in load_vault(target.folder).tables.values() if table.kind == "stage"]
    if feed not in feeds:
        raise UserError(f"The model has no source table '{feed}'.{did_you_mean(feed, feeds)}")


@click.command()
@feed_argument
@click.option("--from", "since", required=True, metavar="DATE", help="The first load date to undo. UTC unless it says.")
@click.option("--until", metavar="DATE", help="The last one. A date stands for its whole day.")
@click.option("--record-source", "sources", multiple=True, help="Undo rows with this record source only.")
@yes_option
@project_option
@with_target
def rewind(target: Target, feed: str, since: str, until: str | None, sources: tuple[str, ...], yes: bool) -> None:
    """Undo a table's deliveries from a date on."""
    _check_feed(target, feed, **{"from": since, "until": until})
    nothing = f"Nothing was loaded from {feed}."
    arguments = {"feed": feed, "since": since, "until": until, "record_sources": sources}
    if not yes:
        _show(target.operation("vault_rewind", **arguments), nothing)
        click.confirm("Remove these rows? They are kept in vault_withdrawn_rows.", abort=True)
    _show(target.operation("vault_rewind", **arguments, confirm=True), nothing)
    click.echo(
        f"The next `dbt run` loads what {feed} then holds from {since} on, so remove or mend the bad rows first."
    )


@click.command()
@feed_argument
@click.option("--from", "since", metavar="DATE", help="The first load date. Default: all that the source holds.")
@yes_option
@project_option
@with_target
def backfill(target: Target, feed: str, since: str | None, yes: bool) -> None:
    """Apply today's model to deliveries that are loaded already, and load the vault."""
    _check_feed(target, feed, **{"from": since})
    nothing = f"No table holds columns of {feed} yet."
    if not yes:
        _show(target.operation("vault_backfill", feed=feed, since=since), nothing)
        click.confirm("Replace the rows that differ? They are kept in vault_withdrawn_rows.", abort=True)
    _show(target.operation("vault_backfill", feed=feed, since=since, confirm=True), nothing)
    target.invoke(["run", "--select", "tag:vault"], quiet=False)


@click.command()
@click.argument("hub")
@click.argument("key", nargs=-1, required=True)
@yes_option
@project_option
@with_target
def erase(target: Target, hub: str, key: tuple[str, ...], yes: bool) -> None:
    """Remove one key's personal data, for good. KEY has a value for each key column."""
    if not yes:
        click.confirm(f"Erase the personal data of {hub} {', '.join(key)}? This cannot be undone.", abort=True)
    _show(target.operation("vault_erase", hub=hub, key=key), "No table holds its data yet.")
    click.echo("The source keeps its rows. On Databricks, VACUUM these tables.")


@click.command()
@folder_argument
@with_target
def rehash(target: Target) -> None:
    """Redo stored hashes, after `generate --rehash`."""
    _show(target.operation("vault_rehash"), "No table waits to be rehashed.")


COMMANDS = [status, audit, rewind, backfill, erase, rehash]
