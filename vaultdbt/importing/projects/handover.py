"""Takes the replaced models out of dbt's sight, as the generated ones get their names. Nothing is deleted."""

import re
from pathlib import Path
from typing import Any

import yaml

from vaultdbt.importing.projects import definitions as old
from vaultdbt.importing.projects.project import OldProject
from vaultdbt.importing.proposal import Proposal, some_of
from vaultdbt.importing.readers.dbt_folder import read_yaml, sections
from vaultdbt.importing.readers.dbt_sources import tests_of
from vaultdbt.importing.readers.text_file import read_text
from vaultdbt.importing.yaml_text import inline

_IGNORE_FILE = ".dbtignore"
_KEY_TESTS = ("unique", "not_null", "relationships", "unique_combination_of_columns")


def hand_over(project: OldProject, tables: set[str], stages: set[str], folder: Path, proposal: Proposal) -> None:
    """`tables` are the models that the vault replaces, and `stages` those that it no longer needs."""
    root, notes = project.folder.root, proposal.notes
    replaced = tables | _unused(project, tables, stages | project.defined(old.OldCalendar).keys())
    staying = [
        name
        for name, model in project.models.items()
        if model.definition and name not in replaced | project.refused.keys()
    ]
    if staying:
        notes.append(f"These stay as they are, and still need {project.package.title}: {some_of(staying, 12)}.")
    _report_tests(project, sorted(replaced), notes)
    if root.resolve() != folder.resolve():
        origins = (stage.origin for name, stage in project.defined(old.OldStage).items() if name in stages)
        needed = {f"ref('{origin[0]}')" for origin in origins if not origin[1:]}
        needed |= set(re.findall(r"\{\{ ((?!vault_).*?) \}\}", inline(proposal.additions)))
        if needed:
            notes.append(f"The model needs these of the old project, so copy them here: {', '.join(sorted(needed))}.")
        notes.append(
            f"{root} was not changed. Stop its runs before the first run here, and give both the same schemas."
        )
        return
    ignored = [project.models[name].path for name in sorted(replaced)]
    for path in dict.fromkeys(path for path, entry in project.folder.listed("models") if entry.get("name") in replaced):
        content = read_yaml(path)
        if content.keys() <= {"version", "models"} and all(
            entry.get("name") in replaced for entry in sections(content, "models")
        ):
            ignored.append(path)
        elif text := _commented_out(read_text(path), replaced):
            proposal.other_files[path.relative_to(root).as_posix()] = text
        else:
            notes.append(f"{path}: remove its entries for the replaced models, or dbt finds two for each.")
    text = read_text(root / _IGNORE_FILE) if (root / _IGNORE_FILE).is_file() else ""
    lines = ["/" + re.sub(r"[\[\]*?\\]", r"\\\g<0>", path.relative_to(root).as_posix()) for path in ignored]
    if lines := [line for line in lines if line not in text.splitlines()]:
        heading = "# Replaced by the model in vault/. Delete these files once it runs."
        proposal.other_files[_IGNORE_FILE] = "\n".join([*text.splitlines(), heading, *lines, ""])


def _unused(project: OldProject, tables: set[str], helpers: set[str]) -> set[str]:
    """Those of the stages and calendars that no other SQL of the project names."""
    others = [read_text(path) for path in project.folder.files(".sql") if path.stem not in tables | helpers]
    while named := {word for text in others for word in re.findall(r"\w+", text)} & helpers:
        helpers, others = helpers - named, [project.models[name].text for name in named]
    return helpers


def _report_tests(project: OldProject, replaced: list[str], notes: list[str]) -> None:
    for name in replaced:
        properties = project.models[name].properties
        tests = {test for holder in (properties, *sections(properties, "columns")) for test, _ in tests_of(holder)}
        # Each vault table gets a test of its keys, and a stage gets none.
        tests -= set() if isinstance(project.models[name].definition, old.OldStage) else set(_KEY_TESTS)
        if tests:
            notes.append(f"{name}: its tests are not carried over: {', '.join(sorted(tests))}.")


def _commented_out(text: str, replaced: set[str]) -> str | None:
    """The file with the entries of these models as comments. None if they share lines with something else."""
    root: Any = yaml.compose(text, yaml.SafeLoader)
    key, models = next(pair for pair in root.value if pair[0].value == "models")
    if models.flow_style:
        return None
    lines = text.split("\n")
    gone = [entry for entry in models.value if any(k.value == "name" and v.value in replaced for k, v in entry.value)]
    numbers = [key.start_mark.line] if len(gone) == len(models.value) else []
    for entry in gone:
        start, end = entry.start_mark.line, entry.end_mark
        start -= not lines[start].lstrip().startswith("-")
        # A block ends where the next thing begins, and `{...}` with its own last character.
        numbers += range(start, end.line + bool(lines[end.line][: end.column].strip(" -")))
    changed = "\n".join(
        f"# {line}" if number in numbers and line.strip() else line for number, line in enumerate(lines)
    )
    try:
        yaml.compose(changed, yaml.SafeLoader)
    except yaml.YAMLError:  # an anchor in them is used elsewhere
        return None
    return changed
