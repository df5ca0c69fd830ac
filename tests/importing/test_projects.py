"""`import project`. integration_tests/imports/test_continued_vaults.py loads what it writes."""

import json

import pytest
import yaml
from click.testing import CliRunner

from tests.importing.old_projects import adv, call, d4d, hotel, shop, write
from vaultdbt.cli import main
from vaultdbt.resolve import load_vault


def imported(project, files, *options, **settings):
    return project.run("project", write(project.inputs / "old", files), *options, **settings)


def texts(folder):
    return {path.relative_to(folder).as_posix(): path.read_text() for path in folder.rglob("*") if path.is_file()}


def test_automate_dv(project):
    printed = imported(project, files := hotel())
    model, vault = project.model(), load_vault(project.folder)
    assert model["settings"] == {
        "hashing": {"profile": "automate_dv"},
        "ghosts": {"satellites": True},
        "naming": {"snapshot_date": "AS_OF_DATE"},
    }
    assert {name.rpartition("/")[2][:-4] for name in files if "raw_vault" in name} <= vault.tables.keys()
    assert model["hubs"]["guest"] == {
        "key": "guest_no",
        "description": "Everyone who has stayed.",
        "config": {"tags": ["old"]},
    }
    assert model["links"]["stay"].items() >= {"hubs": ["room", "guest"], "driving_key": ["guest"]}.items()
    assert vault.tables["link_charge"].names("hash_key") == ["charge_hk", "PAYER_GUEST_HK", "room_hk"]
    guests, charges = project.tables()["guests"], model["sources"]["desk_raw"]["tables"]["charges"]
    assert guests["ref"] == "raw_guests" and guests["columns"]["points"] == "int"  # through the team's own SQL
    assert guests["satellites"]["guest"]["hashed"] == ["full_name", "guest_no", "points"]
    assert charges["links"]["charge"]["hashed"] == ["guest_no", "charge_no"]
    assert charges["derived"]["LOAD_DATE"] == {"type": "date", "sql": "CAST('{{ var('day') }}' AS DATE)"}
    for note in (
        "LOADED will be load_date",
        "accepted_values",
        "ref('raw_guests'), var('day')",
        "now also gets the keys",
    ):
        assert note in printed
    assert texts(project.inputs / "old") == files


def test_in_place_it_hides_the_replaced_models_and_a_second_import_adds_only_the_new(tmp_path):
    files = hotel() | {"models/sat_unknown.sql": adv("xts", source_model="stg_phones")}
    write(tmp_path, files)

    def run():
        result = CliRunner().invoke(main, ["import", "project", str(tmp_path), "--project-dir", str(tmp_path)])
        assert result.exit_code == 0, result.output
        return result.output

    assert "These stay as they are, and still need AutomateDV: stg_phones." in run()
    after = texts(tmp_path)
    ignored = {line[1:] for line in after[".dbtignore"].splitlines()[1:]}
    assert ignored == {name for name in files if "raw_vault" in name or "stage" in name} - {
        "models/stage/stg_phones.sql"
    }
    assert yaml.safe_load(after["models/models.yml"]) == {"models": [{"name": "guest_count"}]}
    assert "#     description: Everyone who has stayed." in after["models/models.yml"]
    assert [name for name in files if files[name] != after[name]] == ["models/models.yml"]

    assert "has all of it already" in run() and texts(tmp_path)["vault/raw.yml"] == after["vault/raw.yml"]
    write(tmp_path, {"models/raw_vault/room_codes.sql": adv("ref_table", src_pk="room", source_model="stg_guests")})
    write(tmp_path, {"models/raw_vault/rooms.sql": adv("hub", src_pk="HK", src_nk="room", source_model="stg_guests")})
    printed = run()
    assert "rooms: not carried over, as no free name" in printed  # the other hubs keep their pattern
    assert "1 reference" in printed and "room_codes" in load_vault(tmp_path).tables


def test_datavault4dbt(project):
    view = d4d("sat_v1", sat_v0="item_s", hashkey="hk_item_h")
    pit = d4d("pit", tracked_entity="item_h", sat_names=["item_v"], snapshot_relation="days_v1", dimension_key="hk_d")
    logic = {"daily": {"duration": 2, "unit": "WEEK"}, "yearly": {"forever": True}}
    others = {
        "models/item_v.sql": view,
        "models/item_bp.sql": pit,
        "models/days.sql": d4d("control_snap_v0", start_date="2026-01-01"),
        "models/days_v1.sql": d4d("control_snap_v1", control_snap_v0="days", log_logic=logic),
    }
    printed = imported(project, shop() | others)
    model = project.model()
    items = model["sources"]["store_raw"]["tables"]["items"]
    assert model["settings"]["hashing"] == {"profile": "datavault4dbt_2"}
    assert items["satellites"]["item_s"]["columns"] == {"shelf": "shelf", "label": "label_derived"}  # in hash order
    assert model["pits"]["item"] == {
        "anchor": "item",
        "satellites": ["item_s"],
        "pointers": {"item_s": ["hk_item_v", "ldts_item_v"]},
        "every": "day",
        "keep": {"day": 14, "year": "all"},
        "start": "2026-01-01",
    }
    assert "item_bp: not carried over: dimension_key" in printed and "still need datavault4dbt: item_v." in printed


