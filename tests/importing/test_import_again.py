"""A second import adds what is new, and leaves the user's text alone."""

from difflib import ndiff

import pytest

from vaultdbt.importing.merge import merged
from vaultdbt.importing.yaml_text import Block

FIRST = """
create table customers (id int primary key, name text, fax text, rank int);
create table orders (id int primary key, customer_id int references customers, shop_id int);
create table scratch (id int primary key);
"""
SECOND = """
create table customers (id int primary key, name text, rank bigint, city text);
create table orders (id int primary key, customer_id int references customers, shop_id int references shops);
create table shops (id int primary key, owner_id int references customers);
"""


def test_the_same_input_changes_nothing(project):
    project.ddl(FIRST)
    before = project.files()
    assert project.ddl(FIRST) == "The model has all of it already.\n"
    assert project.files() == before


def test_additions_follow_the_users_edits_and_the_rest_is_reported(project):
    project.ddl(FIRST)
    project.edit("customer_erp: {parent: customer,", "client_details:   {parent: client,")
    for old, new in [("  customer: {key: id}", "  client: {key: id}   # ours"), ("{customer: id}", "{client: id}")]:
        project.edit(old, new)
    project.edit("[order, customer]", "[order, client]")
    project.edit("customer: customer_id", "client: customer_id")
    edited = project.model_file.read_text()

    printed = project.ddl(SECOND)

    tables, text = project.tables(), project.model_file.read_text()
    assert tables["customers"]["satellites"]["client_details"]["columns"] == ["name", "fax", "rank", "city"]
    assert tables["customers"]["columns"]["rank"] == "int"
    assert tables["shops"]["keys"] == {"shop": "id", "client": "owner_id"}
    assert tables["orders"]["links"] == ["order_customer", "order_shop"]
    assert "customer" not in project.model()["hubs"] and "scratch" in tables
    remaining = iter(text)
    assert all(character in remaining for character in edited), "".join(ndiff(edited, text))
    for note in ("customers.fax: gone", "customers.rank: bigint in the source", "scratch: not in this input"):
        assert note in printed


def test_what_the_user_removed_stays_removed(project):
    project.ddl(FIRST)
    text = project.model_file.read_text()
    project.edit(text[text.index("      scratch:") :], "")
    for removed in ("  scratch: {key: id}\n", "fax: string, ", "fax, ", "        links: [order_customer]\n"):
        project.edit(removed, "")
    project.edit("  order_customer: {hubs: [order, customer], driving_key: order}\n", "")
    project.edit(", customer: customer_id", "")
    before = project.files()
    assert "scratch: left out, as you removed it" in project.ddl(FIRST)
    assert project.files() == before
    project.ddl(FIRST, "--table", "scratch")
    assert "scratch" in project.tables()
    project.model_file.unlink()
    project.ddl(FIRST)
    assert project.model_file.read_text() == text


def test_a_handwritten_table_in_another_file_is_amended_there(project):
    project.write(
        "model.yml",
        "hubs: {party: {key: no}}\nsources:\n    erp:\n        tables:\n            people:\n"
        "                identifier: CUSTOMERS\n                columns: {id: int, name: text}\n"
        "                keys: {party: id}\n",
    )
    project.ddl(FIRST)
    assert list(project.tables()) == ["orders", "scratch"]
    assert project.tables()["orders"]["keys"]["party"] == "customer_id"
    people = project.model("model")["sources"]["erp"]["tables"]["people"]
    assert people["satellites"] == {"party_erp": {"parent": "party", "columns": ["fax", "rank"]}}


def test_dry_run_shows_the_diff(project):
    assert "+  customer: {key: id}" in project.ddl(FIRST, "--dry-run")
    project.ddl(FIRST)
    assert "+  shop: {key: id}" in project.ddl(SECOND, "--dry-run")


def test_windows_line_ends_stay(project):
    project.ddl(FIRST)
    project.model_file.write_bytes(project.model_file.read_bytes().replace(b"\n", b"\r\n"))
    project.ddl(SECOND)
    assert b"shop" in (saved := project.model_file.read_bytes()) and saved.count(b"\n") == saved.count(b"\r\n")


def test_a_broken_model_or_memory_is_not_written_over(project):
    project.ddl(FIRST)
    project.write("erp.imported.json", "<<<<<<< ours")
    assert "erp.imported.json is damaged" in project.ddl(SECOND, fails=True)
    project.edit("hubs:  #", "hubs: [ #")
    assert "not valid YAML" in project.ddl(SECOND, fails=True)


def test_a_shared_anchor_is_not_changed(project):
    project.ddl(FIRST)
    project.edit("columns: {id: int, name", "columns: &shared {id: int, name")
    assert "shared through a YAML anchor" in project.ddl(SECOND, fails=True)


@pytest.mark.parametrize(
    ("text", "addition", "expected"),
    [
        ("a: [x]  # é😀\n", ["z"], "a: [x, z]  # é😀\n"),
        ("a: ['é😀', x,]\n", ["x", "no"], "a: ['é😀', x, \"no\",]\n"),
        ("a: []", ["z"], "a: [z]\n"),
        ("a: x\n", ["z"], "a: [x, z]\n"),
        ("a:\nb: 1\n", ["z"], "a: [z]\nb: 1\n"),
        ("a:  # none\nb: 1\n", Block({"z": "w"}), "a:  # none\n  z: w\nb: 1\n"),
        ("a:\n- x  # first\n# next\nb: 1\n", ["z"], "a:\n- x  # first\n- z\n# next\nb: 1\n"),
        ("a: [x]\n", {"z": "w"}, "a: {x: x, z: w}\n"),
        ("a:\n- x  # first\n", {"z": "w"}, "a:\n  x: x  # first\n  z: w\n"),
        ("a: {x: w}\n", ["z"], "a: {x: w, z: z}\n"),
        (
            "---\na:\n    x: |\n        text\nb: 1\n...\n",
            {"z": "w"},
            "---\na:\n    x: |\n        text\n    z: w\nb: 1\n...\n",
        ),
    ],
)
def test_each_way_to_write_yaml_can_be_added_to(text, addition, expected):
    assert merged(text, {"a": addition}, "f.yml") == expected
