import json
import re
import subprocess
import sys
import zipfile
from pathlib import Path
from unittest import mock

import jinja2
import jsonschema
import pytest
import yaml
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from vaultdbt.cli import main
from vaultdbt.render import escaping
from vaultdbt.write import generated

HUB = "models/vault/raw/hubs/hub_customer.sql"


def test_output_is_the_same_in_every_process(folder):
    folder.run("generate")
    for seed in ("1", "2"):
        command = [sys.executable, "-m", "vaultdbt", "generate", "--check", str(folder.path)]
        assert subprocess.run(command, env={"PYTHONHASHSEED": seed}, cwd=Path(__file__).parents[1]).returncode == 0


def test_only_what_changed_is_rewritten_and_only_own_files_are_removed(folder):
    folder.run("generate")
    (folder.path / "models/vault/mine.sql").write_text("select 1")
    untouched = (folder.path / HUB).stat().st_mtime_ns
    folder.edit("          order: {parent: order, columns: [total]}\n", "")
    assert folder.run("generate", "--check").exit_code == 1
    assert "sat_order.sql" in str(folder.files().keys())
    folder.run("generate")
    assert "sat_order.sql" not in str(folder.files().keys()) and "models/vault/mine.sql" in folder.files()
    assert (folder.path / HUB).stat().st_mtime_ns == untouched


def test_a_hand_edit_stops_it_but_changed_line_ends_do_not(folder):
    folder.run("generate")
    for name, content in folder.files().items():
        (folder.path / name).write_bytes(content.replace(b"\n", b"\r\n"))
    assert folder.run("generate", "--check").exit_code == 0
    with (folder.path / HUB).open("a") as file:
        file.write("limit 10\n")
    folder.edit("columns: [total]", "columns: [total, name]")
    before = folder.files()
    assert f"{HUB} was edited by hand." in folder.run("generate").stderr
    assert folder.files() == before
    folder.run("generate", "--overwrite")
    assert b"limit 10" not in folder.files()[HUB]


def test_an_interrupted_run_is_mended_by_the_next(folder):
    folder.run("generate")
    folder.edit(
        "columns: [total]", "columns: [total, name], views: [current]", "pits:\n  customer: {anchor: customer}\n", ""
    )
    write, interruptions = generated.write_whole, 0
    while folder.run("generate", "--check").exit_code:
        calls = iter([write, mock.Mock(side_effect=KeyboardInterrupt)])
        with mock.patch.object(generated, "write_whole", lambda *arguments, calls=calls: next(calls)(*arguments)):
            interruptions += bool(folder.run("generate").exit_code)
    assert interruptions > 3 and "pit_customer" not in str(folder.files().keys())


def test_a_template_can_be_ejected_and_overridden(folder):
    def templates(*arguments):
        return CliRunner().invoke(main, ["templates", *arguments, "--project-dir", str(folder.path)]).output

    assert "mappings: tuple[Mapping, ...]" in templates("keyed") and "Did you mean 'keyed'?" in templates("keyd")
    templates("keyed", "--eject")
    own = folder.path / "vault_templates" / "keyed.sql.j2"
    own.write_text("-- house style for << table.name >>\n" + own.read_text())
    folder.run("generate")
    assert b"-- house style for hub_customer" in folder.files()[HUB]
    assert "exists already" in templates("keyed", "--eject")
    own.write_text("\n<< table.nme >>")
    assert "keyed.sql.j2:2: " in folder.run("generate").stderr


def test_a_template_that_an_earlier_version_ejected_is_refused_and_a_sound_one_is_not(folder):
    with zipfile.ZipFile(Path(__file__).parent / "templates_of_c4270a3.zip") as old:
        texts = {name: old.read(name) for name in old.namelist()}
    (folder.path / "vault_templates").mkdir()
    refused = set()
    for name, text in texts.items():
        (own := folder.path / "vault_templates" / name).write_bytes(text)
        result = folder.run("generate")
        if result.exit_code:
            assert f"vault_templates/{name}: ejected from an earlier vaultdbt" in result.stderr
            refused.add(name.partition(".")[0])
        own.unlink()
    assert {name.partition(".")[0] for name in texts} - refused == {
        *("_versions", "mart", "query", "result_view", "selectors", "sources")
    }


def test_an_earlier_template_of_marts_is_refused_only_for_what_it_cannot_write(folder):
    with zipfile.ZipFile(Path(__file__).parent / "templates_of_c4270a3.zip") as old:
        old.extract("mart.sql.j2", folder.path / "vault_templates")
    folder.edit("pits:\n", "dimensions: {order: {hub: order}}\npits:\n")
    assert folder.run("generate").exit_code == 0
    folder.edit("{hub: order}", "{hub: order, lookups: {buyer: {link: buyer}}}")
    assert "mart.sql.j2: ejected from an earlier vaultdbt" in folder.run("generate").stderr


