"""Renders Jinja with a project's own macros, as `dbt run-operation` would, without starting dbt again."""

from typing import Any

from dbt.context.providers import generate_runtime_macro_context
from dbt_common.clients.jinja import get_template, render_template
from dbt_common.exceptions import DbtBaseException

from vaultdbt.problems import UserError
from vaultdbt.warehouse.dbt_session import Warehouse


class MacroContext:
    def __init__(self, warehouse: Warehouse) -> None:
        manifest, config = warehouse.manifest, warehouse.adapter.config
        if not (macro := manifest.find_macro_by_name("vault_table", config.project_name, None)):
            raise UserError("The project lacks vaultdbt's macros. Run `vaultdbt generate`.")
        self._context = generate_runtime_macro_context(macro, config, manifest, None)
        self._models = {node.name: node for node in manifest.nodes.values() if node.resource_type == "model"}
        self._templates: dict[str, Any] = {}

    def render(self, text: str, **values: Any) -> str:
        try:
            if text not in self._templates:
                self._templates[text] = get_template(text, self._context)
            return str(render_template(self._templates[text], values))
        except DbtBaseException as error:
            raise UserError(str(getattr(error, "msg", error)).strip()) from None

    def compile(self, model: str) -> None:
        """Gives macros a model's SQL as `compiled_code`, as its materialization has it."""
        self._context["compiled_code"] = self.render(self._models[model].raw_code)
