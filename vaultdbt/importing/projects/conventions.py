"""The project-wide settings under which every table and column keeps its name and its place."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from vaultdbt.importing.projects import definitions as old
from vaultdbt.importing.projects.project import OldModel, OldProject
from vaultdbt.importing.yaml_text import Block
from vaultdbt.model.settings import Hashing, Naming, Settings
from vaultdbt.resolve.names import is_plain
from vaultdbt.resolve.recipes import recipe_for

_AFFIXES = {
    "hub": ("hub_{name}", "h_{name}", "{name}_h", "{name}_hub"),
    "link": ("link_{name}", "lnk_{name}", "l_{name}", "{name}_l", "{name}_link"),
    "reference": ("ref_{name}", "{name}_rh"),
    "satellite": ("sat_{name}", "s_{name}", "{name}_s", "{name}_sat"),
    "pit": ("pit_{name}", "{name}_pit", "{name}_bp"),
    "bridge": ("bridge_{name}", "{name}_bridge"),
}
_CARRIED_CONFIG = (
    *(
        "schema",
        "database",
        "catalog",
        "alias",
        "tags",
        "meta",
        "grants",
        "docs",
        "databricks_compute",
        "databricks_tags",
    ),
    *("partition_by", "liquid_clustered_by", "auto_liquid_cluster", "zorder", "tblproperties", "location_root"),
)
# These say how the package's SQL is written to a table, which vaultdbt's materialization now decides.
_REPLACED_CONFIG = (
    *(
        "materialized",
        "enabled",
        "incremental_strategy",
        "unique_key",
        "on_schema_change",
        "full_refresh",
        "persist_docs",
    ),
    *("is_auto_end_dating", "apply_source_filter", "incremental_apply_config_changes", "file_format"),
)


class Conventions:
    def __init__(self, project: OldProject, kinds: dict[str, str], notes: list[str]) -> None:
        """`kinds` has the kind of each model that is to be carried over."""
        self.project, self.kinds, self.notes = project, kinds, notes
        tables = [table for name, table in project.defined(old.OldTable).items() if name in kinds]
        snapshots = [
            one for name, one in (project.defined(old.OldPit) | project.defined(old.OldBridge)).items() if name in kinds
        ]
        self.names: dict[str, str] = {}  # each model's name in the vault's model
        self.naming = {kind: self._pattern(kind) for kind in _AFFIXES if kind in kinds.values()}
        self.naming |= {
            "load_date": _commonest(table.load_date for table in tables),
            "record_source": _commonest(table.record_source for table in tables),
            "snapshot_date": _commonest(one.snapshot_date for one in snapshots),
        }
        # Letter case makes no other name.
        self.naming |= {role: role for role, name in self.naming.items() if name.lower() in (role, "")}
        stored = {name.lower() for table in tables for name in table.payload + table.extra + table.keys}
        self.naming |= {role: f"vault_{role}" for role in ("is_deleted", "member_no") if role in stored}
        self.schemas = {
            "stage": self._schema(project.defined(old.OldStage)),
            "raw": self._schema(table.name for table in tables),
            "business": self._schema(one.name for one in snapshots),
        }
        self.left_out: dict[str, list[str]] = {}  # dbt config: the models that have it

    def _pattern(self, kind: str) -> str:
        """The one that all of a kind follow. Hubs, links and references must keep different names under it."""
        models = {name: name.lower() for name, own in self.kinds.items() if own == kind}
        taken = {self.names[name] for name in self.names if kind in ("link", "reference")}
        for pattern in (*_AFFIXES[kind], "{name}"):
            before, _, after = pattern.partition("{name}")
            names = {model: table.removeprefix(before).removesuffix(after) for model, table in models.items()}
            # A prefix is never doubled, so a whole name can stand in for one that is taken.
            names = {model: models[model] if name in taken and before else name for model, name in names.items()}
            if all(
                models[m] == (n if before and n.startswith(before) else before + n + after)
                and is_plain(n)
                and n not in taken
                for m, n in names.items()
            ):
                break
        self.names |= names
        return pattern

    def _schema(self, names: Iterable[str]) -> str | None:
        schemas = [str(self.project.models[name].config.get("schema") or "") for name in names]
        return _commonest(schemas) if schemas and all(map(is_plain, schemas)) else None

    def settings(self, stages: Iterable[old.OldStage]) -> Block:
        """Less what is the default anyway."""
        settings = self.project.package.settings()
        recipe = recipe_for(Settings(hashing=Hashing(profile=settings["hashing"]["profile"])))
        settings["hashing"] = {k: v for k, v in settings["hashing"].items() if v != getattr(recipe, k, None)}
        settings["ghosts"] |= {} if any(stage.has_ghosts for stage in stages) else {"enabled": False}
        settings["naming"] = {k: v for k, v in self.naming.items() if v != getattr(Naming, k)}
        settings["schemas"] = self.schemas
        given = {name: {k: v for k, v in values.items() if v is not None} for name, values in settings.items()}
        return Block({name: values for name, values in given.items() if values})

    def common(self, model: OldModel, layer: str) -> dict[str, Any]:
        """What a table of any kind takes from its model."""
        config = {name: value for name, value in model.config.items() if value not in (None, [], {})}
        for name in config.keys() - {*_CARRIED_CONFIG, *_REPLACED_CONFIG}:
            self.left_out.setdefault(name, []).append(model.name)
        config = {
            name: config[name]
            for name in _CARRIED_CONFIG
            if name in config and (name, config[name]) != ("schema", self.schemas[layer])
        }
        entry = {"description": self.project.folder.description(model.properties.get("description")), "config": config}
        if model.name != model.name.lower():
            self.notes.append(f"{model.name}: its dbt model is now {model.name.lower()}. Spell it so in ref().")
        if isinstance(table := model.definition, old.OldTable):
            if model.config.get("materialized", "view") in ("view", "ephemeral"):
                self.notes.append(
                    f"{model.name}: it is no table today. Drop its view, and it is loaded from its source."
                )
            audit = {self.naming[role]: getattr(table, role) for role in ("load_date", "record_source")}
            if renamed := {name: own for name, own in audit.items() if name.lower() != own.lower()}:
                changes = " and ".join(f"{own} will be {name}" for name, own in renamed.items())
                self.notes.append(f"{model.name}: {changes}, as in the other tables.")
                entry["take_over"] = {"columns": renamed}
        return entry


def _commonest(names: Iterable[str]) -> str:
    listed = list(names)
    found = Counter(name.lower() for name in listed).most_common(1)
    return next(name for name in listed if name.lower() == found[0][0]) if found else ""
