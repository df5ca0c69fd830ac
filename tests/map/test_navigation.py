"""Finding one's way in the page: with Back, with the keyboard alone, and on a phone."""

import pytest
from playwright.sync_api import expect

from tests.map.browser import box


def camera(page):
    return page.get_attribute("#scene", "transform")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def search(page, words):
    press(page, "/")
    page.keyboard.type(words)
    press(page, "Enter")


def focused_table(page):
    """It must be in view."""
    expect(page.locator(":focus")).to_be_in_viewport(ratio=0.9)
    return page.get_attribute(":focus", "data-table")


@pytest.mark.parametrize("place", ["", "table=hub_customer"])
def test_back_undoes_a_double_click_at_once_and_keeps_the_zoom(visit, example, place):
    page = visit(example, place)
    page.click("#zoom-out")
    before = page.url, camera(page)
    box(page, "hub_customer").dblclick()
    page.click("#zoom-in")
    after = page.url, camera(page)
    assert page.url.endswith("focus=hub_customer")
    page.go_back()
    expect(box(page, "hub_product")).to_be_visible()
    assert (page.url, camera(page)) == before
    page.go_forward()
    expect(box(page, "hub_product")).to_have_count(0)
    assert (page.url, camera(page)) == after


def test_the_hash_box_and_the_diagram_stay_as_they_were_left(visit, example):
    page = visit(example, "table=hub_customer")
    page.click("#zoom-in")
    zoomed = camera(page)
    page.get_by_role("button", name="Hash a key").click()
    page.fill("#hash-inputs input", "mine")
    page.select_option("#hash-table", label="hub_product")
    page.fill("#hash-inputs input", "p-1")
    for go_back in (page.go_back, page.get_by_role("button", name="Hash keys").click):
        page.get_by_role("button", name="Model").click()
        assert camera(page) == zoomed
        go_back()
        expect(page.locator("#hash-text")).to_be_visible()
        expect(page.locator("#hash-text")).to_have_text("P-1")
    page.get_by_role("button", name="Model").click()
    page.get_by_role("button", name="Hash a key").click()
    expect(page.locator("#hash-inputs input")).to_have_value("mine")


def test_the_keyboard_leads_through_the_diagram_of_500_tables(visit, large):
    page = visit(large)
    search(page, "policy 2 status")
    assert focused_table(page) == "sat_policy_2_status"
    press(page, "Tab")
    expect(page.locator("#details :focus")).to_have_count(1)
    press(page, "Shift+Tab", "Shift+ArrowUp", "Enter")
    assert focused_table(page) == page.text_content("#details h2") == "sat_policy_2_core"
    left = box(page, "sat_policy_2_core").bounding_box()["x"]
    press(page, *["ArrowRight"] * 10)
    assert box(page, "sat_policy_2_core").bounding_box()["x"] == pytest.approx(left - 800, abs=1)
    expect(page.locator("#diagram")).to_be_focused()
    press(page, "Tab")
    assert focused_table(page) == "sat_policy_2_core"
    seen = set()
    for _ in range(5):
        press(page, "Shift+ArrowLeft")
        seen.add(focused_table(page))
    assert len(seen) == 5
    press(page, "Tab", "Escape")
    assert focused_table(page) in seen


def test_the_keyboard_leads_through_the_layers_of_500_tables(visit, large):
    page = visit(large, "view=layers")
    search(page, "policy 2 status")
    assert focused_table(page) == "sat_policy_2_status"
    press(page, "ArrowLeft", "Enter")
    assert focused_table(page) == page.text_content("#details h2") == "stg_erp_policy_2"
    press(page, "Tab")
    expect(page.locator("#details :focus")).to_have_count(1)
    page.locator('#details [data-table="sat_policy_2_audit"]').press("Enter")
    expect(page.locator("#details")).to_be_focused()
    press(page, "Escape")
    assert focused_table(page) == "sat_policy_2_audit"
    scrolled = page.locator("#layers .scroll").evaluate("(one) => one.scrollTop")
    press(page, "Enter")
    page.go_back()
    expect(page.locator("#details")).to_be_hidden()
    assert page.locator("#layers .scroll").evaluate("(one) => one.scrollTop") == scrolled > 1000


@pytest.mark.parametrize("width", [360, 390])
def test_no_view_is_cut_off_on_a_phone(visit, example, width):
    page = visit(example, "view=layers&table=fact_sales", width=width)
    overflow = "all => Math.max(...all.map((one) => one.scrollWidth - one.clientWidth))"
    hidden_height = "all => Math.max(...all.map((one) => one.scrollHeight - one.clientHeight))"
    assert min(page.locator(".layer").evaluate_all("all => all.map((one) => one.clientWidth)")) > 300
    for view in ("Layers", "Model", "Hash keys"):
        page.get_by_role("button", name=view, exact=True).click()
        assert page.locator("html, .scroll, #details").evaluate_all(overflow) == 0
        assert page.locator(".scroll, #details").evaluate_all(hidden_height) == 0
    search(page, "credit limit")
    expect(page.locator(".marked")).to_be_in_viewport()


def test_two_fingers_zoom_around_their_middle(visit, example):
    page = visit(example, width=390)
    hub, touches = box(page, "hub_order").locator("rect"), page.context.new_cdp_session(page)
    before = hub.bounding_box()
    x, y = before["x"] + before["width"] / 2, before["y"] + before["height"] / 2
    for kind, reach in [("touchStart", 30), ("touchMove", 60), ("touchMove", 90), ("touchEnd", None)]:
        points = [{"x": x + side * reach, "y": y} for side in (-1, 1) if reach]
        touches.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    after = hub.bounding_box()
    assert after["width"] == pytest.approx(3 * before["width"], rel=0.05)
    assert after["x"] + after["width"] / 2 == pytest.approx(x, abs=3)
    expect(page.locator("#details")).to_be_hidden()
