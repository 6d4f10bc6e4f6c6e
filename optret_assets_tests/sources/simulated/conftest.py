import pytest

from optret_assets_tests.sources.simulated.exports import write


@pytest.fixture(scope="package")
def clean(tmp_path_factory):
    return write(tmp_path_factory.mktemp("clean"))
