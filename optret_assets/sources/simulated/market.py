"""Runs the simulation month by month, and writes it as a project."""

import math
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import get_args

import numpy as np
import pyarrow as pa

from optret_assets.errors import OptretError
from optret_assets.settings.simulation import Premium, Prices, Size
from optret_assets.sources.simulated import crsp, following, layout
from optret_assets.sources.simulated.accounts import Accounts
from optret_assets.sources.simulated.destination import SETTINGS_FILE, TRUTH_FILE, staged_project
from optret_assets.sources.simulated.factors import daily_factors
from optret_assets.sources.simulated.fees import draw_fees
from optret_assets.sources.simulated.files import TableFiles
from optret_assets.sources.simulated.index import Index
from optret_assets.sources.simulated.listing import Exchange
from optret_assets.sources.simulated.premium import STRENGTHS
from optret_assets.sources.simulated.quotes import draw_spot_errors, quote_contracts
from optret_assets.sources.simulated.settings import SOURCE_FILES, ZERO_CURVE_FILE, settings_text
from optret_assets.sources.simulated.shape import SHAPES, MarketShape
from optret_assets.sources.simulated.stocks import StockMonth, stock_months
from optret_assets.sources.simulated.surface import read_surface
from optret_assets.sources.simulated.trades import with_trade_prices
from optret_assets.sources.simulated.trading import trade_contracts
from optret_assets.sources.simulated.truth import expected_returns
from optret_assets.sources.simulated.valuation import value_contracts

# A month of this many contracts is about 170,000 quotes: tens of megabytes, and a good Parquet row group.
CONTRACTS_PER_BATCH = 8192
# Measured disk use per stock and month, and what each strike in the shape adds to it, rounded up.
BYTES_PER_STOCK_MONTH, BYTES_PER_STRIKE_MONTH = 16_000, 16_000
# The largest integer that TOML can hold.
LARGEST_SEED = 2**63 - 1
# The most that [sources.rates] accepts.
HIGHEST_RATE = 0.25

Progress = Callable[[int, int], None]
"""Called with the months done and the months in all."""


def simulate(
    folder: Path,
    *,
    size: Size,
    seed: int,
    premium: Premium,
    noise: float,
    prices: Prices = "quotes",
    rate: float = 0.0,
    on_progress: Progress | None = None,
) -> None:
    """Write a market of a standard size into `folder`: `source/`, `truth.parquet` and `optret.toml`.

    `premium` sets how far priced volatility is from fair. `noise` scales quote errors and defects, with 0
    for none. Stock paths, contracts and volume depend on neither. With `prices="trades"`, the options have
    closing prices in place of quotes. `rate` is the yearly interest rate, continuously compounded.
    """
    if size not in SHAPES:
        raise OptretError(f"There is no market size {size!r}.", f"Choose one of {', '.join(SHAPES)}.")
    simulate_market(
        folder, SHAPES[size], seed=seed, premium=premium, noise=noise, prices=prices, rate=rate, on_progress=on_progress
    )


def simulate_market(
    folder: Path,
    shape: MarketShape,
    *,
    seed: int,
    premium: Premium,
    noise: float,
    prices: Prices = "quotes",
    rate: float = 0.0,
    borrow_fees: bool | None = None,
    on_progress: Progress | None = None,
) -> None:
    """Like `simulate`, for any shape. More months extend a market and leave its earlier rows unchanged.

    Unless `borrow_fees` says otherwise, some stocks are costly to borrow if there is any noise.
    """
    _check_arguments(seed, premium, noise, prices, rate)
    needed_bytes = shape.stocks * shape.months * (BYTES_PER_STOCK_MONTH + BYTES_PER_STRIKE_MONTH * shape.strikes)
    with staged_project(folder, needed_bytes) as staging, closing(TableFiles(staging)) as files:
        market = _Market(shape, seed, premium, noise, prices, rate, noise > 0 if borrow_fees is None else borrow_fees)
        for done, stocks in enumerate(market.stock_months, start=1):
            for file, table in market.month_tables(stocks):
                files.append(file.format(year=stocks.month.start.year), table)
            if on_progress is not None:
                on_progress(done, shape.months)
        files.append(SOURCE_FILES["crsp_links"], market.links.to_optionmetrics())
        files.append(SOURCE_FILES["compustat_links"], market.links.to_compustat())
        settings = settings_text(shape, seed, premium, noise, prices, rate)
        (staging / SETTINGS_FILE).write_text(settings, encoding="utf-8")


