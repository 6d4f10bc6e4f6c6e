"""Delta-hedged returns, with every rule of sql/sample."""

import numpy as np
import pandas as pd
from scipy.special import ndtr

from benchmarks.baseline.prices import after_split

QUOTE = ["bid", "ask", "iv", "delta"]
REASONS = ["delisted", "expiry", "period_end", "vanished", "adjusted", "exercise"]


def option_returns(held: pd.DataFrame, quotes: pd.DataFrame, prices: pd.DataFrame, rates: pd.Series) -> pd.DataFrame:
    """`prices` runs from the formation of the positions `held` to the end of their period."""
    ledger = _ledger(_with_quotes(_holding_days(held, prices, rates), quotes), prices["date"].max())
    carry = ledger["calendar_days"] * ledger["rate"] / 365 * (ledger["value"] - ledger["delta"] * ledger["spot"])
    ledger["cost"] = (ledger["delta"] * ledger["stock_change"] + carry).where(ledger["reason"] < 0)
    totals = ledger.groupby("contract", sort=False)[["cost", "is_filled"]].sum()
    first, last = (ledger.drop_duplicates("contract", keep=end).set_index("contract") for end in ("first", "last"))
    gain = last["value"] - first["value"] - totals["cost"]
    outcomes = pd.DataFrame(
        {
            "exit_date": last["date"],
            "exit_reason": pd.Categorical.from_codes(last["reason"], pd.Index(REASONS)),
            "filled_days": totals["is_filled"],
            "gain": gain,
            "ret": gain / (first["delta"] * first["spot"] - first["value"]).abs(),
        }
    )
    return held.join(outcomes, on="contract").drop(columns="contract")


def _holding_days(held: pd.DataFrame, prices: pd.DataFrame, rates: pd.Series) -> pd.DataFrame:
    shares = prices["split_factor"] / prices.groupby("stock")["split_factor"].transform("first")
    days = prices.assign(spot=prices["price"] * shares, dividend=prices["dividend"] * shares)
    following = days.groupby("stock")[["date", "spot", "dividend", "changes_terms"]].shift(-1)
    days = days[["stock", "day", "date", "price", "spot"]].assign(
        shares=shares,
        rate=days["date"].map(rates),
        is_delisting=days["delisting_value"].notna(),
        next_date=following["date"],
        next_dividend=following["dividend"],
        next_changes_terms=following["changes_terms"].fillna(False).astype(bool),
        calendar_days=(following["date"] - days["date"]).dt.days,
        stock_change=following["spot"] + following["dividend"] - days["spot"],
    )
    rows = held[["stock", "contract", "expiry", "is_call", "strike"]].merge(days, on="stock")
    return rows[rows["date"] <= rows["expiry"]]


def _with_quotes(rows: pd.DataFrame, quotes: pd.DataFrame) -> pd.DataFrame:
    own = quotes.loc[quotes["contract"].isin(rows["contract"].unique()), ["contract", "day", "strike", *QUOTE]]
    rows = rows.merge(own.rename(columns={"strike": "quoted_strike"}), on=["contract", "day"], how="left")
    rows["new_strike"] = rows["strike"] / rows["shares"]
    split = rows[rows["shares"] != 1]
    found = after_split(split, quotes).rename(columns={"new_strike": "quoted_strike"})
    rows.loc[split.index, [*QUOTE, "quoted_strike"]] = found[[*QUOTE, "quoted_strike"]].reindex(split.index)

    quoted = rows.loc[rows["quoted_strike"].notna(), ["contract", "date", "bid", "ask", "price"]]
    previous = quoted.groupby("contract", sort=False).shift().reindex(rows.index)
    is_frozen = (
        (rows["bid"] == previous["bid"])
        & (rows["ask"] == previous["ask"])
        & (((rows["delta"] * (rows["price"] - previous["price"])).abs() - (rows["ask"] - rows["bid"])).round(9) > 0)
        & (rows["date"] - previous["date"] <= pd.Timedelta(days=7))
    )
    rows["side"] = np.where(rows["is_call"], 1, -1)
    floor = (rows["side"] * (rows["price"].round(6) - rows["new_strike"].round(6))).round(6)
    is_valid = rows["bid"].between(0, rows["ask"]) & (rows["ask"] > 0) & (rows["ask"].round(6) >= floor)
    is_sound = is_valid & (rows["bid"] <= rows["price"].where(rows["is_call"], rows["new_strike"])) & ~is_frozen
    spread = (rows["ask"] - rows["bid"]).round(6)
    at_formation = spread.groupby(rows["contract"], sort=False).transform("first")
    is_wide = ((4 * spread - rows["bid"] - rows["ask"]).round(6) > 0) & (
        (spread * rows["shares"] - 5 * at_formation).round(6) > 0
    )
    return rows.assign(is_usable=is_sound & ~is_wide, is_wide=is_sound & is_wide)


