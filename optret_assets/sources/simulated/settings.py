"""The `optret.toml` that describes a simulated market."""

from optret_assets.config import Premium
from optret_assets.sources.simulated.shape import MarketShape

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


def settings_text(shape: MarketShape, seed: int, premium: Premium, noise: float) -> str:
    """The file's text, with comments."""
    sources = "\n".join(
        f'[sources.{name}]\nfiles = ["{file.format(year="*")}"]\n' for name, file in SOURCE_FILES.items()
    )
    return f"""\
# This project's data is simulated. Nothing built from it is evidence about real markets.
# `optret simulate` wrote this file, and replaces it when it runs here again.

# How the data was made. Editing these values does not change the data.
[simulation]
size = "{shape.size}"
seed = {seed}
premium = "{premium}"
noise = {float(noise)!r}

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
