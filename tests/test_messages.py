"""docs/messages.md quotes only what loads say, and has a row for each message that stops one."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
SOURCES = {
    path.relative_to(ROOT).as_posix(): path.read_text("utf-8")
    for pattern in ("macros/**/*.sql", "vaultdbt/render/templates/*.j2", "vaultdbt/importing/expressions.py")
    for path in ROOT.glob(pattern)
}
STOPS, WARNINGS = (
    [words for cell in re.findall(r"^\| ([^|]*)", table, re.M) for words in re.findall("`(.*?)`", cell)]
    for table in (ROOT / "docs" / "messages.md").read_text("utf-8").split("## Warnings")
)


def test_each_quotation_is_in_a_message():
    assert [words for words in STOPS + WARNINGS if not any(words in text for text in SOURCES.values())] == []


def test_each_stop_of_a_load_has_a_row():
    """A stop is a Jinja tag that fails, refuses or advises a var, and holds a sentence. One that passes a message on holds none."""
    fails = r"vault_fail\(|vault_assert\(|vault_sql\('fail'|'refusal':|--vars "
    sentence = r"""['"][^'"~]*[a-z]+ [a-z]+ [a-z]+"""
    stops = [
        tag
        for name, text in SOURCES.items()
        if not name.startswith(("macros/operations/", "vaultdbt/importing/"))
        for tag in re.findall(r"\{[%{] .*? [%}]\}", text, re.S)
        if (re.search(r"return\(" if name.endswith("planner/refusals.sql") else fails, tag))
        and re.search(sentence, tag)
    ]
    assert len(stops) > 40
    assert [tag for tag in stops if not any(words in tag for words in STOPS)] == []
