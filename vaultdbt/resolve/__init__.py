"""Step 2: checks the model and turns it into fully named tables."""

from dataclasses import replace
from pathlib import Path

from vaultdbt.model.read import read_model
from vaultdbt.model.spec import Model
from vaultdbt.problems import Problems
from vaultdbt.resolve.bridges import add_bridges
from vaultdbt.resolve.business import add_hierarchies, add_queries
from vaultdbt.resolve.context import Context
from vaultdbt.resolve.continued import check_continued_tables
from vaultdbt.resolve.cycles import check_cycles
from vaultdbt.resolve.databricks import job_trigger
from vaultdbt.resolve.entities import read_entities
from vaultdbt.resolve.keyed import add_keyed_tables
from vaultdbt.resolve.mappings import map_sources
from vaultdbt.resolve.marts import add_marts
from vaultdbt.resolve.name_clashes import check_name_clashes
from vaultdbt.resolve.pits import add_pits
from vaultdbt.resolve.satellites import add_satellites
from vaultdbt.resolve.settings_checks import check_settings
from vaultdbt.resolve.tables import ResultView, Vault
from vaultdbt.resolve.views import add_result_views, add_views


def load_vault(project: Path) -> Vault:
    """Raises ModelError with everything that is wrong in the project's model."""
    problems = Problems()
    return resolve(read_model(project, problems), problems)


def resolve(model: Model, problems: Problems) -> Vault:
    context = Context(model, problems)
    entities = read_entities(context)
    mappings = map_sources(context, entities)
    add_keyed_tables(context, entities, mappings)
    satellites = add_satellites(context, entities, mappings)
    add_pits(context, entities, satellites)
    add_bridges(context, entities, satellites)
    add_views(context, entities, satellites)
    add_hierarchies(context, entities, satellites)
    add_queries(context)
    add_marts(context, entities, satellites)
    if model.settings.result_views:
        add_result_views(context)
    if not problems.found and any(column.personal for table in context.tables.values() for column in table.columns):
        from vaultdbt.resolve.personal import with_inherited_marks  # it imports sqlglot, which is slow

        context.tables.update(with_inherited_marks(_vault(context)))
    check_continued_tables(context)
    check_cycles(context)
    check_settings(context)
    check_name_clashes(context)
    vault = replace(_vault(context), job_trigger=job_trigger(context))
    problems.raise_any()
    return vault


def _vault(context: Context) -> Vault:
    model, tables = context.model, context.tables
    hidden = {view.table.name for view in tables.values() if isinstance(view, ResultView)}
    return Vault(
        tables=tables,
        naming=context.naming,
        recipe=context.recipe,
        schemas=model.settings.schemas,
        personal_data=model.settings.personal_data,
        source_descriptions={name: source.description for name, source in model.sources.items()},
        public=frozenset(name for name, table in tables.items() if table.layer != "stage" and name not in hidden),
        loader_is_exempt=model.settings.loader_is_exempt,
    )
