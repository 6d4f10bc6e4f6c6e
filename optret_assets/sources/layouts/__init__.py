"""Vendors' layouts. Each is only names, units and a date order: one reader serves them all."""

from optret_assets.sources.layouts import chains, markets, nse, research, stocks
from optret_assets.sources.layouts.layout import DESCRIBED, Formula, Layout

__all__ = ["DESCRIBED", "KNOWN", "Formula", "Layout"]

# By source. Of several layouts that fit a header, the first that finds all its columns is taken.
KNOWN: dict[str, tuple[Layout, ...]] = {
    "quotes": (*nse.QUOTES, *chains.QUOTES),
    "surface": chains.SURFACE,
    "stocks": (*nse.PRICES, *stocks.PRICES),
    "dividends": (*nse.DIVIDENDS, *stocks.DIVIDENDS),
    "events": stocks.EVENTS,
    "rates": markets.RATES,
    "factors": markets.FACTORS,
    "vix": markets.VIX,
    **research.BY_SOURCE,
}
