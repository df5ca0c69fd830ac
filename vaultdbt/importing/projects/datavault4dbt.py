"""datavault4dbt's macros and vars, as definitions and settings."""

from math import ceil
from typing import Any

from vaultdbt.importing import expressions
from vaultdbt.importing.projects import definitions as old
from vaultdbt.importing.projects.definitions import is_true, name_in, names_in
from vaultdbt.importing.readers.dbt_jinja import NotKnown
from vaultdbt.importing.readers.unread import Watched
from vaultdbt.problems import UserError

_ALGORITHMS = {"md5": "md5", "sha": "sha1", "sha1": "sha1", "sha2": "sha256", "sha256": "sha256", "sha512": "sha512"}
_SATELLITES = ("sat_v0", "ma_sat_v0", "ref_sat_v0", "nh_sat", "eff_sat_v0", "rec_track_sat")
_VIEWS = ("sat_v1", "ma_sat_v1", "ref_sat_v1")
_OTHERS = ("stage", "hub", "link", "nh_link", "ref_hub", "ref_table", "pit", "control_snap_v0", "control_snap_v1")
_DAYS = {"day": 1, "week": 7, "month": 365 / 12, "quarter": 365 / 4, "year": 365}
_PERIODS = {"daily": "day", "weekly": "week", "monthly": "month", "yearly": "year"}


