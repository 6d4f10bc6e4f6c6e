"""The default market: one fund whose volatility wanders and rises as its price falls, with a skewed smile."""

from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.signal import lfilter

from optret_assets.market.calendar import NYSE
from optret_assets.market.expiries import third_friday
from optret_assets.plan.task import Task
from optret_assets.sample.tables import UNDECLARED_SPLITS
from optret_assets.sources import tables
from optret_assets.studies.premiums.formula import black_scholes, intrinsic

FIRST_DAY, LAST_DAY = date(2016, 1, 1), date(2019, 12, 31)
RATE, USUAL_VOLATILITY = 0.02, 0.18
PERSISTENCE, SHOCK, LEVERAGE = 0.97, 0.06, -0.7  # of the log volatility, a day
PREMIUM, SKEW, CURVATURE = 1.1, -0.15, 0.03
LONGEST_DAYS, STRIKE_STEP, STRIKE_REACH = 190, 5, 0.25


def provide_market(task: Task, seed: int) -> None:
    """Make the tables that a project with quotes would have."""
    random = np.random.default_rng(seed)
    days = _path(random)
    levels = days.assign(underlying="VIX", close=100 * PREMIUM * days["volatility"])
    stocks = pd.concat([days.assign(underlying="SIM"), levels])[["date", "underlying", "close"]]
    curve = days[["date"]].merge(pd.DataFrame({"days": [1, 91, 365], "rate": RATE}), "cross")
    for table, rows in ((tables.QUOTES, _quotes(days, random)), (tables.STOCKS, stocks), (tables.ZERO_RATES, curve)):
        task.db.sql(table.empty).to_table(table.name)
        task.provide(f"simulated_{table.name}", pa.Table.from_pandas(rows, preserve_index=False))
        task.db.execute(f"insert into {table.name} by name from simulated_{table.name}")
    for table in (tables.DIVIDENDS, UNDECLARED_SPLITS):
        task.db.sql(table.empty).to_table(table.name)


def _path(random: np.random.Generator) -> pd.DataFrame:
    dates = pd.to_datetime(NYSE.between(FIRST_DAY, LAST_DAY))
    moves, others = random.standard_normal((2, len(dates)))
    shocks = SHOCK * (LEVERAGE * moves + np.sqrt(1 - LEVERAGE**2) * others)
    volatility = USUAL_VOLATILITY * np.exp(lfilter([1], [1, -PERSISTENCE], shocks))
    daily = np.append(USUAL_VOLATILITY, volatility[:-1]) / np.sqrt(252)
    close = 200 * np.exp(np.cumsum(RATE / 252 - daily**2 / 2 + daily * moves))
    return pd.DataFrame({"date": dates, "close": close.round(2), "volatility": volatility})


def _quotes(days: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    months = pd.period_range(FIRST_DAY, periods=(LAST_DAY - FIRST_DAY).days // 30 + 7, freq="M")
    expiries = pd.DataFrame(
        {"expiry": pd.to_datetime([NYSE.last_trading_day(third_friday(m.year, m.month)) for m in months])}
    )
    rows = days.merge(expiries, "cross")
    rows = rows[(rows["expiry"] - rows["date"]).dt.days.between(0, LONGEST_DAYS)]
    strikes = np.arange(STRIKE_STEP, (1 + STRIKE_REACH) * days["close"].max(), STRIKE_STEP, dtype=float)
    rows = rows.merge(pd.DataFrame({"strike": strikes}), "cross")
    rows = rows[(rows["strike"] / rows["close"] - 1).abs() <= STRIKE_REACH]
    rows = rows.merge(pd.DataFrame({"is_call": [True, False]}), "cross")

    is_call, spot, strike = (rows[name].to_numpy() for name in ("is_call", "close", "strike"))
    years = (rows["expiry"] - rows["date"]).dt.days.to_numpy() / 365
    level = PREMIUM * USUAL_VOLATILITY * (rows["volatility"].to_numpy() / USUAL_VOLATILITY) ** np.exp(-3 * years)
    distance = np.clip(np.log(strike / spot) / (level * np.sqrt(years + 1 / 365)), -4, 4)
    iv = level * (1 + SKEW * distance + CURVATURE * distance**2) * random.lognormal(0, 0.01, len(rows))
    mid = np.maximum(black_scholes(iv, is_call, spot, strike, years, np.array(RATE)), intrinsic(is_call, spot, strike))
    half_spread, interest = 0.02 + 0.01 * mid, np.exp(-np.abs(distance))
    quotes: pd.DataFrame = rows[["date", "expiry", "is_call", "strike"]].assign(
        underlying="SIM",
        contract_id=rows.groupby(["expiry", "strike", "is_call"]).ngroup().map("SIM{:05}".format),
        bid=np.maximum(mid - half_spread, 0).round(2),
        ask=(mid + half_spread).round(2),
        volume=random.poisson(500 * interest),
        open_interest=random.poisson(10_000 * interest),
        is_standard=True,
    )
    return quotes
