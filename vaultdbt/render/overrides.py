"""The templates that a project may replace, and what each one is given."""

import dataclasses
import re
from pathlib import Path

from vaultdbt.problems import UserError, did_you_mean
from vaultdbt.render.environment import BUILT_IN_TEMPLATES, OVERRIDES_FOLDER
from vaultdbt.resolve import tables

# What only the templates of version 0.1.0 have, whose models held the SQL of history.
_OUTDATED_NAMES = re.compile(r"(_changes|_endings|_feed|_judging|_parts|_sets|lineage)\.sql\.j2")
_OUTDATED_TEXT = re.compile(
    r"_parts\.sql\.j2|\bvault_(load|snapshots)\(|\bfacts\.items\("
    r"|versions\.timeline\(|'vault_ledger', tags=|vault_feeds\("
)


def refuse_outdated_overrides(project: Path, vault: tables.Vault) -> None:
    outdated = [
        f"{OVERRIDES_FOLDER}/{path.name}"
        for path in sorted((project / OVERRIDES_FOLDER).glob("*.j2"))
        if _OUTDATED_NAMES.fullmatch(path.name)
        or _OUTDATED_TEXT.search(path.read_text("utf-8"))
        or _lacks_mart_steps(path, vault)
    ]
    if outdated:
        raise UserError(
            f"{', '.join(outdated)}: ejected from an earlier vaultdbt, whose templates no longer work. Nothing was "
            "written. Move it away, eject the template again and repeat your edit there. To change how history is "
            "loaded, override a step in macros/vaultdbt/steps instead."
        )


def _lacks_mart_steps(path: Path, vault: tables.Vault) -> bool:
    """An earlier template of marts goes on working, as long as no mart needs what it cannot write."""
    if path.name != "mart.sql.j2" or "_marts.sql.j2" in path.read_text("utf-8"):
        return False
    marts = [table for table in vault.tables.values() if type(table) is tables.Mart]
    return any(
        mart.same_as
        or mart.preferred
        or mart.hops
        or mart.outriggers
        or mart.folds
        or mart.meetings
        or (mart.kind, mart.base.kind) == ("fact", "hub")
        for mart in marts
    )


def template_names() -> list[str]:
    return sorted(path.name for path in BUILT_IN_TEMPLATES.iterdir())


def family_of(name: str) -> type[tables.Table] | None:
    """The class of the `table` that a template renders."""
    classes = (value for value in vars(tables).values() if isinstance(value, type) and issubclass(value, tables.Table))
    found = next((family for family in classes if f"{getattr(family, 'template', '')}.sql.j2" == name), None)
    return tables.Table if name == "model.yml.j2" else found


def find_template(wish: str) -> str:
    names = template_names()
    if found := next((name for name in names if wish in (name, name.partition(".")[0])), None):
        return found
    raise UserError(f"There is no template '{wish}'.{did_you_mean(wish, (name.partition('.')[0] for name in names))}")


def eject(name: str, project: Path) -> Path:
    copy = project / OVERRIDES_FOLDER / name
    if copy.exists():
        raise UserError(f"{copy} exists already. Delete it to start again from the built-in template.")
    copy.parent.mkdir(exist_ok=True)
    copy.write_bytes((BUILT_IN_TEMPLATES / name).read_bytes())
    return copy


def describe_context(family: type) -> str:
    """The fields and properties of a family, and of every class that they lead to."""
    classes, lines = [family], []
    for current in classes:
        members = {field.name: field.type for field in dataclasses.fields(current)}
        for name in dir(current):
            if isinstance(member := getattr(current, name), property) and member.fget:
                members[name] = member.fget.__annotations__["return"]
        lines.append(f"\n{'table: ' if current is family else ''}{current.__name__}")
        for name, hint in members.items():
            text = re.sub(r"(\w+\.)+", "", hint.__name__ if isinstance(hint, type) else str(hint))
            lines.append(f"  {name}: {text}")
            named = (getattr(tables, word, None) for word in re.findall(r"\w+", text))
            classes += [c for c in named if isinstance(c, type) and dataclasses.is_dataclass(c) and c not in classes]
    return "\n".join(lines).strip()
