"""Current and history views, over one satellite or all of a parent's, and result views."""

from collections import Counter
from dataclasses import replace

from vaultdbt.model import spec
from vaultdbt.resolve.context import Context
from vaultdbt.resolve.entities import Entities, Entity, Relation
from vaultdbt.resolve.names import FreeNames
from vaultdbt.resolve.satellites import Satellites
from vaultdbt.resolve.tables import (
    Attachment,
    Column,
    KeyedTable,
    ParentView,
    ResultView,
    SatelliteView,
    Table,
    VersionedTable,
)

VALIDITY = ("valid_from", "valid_to", "is_current")
# A satellite, the columns that hold its parent's key, and its columns by the names that they wish for.
Chosen = tuple[VersionedTable, tuple[str, ...], dict[str, Column]]


def add_views(context: Context, entities: Entities, satellites: Satellites) -> None:
    for name, satellite in satellites.by_name.items():
        views = satellites.sections[name].views
        for kind in dict.fromkeys(context.settings.defaults.views if views is None else views):
            _add_satellite_view(context, satellite, kind)
    parents: list[Entity | Relation] = [*entities.keyed.values(), *entities.links.values()]
    for parent in parents:
        table = context.tables[parent.table]
        if isinstance(parent.section, spec.Hub | spec.Link) and isinstance(table, KeyedTable):
            for kind in dict.fromkeys(parent.section.views):
                _add_parent_view(context, table, satellites, kind)


def add_result_views(context: Context) -> None:
    for table in list(context.tables.values()):
        if table.materialized == "vault_table" and table.layer != "stage":
            name = context.namer.table(
                context.naming.result_view, kind=table.kind, name=table.subject, model=table.name
            )
            view = ResultView(
                name=name,
                kind="view",
                subject=table.subject,
                layer=table.layer,
                description=table.description,
                columns=table.columns,
                reads=(table.name,),
                table=table,
            )
            context.add(view, context.written_at[table.name])


def _view_name(context: Context, table: Table, kind: str) -> str:
    return context.namer.table(getattr(context.naming, f"{kind}_view"), model=table.name)


def _add_satellite_view(context: Context, satellite: VersionedTable, kind: str) -> None:
    written, history = context.written_at[satellite.name], kind == "history"
    validity = context.audit(*VALIDITY) if history else []
    free = FreeNames(column.name for column in validity)
    stored = [replace(c, name=free.take(c.name, f"{satellite.subject}_{c.name}")) for c in satellite.columns]
    view = SatelliteView(
        name=_view_name(context, satellite, kind),
        kind="view",
        subject=satellite.subject,
        layer=satellite.layer,
        description=f"{'Every version' if history else 'The latest live version'} in {satellite.name}.",
        columns=(*stored, *validity),
        reads=(satellite.name,),
        satellite=satellite,
        history=history,
    )
    context.add(view, written)


def attach(chosen: list[Chosen], free: FreeNames, labels: FreeNames) -> tuple[list[Attachment], list[Column]]:
    """Names the columns of several satellites. A name that two of them use gets each one's name in front."""
    uses = Counter(name.lower() for satellite, _, columns in chosen if not satellite.multi_active for name in columns)
    attachments, outputs = [], []
    for satellite, on, columns in chosen:
        label = labels.take(f"{satellite.subject}_versions".lower())
        if satellite.multi_active:
            fields = ", ".join(f"`{name}`: {column.type}" for name, column in columns.items())
            name, personal = free.take(satellite.subject), any(column.personal for column in columns.values())
            description = f"The rows of {satellite.name}."
            outputs.append(Column(name, f"array<struct<{fields}>>", description=description, personal=personal))
            attachments.append(Attachment(satellite, label, on, {n: c.name for n, c in columns.items()}, name))
            continue
        names = {}
        for name, column in columns.items():
            qualified = f"{satellite.subject}_{name}"
            wishes = [name, qualified] if uses[name.lower()] == 1 else [qualified]
            names[output := free.take(*wishes)] = column.name
            outputs.append(replace(column, name=output, purpose="payload", required=False))
        attachments.append(Attachment(satellite, label, on, names))
    return attachments, outputs


def shown_columns(context: Context, satellite: VersionedTable) -> dict[str, Column]:
    """What a satellite has to say: its payload, or else whether the key is open."""
    flag = [c for c in satellite.columns if c.name == context.naming.is_deleted]
    return {c.name: c for c in satellite.payload} or {f"{satellite.subject}_{c.name}": c for c in flag}


def _add_parent_view(context: Context, parent: KeyedTable, satellites: Satellites, kind: str) -> None:
    history = kind == "history"
    own = [column for column in parent.columns if column.purpose != "audit"]
    validity = context.audit("is_deleted", *VALIDITY) if history else []
    described = [satellite for satellite in satellites.of(parent) if satellite.history != "deliveries"]
    chosen = [(satellite, parent.key, {c.name: c for c in satellite.payload}) for satellite in described]
    attachments, outputs = attach(chosen, FreeNames(column.name for column in own + validity), FreeNames())
    effectivity = satellites.effectivity.get(parent.name)
    judges = [effectivity] if effectivity else [satellite for satellite in described if satellite.takes_deletes]
    view = ParentView(
        name=_view_name(context, parent, kind),
        kind="view",
        subject=parent.subject,
        layer=parent.layer if all(s.layer == "raw" for s in described) else "business",
        description=f"Each {parent.subject} with all of its satellites, {'over time' if history else 'as it is now'}.",
        columns=(*own, *outputs, *validity),
        reads=(parent.name, *(attachment.satellite.name for attachment in attachments)),
        parent=parent,
        attachments=tuple(attachments),
        ended_by=tuple(one.label for one in attachments if any(one.satellite is judge for judge in judges)),
        history=history,
    )
    context.add(view, context.written_at[parent.name])
