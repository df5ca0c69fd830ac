"""Which columns `--data` may show."""

import pytest

from tests.map.models import project
from vaultdbt.map.privacy import Privacy
from vaultdbt.resolve import load_vault

MODEL = """
hubs:
  person: {key: id}
sources:
  app:
    tables:
      people:
        columns: {id: string, email: {type: string, personal: true}, tier: string, town: string}
        keys: {person: id}
        satellites:
          person: {parent: person, columns: [email, tier]}
"""


def shown(folder, table, model):
    vault = load_vault(project(folder, model))
    privacy, table = Privacy(vault, {}), vault.tables[table]
    return {column.name for column in table.columns if privacy.shows(table, column.name)}


@pytest.mark.parametrize(
    ("sql", "is_shown"),
    [
        ("upper(tier) || 'email'", True),
        ("left(EMAIL, 3)", False),
        ('lower("email")', False),
        ("lower(`email`)", False),
        ("to_json(struct(*))", False),
        ("to_json(people)", False),
        ("concat(*columns('e.*'))", False),
        ("(select max(tier) from elsewhere)", False),
        ("my_lookup(tier)", False),
        ("{{ my_macro() }}", False),
        ("#2", False),
    ],
)
def test_a_derived_column_shows_only_if_all_that_it_reads_does(tmp_path, sql, is_shown):
    derived = f"""
        derived:
          first:
            type: string
            sql: |
              {sql}
          second: {{type: string, sql: lower(first)}}
    """
    assert shown(tmp_path, "stg_app_people", MODEL + derived) & {"first", "second"} == (
        {"first", "second"} if is_shown else set()
    )


def test_what_a_personal_column_is_derived_from_is_withheld(tmp_path):
    model = MODEL + "        derived: {home: {sql: upper(town), type: string, personal: true}}"
    assert shown(tmp_path, "stg_app_people", model) & {"tier", "town"} == {"tier"}


def test_a_filter_on_a_personal_column_leaves_only_the_count(tmp_path):
    assert shown(tmp_path, "stg_app_people", MODEL + "        where: email like '%.ch'") == set()


def test_a_query_that_gives_a_personal_column_leaves_only_the_count(tmp_path):
    assert shown(tmp_path, "stg_app_people", MODEL + "        sql: select *, email as town from somewhere") == set()


def test_a_retired_column_has_lost_its_mark_and_is_withheld(tmp_path):
    model = MODEL.replace("{type: string, personal: true}", "string")
    model = model.replace("[email, tier]", "[tier], retired_columns: {email: string}")
    assert shown(tmp_path, "sat_person", model) == {"person_hk", "load_date", "record_source", "is_deleted", "tier"}


def test_what_a_retired_table_loaded_cannot_be_traced(tmp_path):
    old = "      old: {retired: true, columns: {id: string}, keys: {person: id}}"
    assert shown(tmp_path / "live", "hub_person", MODEL) >= {"person_hk", "id"}
    assert shown(tmp_path / "retired", "hub_person", MODEL + old) == {"load_date", "record_source"}
