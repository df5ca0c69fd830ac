"""Reads TurboVault's Excel workbook into the shape of its JSON export."""

import re
import warnings
from collections.abc import Iterable
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from openpyxl import load_workbook  # type: ignore[import-untyped]

from vaultdbt.importing.readers.text_file import MAX_FILE_BYTES
from vaultdbt.importing.readers.unread import Watched
from vaultdbt.problems import UserError, did_you_mean

Json = dict[str, Any]
_SATELLITE_SHEETS = {
    "standard_satellite": "standard",
    "non_historized_satellite": "non_historized",
    "multiactive_satellite": "multi_active",
    "ref_sat": "reference",
}
_SHEETS = ("source_data", "standard_hub", "ref_hub", "standard_link", "non_historized_link", "ref_table", "pit")


class _Row(Watched):
    place = entity = ""

    def __missing__(self, header: str) -> str:
        return ""

    def need(self, *headers: str) -> str:
        if value := next(filter(None, (self[header] for header in headers)), ""):
            return value
        raise UserError(f"{self.place}: '{headers[0]}' needs a value.")

    def is_true(self, header: str) -> bool:
        return self[header].lower() in ("1", "true", "t", "yes", "y")

    def listed(self, header: str) -> list[str]:
        return [item.strip() for item in re.split("[,;]", self[header]) if item.strip()]


def read_workbook(path: Path, notes: list[str]) -> Json:
    try:
        with ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_FILE_BYTES:
                raise UserError(f"{path} unpacks to more than {MAX_FILE_BYTES:,} bytes. Split it.")
        with warnings.catch_warnings(action="ignore"):  # about styles and validations, which are not read
            book = load_workbook(BytesIO(path.read_bytes()), data_only=True)
    except (BadZipFile, KeyError, ValueError, SyntaxError) as error:
        raise UserError(f"{path} is not an Excel workbook (.xlsx): {error}") from None
    sheets = {sheet.title.strip().lower(): _rows(sheet, path) for sheet in book.worksheets}
    if not sheets.get("source_data"):
        raise UserError(f"{path} has no sheet 'source_data' with rows, so it is no TurboVault workbook.")
    export = _Workbook(sheets).export()
    for name, rows in sheets.items():
        if rows and name not in (*_SHEETS, *_SATELLITE_SHEETS):
            notes.append(f"{path}: the sheet '{name}' was not read.")
        elif unread := _unread_headers(rows):
            notes.append(f"{path}: not carried over from the sheet '{name}': {', '.join(unread)}.")
    return export


def _unread_headers(rows: list[_Row]) -> list[str]:
    """A cell that only repeats what was read from another row of its entity says nothing new."""
    read = {(row.entity, header, row[header]) for row in rows for header in row.read & row.keys()}
    unread = (
        h for row in rows for h, text in row.unread().items() if (row.entity, h, text) not in read and text != "0"
    )
    unread = (header for header in unread if header not in ("pit_identifier", "reference_table_identifier"))
    return [header or "a column without a header" for header in dict.fromkeys(unread)]


def _labels(rows: list[_Row]) -> Json:
    notes = dict.fromkeys(filter(None, (row[header] for row in rows for header in ("notes", "note"))))
    return {"group": next(filter(None, (row["group_name"] for row in rows)), ""), "description": "; ".join(notes)}


def _rows(sheet: Any, path: Path) -> list[_Row]:
    lines = sheet.iter_rows(values_only=True)
    headers = [_cell(value).lower() for value in next(lines, ())]
    rows = []
    for number, values in enumerate(lines, start=2):
        row = _Row({header: text for header, value in zip(headers, values, strict=False) if (text := _cell(value))})
        row.place = f"{path}: sheet '{sheet.title}', row {number}"
        if row:
            rows.append(row)
    return rows


def _cell(value: object) -> str:
    text = str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()
    return "" if text.lower() in ("nan", "none", "null") else text


def _grouped(rows: Iterable[_Row], *headers: str) -> dict[tuple[str, ...], list[_Row]]:
    groups: dict[tuple[str, ...], list[_Row]] = {}
    for row in rows:
        groups.setdefault(tuple(row[header] for header in headers), []).append(row)
    return groups


def _in_hash_order(rows: list[_Row]) -> list[_Row]:
    for row in rows:
        if not re.fullmatch(r"\d{0,9}", row["target_column_sort_order"]):
            raise UserError(f"{row.place}: 'target_column_sort_order' must be a whole number.")
    return sorted(rows, key=lambda row: int(row["target_column_sort_order"] or 10**9))


