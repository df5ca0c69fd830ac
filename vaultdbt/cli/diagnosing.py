"""The command that checks a target."""

from typing import TYPE_CHECKING

import click

from vaultdbt.cli.options import folder_argument, json_option, with_target
from vaultdbt.cli.output import counted, print_json, printable

if TYPE_CHECKING:
    from vaultdbt.warehouse.dbt_session import Target


@click.command()
@folder_argument
@click.option("--trial", is_flag=True, help="Also prove loads there, in a scratch schema that is dropped again.")
@json_option
@with_target
def doctor(target: Target, trial: bool, as_json: bool) -> None:
    """Check the connection, rights, sources and masks of a target."""
    from dataclasses import asdict

    from vaultdbt.doctor import examine

    findings = []
    for finding in examine(target, trial):
        findings.append(finding)
        if not as_json:  # each at once, since a warehouse can be slow
            click.echo(f"{finding.level:8} {finding.check:11} {printable(finding.message)}")
        if finding.remedy and not as_json:
            click.echo(f"{'':21}{printable(finding.remedy)}")
    failures, warnings = (sum(finding.level == level for finding in findings) for level in ("failure", "warning"))
    if as_json:
        print_json({"healthy": not failures, "findings": list(map(asdict, findings))})
    else:
        click.echo(f"\n{counted(failures, 'failure')}, {counted(warnings, 'warning')}.")
    if failures:
        raise SystemExit(1)


COMMANDS: list[click.Command] = [doctor]
