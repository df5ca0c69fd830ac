"""Two small invented projects, one for each package, as {path: text}."""

import json


def call(package, macro, config="", **arguments):
    listed = ", ".join(f"{name}={json.dumps(value)}" for name, value in arguments.items())
    return f"{{{{ config({config}) }}}}\n{{{{ {package}.{macro}({listed}) }}}}\n"


def adv(macro, config="", **arguments):
    return call("automate_dv", macro, config, **{"src_ldts": "LOAD_DATE", "src_source": "RECORD_SOURCE"} | arguments)


def d4d(macro, **arguments):
    return call("datavault4dbt", macro, "materialized='incremental'", **arguments)


def sources(name, schema, tables):
    listed = [
        {"name": table, "columns": [{"name": column, "data_type": type_} for column, type_ in columns.items()]}
        for table, columns in tables.items()
    ]
    return json.dumps({"sources": [{"name": name, "schema": schema, "tables": listed}]})


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


HOTEL_TABLES = {
    "guests": {"guest_no": "string", "name": "string", "points": "int", "room": "int", "seen": "date"},
    "phones": {"guest_no": "string", "kind": "string", "phone": "string", "seen": "date"},
    "charges": {"guest_no": "string", "room": "int", "charge_no": "string", "amount": "decimal(9,2)"},
}


def hotel(name="hotel", schema="desk"):
    """For AutomateDV."""
    return {
        "dbt_project.yml": f"""
name: {name}
profile: {name}
vars: {{day: '2026-01-01', enable_ghost_records: true}}
models:
  {name}:
    raw_vault: {{+materialized: incremental, +tags: [old]}}
""",
        "models/sources.yml": sources("desk", schema, HOTEL_TABLES),
        "models/raw_guests.sql": "select guest_no, name as full_name, points, room, seen from {{ source('desk', 'guests') }}",
        "models/guest_count.sql": "select count(*) as guests from {{ ref('hub_guest') }}",
        "models/stage/stg_guests.sql": """
{%- set yaml_metadata -%}
source_model: raw_guests
derived_columns:
  GUEST_ID: guest_no
  RECORD_SOURCE: '!desk'
  LOAD_DATE: seen
  EFFECTIVE_FROM: seen
  START_DATE: seen
  END_DATE: cast('9999-12-31' as date)
hashed_columns:
  GUEST_HK: GUEST_ID
  ROOM_HK: room
  STAY_HK: [room, guest_no]
  GUEST_HASHDIFF: {is_hashdiff: true, columns: [points, GUEST_ID, full_name]}
{%- endset -%}
{% set given = fromyaml(yaml_metadata) %}
{{ automate_dv.stage(true, given['source_model'], given['hashed_columns'], given['derived_columns']) }}
""",
        "models/stage/stg_phones.sql": call(
            "automate_dv",
            "stage",
            source_model={"desk": "phones"},
            derived_columns={"RECORD_SOURCE": "!phones", "LOADED": "seen"},
            hashed_columns={
                "GUEST_HK": "guest_no",
                "HD": {"is_hashdiff": True, "columns": ["guest_no", "kind", "phone"]},
            },
        ),
        "models/stage/stg_charges.sql": """
with staged as (
    {{ automate_dv.stage(source_model={'desk': 'charges'}, derived_columns={'RECORD_SOURCE': '!bar'},
        hashed_columns={'CHARGE_HK': ['guest_no', 'charge_no'], 'PAYER_GUEST_HK': 'guest_no', 'ROOM_HK': 'room'}) }}
)
select *, cast('{{ var("day") }}' as date) as LOAD_DATE from staged
""",
        "models/raw_vault/hub_guest.sql": adv("hub", src_pk="GUEST_HK", src_nk="guest_no", source_model="stg_guests"),
        "models/raw_vault/hub_room.sql": adv("hub", src_pk="ROOM_HK", src_nk="room", source_model="stg_guests"),
        "models/raw_vault/link_stay.sql": adv(
            "link", src_pk="STAY_HK", src_fk=["GUEST_HK", "ROOM_HK"], source_model="stg_guests"
        ),
        "models/raw_vault/link_charge.sql": adv(
            "t_link",
            src_pk="CHARGE_HK",
            src_fk=["PAYER_GUEST_HK", "ROOM_HK"],
            src_payload=["charge_no", "amount"],
            source_model="stg_charges",
        ),
        "models/raw_vault/sat_guest.sql": adv(
            "sat",
            src_pk="GUEST_HK",
            src_hashdiff="GUEST_HASHDIFF",
            src_payload=["full_name"],
            src_eff="EFFECTIVE_FROM",
            source_model="stg_guests",
        ),
        "models/raw_vault/sat_phone.sql": adv(
            "ma_sat",
            src_pk="GUEST_HK",
            src_cdk=["kind"],
            src_hashdiff={"source_column": "HD", "alias": "HASHDIFF"},
            src_payload=["phone"],
            src_ldts="LOADED",
            source_model="stg_phones",
        ),
        "models/raw_vault/sat_stay.sql": adv(
            "eff_sat",
            "meta={'is_auto_end_dating': true}",
            src_pk="STAY_HK",
            src_dfk="GUEST_HK",
            src_sfk="ROOM_HK",
            src_start_date="START_DATE",
            src_end_date="END_DATE",
            src_eff="EFFECTIVE_FROM",
            source_model="stg_guests",
        ),
        "models/raw_vault/pit_guest.sql": call(
            "automate_dv",
            "pit",
            source_model="hub_guest",
            src_pk="GUEST_HK",
            as_of_dates_table="days",
            satellites={"sat_guest": {"pk": {"PK": "GUEST_HK"}, "ldts": {"LDTS": "LOAD_DATE"}}},
        ),
        "models/raw_vault/bridge_rooms.sql": call(
            "automate_dv",
            "bridge",
            source_model="hub_guest",
            src_pk="GUEST_HK",
            as_of_dates_table="days",
            bridge_walk={"STAY": {"link_table": "link_stay", "link_fk1": "GUEST_HK", "link_fk2": "ROOM_HK"}},
        ),
        "models/models.yml": """\
models:
  - name: hub_guest
    description: Everyone who has stayed.
    columns:
      - name: guest_no
        tests: [not_null, {accepted_values: {values: [G1]}}]

  - name: guest_count  # ours
  - {name: hub_room}
""",
    }


