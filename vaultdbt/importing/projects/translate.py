"""Turns a project's definitions into a model. What cannot be carried over stays in the project, and is reported."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from vaultdbt.importing.memory import Memory
from vaultdbt.importing.missing_types import TypeSource
from vaultdbt.importing.new_parts import keep_new_parts
from vaultdbt.importing.projects import definitions as old
from vaultdbt.importing.projects.conventions import Conventions
from vaultdbt.importing.projects.feeds import Feeds, FeedTable
from vaultdbt.importing.projects.handover import hand_over
from vaultdbt.importing.projects.parents import Parent, Parents
from vaultdbt.importing.projects.project import OldProject
from vaultdbt.importing.projects.satellites import Satellite
from vaultdbt.importing.projects.types import Types
from vaultdbt.importing.proposal import Proposal, some_of, without_empty
from vaultdbt.importing.readers.dbt_jinja import NotKnown
from vaultdbt.importing.yaml_text import inline
from vaultdbt.model import spec
from vaultdbt.problems import UserError
from vaultdbt.render.escaping import jinja_literal
from vaultdbt.resolve.reserved import is_bare

_SECTIONS = {"hub": "hubs", "reference": "references", "link": "links", "pit": "pits", "bridge": "bridges"}


def import_project(
    root: Path, folder: Path, model: spec.Model, source: str, memory: Memory, dialect: str, given: TypeSource | None
) -> Proposal:
    """`root` is the old project, and `folder` the one that gets the model. They may be the same."""
    notes: list[str] = []
    project = OldProject(root, notes)
    types, refused = Types(project, dialect, given), dict(project.refused)
    earlier = model if memory and model.sources else None
    # A table may turn out not to fit after it has added to others, so the work starts over without it.
    while (translator := _Translator(project, types, source, refused, earlier)).translate():
        pass
    proposal = translator.proposal
    proposal.notes[:0] = [*(f"{name}: not carried over, as {cause}." for name, cause in refused.items()), *notes]
    if not translator.conventions.kinds:
        raise UserError("\n".join([*proposal.notes, "No table could be imported. Nothing was written."]))
    proposal.notes += _fixed_vars(project, proposal)
    hand_over(project, set(translator.conventions.kinds), translator.stages, folder, proposal)
    keep_new_parts(proposal, model, memory)
    _keep_settings(proposal, model, is_first=not earlier)
    return proposal


def _fixed_vars(project: OldProject, proposal: Proposal) -> list[str]:
    written = inline(proposal.additions)
    fixed = [name for name in project.vars_of_calls if f"var({jinja_literal(name)}" not in written]
    return [f"The vars {some_of(sorted(fixed))} were taken as the project has them now."] if fixed else []


def _keep_settings(proposal: Proposal, model: spec.Model, is_first: bool) -> None:
    """A model that has tables of its own must have the project's settings already."""
    settings, differing = proposal.additions.get("settings", {}), []
    for name, values in list(settings.items()):
        current = getattr(model.settings, name)
        current = current if isinstance(current, dict) else vars(current)
        settings[name] = {key: value for key, value in values.items() if current.get(key) != value}
        differing += [f"{name}.{key}: {value}" for key, value in settings[name].items()]
        if not settings[name]:
            del settings[name]
    if differing and is_first and model.sources:
        raise UserError(
            f"The project needs the settings {', '.join(differing)}, which would change the tables that the model has. "
            "Nothing was written. Import it into a project of its own."
        )


