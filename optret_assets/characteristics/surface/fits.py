"""The two tables that need a solver or an interpolator: SQL gives their inputs as lists, and reads their results."""

import numpy as np
import pyarrow as pa

from optret_assets.pricing.arrays import Floats, Integers

TAIL_DAYS = 30
# The tail begins this many risk-neutral deviations below the stock price.
TAIL_DEVIATIONS = 2
# Bounds the memory that the grids of prices take.
SMILES_PER_BATCH = 1024


def spanned_contracts(smiles: pa.Table) -> pa.Table:
    """Each row of `smile_curves` with the prices of its power contracts and, at 30 days, its tail loss."""
    starts = range(0, max(len(smiles), 1), SMILES_PER_BATCH)
    return pa.concat_tables(_spanned(smiles.slice(start, SMILES_PER_BATCH)) for start in starts)


def _spanned(smiles: pa.Table) -> pa.Table:
    from optret_assets.pricing.spanning import IS_PUT, STRIKES, contract_prices, option_prices
    from optret_assets.pricing.tail import tail_losses

    (bounds, strikes), (_, ivs) = _flattened(smiles["strikes"]), _flattened(smiles["ivs"])
    days, rate = smiles["days"].to_numpy(), smiles["rate"].to_numpy()
    prices = option_prices(bounds, strikes, ivs, days / 365, rate)
    found = contract_prices(prices)

    variance = np.exp(rate * days / 365) * (found["put_square"] + found["call_square"])
    has_tail = (days == TAIL_DAYS) & (variance > 0)
    threshold = 1 - TAIL_DEVIATIONS * np.sqrt(variance[has_tail])
    found["tail_loss"] = np.full(len(smiles), np.nan)
    found["tail_loss"][has_tail] = tail_losses(STRIKES[IS_PUT], prices[has_tail][:, IS_PUT], threshold)

    labels = {name: smiles[name] for name in ("formation_date", "underlying", "days", "rate")}
    return pa.table(labels | {name: pa.array(values, from_pandas=True) for name, values in found.items()})


def egarch_paths(series: pa.Table) -> pa.Table:
    """For each row of `return_series`, the fitted volatility's relative change on each day of the last month."""
    from optret_assets.pricing.egarch import egarch_volatilities

    bounds, returns = _flattened(series["returns"])
    volatility = egarch_volatilities(bounds, returns)
    owner = np.repeat(np.arange(len(series)), np.diff(bounds))
    month_starts = np.maximum(bounds[1:] - series["month_days"].to_numpy(), bounds[:-1] + 1)
    day = np.flatnonzero((np.arange(len(returns)) >= month_starts[owner]) & np.isfinite(volatility))
    stocks = series.select(["formation_date", "underlying"]).take(owner[day])
    return stocks.append_column("day", [day]).append_column("change", [volatility[day] / volatility[day - 1] - 1])


def _flattened(column: pa.ChunkedArray) -> tuple[Integers, Floats]:
    """Where each list starts and the last one stops, and all their items."""
    lists = column.combine_chunks()
    bounds = np.append(0, lists.value_lengths().to_numpy().cumsum(dtype=np.int64))
    return bounds, np.array(lists.flatten(), np.float64)
