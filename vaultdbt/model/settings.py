"""The `settings` section of a model."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from vaultdbt.model.decode import key

Layer = Literal["stage", "raw", "business", "mart"]
ViewKind = Literal["current", "history"]
Caching = Literal["virtual", "cached"]
BadRows = Literal["fail", "quarantine"]
Exemption = list[str] | bool  # the principals that see all, or true for whoever loads


@dataclass
class Naming:
    stage: str = key("Stage of a source table.", "stg_{source}_{table}")
    errors: str = key("Error table of a source table.", "err_{source}_{table}")
    hub: str = key("Hub table.", "hub_{name}")
    link: str = key("Link table.", "link_{name}")
    satellite: str = key("Satellite table.", "sat_{name}")
    effectivity: str = key("Name of a link's effectivity satellite, before its pattern.", "{name}_effectivity")
    reference: str = key("Reference hub or table.", "ref_{name}")
    pit: str = key("PIT table.", "pit_{name}")
    bridge: str = key("Bridge table.", "bridge_{name}")
    hierarchy: str = key("Flattened hierarchy.", "hier_{name}")
    same_as: str = key("The masters of a same-as link's duplicates.", "same_as_{name}")
    dimension: str = key("Dimension.", "dim_{name}")
    fact: str = key("Fact.", "fact_{name}")
    current_view: str = key("Current view of a table.", "{model}_current")
    history_view: str = key("History view of a table.", "{model}_history")
    result_view: str = key("Result view of a table.", "v_{kind}_{name}")
    primary_key: str = key("Primary key constraint.", "pk_{model}")
    unique_key: str = key("Unique constraint.", "uc_{model}")
    foreign_key: str = key("Foreign key constraint.", "fk_{model}_{name}")
    hash_key: str = key("Hash key of a hub or link, in its own table, its satellites and PITs.", "{name}_hk")
    role_key: str = key("Hash key of a hub, role or link in a link or bridge.", "{name}_hk")
    surrogate_key: str = key("Key of a dimension with history or of a calendar, also in facts.", "{name}_sk")
    pit_key: str = key("A PIT's pointer to a satellite's key.", "{model}_hk")
    load_date: str = key("Audit column.", "load_date")
    record_source: str = key("Audit column.", "record_source")
    hashdiff: str = key("A satellite's hashdiff. May use `{name}` and `{model}`.", "hashdiff")
    is_deleted: str = key("Audit column.", "is_deleted")
    load_sequence: str = key("Audit column.", "load_sequence")
    member_no: str = key("Audit column.", "member_no")
    key_prefix: str = key("First key column of a prefixed hub.", "key_prefix")
    snapshot_date: str = key("Audit column.", "snapshot_date")
    snapshot_end: str = key("Audit column.", "snapshot_end")
    valid_from: str = key("Column of history views.", "valid_from")
    valid_to: str = key("Column of history views.", "valid_to")
    is_current: str = key("Column of history views.", "is_current")
    max_length: int = key("Longer table and constraint names are cut and end in a checksum (30 to 240).", 120)


@dataclass
class Hashing:
    profile: Literal["vaultdbt", "automate_dv", "datavault4dbt_1", "datavault4dbt_2"] = key(
        "Whose hash recipe and ghost values to use.", "vaultdbt"
    )
    algorithm: Literal["sha256", "sha512", "sha1", "md5"] | None = key("Default: the profile's.")
    storage: Literal["binary", "text"] | None = key("Raw bytes or hex text. Default: the profile's.")
    upper_case_keys: bool | None = key("Whether keys are upper-cased. Default: the profile's.")
    upper_case_payload: bool | None = key("Whether hashdiff input is upper-cased. Default: the profile's.")
    trim_payload: bool | None = key("Whether hashdiff input is trimmed. Default: the profile's.")
    separator: str | None = key("What joins the hashed values. Default: the profile's.")
    null_token: str | None = key("What stands for NULL. Default: the profile's.")


@dataclass
class Ghosts:
    enabled: bool | None = key("Whether hubs, links and satellites have a ghost row. Default: the profile's.")
    satellites: bool | None = key("Whether satellites have one. Default: as `enabled`.")
    payload: Literal["empty", "sentinel"] = key("What a satellite's ghost holds: NULL or sentinels.", "empty")
    values: dict[str, str] = key("Custom values, by `column` or `table.column`.", dict)
    load_date: datetime | None = key("The ghost's load date. Default: the profile's.")
    record_source: str | None = key("The ghost's record source. Default: the profile's.")


@dataclass
class Constraints:
    unique_keys: bool | None = key("Declare unique keys. Default: true.")
    foreign_keys: bool | None = key("Declare foreign keys. Default: true.")
    rely: bool | None = key("Let Databricks optimise queries by trusting the keys. Default: false.")


@dataclass
class IntegrationKeys:
    enabled: bool | None = key("Add a concatenated key column to the stage. Default: false.")
    name: str | None = key("Its name. Default: `{table}_bk`.")
    separator: str | None = key("What joins the parts. Default: `||`.")
    prefix: bool | None = key("Put the source's `key_prefix` first. Default: false.")
    width: int | None = key("Pad with spaces to this many characters.")
    foreign: bool | None = key("Carry the key to child tables. Default: false.")


@dataclass
class Defaults:
    stage: Caching = key("For tables that do not say.", "virtual")
    on_bad_rows: BadRows = key("For tables that do not say.", "fail")
    views: list[ViewKind] = key("For satellites that do not say.", list)


@dataclass
class PersonalData:
    tags: dict[str, str] = key("Unity Catalog tags for personal columns.", dict)
    masks: dict[str, str] = key("The mask function for personal columns of each type, as catalog.schema.name.", dict)


@dataclass
class Settings:
    extends: str | None = key("A shared settings file, relative to this one. This file's values win.")
    naming: Naming = key("Name patterns and audit column names.", Naming)
    schemas: dict[Layer, str] = key("The schema of each layer. Default: the target's.", dict)
    hashing: Hashing = key("The hash recipe.", Hashing)
    ghosts: Ghosts = key("Ghost rows.", Ghosts)
    constraints: Constraints = key("Which keys are declared.", Constraints)
    defaults: Defaults = key("Defaults for tables and satellites.", Defaults)
    result_views: bool = key("Put a view with a stable name over each vault table.", False)
    config: dict[Layer, dict[str, Any]] = key("dbt config for every model of a layer.", dict)
    personal_data: PersonalData = key("How personal columns are protected.", PersonalData)
    loader_is_exempt: Exemption = key("The same as on a source, for what others put on the vault's tables.", False)
    job_trigger: list[str] | bool = key("Start the job when a source table changes, or one of these.", False)
    integration_keys: IntegrationKeys = key("Defaults for `vaultdbt import`.", IntegrationKeys)
