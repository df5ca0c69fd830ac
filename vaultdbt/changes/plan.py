"""Compares the lock file with the model, and says what each difference does."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from vaultdbt.changes.format_1 import migrated
from vaultdbt.changes.lock import Lock, LockedTable
from vaultdbt.changes.traits import changed_traits
from vaultdbt.checksum import digest
from vaultdbt.model.types import widens
from vaultdbt.resolve.tables import Loaded, Vault

Effect = Literal["new_table", "added_column", "new_versions", "rebuilt", "in_place", "retired", "splits_history"]
_REHASH = "Undo the edit, or redo the stored hashes: `vaultdbt generate --rehash`."
_MOVE = "Undo the edit. Or move it in each warehouse, as well as the vault_ tables, and accept it."
_NEW_TABLE = "Undo the edit, or make it under a new name, so that a new table starts beside the old one."


@dataclass(frozen=True)
class Change:
    table: str
    effect: Effect
    what: str
    way_forward: str = ""
    can_rehash: bool = False

    def as_json(self) -> dict[str, str]:
        return {"table": self.table, "effect": self.effect, "what": self.what, "way_forward": self.way_forward}

    def __str__(self) -> str:
        if self.effect == "splits_history":
            return f"{self.table}: would split history: {self.what} {self.way_forward}"
        return f"{self.table}: {self.what}"


def plan(vault: Vault, old: list[Lock], new: Lock) -> list[Change]:
    """A warehouse may hold what either side of a merge loaded, so the model is compared with each."""
    sides = _sides(vault, old) or [Lock(new.recipe, {})]
    changes = list(dict.fromkeys(change for side in sides for change in _changes(vault, side, new)))
    known = [name for name in new.tables if any(_locked_as(side, vault, name) for side in sides)]
    return [_unless_hash_is_chosen(vault, change) for change in changes + _rehashed_children(changes, new, known)]


def _unless_hash_is_chosen(vault: Vault, change: Change) -> Change:
    """A rehash works from stored columns, and so can give a table only its ordinary hashes."""
    table = vault.tables.get(change.table)
    if change.can_rehash and isinstance(table, Loaded) and table.has_own_hash:
        return Change(change.table, change.effect, change.what, f"{_REHASH} For that, remove its 'hashed'.")
    return change


def mark_rehashes(vault: Vault, old: list[Lock], new: Lock, changes: list[Change]) -> None:
    """Carries marks over, and sets a new one on each table that `changes` lets be rehashed."""
    sides, rehashed = _sides(vault, old), {change.table for change in changes if change.can_rehash}
    for name, table in new.tables.items():
        marks = {locked.rehash for side in sides if (locked := _locked_as(side, vault, name)) and locked.rehash}
        # A warehouse that has had one side's rehash still lacks the other's.
        table.rehash = digest(sorted(marks)) if len(marks) > 1 else next(iter(marks), "")
        if name in rehashed or (rehashed and table.kind == "stage"):
            table.rehash = digest([table.rehash, new.recipe, table.hash_input, table.parents])


def note_former_names(vault: Vault, old: list[Lock], new: Lock) -> None:
    """A warehouse may have missed several renames, so a table keeps each name that no other has taken."""
    sides = _sides(vault, old)
    for name, table in new.tables.items():
        names = [vault.tables[name].renamed_from]
        for side in sides:
            names += locked.former_names if (locked := _locked_as(side, vault, name)) else []
        table.former_names = [former for former in dict.fromkeys(names) if former and former not in vault.tables]


def _sides(vault: Vault, old: list[Lock]) -> list[Lock]:
    sides = [migrated(side, vault) for side in old]
    if len(sides) > 1:
        # Where one branch renamed a table that the other changed, git gives that other side both names.
        for side in sides:
            for table in vault.tables.values():
                if table.renamed_from in side.tables:
                    side.tables.pop(table.name, None)
    return sides


def _locked_as(old: Lock, vault: Vault, name: str) -> LockedTable | None:
    return old.tables.get(name) or old.tables.get(vault.tables[name].renamed_from or "")


def _changes(vault: Vault, old: Lock, new: Lock) -> list[Change]:
    successors = {former: name for name in new.tables if (former := vault.tables[name].renamed_from)}
    renamed = {former: name for former, name in successors.items() if former in old.tables and name not in old.tables}
    before = {renamed.get(name, name): table for name, table in old.tables.items()}
    # After a merge, one branch's satellite may name a parent that the other has renamed.
    parent_names = {former: name for former, name in successors.items() if former not in before}
    changes = [Change(name, "in_place", f"renamed in place from {former}.") for former, name in renamed.items()]
    added = [name for name in new.tables if name not in before]
    reordered = {name for name, table in new.tables.items() if name in before and _is_reordered(before[name], table)}
    traits = ", ".join(trait for trait, value in new.recipe.items() if old.recipe.get(trait) != value)
    for name, table in new.tables.items():
        if name not in before:
            sources = f" that backfills from {', '.join(table.feeds)}" if table.feeds else ""
            changes.append(Change(name, "new_table", f"new table{sources}."))
        elif table.definition != before[name].definition or (table.definition and _has_moved(before[name], table)):
            changes.append(Change(name, "rebuilt", "rebuilt on the next run."))
        elif table.end != before[name].end:
            until = f"end at {table.end}" if table.end else "have no end"
            changes.append(Change(name, "in_place", f"its snapshots now {until}."))
        elif not table.definition:
            recipe = "" if table.recipe == before[name].recipe else traits or "on another branch"
            changes += _key_changes(name, before[name], table, recipe, parent_names)
            changes += _feed_changes(name, before[name], table, bool(reordered & {name, *table.parents}))
            changes += _column_changes(name, before[name], table, bool(recipe))
            changes += _trait_changes(name, before[name], table)
    for name, table in before.items():
        for taken in (former for former in table.former_names if former in added and name in new.tables):
            what = f"{name} had this name, and a warehouse that has not run since would give it those rows."
            changes.append(Change(taken, "splits_history", what, "Run dbt in each warehouse first, and accept it."))
    for name in sorted(before.keys() - new.tables.keys()):
        changes.append(_removal(name, before[name], [n for n in added if new.tables[n].kind == before[name].kind]))
    return changes


def _needs_rehash(name: str, what: str) -> Change:
    return Change(name, "splits_history", what, _REHASH, can_rehash=True)


def _removal(name: str, table: LockedTable, successors: list[str]) -> Change:
    if table.definition or not successors:
        return Change(name, "retired", "no longer loaded. The table and its rows stay in the warehouse.")
    return Change(
        name,
        "splits_history",
        f"its rows would stay behind while {' or '.join(successors[:3])} starts empty.",
        f"If it was renamed, say 'renamed_from: {name}' on its successor.",
    )


def _key_changes(
    name: str, old: LockedTable, new: LockedTable, recipe: str, renamed: dict[str, str]
) -> Iterator[Change]:
    parents = [renamed.get(parent, parent) for parent in old.parents]
    if _is_reordered(old, new):
        yield _needs_rehash(name, "its hubs are in another order, which changes every hash.")
    elif parents != new.parents:
        what = f"it belonged to {', '.join(parents)}, and now to {', '.join(new.parents)}."
        yield Change(name, "splits_history", what, _NEW_TABLE)
    elif old.hash_input != new.hash_input:
        what = f"its key was ({'; '.join(old.hash_input)}) and is now ({'; '.join(new.hash_input)})."
        same_columns = sorted(_key_columns(old)) == sorted(_key_columns(new)) and not _gains_case(old, new)
        if same_columns and new.kind != "reference":
            yield _needs_rehash(name, what)
        else:
            yield Change(name, "splits_history", what, _NEW_TABLE)
    elif recipe and new.kind != "stage":
        yield _needs_rehash(name, f"the hash recipe changed ({recipe}).")
    for setting, value in new.versioning.items():
        was = old.versioning.get(setting, value)
        # A driving key's columns may be renamed or moved, as long as it is not both.
        same_key = setting == "driving_key" and (was.keys() == value.keys() or {*was.values()} == {*value.values()})
        if was != value and not same_key:
            yield Change(name, "splits_history", f"'{setting}' changed, and with it what a row means.", _NEW_TABLE)
    if bool(old.versioning) != bool(new.versioning):
        yield Change(name, "splits_history", "it changes between a reference hub and a reference table.", _NEW_TABLE)


def _is_reordered(old: LockedTable, new: LockedTable) -> bool:
    before, after = (list(zip(_hash_key_names(table), table.parents, strict=False)) for table in (old, new))
    return before != after and sorted(before) == sorted(after)


def _hash_key_names(table: LockedTable) -> list[str]:
    return [table.columns[f"#{n + 1}"][0] for n in range(len(table.parents))] if table.kind == "link" else []


def _key_columns(table: LockedTable) -> list[list[str]]:
    hashes = 1 + len(_hash_key_names(table))
    return [column for identity, column in table.columns.items() if identity[0] == "#" and int(identity[1:]) >= hashes]


def _gains_case(old: LockedTable, new: LockedTable) -> bool:
    """Stored keys are upper-cased, so their letter case cannot be had back."""
    return " ".join(new.hash_input).count("case-sensitive") > " ".join(old.hash_input).count("case-sensitive")


def _feed_changes(name: str, old: LockedTable, new: LockedTable, is_reordered: bool) -> Iterator[Change]:
    for feed in sorted(old.feeds.keys() - new.feeds.keys()):
        yield Change(name, "retired", f"no longer reads {feed}. What that loaded stays.")
    for feed, now in new.feeds.items():
        was = old.feeds.get(feed)
        if was is None:
            yield Change(name, "in_place", f"backfills from {feed}.")
            continue
        lost, gained = set(was["keys"]) - set(now["keys"]), set(now["keys"]) - set(was["keys"])
        only_order = sorted(sorted(key.split(", ")) for key in lost) == sorted(sorted(k.split(", ")) for k in gained)
        if lost and gained and not (only_order and is_reordered):
            what = f"{feed} gave its key from {'; '.join(sorted(lost))}, and now from {'; '.join(sorted(gained))}."
            yield Change(name, "splits_history", what, "If the values are the same, accept it. " + _NEW_TABLE)
        elif gained and not lost:
            yield Change(name, "in_place", f"backfills more keys from {feed}.")
        for setting in ("delivery", "loaded_at", "snapshot_by"):
            # Without a load date nothing was read that could be read again.
            if was.get(setting) != now.get(setting) and was.get("loaded_at") and now.get("loaded_at"):
                what = f"'{setting}' of {feed} changed, so loaded deliveries would be read again in another way."
                yield Change(name, "splits_history", what, "Purge them from the source, then accept it. " + _NEW_TABLE)


def _column_changes(name: str, old: LockedTable, new: LockedTable, recipe_changed: bool) -> Iterator[Change]:
    versioned = new.kind == "satellite"
    added = [
        column[0] for identity, column in new.columns.items() if identity not in old.columns and identity[0] != "#"
    ]
    old_names = {column[0] for column in old.columns.values()}
    for identity, (column, type_, *marks) in new.columns.items():
        if identity not in old.columns:
            if column in added:
                yield Change(name, "added_column", f"added column {column}, filled from the next delivery on.")
            continue
        old_column, old_type, *old_marks = old.columns[identity]
        if column != old_column and column not in old_names:
            yield Change(name, "in_place", f"column {old_column} is renamed in place to {column}.")
        if type_ != old_type and widens(old_type, type_):
            yield Change(name, "in_place", f"column {column} is widened in place from {old_type} to {type_}.")
        elif type_ != old_type and not (
            recipe_changed and {type_, old_type} == {"binary", "string"} and identity[0] == "#"
        ):
            advice = "Widen it instead (int to bigint, a decimal to more digits), or retire it and add a new column."
            yield Change(
                name, "splits_history", f"column {column} is narrowed or changed from {old_type} to {type_}.", advice
            )
        if bool(marks) != bool(old_marks):
            how = f"is now {marks[0]}" if marks else "is compared again"
            yield Change(name, "new_versions", f"column {column} {how}: one new version per key with a value in it.")
    for identity, (column, _, *marks) in old.columns.items():
        if identity not in new.columns and identity[0] != "#":
            what = f"column {column} keeps its data, gets no more, and leaves the views"
            what += ": one new version per key with a value in it." if versioned and not marks else "."
            what += (
                f" If it was renamed, say 'renamed_columns: {{{added[0]}: {column}}}'." if added and versioned else ""
            )
            yield Change(name, "new_versions" if versioned and not marks else "retired", what)


def _has_moved(old: LockedTable, new: LockedTable) -> bool:
    return old.place not in ("", new.place)


def _trait_changes(name: str, old: LockedTable, new: LockedTable) -> Iterator[Change]:
    if not old.place:
        return
    if _has_moved(old, new):
        yield Change(name, "splits_history", f"it would start empty in {new.place}, and leave {old.place}.", _MOVE)
    if changed := changed_traits(old.traits, new.traits):
        is_reordered = "the order of the hashdiff's columns" in changed
        yield Change(name, "new_versions" if is_reordered else "in_place", f"changed: {', '.join(changed)}.")
    for feed in sorted(old.reads.keys() & new.reads.keys()):
        changed = changed_traits(old.reads[feed], new.reads[feed])
        replaced = {*changed} & old.reads[feed].keys() & new.reads[feed].keys()
        if "the place of its error table" in replaced:
            what = f"the error table of {feed} would start empty in {new.reads[feed]['the place of its error table']}."
            yield Change(name, "splits_history", what, _MOVE)
        elif "key_prefix" in replaced and old.feeds.get(feed) == new.feeds.get(feed):
            yield Change(name, "splits_history", f"the key prefix of {feed} has another letter case.", _NEW_TABLE)
        elif "sequence_by" in changed and old.versioning.get("sequence_by") and new.versioning.get("sequence_by"):
            what = f"'sequence_by' of {feed} changed, so stored and new rows would be ordered by different things."
            yield Change(name, "splits_history", what, _NEW_TABLE)
        elif changed:
            effect = f"It counts from the next delivery; `vaultdbt backfill {feed}` applies it to earlier ones."
            if {"where", "what it reads"} & {*changed}:
                effect = "Stored rows stay. Rows that it shows now, and did not before, are loaded whatever their date."
            yield Change(name, "in_place", f"changed for {feed}: {', '.join(changed)}. {effect}")


def _rehashed_children(changes: list[Change], new: Lock, known: list[str]) -> list[Change]:
    rehashed = {change.table for change in changes if change.can_rehash}
    return [
        _needs_rehash(name, f"the hashes of {table.parents[0]} change.")
        for name in known
        if (table := new.tables[name]).kind == "satellite" and table.parents[0] in rehashed and name not in rehashed
    ]
