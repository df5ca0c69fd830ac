"""A run that would hash keys wrongly stops before it has written anything."""

import pytest

from integration_tests import shop

# The generated file, and the text to replace in it.
MISREADINGS = {
    "an escape that stays as it is written": ("settings.sql", r"\u00a0", r"\\xa0"),
    "another mark for NULL": ("settings.sql", r"'\\N'", "'N'"),
    "keys that keep their case": ("hashing.sql", "if has_letters and", "if false and"),
}


@pytest.mark.engines("duckdb")
@pytest.mark.parametrize("misreading", MISREADINGS)
def test_a_wrong_hash_stops_stages_and_tables(project, misreading):
    shop.loaded(project, 1)
    shop.deliver(project, 2)
    before = project.contents("stg_erp_orders", "vault_ledger", *shop.TABLES)
    name, right, wrong = MISREADINGS[misreading]
    (path,) = (project.folder / "macros").rglob(name)
    assert right in path.read_text()
    path.write_text(path.read_text().replace(right, wrong))
    for model in ("vault_ledger", "stg_erp_orders", "hub_order"):
        assert "the wrong hash" in project.dbt("run", "--select", model, may_fail=True).failures[model]
    assert project.contents(*before) == before
