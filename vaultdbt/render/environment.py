"""The Jinja that writes dbt's Jinja. It uses << >> and <% %>, so that {{ }} passes through to dbt."""

import traceback
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, TemplateError

from vaultdbt.problems import UserError
from vaultdbt.render import escaping, keys, marts, source_changes, steps
from vaultdbt.render.sources import is_plain_csv
from vaultdbt.resolve.reserved import is_bare
from vaultdbt.resolve.tables import Vault

BUILT_IN_TEMPLATES = Path(__file__).parent / "templates"
OVERRIDES_FOLDER = "vault_templates"


class Templates:
    def __init__(self, vault: Vault, project: Path) -> None:
        self.environment = Environment(
            loader=FileSystemLoader([project / OVERRIDES_FOLDER, BUILT_IN_TEMPLATES], encoding="utf-8-sig"),
            block_start_string="<%",
            block_end_string="%>",
            variable_start_string="<<",
            variable_end_string=">>",
            comment_start_string="<#",
            comment_end_string="#>",
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
            auto_reload=False,
            undefined=StrictUndefined,
            extensions=["jinja2.ext.do"],
        )
        self.environment.filters.update(
            sql=escaping.sql_name,
            sql_in_jinja=escaping.sql_name_in_jinja,
            names=lambda names, prefix="": ", ".join(prefix + escaping.sql_name(name) for name in names),
            code=escaping.sql_code,
            py=escaping.jinja_literal,
            json=escaping.yaml_value,
            yaml_text=escaping.yaml_text,
        )
        self.environment.tests["identifier"] = is_bare
        audit = {role: escaping.sql_name(name) for role, name in vars(vault.naming).items() if isinstance(name, str)}
        self.environment.globals.update(
            naming=vault.naming,
            audit=SimpleNamespace(**audit),
            recipe=vault.recipe,
            is_plain_csv=is_plain_csv,
            keys=keys,
            steps=steps,
            inputs_of=partial(marts.inputs_of, vault),
            source_changes=source_changes,
        )

    def render(self, name: str, **context: Any) -> str:
        try:
            return self.environment.get_template(name).render(context).strip() + "\n"
        except (TemplateError, TypeError, ValueError) as error:
            frames = [f for f in traceback.extract_tb(error.__traceback__) if OVERRIDES_FOLDER in f.filename]
            if not frames:
                raise
            raise UserError(f"{frames[-1].filename}:{frames[-1].lineno}: {error}") from None