class _Workbook:
    def __init__(self, sheets: dict[str, list[_Row]]) -> None:
        self.sheets = sheets
        self.stages: dict[str, Json] = {}
        self.names: dict[str, dict[str, str]] = {"parent": {}, "satellite": {}}  # identifier or name: name

    def export(self) -> Json:
        for row in self.sheets["source_data"]:
            self.stages[row.need("source_table_identifier")] = {
                "source_system": row.need("source_system"),
                "source_database": row["source_database_name"],
                "source_schema": row.need("source_schema_physical_name"),
                "source_table": row.need("source_table_physical_name"),
                "stage_name": row["source_table_identifier"],
                "record_source": row["record_source_column"],
                "load_date": row["load_date_column"],
                "prejoins": [],
            }
        hubs = self._hubs("standard_hub", "target_hub_table_physical_name", "hub_identifier", "standard")
        hubs += self._hubs("ref_hub", "target_reference_table_physical_name", "reference_hub_identifier", "reference")
        links = self._links("standard_link", "standard") + self._links("non_historized_link", "non_historized")
        satellites = [found for sheet, kind in _SATELLITE_SHEETS.items() for found in self._satellites(sheet, kind)]
        pits = [
            {
                "pit_name": row.need("pit_physical_table_name"),
                "tracked_entity_name": self._named("parent", row, "tracked_entity"),
                "satellites": [self._name("satellite", row, name) for name in row.listed("satellite_identifiers")],
                **_labels([row]),
            }
            for row in self.sheets.get("pit", [])
        ]
        references = [
            {
                "table_name": name,
                "satellites": [
                    {"satellite_name": self._name("satellite", row, satellite)}
                    for row in rows
                    for satellite in row.listed("referenced_satellite")
                ],
                "historization_type": "full" if rows[0]["historized"].lower() in ("full", "true") else "latest",
            }
            for name, rows in self._entities("ref_table", "target_reference_table_physical_name").items()
        ]
        entities = {"hubs": hubs, "links": links, "satellites": satellites}
        return {"stages": list(self.stages.values()), **entities, "pits": pits, "reference_tables": references}

    def _entities(self, sheet: str, header: str, kind: str = "", *identifiers: str) -> dict[str, list[_Row]]:
        entities: dict[str, list[_Row]] = {}
        above = _Row()
        for row in self.sheets.get(sheet, []):
            if not row[header]:  # it goes on with the entity above
                row.update({inherited: row[inherited] or above[inherited] for inherited in (header, *identifiers)})
            row.entity = row.need(header)
            entities.setdefault(row.entity, []).append(above := row)
            if kind:
                self.names[kind] |= {row[known]: row[header] for known in (header, *identifiers) if row[known]}
        return entities

    def _name(self, kind: str, row: _Row, reference: str) -> str:
        if reference not in self.names[kind]:
            advice = did_you_mean(reference, self.names[kind])
            raise UserError(f"{row.place}: '{reference}' is defined on no sheet.{advice}")
        return self.names[kind][reference]

    def _named(self, kind: str, row: _Row, *headers: str) -> str:
        return self._name(kind, row, row.need(*headers))

    def _stage(self, row: _Row, header: str = "source_table_identifier") -> Json:
        reference = row.need(header)
        by_table = [stage for stage in self.stages.values() if stage["source_table"] == reference]
        if reference not in self.stages and len(by_table) != 1:
            advice = did_you_mean(reference, self.stages)
            raise UserError(f"{row.place}: '{reference}' is not one table of the sheet 'source_data'.{advice}")
        return self.stages.get(reference) or by_table[0]

    def _feeds(self, rows: list[_Row]) -> list[tuple[Json, list[_Row]]]:
        groups = _grouped(rows, "source_table_identifier").values()
        return [({"stage_name": self._stage(group[0])["stage_name"]}, _in_hash_order(group)) for group in groups]

    def _hubs(self, sheet: str, header: str, identifier: str, kind: str) -> list[Json]:
        hubs = []
        for name, rows in self._entities(sheet, header, "parent", identifier).items():
            feeds = self._feeds(rows)
            first = next((group for _, group in feeds if group[0].is_true("is_primary_source")), feeds[0][1])
            keys = list(dict.fromkeys(map(_key_name, first)))
            for feed, group in feeds:
                # Where a source's columns have other names and none is given, their order pairs them.
                is_named = set(map(_key_name, group)) == set(keys)
                if not is_named and len(group) % len(keys):
                    raise UserError(f"{group[0].place}: this source must give each of {', '.join(keys)} for {name}.")
                feed["column_mappings"] = [
                    {"hub_column": _key_name(row) if is_named else keys[n % len(keys)], "source_column": _source(row)}
                    for n, row in enumerate(group)
                ]
            hubs.append(
                {
                    "hub_name": name,
                    "hub_type": kind,
                    "business_key_columns": keys,
                    **_options(rows),
                    "source_tables": [feed for feed, _ in feeds],
                }
            )
        return hubs

    def _links(self, sheet: str, kind: str) -> list[Json]:
        links = []
        entities = self._entities(
            sheet, "target_link_table_physical_name", "parent", "link_identifier", "nh_link_identifier"
        )
        for name, rows in entities.items():
            roles: dict[str, Json] = {}
            feeds = self._feeds(rows)
            for feed, group in feeds:
                feed["columns"] = [self._link_column(row, roles) for row in group]
            links.append(
                {
                    "link_name": name,
                    "link_type": kind,
                    "hub_references": list(roles.values()),
                    **_options(rows),
                    "source_tables": [feed for feed, _ in feeds],
                }
            )
        return links

    def _link_column(self, row: _Row, roles: dict[str, Json]) -> Json:
        source, target = self._link_source(row), row["target_column_physical_name"]
        if not row["hub_identifier"]:
            kind = "dependent_child_key" if row["target_primary_key_physical_name"] else "payload"
            return {"link_column_name": target or source, "link_column_type": kind, "source_column_name": source}
        hub = self._named("parent", row, "hub_identifier")
        role = roles.setdefault(f"{hub} {target}", {"hub_name": hub, "hub_hashkey_alias_in_link": target})
        role["foreign_hashkey"] = f"{hub} {target}"
        return {
            "link_column_type": "business_key",
            "source_column_name": source,
            "target_foreign_hashkey": role["foreign_hashkey"],
        }

    def _link_source(self, row: _Row) -> str:
        if not row["prejoin_table_identifier"]:
            return _source(row)
        extracted, other = row.need("prejoin_extraction_column_name"), self._stage(row, "prejoin_table_identifier")
        alias = row["prejoin_target_column_alias"] or extracted
        conditions = {"source_columns": [_source(row)], "target_columns": [row.need("prejoin_table_column_name")]}
        self._stage(row)["prejoins"].append(
            {
                "target_table": other["stage_name"],
                "join_conditions": conditions,
                "extraction_columns": [{"source_column_name": extracted, "target_column_alias": alias}],
            }
        )
        return alias

    def _satellites(self, sheet: str, kind: str) -> list[Json]:
        header = f"target_{'reference' if kind == 'reference' else 'satellite'}_table_physical_name"
        identifiers = [f"{prefix}satellite_identifier" for prefix in ("", "nh_", "ma_", "reference_")]
        satellites = []
        entities = self._entities(sheet, header, "satellite", *identifiers)
        for first, *others in entities.values():
            for row in others:
                row.setdefault("source_table_identifier", first["source_table_identifier"])
        for (name, _), rows in _grouped(sum(entities.values(), []), header, "source_table_identifier").items():
            first = entities[name][0]
            columns = [
                {"source_column": _source(row), "target_column_name": row["target_column_physical_name"]}
                for row in _in_hash_order(rows)
            ]
            if kind == "multi_active":
                first.need("multi_active_attributes")
                listed = {column["source_column"] for column in columns}
                columns[:0] = [{"source_column": c} for c in first.listed("multi_active_attributes") if c not in listed]
            parent = self._named("parent", first, "parent_identifier", "parent_table_identifier", "referenced_hub")
            feed = {"stage_name": self._stage(rows[0])["stage_name"], "columns": columns, **_labels(entities[name])}
            satellites.append({"satellite_name": name, "satellite_type": kind, "parent_entity": parent, **feed})
        return satellites


def _options(rows: list[_Row]) -> Json:
    """Of a hub or link. Any of its rows may ask for a satellite."""
    asked = ("record_tracking_satellite", "effectivity_satellite")
    return {f"create_{header}": any(row.is_true(header) for row in rows) for header in asked} | _labels(rows)


def _source(row: _Row) -> str:
    return row.need("source_column_physical_name")


def _key_name(row: _Row) -> str:
    return row["business_key_physical_name"] or _source(row)
