"""Small invented markets, written as plain files in optret's own column names."""

import csv
from dataclasses import dataclass, field
from datetime import date

from optret_assets.market.calendar import NYSE

FRIDAY = date(2021, 3, 5)
MONDAY, TUESDAY, WEDNESDAY, THURSDAY, NEXT_FRIDAY = WEEK = NYSE.between(date(2021, 3, 8), date(2021, 3, 12))
APRIL = date(2021, 4, 16)

QUOTE = {
    "date": FRIDAY,
    "underlying": "ACME",
    "contract_id": None,
    "expiry": APRIL,
    "is_call": True,
    "strike": 100,
    "bid": 4.9,
    "ask": 5.1,
    "volume": 10,
    "open_interest": 100,
    "iv": 0.35,
    "delta": 0.5,
    "contract_size": 100,
}
STOCK = {"date": FRIDAY, "underlying": "ACME", "close": 100, "split_factor": 1, "delisting_value": None}
DIVIDEND = {"underlying": "ACME", "ex_date": None, "amount": 1, "declare_date": None, "kind": "regular"}


def write_csv(path, defaults, rows):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(defaults))
        writer.writeheader()
        writer.writerows({**defaults, **row} for row in rows)


@dataclass
class Market:
    """Rows are given by how they differ from QUOTE, STOCK and DIVIDEND.

    The data always reaches each of `days`, through a stock whose one contract never passes the filters.
    """

    quotes: list = field(default_factory=list)
    stocks: list = field(default_factory=list)
    dividends: list = field(default_factory=list)
    days: tuple = (FRIDAY, *WEEK)
    rate: float = 0.0
    horizon: str = "week"

    def write(self, folder):
        clock = [{"date": day, "underlying": "CLOCK"} for day in self.days]
        write_csv(folder / "quotes.csv", QUOTE, self.quotes + [row | {"volume": 0} for row in clock])
        write_csv(folder / "stocks.csv", STOCK, self.stocks + clock)
        write_csv(folder / "dividends.csv", DIVIDEND, self.dividends)
        (folder / "optret.toml").write_text(
            f'[study]\nhorizon = "{self.horizon}"\n'
            '[sources.quotes]\nfiles = ["quotes.csv"]\ngreeks = "vendor"\n'
            '[sources.stocks]\nfiles = ["stocks.csv"]\n'
            '[sources.dividends]\nfiles = ["dividends.csv"]\n'
            f"[sources.rates]\nconstant = {self.rate}\n"
        )
        return folder


def closes(*prices, underlying="ACME", days=(FRIDAY, *WEEK)):
    """Stock rows for consecutive days; None leaves a day out."""
    pairs = zip(days, prices, strict=False)
    return [{"date": day, "underlying": underlying, "close": price} for day, price in pairs if price is not None]


def mids(*pairs, days=(FRIDAY, *WEEK), **terms):
    """Quote rows from (mid, delta) on consecutive days, with a spread of 0.10; None leaves a day out."""
    return [
        {"date": day, "bid": round(pair[0] - 0.05, 4), "ask": round(pair[0] + 0.05, 4), "delta": pair[1], **terms}
        for day, pair in zip(days, pairs, strict=False)
        if pair
    ]
