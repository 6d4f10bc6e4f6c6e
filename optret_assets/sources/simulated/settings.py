"""The `optret.toml` that describes a simulated market."""

from collections.abc import Mapping

import tomlkit

from optret_assets.settings.simulation import Premium, Prices
from optret_assets.sources.simulated.shape import SHAPES, MarketShape

# By their names under [sources].
SOURCE_FILES = {
    "quotes": "source/opprcd{year}.parquet",
    "stocks": "source/secprd.csv",
    "dividends": "source/distrd.csv",
    "surface": "source/vsurfd{year}.parquet",
    "crsp": "source/dsf_v2.parquet",
    "crsp_links": "source/opcrsphist.parquet",
    "compustat_links": "source/ccmxpf_lnkhist.parquet",
    "annual": "source/funda.parquet",
    "quarterly": "source/fundq.parquet",
    "factors": "source/factors_daily.parquet",
    "ownership": "source/s34.parquet",
    "analysts": "source/statsum_epsus.parquet",
}
ZERO_CURVE_FILE = "source/zerocd.parquet"


def settings_text(shape: MarketShape, seed: int, premium: Premium, noise: float, prices: Prices = "quotes") -> str:
    """The file's text, with comments."""
    sources = "\n".join(
        f'[sources.{name}]\nfiles = ["{file.format(year="*")}"]\n' for name, file in SOURCE_FILES.items()
    )
    return f"""\
# This project's data is simulated. Nothing built from it is evidence about real markets.
# `optret simulate` wrote this file. When it runs here again, it keeps your edits outside [simulation].

# How the data was made. Editing these values does not change the data.
[simulation]
size = "{shape.size}"
seed = {seed}
premium = "{premium}"
noise = {float(noise)!r}
prices = "{prices}"

# A period runs from one month's last trading day to the next, and belongs to the month in which it ends.
[study]
first_test_month = "{shape.first_test_month:%Y-%m}"
min_train_periods = {shape.min_train_periods}
validation_periods = {shape.validation_periods}

# The files have the layouts of the tables at WRDS.
{sources}
# The simulated market pays no interest. Its prices are not fair at any other rate.
[sources.rates]
constant = 0.0

[models]
effort = "quick"
"""


def keeping_edits(edited: str, new: str, written_study: Mapping[str, object] | None) -> str:
    """The user's file with the new market's [simulation], and with those of its windows that the user left alone.

    `written_study` is [study] as the simulator last wrote it. Where that is not known, the market's size tells.
    """
    document, wanted = tomlkit.parse(edited), tomlkit.parse(new).unwrap()
    own = document.unwrap()
    if written_study is None:
        shape = next((shape for shape in SHAPES.values() if shape.size == own["simulation"].get("size")), None)
        written_study = tomlkit.parse(settings_text(shape, 0, "none", 0)).unwrap()["study"] if shape else {}
    study = own["study"] if isinstance(own.get("study"), dict) else {}
    for key, value in wanted["study"].items():
        if key in study and study[key] == written_study.get(key):
            document["study"][key] = value
    for key, value in wanted["simulation"].items():
        document["simulation"][key] = value
    return document.as_string()
