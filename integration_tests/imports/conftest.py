import pytest

from integration_tests.imports.loading import LoadedProject


@pytest.fixture
def imported(tmp_path):
    return LoadedProject(tmp_path)
