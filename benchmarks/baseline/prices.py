"""Stock prices with their splits and distributions."""

import numpy as np
import pandas as pd

SERIES = ["stock", "day", "expiry", "is_call"]


def priced_days(
    stocks: pd.DataFrame, dividends: pd.DataFrame, quotes: pd.DataFrame, days: pd.DatetimeIndex
) -> pd.DataFrame:
    """One row per stock and priced day among `days`, in that order. `day` is a position in `days`."""
    rows = stocks.assign(price=stocks["delisting_value"].fillna(stocks["close"])).dropna(subset="price")
    rows = rows.sort_values(["stock", "date"], ignore_index=True)
    factor = rows.groupby("stock")["split_factor"].ffill()
    rows["split_factor"] = factor.groupby(rows["stock"]).bfill().fillna(1)

    paid = pd.merge_asof(
        dividends.sort_values("ex_date"),
        rows[["stock", "date"]].sort_values("date"),
        left_on="ex_date",
        right_on="date",
        by="stock",
        direction="forward",
    )
    paid = paid.assign(dividend=paid["amount"].where(paid["kind"] != "spinoff"), unusual=paid["kind"] != "regular")
    rows = rows.join(paid.groupby(["stock", "date"])[["dividend", "unusual"]].sum(), on=["stock", "date"])
    rows = rows.assign(dividend=rows["dividend"].fillna(0), changes_terms=rows["unusual"] > 0)
    rows = rows.assign(day=days.get_indexer(pd.Index(rows["date"])).astype("int16"))
    rows = rows[rows["day"] >= 0].reset_index(drop=True)
    rows["changes_terms"] |= _is_undeclared_split(rows, quotes)
    return rows[
        ["stock", "day", "date", "price", "close", "delisting_value", "split_factor", "dividend", "changes_terms"]
    ]


def after_split(wanted: pd.DataFrame, quotes: pd.DataFrame) -> pd.DataFrame:
    """For each row of `wanted`, the quote in its series whose strike is `new_strike`, under the same index."""
    listed = quotes[quotes["stock"].isin(wanted["stock"].unique())]
    pairs = wanted[[*SERIES, "contract", "new_strike"]].reset_index(names="row")
    pairs = pairs.merge(listed, on=SERIES, suffixes=("_before", ""))
    pairs["is_other"] = pairs["contract"] != pairs["contract_before"]
    pairs = pairs[(pairs["strike"] - pairs["new_strike"]).abs() <= np.where(pairs["is_other"], 0.01, 0.125)]
    return pairs.sort_values(["is_other", "contract"]).drop_duplicates("row").set_index("row")


def _is_undeclared_split(rows: pd.DataFrame, quotes: pd.DataFrame) -> pd.Series:
    previous = rows.groupby("stock")[["price", "split_factor", "day"]].shift()
    move = (rows["price"] / previous["price"]).where(rows["price"] > 0).apply(np.log)
    is_jump = (move.abs() > np.log(1.2)) & (rows["split_factor"] == previous["split_factor"]) & ~rows["changes_terms"]
    listed = quotes.loc[quotes["stock"].isin(rows.loc[is_jump, "stock"]), ["stock", "day", "expiry", "strike"]]
    listed = listed.drop_duplicates()
    levels = listed.assign(level=np.log(listed["strike"])).groupby(["stock", "day"])["level"].mean()
    level = rows.join(levels, on=["stock", "day"])["level"]
    jumps = rows[["stock", "date"]].assign(day=previous["day"], later=rows["day"])[is_jump].reset_index(names="row")
    old = jumps.merge(listed, on=["stock", "day"]).query("expiry >= date").assign(day=lambda old: old["later"])
    still_listed = old.merge(listed.assign(found=1), how="left").fillna({"found": 0}).groupby("row")["found"].mean()
    is_split: pd.Series = (still_listed.reindex(rows.index) < 0.75) & (level.groupby(rows["stock"]).diff() / move > 0.5)
    return is_split
