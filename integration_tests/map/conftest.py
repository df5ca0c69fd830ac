from tests.map.browser import browser, visit  # noqa: F401
