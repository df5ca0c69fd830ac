"""The page's hash box gives the keys that the macros give."""

import copy

import pytest

from tests.map.browser import hash_of
from tests.map.models import mapped

pytestmark = [pytest.mark.engines("duckdb"), pytest.mark.slow]
COLUMNS = ["a", "b", "amount", "dated", "moment", "flag"]
ROWS = [
    [" Straße|ﬁ\\ ", 'x;"y^^||', "007.50", "2026-01-05", "2026-01-05 14:30:00.25+02:00", "True"],
    ["ǆ\tǰ😀$&", None, "-.5", " 1999-12-31 ", "1969-12-31 23:59:59.5", "false"],
    [" ", "b", "1000", None, "2026-01-05", None],
    [None, None, None, None, None, None],
]
KEYS = {
    "plain": ({"key": "a"}, ["a"]),
    "pair": ({"key": ["a", "b"]}, ["a", "b"]),
    "exact": ({"key": ["a", "b"], "case_sensitive": True, "prefixed": True}, ["a", "b"]),
    "prefixed": ({"key": "a", "prefixed": True}, ["a"]),
    "amount": ({"key": {"amount": "decimal(8,2)"}}, ["amount"]),
    "dated": ({"key": {"dated": "date", "flag": "boolean"}, "case_sensitive": True}, ["dated", "flag"]),
    "joined": (
        {"key": {"b": "string", "dated": "date"}, "integration_key": {"separator": ";-", "width": 120}},
        ["b", "dated"],
    ),
    "moment": ({"key": {"moment": "timestamp"}}, ["moment"]),
}
RECIPES = {
    "default": {},
    "text": {"algorithm": "sha1", "storage": "text", "upper_case_keys": False, "separator": "~", "null_token": "?"},
    "automate_dv": {"profile": "automate_dv", "algorithm": "sha256"},
    "datavault4dbt_1": {"profile": "datavault4dbt_1", "algorithm": "sha256", "storage": "binary"},
    "datavault4dbt_2": {"profile": "datavault4dbt_2", "algorithm": "sha256"},
}


@pytest.mark.parametrize("hashing", RECIPES.values(), ids=RECIPES)
def test_the_box_agrees_with_the_stage(project, visit, hashing):
    keys = {hub: key for hub, key in KEYS.items() if hub != "moment" or "profile" not in hashing}
    table = {
        "columns": {"n": "int"} | dict.fromkeys(COLUMNS, "string"),
        "keys": {hub: columns for hub, (_, columns) in keys.items()} | {"counted": "n"},
        "links": {"both": {"dependent_keys": ["b"]}},
    }
    model = {
        "settings": {"hashing": hashing},
        "hubs": {hub: section for hub, (section, _) in keys.items()} | {"counted": {"key": "n"}},
        "links": {"both": {"hubs": ["amount", "prefixed"], "dependent_keys": ["part"]}},
        "sources": {"app": {"key_prefix": "Ap|p", "tables": {"things": table}}},
    }
    project.define(copy.deepcopy(model))
    project.deliver("things", [[n, *row] for n, row in enumerate(ROWS)])
    project.dbt("run", "--select", "stg_app_things")
    page = visit(mapped(project.folder), "view=hashing")
    typed = {f"hub_{hub}": columns for hub, (_, columns) in keys.items()}
    typed |= {"hub_counted": ["n"], "link_both": ["amount", "a", "b"]}
    for name, columns in typed.items():
        stored = project.sql(f"select {name.partition('_')[2]}_hk from $stg_app_things order by n")
        for n, (row, (expected,)) in enumerate(zip(ROWS, stored, strict=True)):
            values = dict(zip(COLUMNS, row, strict=True), n=f"0{n}")
            found, _ = hash_of(page, name, *(values[column] for column in columns))
            assert found == (expected if isinstance(expected, str) else expected.hex()), (name, row)
