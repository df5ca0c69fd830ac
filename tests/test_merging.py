"""Branches are merged by git, and then by `generate`."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from vaultdbt.changes.conflicts import sides_of

MD5 = ("hubs:\n", "settings: {hashing: {algorithm: md5}}\nhubs:\n")


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    return subprocess.run(["git", *identity, *arguments], cwd=folder.path, env=environment, capture_output=True)


def commit(folder, *options):
    result = folder.run("generate", *options)
    assert result.exit_code == 0, result.output
    git(folder, "add", ".")
    assert git(folder, "commit", "-m", "edit").returncode == 0


def branch(folder, name):
    assert git(folder, "checkout", "-b", name, "main").returncode == 0


def add_source(folder, name, satellite=None, type_="int"):
    satellites = f"{{{satellite or name}: {{parent: customer, columns: [x]}}}}"
    table = f"{{columns: {{no: string, x: {type_}}}, keys: {{customer: no}}, satellites: {satellites}}}"
    (folder.path / f"vault/{name}.yml").write_text(f"sources: {{{name}: {{tables: {{t: {table}}}}}}}\n")


def merge(folder, other, style="merge"):
    """The files that are left in conflict."""
    git(folder, "-c", f"merge.conflictStyle={style}", "merge", other)
    return git(folder, "diff", "--name-only", "--diff-filter=U").stdout.decode().split()


def merge_two_sources(folder, style="merge"):
    for name in ("app", "web"):
        branch(folder, name)
        add_source(folder, name)
        commit(folder)
    assert {"vault.lock", "selectors.yml"} <= set(merge(folder, "app", style))


def assert_settles(folder, *options):
    result = folder.run("generate", *options)
    assert result.exit_code == 0, result.output
    assert folder.run("generate", "--check").exit_code == 0
    assert not [name for name, text in folder.files().items() if b"<<<<<<<" in text and not name.startswith(".git/")]


@pytest.fixture
def repo(folder):
    git(folder, "init", "-b", "main")
    commit(folder)
    return folder


@pytest.mark.parametrize("line_end", ["lf", "crlf"])
@pytest.mark.parametrize("style", ["merge", "diff3", "zdiff3"])
def test_two_new_sources_merge(repo, style, line_end):
    git(repo, "config", "core.autocrlf", str(line_end == "crlf"))
    merge_two_sources(repo, style)
    assert (b"\r\n" in repo.files()["vault.lock"]) == (line_end == "crlf")
    repo.edit("[total]", "[total, name]")
    lines = repo.run("plan").stdout.splitlines()
    assert "sat_order: added column name, filled from the next delivery on." in lines
    assert len(lines) == len(set(lines))
    assert_settles(repo)
    assert {"sat_app.kind", "sat_web.kind"} <= json.loads(repo.files()["vault.lock"])["tables"].keys()


@pytest.mark.parametrize("name", ["app", "web"])
def test_a_split_of_either_sides_history_is_refused(repo, name):
    for source in ("app", "web"):
        branch(repo, source)
        add_source(repo, source, f"z_{source}")  # neighbours in the lock, so that only one side holds each
        commit(repo)
    assert "vault.lock" in merge(repo, "app")
    add_source(repo, name, f"z_{name}", "smallint")
    before = repo.files()
    assert repo.run("generate").stderr.count(f"sat_z_{name}: would split history") == 1
    assert repo.files() == before
    assert_settles(repo, "--accept", f"sat_z_{name}")


def test_a_table_that_was_hashed_by_the_former_recipe_on_another_branch_must_be_rehashed(repo):
    branch(repo, "md5")
    repo.edit(*MD5)
    commit(repo, "--rehash")
    marked = repo.rehash_marks().keys()
    branch(repo, "app")
    add_source(repo, "app")
    commit(repo)
    merge(repo, "md5")
    assert "sat_app: would split history: the hash recipe changed" in repo.run("generate").stderr
    assert_settles(repo, "--rehash")
    assert repo.rehash_marks().keys() == {*marked, "sat_app"}


def test_the_rehash_marks_of_both_sides_survive(repo):
    marks = {}
    for name, edits in (("direct", [MD5]), ("detour", [(MD5[0], MD5[1].replace("md5", "sha1")), ("sha1", "md5")])):
        branch(repo, name)
        for edit in edits:
            repo.edit(*edit)
            commit(repo, "--rehash")
        marks[name] = repo.rehash_marks()
    assert "vault.lock" in merge(repo, "direct")
    assert_settles(repo)
    merged = repo.rehash_marks()
    assert merged.keys() == marks["direct"].keys()
    assert all(mark not in (marks["direct"][name], marks["detour"][name]) for name, mark in merged.items())


@pytest.mark.parametrize(("ours", "theirs"), [("marked", "app"), ("app", "marked")])
def test_a_mark_that_one_side_has_stays_as_it_is(repo, ours, theirs):
    branch(repo, "marked")
    for edit in (MD5, MD5[::-1]):
        repo.edit(*edit)
        commit(repo, "--rehash")
    marks = repo.rehash_marks()
    branch(repo, "app")
    repo.edit("loaded_at: loaded", "loaded_at: loaded\n        description: Orders")
    add_source(repo, "web")
    commit(repo)
    git(repo, "checkout", ours)
    merge(repo, theirs)
    assert_settles(repo)
    assert repo.rehash_marks() == marks


def test_a_satellite_follows_a_parent_that_the_other_branch_renamed(repo):
    branch(repo, "renamed")
    repo.edit(
        "hubs:\n", "settings: {naming: {hub: 'h_{name}'}}\nhubs:\n",
        "{key: customer_no}", "{key: customer_no, renamed_from: hub_customer}",
        "{key: [company, order_no]}", "{key: [company, order_no], renamed_from: hub_order}",
    )  # fmt: skip
    commit(repo)
    branch(repo, "app")
    add_source(repo, "app")
    commit(repo)
    merge(repo, "renamed")
    assert_settles(repo)


def test_a_table_that_one_branch_renamed_is_checked_against_what_the_other_stored(repo):
    branch(repo, "renamed")
    repo.edit("          order: {", "          a_sale: {renamed_from: sat_order, ")
    commit(repo)
    branch(repo, "wider")
    repo.edit("total: int", "total: bigint")
    commit(repo)
    assert "vault.lock" in merge(repo, "renamed")
    repo.edit("total: bigint", "total: int")
    assert "sat_a_sale: would split history" in repo.run("generate").stderr
    repo.edit("total: int", "total: bigint")
    assert "no longer loaded" not in repo.run("plan").stdout
    assert_settles(repo)


def test_a_branch_with_a_lock_of_format_1_merges(repo):
    sample, lock = Path(__file__).with_name("format_1.lock"), repo.path / "vault.lock"
    shutil.copy(sample, lock)
    git(repo, "commit", "-am", "format 1")
    branch(repo, "old")
    repo.edit("total: int", "total: bigint")
    lock.write_text(sample.read_text().replace('"int"', '"bigint"'))
    git(repo, "commit", "-am", "widen")
    branch(repo, "app")
    add_source(repo, "app")
    commit(repo)
    assert "vault.lock" in merge(repo, "old")
    repo.edit("total: bigint", "total: int")
    assert "sat_order: would split history" in repo.run("generate").stderr
    repo.edit("total: int", "total: bigint")
    assert_settles(repo)


def test_commas_that_suit_one_side_only_do_no_harm(repo):
    lock, end = repo.path / "vault.lock", "  }\n}\n"
    conflict = '<<<<<<< ours\n"sat_order.columns.zone": ["zone", "int"],\n=======\n>>>>>>> theirs\n'
    lock.write_text(lock.read_text().replace(end, conflict + end))
    assert repo.run("plan").stdout.startswith("sat_order: column zone keeps its data")


@pytest.mark.parametrize(
    "damage",
    [(">>>>>>> app\n", ""), ("=======\n", ""), ('.kind"', ".kind"), ('"sat_order.', '"sat_customer.')],
    ids=["no end", "no middle", "no JSON", "a table twice"],
)
def test_other_damage_to_the_lock_is_refused(repo, damage):
    merge_two_sources(repo)
    lock = repo.path / "vault.lock"
    lock.write_text(lock.read_text().replace(*damage))
    assert "is damaged" in repo.run("generate").stderr


def test_a_conflicted_file_that_is_no_longer_wanted_is_removed(repo):
    for name in ("a", "b"):
        branch(repo, name)
        repo.edit("{anchor: customer}", f"{{anchor: customer, description: {name}}}")
        commit(repo)
    assert any("pit_customer" in name for name in merge(repo, "a"))
    git(repo, "checkout", "main", "--", "vault/model.yml")
    repo.edit("pits:\n  customer: {anchor: customer}\n", "")
    assert_settles(repo)
    assert not any("pit_customer" in name for name in repo.files())


def test_a_hand_edit_beside_the_conflicts_still_stops_it(repo):
    merge_two_sources(repo)
    edited = "models/vault/raw/hubs/hub_order.sql"
    with (repo.path / edited).open("a") as file:
        file.write("=======\n")
    assert repo.run("generate").stderr.splitlines()[:-1] == [f"{edited} was edited by hand."]


def test_selectors_that_one_branch_made_its_own_are_left_to_the_user(repo):
    branch(repo, "own")
    (repo.path / "selectors.yml").write_text("selectors: [{name: mine, definition: 'tag:mine'}]\n")
    commit(repo)
    branch(repo, "app")
    add_source(repo, "app")
    commit(repo)
    assert "selectors.yml" in merge(repo, "own")
    assert repo.run("generate").exit_code == 0
    assert b"tag:mine" in repo.files()["selectors.yml"]


def test_a_conflict_within_the_base_is_skipped():
    base = "<<<<<<<<< one\n1\n=========\n2\n>>>>>>>>> two\n"
    assert sides_of(f"a\n<<<<<<< ours\nb\n||||||| base\n{base}=======\nc\n>>>>>>> theirs") == ["a\nb\n", "a\nc\n"]
