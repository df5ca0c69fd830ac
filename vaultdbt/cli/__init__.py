"""The command line. Each command imports what it needs when it runs, so that `--help` is instant."""

from typing import Any

import click

from vaultdbt.cli import diagnosing, drawing, extending, importing, operating, project, querying
from vaultdbt.problems import UserError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UserError as error:
            click.echo(str(error), err=True)
        except BrokenPipeError:
            raise
        except OSError as error:
            click.echo(f"{error.filename}: {error.strerror}." if error.filename else str(error), err=True)
        raise SystemExit(1)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="vaultdbt")
def main() -> None:
    """Describe a Data Vault in YAML; get the dbt project that loads it on Databricks and DuckDB."""


for _module in (project, importing, drawing, querying, operating, diagnosing, extending):
    for _command in _module.COMMANDS:
        main.add_command(_command)
