"""The `optret.toml` that describes a simulated market."""

from optret_assets.config import Premium
from optret_assets.sources.simulated.shape import MarketShape

QUOTES_FILE = "source/opprcd{year}.parquet"
STOCKS_FILE = "source/secprd.csv"
DIVIDENDS_FILE = "source/distrd.csv"


def settings_text(shape: MarketShape, seed: int, premium: Premium, noise: float) -> str:
    """The file's text, with comments."""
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

# The files have the layout of an OptionMetrics export.
[sources.quotes]
files = ["{QUOTES_FILE.format(year="*")}"]

[sources.stocks]
files = ["{STOCKS_FILE}"]

[sources.dividends]
files = ["{DIVIDENDS_FILE}"]

# The simulated market pays no interest. Its prices are not fair at any other rate.
[sources.rates]
constant = 0.0

[models]
effort = "quick"
"""
