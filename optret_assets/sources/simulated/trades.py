"""A market whose files have the price of each day's last trade, and no quotes or Greeks."""

import numpy as np
import pyarrow as pa

QUOTED = ["best_bid", "best_offer", "impl_volatility", "delta", "gamma", "vega", "theta"]


def with_trade_prices(rng: np.random.Generator, quotes: pa.Table) -> pa.Table:
    """Rows of `opprcd`, in order of date, with a `price` that is the bid or the ask at the toss of a coin.

    A day without trades repeats the contract's last price of the month, as exchanges' files do.
    """
    rows = quotes.select(["optionid", "best_bid", "best_offer", "volume"]).to_pandas()
    traded = rows["best_bid"].where(rng.random(len(rows)) < 0.5, rows["best_offer"]).where(rows["volume"] > 0)
    return quotes.drop_columns(QUOTED).append_column("price", pa.array(traded.groupby(rows["optionid"]).ffill()))
