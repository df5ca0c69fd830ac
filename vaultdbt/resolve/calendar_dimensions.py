"""Dimensions of days."""

from datetime import time

from vaultdbt.model import spec
from vaultdbt.resolve.context import Context
from vaultdbt.resolve.tables import CalendarDimension, Column

MAX_YEARS = 500
_COLUMNS = (
    Column("date", "date", description="The day. The row for unknown days has none."),
    Column("year", "int"),
    Column("quarter", "int"),
    Column("month", "int"),
    Column("month_name", "string"),
    Column("day", "int", description="The day of the month."),
    Column("day_of_year", "int"),
    Column("day_of_week", "int", description="1 for Monday, 7 for Sunday."),
    Column("day_name", "string"),
    Column("iso_year", "int", description="The year that the ISO week belongs to."),
    Column("iso_week", "int"),
    Column("is_weekend", "boolean"),
)
_OF_A_HUB = ("satellites", "lookups", "pit", "history", "track", "same_as", "prefer")


def add_calendar_dimension(
    context: Context, name: str, section: spec.Dimension, days: spec.Days
) -> CalendarDimension | None:
    table_name = context.table_name(context.naming.dimension, name, "dimension", section)
    for setting in _OF_A_HUB:
        if getattr(section, setting) != getattr(spec.Dimension(), setting):
            context.problems.add(name, f"the calendar '{name}' takes no '{setting}'. Add columns with 'derived'.")
    if not days.start or not days.end:
        return None
    if days.start.time() != time() or days.end.time() != time():
        context.problems.add(days, f"'start' and 'end' of the calendar '{name}' are days, such as 2026-01-31.")
    elif days.start > days.end:
        context.problems.add(days, f"the calendar '{name}' ends before it starts.")
    elif days.end.year - days.start.year > MAX_YEARS:
        advice = "Facts of other days meet its row for unknown days."
        context.problems.add(days, f"a calendar may span {MAX_YEARS} years at most. {advice}")
    key = Column(context.surrogate_key(name), "int", "key", "The day as yyyymmdd, or 0 if it is unknown.")
    derived = context.derived_columns(section)
    table = CalendarDimension(
        name=table_name,
        kind="dimension",
        subject=name,
        **context.common(section, "mart", f"Each day from {days.start.date()} to {days.end.date()}."),
        columns=(key, *_COLUMNS, *derived),
        constraints=context.constraints(table_name, section, [key.name]),
        start=days.start.date().isoformat(),
        end=days.end.date().isoformat(),
        derived=context.derived_inputs(section),
    )
    return context.add(table, name)
