"""The dbt project around a model: its name, and where generated files go."""

from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from yaml import YAMLError, safe_load

from vaultdbt.problems import UserError

JOB_TRIGGER = PurePosixPath("resources/vault_trigger.yml")  # databricks.yml includes it


@dataclass(frozen=True)
class DbtProject:
    folder: Path
    name: str
    generated_models: PurePosixPath
    generated_macros: PurePosixPath


def read_dbt_project(folder: Path) -> DbtProject:
    path = folder / "dbt_project.yml"
    if not path.is_file():
        raise UserError(f"{path} does not exist. Run this in a project, or make one with `vaultdbt init`.")
    try:
        settings = safe_load(path.read_bytes())
        models, macros = settings.get("model-paths", ["models"])[0], settings.get("macro-paths", ["macros"])[0]
        return DbtProject(folder, settings["name"], PurePosixPath(models, "vault"), PurePosixPath(macros, "vaultdbt"))
    except (YAMLError, AttributeError, LookupError, TypeError) as error:
        raise UserError(f"{path} is not a dbt project file that names its project and paths: {error}") from None
