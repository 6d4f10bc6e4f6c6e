"""A simulated option market, written as exports from WRDS together with its true expected returns."""

from optret_assets.sources.simulated.market import simulate, simulate_market
from optret_assets.sources.simulated.shape import SHAPES, MarketShape

__all__ = ["SHAPES", "MarketShape", "simulate", "simulate_market"]
