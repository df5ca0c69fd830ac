"""Every file that `generate` writes, as text."""

from dataclasses import asdict
from pathlib import PurePosixPath
from typing import Any

from vaultdbt.bundled_files import MACROS
from vaultdbt.dbt_project import DbtProject
from vaultdbt.render.environment import Templates
from vaultdbt.render.escaping import delta_name
from vaultdbt.render.facts import FactSheet, micros
from vaultdbt.render.known_hash import known_hash
from vaultdbt.render.lineage import lineage_of
from vaultdbt.render.sources import stage_sources
from vaultdbt.render.tags import tags_by_table
from vaultdbt.resolve.databricks import LAYOUT_SETTINGS, layout_columns
from vaultdbt.resolve.recipes import Recipe
from vaultdbt.resolve.tables import Stage, Table, Vault

Files = dict[PurePosixPath, str]
SELECTORS = PurePosixPath("selectors.yml")
_FOLDERS = {"hub": "hubs", "link": "links", "satellite": "satellites", "reference": "references", "view": "views"}


def render_project(vault: Vault, project: DbtProject, rehashes: dict[str, str]) -> Files:
    """`rehashes` names the tables that must not load until their stored hashes are redone."""
    templates, sheet, tags = Templates(vault, project.folder), FactSheet(vault, rehashes), tags_by_table(vault)
    files: Files = {}
    for table in vault.tables.values():
        folder = project.generated_models / table.layer / _FOLDERS.get(table.kind, "")
        config = _config(vault, table, tags[table.name])
        files[folder / f"{table.name}.sql"] = render_sql(templates, table)
        files[folder / f"{table.name}.yml"] = templates.render(
            "model.yml.j2", table=table, meta=config.pop("meta", {}), config=config, facts=sheet.of(table)
        )
    if sources := stage_sources(vault):
        files[project.generated_models / "sources.yml"] = templates.render("sources.yml.j2", sources=sources)
    every_tag = sorted({"vault", *(tag for listed in tags.values() for tag in listed)})
    ledger = templates.render("ledger.sql.j2", schema=vault.schemas.get("raw"), tags=every_tag)
    files[project.generated_models / "vault_ledger.sql"] = ledger
    files[project.generated_macros / "settings.sql"] = templates.render(
        "settings.sql.j2",
        settings=_settings(vault),
        feeds={stage.feed_name: stage.origin.source for stage in vault.tables.values() if isinstance(stage, Stage)},
    )
    entries = [{name: entry} for name, entry in lineage_of(vault, sheet).items()]
    files[project.generated_macros / "lineage.sql"] = templates.render("lineage.sql.j2", entries=entries)
    files[SELECTORS] = templates.render("selectors.yml.j2", tags=every_tag)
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
    own_tags = given.get("tags", [])
    return config | given | {"tags": tags + ([own_tags] if isinstance(own_tags, str) else own_tags)}


def _settings(vault: Vault) -> dict[str, Any]:
    return {
        "load_date": vault.naming.load_date,
        "record_source": vault.naming.record_source,
        "recipe": _recipe(vault.recipe),
        "row_recipe": _recipe(Recipe()),
        "known_hash": known_hash(vault.recipe),
        "personal_data": {"tags": vault.personal_data.tags, "masks": vault.personal_data.masks},
    }


def _recipe(recipe: Recipe) -> dict[str, Any]:
    return asdict(recipe) | {"ghost_date": micros(recipe.ghost_date)}
