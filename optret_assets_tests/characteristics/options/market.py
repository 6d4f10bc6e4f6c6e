"""A small seeded market with gaps, nulls, splits and odd contracts, as staged tables."""

import math
import random
from dataclasses import replace
from datetime import date, timedelta

import pandas as pd

from optret_assets.market.calendar import NYSE
from optret_assets.market.expiries import third_friday
from optret_assets.settings.sources import FileSource
from optret_assets_tests.plans import plan_for
from optret_assets_tests.sample.reference import black_scholes

FIRST, LAST = date(2020, 2, 10), date(2021, 3, 12)
SKIPPED = date(2021, 2, 10)  # a trading day that the whole data lacks
DAYS = [day for day in NYSE.between(FIRST, LAST) if day != SKIPPED]
EXPIRIES = [NYSE.last_trading_day(third_friday(year, month)) for year in (2020, 2021) for month in range(1, 13)]
# OLD has a year of history. PERM splits and keeps its ids; TERMS splits on a month's first day, and its ids, made
# from the terms, pass to other contracts. HIDDEN splits although no source says so. BARE has no share volume,
# THIN hardly trades, and SPX is an index.
LISTED = {"OLD": FIRST, "PERM": date(2020, 11, 2)} | dict.fromkeys(
    ("TERMS", "HIDDEN", "BARE", "THIN", "SPX"), date(2020, 12, 28)
)
SPLITS = {"PERM": (date(2021, 2, 17), 1.5), "TERMS": (date(2021, 2, 1), 2), "HIDDEN": (date(2021, 2, 18), 2)}
STRIKES = (30, 50, 56, 60, 63, 72, 120)
DIVIDENDS = [
    ("OLD", date(2021, 3, 10), "regular", date(2021, 2, 16), 0.4),
    ("OLD", date(2021, 4, 7), "regular", date(2021, 2, 26), 0.3),
    ("OLD", date(2021, 2, 26), "regular", date(2021, 1, 5), 0.2),
    ("PERM", date(2021, 3, 11), "regular", date(2021, 3, 1), 0.5),
    ("PERM", date(2021, 3, 17), "spinoff", date(2021, 2, 2), 3.0),
    ("BARE", date(2021, 2, 23), "special", date(2021, 1, 20), 2.0),
]


def plan(horizon, first=FIRST, last=LAST, *, dividends=True):
    bare = plan_for(first, last, without=[SKIPPED], horizon=horizon)
    sources = bare.settings.sources.model_copy(update={"dividends": FileSource(files=["x"]) if dividends else None})
    return replace(bare, project=replace(bare.project, settings=bare.settings.model_copy(update={"sources": sources})))


def zero_rate(day, days):
    return 0.01 + day.day / 3000 + days / 40000


def _quotes(rng, name, day, spot, factor, previous):
    ahead = [expiry for expiry in EXPIRIES if expiry >= day]
    expiries = [*ahead[:3], *[expiry for expiry in ahead[3:] if expiry.month % 3 == 0][:1]]
    is_stale = rng.random() < (0.8 if name == "THIN" else 0.1) and day != SPLITS.get(name, [None])[0]
    terms = [(e, c, k, name != "SPX") for e in expiries for c in (True, False) for k in STRIKES]
    for expiry, is_call, first_strike, is_standard in [*terms, (ahead[1], True, 60, False)]:
        strike, iv = round(first_strike / factor, 2), round(rng.uniform(0.25, 0.45), 4)
        lineage = (name, expiry, is_call, first_strike, is_standard)
        value, delta = black_scholes(is_call, spot, strike, ((expiry - day).days + 1) / 365, 0.02, iv)
        bid = round(value + rng.choice([0, 0.05, 0.05]), 2)
        bid, ask = previous[lineage] if is_stale and lineage in previous else (bid, round(bid + rng.random() / 3, 2))
        previous[lineage] = bid, ask
        quote = {
            "date": day,
            "underlying": name,
            "lineage": str(lineage),
            "contract_id": f"{name} {expiry} {is_call} {first_strike if name == 'PERM' else strike:g} {is_standard}",
            "expiry": expiry,
            "is_call": is_call,
            "strike": strike,
            "bid": bid,
            "ask": ask,
            "volume": rng.randrange(1, 60) if rng.random() < (0.02 if name == "THIN" else 0.5) else 0,
            "open_interest": rng.choice([0, 3, rng.randrange(900)]),
            "iv": iv,
            "delta": delta,
            "gamma": rng.random() / 10,
            "vega": rng.random() * 9,
            "theta": -rng.random() * 9,
            "is_standard": is_standard,
        }
        faults = [{"iv": None}, {"iv": 0.001}, {"delta": None}, {"volume": None}, {"open_interest": None}]
        faults += [{"bid": 0.0}, {"bid": ask + 0.1}, {"ask": None}, {"volume": -99, "open_interest": -99}]
        if rng.random() > 0.03:
            yield quote | rng.choice(faults) if rng.random() < 0.08 else quote