class Datavault4dbt:
    title = "datavault4dbt"
    packages = ("datavault4dbt",)
    sorts_hashdiffs = False
    macros = dict.fromkeys((*_SATELLITES, *_VIEWS, *_OTHERS), "yaml_metadata")  # noqa: RUF012
    # They only say how the package goes about a load.
    immaterial = (
        *("include_source_columns", "disable_hwm", "source_is_single_batch", "union_strategy", "multi_active_config"),
        *("hashkey", "snapshot_trigger_column", "snapshot_optimization", "ledts"),
    )

    def __init__(self, variables: dict[str, Any], version: tuple[int, ...] | None, notes: list[str]) -> None:
        own = {name: value for name, value in variables.items() if name.startswith("datavault4dbt.")}
        self.variables = Watched({name.partition(".")[2]: value for name, value in own.items()})
        self.all_variables = variables
        self.version, self.notes = version or (2, 0), notes
        if not version:
            notes.append("The project does not say its version of datavault4dbt, so its hashes are taken to be 2.0's.")
        # 1.16 to 1.18 mean to trim, and do not.
        self.trims = not (1, 16) <= self.version < (2,) and is_true(self.variables.get("hashdiff_use_trim", True))
        self.load_date, self.record_source, self.snapshot_date, self.active = (
            str(self.variables.get(f"{name}_alias", name)) for name in ("ldts", "rsrc", "sdts", "is_active")
        )
        self.strips = is_true(self.variables.get("hashdiff_use_rtrim"))

    def settings(self) -> dict[str, dict[str, Any]]:
        given, is_first = self.variables, self.version < (2,)
        delimiters = self.all_variables if is_first else given  # version 1 reads them without the package's name
        algorithm = _ALGORITHMS.get(str(given.get("hash", "md5")).lower())
        if not algorithm:
            raise UserError(
                f"The var datavault4dbt.hash is {given['hash']!r}. Known: {', '.join(_ALGORITHMS).upper()}."
            )
        if "binary" in str(given.get("hash_datatype")).lower():
            raise UserError("datavault4dbt.hash_datatype is BINARY, which holds hex text. No hash profile stores that.")
        # On Databricks, version 1 has both switches the wrong way round. One that the project does not set is off,
        # whatever the package's docs say: its default is spelt TRUE, which Jinja does not know.
        hashing = {
            "profile": "datavault4dbt_1" if is_first else "datavault4dbt_2",
            "algorithm": algorithm,
            "upper_case_keys": is_true(given.get("hashkey_input_case_sensitive")) == is_first,
            "upper_case_payload": is_true(given.get("hashdiff_input_case_sensitive")) == is_first,
            "trim_payload": self.trims,
            "separator": delimiters.get("concat_string"),
            "null_token": delimiters.get("null_placeholder_string"),
        }
        ghosts = {"record_source": given.get("default_unknown_rsrc")}
        if unread := given.keys() - given.read:
            self.notes.append(f"These vars of datavault4dbt are not carried over: {', '.join(sorted(unread))}.")
        return {"hashing": hashing, "ghosts": ghosts}

    def define(self, name: str, macro: str, given: Watched, config: dict[str, Any]) -> old.Definition:
        if macro in _VIEWS:
            return old.OldView(name, name_in(given.get("sat_v0") or given.get("ref_sat_v0"), "satellite"))
        match macro:
            case "stage":
                return self._stage(name, given)
            case "pit":
                date = given.get("ldts") or self.load_date
                pointers = {sat: [f"hk_{sat}", f"{date}_{sat}"] for sat in map(_pit_satellite, given["sat_names"])}
                anchor, calendar = (name_in(given[what], what) for what in ("tracked_entity", "snapshot_relation"))
                return old.OldPit(name, anchor, pointers, given.get("sdts") or self.snapshot_date, calendar)
            case "control_snap_v0":
                return old.OldCalendar(name, {"start": given["start_date"], "end": given.get("end_date")})
            case "control_snap_v1":
                return old.OldCalendar(name, {"keep": _kept(given.get("log_logic"))}, given["control_snap_v0"])
            case "ref_table":
                raise NotKnown("it only joins a reference to its satellites, and goes on doing so")
        audit = given.get("src_ldts") or self.load_date, given.get("src_rsrc") or self.record_source
        table = old.OldTable(name, "satellite", [], *audit, extra=names_in(given.get("additional_columns")))
        if macro in _SATELLITES:
            self._satellite(table, macro, given)
        elif macro == "ref_hub":
            table.kind, table.keys = "reference", names_in(given["ref_keys"])
        elif macro == "hub":
            table.kind, table.keys = "hub", names_in(given["business_keys"])
            table.hash_key = name_in(given["hashkey"], "hashkey")
        else:
            table.kind, table.keys = "link", names_in(given.get("foreign_hashkeys"))
            table.hash_key, table.payload = (
                name_in(given["link_hashkey"], "link_hashkey"),
                names_in(given.get("payload")),
            )
        table.feeds = _feeds(table, given.get("source_models") or given["source_model"])
        if isinstance(hashdiff := given.get("src_hashdiff"), dict):
            table.feeds[0].renamed[table.hashdiff.lower()] = hashdiff["source_column"]
        return table

    def _satellite(self, table: old.OldTable, macro: str, given: Watched) -> None:
        hashdiff = given.get("src_hashdiff")
        table.hashdiff = next(iter(names_in(hashdiff["alias"] if isinstance(hashdiff, dict) else hashdiff)), "")
        table.payload = names_in(given.get("src_payload"))
        table.keys = names_in(given.get("parent_ref_keys") or given.get("src_ma_key"))
        if macro != "ref_sat_v0":
            table.hash_key = name_in(given.get("parent_hashkey") or given.get("tracked_hashkey"), "hash key")
        match macro:
            case "ma_sat_v0":
                table.variety = "multi_active"
            case "nh_sat":
                table.variety = "first"
            case "rec_track_sat":
                table.variety = "tracking"
                table.extra.append(given.get("src_stg") or self.variables.get("stg_alias", "stg"))
            case "eff_sat_v0":
                flag = given.get("is_active_alias") or self.active
                table.variety, table.deleted_when = "effectivity", f"not cast({flag} as boolean)"
                table.extra.append(flag)

    def _stage(self, name: str, given: Watched) -> old.OldStage:
        stage = old.OldStage(
            name, old.origin_in(given["source_model"]), has_ghosts=given.get("enable_ghost_records") is not False
        )
        stage.derive(old.derived_in(self.load_date, given["ldts"]))
        stage.derive(old.derived_in(self.record_source, given["rsrc"]))
        for column, type_ in (given.get("missing_columns") or {}).items():
            stage.derive(old.Derived(column, f"cast(null as {type_})", type=type_))
        for join in _prejoins(given.get("prejoined_columns")):
            _add_prejoin(stage, join)
        for column, value in (given.get("derived_columns") or {}).items():
            stage.derive(old.derived_in(column, value["value"] if isinstance(value, dict) else value))
            stage.derived[column.lower()].type = value.get("datatype") if isinstance(value, dict) else None
        for column, value in (given.get("hashed_columns") or {}).items():
            hashed = stage.hashed[column.lower()] = old.hashed_in(value)
            options = value if isinstance(value, dict) else {}
            is_other = is_true(options.get("use_trim", self.trims)) != self.trims or is_true(
                options.get("use_rtrim", self.strips)
            )
            # A multi-active stage hashes whole sets, also for its other satellites.
            hashed.is_irregular = not hashed.is_hashdiff or is_other or bool(given.get("multi_active_config"))
        return stage


