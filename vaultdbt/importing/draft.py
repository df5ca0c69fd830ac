"""Turns a proposal into new texts for the model's files, and checks them before anything is written."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import unified_diff
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from vaultdbt.importing.memory import memory_file, memory_text
from vaultdbt.importing.merge import merged
from vaultdbt.importing.proposal import Proposal
from vaultdbt.importing.readers.dbt_folder import DbtFolder, sections
from vaultdbt.importing.readers.text_file import read_text
from vaultdbt.importing.yaml_text import Block
from vaultdbt.model import spec
from vaultdbt.model.read import MODEL_FOLDER, model_files, read_model
from vaultdbt.problems import ModelError, Problems, UserError, place_of
from vaultdbt.resolve import resolve
from vaultdbt.resolve.names import check_object_name, dbt_source_names
from vaultdbt.write.generated import write_whole

_HEADER = """\
# yaml-language-server: $schema=../vault.schema.json
# Proposed by `vaultdbt import`, and yours to edit: importing again only adds what is new in the source.
# Check each hub's key before the first load. It is the one thing that is costly to change later.
"""
_SECTION_COMMENTS = {"hubs": "business keys", "links": "a driving key has one open relationship at a time"}


@dataclass
class Draft:
    project: Path
    files: dict[str, tuple[str, str]]  # path in the project: its text now, and its new text
    memory: dict[str, str]
    added: Counter[str]  # hubs, tables, columns and so on

    def diff(self) -> Iterator[str]:
        for name, (old, new) in self.files.items():
            yield from unified_diff(old.splitlines(), new.splitlines(), f"a/{name}", f"b/{name}", lineterm="")

    def write(self) -> None:
        # The memory goes last: were it ahead of the model, the additions would count as removed by the user.
        for name, text in ({name: new for name, (_, new) in self.files.items()} | self.memory).items():
            path = (self.project / name).resolve()
            has_crlf = path.is_file() and b"\r\n" in path.read_bytes()
            write_whole(path, text.replace("\n", "\r\n") if has_crlf else text)


def current_model(project: Path, source: str) -> spec.Model:
    """It need not be complete: a hub may still wait for the table that will feed it."""
    problems = Problems()
    check_object_name(source, "--source", problems)
    if problems.found:
        raise UserError(problems.found[0].message)
    if (project / "dbt_project.yml").is_file() and not (project / MODEL_FOLDER).exists():
        return spec.Model()
    model = read_model(project, problems)
    problems.raise_any()
    return model


def draft_of(project: Path, model: spec.Model, source: str, proposal: Proposal) -> Draft:
    paths = model_files(project) if (project / MODEL_FOLDER).is_dir() else []
    texts = {path.relative_to(project).as_posix(): read_text(path) for path in paths}
    home = f"{MODEL_FOLDER}/{source}.yml"
    home = next((name for name in (home, home.removesuffix("yml") + "yaml") if name in texts), home)
    files = {
        name: (texts.get(name, ""), merged(texts.get(name) or _HEADER, additions, name))
        for name, additions in _by_file(proposal.additions, model, home).items()
    }
    files = {name: (old, new) for name, (old, new) in files.items() if new != old}
    after = (
        _checked(
            texts | {name: new for name, (_, new) in files.items()}, model, bool(proposal.additions.get("settings"))
        )
        if files
        else model
    )
    _refuse_second_declarations(project, model, after)
    for name, text in proposal.other_files.items():
        files[name] = read_text(project / name) if (project / name).is_file() else "", text
    memory = {memory_file(source): memory_text(proposal.memory)}
    return Draft(project, files, memory, _census(after) - _census(model))


def _refuse_second_declarations(project: Path, before: spec.Model, after: spec.Model) -> None:
    """The vault declares the sources that it reads, and dbt takes each table of a source only once."""
    added = _dbt_source_tables(after) - _dbt_source_tables(before)
    for path, entry in DbtFolder(project).listed("sources") if added else ():
        name = entry.get("name")
        if any((name, table.get("name")) in added for table in sections(entry, "tables")):
            raise UserError(
                f"The vault declares its own dbt sources, and {path} has one called '{name}' already. "
                f"Nothing was written. Use another name, as in --source {name}_raw."
            )


def _dbt_source_tables(model: spec.Model) -> set[tuple[str, str]]:
    tables = ((source, *table) for source, entry in model.sources.items() for table in entry.tables.items())
    return {dbt_source_names(source, t.schema, name) for source, name, t in tables if not (t.ref or t.sql)}


def _census(model: spec.Model) -> Counter[str]:
    tables = [table for source in model.sources.values() for table in source.tables.values()]
    return Counter(
        table=len(tables),
        column=sum(len(table.columns) for table in tables),
        hub=len(model.hubs),
        link=len(model.links),
        reference=len(model.references),
        satellite=len({name for table in tables for name in table.satellites}),
        PIT=len(model.pits),
        bridge=len(model.bridges),
    )


def _files_of(entries: dict[str, Any]) -> dict[str, str]:
    return {name: place_of(name).file for name in entries}


def _by_file(additions: dict[str, Any], model: spec.Model, home: str) -> dict[str, dict[str, Any]]:
    """An addition to an object goes to the file that holds it, wherever the user has moved it."""
    files: dict[str, dict[str, Any]] = {}

    def put(file: str, path: tuple[str, ...], name: str, value: Any) -> None:
        section = files.setdefault(file, {})
        for step in path:
            section = section.setdefault(step, Block(comment=_SECTION_COMMENTS.get(step, "") if len(path) == 1 else ""))
        section[name] = value

    for kind, entries in additions.items():
        homes = _files_of(getattr(model, kind)) if kind != "settings" else {}
        for name, entry in entries.items():
            if kind != "sources":
                put(homes.get(name, home), (kind,), name, entry)
                continue
            for setting in [setting for setting in entry if setting != "tables" and name not in homes]:
                put(home, (kind, name), setting, entry[setting])
            table_homes = _files_of(model.sources[name].tables) if name in homes else {}
            for table, value in entry.get("tables", {}).items():
                put(table_homes.get(table, home), (kind, name, "tables"), table, value)
    return files


def _checked(texts: dict[str, str], current: spec.Model, sets: bool) -> spec.Model:
    """`sets` says whether the import adds settings."""
    problems = Problems()
    with TemporaryDirectory() as folder:
        for name, text in texts.items():
            write_whole(Path(folder, name), text)
        try:
            model = read_model(Path(folder), problems)
            # The copy has no shared settings file beside it.
            problems.found = [found for found in problems.found if found.place != place_of(model.settings.extends)]
            model.settings = current.settings if current.settings.extends and not sets else model.settings
            resolve(model, problems)
            return model
        except ModelError as error:
            lines = {name: text.split("\n") for name, text in texts.items()}
            shown = [
                "\n    ".join(
                    [str(found), *map(str.strip, lines.get(found.place.file, [])[found.place.line - 1 :][:1])]
                )
                for found in error.problems
            ]
            raise UserError(
                "\n".join([*shown, "With this import the model has errors. Nothing was written."])
            ) from None
