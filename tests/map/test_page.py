"""The page, as a reader meets it in a browser."""

from itertools import combinations

import pytest
from playwright.sync_api import expect

from tests.map.browser import box
from tests.map.models import content_of, large_model, mapped, project, run_map

MARKUP = """</script><img src=x onerror="document.title='ran'"><!-- {{ 7 * 7 }} &amp; \u2028 '\\"""


def names(page, selector):
    return {element.get_attribute("data-table") for element in page.locator(selector).all()}


def test_hubs_are_blue_links_green_and_satellites_yellow(visit, example):
    page = visit(example)
    fills = {
        "hub_order": "rgb(207, 227, 251)",
        "link_order_line": "rgb(205, 238, 214)",
        "sat_order": "rgb(253, 240, 189)",
    }
    for name, fill in fills.items():
        expect(box(page, name).locator("rect")).to_have_css("fill", fill)


def test_a_small_model_opens_whole_and_legible(visit, example):
    page = visit(example)
    for table in page.locator(".box").all():
        expect(table).to_be_in_viewport(ratio=1)
        label, outline = table.locator(".name").bounding_box(), table.locator("rect").bounding_box()
        assert label["height"] >= 12 and label["width"] < outline["width"]
    assert len(names(page, ".box.hub, .box.link, .box.satellite")) == 10


def test_a_table_shows_its_purpose_columns_keys_origins_and_sql(visit, example):
    page = visit(example)
    box(page, "link_order_line").click()
    expect(page.locator(".purpose")).to_have_text("A product on an order.")
    expect(page.locator(".columns tr", has_text="product_hk")).to_contain_text("erp.order_lines.sku")
    expect(page.locator(".key", has_text="Unique")).to_contain_text("order_hk, product_hk, line_no")
    page.get_by_role("button", name="SQL").click()
    expect(page.locator("pre")).to_contain_text("ref('stg_erp_order_lines')")


def test_origins_are_traced_through_derived_columns_and_bridges(example):
    tables = {table["name"]: table for table in content_of(example)["tables"]}
    origins = {column["name"]: column.get("origins") for column in tables["fact_sales"]["columns"]}
    assert origins["revenue"] == ["erp.order_lines.quantity", "erp.order_lines.unit_price", "erp.orders.status"]
    assert origins["customer_hk"] == ["erp.orders.customer_no"]
    origins = {column["name"]: column.get("origins") for column in tables["fact_revenue"]["columns"]}
    assert origins["buyer_sk"] == ["erp.orders.customer_no", "erp.orders.ordered_on"]


def test_a_double_click_focuses_on_a_hub(visit, example):
    page = visit(example)
    box(page, "hub_customer").dblclick()
    expect(page.locator("#focus")).to_have_value("hub_customer")
    assert names(page, ".box.hub") == {"hub_customer", "hub_order"}
    assert names(page, ".box.satellite") == {"sat_customer", "sat_order_customer_effectivity"}


def test_zoom_pan_and_fit(visit, example):
    page = visit(example)
    hub = box(page, "hub_order")
    fitted = hub.bounding_box()
    page.click("#zoom-in")
    zoomed = hub.bounding_box()
    assert zoomed["width"] == pytest.approx(1.4 * fitted["width"], abs=1)
    hub.hover()
    page.mouse.down()
    page.mouse.move(900, 200, steps=4)
    page.mouse.up()
    assert hub.bounding_box()["x"] > zoomed["x"] + 100
    expect(page.locator("#details")).to_be_hidden()
    page.click("#zoom-fit")
    assert hub.bounding_box() == fitted


def test_search_takes_plain_words_and_shows_the_column(visit, example):
    page = visit(example)
    page.set_viewport_size({"width": 1400, "height": 520})
    for words, table, column in [
        ("CREDIT_lim", "sat_customer", "credit_limit"),
        ("order line", "link_order_line", None),
        ("credit limit", "sat_customer", "credit_limit"),
        ("hotel cafe", "sat_customer", "segment"),
        ("credit_limit", "sat_customer", "credit_limit"),
        ("price product", "sat_product", "list_price"),
        ("francs", "sat_customer", "credit_limit"),
        ("francs", "sat_customer", "credit_limit"),
    ]:
        page.keyboard.press("/")
        page.keyboard.type(words)
        expect(page.locator("#matches button").first).to_have_text(table + (f"column {column}" if column else "link"))
        page.keyboard.press("Enter")
        expect(page.locator(".box.selected")).to_have_attribute("data-table", table)
        expect(page.locator(".marked b")).to_have_text([column] if column else [])
        if column:
            expect(page.locator(".marked b")).to_be_in_viewport(ratio=1)
        page.get_by_role("button", name="SQL").click()
    page.fill("#search", "no such thing")
    expect(page.locator("#matches")).to_have_text("Nothing matches.")


