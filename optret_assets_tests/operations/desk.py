"""The smallest project that has every asset: three stocks over two months, with a file of quotes per day."""

import math
import random
import shutil
from datetime import date

from optret_assets.market.calendar import NYSE
from optret_assets.steps import pipeline
from optret_assets_tests.harness import plan_of, published
from optret_assets_tests.markets import QUOTE, STOCK, write_csv
from optret_assets_tests.sample.reference import black_scholes

DAYS = NYSE.between(date(2021, 3, 1), date(2021, 4, 30))
LAST_DAY = date(2021, 4, 21)  # the files of later days wait in `later/`
EXPIRY = date(2021, 6, 18)
SETTINGS = """\
[study]
horizon = "week"
min_train_periods = 2
validation_periods = 1

[sources.quotes]
files = "quotes/*.csv"
greeks = "vendor"

[sources.stocks]
files = "stocks.csv"

[sources.rates]
constant = 0.02

[models]
names = "ridge"
effort = "quick"
"""


def write_desk(folder, days=DAYS):
    rng, prices, stocks = random.Random(0), {"AAA": 100.0, "BBB": 100.0, "CCC": 100.0}, []
    for name in ("quotes", "later"):
        (folder / name).mkdir(parents=True)
    for day in days:
        quotes = []
        for name in prices:
            spot = prices[name] = round(prices[name] * math.exp(rng.gauss(0, 0.01)), 2)
            stocks.append({"date": day, "underlying": name, "close": spot})
            for is_call in (True, False):
                for strike in range(90, 111, 4):
                    iv = round(rng.uniform(0.3, 0.32), 4)
                    mid, delta = black_scholes(is_call, spot, strike, (EXPIRY - day).days / 365, 0.02, iv)
                    terms = {"date": day, "underlying": name, "expiry": EXPIRY, "is_call": is_call, "strike": strike}
                    market = {
                        "bid": round(mid - 0.05, 2),
                        "ask": round(mid + 0.05, 2),
                        "iv": iv,
                        "delta": round(delta, 4),
                    }
                    quotes.append(terms | market | {"open_interest": rng.randrange(10, 500)})
        write_csv(folder / ("quotes" if day <= LAST_DAY else "later") / f"{day}.csv", QUOTE, quotes)
    write_csv(folder / "stocks.csv", STOCK, stocks)
    (folder / "optret.toml").write_text(SETTINGS)
    return folder


def sources_only(folder, copy):
    """The project as it would be had nothing been built."""
    return shutil.copytree(folder, copy, ignore=shutil.ignore_patterns("lake", ".dagster", "issued", "report.html"))


def results(folder):
    """The bytes of the report and of every partition that the project now has."""
    plan, stored = plan_of(folder), published(folder)
    nodes = pipeline(plan.project).nodes(plan)
    return {"page": (folder / "report.html").read_bytes()} | {node: stored[" ".join(node)] for node in nodes}


def differing(ours, theirs):
    return [name for name in ours.keys() | theirs.keys() if ours.get(name) != theirs.get(name)]
