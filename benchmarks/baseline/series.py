"""The daily series of each bucket."""

import numpy as np
import pandas as pd

from benchmarks.baseline.prices import after_split

CLASSES = ("atm", "itm_call", "itm_put", "otm_call", "otm_put")
BUCKETS = pd.CategoricalDtype([f"{term}_term_{name}" for term in ("short", "long") for name in CLASSES])
MATURITY = ["day", "stock", "expiry"]


def bucket_days(
    quotes: pd.DataFrame, prices: pd.DataFrame, surface: pd.DataFrame, days: pd.DatetimeIndex
) -> pd.DataFrame:
    """The series on all of `days` but the first, which only supplies members and mids for the second."""
    is_used = quotes["is_standard"] & (quotes["ask"] > quotes["bid"]) & (quotes["bid"] > 0)
    rows = quotes[[*MATURITY, "contract", "is_call", "strike", "iv", "volume", "open_interest"]]
    rows = rows.assign(mid=((quotes["bid"] + quotes["ask"]) / 2).round(6))[is_used].reset_index(drop=True)

    # What all contracts of a maturity share is worked out once, and spread over them by position.
    by_maturity = rows.groupby(MATURITY, sort=False)
    maturities = _bounds(by_maturity.size().index.to_frame(index=False), prices, surface, days)
    shared = (
        maturities[["low", "high", "is_long", "split"]].take(by_maturity.ngroup().to_numpy()).reset_index(drop=True)
    )
    strike, is_call = rows["strike"], rows["is_call"]
    classes = [strike < shared["low"], strike > shared["high"]]
    bucket = 5 * shared["is_long"] + np.select(classes, [np.where(is_call, 1, 4), np.where(is_call, 3, 2)], 0)

    interest, volume = (rows[name].where(rows[name] >= 0) for name in ("open_interest", "volume"))
    iv, ret = rows["iv"].where(rows["iv"] >= 0.01), _next_returns(rows, shared["split"])
    terms = pd.DataFrame(
        {
            "contracts": 1,
            "volume": volume,
            "open_interest": interest,
            "dollar_volume": 100 * volume * rows["mid"],
            "mid": interest * rows["mid"],
            "iv": interest * iv,
            "iv_weight": interest.where(iv.notna()),
            "ret": interest * ret,
            "ret_weight": interest.where(ret.notna()),
        },
        copy=False,
    )
    keys = [rows["day"], rows["stock"], bucket.where(shared["low"].notna(), -1).rename("bucket")]
    sums = terms.groupby(keys).sum(min_count=1).reset_index().query("bucket >= 0")
    levels = sums.assign(mid=sums["mid"] / sums["open_interest"], iv=sums["iv"] / sums["iv_weight"]).query("day > 0")
    factors = prices.set_index(["stock", "day"])["split_factor"]
    levels["mid"] *= levels[["stock", "day"]].join(factors, on=["stock", "day"])["split_factor"]
    returns = sums[["stock", "bucket"]].assign(day=sums["day"] + 1, ret=sums["ret"] / sums["ret_weight"]).dropna()
    series = levels.drop(columns=["iv_weight", "ret", "ret_weight"]).merge(returns, how="outer")
    return (
        series.fillna({"contracts": 0})
        .assign(date=days[series["day"]], bucket=pd.Categorical.from_codes(series["bucket"], dtype=BUCKETS))
        .drop(columns="day")
    )


def _bounds(
    maturities: pd.DataFrame, prices: pd.DataFrame, surface: pd.DataFrame, days: pd.DatetimeIndex
) -> pd.DataFrame:
    """Add the strikes that bound the at-the-money bucket, and the split overnight; NaN where no change is known."""
    following = prices.groupby("stock").shift(-1)
    is_comparable = (
        (following["day"] == prices["day"] + 1) & (following["close"] > 0) & (following["changes_terms"] == 0)
    )
    stocks = prices[["stock", "day", "close"]].assign(
        split=(following["split_factor"] / prices["split_factor"]).where(is_comparable)
    )
    rows = maturities.merge(stocks[stocks["close"] > 0], on=["stock", "day"], how="left")
    rows["days"] = (rows["expiry"] - days[rows["day"]]).dt.days

    points = surface[surface["iv"] > 0].assign(
        day=lambda rows: days.get_indexer(pd.Index(rows["date"])).astype("int16")
    )
    sides = points.groupby(["days", "day", "stock"])["iv"].agg(["mean"]).reset_index()
    curve = sides.assign(days=sides["days"].astype("int64"), term=sides["days"])
    wanted = rows[["day", "stock", "days"]].sort_values("days")
    shorter, longer = (
        pd.merge_asof(wanted, curve, on="days", by=["day", "stock"], direction=side).set_index(wanted.index)
        for side in ("backward", "forward")
    )
    share = (wanted["days"] - shorter["term"]) / (longer["term"] - shorter["term"])
    variance = (1 - share) * shorter["mean"] ** 2 * shorter["term"] + share * longer["mean"] ** 2 * longer["term"]
    atm_iv = ((variance / wanted["days"]) ** 0.5).fillna(shorter["mean"]).fillna(longer["mean"])
    width = np.exp(atm_iv.sort_index() * (rows["days"] / 365) ** 0.5)
    return rows.assign(low=rows["close"] / width, high=rows["close"] * width, is_long=rows["days"] > 90)


def _next_returns(rows: pd.DataFrame, split: pd.Series) -> pd.Series:
    """Each mid's return to the next trading day. The rows are in order of date."""
    following = rows.groupby("contract", sort=False)[["day", "strike", "mid"]].shift(-1)
    is_same = (split == 1) & (following["day"] == rows["day"] + 1) & (following["strike"] == rows["strike"])
    next_mid = following["mid"].where(is_same)
    splitting = rows[split.notna() & (split != 1)]
    wanted = splitting.assign(day=splitting["day"] + 1, new_strike=splitting["strike"] / split[splitting.index])
    found = after_split(wanted, rows)
    next_mid.loc[found.index] = found["mid"]
    return next_mid * split / rows["mid"] - 1