def test_long_names_are_shortened_stably_and_keys_can_be_switched_off(folder):
    long = "a_very_long_name_" * 3
    folder.edit(
        "hubs:\n", "settings: {naming: {max_length: 30}, constraints: {unique_keys: false}}\nhubs:\n",
        "          order: {", f"          {long}1: {{parent: order}}\n          {long}2: {{constraints: {{foreign_keys: false}}, ",
    )  # fmt: skip
    folder.run("generate")
    models = [
        yaml.safe_load(text)["models"][0]
        for name, text in folder.files().items()
        if "/raw/" in name and name.endswith(".yml")
    ]
    keys = {model["name"]: [key["type"] for key in model["constraints"]] for model in models}
    assert keys["hub_order"] == ["primary_key"]
    assert {name: types for name, types in keys.items() if "long" in name} == {
        "sat_a_very_long_name__b6a28250": ["primary_key", "foreign_key"],
        "sat_a_very_long_name__1098788f": ["primary_key"],
    }
    assert all(len(key["name"]) <= 30 for model in models for key in model["constraints"])


def test_shared_settings_lie_under_the_projects_own(folder):
    (folder.path / "house.yml").write_text("settings: {naming: {hub: 'h_{name}', link: 'l_{name}'}}")
    folder.edit("hubs:\n", "settings: {extends: ../house.yml, naming: {link: 'lnk_{name}'}}\nhubs:\n")
    folder.run("generate")
    assert {"h_order", "lnk_buyer"} <= {Path(name).stem for name in folder.files()}


def test_the_json_schema_accepts_the_example_and_refuses_a_slip(tmp_path):
    CliRunner().invoke(main, ["init", str(tmp_path), "--example", "wholesale"])
    validator = jsonschema.Draft7Validator(json.loads((tmp_path / "vault.schema.json").read_text()))
    for path in (tmp_path / "vault").iterdir():
        assert path.read_text("utf-8").startswith("# yaml-language-server: $schema=../vault.schema.json")
        validator.validate(json.loads(json.dumps(yaml.safe_load(path.read_bytes()), default=str)))
    assert not validator.is_valid({"hubs": {"customer": {"keys": "customer_no"}}})


def test_init_refuses_a_folder_that_is_not_empty_but_joins_a_dbt_project(tmp_path):
    (tmp_path / "dbt_project.yml").write_text(own := "name: theirs\nmodel-paths: [sql]\n")
    (tmp_path / "selectors.yml").write_text("selectors: []\n")
    refused = CliRunner().invoke(main, ["init", str(tmp_path)])
    assert refused.exit_code == 1 and "--existing" in refused.stderr and len(list(tmp_path.iterdir())) == 2
    for arguments in (["init", "--existing", "--example", "wholesale"], ["generate"]):
        assert CliRunner().invoke(main, [*arguments, str(tmp_path)]).exit_code == 0
    assert (tmp_path / "sql/vault/raw/hubs/hub_order.sql").exists() and not (tmp_path / "profiles.yml").exists()
    assert [(tmp_path / name).read_text() for name in ("dbt_project.yml", "selectors.yml")] == [own, "selectors: []\n"]


@settings(derandomize=True, deadline=None)
@given(st.text("{}%#'\"\\ \n\r\té\u2028\x85:-😀a"))
def test_text_stays_text_in_jinja_and_yaml(text):
    def render(source):  # as dbt does, only where there is something to render
        return (
            jinja2.Template(source).render()
            if any(mark in source for mark in ("{{", "{%", "{#", "}}", "%}", "#}"))
            else source
        )

    assert render(f"{{{{ {escaping.jinja_literal(text)} }}}}") == text
    assert render(yaml.safe_load(escaping.yaml_text(text))) == text


@pytest.mark.parametrize("command", ["--help", "validate --help"])
def test_help_imports_nothing_heavy(command):
    loaded = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "vaultdbt", *command.split()], capture_output=True, text=True
    )
    assert loaded.returncode == 0 and not {"dbt", "jinja2", "yaml", "sqlglot"} & set(loaded.stderr.split())


def test_generated_files_hold_only_escapes_that_every_dbt_reads_alike(folder):
    folder.edit("loaded_at: loaded", 'loaded_at: loaded\n        record_source: "{{ é \\xa0 \\U0001F600 \\x0b }}"')
    folder.run("generate")
    for name, content in folder.files().items():
        if name.endswith(".sql"):
            assert set(re.findall(r"\\(.)", content.decode())) <= set("\\'nrtu"), name
