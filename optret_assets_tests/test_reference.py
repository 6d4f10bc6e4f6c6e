import pytest

from optret_assets.reference import pages
from optret_assets_tests.harness import ROOT


@pytest.mark.parametrize("name", pages())
def test_generated_pages_are_current(name):
    assert (ROOT / "docs" / name).read_text(encoding="utf-8") == pages()[name], "run `make docs`"
