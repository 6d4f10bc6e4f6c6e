import shutil
from datetime import date

import pytest

from optret_assets.sources.simulated import MarketShape, simulate_market
from optret_assets_tests.harness import build

# Thirteen months with two test years: the first begins inside 2014, and December needs the model of 2015.
SMALL = MarketShape(
    stocks=8,
    first_month=date(2014, 2, 1),
    months=13,
    first_test_month=date(2014, 11, 1),
    min_train_periods=5,
    validation_periods=2,
)


def simulate_small(folder):
    simulate_market(folder, SMALL, seed=11, premium="strong", noise=1.0)
    return folder


@pytest.fixture(scope="session")
def small(tmp_path_factory):
    """A simulated project, fully built. Read it only."""
    folder = simulate_small(tmp_path_factory.mktemp("small"))
    build(folder)
    return folder


@pytest.fixture
def small_copy(small, tmp_path):
    """The same, to change."""
    return shutil.copytree(small, tmp_path / "copy")
