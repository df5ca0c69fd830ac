"""`vaultdbt query`, and the example's teaching queries."""

import io
import re

import pytest
import sqlglot

from vaultdbt.bundled_files import PROJECT_TEMPLATE
from vaultdbt.warehouse.query import qualified, statements

pytestmark = pytest.mark.engines("duckdb")
QUERIES = PROJECT_TEMPLATE / "examples" / "wholesale" / "queries"


@pytest.fixture(scope="module")
def example(new_project):
    project = new_project("wholesale")
    project.cli("generate", str(project.folder))
    project.dbt("build", "--exclude-resource-type", "test")
    return project


def query(project, *arguments, **options):
    return project.cli("query", "--project-dir", str(project.folder), *arguments, **options)


def rows_of(result):
    return [re.split(r"\s{2,}", line.strip()) for line in result.stdout.splitlines()[2:]]


def taught(project, name):
    return rows_of(query(project, "--file", str(project.folder / "queries" / f"{name}.sql")))


@pytest.mark.parametrize("dialect", ["duckdb", "databricks"])
@pytest.mark.parametrize(
    "sql",
    [
        "select 'é😀 from hub', hub.hub, 1 as hub /* from hub */ from <hub>  -- hub",
        "select *\nfrom <HUB> as a join other.hub b using (k) join c.d.hub using (k) join unknown using (k)",
        "with hub as (select * from <hub>), later as (select * from hub) select * from hub",
        "with early as (select * from <hub>), Hub as (select 1) select * from (select * from hub) as nested",
        "with recursive hub as (select 1 union all select * from hub) select * from hub",
        "select * from (with hub as (select 1) select * from hub) as own where exists (select 1 from <hub>)",
        "with hub as (select 1) select * from hub union all select * from hub",
        "describe <hub>",
        "selec nonsense from from hub",
    ],
)
def test_only_bare_table_names_are_replaced(sql, dialect):
    assert qualified(re.sub("[<>]", "", sql), {"hub": "db.s.hub"}, dialect) == re.sub(r"<\w+>", "db.s.hub", sql)


@pytest.mark.parametrize(("dialect", "quote"), [("duckdb", '"'), ("databricks", "`")])
def test_a_quoted_name_is_replaced_whole(dialect, quote):
    assert qualified(f"select 1 from {quote}hub{quote} h", {"hub": "s.hub"}, dialect) == "select 1 from s.hub h"


def test_statements_end_only_at_real_semicolons():
    found = statements("-- a;\nselect ';';;\n\nselect 2 /* ; */ + 1", "duckdb")
    assert [(one.line, one.sql) for one in found] == [(2, "select ';'"), (4, "select 2 /* ; */ + 1")]


def test_bare_names_and_hex(example):
    [(stored,)] = example.sql("select customer_hk from $hub_customer where customer_no = 'C-101'")
    result = query(example, "select customer_hk, 'hub_customer 5%' as t from hub_customer where customer_no = 'C-101'")
    assert rows_of(result) == [[stored.hex(), "hub_customer 5%"]]


def test_a_long_result_is_cut_and_says_so(example):
    result = query(example, "--limit", "3", input="select * from hub_order;")
    assert len(rows_of(result)) == 3 and "Stopped after 3 rows" in result.stderr


def test_an_error_names_the_file_and_line(example):
    (file := example.folder / "wrong.sql").write_text("select 1 as one;\n\nselect nothing_here from hub_order")
    result = query(example, "--file", str(file), may_fail=True)
    assert result.exit_code == 1 and result.stderr.startswith(f"{file}:3: ") and "nothing_here" in result.stderr


def test_the_prompt_takes_several_lines_and_outlives_an_error(example):
    class Terminal(io.BytesIO):
        def isatty(self):
            return True

    typed = "select nothing_here;\n.tables\nselect 'a;\n' as t, count(*) + 1000 as n\nfrom hub_customer;\n.quit\n"
    result = query(example, input=Terminal(typed.encode()))
    assert "nothing_here" in result.stderr
    assert "vault> " in result.stdout and "sat_customer_history" in result.stdout and "1014" in result.stdout


def test_a_customers_history(example):
    assert [row[5] for row in taught(example, "customer_history")] == ["4000.00", "6000.00", "4000.00"]


def test_the_hashdiff_decision_explains_every_delivered_row(example):
    decisions = [row[-2:] for row in taught(example, "hashdiff_decision")]
    assert all((decision == "same") == (was_stored == "false") for decision, was_stored in decisions)
    counts = "select count(*), (select count(*) - 1 from $sat_customer) from $erp_customers"
    assert [(len(decisions), sum(was_stored == "true" for _, was_stored in decisions))] == example.sql(counts)


def test_revenue_as_of_a_date_equals_what_the_sources_had_delivered(example):
    rows = taught(example, "revenue_as_of")
    for date in ("2026-03-31", "2026-05-05"):
        known = f"where delivered_at <= date '{date}' qualify row_number() over"
        [(expected,)] = example.sql(
            f"""select sum(quantity * unit_price)
            from (select * from $erp_order_lines {known}
                (partition by order_no, line_no order by delivered_at desc) = 1)
            join (select * from $erp_orders {known} (partition by order_no order by delivered_at desc) = 1)
            using (order_no) where status <> 'cancelled'"""
        )
        assert sum(float(row[-1]) for row in rows if row[0] == date) == pytest.approx(float(expected))


@pytest.mark.parametrize("path", sorted(QUERIES.iterdir()), ids=lambda path: path.stem)
def test_teaching_queries_use_only_functions_that_databricks_has(path):
    assert not sqlglot.parse_one(path.read_text(encoding="utf-8"), dialect="databricks").find(sqlglot.exp.Anonymous)
