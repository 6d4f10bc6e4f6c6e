"""The margin that each position takes under the market's rule."""

from optret_assets.plan.task import Task

SCENARIO_KEYS = ("price_scan", "volatility_scan", "exposure_margin", "hedge_margin")
IN_WORDS = {
    "cboe": "Margins are Cboe's minimum for customers.",
    "scenario": "Margins approximate the exchange's scenario margin, as docs/trading.md describes.",
}


def define_margins(task: Task) -> None:
    """Make the view `margins`, with a row for each row of `positions`."""
    market = task.settings.market
    parameters = {key: getattr(market, key) for key in SCENARIO_KEYS if market.margin == "scenario"}
    task.sql(f"market/{market.margin}_margins", **parameters).create_view("margins")
