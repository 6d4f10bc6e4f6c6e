"""Runs the simulation month by month, and writes it as a project."""

import math
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

import numpy as np
import pyarrow as pa

from optret_assets.config import Premium, Size
from optret_assets.errors import OptretError
from optret_assets.sources.simulated import layout
from optret_assets.sources.simulated.destination import SETTINGS_FILE, TRUTH_FILE, staged_project
from optret_assets.sources.simulated.files import TableFiles
from optret_assets.sources.simulated.listing import Contracts, Exchange
from optret_assets.sources.simulated.premium import STRENGTHS
from optret_assets.sources.simulated.quotes import draw_spot_errors, quote_contracts
from optret_assets.sources.simulated.settings import DIVIDENDS_FILE, QUOTES_FILE, STOCKS_FILE, settings_text
from optret_assets.sources.simulated.shape import SHAPES, MarketShape
from optret_assets.sources.simulated.stocks import StockMonth, stock_months
from optret_assets.sources.simulated.trading import trade_contracts
from optret_assets.sources.simulated.truth import expected_returns
from optret_assets.sources.simulated.valuation import value_contracts

# A month of this many contracts is about 170,000 quotes: tens of megabytes, and a good Parquet row group.
CONTRACTS_PER_BATCH = 8192
# Measured disk use per stock, month and strike in the shape, rounded up.
BYTES_PER_STRIKE_MONTH = 16_000
# The largest integer that TOML can hold.
LARGEST_SEED = 2**63 - 1

Progress = Callable[[int, int], None]
"""Called with the months done and the months in all."""


def simulate(
    folder: Path,
    *,
    size: Size,
    seed: int,
    premium: Premium,
    noise: float,
    on_progress: Progress | None = None,
) -> None:
    """Write a market of a standard size into `folder`: `source/`, `truth.parquet` and `optret.toml`.

    `premium` sets how far priced volatility is from fair. `noise` scales quote errors and defects, with 0
    for none. Stock paths, contracts and volume depend on neither.
    """
    if size not in SHAPES:
        raise OptretError(f"There is no market size {size!r}.", f"Choose one of {', '.join(SHAPES)}.")
    simulate_market(folder, SHAPES[size], seed=seed, premium=premium, noise=noise, on_progress=on_progress)


def simulate_market(
    folder: Path,
    shape: MarketShape,
    *,
    seed: int,
    premium: Premium,
    noise: float,
    on_progress: Progress | None = None,
) -> None:
    """Like `simulate`, for any shape. More months extend a market and leave its earlier rows unchanged."""
    _check_arguments(seed, premium, noise)
    stock_rng, listing_rng, trading_rng, noise_rng = np.random.default_rng(seed).spawn(4)
    exchange = Exchange(listing_rng, shape.strikes)
    needed_bytes = BYTES_PER_STRIKE_MONTH * shape.stocks * shape.months * shape.strikes
    with staged_project(folder, needed_bytes) as staging, closing(TableFiles(staging)) as files:
        for done, stocks in enumerate(stock_months(stock_rng, shape.stocks, shape.calendar), start=1):
            files.append(STOCKS_FILE, layout.security_prices(stocks))
            files.append(DIVIDENDS_FILE, layout.distributions(stocks))
            contracts = exchange.open_month(stocks)
            for prices, truth in _option_tables(trading_rng, noise_rng, stocks, contracts, premium, noise):
                files.append(QUOTES_FILE.format(year=stocks.month.start.year), prices)
                files.append(TRUTH_FILE, truth)
            if on_progress is not None:
                on_progress(done, shape.months)
        (staging / SETTINGS_FILE).write_text(settings_text(shape, seed, premium, noise), encoding="utf-8")


def _check_arguments(seed: int, premium: Premium, noise: float) -> None:
    if not 0 <= seed <= LARGEST_SEED:
        raise OptretError(f"The seed is {seed}.", f"Use a whole number from 0 to {LARGEST_SEED}.")
    if premium not in STRENGTHS:
        raise OptretError(f"There is no premium {premium!r}.", f"Choose one of {', '.join(STRENGTHS)}.")
    if not math.isfinite(noise) or noise < 0:
        raise OptretError(f"The noise is {noise}.", "Use a finite number: 0 for none, or 1 for the usual amount.")


def _option_tables(
    trading_rng: np.random.Generator,
    noise_rng: np.random.Generator,
    stocks: StockMonth,
    contracts: Contracts,
    premium: Premium,
    noise: float,
) -> Iterator[tuple[pa.Table, pa.Table]]:
    """A month's quotes and truth in batches. Leaves the month's closing open interest in `contracts`."""
    spot_errors = draw_spot_errors(noise_rng, stocks, noise)
    for start in range(0, len(contracts), CONTRACTS_PER_BATCH):
        batch = contracts[start : start + CONTRACTS_PER_BATCH]
        valuation = value_contracts(stocks, batch, premium)
        quotes = quote_contracts(noise_rng, stocks, batch, valuation, spot_errors, noise)
        trading = trade_contracts(trading_rng, stocks, batch, valuation)
        batch["open_interest"] = trading.open_interest[-1]
        yield (
            layout.option_prices(stocks, batch, valuation, quotes, trading),
            layout.truth(stocks, batch, quotes, expected_returns(stocks, batch, valuation, quotes, premium)),
        )
