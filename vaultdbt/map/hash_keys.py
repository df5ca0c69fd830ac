"""What the page's hash box must know to form each hub's and link's key as the stages do."""

import json
from dataclasses import asdict
from typing import Any

from vaultdbt.resolve.tables import KeyedTable, Mapping, Vault


def hash_box(vault: Vault) -> dict[str, Any]:
    tables = [table for table in vault.tables.values() if isinstance(table, KeyedTable) and table.kind != "reference"]
    recipe = {name: value for name, value in asdict(vault.recipe).items() if "ghost" not in name}
    return {"recipe": recipe, "keys": [key for table in tables for key in keys_of(table)]}


def keys_of(table: KeyedTable) -> list[dict[str, Any]]:
    """One for all mappings that agree in their prefix, and in the types that the parts arrive in."""
    distinct: dict[str, dict[str, Any]] = {}
    for mapping in table.mappings:
        key = _key(table, mapping)
        distinct.setdefault(json.dumps([{**part, "name": ""} for part in key["parts"]]), key)
    return [{**key, "feed": key["feed"] if len(distinct) > 1 else None} for key in distinct.values()]


def _key(table: KeyedTable, mapping: Mapping) -> dict[str, Any]:
    stage, stored_as = mapping.stage, {source: name for name, source in mapping.values.items()}
    key = mapping.hash_key(table.key[0])
    parts: dict[str, dict[str, Any]] = {
        part.name: {
            "name": stored_as.get(part.name, part.name.removesuffix("_key")),
            "type": part.input.type if part.type == "string" else part.type,
            "is_typed": part.type != "string",
            "case_sensitive": part.case_sensitive,
        }
        for part in stage.parts
    }
    parts |= {
        prefix.name: {
            "name": "prefix",
            "type": "string",
            "prefix": prefix.text,
            "case_sensitive": prefix.case_sensitive,
            "covers": len(prefix.parts),  # the parts after it
        }
        for prefix in stage.prefixes
    }
    return {
        "table": table.name,
        "feed": stage.feed_name,
        "parts": [parts[name] for name, _ in key.parts],
        "separator": key.separator,
        "width": key.width,
    }
