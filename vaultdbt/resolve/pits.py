"""Point-in-time tables, and the calendar that they share with bridges."""

import re
from datetime import datetime, time
from typing import Literal

from vaultdbt.model import spec
from vaultdbt.resolve.context import Context, ForeignKey
from vaultdbt.resolve.entities import Entities
from vaultdbt.resolve.keyed import keyed_table
from vaultdbt.resolve.names import check_letter_case
from vaultdbt.resolve.satellites import Satellites
from vaultdbt.resolve.tables import Calendar, Column, KeyedTable, Pit, Pointer, VersionedTable


def add_pits(context: Context, entities: Entities, satellites: Satellites) -> None:
    check_letter_case(context.model.pits, "PIT", context.problems)
    for name, pit in context.model.pits.items():
        if anchor := keyed_table(context, entities, pit.anchor, f"PIT '{name}'", "hub", "link"):
            _add_pit(context, satellites, name, pit, anchor)


def calendar_of(context: Context, name: str, section: spec.Snapshots, default: Literal["day"] | None) -> Calendar:
    every = section.every or default
    if section.start and section.end and section.start > section.end:
        context.problems.add(name, f"'{name}' ends before it starts.")
    if every is None and (section.start or section.end or section.keep):
        context.problems.add(name, f"'start', 'end' and 'keep' of '{name}' need 'every'.")
    if every == "change" and (section.start or section.end or section.keep not in (None, "all")):
        context.problems.add(name, f"with 'every: change', '{name}' has no snapshots to start, end or thin.")
    keep: dict[str, int | str] = {str(every): 35, "month": "all"}
    if section.keep:
        keep = {str(every): "all"} if section.keep == "all" else {str(p): n for p, n in section.keep.items()}
    if any(isinstance(count, int) and count < 1 for count in keep.values()):
        context.problems.add(name, f"'keep' of '{name}' must keep at least one of each period that it names.")
    at, end = _time_of_day(context, name, section.at, every), section.end
    if at and end and end.time() == time():  # a day as the end stands for that day's snapshot
        end = datetime.combine(end.date(), at, end.tzinfo)
    return Calendar(every, section.start, end, keep if every not in (None, "change") else {}, at)


def _time_of_day(context: Context, name: str, written: str | None, every: str | None) -> time | None:
    if written is None:
        return None
    if every not in ("day", "week", "month"):
        context.problems.add(written, f"'at' of '{name}' needs 'every' to be day, week or month.")
    elif not (clock := re.fullmatch(r"([01]?[0-9]|2[0-3]):([0-5][0-9])(?::([0-5][0-9]))?", written)):
        context.problems.add(written, f"'at' must be a time of day in UTC, such as 06:30, not '{written}'.")
    elif (at := time(int(clock[1]), int(clock[2]), int(clock[3] or 0))) != time():
        return at
    return None


def _add_pit(context: Context, satellites: Satellites, name: str, section: spec.Pit, anchor: KeyedTable) -> None:
    naming, table_name = context.naming, context.table_name(context.naming.pit, name, "PIT", section)
    calendar = calendar_of(context, name, section, "day")
    columns = [context.hash_column(anchor.key[0], f"The {anchor.subject}."), *context.audit("snapshot_date")]
    columns += context.audit("snapshot_end") if calendar.every == "change" else []
    pointers = []
    chosen = _pit_satellites(context, satellites, name, section, anchor)
    mandatory = _mandatory(context, satellites, name, section, [satellite.name for satellite in chosen])
    given = _pointer_names(context, satellites, name, section, chosen)
    for satellite in chosen:
        key, load_date = given.get(satellite.name, (None, None))
        pointer = Pointer(
            satellite,
            context.namer.given(key, naming.pit_key, model=satellite.name),
            context.namer.given(load_date, f"{satellite.name}_{naming.load_date}"),
            f"{satellite.name}_{naming.load_sequence}" if satellite.sequence_type else None,
            satellite.name in mandatory,
        )
        pointers.append(pointer)
        fallback = "the ghost" if satellite.has_ghost else "nothing"
        description = f"Leads to the version of {satellite.name} that held then, else to {fallback}."
        types = [context.recipe.hash_type, "timestamp", satellite.sequence_type]
        columns += [
            Column(column, type_, "audit", description, required=satellite.has_ghost)
            for column, type_ in zip((pointer.key, pointer.load_date, pointer.sequence), types, strict=True)
            if column and type_
        ]
    foreign: ForeignKey = (anchor.subject, anchor.key, anchor.name, anchor.key)
    table = Pit(
        name=table_name,
        kind="pit",
        subject=name,
        **context.common(section, "business", f"Which satellite versions held for each {anchor.subject}, and when."),
        columns=tuple(columns),
        constraints=context.constraints(table_name, section, [*anchor.key, naming.snapshot_date], (), [foreign]),
        reads=(anchor.name, *(pointer.satellite.name for pointer in pointers)),
        anchor=anchor,
        calendar=calendar,
        rebuild=section.rebuild,
        pointers=tuple(pointers),
    )
    context.add(table, name)


def _mandatory(context: Context, satellites: Satellites, name: str, section: spec.Pit, chosen: list[str]) -> list[str]:
    found = {written: satellites.find(context, written, f"PIT '{name}'") for written in section.mandatory}
    for written, satellite in found.items():
        if satellite and satellite.name not in chosen:
            context.problems.add(written, f"PIT '{name}' does not point at '{written}'. List it under 'satellites'.")
    return [satellite.name for satellite in found.values() if satellite]


def _pointer_names(
    context: Context, satellites: Satellites, name: str, section: spec.Pit, chosen: list[VersionedTable]
) -> dict[str, list[str]]:
    names = {}
    for written, columns in section.pointers.items():
        satellite = satellites.find(context, written, f"PIT '{name}'")
        if satellite and (len(columns) != 2 or satellite.name not in (one.name for one in chosen)):
            message = (
                f"'pointers' of PIT '{name}' takes one of its satellites, with a name for its key and its load date."
            )
            context.problems.add(written, message)
        elif satellite:
            names[satellite.name] = columns
    return names


def _pit_satellites(
    context: Context, satellites: Satellites, name: str, section: spec.Pit, anchor: KeyedTable
) -> list[VersionedTable]:
    chosen: dict[str, VersionedTable] = {}
    for written in section.satellites:
        satellite = satellites.find(context, written, f"PIT '{name}'")
        if satellite and satellite.parent != anchor.name:
            context.problems.add(written, f"satellite '{written}' describes {satellite.parent}, not {anchor.name}.")
        elif satellite and satellite.history == "latest":
            context.problems.add(written, f"a PIT cannot point at '{written}': 'history: latest' overwrites its rows.")
        elif satellite:
            chosen[satellite.name] = satellite
    if section.satellites:
        return list(chosen.values())
    default = [satellite for satellite in satellites.of(anchor) if satellite.history != "latest"]
    if not default and not satellites.broken:
        context.problems.add(
            name, f"PIT '{name}' has nothing to point at: {anchor.name} has no satellite with history."
        )
    return default
