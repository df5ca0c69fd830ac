"""Cuts a whole model down to the parts that no earlier import offered, so that the user's edits stay."""

import json
from typing import Any

from vaultdbt.importing.memory import Memory
from vaultdbt.importing.proposal import Proposal
from vaultdbt.importing.yaml_text import Block, inline
from vaultdbt.model import spec
from vaultdbt.problems import UserError

# The order and number of these make a hash, so they are never added to.
_FIXED = ("key", "hubs", "dependent_keys", "driving_key")
# And these mean something only as a whole.
_WHOLE = ("hashed", "path", "pointers", "keep", "config", "take_over")


def keep_new_parts(proposal: Proposal, model: spec.Model, memory: Memory) -> None:
    is_fresh = model.sources.keys().isdisjoint(proposal.additions["sources"])
    offered = {} if is_fresh else {path: value for path, parts in memory.items() for value in parts.get("was", [])}
    now: dict[str, str] = {}
    _check_shared(proposal, model, offered)
    proposal.additions = _new_parts(proposal.additions, (), offered, now, proposal.notes) or {}
    for path in offered:
        parent = path.rpartition("/")[0]
        if path not in now and (parent in now or not parent):
            proposal.notes.append(f"{path.replace('/', '.')}: gone from the input. It stays in the model.")
    proposal.memory = {path: {"was": [value]} for path, value in now.items()}


def _check_shared(proposal: Proposal, model: spec.Model, offered: dict[str, str]) -> None:
    """An object that the model has under the same name is the same object, if it has the same shape."""
    for kind, part in (("hubs", "key"), ("references", "key"), ("links", "hubs")):
        for name, entry in list(proposal.additions[kind].items()):
            known = getattr(model, kind).get(name)
            if known is None or f"{kind}/{name}" in offered:
                continue
            theirs = [entry[part]] if isinstance(entry[part], str) else list(entry[part])
            ours = list(known.hubs if kind == "links" else known.key_)
            if theirs != ours and (kind == "links" or len(ours) != 1 or len(theirs) != 1):
                raise UserError(f"The model has '{name}' with {part} {inline(ours)}, not {inline(theirs)}. Rename one.")
            proposal.notes.append(f"{name}: the model has it already, and the imported tables feed it too.")
            del proposal.additions[kind][name]


def _new_parts(
    value: Any, steps: tuple[str, ...], offered: dict[str, str], now: dict[str, str], notes: list[str]
) -> Any:
    """None if all of it was offered before."""
    path = "/".join(steps)
    is_fixed = (
        (len(steps) == 3 and steps[-1] in _FIXED) or steps[-2:-1] == ("keys",) or steps[-1:] == ("dependent_keys",)
    )
    is_fixed |= (
        len(steps) > 2
        and steps[-1] in _WHOLE
        and steps[-2] not in ("columns", "derived", "tables", "satellites", "links")
    )
    is_column = len(steps) == 6 and steps[4] == "columns"
    if is_fixed or is_column or not isinstance(value, dict | list):
        now[path] = json.dumps(value["type"] if is_column and isinstance(value, dict) else value)
        if offered.get(path, now[path]) != now[path]:
            notes.append(f"{path.replace('/', '.')}: it is {now[path]} in the input now. The model is left as it is.")
        return None if path in offered else value
    if steps:
        now[path] = ""
    entries = value if isinstance(value, dict) else {name: name for name in value}
    found = {name: _new_parts(entry, (*steps, name), offered, now, notes) for name, entry in entries.items()}
    found = {name: entry for name, entry in found.items() if entry is not None}
    if path in offered and not found:
        return None
    if isinstance(value, list):
        return list(found)
    return Block(found, value.comment) if isinstance(value, Block) else found
