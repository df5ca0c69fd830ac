import json
import shutil
from pathlib import Path

import pytest

SPLITS = "splits_history"
ORDER = "          order: {parent: order, columns: [total]}\n"
EDITS = {
    "nothing that is stored": (["{key: customer_no}", "{key: customer_no, description: New}"], {}),
    "a new satellite": ([ORDER, ORDER + "          seen: {parent: order}\n"], {"sat_seen": "new_table"}),
    "an added column": (["[total]", "[total, name]"], {"sat_order": "added_column"}),
    "an ignored column": (["[total]", "[total], ignore_changes: [total]"], {"sat_order": "new_versions"}),
    "a retired column": (["[total]", "[], retired_columns: {total: int}"], {"sat_order": "new_versions"}),
    "a renamed column": (["[total]", "{sum: total}, renamed_columns: {sum: total}"], {"sat_order": "in_place"}),
    "a widened type": (["total: int", "total: bigint"], {"sat_order": "in_place"}),
    "a narrowed type": (["total: int", "total: smallint"], {"sat_order": SPLITS}),
    "another calendar": (["{anchor: customer}", "{anchor: customer, every: week}"], {"pit_customer": "rebuilt"}),
    "another end": (["{anchor: customer}", "{anchor: customer, end: 2030-01-01}"], {"pit_customer": "in_place"}),
    "a removed satellite": ([ORDER, ""], {"sat_order": "retired"}),
    "another table name": (["          order: {", "          sale: {"], {"sat_order": SPLITS, "sat_sale": "new_table"}),
    "a rename in place": (
        ["          order: {", "          sale: {renamed_from: sat_order, "],
        {"sat_sale": "in_place"},
    ),
    "a set instead of a row": (["[total]", "[total], multi_active: true"], {"sat_order": SPLITS}),
    "another link order": (
        ["[order, customer]", "[customer, order]"],
        dict.fromkeys(["link_buyer", "sat_buyer_effectivity"], SPLITS),
    ),
    "swapped key columns": (
        ["order: [company, order_no], c", "order: [order_no, company], c"],
        dict.fromkeys(["hub_order", "link_buyer", "sat_order", "sat_buyer_effectivity"], SPLITS),
    ),
    "a key that keeps its case": (
        ["{key: customer_no}", "{key: customer_no, case_sensitive: true}"],
        dict.fromkeys(["hub_customer", "link_buyer", "sat_customer", "sat_buyer_effectivity"], SPLITS),
    ),
    "another hash recipe": (
        ["hubs:\n", "settings: {hashing: {algorithm: md5}}\nhubs:\n"],
        dict.fromkeys(
            ["hub_customer", "hub_order", "link_buyer", "sat_customer", "sat_order", "sat_buyer_effectivity"], SPLITS
        ),
    ),
}


# Format 1 of the lock cannot show these. Each has an edit before the first `generate`, the edit itself, and its effect on sat_order.
LOADED_AT = "loaded_at: loaded"
TRAITS = {
    "a moved schema": ([], ["hubs:\n", "settings: {schemas: {raw: silver}}\nhubs:\n"], SPLITS),
    "an alias": ([], ["[total]", "[total], config: {alias: other}"], SPLITS),
    "another sequence": ([LOADED_AT, f"{LOADED_AT}\n        sequence_by: total"], ["by: total", "by: order_no"], SPLITS),
    "another source column": ([], ["[total]", "{total: order_no}"], "in_place"),
    "an edited derived": (["[total]", "[twice]", LOADED_AT, f"{LOADED_AT}\n        derived: {{twice: {{sql: total * 2, type: int}}}}"], ["* 2", "* 3"], "in_place"),
    "a ghost value": ([], ["hubs:\n", "settings: {ghosts: {values: {total: 0}}}\nhubs:\n"], "in_place"),
    **{
        setting: ([], [LOADED_AT, f"{LOADED_AT}\n        {setting}"], "in_place")
        for setting in ("where: total > 0", "deleted_when: total < 0", "deduplicate_by: total", "record_source: ERP", "identifier: other",
                        "on_bad_rows: quarantine", "on_correction: keep", "delivery: upserts")
    },
}  # fmt: skip


