"""Changes each key of the model in turn. Either `plan` reports it, or a full re-read leaves all stored tables as they are."""

import json
from copy import deepcopy
from dataclasses import dataclass, is_dataclass
from functools import cache
from pathlib import Path
from typing import get_args

import pytest

from integration_tests.harness.project import read_yaml
from integration_tests.test_cases import deliver
from vaultdbt.changes.lock import LOCK_FILE, lock_of, read_lock
from vaultdbt.changes.plan import plan
from vaultdbt.model.decode import keys_of
from vaultdbt.model.read import read_model
from vaultdbt.model.spec import Age, Freshness, Model
from vaultdbt.problems import ModelError, Problems
from vaultdbt.resolve import load_vault, resolve

FILE = read_yaml(Path(__file__).with_suffix(".yml").read_text("utf-8"))


@dataclass
class Edit:
    values: dict  # by path; the first is the one under test
    before: dict

    @property
    def path(self):
        return next(iter(self.values))


EDITS = [Edit({k: v for k, v in edit.items() if k != "before"}, edit.get("before", {})) for edit in FILE["edits"]]


def keys_under(hint):
    """Such as `hubs.constraints.rely`. A section that only holds other keys has no value of its own to change."""
    if not is_dataclass(hint):
        return {key for inner in get_args(hint) for key in keys_under(inner)}
    keys = {name: inner for name, (_, inner) in keys_of(hint).items()}
    own = {
        name for name, inner in keys.items() if not is_dataclass(inner) and inner not in (Freshness | None, Age | None)
    }
    return own | {f"{name}.{key}" for name, inner in keys.items() for key in keys_under(inner)}


def look_up(model, path):
    """The key that a path leads to, and what vaultdbt has read there."""
    names, value = [], model
    for part in path.split("."):
        if is_dataclass(value):
            names.append(part)
            value = getattr(value, keys_of(type(value))[part][0].name)
        else:
            value = value[int(part)] if isinstance(value, list) else (value or {}).get(part)
    return ".".join(names), value


def edited(model, *changes):
    model = deepcopy(model)
    for path, value in (pair for values in changes for pair in values.items()):
        *parents, last = (int(part) if part.isdigit() else part for part in path.split("."))
        section = model
        for part in parents:
            section = section[part] if isinstance(section, list) else section.setdefault(part, {})
        if value is None:
            del section[last]
        else:
            section[last] = deepcopy(value)
    return model


def write(folder, model):
    (folder / "vault").mkdir(exist_ok=True)
    (folder / "vault" / "model.yml").write_text(json.dumps(model, default=str))
    (folder / "shared.yml").write_text(json.dumps(FILE["shared"]))


class Planner:
    """Plans without rendering, which would take most of the time."""

    def __init__(self, folder, before):
        self.folder, self.base = folder, edited(FILE["model"], before)
        self.model, vault = self.read()
        (folder / LOCK_FILE).write_text(lock_of(vault).text())
        self.locks = read_lock(folder)
        assert not self.reports(), "plan reports a change where there is none"

    def read(self, *changes):
        write(self.folder, edited(self.base, *changes))
        problems = Problems()
        model = read_model(self.folder, problems)
        return model, resolve(model, problems)

    def reports(self, *changes):
        _, vault = self.read(*changes)
        return bool(plan(vault, self.locks, lock_of(vault)))


@pytest.fixture(scope="module")
def planner_of(tmp_path_factory):
    planner = cache(lambda before: Planner(tmp_path_factory.mktemp("plan"), json.loads(before)))
    return lambda edit: planner(json.dumps(edit.before, default=str))


def test_each_key_has_an_edit_that_changes_it(planner_of):
    changed = set()
    for edit in EDITS:
        planner = planner_of(edit)
        try:
            key, value = look_up(planner.read(edit.values)[0], edit.path)
        except ModelError as error:
            pytest.fail(f"{edit.values} gives no valid model: {error}", pytrace=False)
        assert value != look_up(planner.model, edit.path)[1], f"{edit.values} changes nothing"
        if len(edit.values) > 1:  # a needless second change could be all that plan reports
            with pytest.raises(ModelError):
                planner.read({edit.path: edit.values[edit.path]})
        changed.add(key)
    assert not sorted(keys_under(Model) - changed), "add an edit for each of these keys"


def batches_of(planner, edits):
    """As few as can be, since each costs a dbt run. Edits share one unless one would overwrite the other."""
    batches = []
    for edit in edits:
        for batch in batches:
            paths = [(f"{one}.", f"{other}.") for one in edit.values for values in batch for other in values]
            if not any(one.startswith(other) or other.startswith(one) for one, other in paths):
                batch.append(edit.values)
                break
        else:
            batches.append([edit.values])
    for batch in batches:
        assert not planner.reports(*batch), f"plan reports these together, and none alone: {batch}"
    return batches


def stored(project, passing):
    """The rows of each table in any of the project's schemas, with their columns' names. It adds to `passing`."""
    tables = load_vault(project.folder).tables.values()
    # These hold no history: the bookkeeping, and cached marts, also under the names of earlier edits.
    passing |= {table.name for table in tables if table.materialized == "vault_rebuilt"}
    found = project.sql(
        "select table_schema, table_name from information_schema.tables where table_type = 'BASE TABLE'"
        f" and starts_with(table_schema, '{project.schema}') and not starts_with(table_name, 'vault_')"
    )
    return {
        f"{schema.replace(project.schema, '<target>')}.{name}": sorted(
            (row for (row,) in project.sql(f"select stored from {schema}.{name} as stored")), key=repr
        )
        for schema, name in found
        if name not in passing
    }


def provided(project, model):
    """The model, once the project has its source tables and their rows."""
    model = project.define(deepcopy(model))
    deliver(project, FILE["rows"])
    return model


@pytest.mark.engines("duckdb")
@pytest.mark.slow
def test_an_edit_that_plan_does_not_report_changes_no_stored_row(planner_of, new_project):
    unreported, passing = {}, set()
    for edit in EDITS:
        if not planner_of(edit).reports(edit.values):
            unreported.setdefault(planner_of(edit), []).append(edit)
    for planner, edits in unreported.items():
        loaded = new_project()
        base = provided(loaded, planner.base)
        loaded.dbt("run")
        before = stored(loaded, passing)
        assert all(before.values()), "an empty table proves nothing"
        for batch in batches_of(planner, edits):
            # A re-read trusts stored hashes, so an edit that changes only new ones shows only in an empty warehouse.
            empty = new_project()
            starts = {"a re-read": (loaded, base), "a first load": (empty, provided(empty, planner.base))}
            for load, (project, model) in starts.items():
                write(project.folder, edited(model, *batch))
                project.cli("generate", str(project.folder))
                run, after = project.dbt("run", may_fail=True, vault_reread=True), stored(project, passing)
                changed = sorted(name for name in before | after if before.get(name) != after.get(name))
                suspects = "\n".join(["plan reports none of these edits:", *map(str, batch)])
                assert run.succeeded, f"{load} fails: {run.errors}\n{suspects}"
                assert not changed, f"{load} differs in {', '.join(changed)}, and {suspects}"
