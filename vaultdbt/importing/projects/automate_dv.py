"""AutomateDV's macros and vars, as definitions and settings."""

from typing import Any

from vaultdbt.importing.projects import definitions as old
from vaultdbt.importing.projects.definitions import is_true, name_in, names_in
from vaultdbt.importing.readers.dbt_jinja import NotKnown
from vaultdbt.importing.readers.unread import Watched
from vaultdbt.problems import UserError

_AUDIT = "src_ldts src_source source_model"
_NH_LINK = f"src_pk src_fk src_payload src_extra_columns src_eff {_AUDIT}"
_ALGORITHMS = {"md5": "md5", "sha1": "sha1", "sha": "sha256"}


class AutomateDv:
    title = "AutomateDV"
    packages = ("automate_dv", "dbtvault")
    sorts_hashdiffs = True
    # The parameters of each macro, in order.
    macros = {  # noqa: RUF012
        "stage": "include_source_columns source_model hashed_columns derived_columns null_columns ranked_columns",
        "hub": f"src_pk src_nk src_extra_columns {_AUDIT}",
        "link": f"src_pk src_fk src_extra_columns {_AUDIT}",
        "t_link": _NH_LINK,
        "nh_link": _NH_LINK,
        "sat": f"src_pk src_hashdiff src_payload src_extra_columns src_eff {_AUDIT}",
        "ma_sat": f"src_pk src_cdk src_hashdiff src_payload src_extra_columns src_eff {_AUDIT}",
        "eff_sat": f"src_pk src_dfk src_sfk src_extra_columns src_start_date src_end_date src_eff {_AUDIT}",
        "xts": f"src_pk src_satellite src_extra_columns {_AUDIT}",
        "ref_table": f"src_pk src_extra_columns {_AUDIT}",
        "pit": "src_pk src_extra_columns as_of_dates_table satellites stage_tables_ldts src_ldts source_model",
        "bridge": "src_pk src_extra_columns as_of_dates_table bridge_walk stage_tables_ldts src_ldts source_model",
    }
    # They only say how the package goes about a load.
    immaterial = ("include_source_columns", "stage_tables_ldts", "src_ldts", "src_pk", "src_sfk", "src_dfk")

    def __init__(self, variables: dict[str, Any], version: tuple[int, ...] | None, notes: list[str]) -> None:
        self.variables, self.notes = variables, notes

    def settings(self) -> dict[str, dict[str, Any]]:
        given = self.variables
        algorithm = _ALGORITHMS.get(str(given.get("hash", "md5")).lower())
        if not algorithm:
            raise UserError(f"The var `hash` is {given['hash']!r}. AutomateDV knows MD5, SHA1 and SHA.")
        casing = given.get("hash_content_casing", "upper")
        hashing = {
            "profile": "automate_dv",
            "algorithm": algorithm,
            "storage": "binary" if is_true(given.get("enable_native_hashes")) else "text",
            "upper_case_keys": str(casing).lower() == "upper",
            "upper_case_payload": str(given.get("hashdiff_content_casing", casing)).lower() == "upper",
            "separator": given.get("concat_string"),
            "null_token": given.get("null_placeholder_string"),
        }
        ghosts = {"satellites": True, "record_source": given.get("system_record_value")}
        return {"hashing": hashing, "ghosts": ghosts if is_true(given.get("enable_ghost_records")) else {}}

    def define(self, name: str, macro: str, given: Watched, config: dict[str, Any]) -> old.Definition:
        match macro:
            case "stage":
                return self._stage(name, given)
            case "pit":
                return _pit(name, given)
            case "bridge":
                walk = given["bridge_walk"].values()
                steps = [(step["link_table"], step["link_fk1"], step["link_fk2"]) for step in walk]
                anchor, calendar = name_in(given["source_model"], "source_model"), _calendar(given)
                return old.OldBridge(name, anchor, steps, "AS_OF_DATE", calendar)
            case "xts":
                raise NotKnown(
                    "vaultdbt needs no extended tracking satellite, as it places late rows in history itself"
                )
        feeds = [old.Feed(stage) for stage in names_in(given["source_model"])]
        audit = name_in(given.get("src_ldts"), "src_ldts"), name_in(given.get("src_source"), "src_source")
        table = old.OldTable(name, "satellite", feeds, *audit, extra=names_in(given.get("src_extra_columns")))
        if macro == "ref_table":
            table.kind, table.keys, table.payload, table.extra = "reference", names_in(given["src_pk"]), table.extra, []
            return table
        table.hash_key = name_in(given["src_pk"], "src_pk")
        if macro == "hub":
            table.kind, table.keys = "hub", names_in(given["src_nk"])
        elif macro.endswith("link"):
            table.kind, table.keys, table.needs_all_hubs = "link", names_in(given["src_fk"]), True
            table.payload = names_in([given.get("src_payload"), given.get("src_eff")])
        elif macro == "eff_sat":
            self._effectivity(table, given, config)
        else:
            _satellite(table, given)
        return table

    def _effectivity(self, table: old.OldTable, given: Watched, config: dict[str, Any]) -> None:
        table.variety, table.end_date = "effectivity", name_in(given["src_end_date"], "src_end_date")
        never = str(self.variables.get("max_datetime", "9999-12-31"))[:10]
        table.deleted_when = f"cast({table.end_date} as date) <> date {old.sql_text(never)}"
        table.extra += names_in([given.get("src_start_date"), table.end_date, given.get("src_eff")])
        if is_true((config | config.get("meta", {})).get("is_auto_end_dating")):
            table.driving_key = names_in(given["src_dfk"])

    def _stage(self, name: str, given: Watched) -> old.OldStage:
        stage = old.OldStage(name, old.origin_in(given["source_model"]))
        for column, value in (given.get("derived_columns") or {}).items():
            is_escaped = isinstance(value, dict) and is_true(value.get("escape"))
            value = value.get("source_column") if isinstance(value, dict) else value
            if is_escaped:
                value = [f"`{item}`" for item in value] if isinstance(value, list) else f"`{value}`"
            stage.derive(old.derived_in(column, value))
        for need, default in (("required", "-1"), ("optional", "-2")):
            key = old.sql_text(self.variables.get(f"null_key_{need}", default))
            for column in names_in({k.lower(): v for k, v in (given.get("null_columns") or {}).items()}.get(need)):
                was = stage.derived.get(column.lower(), old.Derived(column, column))
                stage.derive(old.Derived(f"{column}_ORIGINAL", was.sql, was.text))
                stage.derive(old.Derived(column, f"coalesce({was.sql}, {key})") if was.text is None else was)
        for column, value in (given.get("hashed_columns") or {}).items():
            hashed = stage.hashed[column.lower()] = old.hashed_in(value)
            # A single name is hashed without a token for NULL.
            hashed.is_irregular = (
                not hashed.is_hashdiff or isinstance(value.get("columns"), str) and not hashed.excludes
            )
        for column, ranking in (given.get("ranked_columns") or {}).items():
            stage.derive(old.Derived(column, _rank(ranking), type="int", sees_derived=True))
        return stage


