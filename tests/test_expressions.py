"""Which computed columns a load watches for corrections."""

import pytest

from vaultdbt.render.expressions import dependencies_of


@pytest.mark.parametrize(
    ("sql", "can_move"),
    [
        ("upper(name) || address.city", False),
        ("datediff(current_date(), born)", True),
        ("now()", True),
        ("(select max(rate) from rates)", True),
        ("finance.rate_of(currency)", True),
        ("_metadata.file_name", True),
        ("loaded < '{{ run_started_at }}'", True),
        ("name ||", True),
    ],
)
def test_an_expression_that_can_change_by_itself_is_known(sql, can_move):
    assert dependencies_of(sql).can_move == can_move


def test_a_field_depends_on_its_column():
    assert dependencies_of("upper(Name) || address.city").columns == {"name", "address"}
