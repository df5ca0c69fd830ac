"""Puts the vault, the styles and the scripts into one HTML file."""

import base64
import hashlib
from dataclasses import asdict
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from vaultdbt.dbt_project import read_dbt_project
from vaultdbt.map.catalogue import catalogue
from vaultdbt.map.extract import Extract
from vaultdbt.map.graph import COLOURS, model_graph
from vaultdbt.map.hash_keys import hash_box
from vaultdbt.map.layout import diagrams
from vaultdbt.resolve.tables import Vault

_ASSETS = Path(__file__).parent / "assets"
_SCRIPTS = "shared navigation keyboard viewport landmarks diagram layers details hashing hash_box timeline search app"


def page(vault: Vault, project: Path, extract: Extract | None = None) -> str:
    content = {
        "tables": catalogue(vault, project),
        "diagrams": diagrams(model_graph(vault)),
        "hashing": hash_box(vault),
        "samples": {name: asdict(sample) for name, sample in extract.samples.items()} if extract else None,
        "timelines": [asdict(timeline) for timeline in extract.timelines] if extract else [],
    }
    colours = "".join(f".{kind} {{ --fill: {fill}; --line: {line}; }}\n" for kind, (fill, line) in COLOURS.items())
    style = _asset("page.css") + colours
    script = '"use strict";\n' + "\n".join(_asset(f"{name}.js") for name in _SCRIPTS.split())
    environment = Environment(loader=FileSystemLoader(_ASSETS), autoescape=True, undefined=StrictUndefined)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.get_template("page.html.j2").render(
        title=read_dbt_project(project).name,
        taken_at=extract and extract.taken_at,
        content=content,
        style=style,
        script=script,
        # The browser then runs this script and no other, and fetches nothing.
        policy=f"default-src 'none'; style-src {_fingerprint(style)}; script-src {_fingerprint(script)}",
    )


def _asset(name: str) -> str:
    return (_ASSETS / name).read_text(encoding="utf-8")


def _fingerprint(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
