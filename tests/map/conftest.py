import pytest

from tests.map.browser import browser, visit  # noqa: F401
from tests.map.models import large_model, mapped, project
from vaultdbt.scaffold import scaffold


@pytest.fixture(scope="session")
def example(tmp_path_factory):
    scaffold(folder := tmp_path_factory.mktemp("example"), "wholesale")
    return mapped(folder)


@pytest.fixture(scope="session")
def large(tmp_path_factory):
    return mapped(project(tmp_path_factory.mktemp("large"), large_model()))
