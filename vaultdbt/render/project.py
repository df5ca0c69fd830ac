"""Every file that `generate` writes, as text."""

from dataclasses import asdict
from pathlib import PurePosixPath
from typing import Any

from vaultdbt.bundled_files import MACROS
from vaultdbt.changes.lock import Lock
from vaultdbt.dbt_project import JOB_TRIGGER, DbtProject
from vaultdbt.model.types import INTEGER_DIGITS
from vaultdbt.render.environment import Templates
from vaultdbt.render.escaping import delta_name
from vaultdbt.render.meta import Describer, micros
from vaultdbt.render.overrides import refuse_outdated_overrides
from vaultdbt.render.properties import ColumnProperties
from vaultdbt.render.sources import CSV_TIDYING, stage_sources
from vaultdbt.render.tags import tags_by_table
from vaultdbt.resolve.databricks import LAYOUT_SETTINGS, layout_columns
from vaultdbt.resolve.recipes import Recipe, known_hash
from vaultdbt.resolve.reserved import BARE_NAME, RESERVED
from vaultdbt.resolve.tables import Ledger, Table, Vault

Files = dict[PurePosixPath, str]
SELECTORS = PurePosixPath("selectors.yml")
_AUDIT_COLUMNS = "load_date record_source hashdiff is_deleted load_sequence member_no snapshot_date snapshot_end"
_FOLDERS = {"hub": "hubs", "link": "links", "satellite": "satellites", "reference": "references", "view": "views"}
_LEDGER = Ledger(name="vault_ledger", kind="ledger", subject="ledger", layer="raw", materialized="vault_ledger")


def render_project(vault: Vault, project: DbtProject, lock: Lock) -> Files:
    """The lock adds what only earlier edits can say: former names, and which tables must be rehashed."""
    refuse_outdated_overrides(project.folder, vault)
    templates, describer, tags = Templates(vault, project.folder), Describer(vault, lock), tags_by_table(vault)
    every_tag = sorted({"vault", *(tag for listed in tags.values() for tag in listed)})
    properties = ColumnProperties(vault)
    files: Files = {}
    for table in (*vault.tables.values(), _LEDGER):
        folder = project.generated_models / ("" if table is _LEDGER else table.layer) / _FOLDERS.get(table.kind, "")
        config = _config(vault, table, tags.get(table.name, every_tag))
        files[folder / f"{table.name}.sql"] = render_sql(templates, table)
        files[folder / f"{table.name}.yml"] = templates.render(
            "model.yml.j2",
            table=table,
            meta=config.pop("meta", {}),
            config=config,
            vault=describer.describe(table),
            properties=properties.of(table),
        )
    if sources := stage_sources(vault):
        files[project.generated_models / "sources.yml"] = templates.render("sources.yml.j2", sources=sources)
    files[project.generated_macros / "settings.sql"] = templates.render(
        "settings.sql.j2",
        macros={
            "vault_package": project.name,
            "vault_settings": _settings(vault),
            "vault_csv_tidying": CSV_TIDYING,
            "vault_bare_names": {"pattern": BARE_NAME, "reserved": f" {' '.join(sorted(RESERVED))} "},
        },
    )
    files[SELECTORS] = templates.render("selectors.yml.j2", tags=every_tag)
    if vault.job_trigger:
        files[JOB_TRIGGER] = templates.render("job_trigger.yml.j2", origins=vault.job_trigger)
    for path in sorted(MACROS.rglob("*.sql")):
        files[project.generated_macros / path.relative_to(MACROS).as_posix()] = path.read_text(encoding="utf-8")
    return files


def render_sql(templates: Templates, table: Table) -> str:
    return templates.render(f"{table.template}.sql.j2", table=table)


def _config(vault: Vault, table: Table, tags: list[str]) -> dict[str, Any]:
    config: dict[str, Any] = {"materialized": table.materialized}
    if table.layer in vault.schemas:
        config["schema"] = vault.schemas[table.layer]
    if table.name in vault.public:
        config["access"] = "public"
    if table.materialized == "vault_table":
        config["contract"] = {"enforced": True, "alias_types": False}
    config["persist_docs"] = {"relation": True, "columns": table.materialized == "vault_table"}
    given = table.config | {
        setting: [delta_name(name) for name in layout_columns(table, setting)] or None
        for setting in LAYOUT_SETTINGS
        if setting in table.config and table.materialized == "vault_table"
    }
    own_tags = given.get("tags") or []
    return config | given | {"tags": tags + ([own_tags] if isinstance(own_tags, str) else own_tags)}


def _settings(vault: Vault) -> dict[str, Any]:
    return {
        "audit": {role: getattr(vault.naming, role) for role in _AUDIT_COLUMNS.split()},
        "integer_digits": INTEGER_DIGITS,
        "recipe": _recipe(vault.recipe),
        "row_recipe": _recipe(Recipe()),
        "known_hash": known_hash(vault.recipe),
        "personal_data": {"tags": vault.personal_data.tags, "masks": vault.personal_data.masks},
        "loader_is_exempt": vault.loader_is_exempt,
    }


def _recipe(recipe: Recipe) -> dict[str, Any]:
    return asdict(recipe) | {"ghost_date": micros(recipe.ghost_date)}