def _satellite(table: old.OldTable, given: Watched) -> None:
    hashdiff, payload = given["src_hashdiff"], given.get("src_payload")
    if isinstance(hashdiff, dict):
        for feed in table.feeds:
            feed.renamed[hashdiff["alias"].lower()] = hashdiff["source_column"]
    table.hashdiff = name_in(hashdiff["alias"] if isinstance(hashdiff, dict) else hashdiff, "src_hashdiff")
    table.excludes = isinstance(payload, dict) and is_true(payload.get("exclude_columns"))
    table.payload = names_in(payload.get("columns") if isinstance(payload, dict) else payload)
    table.effective_from = next(iter(names_in(given.get("src_eff"))), "")
    if child_key := names_in(given.get("src_cdk")):
        table.variety, table.keys = "multi_active", child_key


def _rank(ranking: dict[str, Any]) -> str:
    listed = ranking["order_by"] if isinstance(ranking["order_by"], list) else [ranking["order_by"]]
    order = (" ".join(next(iter(item.items()))) if isinstance(item, dict) else item for item in listed)
    function = "dense_rank" if is_true(ranking.get("dense_rank")) else "rank"
    return (
        f"{function}() over (partition by {', '.join(names_in(ranking['partition_by']))} order by {', '.join(order)})"
    )


def _pit(name: str, given: Watched) -> old.OldPit:
    pointers = {
        satellite: [f"{satellite}_{next(iter(columns[part]))}" for part in ("pk", "ldts")]
        for satellite, columns in given["satellites"].items()
    }
    return old.OldPit(name, name_in(given["source_model"], "source_model"), pointers, "AS_OF_DATE", _calendar(given))


def _calendar(given: Watched) -> str:
    return old.origin_in(given["as_of_dates_table"])[-1]
