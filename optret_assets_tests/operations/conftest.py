import shutil

import pytest

from optret_assets_tests.conftest import built_once
from optret_assets_tests.operations.desk import write_desk


@pytest.fixture(scope="session")
def built_desk(tmp_path_factory, worker_id):
    """Read it only."""
    return built_once("desk", write_desk, tmp_path_factory, worker_id)


@pytest.fixture
def desk(built_desk, tmp_path):
    return shutil.copytree(built_desk, tmp_path / "desk")
