"""The check that stock prices are those at which the options traded, and were not adjusted afterwards."""

import pandas as pd

from optret_assets.lake.expectations import PLACE, Rule, Suite, between
from optret_assets.lake.task import Task
from optret_assets.sources.layouts.stocks import NEVER_ADJUSTED

# In a whole market, a few stocks always have stale quotes or a halt. An adjusted file shows in many.
STRAY_SHARE = 0.02
UNADJUSTED = (
    'Name the unadjusted column: columns = { close = "..." } under [sources.stocks], or `spot` under [sources.quotes] '
    'if there is no stock source. Or set adjusted_for = "{}" under [sources.stocks]: optret then undoes the dividends '
    "in that file, and the splits in it or in [sources.events], which must all be there, up to the download. For "
    'closes that were never adjusted, set it to "nothing". To trust the prices as they are, set check_stock_prices = '
    "false under [sources.quotes]."
)


def _gaps(task: Task) -> pd.DataFrame:
    plan = task.plan
    layouts = {entry.layout for entry in plan.manifest.holding(plan.stock_source, task.partition)}
    if layouts <= NEVER_ADJUSTED or not plan.settings.sources.quotes.check_stock_prices:
        return pd.DataFrame({"is_far": [0], "is_below": [0], PLACE: [""]})
    task.store("sources/stock_price_gaps")
    stray = {"stray_share": STRAY_SHARE, "is_own_source": plan.stock_source == "stocks"}
    gaps: pd.DataFrame = task.sql("sources/adjusted_stocks", **stray).df()
    return gaps


STOCK_PRICES = Suite(
    "stock_prices",
    "The stock prices agree with those that the calls and puts imply.",
    _gaps,
    (
        Rule(
            "not adjusted for splits",
            *between("is_far", high=0),
            "a stock's prices are far from those that its options imply, as if adjusted for a later split",
            UNADJUSTED.replace("{}", "splits"),
        ),
        Rule(
            "not adjusted for dividends",
            *between("is_below", high=0),
            "a stock's prices lie steadily below those that its options imply, as if adjusted for later dividends",
            UNADJUSTED.replace("{}", "dividends"),
        ),
    ),
)