def test_the_layer_map_switches_to_the_medallion_view(visit, example):
    page = visit(example, "view=layers")
    marts = {"dim_customer", "dim_product", "dim_buyer", "dim_date", "fact_sales", "fact_revenue"}
    assert names(page, '[data-layer="mart"] .chip') == marts
    expect(page.locator(".zone")).to_have_count(0)
    page.get_by_role("button", name="Medallion").click()
    assert {"erp.orders", "stg_erp_orders"} < names(page, ".bronze .chip")
    assert {"hub_order", "pit_order"} < names(page, ".silver .chip")
    assert names(page, ".gold .chip") == marts


def test_the_layer_map_traces_a_table(visit, example):
    page = visit(example, "view=layers")
    page.click('.chip[data-table="sat_product"]')
    related = {"erp.products", "stg_erp_products", "sat_product", "sat_product_current", "dim_product"}
    assert names(page, "#zones .chip:not(.faded)") == related


def test_no_boxes_overlap_at_500_tables(tmp_path):
    model = large_model()
    busy = model["sources"]["erp"]["tables"]["account_1"]
    busy["satellites"] |= {f"extra_{n}": {"parent": "account_1", "columns": ["name"]} for n in range(20)}
    busy["keys"]["code"], model["references"] = "status", {"code": {"key": "code"}}
    diagrams = content_of(mapped(project(tmp_path, model)))["diagrams"]
    assert len(diagrams["whole"]["boxes"]) > 500
    for diagram in [diagrams["whole"], *diagrams["around"].values()]:
        for (one, x, y, width, height), (other, x2, y2, width2, _) in combinations(diagram["boxes"], 2):
            assert abs(x - x2) >= (width + width2) / 2 or abs(y - y2) >= height, (one, other)


@pytest.mark.parametrize(("width", "least"), [(None, 75), (360, 15)])
def test_at_500_tables_the_names_of_hubs_do_not_overlap(visit, large, width, least):
    page = visit(large, width=width)
    for _ in range(3):
        labels = page.locator(".landmark:visible").evaluate_all("all => all.map((one) => one.getBoundingClientRect())")
        assert len(labels) >= least
        for a, b in combinations(labels, 2):
            assert a["right"] <= b["left"] or b["right"] <= a["left"] or abs(a["top"] - b["top"]) >= a["height"] - 1
        page.click("#zoom-in")


def test_at_500_tables_search_leads_to_a_legible_table(visit, large):
    page = visit(large)
    page.fill("#search", "sat_policy_2_status")
    page.keyboard.press("Enter")
    label = box(page, "sat_policy_2_status").locator(".name")
    expect(label).to_be_in_viewport(ratio=1)
    assert label.bounding_box()["height"] >= 10
    page.select_option("#focus", "hub_policy_2")
    assert 5 < page.locator(".box").count() < 30


def test_model_text_stays_text(visit, tmp_path):
    column = "</b><u>no</u>"
    table = {
        "description": MARKUP,
        "record_source": MARKUP,
        "columns": {"id": "string", column: {"type": "string", "description": MARKUP}},
        "keys": {"thing": "id"},
        "satellites": {"thing": {"parent": "thing", "description": MARKUP, "columns": {"label": column}}},
    }
    model = {
        "hubs": {"thing": {"key": "id", "prefixed": True}},
        "sources": {"app": {"key_prefix": MARKUP, "tables": {"constructor": table}}},
    }
    page = visit(mapped(project(tmp_path, model)), "table=sat_thing")
    assert page.text_content(".purpose") == MARKUP
    expect(page.locator(".columns")).to_contain_text(f"app.constructor.{column}")
    page.fill("#search", "onerror")
    for view in ("Layers", "Hash keys"):
        page.get_by_role("button", name=view, exact=True).click()
        expect(page.locator("img, u")).to_have_count(0)
    assert page.input_value("#hash-inputs input:disabled") == MARKUP
    assert page.title() != "ran"


def test_an_empty_model_and_a_strange_address_still_give_a_page(visit, tmp_path):
    page = visit(mapped(project(tmp_path, "hubs: {}")), "view=timeline&table=__proto__&focus=x")
    expect(page.locator("#legend")).to_have_text("The model has no hubs yet.")


def test_without_data_the_page_is_the_same_each_time_and_names_no_path(large):
    before = large.read_text(encoding="utf-8")
    assert mapped(large.parent).read_text(encoding="utf-8") == before
    assert str(large.parent) not in before
    assert content_of(large)["samples"] is None


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--data", "--format", "dbml"], "--data needs the HTML page"),
        (["--key", "customer=1"], "--key needs --data"),
        (["--data", "--key", "custmer=1"], "'custmer' is no hub. Did you mean 'customer'?"),
        (["--data", "--key", "customer"], "write it as customer=<customer_no>"),
    ],
)
def test_bad_options_are_explained(example, options, message):
    result = run_map(example.parent, *options)
    assert result.exit_code and message in result.output