@pytest.mark.parametrize(
    ("version", "variables", "hashing"),
    [
        ([">=1.0.0", "<2.0.0"], {}, {"profile": "datavault4dbt_1", "upper_case_payload": False}),
        (
            "1.15.1",
            {"hash": "SHA2", "hashdiff_input_case_sensitive": True},
            {"profile": "datavault4dbt_1", "algorithm": "sha256", "trim_payload": True},
        ),
        (
            "1.17.0",
            {"hashkey_input_case_sensitive": True, "hashdiff_input_case_sensitive": True},
            {"profile": "datavault4dbt_1", "upper_case_keys": True},
        ),
        (
            "2.0.0",
            {"hashkey_input_case_sensitive": True},
            {"profile": "datavault4dbt_2", "upper_case_keys": False, "upper_case_payload": True},
        ),
    ],
)
def test_the_recipe_follows_the_version_and_the_vars(project, version, variables, hashing):
    settings = {"name": "shop", "vars": {f"datavault4dbt.{name}": value for name, value in variables.items()}}
    packages = {"packages": [{"package": "ScalefreeCOM/datavault4dbt", "version": version}]}
    imported(project, shop() | {"dbt_project.yml": json.dumps(settings), "packages.yml": json.dumps(packages)})
    assert project.model()["settings"]["hashing"] == hashing


HUB = {"src_pk": "ROOM_HK", "src_nk": "room", "source_model": "stg_guests"}
LEFT = {
    "filtered": (adv("hub", **HUB) + " where room > 1", "it has SQL of its own around the macro"),
    "wrapped": ("{{ house_hub() }}", "it calls the package through your macro house_hub"),
    "asks": ("{% if run_query('x') %}{% endif %}" + adv("hub", **HUB), "it depends on run_query('x')"),
    "escapes": ("{{ ''.__class__.__mro__ }}" + adv("hub", **HUB), "its Jinja or YAML fails"),
    "broken": ("{% if %}" + adv("hub", **HUB), "its Jinja or YAML fails"),
    "off": (adv("hub", "enabled=false", **HUB), "it is disabled"),
    "keyless": (adv("hub", source_model="stg_guests"), "its call of hub lacks 'src_pk'"),
    "other_key": (
        adv("hub", **HUB | {"src_pk": "CHARGE_HK", "source_model": "stg_charges"}),
        "stg_charges hashes its key from guest_no, charge_no",
    ),
    "own_stage": (
        adv("hub", **HUB | {"src_pk": "HK", "source_model": "raw_guests"}),
        "it reads raw_guests, and it is no stage",
    ),
    "orphan": (
        adv("sat", src_pk="HD", src_hashdiff="HD", source_model="stg_phones"),
        "nothing shows to which hub or link",
    ),
    "late": (call("automate_dv", "xts", src_pk="GUEST_HK"), "vaultdbt needs no extended tracking"),
}


def test_what_cannot_be_carried_over_is_named_and_leaves_no_trace(project):
    macro = "{% macro house_hub() %}{{ automate_dv.hub() }}{% endmacro %}"
    printed = imported(
        project, hotel() | {f"models/{name}.sql": sql for name, (sql, _) in LEFT.items()} | {"macros/m.sql": macro}
    )
    for name, (_, cause) in LEFT.items():
        assert f"{name}: not carried over, as {cause}" in printed
    assert list(project.model()["hubs"]) == ["guest", "room"] and len(project.model()["links"]) == 2


def test_jinja_that_only_a_run_knows_stays_jinja(project, monkeypatch):
    monkeypatch.setenv("SITE", "a secret")
    stage = """{{ automate_dv.stage(source_model='guests', hashed_columns={'HK': ['no', 'site']}, null_columns={'required': 'no'},
        derived_columns={'site': "'" ~ env_var('SITE') ~ "'", 'LOAD_DATE': dbt.current_timestamp(), 'RECORD_SOURCE': '!' + var('from', 'x')}) }}"""  # noqa: E501
    hub = adv("hub", src_pk="HK", src_nk=["site", "no"], source_model="stg")
    imported(project, {"dbt_project.yml": "name: p", "models/stg.sql": stage, "models/hub_guest.sql": hub})
    table = project.tables()["stg"]
    assert "loaded_at" not in table and table["keys"] == {"guest": ["no_derived", "site"]}
    assert {name: column["sql"] for name, column in table["derived"].items()} == {
        "RECORD_SOURCE": "'{{ var('from', 'x') }}'",
        "no_derived": "coalesce(no, '-1')",
        "site": "'{{ env_var('SITE') }}'",
    }


def test_types_come_from_the_catalog_of_dbt_docs(project):
    catalog = {"sources": {"source.hotel.desk.charges": {"columns": {"AMOUNT": {"type": "decimal(20,4)"}}}}}
    imported(project, hotel() | {"target/catalog.json": json.dumps(catalog)})
    assert project.model()["sources"]["desk_raw"]["tables"]["charges"]["columns"]["amount"] == "decimal(20,4)"


def test_a_project_that_cannot_be_imported(project):
    assert "is no dbt project" in project.run("project", project.folder / "vault", fails=True)
    assert "neither AutomateDV nor datavault4dbt" in imported(project, {"dbt_project.yml": "name: p"}, fails=True)
    binary = {"dbt_project.yml": "name: shop\nvars: {datavault4dbt.hash_datatype: BINARY}"}
    assert "No hash profile stores that" in imported(project, shop() | binary, fails=True)
    project.ddl("create table notes (id int primary key);", source="notes")
    assert "would change the tables that the model has" in imported(project, shop(), fails=True)
    assert "both AutomateDV and datavault4dbt" in imported(project, hotel(), fails=True)
