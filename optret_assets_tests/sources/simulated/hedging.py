"""Delta-hedged returns beside their truth, computed from the simulator's arrays without the pipeline."""

from itertools import pairwise

import numpy as np
import pandas as pd

from optret_assets.sources.simulated import black
from optret_assets.sources.simulated.listing import Exchange
from optret_assets.sources.simulated.quotes import quote_contracts
from optret_assets.sources.simulated.trading import trade_contracts
from optret_assets.sources.simulated.truth import expected_returns
from optret_assets.sources.simulated.valuation import value_contracts


def hedged_returns(months, premium):
    """One row per position, with `ret` and `truth`, for a market without noise."""
    rng = np.random.default_rng(0)
    exchange = Exchange(rng, strikes=3)
    periods = pairwise(months)
    return pd.concat([_period(rng, exchange.open_month(formed), formed, held, premium) for formed, held in periods])


def between_share(returns):
    """The share of the variance of `truth` within a month that lies between stocks."""
    by_month = returns.groupby("month").truth.transform("mean")
    by_stock = returns.groupby(["month", "stock"]).truth.transform("mean")
    return ((by_stock - by_month) ** 2).sum() / ((returns.truth - by_month) ** 2).sum()


def _quoted(rng, stocks, contracts, premium):
    valuation = value_contracts(stocks, contracts, premium)
    return valuation, quote_contracts(rng, stocks, contracts, valuation, np.zeros(stocks.close.shape), noise=0)


def _period(rng, contracts, formed, held, premium):
    start, opening = _quoted(rng, formed, contracts, premium)
    truth = expected_returns(formed, contracts, start, opening, premium)
    mid, spot, delta = (opening.bid[-1] + opening.ask[-1]) / 2, start.spot[-1], opening.greeks.delta[-1]
    capital = np.abs(delta * spot - mid)
    kept = (
        (start.alive[-1] & contracts["is_standard"] & ~contracts["is_weekly"] & (start.years_left[-1] >= 14 / 365))
        & (held.owed[0] == 0)[contracts["stock"]]
        & (trade_contracts(rng, formed, contracts, start).volume[-5:].sum(axis=0) > 0)
        & ((mid >= 0.125) & (opening.ask[-1] - opening.bid[-1] <= mid / 2) & (capital >= 0.1 * mid))
    )

    end, daily = _quoted(rng, held, contracts[kept], premium)
    shares = end.split_factor / start.split_factor[-1, kept]
    values = np.where(end.days_left > 0, (daily.bid + daily.ask) / 2, black.payoff(end.spot, end.strike, end.side))
    # A quote without the vendor's delta is far from the money or at its exercise value.
    deltas = np.where(
        np.isnan(daily.greeks.delta), end.side * (end.side * (end.spot - end.strike) > 0), daily.greeks.delta
    )
    value, price = np.vstack([mid[kept], values * shares]), np.vstack([spot[kept], end.spot * shares])
    hedge = np.vstack([delta[kept], deltas[:-1]])
    years = np.diff([day.toordinal() for day in (formed.month.days[-1], *held.month.days)])[:, None] / 365
    interest = held.rate * years * (value[:-1] - hedge * price[:-1])
    gain = (end.alive * (np.diff(value, axis=0) - hedge * np.diff(price, axis=0) - interest)).sum(axis=0)
    return pd.DataFrame(
        {
            "month": formed.month.number,
            "stock": contracts["stock"][kept],
            "side": end.side,
            "fee": formed.borrow_fee[contracts["stock"][kept]],
            "hedge_years": np.abs(delta * spot / capital)[kept] * (end.alive * years).sum(axis=0),
            "truth": truth[kept],
            "ret": gain / capital[kept],
        }
    )
