import pytest

from optret_assets.config import read_settings
from optret_assets.errors import OptretError

QUOTES = '[sources.quotes]\nfiles = "a.csv"\n'
SOURCES = QUOTES + "[sources.rates]\nconstant = 0\n"
EVERY_MODEL = ["ridge", "lasso", "enet", "pcr", "pls", "gbr", "rf", "dart", "ffn", "xgb"]


def read(tmp_path, text):
    (tmp_path / "optret.toml").write_text(text, encoding="utf-8")
    return read_settings(tmp_path / "optret.toml")


def test_an_ensemble_stands_for_its_members_and_own_estimators_are_fitted_by_default(tmp_path):
    assert read(tmp_path, SOURCES + "[models]\nnames = ['rf', 'n_en']").models.names == ["rf", "gbr", "dart", "ffn"]
    assert read(tmp_path, SOURCES + "[models.estimators]\nmine = 'x.py'").models.names == [*EVERY_MODEL, "mine"]


def test_defaults_are_the_papers(tmp_path):
    settings = read(tmp_path, "\ufeff" + SOURCES)
    assert (settings.study.horizon, settings.study.min_train_periods, settings.study.validation_periods) == (
        "month",
        60,
        24,
    )
    assert (settings.models.names, settings.models.effort) == (EVERY_MODEL, "standard")
    assert settings.sources.quotes.files == ["a.csv"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SOURCES + "[study]\nhorizn = 'week'", r"unknown setting study.horizn \(did you mean horizon\?\)"),
        (
            SOURCES + "[sources.stocks]\nfiles = 'b'\ngreeks = 'vendor'",
            "unknown setting sources.stocks.greeks.*known there",
        ),
        (SOURCES + "[study]\nhorizon = 'weekly'", "study.horizon = 'weekly' is not valid.*'month' or 'week'"),
        (SOURCES + "[study]\nstart = 2020-01-01", 'study.start.*like "2020-01"'),
        (SOURCES + "[study]\nstart = '2020-13'", 'study.start.*like "2020-01"'),
        (SOURCES + "[study]\nstart = '2021-01'\nend = '2020-01'", "must not be after end"),
        (SOURCES + "[study]\nvalidation_periods = 0", "validation_periods = 0 is not valid"),
        (SOURCES + "[models]\nnames = ['svm']", r"no model named 'svm' \(choose from ridge, lasso"),
        (SOURCES + "[models]\nestimators = { gbr = 'x.py' }", "gbr is a built-in model"),
        (
            SOURCES + "[models]\nestimators = { 'My Model' = 'x.py' }",
            "estimators.My Model.*small letters.*starts with a letter\\. Correct",
        ),
        (SOURCES + "[experiments.a__b]", "experiments.a__b.*single underscores"),
        (SOURCES + "[experiments.x]\ntrain_year = 3", r"experiments.x.train_year \(did you mean train_years"),
        (SOURCES + "[experiments.x]\nexclude_years = [8]", "experiments.x.exclude_years = 8 is not valid"),
        (SOURCES + "[experiments]\ntrain_years = 3", r"it should be a table, \[experiments.train_years\]"),
        (SOURCES + "[models]\nnames = 'gbr'\n[experiments.x]\nnames = 'rf'", "experiments.x fits 'rf'"),
        (QUOTES + "[sources.rates]\nconstant = 4", "0.04 for 4%"),
        (QUOTES, "a rate source is required"),
        (SOURCES + "[sample]\nmax_spread = 50", "sample.max_spread = 50 is not valid"),
        (SOURCES + "[sample]\npreset = 'paper'", "'standard' or 'replication'"),
        (SOURCES + "[costs]\neffective_spread = 25", "costs.effective_spread = 25 is not valid"),
        (SOURCES + "[costs]\nborrow_fee = 0.5", "so 0.005 for 0.5%"),
        (SOURCES + "[study", "not valid TOML"),
    ],
)
def test_mistakes_are_named(tmp_path, text, message):
    with pytest.raises(OptretError, match=message):
        read(tmp_path, text)


def test_a_preset_only_changes_defaults(tmp_path):
    rules = read(tmp_path, SOURCES + "[sample]\npreset = 'replication'\nmin_capital = 0.1").sample
    assert rules.departures == {"missing_exit": "model", "dividends": "declared", "drop_frozen": True}