def _feeds(table: old.OldTable, given: Any) -> list[old.Feed]:
    """A name, a list of names or mappings, one such mapping, or a mapping from names to their settings."""
    if isinstance(given, dict) and "name" not in given:
        given = [{"name": name, **(settings or {})} for name, settings in given.items()]
    feeds = []
    for listed in given if isinstance(given, list) else [given]:
        entry = listed if isinstance(listed, dict) else {"name": listed}
        feed = old.Feed(name_in(entry["name"], "source model"), static_sources=names_in(entry.get("rsrc_static")))
        for own, settings in (
            ([table.hash_key], ("hk_column", "link_hk")),
            (table.keys, ("bk_columns", "bk_column", "fk_columns", "ref_keys")),
            (table.payload, ("payload",)),
            (table.extra, ("additional_columns",)),
        ):
            if theirs := names_in([entry.get(setting) for setting in settings]):
                if len(theirs) != len(own):
                    raise NotKnown(f"{feed.stage} gives {', '.join(theirs)} for {', '.join(own)}")
                feed.renamed |= {name.lower(): column for name, column in zip(own, theirs, strict=True)}
        feeds.append(feed)
    return feeds


def _prejoins(given: Any) -> list[dict[str, Any]]:
    """The older form is a mapping with one column for each entry."""
    if isinstance(given, dict):
        return [{**join, "extract_columns": join["bk"], "aliases": name} for name, join in given.items()]
    return list(given or [])


def _add_prejoin(stage: old.OldStage, join: dict[str, Any]) -> None:
    origin = (join["ref_model"],) if join.get("ref_model") else (join["src_name"], join["src_table"])
    matches = list(zip(names_in(join["this_column_name"]), names_in(join["ref_column_name"]), strict=True))
    if matches[1:] and str(join.get("operator") or "and").lower() != "and":
        raise NotKnown(f"its prejoin to {origin[-1]} uses OR")
    if str(join.get("join_type") or "left").lower() != "left":
        raise NotKnown(f"its prejoin to {origin[-1]} is no left join")
    columns = names_in(join["extract_columns"])
    for column, alias in zip(columns, names_in(join.get("aliases")) or columns, strict=True):
        stage.derive(old.Derived(alias, expressions.looked_up_in(origin, column, matches), lookup=(origin, column)))


def _pit_satellite(listed: Any) -> str:
    return name_in(listed["name"] if isinstance(listed, dict) else listed, "satellite")


def _kept(logic: Any) -> Any:
    """`daily: {duration: 3, unit: month}` keeps 92 daily snapshots."""
    if not isinstance(logic, dict):
        return "all"
    rules = {_PERIODS[name]: rule for name, rule in logic.items()}
    return {
        period: "all"
        if is_true(rule.get("forever"))
        else ceil(int(rule["duration"]) * _DAYS[rule["unit"].lower()] / _DAYS[period])
        for period, rule in rules.items()
    }
