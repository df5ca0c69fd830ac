"""The reference model notices when the load SQL is broken on purpose."""

import pytest

from integration_tests.properties.histories import shuffled
from integration_tests.properties.test_histories import Check, arrivals_of, define, deliver

pytestmark = pytest.mark.slow

# The satellite or hub to break, the text to replace in the SQL of its load, and the check that must then fail.
SABOTAGE = {
    "the last sighting wins": ("hub_item", "order by load_date, record_source", "order by load_date desc", Check.hub),
    "a value that comes back is no version": (
        "sat_plain",
        "hashdiff is distinct from _vault_previous_hash",
        "row_number() over (partition by item_hk, hashdiff order by load_date, _is_simultaneous) = 1",
        lambda check: check.satellite("plain", ["plain_a", "plain_b"], "item"),
    ),
    "later repeats are not read again": (
        "sat_sequenced",
        "inner join new_keys using (item_hk)",
        "where _is_new",
        lambda check: check.satellite("sequenced", ["sequenced"], "item", sequenced=True),
    ),
    "absence ends nothing": (
        "sat_snapshot",
        "_vault_next_snapshot < _vault_next_seen",
        "false",
        lambda check: check.satellite("snapshot", ["snapshot"], "item", snapshots=True),
    ),
    "a new partner leaves the old one open": (
        "sat_driven_effectivity",
        "not _is_ending or (_vault_previous <> driven_hk)",
        "not _is_ending",
        lambda check: check.link("driven", ["driven_a", "driven_b"], driving=True),
    ),
}


@pytest.fixture(scope="module")
def sabotaged(new_project):
    project, arrived = new_project(), {}
    define(project)
    (path,) = (project.folder / "macros").rglob("context.sql")
    replacements = "".join(
        f".replace({old!r}, {new!r} if model.name == {name!r} else {old!r})" for name, old, new, _ in SABOTAGE.values()
    )
    assert "{{ sent }}" in path.read_text()
    path.write_text(path.read_text().replace("{{ sent }}", "{{ sent" + replacements + " }}"))
    runs = arrivals_of(120, lambda event: [run for run in shuffled(event) if run < 3])
    for run in sorted(runs):
        deliver(project, runs[run], arrived)
        project.dbt(
            "run", "--select", *(f"+{name}" for name, *_ in SABOTAGE.values()), may_fail=True, vault_accept_deletes=True
        )
    return Check(project, arrived, exact=False)


@pytest.mark.engines("duckdb")
@pytest.mark.parametrize("fault", SABOTAGE)
def test_sabotage_is_caught(sabotaged, fault):
    name, _, _, check = SABOTAGE[fault]
    assert sabotaged.project.sql(f"select count(*) > 50 from ${name}") == [(True,)]
    with pytest.raises(AssertionError):
        check(sabotaged)
