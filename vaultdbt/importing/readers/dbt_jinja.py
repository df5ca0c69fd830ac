"""Renders a dbt project's Jinja in a sandbox, with no warehouse and none of its macros.

Whatever only a dbt run can know renders as a mark, which is one word of SQL and of YAML. A reader later turns each mark
back into its Jinja, so that `var('load_date')` stays a var, or asks for its value where it needs a name.
"""

import json
import re
from collections.abc import Mapping
from typing import Any, NoReturn

import yaml
from jinja2 import TemplateError, Undefined, nodes
from jinja2.sandbox import SandboxedEnvironment

from vaultdbt.render.escaping import jinja_literal

_MARK = re.compile(r"vaultdbt_mark_(\d+)_", re.I)
_OF_A_RUN = {"run_started_at", "invocation_id", "this", "project_name", "dbt_version"}
_ABSENT = object()


class NotKnown(Exception):
    """Why something cannot be worked out without running dbt, as part of a sentence."""


class _StandIn:
    """A macro, or a value that only a run has. It notes how it is used, and refuses to decide anything."""

    unsafe_callable = alters_data = jinja_pass_arg = False  # the sandbox asks for these

    def __init__(self, sandbox: Sandbox, jinja: str, **known: Any) -> None:
        self._sandbox, self._jinja = sandbox, jinja
        vars(self).update(known)

    def __getattr__(self, name: str) -> _StandIn:
        if name.startswith("_"):
            raise AttributeError(name)
        return _StandIn(self._sandbox, f"{self._jinja}.{name}")

    def __call__(self, *given: Any, **named: Any) -> _StandIn:
        return _StandIn(self._sandbox, self._sandbox.call_text(self._jinja, given, named))

    def __str__(self) -> str:
        return self._sandbox.mark(self._jinja, None)

    def _refuse(self, *_: Any) -> NoReturn:
        raise NotKnown(f"it depends on {self._jinja}, which only a dbt run knows")

    __bool__ = __iter__ = __len__ = __contains__ = __getitem__ = __hash__ = __eq__ = __ne__ = _refuse


class _Var(str):
    """A var's text. It compares as its value, and prints as its mark."""

    mark: str

    def __str__(self) -> str:
        return self.mark

    def __add__(self, other: str) -> str:
        return self.mark + str(other)

    def __radd__(self, other: str) -> str:
        return other + self.mark


class Sandbox:
    def __init__(self, variables: Mapping[str, Any]) -> None:
        self.variables = variables
        self.marks: dict[tuple[str, str | None], int] = {}  # its Jinja and its value today: its number
        self.read_vars: set[str] = set()
        self.environment = SandboxedEnvironment(extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"])
        self.environment.filters.update(dict.fromkeys(("as_bool", "as_number", "as_native", "as_text"), lambda v: v))
        self.environment.globals.update(
            var=self._var,
            target=_StandIn(self, "target", type="databricks"),
            fromyaml=yaml.safe_load,
            fromjson=json.loads,
            execute=True,
            is_incremental=lambda: False,
            log=lambda *_, **__: "",
            zip=zip,
        )

    def render(self, text: str, **names: Any) -> str:
        if "{" not in text:
            return text
        try:
            tree = self.environment.parse(text)
            used = (node.node for node in tree.find_all((nodes.Call, nodes.Getattr)))  # type: ignore[attr-defined]
            macros = {node.name for node in used if isinstance(node, nodes.Name)} | _OF_A_RUN
            stand_ins = {name: _StandIn(self, name) for name in macros - self.environment.globals.keys()}
            return self.environment.from_string(tree).render(stand_ins | names)
        except (TemplateError, yaml.YAMLError, ArithmeticError, RecursionError, MemoryError) as error:
            raise NotKnown(f"its Jinja or YAML fails: {' '.join(str(error).split())}") from None
        except (TypeError, ValueError, LookupError, AttributeError) as error:
            raise NotKnown(f"its Jinja fails: {error}") from None

    def stand_in(self, name: str, **known: Any) -> Any:
        return _StandIn(self, name, **known)

    def mark(self, jinja: str, value: str | None) -> str:
        return f"vaultdbt_mark_{self.marks.setdefault((jinja, value), len(self.marks))}_"

    def jinja_of(self, word: str) -> str | None:
        """What a word stands for, if it is a mark."""
        found = _MARK.fullmatch(word)
        return self._marked(found)[0] if found else None

    def with_jinja(self, text: str) -> str:
        return _MARK.sub(lambda found: f"{{{{ {self._marked(found)[0]} }}}}", text)

    def with_values(self, text: str) -> str:
        def value(found: re.Match[str]) -> str:
            jinja, known = self._marked(found)
            if known is None:
                raise NotKnown(f"it depends on {jinja}, which only a dbt run knows")
            return known

        return _MARK.sub(value, text)

    def plain(self, value: Any) -> Any:
        """A macro's argument as lists, mappings and texts with marks."""
        if isinstance(value, dict):
            return {self.with_values(str(name)): self.plain(inner) for name, inner in value.items()}
        if isinstance(value, list | tuple):
            return [self.plain(inner) for inner in value]
        if isinstance(value, Undefined) or value is None:
            return None
        return value if isinstance(value, int | float) else str(value)

    def call_text(self, name: str, given: tuple[Any, ...], named: dict[str, Any]) -> str:
        arguments = [*map(self._argument, given), *(f"{key}={self._argument(value)}" for key, value in named.items())]
        return f"{name}({', '.join(arguments)})"

    def _argument(self, value: Any) -> str:
        value = self.plain(value)
        if isinstance(value, dict):
            return "{" + ", ".join(f"{jinja_literal(k)}: {self._argument(v)}" for k, v in value.items()) + "}"
        if isinstance(value, list):
            return f"[{', '.join(map(self._argument, value))}]"
        if not isinstance(value, str) or not value:
            return jinja_literal(value)
        pieces = filter(None, re.split(r"(vaultdbt_mark_\d+_)", value))
        return " ~ ".join(self.jinja_of(piece) or jinja_literal(piece) for piece in pieces)

    def _marked(self, found: re.Match[str]) -> tuple[str, str | None]:
        if not found[0].islower() or int(found[1]) >= len(self.marks):
            raise NotKnown("it changes a value that only a dbt run knows")
        return list(self.marks)[int(found[1])]

    def _var(self, name: str, default: Any = _ABSENT) -> Any:
        self.read_vars.add(name)
        call = self.call_text("var", (name,) if default is _ABSENT else (name, default), {})
        value = self.variables.get(name, default)
        if value is _ABSENT or isinstance(value, _StandIn) or (isinstance(value, str) and "{{" in value):
            return _StandIn(self, call)
        if value is None or isinstance(value, int | float | list | dict):
            return value
        text = _Var(self.with_values(str(value)))
        text.mark = self.mark(call, self.with_values(str(value)))
        return text
