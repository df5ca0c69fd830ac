"""Arguments and options that several commands share."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

FOLDER = click.Path(file_okay=False, path_type=Path)
FILE = click.Path(dir_okay=False, path_type=Path)
folder_argument = click.argument("folder", metavar="[DIR]", type=FOLDER, default=".")
project_option = click.option("--project-dir", "folder", type=FOLDER, default=".", help="The project. Default: here.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def with_target(command: Callable[..., None]) -> Callable[..., None]:
    """Turns `folder`, --target and --vars into one `target` argument."""

    @click.option("--target", "-t", "target_name", help="The dbt target. Default: the profile's.")
    @click.option("--vars", "variables", help="dbt vars, as YAML.")
    @wraps(command)
    def run(folder: Path, target_name: str | None, variables: str | None, **arguments: Any) -> None:
        from vaultdbt.warehouse.dbt_session import Target

        command(target=Target(folder, target_name, variables), **arguments)

    return run
