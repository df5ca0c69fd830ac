"""`vaultdbt map --data`, on a loaded vault."""

import re

import pytest
from playwright.sync_api import expect

from integration_tests.harness.project import day
from tests.map.models import content_of, mapped, run_map

MARKUP = "</script><img src=x onerror=alert(1)>"
# Every personal value holds the word `secret`, and tries another way onto the page.
MODEL = """
settings: {result_views: true}
hubs:
  customer: {key: customer_no, views: [history]}
  mailbox: {key: address}
  greeted: {key: address}
links:
  contact: {hubs: [customer, mailbox], driving_key: customer}
pits:
  mailbox: {anchor: mailbox, satellites: [mailbox], every: change}
bridges:
  contact: {anchor: customer, path: [contact]}
sources:
  crm:
    tables:
      customers:
        loaded_at: at
        delivery: snapshot
        stage: cached
        on_bad_rows: quarantine
        columns:
          {id: string, at: timestamp, tier: string, seen: int, name: string, email: {type: string, personal: true}}
        derived: {shout: {sql: upper(name), type: string}, rank: {sql: upper(tier), type: string}}
        keys: {customer: id, mailbox: email}
        links: [contact]
        satellites:
          status: {parent: customer, columns: [tier, seen], ignore_changes: [seen]}
          person: {parent: customer, columns: [name, shout, rank], personal: [name], views: [current]}
          names: {parent: customer, columns: {called: name}, multi_active: true}
      mailings:
        loaded_at: at
        sequence_by: n
        deleted_when: n < 0
        columns: {recipient: string, at: timestamp, n: int}
        keys: {mailbox: recipient}
        satellites:
          mailbox: {parent: mailbox, columns: [n]}
  rules:
    layer: business
    tables:
      greetings:
        ref: own_model
        columns: {address: string, greeting: string}
        keys: {greeted: address}
        satellites:
          greeting: {parent: greeted, columns: [greeting]}
composites:
  by_ref: {sql: "select name as n from {{ ref('sat_person') }}"}
  by_source: {sql: "select email as e from {{ source('crm', 'customers') }}", columns: {e: string}}
  harmless: {sql: "select 'plain' as word"}
outputs:
  by_name: {sql: "select name as n from {{ target.schema }}.customers"}
dimensions:
  customer:
    hub: customer
    satellites: {person: {title: name, fingerprint: hashdiff}, status: [tier]}
    derived: {initials: {sql: "left(title, 8)", type: string}}
"""


@pytest.fixture(scope="module")
def loaded(new_project):
    project = new_project()
    project.define(MODEL)
    own_model = "select name as address, 'Dear ' || name as greeting from {{ ref('sat_person_current') }}"
    (project.folder / "models" / "own_model.sql").write_text(f"{own_model} where name = 'Secret Two'")
    story = [("gold", 1, "Secret"), ("gold", 1, "Secret"), ("gold", 2, "Secret B"), (MARKUP, 2, "Secret B"), None]
    rows = [["c'1", day(n), *row, "one@secret.test"] for n, row in enumerate([*story, story[0]], 1) if row]
    rows += [["c2", day(n), "iron", 0, "Secret Two", "two@secret.test"] for n in range(1, 7)]
    project.deliver("customers", [*rows, ["c3", None, "iron", 0, "Secret Bad", "bad@secret.test"]])
    project.deliver("mailings", [["one@secret.test", day(d), n] for d, n in [(1, 1), (1, 2), (2, -1)]])
    project.dbt("run")
    project.page = mapped(project.folder, "--data", "--rows", "100").rename(project.folder / "all.html")
    project.content = content_of(project.page)
    return project


def events(content, satellite):
    tracks = [track for timeline in content["timelines"] for track in timeline["tracks"]]
    return next(track["events"] for track in tracks if track["satellite"] == satellite)


