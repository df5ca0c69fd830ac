import json
import time
from pathlib import Path

import pytest
from ruamel.yaml import YAML

CASES = YAML(typ="safe").load(Path(__file__).parent / "bad_models.yml")


@pytest.mark.parametrize("case", CASES, ids=[case["error"][:50] for case in CASES])
def test_one_mistake_gives_one_error_and_touches_no_file(folder, case):
    folder.edit(*case["edit"])
    before = folder.files()
    result = folder.run("generate")
    error, summary = result.stderr.splitlines()
    assert error.startswith("vault/model.yml:") and case["error"] in error
    assert (result.exit_code, summary, folder.files()) == (1, "1 error in the model.", before)


def test_all_errors_come_at_once_also_as_json(folder):
    folder.edit("loaded_at:", "loded_at:", "total: int", "total: integr", "parent: order", "parent: ordr")
    result = folder.run("validate", "--json")
    errors = json.loads(result.stdout)["errors"]
    assert [(error["file"], error["line"]) for error in errors] == [("vault/model.yml", line) for line in (12, 13, 18)]
    assert result.exit_code == 1


def test_many_errors_take_no_longer_than_many_tables(folder):
    folder.model.write_text("hubs:\n" + "".join(f"  h{number}: {{key: no}}\n" for number in range(20_001)))
    began = time.process_time()
    errors = folder.run("validate").stderr
    assert errors.count("nothing feeds hub") == 20_001 and "20,000 tables" in errors
    assert time.process_time() - began < 20


def test_a_name_may_be_defined_in_one_file_only(folder):
    (folder.path / "vault" / "more.yaml").write_text("hubs:\n  order: {key: x}\n")
    assert (
        "more.yaml:2:3: 'hubs.order' is defined twice; it first stands at vault/model.yml:3:3"
        in folder.run("validate").stderr
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("hubs: " + "[" * 500, "nested more than 32 levels"),
        (
            "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(25)),
            "once its aliases",
        ),
        ("a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(50)), "nested more than 32 levels"),
        ("# " + "x" * 20_000_000, "larger than 20,000,000 bytes"),
        ("hubs: {}\n---\nlinks: {}", "a second YAML document"),
        ("- hubs", "must be a mapping of sections"),
    ],
    ids=range(6),
)
def test_what_is_beyond_the_limits_is_refused(folder, text, cause):
    folder.model.write_text(text)
    assert cause in folder.run("validate").stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_windows_saves_it_gives_the_same_project(folder, encoding):
    folder.edit("{key: customer_no}", "{key: customer_no, description: Café}")
    folder.run("generate")
    folder.model.write_text(folder.model.read_text("utf-8"), encoding, newline="\r\n")
    assert folder.run("generate", "--check").exit_code == 0


def test_a_legacy_code_page_is_named(folder):
    folder.model.write_bytes("# Café\n".encode("cp1252"))
    assert "not UTF-8 text" in folder.run("validate").stderr
