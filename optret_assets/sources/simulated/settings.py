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
    "borrow_fees": "source/borrow_fees.parquet",
}
ZERO_CURVE_FILE = "source/zerocd.parquet"

RATE_COMMENT = "# The simulated prices are fair at this interest rate only."
RATE_COMMENT_OF_0_4 = "# The simulated market pays no interest. Its prices are not fair at any other rate."


def settings_text(
    shape: MarketShape, seed: int, premium: Premium, noise: float, prices: Prices = "quotes", rate: float = 0.0
) -> str:
    """The file's text, with comments."""
    sources = "\n".join(
        f'[sources.{name}]\nfiles = ["{file.format(year="*")}"]\n' for name, file in SOURCE_FILES.items()
    )
    return f"""\
# This project's data is simulated. Nothing built from it is evidence about real markets.
# `optret simulate` wrote this file. When it runs here again, it keeps your edits outside [simulation] and the rate.

# How the data was made. Editing these values does not change the data.
[simulation]
size = "{shape.size}"
seed = {seed}
premium = "{premium}"
noise = {float(noise)!r}
prices = "{prices}"
rate = {float(rate)!r}

# A period runs from one month's last trading day to the next, and belongs to the month in which it ends.
[study]
first_test_month = "{shape.first_test_month:%Y-%m}"
min_train_periods = {shape.min_train_periods}
validation_periods = {shape.validation_periods}

# The files have the layouts of the tables at WRDS, but for the borrow fees.
{sources}
{RATE_COMMENT}
[sources.rates]
constant = {float(rate)!r}

[models]
effort = "quick"
"""


def keeping_edits(edited: str, new: str, written_study: Mapping[str, object] | None) -> str:
    """The user's file with the new market's [simulation] and rate, and with the windows that the user left alone.

    A file from before the simulator wrote borrow fees gains their source.
    `written_study` is [study] as the simulator last wrote it. Where that is not known, the market's size tells.
    """
    document, wanted = tomlkit.parse(edited.replace(RATE_COMMENT_OF_0_4, RATE_COMMENT)), tomlkit.parse(new).unwrap()
    own = document.unwrap()
    if written_study is None:
        shape = next((shape for shape in SHAPES.values() if shape.size == own["simulation"].get("size")), None)
        written_study = tomlkit.parse(settings_text(shape, 0, "none", 0)).unwrap()["study"] if shape else {}
    study, sources = _table(own, "study"), _table(own, "sources")
    for key, value in wanted["study"].items():
        if key in study and study[key] == written_study.get(key):
            document["study"][key] = value
    for key, value in wanted["simulation"].items():
        document["simulation"][key] = value
    if "constant" in _table(sources, "rates"):
        document["sources"]["rates"]["constant"] = wanted["sources"]["rates"]["constant"]
    if sources and "borrow_fees" not in sources:
        section = tomlkit.table()
        section.update(wanted["sources"]["borrow_fees"])
        document["sources"]["borrow_fees"] = section.add(tomlkit.nl())
    return document.as_string()


def _table(parent: Mapping[str, object], name: str) -> Mapping[str, object]:
    """Empty where the user has removed the table, or has put something else in its place."""
    table = parent.get(name)
    return table if isinstance(table, dict) else {}
