"""A generated panel of the paper's shape, for timing the models without first building 25 years of quotes.

The features are correlated ranks, persistent within a stock, with gaps at zero and 0/1 indicators. The expected return
has many weak linear terms, bends and interactions, and explains about 7% of the variance. Half of the noise is
shared by a stock's contracts, and all of it has heavy tails.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr

from optret_assets.models.panel import Matrix, Panel, Vector
from optret_assets.models.sample import Sample
from optret_assets.models.unranked import IN_LOGS, PLAIN

OWN, SHARED = 37, 236
INDICATORS, INDUSTRIES = 3, 90  # the last of the contract's features, and of the stock's
CONTRACTS_PER_STOCK = 26
STOCK_FACTORS, CONTRACT_FACTORS = 24, 6
MISSING_SHARE = 0.1
SIGNAL, NOISE = 0.0125, 0.047
UNRANKED = [*PLAIN, *IN_LOGS]  # under their real names, so that g_en sees as many features as it would
NAMES = [*UNRANKED, *(f"c{index}" for index in range(len(UNRANKED), OWN)), *(f"s{index}" for index in range(SHARED))]


@dataclass(frozen=True)
class Generator:
    """Each period is drawn on its own, so any can be asked for in any order."""

    stocks: int
    seed: int

    @cached_property
    def _lasting(self) -> tuple[Vector, Vector, Vector, Matrix]:
        rng = np.random.default_rng([self.seed, 0])
        industries = np.eye(INDUSTRIES, dtype=np.float32)[rng.integers(INDUSTRIES, size=self.stocks)]
        return (
            rng.normal(size=(self.stocks, STOCK_FACTORS)),
            _loadings(rng, STOCK_FACTORS, SHARED - INDUSTRIES),
            _loadings(rng, CONTRACT_FACTORS + 2, OWN),
            industries,
        )

    def period(self, number: int) -> tuple[Panel, Vector, Vector]:
        """One period's panel, returns and expected returns."""
        traits, stock_loadings, contract_loadings, industries = self._lasting
        rng = np.random.default_rng([self.seed, 1, number])
        factors = 0.6 * traits + 0.8 * rng.normal(size=traits.shape)
        ranked = _ranks(rng, factors @ stock_loadings)
        stocks = np.hstack([ranked * (rng.random(ranked.shape) > MISSING_SHARE), industries])
        # Dear stocks list many more contracts than cheap ones. Every stock has at least one.
        listed = np.exp(0.6 * traits[:, 0])
        counts = 1 + rng.multinomial(self.stocks * (CONTRACTS_PER_STOCK - 1), listed / listed.sum())
        stock_row = np.repeat(np.arange(self.stocks), counts)
        terms = np.hstack([rng.normal(size=(len(stock_row), CONTRACT_FACTORS)), factors[stock_row, :2]])
        contracts = _ranks(rng, terms @ contract_loadings)
        contracts[:, -INDICATORS:] = contracts[:, -INDICATORS:] > 0
        expected = SIGNAL * _signal(contracts, stocks[stock_row, :40])
        shocks = rng.standard_t(5, self.stocks)[stock_row] + rng.standard_t(5, len(stock_row))
        noise = NOISE * (1 + 0.4 * contracts[:, 0]) * shocks / np.sqrt(2 * 5 / 3)
        return Panel(NAMES, contracts, stocks, stock_row), expected + noise, expected

    def sample(self, periods: range) -> Sample:
        """Those periods as one sample."""
        panels, returns, _ = zip(*map(self.period, periods), strict=True)
        panel = Panel(
            NAMES,
            np.concatenate([panel.contracts for panel in panels]),
            np.concatenate([panel.stocks for panel in panels]),
            np.concatenate([panel.stock_row + index * self.stocks for index, panel in enumerate(panels)]),
        )
        return Sample.of(panel, np.concatenate(returns))


def _loadings(rng: np.random.Generator, factors: int, features: int) -> Vector:
    loadings = rng.normal(size=(factors, features)) ** 3
    scaled: Vector = loadings / np.linalg.norm(loadings, axis=0)
    return scaled


def _ranks(rng: np.random.Generator, common: Vector) -> Matrix:
    ranks: Matrix = (2 * ndtr(0.8 * common + 0.6 * rng.normal(size=common.shape)) - 1).astype(np.float32)
    return ranks


def _signal(c: Matrix, s: Matrix) -> Vector:
    side = 2 * c[:, -1] - 1
    weak = 0.08 * (s[:, 10:40] * (-1) ** np.arange(30)).sum(axis=1)
    bends = 1.2 * (np.abs(s[:, 0]) - 0.45) - 1.0 * c[:, 0] ** 3 + 0.5 * np.tanh(4 * s[:, 1])
    pairs = 0.8 * side * s[:, 2] + 1.2 * c[:, 1] * s[:, 3] + 1.0 * c[:, 2] * c[:, 3]
    corner = -1.5 * ((c[:, 4] > 0.3) & (s[:, 4] < -0.2) & (side < 0))
    signal: Vector = 0.5 * c[:, 5] + weak + bends + pairs + corner
    return signal


def r2(returns: Vector, forecasts: Vector) -> float:
    """Against a forecast of zero."""
    return float(1 - np.mean((returns - forecasts) ** 2) / np.mean(returns**2))
