"""The bundled macros in plain Jinja. There is no dbt here, so one that sends a statement or reads a var fails."""

import datetime
import json
from functools import wraps
from types import SimpleNamespace

import jinja2

from vaultdbt.bundled_files import MACROS

_FILES = ("planner/*.sql", "ledger/slices.sql", "ledger/writes.sql", "sql/literals.sql")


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
    contexts = []
    for path in (path for pattern in _FILES for path in MACROS.glob(pattern)):
        template = environment.from_string(path.read_text("utf-8"))
        contexts.append(context := template.new_context())
        list(template.root_render_func(context))
        found |= {name: _with_return(macro) for name, macro in context.get_exported().items()}
    for context in contexts:
        context.vars.update(found)
    return SimpleNamespace(**found)