SHOP_TABLES = {
    "items": {"item_no": "int", "label": "string", "shelf": "string", "colour": "string", "at_": "timestamp"},
    "shelves": {"shelf": "string", "aisle": "string", "at_": "timestamp"},
    "tags": {"item_no": "int", "tag": "string", "weight": "int", "at_": "timestamp"},
}


def shop(name="shop", schema="store"):
    """For datavault4dbt 2.0."""
    dated = {"ldts": "at_", "rsrc": "!store"}
    return {
        "dbt_project.yml": f"name: {name}\nprofile: {name}\nvars: {{datavault4dbt.hashdiff_input_case_sensitive: true}}",
        "packages.yml": "packages: [{package: ScalefreeCOM/datavault4dbt, version: 2.0.0}]",
        "models/sources.yml": sources("store", schema, SHOP_TABLES),
        "models/stg_items.sql": """
{%- set yaml_metadata -%}
source_model: {store: items}
ldts: at_
rsrc: '!store'
derived_columns:
  label: {value: "replace(label, '-', ' ')", datatype: string}
prejoined_columns:
  - {extract_columns: aisle, src_name: store, src_table: shelves, this_column_name: shelf, ref_column_name: shelf}
hashed_columns:
  hk_item_h: [item_no]
  hk_aisle_h: [aisle]
  hk_item_aisle_l: [item_no, aisle]
  hd_item_s: {is_hashdiff: true, columns: [shelf, label]}
  hd_colour_rs: {is_hashdiff: true, columns: [shelf]}
{%- endset -%}
{{ datavault4dbt.stage(yaml_metadata=yaml_metadata) }}
""",
        "models/stg_tags.sql": d4d(
            "stage",
            source_model={"store": "tags"},
            hashed_columns={"hk_tagged": ["item_no"], "hd_tag_ms": {"is_hashdiff": True, "columns": ["weight"]}},
            multi_active_config={"multi_active_key": ["tag"], "main_hashkey_column": "hk_tagged"},
            **dated,
        ),
        "models/item_h.sql": d4d(
            "hub",
            hashkey="hk_item_h",
            business_keys="item_no",
            source_models=[{"name": "stg_items"}, {"name": "stg_tags", "hk_column": "hk_tagged"}],
        ),
        "models/aisle_h.sql": d4d("hub", hashkey="hk_aisle_h", business_keys=["aisle"], source_models="stg_items"),
        "models/item_aisle_l.sql": d4d(
            "link",
            link_hashkey="hk_item_aisle_l",
            foreign_hashkeys=["hk_item_h", "hk_aisle_h"],
            source_models="stg_items",
        ),
        "models/item_s.sql": d4d(
            "sat_v0",
            parent_hashkey="hk_item_h",
            src_hashdiff="hd_item_s",
            src_payload=["label", "shelf"],
            source_model="stg_items",
        ),
        "models/item_ns.sql": d4d(
            "nh_sat", parent_hashkey="hk_item_h", src_payload=["colour"], source_model="stg_items"
        ),
        "models/item_ts.sql": d4d("rec_track_sat", tracked_hashkey="hk_item_h", source_models="stg_items"),
        "models/item_aisle_es.sql": d4d("eff_sat_v0", tracked_hashkey="hk_item_aisle_l", source_model="stg_items"),
        "models/tag_ms.sql": d4d(
            "ma_sat_v0",
            parent_hashkey="hk_tagged",
            src_hashdiff="hd_tag_ms",
            src_ma_key="tag",
            src_payload=["weight"],
            source_model="stg_tags",
        ),
        "models/colour_rh.sql": d4d("ref_hub", ref_keys="colour", source_models="stg_items"),
        "models/colour_rs.sql": d4d(
            "ref_sat_v0",
            parent_ref_keys="colour",
            src_hashdiff="hd_colour_rs",
            src_payload=["shelf"],
            source_model="stg_items",
        ),
    }
