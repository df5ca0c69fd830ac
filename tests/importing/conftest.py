import pytest

from tests.importing.project import ImportProject


@pytest.fixture
def project(tmp_path):
    return ImportProject(tmp_path)
