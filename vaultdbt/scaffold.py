"""`vaultdbt init`: the files that are written once, and are the user's from then on."""

from pathlib import Path

from vaultdbt.bundled_files import PROJECT_TEMPLATE
from vaultdbt.dbt_project import read_dbt_project
from vaultdbt.model.json_schema import SCHEMA_FILE, schema_text
from vaultdbt.problems import UserError
from vaultdbt.resolve.names import slug


def scaffold(folder: Path, example: str | None = None, existing: bool = False) -> list[Path]:
    """Returns the files written. It never replaces one."""
    if existing:
        read_dbt_project(folder)
    elif folder.is_file() or (folder.is_dir() and any(path.name != ".git" for path in folder.iterdir())):
        is_dbt_project = (folder / "dbt_project.yml").exists()
        advice = " To add a vault to this dbt project, use --existing." if is_dbt_project else ""
        raise UserError(f"{folder} is not empty.{advice}")
    files = {Path(SCHEMA_FILE): schema_text()}
    for path, text in _template("base").items():
        is_model = path.parts[0] == "vault"
        if not example if is_model else not existing:
            # Packaging tools would obey a .gitignore inside the template.
            files[path.with_name(".gitignore") if path.name == "gitignore" else path] = text
    files |= _template(f"examples/{example}") if example else {}
    if taken := [str(path) for path in files if (folder / path).exists()]:
        raise UserError(f"{folder} already has {', '.join(taken)}. Nothing was written.")
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text.replace("PROJECT_NAME", _project_name(folder)), "utf-8", newline="\n")
    return list(files)


def _template(name: str) -> dict[Path, str]:
    root = PROJECT_TEMPLATE / name
    return {path.relative_to(root): path.read_text("utf-8") for path in sorted(root.rglob("*")) if path.is_file()}


def _project_name(folder: Path) -> str:
    """A project's name is a variable in every model's Jinja, so it must not hide one of dbt's or ours."""
    name = slug(folder.resolve().name)
    return name if name.endswith("_vault") and name[0].isalpha() else f"{name.lstrip('0123456789_') or 'my'}_vault"
