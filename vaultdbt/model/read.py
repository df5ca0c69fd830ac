"""Merges the files under `vault/` into one model."""

import os
from pathlib import Path

from vaultdbt.model.decode import decode
from vaultdbt.model.document import Entries, Node, Text, is_blank, read_document
from vaultdbt.model.spec import Model
from vaultdbt.problems import NOWHERE, Problems, UserError

MODEL_FOLDER = "vault"
MAX_EXTENDS = 8


def model_files(project: Path) -> list[Path]:
    folder = project / MODEL_FOLDER
    if not folder.is_dir():
        raise UserError(f"{folder} does not exist. Run this in a project, or make one with `vaultdbt init`.")
    # A leading dot marks what editors and macOS leave beside a file.
    return sorted(p for p in folder.rglob("[!.]*") if p.suffix.lower() in (".yml", ".yaml") and not p.is_dir())


def read_model(project: Path, problems: Problems) -> Model:
    merged = Entries()
    merged.place = NOWHERE
    readable = True
    for path in model_files(project):
        errors = len(problems.found)
        document = _read_mapping(path, project, problems)
        readable &= document is not None or len(problems.found) == errors
        if document is not None:
            _inherit_settings(document, path, project, problems, MAX_EXTENDS)
            merged = _merge(merged, document, (), problems)
    model = decode(Model, merged, problems)
    if not readable:  # whatever that file defines would be reported as unknown
        problems.raise_any()
    return model


def _read_mapping(path: Path, project: Path, problems: Problems) -> Entries | None:
    document = read_document(path, Path(os.path.relpath(path, project)).as_posix(), problems)
    if document is None or isinstance(document, Entries):
        return document
    problems.add(document, "a model file must be a mapping of sections, such as 'hubs:' and 'sources:'.")
    return None


def _merge(first: Entries, second: Entries, path: tuple[str, ...], problems: Problems) -> Entries:
    merged = Entries(first)
    merged.place = first.place
    for name, value in second.items():
        other, here = first.get(name), (*path, name)
        if other is None or is_blank(other):
            merged[name] = value
        elif isinstance(other, Entries) and isinstance(value, Entries) and _may_span_files(here):
            merged[name] = _merge(other, value, here, problems)
        elif not is_blank(value) and not (len(here) == 3 and here[0] == "sources" and value == other):
            earlier = next(known for known in first if known == name)
            problems.add(name, f"'{'.'.join(here)}' is defined twice; it first stands at {earlier.place}.")
    return merged


def _may_span_files(path: tuple[str, ...]) -> bool:
    return len(path) == 1 or path[0] == "settings" or (path[0] == "sources" and path[2:] in ((), ("tables",)))


def _inherit_settings(document: Entries, path: Path, project: Path, problems: Problems, levels: int) -> None:
    settings = document.get(Text("settings"))
    shared_name = settings.get(Text("extends")) if isinstance(settings, Entries) else None
    if not isinstance(settings, Entries) or not isinstance(shared_name, Text) or is_blank(shared_name):
        return
    shared_path = path.parent / shared_name
    if not levels:
        problems.add(shared_name, f"'extends' goes in a circle, or more than {MAX_EXTENDS} files deep.")
    elif not shared_path.is_file():
        problems.add(shared_name, f"the shared settings file '{shared_name}' does not exist.")
    elif shared_path.resolve().is_relative_to((project / MODEL_FOLDER).resolve()):
        problems.add(shared_name, f"a shared settings file must lie outside {MODEL_FOLDER}/, whose files all merge.")
    elif (shared := _read_mapping(shared_path, project, problems)) is not None:
        _inherit_settings(shared, shared_path, project, problems, levels - 1)
        document[Text("settings")] = _overlay(shared.get(Text("settings"), shared), settings)


def _overlay(base: Node | None, own: Node) -> Node:
    if not (isinstance(base, Entries) and isinstance(own, Entries)):
        return own
    merged = Entries({**base, **{name: _overlay(base.get(name), value) for name, value in own.items()}})
    merged.place = own.place
    return merged
