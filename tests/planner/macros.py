"""The bundled macros in plain Jinja. There is no dbt here, so one that sends a statement or reads a var fails."""

import datetime
import json
import re
from functools import wraps
from types import SimpleNamespace

import jinja2

from vaultdbt.bundled_files import MACROS

_FILES = (
    "planner/*.sql",
    "ledger/slices.sql",
    "ledger/rows_read.sql",
    "ledger/writes.sql",
    "sql/literals.sql",
    "steps/compose.sql",
)


class _Returned(Exception):
    pass


def _return(value):
    raise _Returned(value)


def _with_return(macro):
    @wraps(macro)
    def call(*arguments, **options):
        try:
            return macro(*arguments, **options)
        except _Returned as returned:
            return returned.args[0]

    return call


def load_macros():
    environment = jinja2.Environment(extensions=["jinja2.ext.do"])
    found = {"return": _return, "tojson": json.dumps, "fromjson": json.loads}
    found["modules"] = SimpleNamespace(datetime=datetime)
    text = "".join(path.read_text("utf-8") for pattern in _FILES for path in MACROS.glob(pattern))
    contexts = []
    for source in re.findall(r"\{% macro .*?\{% endmacro %\}", text, re.S):  # apart, so that each call can return
        template = environment.from_string(source)
        contexts.append(context := template.new_context())
        list(template.root_render_func(context))
        found |= {name: _with_return(macro) for name, macro in context.get_exported().items()}
    for context in contexts:
        context.vars.update(found)
    return SimpleNamespace(**found)