def test_counts_and_sample_rows(loaded):
    samples = loaded.content["samples"]
    for name, sample in samples.items():
        assert [(sample["count"],)] == loaded.sql(f"select count(*) from ${name}")
    assert {row[0] for row in samples["hub_customer"]["rows"]} == {"", "C'1", "C2"}
    assert samples["harmless"]["rows"] == [["plain"]]
    assert samples["sat_person"]["withheld"] == ["hashdiff", "name", "shout"]
    assert samples["dim_customer"]["withheld"] == ["title", "fingerprint", "initials"]


def test_no_personal_value_reaches_the_page(loaded):
    samples = loaded.content["samples"]
    for name in ("by_ref", "by_source", "by_name", "err_crm_customers", "stg_rules_greetings"):
        assert "secret" in repr(loaded.sql(f"select * from ${name}")).lower()
        assert samples[name]["counts_only"]
    assert not re.search("secret", loaded.page.read_text(encoding="utf-8"), re.I)


def test_no_hash_of_a_personal_value_reaches_the_page(loaded):
    text = loaded.page.read_text(encoding="utf-8")
    columns = ["mailbox_hk from $hub_mailbox", "contact_hk from $link_contact", "row_hash from $stg_crm_customers"]
    columns += [f"hashdiff from ${satellite}" for satellite in ("sat_person", "sat_names", "sat_greeting")]
    for column in columns:
        hashes = [value.hex() for (value,) in loaded.sql(f"select {column}") if any(value)]
        assert hashes and not any(value in text for value in hashes), column


def test_the_timeline_says_which_deliveries_made_a_version_and_why(loaded):
    status = events(loaded.content, "sat_status")
    assert [event["outcome"] for event in status] == ["first", "same", "same", "changed", "deleted", "returned"]
    assert "same payload" in status[1]["why"] and "ignore_changes" in status[2]["why"]
    assert status[3]["difference"]["changes"] == [["tier", "gold", MARKUP], ["seen", "1", "2"]]
    assert "no longer lists" in status[4]["why"]
    assert "not shown" in events(loaded.content, "sat_person")[2]["why"]
    assert [event["outcome"] for event in events(loaded.content, "sat_mailbox")] == ["first", "changed", "deleted"]


def test_a_chosen_key_with_a_delivery_that_is_not_loaded_yet(loaded):
    loaded.deliver("mailings", [["two@secret.test", day(9), 5]])
    page = mapped(loaded.folder, "--data", "--key", "customer=c'1", "--key", "mailbox=two@secret.test")
    content = content_of(page)
    assert [timeline["key"] for timeline in content["timelines"]] == [["C'1"], None]
    assert events(content, "sat_mailbox")[0]["outcome"] == "unread"
    assert "secret" not in page.read_text(encoding="utf-8").lower()
    loaded.sql("delete from $mailings where n = 5")


def test_an_unknown_key_is_an_error(loaded):
    result = run_map(loaded.folder, "--data", "--key", "customer=nobody")
    assert result.exit_code == 1 and "hub_customer has no key 'nobody'" in result.output


def test_data_stays_text_in_the_browser(loaded, visit):
    page = visit(loaded.page, "table=sat_status")
    page.get_by_role("button", name="Rows").click()
    expect(page.locator(".rows")).to_contain_text(MARKUP)
    page.locator("#views").get_by_role("button", name="Timeline").click()
    expect(page.locator('[data-outcome="changed"]').first).to_contain_text(f"gold → {MARKUP}")
    expect(page.locator("img")).to_have_count(0)


def test_tables_that_are_not_built(project):
    project.define(MODEL.replace("ref: own_model", "identifier: own_table"))
    result = run_map(project.folder, "--data")
    assert result.exit_code == 1 and "Run `dbt build` first" in result.output
    project.dbt("run", "--select", "harmless")
    result = run_map(project.folder, "--data", "--output", str(project.folder / "map.html"))
    assert "hub_customer could not be read" in result.stderr
    assert list(content_of(project.folder / "map.html")["samples"]) == ["harmless"]
