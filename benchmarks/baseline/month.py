"""Reading one month's inputs from the lake, and writing its three tables."""

from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq

from benchmarks.baseline.buckets import bucket_characteristics
from benchmarks.baseline.prices import priced_days
from benchmarks.baseline.returns import option_returns
from benchmarks.baseline.series import bucket_days
from optret_assets.lake.store import Lake
from optret_assets.market.calendar import NYSE
from optret_assets.months import months_between, shift
from optret_assets.plan import Plan

TERMS = ["date", "underlying", "contract_id", "expiry", "is_call", "strike"]
MARKET = ["bid", "ask", "volume", "open_interest", "iv", "delta", "is_standard"]


def build_month(plan: Plan, month: str, folder: Path) -> None:
    """Write the month's option_returns, bucket_days and bucket_characteristics into `folder`."""
    lake = Lake(plan.project.lake)
    [ended], [formed] = plan.ended_in(month), plan.formed_in(month)
    year = pd.DatetimeIndex([NYSE.last_trading_day(formed.formation_date, back) for back in range(252, -1, -1)])
    year = year.as_unit("ms")
    days = year[year >= pd.Timestamp(ended.formation_date)]
    since = [("date", ">=", ended.formation_date)]

    def read(table: str, first: int, last: int = 0, **options: object) -> pd.DataFrame:
        paths = [lake.path(table, key) for key in months_between(shift(month, first), shift(month, last))]
        rows = pq.read_table([path for path in paths if path.exists()], partitioning=None, **options)
        frame: pd.DataFrame = rows.to_pandas(date_as_object=False, split_blocks=True, self_destruct=True)
        return frame

    stocks = read("stocks", -1)
    names = pd.CategoricalDtype(sorted(stocks["underlying"].unique()))

    def read_numbered(table: str, first: int, last: int = 0, **options: object) -> pd.DataFrame:
        rows = read(table, first, last, read_dictionary=["underlying", "bucket"], **options)
        rows["stock"] = rows.pop("underlying").cat.set_categories(names.categories).cat.codes
        return rows

    def write(table: str, rows: pd.DataFrame) -> None:
        rows = rows.assign(underlying=pd.Categorical.from_codes(rows["stock"], dtype=names))
        rows.drop(columns="stock").to_parquet(folder / f"{table}.parquet", compression="zstd", index=False)

    stocks["stock"] = stocks["underlying"].astype(names).cat.codes
    quotes = read_numbered("quotes", -1, columns=TERMS + MARKET, filters=since)
    quotes["contract"], ids = pd.factorize(quotes.pop("contract_id"))
    quotes["day"] = days.get_indexer(pd.Index(quotes.pop("date"))).astype("int16")
    rates = read("rates", -1).set_index("date")["rate"]
    prices = priced_days(stocks, read_numbered("dividends", -13), quotes, days)

    held = read_numbered("positions", -1, -1, columns=["formation_date", *TERMS[1:]])
    held["contract"] = ids.get_indexer(pd.Index(held["contract_id"]))
    write("option_returns", option_returns(held, quotes, prices, rates))

    surface = read_numbered("surface", -1, filters=[*since, ("delta", "in", [50, -50])])
    series = bucket_days(quotes, prices, surface, days)
    write("bucket_days", series)

    series = pd.concat([read_numbered("bucket_days", -13, -1), series], ignore_index=True)
    formation = stocks[stocks["date"] == days[-1]]
    formation = formation[formation["stock"].isin(read_numbered("positions", 0, columns=["underlying"])["stock"])]
    recent = [("date", ">=", year[-23].date())]
    history = read("stock_history", -1, columns=["date", "security", "volume", "ret"], filters=recent)
    securities = formation.set_index("stock")["security"]
    daily_shares = securities.map(history[history["date"] > days[0]].groupby("security")["volume"].mean())
    rows = bucket_characteristics(series, daily_shares, rates, year, len(days) - 1)
    broken = history.loc[history["ret"].isna() & history["security"].duplicated(), "security"]
    rows.loc[rows["stock"].map(securities).isin(broken), ["illiq", "ocgo"]] = float("nan")
    write("bucket_characteristics", rows)
