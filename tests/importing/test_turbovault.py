import json

import pytest

from tests.importing.turbovault_samples import EXPORT, SHEETS, TYPES, save_workbook


def import_workbook(project, fails=False, **changed):
    path = save_workbook(project.inputs / "vault.xlsx", **changed)
    return project.run("turbovault", path, "--ddl", project.input("types.sql", TYPES), fails=fails)


def test_workbook(project):
    printed = import_workbook(project)
    model, tables = project.model(), project.tables()
    assert model["hubs"] == {"customer": {"key": ["region", "cust_no"]}, "order": {"key": "order_no"}}
    assert model["links"] == {
        "order_line": {
            "hubs": {"order": "order", "buyer": "customer", "payer": "customer"},
            "dependent_keys": ["line"],
        },
        "charge": {"hubs": ["order"], "dependent_keys": ["line"]},
    }
    assert model["references"] == {"country": {"key": "code"}}
    assert model["pits"]["customer"]["satellites"] == ["customer_details", "customer_phones"]
    assert tables["customers"].items() >= {"record_source": "Shop CRM", "loaded_at": "ldts"}.items()
    assert tables["customers"]["satellites"] == {
        "customer_erp_tracking": {"parent": "customer", "record_tracking": True},
        "customer_details": {"parent": "customer", "columns": {"full_name": "name"}},
    }
    assert tables["orders"]["columns"]["amount"] == "decimal(9,2)" and "loaded_at" not in tables["orders"]
    assert tables["orders"]["links"]["charge"] == {"payload": ["amount"]}
    phones = {"parent": "customer", "columns": ["kind", "number"], "multi_active": True}
    assert tables["phones"]["satellites"] == {"customer_phones": phones}
    assert tables["countries"]["satellites"]["country"]["views"] == ["current"]
    assert "datavault4dbt_1" in printed and "settings" not in model


def test_json_export(project):
    project.run("turbovault", project.input("vault.json", json.dumps(EXPORT)), "--dialect", "snowflake")
    orders = project.tables()["orders"]
    assert project.model()["links"] == {"order_customer": {"hubs": ["customer", "order"]}}  # the stage's hash order
    assert project.model()["sources"]["erp"]["catalog"] == "landing"
    assert orders["columns"] == {
        "o": "decimal(9,0)",
        "c": "string",
        "note": "string",
        "seen": "date",
        "origin": "string",
    }
    assert orders["record_source"] == {"column": "origin"}
    assert orders["derived"] == {"note_order_notes": {"type": "string", "sql": "trim(note)"}}
    assert orders["satellites"]["order_notes"] == {
        "parent": "order",
        "columns": {"note": "note_order_notes", "source_load_date": "seen"},
        "ignore_changes": ["source_load_date"],
        "history": "first",
    }


def test_import_again(project):
    import_workbook(project)
    project.edit("          customer_erp_tracking: {parent: customer, record_tracking: true}\n", "")
    before = project.files()
    assert "has all of it" in import_workbook(project)
    assert project.files() == before
    printed = import_workbook(
        project,
        standard_satellite=SHEETS["standard_satellite"] + "\n,,,S1,id,2,",
        standard_hub=SHEETS["standard_hub"].replace("cust_no,2", "cust_no,0"),
        pit="",
    )
    satellite = {"parent": "customer", "columns": {"full_name": "name", "id": "id"}}
    assert project.tables()["customers"]["satellites"] == {"customer_details": satellite}
    assert project.model()["hubs"]["customer"]["key"] == ["region", "cust_no"]
    assert "hubs.customer.key: it is" in printed and "pits: gone from the input" in printed


@pytest.mark.parametrize(
    ("sheet", "old", "new", "message"),
    [
        ("standard_satellite", ",H1,", ",H9,", "sheet 'standard_satellite', row 2: 'H9' is defined on no sheet"),
        ("standard_hub", "S2,order_no", "S2,", "row 4: 'source_column_physical_name' needs a value"),
        ("standard_hub", "S2,order_no", "S7,order_no", "'S7' is not one table"),
        ("standard_link", "payer_no,5,H1", "payer_no,5,", "gives 1 columns for 'payer'"),
    ],
)
def test_a_faulty_workbook_names_the_place(project, sheet, old, new, message):
    assert message in import_workbook(project, fails=True, **{sheet: SHEETS[sheet].replace(old, new)})


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("v.xlsx", "text", "not an Excel workbook"),
        ("v.json", "{\n,", "v.json:2:1: not valid JSON"),
        ("v.json", "{}", "'stages' is missing"),
        ("v.json", "[]", "does not have the shape"),
    ],
)
def test_another_file_is_refused(project, name, content, message):
    assert message in project.run("turbovault", project.input(name, content), fails=True)


def test_each_cell_is_carried_over_or_named(project):
    satellites = """
        Target_Satellite_Table_Physical_Name,Satellite_Identifier,Parent_Identifier,Source_Table_Identifier,Source_Column_Physical_Name,Group_Name,Notes,Colour
        customer_details_s,T1,H1,S1,name,Key Accounts,As billed.,red
        customer_details_s,T1,H2,S3,kind,,,"""  # noqa: E501
    printed = import_workbook(project, standard_satellite=satellites)
    labels = {"parent": "customer", "group": "key_accounts", "description": "As billed."}
    assert project.tables()["phones"]["satellites"]["customer_details"] == labels | {"columns": ["kind"]}
    assert "sheet 'standard_satellite': colour, parent_identifier." in printed


def test_each_key_of_an_export_is_carried_over_or_named(project):
    export = EXPORT | {"rdv_schema": "core", "hubs": [hub | {"colour": "red"} for hub in EXPORT["hubs"]]}
    printed = project.run("turbovault", project.input("v.json", json.dumps(export)))
    assert "hubs.colour" in printed and "rdv_schema" in printed
