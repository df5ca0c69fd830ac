"""Integration key options. They are written into each new hub, so a changed default never alters a key that exists."""

from dataclasses import replace
from typing import Any

from vaultdbt.model.settings import IntegrationKeys
from vaultdbt.problems import UserError


def layered(options: IntegrationKeys, settings: IntegrationKeys) -> IntegrationKeys:
    """The options over the project's settings. An option that shapes the keys also switches them on."""
    given = {name: value for name, value in vars(options).items() if value is not None}
    if any(given.values()):
        given.setdefault("enabled", True)
    return replace(settings, **given)


def hub_settings(keys: IntegrationKeys, **names: str) -> dict[str, Any]:
    if not keys.enabled:
        return {}
    name = pattern = keys.name or "{table}_bk"
    for placeholder, value in names.items():
        name = name.replace(f"{{{placeholder}}}", value).replace(f"<{placeholder}>", value)
    if set(name) & set("{}<>"):
        raise UserError(f"The integration key name '{pattern}' can use only {', '.join(f'{{{n}}}' for n in names)}.")
    shape = {"name": name, "separator": keys.separator or "||", "width": keys.width, "foreign": keys.foreign}
    written = {"integration_key": {key: value for key, value in shape.items() if value}}
    return ({"prefixed": True} if keys.prefix else {}) | written
