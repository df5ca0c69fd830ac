"""The files of a dbt project: its settings, vars, docs blocks, and what its YAML says of sources and models."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

from vaultdbt.importing.readers.dbt_jinja import NotKnown, Sandbox
from vaultdbt.importing.readers.text_file import read_text
from vaultdbt.problems import UserError
from vaultdbt.write.generated import is_users

Section = dict[str, Any]
_DOCS = re.compile(r"\{%-?\s*docs\s+(\w+)\s*-?%\}(.*?)\{%-?\s*enddocs\s*-?%\}", re.S)
_PATHS = {"model-paths": "models", "seed-paths": "seeds", "snapshot-paths": "snapshots", "macro-paths": "macros"}


class _Loader(yaml.CSafeLoader):
    """A column may be called `no`, `on` or `010`, so only `true`, `false` and plain numbers are anything but text."""

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        is_typed = node.tag.endswith((":bool", ":int", ":float", ":timestamp"))
        if is_typed and not re.fullmatch(r"true|false|-?(0|[1-9]\d*)(\.\d+)?", str(node.value), re.I):
            return node.value
        return super().construct_object(node, deep)


def read_yaml(path: Path) -> Section:
    """Empty if the file is missing, or holds no mapping."""
    try:
        content = yaml.load(read_text(path), _Loader) if path.is_file() else None
    except (yaml.YAMLError, ValueError) as error:
        raise UserError(f"{path}: not valid YAML: {' '.join(str(error).split())}") from None
    return content if isinstance(content, dict) else {}


def sections(holder: Any, key: str) -> list[Section]:
    listed = holder.get(key) if isinstance(holder, dict) else None
    return [item for item in listed if isinstance(item, dict)] if isinstance(listed, list) else []


def section(holder: Any, key: str) -> Section:
    found = holder.get(key) if isinstance(holder, dict) else None
    return found if isinstance(found, dict) else {}


class DbtFolder:
    """A folder without a dbt_project.yml has no vars and no docs."""

    def __init__(self, root: Path) -> None:
        self.root, self.settings = root, read_yaml(root / "dbt_project.yml")
        self.name = str(self.settings.get("name", ""))
        self.sandbox = Sandbox(self.vars_for(self.name))

    @classmethod
    def around(cls, path: Path) -> DbtFolder:
        folders = [path.resolve(), *path.resolve().parents]
        return cls(next((folder for folder in folders if (folder / "dbt_project.yml").is_file()), path))

    def vars_for(self, *packages: str) -> Section:
        given = section(self.settings, "vars")
        return given | {name: value for package in packages for name, value in section(given, package).items()}

    def folders(self, setting: str) -> list[Path]:
        listed = self.settings.get(setting) or [_PATHS[setting]]
        return [self.root / str(name) for name in (listed if isinstance(listed, list) else [listed])]

    def files(self, *suffixes: str, under: tuple[str, ...] = tuple(_PATHS)) -> list[Path]:
        """Those that people wrote, as against `vaultdbt generate`."""
        found = (path for setting in under for folder in self.folders(setting) for path in folder.rglob("[!.]*"))
        return sorted({p for p in found if p.suffix in suffixes and is_written_by_hand(p)})

    def listed(self, key: str) -> Iterator[tuple[Path, Section]]:
        """Each entry under `sources`, `models` or `seeds`, with its file."""
        for path in self.files(".yml", ".yaml"):
            if f"{key}:" in (text := read_text(path)) or f'"{key}"' in text:
                yield from ((path, entry) for entry in sections(read_yaml(path), key))

    def value(self, written: Any) -> str:
        """A YAML value with its Jinja worked out. Raises NotKnown."""
        return "" if written is None else self.sandbox.with_values(self.sandbox.render(str(written))).strip()

    def description(self, written: Any) -> str:
        text = "" if written is None else str(written)
        try:
            return self.sandbox.with_values(self.sandbox.render(text, doc=lambda *name: self._docs[name[-1]])).strip()
        except NotKnown:
            return text.strip()

    @cached_property
    def _docs(self) -> dict[str, str]:
        return {name: text.strip() for path in self.files(".md") for name, text in _DOCS.findall(read_text(path))}


def is_written_by_hand(path: Path) -> bool:
    return path.is_file() and is_users(path)
