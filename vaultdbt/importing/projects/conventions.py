"""The project-wide settings under which every table and column keeps its name and its place."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from vaultdbt.importing.projects import definitions as old
from vaultdbt.importing.projects.project import OldModel, OldProject
from vaultdbt.importing.proposal import without_empty
from vaultdbt.importing.readers.dbt_jinja import NotKnown
from vaultdbt.importing.yaml_text import Block
from vaultdbt.model import spec
from vaultdbt.model.settings import Hashing, Naming, Settings
from vaultdbt.problems import Problems
from vaultdbt.resolve.names import Namer, is_plain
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
    *("schema", "database", "catalog", "alias", "tags", "meta", "grants", "docs", "databricks_compute"),
    *("databricks_tags", "partition_by", "liquid_clustered_by", "auto_liquid_cluster", "zorder", "tblproperties"),
    "location_root",
)
# These say how the package's SQL is written to a table, which vaultdbt's materialization now decides.
_REPLACED_CONFIG = (
    *("materialized", "enabled", "incremental_strategy", "unique_key", "on_schema_change", "full_refresh"),
    *("persist_docs", "is_auto_end_dating", "apply_source_filter", "incremental_apply_config_changes", "file_format"),
)
_NAMER = Namer(Naming(), Problems())


class Conventions:
    def __init__(
        self, project: OldProject, kinds: dict[str, str], earlier: spec.Model | None, notes: list[str]
    ) -> None:
        """`kinds` has the kind of each model to carry over. What an `earlier` import has settled stays."""
        self.project, self.kinds, self.notes = project, kinds, notes
        tables = [table for name, table in project.defined(old.OldTable).items() if name in kinds]
        snapshots = [
            one for name, one in (project.defined(old.OldPit) | project.defined(old.OldBridge)).items() if name in kinds
        ]
        self.names: dict[str, str] = {}  # each model's name in the vault's model
        settled = _settled_names(earlier) if earlier else {}
        self.naming = {kind: self._pattern(kind, settled.get(kind)) for kind in _AFFIXES if kind in kinds.values()}
        self.naming |= {
            "load_date": _commonest(table.load_date for table in tables),
            "record_source": _commonest(table.record_source for table in tables),
            "snapshot_date": _commonest(one.snapshot_date for one in snapshots),
        }
        # Letter case makes no other name.
        self.naming |= {role: role for role, name in self.naming.items() if name.lower() in (role, "")}
        stored = {name.lower() for table in tables for name in table.payload + table.extra + table.keys}
        self.naming |= {role: f"vault_{role}" for role in ("is_deleted", "member_no") if role in stored}
        self.naming |= settled
        self.schemas: dict[str, str | None] = {
            "stage": self._schema(project.defined(old.OldStage)),
            "raw": self._schema(table.name for table in tables),
            "business": self._schema(one.name for one in snapshots),
        }
        if earlier:
            self.schemas = dict.fromkeys(self.schemas) | {str(k): v for k, v in earlier.settings.schemas.items()}
        self.left_out: dict[str, list[str]] = {}  # dbt config: the models that have it

    def _pattern(self, kind: str, settled: str | None) -> str:
        """The one that all of a kind follow. Hubs, links and references must keep different names under it."""
        models = [name for name, own in self.kinds.items() if own == kind]
        taken = set(self.names.values()) if kind in ("link", "reference") else set()
        for pattern in [settled] if settled else [*_AFFIXES[kind], "{name}"]:
            names = {model: _name_under(pattern, model.lower(), taken) for model in models}
            if all(names.values()):
                break
        self.names |= without_empty(names)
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
        return Block(without_empty(given))

    def common(self, model: OldModel, layer: str) -> dict[str, Any]:
        """What a table of any kind takes from its model."""
        config = {name: value for name, value in model.config.items() if value not in (None, [], {})}
        if self.schemas[layer] and "schema" not in config:
            raise NotKnown(f"it lies in the target's schema, and the model has {self.schemas[layer]} for its kind")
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


def _settled_names(model: spec.Model) -> dict[str, str]:
    roles = ["hub", "satellite", "load_date", "record_source", "is_deleted", "member_no"]
    roles += [kind for kind in ("link", "reference", "pit", "bridge") if getattr(model, f"{kind}s")]
    roles += ["snapshot_date"] if model.pits or model.bridges else []
    return {role: getattr(model.settings.naming, role) for role in roles}


def _name_under(pattern: str, table: str, taken: set[str]) -> str | None:
    """A name for which the pattern gives this table. A prefix is never doubled, so the whole name may do too."""
    before, _, after = pattern.partition("{name}")
    fitting = (name for name in (table.removeprefix(before).removesuffix(after), table) if is_plain(name))
    return next((name for name in fitting if name not in taken and _NAMER.table(pattern, name=name) == table), None)


def _commonest(names: Iterable[str]) -> str:
    listed = list(names)
    found = Counter(name.lower() for name in listed).most_common(1)
    return next(name for name in listed if name.lower() == found[0][0]) if found else ""