@pytest.mark.parametrize(("first", "edit", "effect"), TRAITS.values(), ids=TRAITS)
def test_plan_reports_all_that_decides_what_is_stored_and_where(folder, first, edit, effect):
    folder.edit(*first)
    assert folder.run("generate").exit_code == 0
    folder.edit(*edit)
    changes = json.loads(folder.run("plan", "--json").stdout)["changes"]
    assert [change["effect"] for change in changes if change["table"] == "sat_order"] == [effect]


@pytest.mark.parametrize(("edit", "effects"), EDITS.values(), ids=EDITS)
def test_plan_names_the_effect_and_generate_refuses_a_split(folder, edit, effects):
    folder.run("generate")
    folder.edit(*edit)
    changes = json.loads(folder.run("plan", "--json").stdout)["changes"]
    assert {(change["table"], change["effect"]) for change in changes} == set(effects.items())
    splits, before = [name for name, effect in effects.items() if effect == SPLITS], folder.files()
    if splits:
        refusal = folder.run("generate")
        assert refusal.exit_code == 1 and folder.files() == before
        assert all(f"{name}: would split history" in refusal.stderr for name in splits)
    assert folder.run("generate", *(word for name in splits for word in ("--accept", name))).exit_code == 0
    assert folder.run("plan").stdout == "Nothing changes for stored data.\n"


def test_a_key_that_cannot_be_worked_out_again_is_not_rehashed(folder):
    folder.run("generate")
    folder.edit(*EDITS["a key that keeps its case"][0])
    assert "hub_customer: would split history" in folder.run("generate", "--rehash").stderr


def test_the_json_of_a_change_has_its_documented_keys(folder):
    changes = json.loads(folder.run("plan", "--json").stdout)["changes"]
    assert list(changes[0]) == ["table", "effect", "what", "way_forward"]


def use_lock(folder, sample):
    shutil.copy(Path(__file__).parent / sample, folder.path / "vault.lock")


@pytest.mark.parametrize("sample", ["format_1.lock", "format_2.lock"])
def test_a_lock_file_of_each_format_still_opens(folder, sample):
    use_lock(folder, sample)
    assert folder.run("plan").stdout == "Nothing changes for stored data.\n"
    folder.run("generate")
    assert (folder.path / "vault.lock").read_text() == (Path(__file__).parent / "format_2.lock").read_text()


@pytest.mark.parametrize(("edit", "effects"), EDITS.values(), ids=EDITS)
def test_an_edit_is_judged_alike_against_format_1(folder, edit, effects):
    use_lock(folder, "format_1.lock")
    folder.edit(*edit)
    changes = json.loads(folder.run("plan", "--json").stdout)["changes"]
    assert {(change["table"], change["effect"]) for change in changes} == set(effects.items())


def test_format_1_keeps_its_rehash_marks_and_calendars(folder):
    folder.edit(
        *EDITS["another hash recipe"][0],
        "{anchor: customer}",
        "{anchor: customer, start: 2026-01-01, end: 2030-01-01, keep: {month: 3, day: 7}}\n"
        "bridges:\n  buyers: {anchor: order, path: [buyer]}",
    )
    use_lock(folder, "format_1_rehashed.lock")
    marks = folder.rehash_marks()
    assert folder.run("plan").stdout == "Nothing changes for stored data.\n"
    assert folder.run("generate").exit_code == 0
    assert len(marks) == 6 and folder.rehash_marks() == marks


@pytest.mark.parametrize(("text", "cause"), [("<<<<<<< HEAD", "is damaged"), ('{"format": 99}', "a newer vaultdbt")])
def test_a_lock_file_that_cannot_be_read_is_never_ignored(folder, text, cause):
    (folder.path / "vault.lock").write_text(text)
    assert cause in folder.run("generate").stderr