def _ledger(rows: pd.DataFrame, end: pd.Timestamp) -> pd.DataFrame:
    """The rows up to each position's exit, with a value, a delta and the number of an exit reason, or -1."""
    has_greeks = rows["is_usable"] & rows["delta"].notna() & (rows["iv"] >= 0.01)
    days_left = (rows["expiry"] - rows["date"]).dt.days
    last_iv = rows["iv"].where(has_greeks).groupby(rows["contract"], sort=False).ffill()
    model = _black_scholes(rows.assign(iv=last_iv, years=days_left / 365)[~has_greeks])
    intrinsic = (rows["side"] * (rows["spot"] - rows["strike"])).clip(lower=0)
    quoted_value = ((rows["bid"] + rows["ask"]) / 2 * rows["shares"]).where(rows["is_usable"])
    value = quoted_value.fillna(model["value"].reindex(rows.index).clip(lower=intrinsic)).fillna(intrinsic)
    lowest, highest = ((rows[side] * rows["shares"]).where(rows["is_wide"]) for side in ("bid", "ask"))
    value = value.clip(lowest, highest)

    has_other_strike = (rows["quoted_strike"] - rows["new_strike"]).abs() > 0.001
    outlives = rows["next_date"] > rows["expiry"]
    pays_to_exercise = (rows["next_dividend"] > 0) & ((rows["next_dividend"] - (value - intrinsic)).round(9) > 0)
    conditions = [
        rows["is_delisting"],
        (days_left == 0) | (outlives & (days_left <= 5)),
        rows["date"] == end,
        rows["next_date"].isna() | outlives,
        rows["next_changes_terms"] | has_other_strike.groupby(rows["contract"], sort=False).shift(-1, fill_value=False),
        rows["is_call"] & (rows["day"] > 0) & (intrinsic > 0) & pays_to_exercise,
    ]
    reason = pd.Series(np.select(conditions, list(range(len(REASONS))), -1), rows.index)
    is_exit = reason >= 0
    is_settled = reason.isin([REASONS.index("delisted"), REASONS.index("expiry")])
    value = value.mask(is_settled | ((reason == REASONS.index("exercise")) & (value < intrinsic)), intrinsic)
    ledger = rows[["contract", "date", "spot", "rate", "calendar_days", "stock_change"]].assign(
        reason=reason,
        value=value,
        delta=rows["delta"].where(has_greeks, model["delta"]),
        is_filled=np.where(is_exit, ~is_settled & ~rows["is_usable"], ~has_greeks),
    )
    return ledger[is_exit.groupby(rows["contract"], sort=False).cumsum() == is_exit]


def _black_scholes(rows: pd.DataFrame) -> pd.DataFrame:
    side, years = rows["side"], rows["years"].where(rows["years"] > 0)
    root = rows["iv"] * np.sqrt(years)
    d1 = (np.log(rows["spot"] / rows["strike"]) + rows["rate"] * years) / root + root / 2
    delta = side * ndtr(side * d1)
    borrowing = side * ndtr(side * (d1 - root)) * np.exp(-rows["rate"] * years)
    return pd.DataFrame({"delta": delta, "value": rows["spot"] * delta - rows["strike"] * borrowing})
