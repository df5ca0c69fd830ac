"""A project's models: where each lies, its config, and the definition that its call of the package gives."""

import re
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import yaml
from sqlglot import exp, parse_one
from sqlglot.errors import SqlglotError

from vaultdbt.importing.projects import definitions as old
from vaultdbt.importing.projects.automate_dv import AutomateDv
from vaultdbt.importing.projects.datavault4dbt import Datavault4dbt
from vaultdbt.importing.readers.dbt_folder import DbtFolder, Section, read_yaml, section, sections
from vaultdbt.importing.readers.dbt_jinja import NotKnown
from vaultdbt.importing.readers.text_file import read_text
from vaultdbt.importing.readers.unread import Watched
from vaultdbt.problems import UserError

Package = AutomateDv | Datavault4dbt
MAX_MODELS = 20_000
_CALL = "vaultdbt_call"  # the table from which a macro's stand-in selects
_COMMENT = re.compile(r"--[^\n]*|/\*.*?\*/", re.S)
# These hold SQL, in which Jinja stays Jinja. All other arguments are names.
_SQL_ARGUMENTS = ("derived_columns", "ldts", "rsrc")
_MAPPING_CONFIG = ("meta", "grants", "persist_docs", "tblproperties", "databricks_tags", "docs", "contract")


@dataclass
class OldModel:
    name: str
    path: Path
    text: str
    properties: Section  # its entry in a YAML file
    config: Section = field(default_factory=dict)
    definition: old.Definition | None = None


class OldProject:
    def __init__(self, root: Path, notes: list[str]) -> None:
        if not (root / "dbt_project.yml").is_file():
            raise UserError(f"{root} is no dbt project: it has no dbt_project.yml.")
        self.folder, self.notes = DbtFolder(root), notes
        self.sandbox = self.folder.sandbox
        paths = self.folder.files(".sql", under=("model-paths",))
        if len(paths) > MAX_MODELS:
            raise UserError(f"{root} has more than {MAX_MODELS:,} models.")
        self.properties = {
            str(entry.get("name")): entry for key in ("models", "seeds") for _, entry in self.folder.listed(key)
        }
        self.models = {p.stem: OldModel(p.stem, p, read_text(p), self.properties.get(p.stem, {})) for p in paths}
        self.sources = {
            (str(source.get("name")), str(table.get("name"))): (source, table)
            for _, source in self.folder.listed("sources")
            for table in sections(source, "tables")
        }
        self.package = self._package()
        self.refused: dict[str, str] = {}  # model: why it is not carried over
        wrappers = self._wrapping_macros()
        for model in self.models.values():
            model.config = self._config(model)
            if _calls(type(self.package), model.text):
                self._read(model)
            elif wrapper := next((name for name in wrappers if re.search(rf"\b{name}\s*\(", model.text)), None):
                self.refused[model.name] = f"it calls the package through your macro {wrapper}, which was not run"
        self.vars_of_calls = set(self.sandbox.read_vars)

    def defined[T](self, kind: type[T]) -> dict[str, T]:
        return {name: model.definition for name, model in self.models.items() if isinstance(model.definition, kind)}

    def _package(self) -> Package:
        kinds: list[type[Package]] = [AutomateDv, Datavault4dbt]
        used = [kind for kind in kinds if any(_calls(kind, model.text) for model in self.models.values())]
        if len(used) != 1:
            cause = "both AutomateDV and datavault4dbt, and a vault has one hash recipe" if used else ""
            raise UserError(f"The models of {self.folder.root} call {cause or 'neither AutomateDV nor datavault4dbt'}.")
        variables = self.folder.vars_for(self.folder.name, *used[0].packages)
        return used[0](variables, self._version(used[0].packages[0]), self.notes)

    def _version(self, package: str) -> tuple[int, ...] | None:
        """The locked one, else the latest that the project allows, else the latest like the installed one."""
        root, stated = self.folder.root, []
        installed = root / str(self.folder.settings.get("packages-install-path", "dbt_packages")) / package
        for file in ("package-lock.yml", "packages.yml", "dependencies.yml"):
            entries = sections(read_yaml(root / file), "packages")
            stated += [
                e.get("version") or e.get("revision")
                for e in entries
                if package in str([e.get("package"), e.get("git")])
            ]
        for version in stated:
            bounds = {
                sign: (int(major), int(minor))
                for sign, major, minor in re.findall(r"([<>]?=?) *v?(\d+)\.(\d+)", str(version))
            }
            if below := bounds.get("<"):
                return (below[0], below[1] - 1) if below[1] else (below[0] - 1, 99)
            if exact := bounds.get("") or bounds.get("=") or bounds.get("<="):
                return exact
        # A package's own file often lags behind its releases.
        major = re.match(r"\d+", str(read_yaml(installed / "dbt_project.yml").get("version")))
        return (int(major[0]), 99) if major else None

    def _wrapping_macros(self) -> list[str]:
        texts = map(read_text, self.folder.files(".sql", under=("macro-paths",)))
        macros = (found for text in texts for found in re.findall(r"\bmacro\s+(\w+)(.*?)\bendmacro\b", text, re.S))
        return [name for name, body in macros if _calls(type(self.package), body)]

    def _config(self, model: OldModel) -> Section:
        """From dbt_project.yml and the model's YAML. The nearest wins, and tags add up."""
        top = next(folder for folder in self.folder.folders("model-paths") if model.path.is_relative_to(folder))
        config: Section = {}
        level = section(self.folder.settings, "models")
        for step in [self.folder.name, *model.path.relative_to(top).parts[:-1], model.name, ""]:
            own = {
                str(k): v
                for k, v in level.items()
                if str(k)[0] == "+" or k in _MAPPING_CONFIG or not isinstance(v, dict)
            }
            config, level = _layered(config, own), section(level, step)
        return _layered(config, section(model.properties, "config"))

    def _read(self, model: OldModel) -> None:
        calls: list[tuple[str, Section]] = []

        def note_call(macro: str, /, *given: Any, **named: Any) -> str:
            parameters = self.package.macros[macro].split()
            if len(given) > len(parameters):
                raise NotKnown(f"it gives {macro} its arguments without their names")
            calls.append((macro, self.sandbox.plain(dict(zip(parameters, given, strict=False)) | named)))
            return f"select * from {_CALL}"

        def note_config(given: Section | None = None, /, **named: Any) -> str:
            model.config = _layered(
                model.config, _deep(self.sandbox.plain((given or {}) | named), self.sandbox.with_jinja)
            )
            return ""

        macros = {macro: partial(note_call, macro) for macro in self.package.macros}
        packages = {name: self.sandbox.stand_in(name, **macros) for name in self.package.packages}
        try:
            sql = self.sandbox.render(model.text, config=note_config, **packages)
            if self.folder.value(model.config.get("enabled")).lower() == "false":
                raise NotKnown("it is disabled")
            if len(calls) != 1:
                raise NotKnown(f"it calls {len(calls)} of the package's table macros")
            model.definition = self._define(model, *calls[0], sql)
        except NotKnown as cause:
            self.refused[model.name] = str(cause)

    def _define(self, model: OldModel, macro: str, arguments: Section, sql: str) -> old.Definition:
        try:
            metadata = arguments.pop("yaml_metadata", None)
            arguments = {name: value for name, value in arguments.items() if value is not None}
            arguments |= self.sandbox.plain(yaml.safe_load(metadata) if isinstance(metadata, str) else metadata) or {}
            given = Watched(
                {k: v if k in _SQL_ARGUMENTS else _deep(v, self.sandbox.with_values) for k, v in arguments.items()}
            )
            definition = self.package.define(model.name, macro, given, model.config)
        except KeyError as error:
            raise NotKnown(f"its call of {macro} lacks {error}") from None
        except (TypeError, AttributeError, ValueError, StopIteration, yaml.YAMLError) as error:
            raise NotKnown(f"the arguments of {macro} have an unknown shape ({' '.join(str(error).split())})") from None
        if " ".join(_COMMENT.sub(" ", sql).split()) != f"select * from {_CALL}":
            _add_surrounding_sql(definition, sql)
        unread = [name for name in given.unread() if name not in self.package.immaterial]
        if unread and not isinstance(definition, old.OldView | old.OldCalendar):
            self.notes.append(f"{model.name}: not carried over: {', '.join(unread)}.")
        return definition


