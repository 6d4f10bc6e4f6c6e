import pytest

from optret_assets.config import read_settings
from optret_assets.errors import OptretError

QUOTES = '[sources.quotes]\nfiles = "a.csv"\n'
SOURCES = QUOTES + "[sources.rates]\nconstant = 0\n"


def read(tmp_path, text):
    (tmp_path / "optret.toml").write_text(text, encoding="utf-8")
    return read_settings(tmp_path / "optret.toml")


def test_defaults_are_the_papers(tmp_path):
    settings = read(tmp_path, "\ufeff" + SOURCES)
    assert (settings.study.horizon, settings.study.min_train_periods, settings.study.validation_periods) == (
        "month",
        60,
        24,
    )
    assert (settings.models.names, settings.models.effort) == (["ridge", "gbr"], "standard")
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
        (SOURCES + "[models]\nnames = ['svm']", "models.names = 'svm' is not valid.*'ridge'"),
        (QUOTES + "[sources.rates]\nconstant = 4", "0.04 for 4%"),
        (QUOTES, "a rate source is required"),
        (SOURCES + "[study", "not valid TOML"),
    ],
)
def test_mistakes_are_named(tmp_path, text, message):
    with pytest.raises(OptretError, match=message):
        read(tmp_path, text)
