"""Projects for the map's tests."""

import json
import random
import re

from click.testing import CliRunner

from vaultdbt.cli import main
from vaultdbt.scaffold import scaffold

NOUNS = """account address asset branch campaign carrier claim contract customer device employee invoice
order payment policy product project shipment store supplier ticket vehicle warehouse""".split()  # noqa: SIM905


def project(folder, model):
    """`model` is YAML text, or data."""
    scaffold(folder)
    text = model if isinstance(model, str) else json.dumps(model, indent=1)
    (folder / "vault" / "model.yml").write_text(text, encoding="utf-8")
    return folder


def run_map(folder, *options):
    return CliRunner().invoke(main, ["map", str(folder), *options], catch_exceptions=False)


def mapped(folder, *options):
    """The path of the project's page."""
    result = run_map(folder, "--output", str(folder / "map.html"), *options)
    assert result.exit_code == 0, result.output
    return folder / "map.html"


def content_of(page):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page.read_text(encoding="utf-8"))[1])


def large_model(hub_count=80):
    """80 hubs give 500 hubs, links and satellites. As in real vaults, a few hubs have many links."""
    chance = random.Random(1)
    hubs = [f"{NOUNS[n % len(NOUNS)]}_{n // len(NOUNS) + 1}" for n in range(hub_count)]
    links, tables, ends = {}, {}, [hubs[0]]
    for n, hub in enumerate(hubs):
        others = [chance.choice(ends)] if n else []
        others += [chance.choice([h for h in hubs[max(0, n - 8) : n] if h not in others])] if n > 2 and n % 2 else []
        ends += [hub, *others]
        own = {f"{hub}_{other}": {"hubs": [hub, other]} for other in others}
        links |= own
        parents = {f"{hub}_{part}": hub for part in ("core", "status", "audit")}
        parents |= {name: name for name in list(own)[: n % 4 != 0]}
        tables[hub] = {
            "loaded_at": "loaded_at",
            "columns": {f"{h}_no": "string" for h in [hub, *others]}
            | {"name": "string", "amount": "decimal(12,2)", "status": "string", "loaded_at": "timestamp"},
            "keys": {h: f"{h}_no" for h in [hub, *others]},
            "links": list(own),
            "satellites": {s: {"parent": p, "columns": ["name", "amount", "status"]} for s, p in parents.items()},
        }
    return {
        "hubs": {hub: {"key": f"{hub}_no"} for hub in hubs},
        "links": links,
        "pits": {hub: {"anchor": hub} for hub in hubs[:3]},
        "sources": {"erp": {"tables": tables}},
    }
