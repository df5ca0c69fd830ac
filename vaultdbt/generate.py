"""The main job: read, check, plan, render, write."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from vaultdbt.changes.lock import LOCK_FILE, lock_of, read_lock
from vaultdbt.changes.plan import Change, mark_rehashes, note_former_names, plan
from vaultdbt.dbt_project import DbtProject, read_dbt_project
from vaultdbt.model.json_schema import SCHEMA_FILE, schema_text
from vaultdbt.problems import UserError, did_you_mean
from vaultdbt.render.project import SELECTORS, render_project
from vaultdbt.resolve import load_vault
from vaultdbt.write import generated


@dataclass
class Generation:
    """Everything that `generate` would do. Nothing is written until `write`."""

    project: DbtProject
    changes: list[Change]
    files: generated.Changes
    unstamped: dict[PurePosixPath, str]  # JSON files that differ; they have no room for a header

    @property
    def outdated(self) -> list[PurePosixPath]:
        return [*self.files.write, *self.files.remove, *self.unstamped]

    def write(self, overwrite: bool = False) -> None:
        if self.files.in_the_way and not overwrite:
            lines = [f"{path} {reason}." for path, reason in self.files.in_the_way.items()]
            advice = "Nothing was written. Move the change into the model or a template, or use --overwrite to lose it."
            raise UserError("\n".join([*lines, advice]))
        generated.apply(self.project, self.files)
        # The lock goes last, so an interrupted run plans the same changes again.
        for path, text in self.unstamped.items():
            generated.write_whole(self.project.folder / path, text)


def prepare(folder: Path, accepted: Collection[str] = (), rehash: bool = False) -> Generation:
    project, vault = read_dbt_project(folder), load_vault(folder)
    old, new = read_lock(folder), lock_of(vault)
    changes = plan(vault, old, new)
    _refuse_splits([change for change in changes if not (rehash and change.can_rehash)], accepted)
    mark_rehashes(vault, old, new, changes if rehash else [])
    note_former_names(vault, old, new)
    files = render_project(vault, project, new)
    if generated.is_users(folder / SELECTORS):  # a project has one such file; the tags work without it
        del files[SELECTORS]
    texts = {PurePosixPath(SCHEMA_FILE): schema_text(), PurePosixPath(LOCK_FILE): new.text()}
    unstamped = {path: text for path, text in texts.items() if generated.read_if_there(folder / path) != text}
    return Generation(project, changes, generated.compare(project, files), unstamped)


def _refuse_splits(changes: list[Change], accepted: Collection[str]) -> None:
    splits = [change for change in changes if change.effect == "splits_history"]
    tables = list(dict.fromkeys(change.table for change in splits))
    for name in accepted:
        if splits and name != "all" and name not in tables:
            raise UserError(f"--accept {name}: nothing in that table needs accepting.{did_you_mean(name, tables)}")
    if refused := [change for change in splits if change.table not in accepted and "all" not in accepted]:
        options = " ".join(f"--accept {name}" for name in tables) if len(tables) <= 4 else "--accept all"
        advice = f"Nothing was written. If no warehouse holds this history, or you mean it: vaultdbt generate {options}"
        raise UserError("\n".join([*map(str, refused), advice]))
