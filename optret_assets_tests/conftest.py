import shutil
from datetime import date

import pytest
from filelock import FileLock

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


def pytest_collection_modifyitems(items):
    """The two slowest files go first, so that the workers finish together."""
    items.sort(key=lambda item: item.path.name not in ("test_look_ahead.py", "test_commands.py"))


def simulate_small(folder):
    simulate_market(folder, SMALL, seed=11, premium="strong", noise=1.0)
    return folder


@pytest.fixture(scope="session")
def small(tmp_path_factory, worker_id):
    """A simulated project, fully built once for all workers. Read it only."""
    base = tmp_path_factory.getbasetemp()
    folder = (base if worker_id == "master" else base.parent) / "small"
    with FileLock(folder.with_suffix(".lock")):
        if not (folder / "report.html").exists():
            build(simulate_small(folder))
    return folder


@pytest.fixture
def small_copy(small, tmp_path):
    """The same, to change."""
    return shutil.copytree(small, tmp_path / "copy")
