"""What a run must know of a mart: its keys, and what a cached one is made from."""

from typing import Any

from vaultdbt.render.expressions import dependencies_of
from vaultdbt.resolve.tables import CalendarDimension, Mart, Vault, VersionedDimension


def describe(vault: Vault, mart: Mart | CalendarDimension) -> dict[str, Any]:
    meta: dict[str, Any] = {
        "foreign_keys": {key.name: key.parent for key in mart.constraints if key.parent},
        "rely": mart.rely,
        "has_versions": isinstance(mart, VersionedDimension),
    }
    if mart.materialized != "vault_rebuilt":
        return meta
    meta["made_from"] = inputs_of(vault, mart)
    # Whether its rows can change while its inputs do not. Of a dimension, a fact takes no derived column.
    meta["can_move"] = any(dependencies_of(column.sql or "").can_move for column in mart.derived)
    if isinstance(mart, Mart) and mart.same_as:
        meta["same_as"] = {"table": mart.same_as.name, "hub": mart.base.name, "key": mart.own_key}
    return meta


def inputs_of(vault: Vault, mart: Mart | CalendarDimension) -> list[str]:
    """The models that it reads, and those that it reads through a dimension that is a view."""
    names = list(mart.reads)
    for name in names:
        if vault.tables[name].materialized == "vault_view":
            names += [other for other in vault.tables[name].reads if other not in names]
    return names
