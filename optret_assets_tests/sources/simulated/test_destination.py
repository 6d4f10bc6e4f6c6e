import re
import shutil
from dataclasses import replace
from datetime import date
from types import SimpleNamespace

import pytest

from optret_assets.errors import OptretError
from optret_assets.settings.reading import read_settings
from optret_assets.settings.simulation import Simulation
from optret_assets.sources.simulated import SHAPES, MarketShape, simulate, simulate_market
from optret_assets.sources.simulated.settings import settings_text
from optret_assets_tests.harness import edit

SHAPE = MarketShape(
    stocks=2,
    first_month=date(2014, 12, 1),
    months=2,
    first_test_month=date(2015, 1, 1),
    min_train_periods=1,
    validation_periods=1,
)
FEES_SECTION = '[sources.borrow_fees]\nfiles = ["source/borrow_fees.parquet"]\n'


def write(folder, shape=SHAPE, **options):
    simulate_market(folder, shape, seed=0, premium="none", noise=0, **options)


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_simulating_again_replaces_its_own_files_and_no_others(tmp_path):
    later = replace(SHAPE, first_month=date(2016, 1, 1))
    write(tmp_path / "fresh", later)
    write(tmp_path / "used")
    (tmp_path / "used/notes.txt").write_text("mine")

    write(tmp_path / "used", later)

    assert contents(tmp_path / "used") == contents(tmp_path / "fresh") | {"notes.txt": b"mine"}


@pytest.mark.parametrize("is_from_0_4", [False, True])
def test_simulating_again_keeps_edits_and_moves_only_the_untouched_windows(tmp_path, is_from_0_4):
    settings = tmp_path / "optret.toml"
    write(tmp_path)
    if is_from_0_4:  # whose inventory has only the files
        settings.write_text(settings_text(SHAPES["demo"], 0, "none", 0))
        edit(tmp_path / "source/simulated.json", '"[study]"', '"other"')
    text = re.sub(r"validation_periods = \d+", "validation_periods = 17  # mine", settings.read_text())
    text = text.replace('effort = "quick"', 'names = ["pls"]') + "\n[costs]\nborrow_fee = 0.003\n"
    settings.write_text(text)

    later = replace(SHAPE, first_month=date(2016, 1, 1), first_test_month=date(2016, 2, 1), validation_periods=3)
    simulate_market(tmp_path, later, seed=42, premium="paper", noise=0.5)

    found = read_settings(settings)
    assert found.simulation == Simulation(size="tiny", seed=42, premium="paper", noise=0.5)
    assert (found.study.first_test_month, found.study.validation_periods) == ("2016-02", 17)
    assert (found.models.names, found.models.effort, found.costs.borrow_fee) == (["pls"], "standard", 0.003)
    assert "# mine" in settings.read_text()


def test_simulating_again_gives_the_settings_of_0_4_a_rate_and_borrow_fees(tmp_path):
    settings = tmp_path / "optret.toml"
    write(tmp_path)
    edit(settings, 'prices = "quotes"\nrate = 0.0\n', "")
    edit(settings, FEES_SECTION, "")
    assert read_settings(settings).simulation.rate == 0

    for rate in (0.04, 0):
        write(tmp_path, rate=rate)
        found = read_settings(settings)
        assert found.simulation.rate == found.sources.rates.constant == rate
        assert found.sources.borrow_fees.files == ["source/borrow_fees.parquet"]


def test_simulating_again_keeps_rates_from_files_and_fees_that_are_switched_off(tmp_path):
    settings = tmp_path / "optret.toml"
    write(tmp_path)
    edit(settings, FEES_SECTION, "[sources]\nborrow_fees = false\n")
    edit(settings, "constant = 0.0", 'files = ["source/zerocd.parquet"]')

    write(tmp_path, rate=0.04)

    sources = read_settings(settings).sources
    assert (sources.rates.constant, sources.borrow_fees) == (None, None)


@pytest.mark.parametrize(
    ("is_simulated", "name", "text"),
    [
        (False, "optret.toml", "[sources.rates]\nconstant = 0.04"),
        (False, "optret.toml", "[simulation"),
        (False, "source/opprcd2014.parquet", "real quotes"),
        (False, "source/simulated.json", "[]"),
        (False, "truth.parquet", "something else"),
        (True, "optret.toml", "[sources.rates]\nconstant = 0.04"),
        (True, "source/opprcd2021.parquet", "real quotes"),
        (True, "source/opprcd2014.parquet", "real quotes"),
        (True, "source/more/chains.csv", "real quotes"),
    ],
)
def test_a_file_that_it_did_not_write_stops_it(tmp_path, is_simulated, name, text):
    if is_simulated:
        write(tmp_path)
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text(text)
    before = contents(tmp_path)

    with pytest.raises(OptretError, match="another folder"):
        write(tmp_path)

    assert contents(tmp_path) == before


def test_an_interruption_leaves_the_earlier_market_whole(tmp_path):
    def interrupt(done, total):
        raise KeyboardInterrupt

    write(tmp_path)
    before = contents(tmp_path)

    with pytest.raises(KeyboardInterrupt):
        write(tmp_path, replace(SHAPE, stocks=3), on_progress=interrupt)

    assert contents(tmp_path) == before


def test_the_remains_of_a_killed_run_are_cleared(tmp_path):
    (tmp_path / ".simulating/source").mkdir(parents=True)
    (tmp_path / ".simulating/source/opprcd1999.parquet").write_text("half")

    write(tmp_path)

    assert not any("1999" in name for name in contents(tmp_path))


def test_a_market_that_cannot_fit_is_refused_before_it_starts(tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=20e9))

    with pytest.raises(OptretError, match=r"has 20\.00 GB free"):
        simulate(tmp_path / "new/project", size="paper", seed=0, premium="paper", noise=1)

    assert list(tmp_path.iterdir()) == []


def test_a_file_in_place_of_the_folder_is_an_error(tmp_path):
    (tmp_path / "project").write_text("a file")

    with pytest.raises(OptretError, match="could not be written"):
        write(tmp_path / "project")