def _calls(package: type[Package], text: str) -> bool:
    return bool(re.search(rf"\b({'|'.join(package.packages)})\s*\.\s*({'|'.join(package.macros)})\s*\(", text))


def _layered(config: Section, own: Section) -> Section:
    own = {name.lstrip("+").replace("-", "_"): value for name, value in own.items()}
    tags = [*config.get("tags", []), *(tags if isinstance(tags := own.get("tags") or [], list) else [tags])]
    return config | own | {"tags": list(dict.fromkeys(tags)), "meta": section(config, "meta") | section(own, "meta")}


def _deep(value: Any, change: Any) -> Any:
    if isinstance(value, dict):
        return {name: _deep(inner, change) for name, inner in value.items()}
    if isinstance(value, list):
        return [_deep(inner, change) for inner in value]
    return change(value) if isinstance(value, str) else value


def _add_surrounding_sql(stage: old.Definition, sql: str) -> None:
    """A stage may select from its macro, to add columns and a filter."""
    refusal = NotKnown("it has SQL of its own around the macro")
    try:
        query = parse_one(sql, read="databricks")
    except SqlglotError:
        raise refusal from None
    if not isinstance(stage, old.OldStage) or not isinstance(query, exp.Select):
        raise refusal
    clauses = {name.rstrip("_") for name, value in query.args.items() if value}
    inner = [select.sql().lower() for select in query.find_all(exp.Select) if select is not query]
    added = [
        item for item in query.selects if not (item.is_star and not any((item.find(exp.Star) or item).args.values()))
    ]
    is_plain = clauses <= {"with", "expressions", "from", "where"} and inner == [f"select * from {_CALL}"]
    if not is_plain or len(added) != len(query.selects) - 1 or not all(isinstance(item, exp.Alias) for item in added):
        raise refusal
    for column in query.find_all(exp.Column):
        column.set("table", None)
    for item in added:
        stage.derive(old.Derived(item.alias, item.this.sql("databricks", comments=False), sees_derived=True))
    if where := query.args.get("where"):
        if any(column.name.lower() in stage.derived | stage.hashed for column in where.find_all(exp.Column)):
            raise NotKnown("its filter names a column that the stage adds")
        stage.where = where.this.sql("databricks", comments=False)
