"""Commands for going beyond one generated project: its templates, and other projects that read it."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from vaultdbt.cli.options import folder_argument, project_option, with_target
from vaultdbt.cli.output import print_table
from vaultdbt.problems import UserError

if TYPE_CHECKING:
    from vaultdbt.warehouse.dbt_session import Target


@click.command()
@click.argument("name", required=False)
@click.option("--eject", "ejects", is_flag=True, help="Copy the template into the project, where it then wins.")
@project_option
def templates(name: str | None, ejects: bool, folder: Path) -> None:
    """List the templates, or show what template NAME is given."""
    from vaultdbt.dbt_project import read_dbt_project
    from vaultdbt.render import overrides
    from vaultdbt.render.environment import OVERRIDES_FOLDER

    if name is None and ejects:
        raise UserError("Say which template to eject. `vaultdbt templates` lists them.")
    if name is None:
        ejected = {path.name for path in (folder / OVERRIDES_FOLDER).glob("*")}
        rows = [
            (n, f.__name__ if (f := overrides.family_of(n)) else "", "yes" if n in ejected else "")
            for n in overrides.template_names()
        ]
        print_table(["template", "renders", "overridden"], rows)
    elif ejects:
        click.echo(f"Wrote {overrides.eject(overrides.find_template(name), read_dbt_project(folder).folder)}.")
    else:
        family = overrides.family_of(overrides.find_template(name))
        click.echo(overrides.describe_context(family) if family else "This template does not render a table.")


@click.command()
@folder_argument
@click.option("--output", "-o", type=click.Path(dir_okay=False, path_type=Path), help="Default: print it.")
@click.option("--name", default="vault", show_default=True, help="The source's name in the other project.")
@with_target
def export(target: Target, output: Path | None, name: str) -> None:
    """Write the vault's public tables as a dbt sources file, for another project."""
    from vaultdbt.render.environment import Templates
    from vaultdbt.render.sources import exported_sources
    from vaultdbt.resolve import load_vault
    from vaultdbt.resolve.names import is_plain
    from vaultdbt.write.generated import write_whole

    if not is_plain(name):
        raise UserError(f"--name must be letters, digits and underscores, not '{name}'.")
    vault = load_vault(target.folder)
    manifest, _ = target.invoke(["parse", "--no-write-json"])
    nodes = {node.name: node for node in manifest.nodes.values() if node.resource_type == "model"}
    if not vault.public <= nodes.keys():
        raise UserError("The generated files are out of date. Run `vaultdbt generate`.")
    places = {n: (nodes[n].database, nodes[n].schema, nodes[n].alias) for n in vault.tables if n in vault.public}
    text = Templates(vault, target.folder).render("sources.yml.j2", sources=exported_sources(vault, name, places))
    if output:
        write_whole(output, text)
    else:
        click.echo(text, nl=False)


COMMANDS = [templates, export]