def _check_arguments(seed: int, premium: Premium, noise: float, prices: Prices, rate: float) -> None:
    if prices not in get_args(Prices):
        raise OptretError(f"There are no prices named {prices!r}.", f"Choose one of {', '.join(get_args(Prices))}.")
    if not 0 <= seed <= LARGEST_SEED:
        raise OptretError(f"The seed is {seed}.", f"Use a whole number from 0 to {LARGEST_SEED}.")
    if premium not in STRENGTHS:
        raise OptretError(f"There is no premium {premium!r}.", f"Choose one of {', '.join(STRENGTHS)}.")
    if not math.isfinite(noise) or noise < 0:
        raise OptretError(f"The noise is {noise}.", "Use a finite number: 0 for none, or 1 for the usual amount.")
    if not 0 <= rate <= HIGHEST_RATE:
        raise OptretError(f"The rate is {rate}.", f"Use a yearly decimal from 0 to {HIGHEST_RATE}, so 0.04 for 4%.")


class _Market:
    """What carries from month to month. Each part draws from its own generator, so that none disturbs another."""

    def __init__(
        self, shape: MarketShape, seed: int, premium: Premium, noise: float, prices: Prices, rate: float, has_fees: bool
    ) -> None:
        rng = np.random.default_rng(seed)
        stock_rng, listing_rng, self._trading_rng, self._noise_rng = rng.spawn(4)
        index_rng, accounts_rng, self._following_rng = rng.spawn(3)
        self._trade_rng, fee_rng = rng.spawn(2)
        self._premium, self._noise, self._prices = premium, noise, prices
        self._exchange = Exchange(listing_rng, shape.strikes)
        self._index = Index(index_rng)
        self._accounts = Accounts(accounts_rng, shape.stocks)
        fees = draw_fees(fee_rng, shape.stocks) if has_fees else None
        self.stock_months = stock_months(stock_rng, shape.stocks, shape.calendar, rate, fees)
        self.links = crsp.Links()

    def month_tables(self, stocks: StockMonth) -> Iterator[tuple[str, pa.Table]]:
        """The next month's rows, a batch at a time, each with the file that it belongs in."""
        self.links.record(stocks)
        yield SOURCE_FILES["stocks"], layout.security_prices(stocks)
        yield SOURCE_FILES["dividends"], layout.distributions(stocks)
        yield from self._option_tables(stocks)
        yield SOURCE_FILES["surface"], layout.volatility_surface(stocks, read_surface(stocks, self._premium))
        yield ZERO_CURVE_FILE, layout.zero_curve(stocks.month, stocks.rate)
        yield SOURCE_FILES["borrow_fees"], layout.borrow_fees(stocks)

        index = self._index.follow(stocks)
        yield SOURCE_FILES["stocks"], layout.index_prices(index)
        for puts in index.puts:
            yield SOURCE_FILES["quotes"], self._as_published(layout.index_option_prices(stocks.month, puts))

        yield SOURCE_FILES["crsp"], crsp.daily_stocks(stocks)
        yield SOURCE_FILES["factors"], daily_factors(stocks)
        for filings in self._accounts.report(stocks):
            yield SOURCE_FILES["annual"], filings.annual
            yield SOURCE_FILES["quarterly"], filings.quarterly
        yield SOURCE_FILES["ownership"], following.holdings(self._following_rng, stocks)
        yield SOURCE_FILES["analysts"], following.estimates(self._following_rng, stocks)

    def _as_published(self, quotes: pa.Table) -> pa.Table:
        return with_trade_prices(self._trade_rng, quotes) if self._prices == "trades" else quotes

    def _option_tables(self, stocks: StockMonth) -> Iterator[tuple[str, pa.Table]]:
        """Quotes and truth. Leaves the month's closing open interest in the exchange's contracts."""
        contracts, premium, noise = self._exchange.open_month(stocks), self._premium, self._noise
        spot_errors = draw_spot_errors(self._noise_rng, stocks, noise)
        for start in range(0, len(contracts), CONTRACTS_PER_BATCH):
            batch = contracts[start : start + CONTRACTS_PER_BATCH]
            valuation = value_contracts(stocks, batch, premium)
            quotes = quote_contracts(self._noise_rng, stocks, batch, valuation, spot_errors, noise)
            trading = trade_contracts(self._trading_rng, stocks, batch, valuation)
            batch["open_interest"] = trading.open_interest[-1]
            yield (
                SOURCE_FILES["quotes"],
                self._as_published(layout.option_prices(stocks, batch, valuation, quotes, trading)),
            )
            expected = expected_returns(stocks, batch, valuation, quotes, premium)
            yield TRUTH_FILE, layout.truth(stocks, batch, quotes, expected)
