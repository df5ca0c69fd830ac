"""Translates a TurboVault model. It is a vault already, so nothing is proposed: each object keeps its meaning."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from vaultdbt.importing import expressions
from vaultdbt.importing.column_types import type_or_text
from vaultdbt.importing.memory import Memory
from vaultdbt.importing.missing_types import TypeSource, complete
from vaultdbt.importing.naming import ModelNames, snake, stored_name
from vaultdbt.importing.new_parts import keep_new_parts
from vaultdbt.importing.proposal import Proposal, one_or_many, short, table_entry, without_empty
from vaultdbt.importing.readers.text_file import read_text
from vaultdbt.importing.readers.turbovault_workbook import Json, read_workbook
from vaultdbt.importing.readers.unread import Watched, unread_paths
from vaultdbt.importing.schema import SourceColumn, SourceTable, lower
from vaultdbt.importing.yaml_text import Block
from vaultdbt.model import spec
from vaultdbt.problems import UserError
from vaultdbt.resolve.names import FreeNames, is_plain

_AFFIXES = re.compile(r"^(hub|h|link|lnk|l|sat|s|ref|pit)_(?=.)|(?<=.)_(h|hub|l|nl|lnk|link|rh|s|sat|ms|ns|rs|bp|pit)$")
_HASH_KEY_AFFIXES = re.compile(r"^hk_|(_h)?(_hk|_hashkey)?$")
_RUN_TIME = re.compile(r"(sysdate|getdate|now|current_timestamp)(\(\))?|", re.I)
# An export repeats these, and they are read from their other place.
_SAID_TWICE = {
    *("hubs.business_key_columns", "hubs.source_tables.source_system", "hubs.source_tables.source_table"),
    *("links.link_type", "links.foreign_hashkeys", "links.payload_columns", "links.source_tables.source_system"),
    *("links.source_tables.source_table", "satellites.parent_entity_type", "satellites.source_system"),
    *(
        "satellites.source_table",
        "stages.columns",
        "stages.hashkeys.entity_type",
        "stages.hashkeys.business_key_columns",
    ),
    *("stages.multi_active_config", "sources.schema_name", "sources.database_name", "sources.tables.record_source"),
    *("sources.tables.load_date", "pits.tracked_entity_type", "reference_tables.reference_hub_name"),
}
CONTINUE_HINT = (
    "Hashes and names are vaultdbt's own. To continue a vault that TurboVault's dbt project has loaded, use "
    "`vaultdbt import project` on that, or set `settings.hashing.profile` to datavault4dbt_1 or datavault4dbt_2."
)


def translate(
    path: Path, model: spec.Model, source: str, memory: Memory, dialect: str, types: TypeSource | None
) -> Proposal:
    proposal = Proposal()
    try:
        is_workbook = path.suffix.lower() != ".json"
        export = (
            read_workbook(path, proposal.notes)
            if is_workbook
            else json.loads(read_text(path), object_pairs_hook=Watched)
        )
        _Translator(export, model, source, dialect, proposal).translate(types)
        if unread := sorted({found for found in unread_paths(export) if found not in _SAID_TWICE}):
            proposal.notes.append(f"{path}: these settings are not carried over: {', '.join(unread)}.")
    except json.JSONDecodeError as error:
        raise UserError(f"{path}:{error.lineno}:{error.colno}: not valid JSON: {error.msg}.") from None
    except KeyError as error:
        raise UserError(f"{path} is not a whole TurboVault export: {error} is missing.") from None
    except (TypeError, AttributeError, IndexError, RecursionError) as error:
        raise UserError(f"{path} does not have the shape of a TurboVault export: {error}.") from None
    keep_new_parts(proposal, model, memory)
    proposal.notes.append(CONTINUE_HINT)
    return proposal


@dataclass
class _Stage:
    section: Json
    table: SourceTable
    source: str
    name: str
    entry: Json = field(default_factory=lambda: {"keys": {}, "links": {}, "satellites": Block(), "derived": Block()})

    def column(self, name: str) -> str:
        """Notes that the vault needs this column."""
        if name.lower() not in lower(self.entry["derived"]) and not self.table.column(name):
            self.table.columns.append(SourceColumn(name, None))
        return name

    def hashed_for(self, entity: str) -> list[str]:
        """The columns that TurboVault hashes into a hub's or link's key here, in order. A workbook does not say."""
        found = [key for key in _listed(self.section, "hashkeys") if key["target_entity"] == entity]
        return _listed(found[0], "business_key_columns") if found else []


def _listed(section: Json, key: str) -> list[Any]:
    return section.get(key) or []


def _labels(entity: Json) -> Json:
    """Its folder, and what the workbook notes of it."""
    group = entity.get("group")
    labels = {"group": group and snake(group), "description": entity.get("description")}
    return without_empty(labels)


class _Translator:
    def __init__(self, export: Json, model: spec.Model, source: str, dialect: str, proposal: Proposal) -> None:
        self.export, self.source, self.dialect = export, source, dialect
        self.proposal, self.notes = proposal, proposal.notes
        # Names follow from the input alone, so that a second import, or a second workbook, meets the same objects.
        self.names = ModelNames(spec.Model(settings=model.settings))
        self.stages: list[_Stage] = []
        self.entities: dict[str, str] = {}  # TurboVault's name: ours
        self.hubs: dict[str, Json] = {}
        self.satellites: dict[str, tuple[str, Json]] = {}

    def translate(self, types: TypeSource | None) -> None:
        for section in ("hubs", "links", "references", "sources"):
            self.proposal.section(section)
        self._read_stages()
        complete(
            {s.table: self.proposal.section("sources", s.source).get("catalog") for s in self.stages}, types, self.notes
        )
        for stage in self.stages:
            self._add_derived(stage)
        for hub in self.export["hubs"]:
            self._add_hub(hub)
        for link in _listed(self.export, "links"):
            self._add_link(link)
        for satellite in _listed(self.export, "satellites"):
            self._add_satellite(satellite)
        for reference in _listed(self.export, "reference_tables"):
            self._add_reference_views(reference)
        for pit in _listed(self.export, "pits"):
            self._add_pit(pit)
        for stage in self.stages:
            self._add_table(stage)

    def _read_stages(self) -> None:
        sources = _listed(self.export, "sources")
        declared = {(s["name"], t["table_name"]): (s, t) for s in sources for t in _listed(s, "tables")}
        systems = {stage["source_system"] for stage in self.export["stages"]}
        for section in self.export["stages"]:
            system, listing = declared.get((section["source_system"], section["source_table"]), ({}, {}))
            table = SourceTable(section["source_table"], section.get("source_schema") or system.get("schema_name"))
            for column in _listed(listing, "columns") or _listed(section, "columns"):
                name = column if isinstance(column, str) else column["column_name"]
                written = None if isinstance(column, str) else column.get("datatype")
                table.columns.append(SourceColumn(name, self._type(written, f"{table.name}.{name}")))
            source = self.source if len(systems) == 1 else snake(section["source_system"])
            place = {"catalog": section.get("source_database") or system.get("database_name"), "schema": table.schema}
            if source not in self.proposal.section("sources"):
                self.proposal.section("sources", source).update(without_empty(place))
            name = self.names.table(source, table.name if is_plain(table.name) else snake(table.name))
            self.stages.append(_Stage(section, table, source, name))

    def _type(self, written: str | None, column: str) -> str | None:
        return type_or_text(written, self.dialect, column, self.notes) if written else None

    def _stage(self, feed: Json) -> _Stage:
        for keys in (["stage_name"], ["source_system", "source_table"], ["source_table"]):
            found = [s for s in self.stages if all(feed.get(k) and feed[k] == s.section.get(k) for k in keys)]
            if found:
                return found[0]
        raise KeyError(f"the stage of {feed.get('stage_name') or feed['source_table']}")

    def _add_derived(self, stage: _Stage) -> None:
        for derived in _listed(stage.section, "derived_columns"):
            name, origin = derived["target_column_name"], derived.get("source_column_name")
            if not stage.table.column(name):
                self._derive(stage, name, origin, derived.get("transformation"), derived.get("datatype"))
        for prejoin in _listed(stage.section, "prejoins"):
            target, conditions = prejoin["target_table"], prejoin["join_conditions"]
            other = self._stage({**stage.section, "stage_name": target, "source_table": target.rpartition(".")[2]})
            matches = list(zip(conditions["source_columns"], conditions["target_columns"], strict=False))
            if matches[1:] and (conditions.get("operator") or "and").lower() != "and":
                raise UserError(f"{stage.table.name}: its prejoin to {target} uses OR. Only AND can be imported.")
            matches = [(stage.column(own), other.column(theirs)) for own, theirs in matches]
            for extraction in prejoin["extraction_columns"]:
                found = other.table.column(other.column(extraction["source_column_name"]))
                assert found
                sql = expressions.looked_up(other.source, self._own_schema(other), other.name, found.name, matches)
                alias = extraction.get("target_column_alias") or found.name
                stage.entry["derived"][alias] = {"type": found.type or "string", "sql": sql}

    def _derive(self, stage: _Stage, name: str, origin: str | None, sql: str | None, written: str | None) -> None:
        column = stage.table.column(stage.column(origin)) if origin else None
        type_ = self._type(written, f"{stage.table.name}.{name}") or (column and column.type) or "string"
        reference = expressions.quoted(origin) if origin else ""
        stage.entry["derived"][name] = {
            "type": type_,
            "sql": (sql or reference).replace("[[source_column]]", reference),
        }
        if sql:
            self.notes.append(f"{stage.name}.{name}: its SQL was copied as it is. Check that it runs on Databricks.")

    def _add_hub(self, hub: Json) -> None:
        name = self.entities[hub["hub_name"]] = self.names.hub(*_wishes(hub["hub_name"]))
        parts = _listed(hub.get("hashkey") or {}, "business_keys")
        parts = parts or _listed(hub, "business_key_columns") or hub["reference_key_columns"]
        self.hubs[name] = {"hashkey": hub.get("hashkey"), "parts": parts}
        free = self.names.columns_beside([name])
        section = self.proposal.section("references" if hub.get("hub_type") == "reference" else "hubs")
        section[name] = {"key": one_or_many([stored_name(part, free) for part in parts])} | _labels(hub)
        for feed in hub["source_tables"]:
            stage, pairs = self._stage(feed), feed["column_mappings"]
            given = [[pair["source_column"] for pair in pairs if pair["hub_column"] == part] for part in parts]
            if not all(given):
                raise KeyError(f"a column of {stage.table.name} for the key of {hub['hub_name']}")
            stage.entry["keys"][name] = [stage.column(columns[0]) for columns in given]
            if further := [column for columns in given for column in columns[1:]]:
                self.notes.append(f"{stage.name}: {', '.join(further)} feed '{name}' only where a link uses them.")
            self._add_tracking(hub, name, stage)
        self._report_additional(hub, name)

    def _add_tracking(self, entity: Json, name: str, stage: _Stage) -> None:
        if entity.get("create_record_tracking_satellite"):
            satellite = self.names.satellite(f"{name}_{stage.source}_tracking")
            stage.entry["satellites"][satellite] = {"parent": name, "record_tracking": True}
        if entity.get("create_effectivity_satellite"):
            satellite = self.names.satellite(f"{name}_{stage.source}_status")
            stage.entry["satellites"][satellite] = {"parent": name}
            self.notes.append(f"{satellite}: it sees deletes once {stage.name} is a snapshot or has `deleted_when`.")

    def _report_additional(self, entity: Json, name: str) -> None:
        if columns := _listed(entity, "additional_columns"):
            self.notes.append(f"{name}: its additional columns are left out: {', '.join(map(str, columns))}.")

    def _add_link(self, link: Json) -> None:
        roles: dict[str, str] = {}
        by_hash_key: dict[str, str] = {}
        references, foreign = link["hub_references"], _listed(link, "foreign_hashkeys")
        for position, reference in enumerate(references):
            if reference in references[:position]:  # TurboVault can list one role once for each key part
                continue
            hub, alias = self.entities[reference["hub_name"]], reference.get("hub_hashkey_alias_in_link")
            if hub not in self.proposal.section("hubs"):
                raise UserError(f"{link['link_name']} joins {reference['hub_name']}, which has no hash key.")
            is_repeated = sum(other["hub_name"] == reference["hub_name"] for other in references) > 1
            wish = snake(_HASH_KEY_AFFIXES.sub("", snake(alias))) if alias and is_repeated else hub
            roles[role := self.names.role(wish, hub, roles)] = hub
            own_key = dict(self.hubs[hub]["hashkey"] or {}).get("hashkey_name")  # a copy, so it still counts as unread
            by_hash_key[reference.get("foreign_hashkey") or alias or own_key or foreign[position]] = role
        feeds = [(self._stage(feed), feed["columns"]) for feed in link["source_tables"]]
        inputs = [self._link_keys(link, roles, by_hash_key, columns) for _, columns in feeds]
        roles = self._in_hash_order(link, roles, feeds[0][0], inputs[0])
        name = self.entities[link["link_name"]] = self.names.link(roles, *_wishes(link["link_name"]))
        free = self.names.columns_beside([name, *roles])
        stored: dict[str, str] = {}
        dependent_keys: dict[str, None] = {}
        for (stage, columns), keys in zip(feeds, inputs, strict=True):
            differing = {
                role: names for role, names in keys.items() if stage.entry["keys"].setdefault(role, names) != names
            }
            relationship: Json = {"keys": {role: one_or_many(names) for role, names in differing.items()}}
            for column in columns:
                source, kind = stage.column(column["source_column_name"]), column["link_column_type"]
                if kind in ("dependent_child_key", "payload"):
                    theirs = column["link_column_name"]
                    stored[theirs] = stored.get(theirs) or stored_name(theirs, free)
                    section = "payload" if kind == "payload" else "dependent_keys"
                    relationship.setdefault(section, {})[stored[theirs]] = source
            dependent_keys |= dict.fromkeys(relationship.get("dependent_keys", ()))
            if all(name == column for name, column in relationship.get("dependent_keys", {}).items()):
                relationship.pop("dependent_keys", None)
            relationship["payload"] = short(relationship.get("payload", {}))
            stage.entry["links"][name] = without_empty(relationship)
            self._add_tracking(link, name, stage)
        entry = {"hubs": short(roles), "dependent_keys": list(dependent_keys)} | _labels(link)
        self.proposal.section("links")[name] = without_empty(entry)
        self._report_additional(link, name)

    def _link_keys(
        self, link: Json, roles: dict[str, str], by_hash_key: dict[str, str], columns: list[Json]
    ) -> dict[str, list[str]]:
        """Each role's source columns, in the order of its hub's key."""
        found: dict[str, list[Json]] = {role: [] for role in roles}
        for column in columns:
            if column["link_column_type"] == "business_key":
                owners = [r for r, hub in roles.items() if column.get("link_column_name") in self.hubs[hub]["parts"]]
                sole_owner = owners[0] if len(owners) == 1 else None
                role = by_hash_key.get(column.get("target_foreign_hashkey") or "", sole_owner)
                if not role:
                    raise KeyError(f"the hub for {column['source_column_name']} in {link['link_name']}")
                found[role].append(column)
        for role, given in found.items():
            parts = self.hubs[roles[role]]["parts"]
            if len(given) != len(parts):
                cause = f"a source gives {len(given)} columns for '{role}', whose key is ({', '.join(parts)})"
                raise UserError(f"{link['link_name']}: {cause}.")
            by_part = {column.get("link_column_name"): column for column in given}
            found[role] = [by_part[part] for part in parts] if by_part.keys() == set(parts) else given
        return {role: [column["source_column_name"] for column in given] for role, given in found.items()}

    def _in_hash_order(
        self, link: Json, roles: dict[str, str], stage: _Stage, keys: dict[str, list[str]]
    ) -> dict[str, str]:
        order = stage.hashed_for(link["link_name"])
        if not all(columns[0] in order for columns in keys.values()):
            return roles
        return {role: roles[role] for role in sorted(roles, key=lambda role: order.index(keys[role][0]))}

    def _add_satellite(self, satellite: Json) -> None:
        stage, parent = self._stage(satellite), self.entities[satellite["parent_entity"]]
        earlier = self.satellites.get(satellite["satellite_name"])  # another table feeds it too
        name = earlier[0] if earlier else self.names.satellite(*_wishes(satellite["satellite_name"]))
        if parent not in stage.entry["keys"] and parent in self.hubs:
            parts = stage.hashed_for(satellite["parent_entity"]) or self.hubs[parent]["parts"]
            stage.entry["keys"][parent] = [stage.column(part) for part in parts]
            self.notes.append(
                f"{stage.name}: nothing maps it to '{parent}', so its key is taken from {', '.join(parts)}."
            )
        free, columns, ignored = self.names.columns_beside([parent]), {}, []
        for column in satellite["columns"]:
            source = stage.column(column["source_column"])
            stored = stored_name(column.get("target_column_name") or source, free)
            if sql := column.get("target_column_transformation"):
                taken = FreeNames([*(c.name for c in stage.table.columns), *stage.entry["derived"]])
                origin, source = source, taken.take(stored, f"{stored}_{name}")
                self._derive(stage, source, origin, sql, None)
            columns[stored] = source
            if column.get("include_in_delta_detection") is False and not column.get("is_multi_active_key"):
                ignored.append(stored)
        kind = satellite.get("satellite_type")
        entry = {
            "parent": parent,
            "columns": short(columns),
            "ignore_changes": ignored,
            "multi_active": kind == "multi_active",
            "history": "first" if kind == "non_historized" else None,
        } | _labels(satellite)
        stage.entry["satellites"][name] = entry = without_empty(entry)
        self.satellites[satellite["satellite_name"]] = name, entry

    def _add_reference_views(self, reference: Json) -> None:
        view = "current" if reference.get("historization_type") in (None, "latest") else "history"
        for listed in _listed(reference, "satellites"):
            name, entry = self.satellites[listed["satellite_name"]]
            entry["views"] = sorted({view, *entry.get("views", [])})
            self.notes.append(f"{reference['table_name']}: it becomes the {view} view of the satellite '{name}'.")

    def _add_pit(self, pit: Json) -> None:
        listed = [name if isinstance(name, str) else name["satellite_name"] for name in _listed(pit, "satellites")]
        known = [name if name in self.satellites else re.sub("_v[01]$", "", name) for name in listed]
        controls = {control["name"]: control for control in _listed(self.export, "snapshot_controls")}
        control = controls.get(pit.get("snapshot_control_name"), {})
        entry = {
            "anchor": self.entities[pit["tracked_entity_name"]],
            "satellites": [self.satellites[name][0] for name in known],
            "every": "day",
            "start": control.get("start_date"),
        } | _labels(pit)
        pits = self.proposal.section("pits")
        name = FreeNames(pits).take(*_wishes(pit["pit_name"]))
        pits[name] = without_empty(entry)
        self.notes.append(f"{pit['pit_name']}: it takes a snapshot at each midnight UTC. Set `end` and `keep` to suit.")

    def _own_schema(self, stage: _Stage) -> str | None:
        return (
            stage.table.schema
            if stage.table.schema != self.proposal.section("sources", stage.source).get("schema")
            else None
        )

    def _add_table(self, stage: _Stage) -> None:
        table, entry = stage.table, stage.entry
        load_date, record_source = (str(stage.section.get(key) or "").strip() for key in ("load_date", "record_source"))
        if not _RUN_TIME.fullmatch(load_date):
            entry["loaded_at"] = self._column_or_sql(stage, load_date, "_loaded_at", "timestamp")
        if record_source.startswith("!"):
            entry["record_source"] = record_source[1:]
        elif record_source:
            entry["record_source"] = {"column": self._column_or_sql(stage, record_source, "_record_source", "string")}
        if not table.columns:
            self.notes.append(f"{table.name}: skipped, as it has no columns and feeds nothing.")
            return
        entry["keys"] = {role: one_or_many(columns) for role, columns in entry["keys"].items()}
        entry["links"] = entry["links"] if any(entry["links"].values()) else list(entry["links"])
        entry["schema"] = self._own_schema(stage)
        self.proposal.section("sources", stage.source, "tables")[stage.name] = table_entry(
            table, stage.name, entry, self.notes
        )

    def _column_or_sql(self, stage: _Stage, written: str, name: str, type_: str) -> str:
        if is_plain(written) or stage.table.column(written):
            if column := stage.table.column(stage.column(written)):
                column.type = column.type or type_
            return written
        name = FreeNames(column.name for column in stage.table.columns).take(name)
        self._derive(stage, name, None, written, None)
        stage.entry["derived"][name]["type"] = type_
        return name


def _wishes(physical_name: str) -> list[str]:
    """`customer_h` and `hub_customer` are the hub `customer`: the name patterns add the rest."""
    name = snake(physical_name)
    return [snake(_AFFIXES.sub("", name, count=1)), name]