def market(seed):
    """Frames for `Staged`. A quote's `lineage`, which no step sees, names its contract whatever its id."""
    rng = random.Random(seed)
    quotes, stocks, surface = [], [], []
    for name, listed in LISTED.items():
        price, previous = 60.0, {}
        split_day, split = SPLITS.get(name, (date.max, 1))
        for day in (day for day in DAYS if day >= listed):
            price = 60 + 0.8 * (price - 60) + rng.gauss(0, 1)
            factor = split if day >= split_day else 1
            spot = round(price / factor, 2)
            quotes += _quotes(rng, name, day, spot, factor, previous)
            if rng.random() > 0.03 or abs((day - split_day).days) < 4:
                has_volume = name != "BARE" and rng.random() > 0.1
                stocks.append(
                    {
                        "date": day,
                        "underlying": name,
                        "security": name.lower(),
                        "close": spot,
                        "split_factor": None if name == "HIDDEN" else factor,
                        "ret": None if day == listed or (name, day) == ("HIDDEN", split_day) else 0.0,
                        "volume": rng.randrange(10**6) if has_volume else None,
                        "shares": None if name == "BARE" else 1e7 * factor,
                    }
                )
            if rng.random() > 0.04:
                points = [(days, delta) for days in (30, 60, 91, 122) for delta in (50, -50, 25)]
                surface += [(day, name, *point, rng.uniform(0.2, 0.4)) for point in points if rng.random() > 0.1]
    quotes, stocks = pd.DataFrame(quotes), pd.DataFrame(stocks)
    recent = [day for day in DAYS if day > LAST - timedelta(days=100)]
    return {
        "quotes": quotes,
        "stocks": stocks.drop(columns=["ret", "volume", "shares"]),
        "stock_history": stocks.drop(columns=["underlying", "split_factor"]),
        "surface": pd.DataFrame(surface, columns=["date", "underlying", "days", "delta", "iv"]),
        "dividends": pd.DataFrame(DIVIDENDS, columns=["underlying", "ex_date", "kind", "known_date", "amount"]),
        "rates": pd.DataFrame({"date": DAYS, "rate": [0.02 + math.sin(day.day) / 100 for day in DAYS]}),
        "zero_rates": pd.DataFrame(
            [(day, days, zero_rate(day, days)) for day in recent for days in range(250)],
            columns=["date", "days", "rate"],
        ),
    }


def positions(frames, formation_dates):
    """Most of the contracts that could pass the filters."""
    quotes = frames["quotes"][frames["quotes"].date.isin(formation_dates)].merge(frames["stocks"])
    days = (pd.to_datetime(quotes.expiry) - pd.to_datetime(quotes.date)).dt.days
    held = quotes[quotes.is_standard & (quotes.bid > 0) & (quotes.ask > quotes.bid) & (quotes.iv > 0.01) & (days > 13)]
    held = held.assign(formation_date=held.date, spot=held.close, mid=(held.bid + held.ask) / 2)
    return held.assign(dollar_open_interest=held.open_interest * held.mid * 100).drop(columns="date")