class _Translator:
    def __init__(
        self, project: OldProject, types: Types, source: str, refused: dict[str, str], earlier: spec.Model | None
    ) -> None:
        self.project, self.refused, self.proposal = project, refused, Proposal()
        self.notes = self.proposal.notes
        kinds = {name: table.kind for name, table in project.defined(old.OldTable).items()}
        snapshots = dict.fromkeys(project.defined(old.OldPit), "pit") | dict.fromkeys(
            project.defined(old.OldBridge), "bridge"
        )
        self.conventions = Conventions(
            project, {n: k for n, k in (kinds | snapshots).items() if n not in refused}, earlier, self.notes
        )
        self.feeds = Feeds(project.defined(old.OldStage), types, source)
        self.parents = Parents(self.feeds, self.conventions.names, self.notes)
        self.satellites: dict[str, Satellite] = {}
        self.common: dict[str, dict[str, Any]] = {}  # what each table takes from its model
        self.stages: set[str] = set()  # the old ones that the model replaces

    def translate(self) -> bool:
        """Whether further tables were refused."""
        for section in ("settings", *_SECTIONS.values(), "sources"):
            self.proposal.section(section)
        count = len(self.refused)
        steps: dict[str, Callable[[Any], object]] = {
            "hub": self.parents.add_hub,
            "reference": self.parents.add_hub,
            "link": self.parents.add_link,
            "satellite": self._add_satellite,
            "pit": self._add_pit,
            "bridge": self._add_bridge,
        }
        for kind, add in steps.items():
            for name in (name for name, own in self.conventions.kinds.items() if own == kind):
                try:
                    self._check_names(name, kind)
                    self.common[name] = self.conventions.common(
                        self.project.models[name], "business" if kind in ("pit", "bridge") else "raw"
                    )
                    add(self.project.models[name].definition)
                except NotKnown as cause:
                    self.refused[name] = str(cause)
        for parent in self.parents.found.values():
            self._add_parent(parent)
        tables = [table for alike in self.feeds.tables.values() for table in alike]
        for table in tables:
            self._add_source_table(table)
        self._report(tables)
        self.proposal.additions["settings"] = self.conventions.settings(table.stage for table in tables)
        return len(self.refused) > count

    def _check_names(self, name: str, kind: str) -> None:
        if name not in self.conventions.names:
            raise NotKnown(
                f"no free name of letters, digits and underscores gives it under `{self.conventions.naming[kind]}`"
            )
        if isinstance(table := self.project.models[name].definition, old.OldTable):
            for column in (table.hash_key, table.hashdiff, table.load_date, table.record_source):
                if column and not is_bare(column):
                    raise NotKnown(f"the name of its column {column} needs quotes")

    def _put(self, name: str, entry: dict[str, Any]) -> None:
        section = self.proposal.section(_SECTIONS[self.conventions.kinds[name]])
        section[self.conventions.names[name]] = without_empty(entry)

    def _add_parent(self, parent: Parent) -> None:
        entry = parent.entry | self.common[parent.table.name]
        if entry["hash_key"].lower() == f"{parent.name}_hk":
            del entry["hash_key"]
        if description := entry.get("effectivity_satellite", {}).pop("description", None):
            self.notes.append(
                f"{entry['effectivity_satellite']['name']}: its description is left out: {description:.40}"
            )
        self._put(parent.table.name, entry)

    def _add_satellite(self, table: old.OldTable) -> None:
        satellite = Satellite(table, self.parents)
        satellite.add(self.common[table.name])
        self.satellites[table.name] = satellite

    def _parent(self, name: str) -> Parent:
        found = next((parent for known, parent in self.parents.found.items() if known.lower() == name.lower()), None)
        if not found:
            raise NotKnown(f"{name} is not carried over")
        return found

    def _add_pit(self, pit: old.OldPit) -> None:
        anchor, views, pointers = self._parent(pit.anchor), self.project.defined(old.OldView), {}
        satellites = {name.lower(): satellite for name, satellite in self.satellites.items()}
        for name, columns in pit.pointers.items():
            satellite = satellites.get((views[name].satellite if name in views else name).lower())
            if not satellite or satellite.parent is not anchor:
                raise NotKnown(f"{name} is no satellite of {pit.anchor} that is carried over")
            pointers[satellite.name] = columns
        entry = {"anchor": anchor.name, "satellites": list(pointers), "pointers": pointers}
        self._put(pit.name, entry | self._calendar(pit) | self.common[pit.name])

    def _add_bridge(self, bridge: old.OldBridge) -> None:
        path = []
        for name, entered, left in bridge.steps:
            link = self._parent(name)
            if not link.role_of.keys() >= {entered.lower(), left.lower()}:
                raise NotKnown(f"{name} does not have both {entered} and {left}")
            path.append({"link": link.name, "from": link.role_of[entered.lower()], "to": link.role_of[left.lower()]})
        entry = {"anchor": self._parent(bridge.anchor).name, "path": path}
        self.notes.append(f"{bridge.name}: its columns are named like the hash keys of the links and hubs on its path.")
        self._put(bridge.name, entry | self._calendar(bridge) | self.common[bridge.name])

    def _calendar(self, table: old.OldPit | old.OldBridge) -> dict[str, Any]:
        calendars, settings = self.project.defined(old.OldCalendar), {"every": "day", "keep": "all"}
        if calendar := calendars.get(table.calendar):
            settings |= calendars.get(calendar.basis or "", calendar).settings | calendar.settings
        self.notes.append(
            f"{table.name}: it is rebuilt for each midnight UTC, and not for the moments in {table.calendar}. "
            "Its first run keeps the old table."
        )
        return settings

    def _add_source_table(self, table: FeedTable) -> None:
        origin, source = table.stage.origin, self.proposal.section("sources", table.source)
        reading: dict[str, Any] = {
            "description": self.project.folder.description(
                self.project.models[table.stage.name].properties.get("description")
            )
        }
        if not origin[1:]:
            reading["ref"] = origin[0]
        else:
            try:
                declared, listed = self.project.sources[origin[0], origin[1]]
                catalog = (
                    ""
                    if "target.database" in str(declared.get("database"))
                    else declared.get("database") or declared.get("catalog")
                )
                place = {
                    "catalog": catalog,
                    "schema": declared.get("schema") or origin[0],
                    "identifier": listed.get("identifier") or origin[1],
                }
                if any("{" in str(value) for value in place.values()):
                    raise NotKnown
                reading["identifier"] = place.pop("identifier")
                source.update({name: value for name, value in place.items() if value and name not in source})
            except KeyError, NotKnown:  # only dbt knows where it lies
                reading["sql"] = f"select * from {{{{ source({', '.join(map(jinja_literal, origin))}) }}}}"
        self.proposal.section("sources", table.source, "tables")[table.name] = table.entry(reading)
        self.stages.add(table.stage.name)

    def _report(self, tables: list[FeedTable]) -> None:
        for parent in self.parents.found.values():
            roles = {parent.name, *(role for (hub, _), role in self.parents.roles.items() if hub == parent.name)}
            now = {table.stage.name for table in tables if roles & {*table.keys, *table.links}}
            if further := sorted(now - {feed.stage for feed in parent.table.feeds}):
                self.notes.append(
                    f"{parent.table.name}: it now also gets the keys that {', '.join(further)} refers to."
                )
        for name, models in self.conventions.left_out.items():
            self.notes.append(
                f"The dbt config {name} is not carried over, of {some_of(models)}. Set it under `config`."
            )
        for table in tables:
            if untyped := table.untyped():
                self.notes.append(f"{table.stage.name}: declared as text for want of a type: {some_of(untyped, 8)}.")
        if any(table.untyped() for table in tables):
            self.notes.append(
                "A load stops at a stored column of another type than the model's. Declare the types, or delete the "
                "model file and import again: with --warehouse, with --ddl, or after `dbt docs generate`."
            )
