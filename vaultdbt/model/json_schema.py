"""The model's JSON Schema, from the same classes that read it. Editors use it to complete and check."""

import dataclasses
import json
from datetime import datetime
from typing import Any, Literal, get_args, get_origin

from vaultdbt.model.decode import accepts_one_text, keys_of, options_of
from vaultdbt.model.spec import Model

SCHEMA_FILE = "vault.schema.json"
_SCALARS: dict[Any, dict[str, Any]] = {
    str: {"type": ["string", "number", "boolean"]},  # any scalar is read as text
    bool: {"type": "boolean"},
    int: {"type": "integer"},
    datetime: {"type": "string"},
    Any: {},
}


def schema_text() -> str:
    definitions: dict[str, Any] = {}
    _schema(Model, definitions)
    root = {"$schema": "http://json-schema.org/draft-07/schema#", "title": "vaultdbt model", **definitions.pop("Model")}
    return json.dumps({**root, "definitions": definitions}, indent=1) + "\n"


def _schema(hint: Any, definitions: dict[str, Any]) -> dict[str, Any]:
    options = [_option(option, definitions) for option in options_of(hint)]
    if accepts_one_text(hint):
        options.append(options[0]["items"])
    return options[0] if len(options) == 1 else {"anyOf": options}


def _option(option: Any, definitions: dict[str, Any]) -> dict[str, Any]:
    origin, arguments = get_origin(option), get_args(option)
    if origin is Literal:
        return {"enum": list(arguments)}
    if origin is list:
        return {"type": "array", "items": _schema(arguments[0], definitions)}
    if origin is dict:
        names = {} if arguments[0] is str else {"propertyNames": _schema(arguments[0], definitions)}
        return {"type": ["object", "null"], **names, "additionalProperties": _schema(arguments[1], definitions)}
    if not (isinstance(option, type) and dataclasses.is_dataclass(option)):
        return _SCALARS[option]
    if option.__name__ not in definitions:
        keys = keys_of(option)
        definitions[option.__name__] = {
            "type": ["object", "null"],
            "properties": {
                name: {"description": field.metadata["doc"], **_schema(hint, definitions)}
                for name, (field, hint) in keys.items()
            },
            # A source may be spread over several files.
            "required": [name for name, (field, _) in keys.items() if field.metadata["required"] and name != "tables"],
            "additionalProperties": False,
        }
    return {"allOf": [{"$ref": f"#/definitions/{option.__name__}"}]}
