"""The hash box against fixed texts. integration_tests/map compares it with what the macros store."""

import hashlib

import pytest

from tests.map.browser import hash_of
from tests.map.models import mapped, project

MODEL = """
hubs:
  text: {key: a}
  pair: {key: [a, b]}
  amount: {key: {amount: "decimal(6,2)"}}
  small: {key: {small: tinyint}}
  dated: {key: {dated: date}}
  moment: {key: {moment: timestamp}}
  padded: {key: a, integration_key: {width: 4}}
sources:
  app:
    tables:
      rows:
        columns: {a: string, b: string}
        keys: {text: a, pair: [a, b], amount: a, small: a, dated: a, moment: a, padded: a}
"""
VECTORS = [
    ("text", ["\tk1\u00a0"], "K1"),
    ("text", ["a b"], "A B"),
    ("text", ["Straße"], "STRASSE"),
    ("text", ["01001"], "01001"),
    ("amount", ["1001.00"], "1001"),
    ("amount", ["1000"], "1000"),
    ("amount", ["-0.0"], "0"),
    ("small", ["-128"], "-128"),
    ("dated", ["2026-01-05"], "2026-01-05"),
    ("moment", ["1970-01-01 01:00:01.5+01:00"], "1500000"),
    ("pair", [None, "A"], r"\N||A"),
    ("pair", ["A", r"\N"], r"A||\\N"),
    ("pair", ["a\\", "|b"], r"A\\||\|B"),
    ("padded", ["a"], "A   "),
]
REFUSED = [
    ("amount", "1.005", "does not fit decimal(6,2)"),
    ("amount", "10000", "does not fit decimal(6,2)"),
    ("amount", "1e3", "plain digits"),
    ("small", "128", "does not fit tinyint"),
    ("dated", "2026-02-30", "Write a date"),
    ("moment", "yesterday", "Write a timestamp"),
    ("padded", "abcde", "longer than its width"),
]


@pytest.fixture
def box(visit, tmp_path):
    return lambda settings="": visit(mapped(project(tmp_path, MODEL + settings)), "view=hashing")


def test_fixed_vectors(box):
    page = box()
    for hub, values, text in VECTORS:
        assert hash_of(page, f"hub_{hub}", *values) == (hashlib.sha256(text.encode()).hexdigest(), "")
        assert page.text_content("#hash-text") == text
    assert hash_of(page, "hub_pair", None, "  ")[0] == "0" * 64


def test_a_value_that_it_cannot_be_sure_of_gets_a_reason_and_no_hash(box):
    page = box()
    for hub, value, reason in REFUSED:
        found, note = hash_of(page, f"hub_{hub}", value)
        assert found == "" and reason in note


def test_a_recipe_that_it_cannot_follow_is_named(box):
    page = box("settings: {hashing: {profile: automate_dv}}")
    found, note = hash_of(page, "hub_pair", " a", None)
    assert (found, page.text_content("#hash-text")) == ("", "A||^^") and "no MD5" in note
    assert "leaves the text of a timestamp to the warehouse" in hash_of(page, "hub_moment", "2026-01-05")[1]
