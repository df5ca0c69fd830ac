"""Writes the model's text into SQL, Jinja and YAML so that it stays text."""

import json
import re
from functools import cache
from typing import Any

from vaultdbt.resolve.reserved import is_bare

_JINJA_OPENING = re.compile(r"\{(?=[{%#])|(?<=[}%#])\}")
# Quotes, braces, and what an editor would hide or take for a line end.
_UNFIT_FOR_JINJA = re.compile("[\\\\'{}\x00-\x1f\x7f-\xa0\u2028\u2029\ufeff\ufffe\uffff]")
_SHORT_ESCAPES = {"\\": r"\\", "'": r"\'", "\n": r"\n", "\r": r"\r", "\t": r"\t"}
_UNFIT_FOR_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


@cache
def sql_name(name: str) -> str:
    """A column name in a dbt model. Engines quote differently, so a macro does it where it is needed."""
    return name if is_bare(name) else "{{ " + sql_name_in_jinja(name) + " }}"


def sql_name_in_jinja(name: str) -> str:
    """The same, as the argument of a macro."""
    return jinja_literal(name) if is_bare(name) else f"vault_quote({jinja_literal(name)})"


def delta_name(name: str) -> str:
    """A column name in a dbt config that the Databricks adapter writes into SQL as it stands."""
    return name if is_bare(name) else _without_jinja("`" + name.replace("`", "``") + "`")


def sql_code(code: str) -> str:
    """The user's own SQL, safe to follow with more on the same line even if it ends in a comment."""
    return code.strip() + ("\n" if "--" in code else "")


def jinja_literal(value: Any) -> str:
    if isinstance(value, str):
        return "'" + _UNFIT_FOR_JINJA.sub(_jinja_escape, value) + "'"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{jinja_literal(k)}: {jinja_literal(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(jinja_literal, value)) + "]"
    return str(value).lower()


def _jinja_escape(found: re.Match[str]) -> str:
    """Only escapes that every dbt reads alike: 2.0 leaves \\x and \\U as they stand."""
    return _SHORT_ESCAPES.get(found[0]) or f"\\u{ord(found[0]):04x}"


def yaml_value(value: Any) -> str:
    """JSON is YAML, and never takes `no` for false. dbt still renders the Jinja in it."""
    return _UNFIT_FOR_YAML.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value, ensure_ascii=False))


def yaml_text(value: Any) -> str:
    """Like `yaml_value`, but dbt's rendering gives the text back as it is."""
    return yaml_value(_without_jinja(value))


def _without_jinja(value: Any) -> Any:
    if isinstance(value, str):
        return "{{ " + jinja_literal(value) + " }}" if _JINJA_OPENING.search(value) else value
    if isinstance(value, dict):
        return {key: _without_jinja(item) for key, item in value.items()}
    return [_without_jinja(item) for item in value] if isinstance(value, list | tuple) else value
