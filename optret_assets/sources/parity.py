"""The checks that stock prices are those at which the options traded, on the same day and not adjusted afterwards."""

import pandas as pd

from optret_assets.lake.expectations import PLACE, Rule, Suite, between
from optret_assets.plan.task import Task
from optret_assets.sources import facts
from optret_assets.sources.layouts.chains import OPTIONMETRICS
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
SAVED_BEFORE_OPEN = (
    "If they were saved before the open, set saved_before_open = true under [sources.quotes], or to a list of the "
    "tickers that were. optret then dates them on the trading day before."
)


def _gaps(task: Task) -> pd.DataFrame:
    stock_source = task.ask(facts.stock_source)
    may_be_adjusted = not task.ask(facts.layouts, stock_source, task.partition) <= NEVER_ADJUSTED
    may_be_misdated = not task.ask(facts.layouts, "quotes", task.partition) <= {OPTIONMETRICS.name}
    found = [pd.DataFrame({"has_old_quotes": [0], "has_old_closes": [0], "is_far": [0], "is_below": [0], PLACE: [""]})]
    if task.settings.sources.quotes.check_stock_prices and (may_be_adjusted or may_be_misdated):
        task.define("sources/parity_pairs", "sources/nearest_pairs")
        task.store("sources/stock_price_gaps")
        found.append(task.sql("sources/misdated_stocks", stray_share=STRAY_SHARE).df())
        if may_be_adjusted:
            is_own_source = stock_source == "stocks"
            found.append(task.sql("sources/adjusted_stocks", stray_share=STRAY_SHARE, is_own_source=is_own_source).df())
    return pd.concat(found, ignore_index=True)


CLOSES_AGREE = Suite(
    "closes_agree_with_options",
    "No day's close and options contradict each other. Failing this stops nothing: the wrong one is not used.",
    lambda task: task.sql("sources/rejected_places").df(),
    (
        Rule(
            "no price is rejected",
            *between("days", high=0),
            "a stock's close and its options contradict each other, and one of the two or both were rejected",
            "To use another value, correct the row in the source or in corrections.toml.",
        ),
    ),
    is_blocking=False,
)

STOCK_PRICES = Suite(
    "stock_prices",
    "The stock prices agree with those that the calls and puts imply.",
    _gaps,
    (
        Rule(
            "quotes are of their day",
            *between("has_old_quotes", high=0),
            "quotes are a day older than their date: the prices that they imply are the previous day's closes",
            SAVED_BEFORE_OPEN,
        ),
        Rule(
            "closes are of their day",
            *between("has_old_closes", high=0),
            "the stock prices are a day older than the quotes beside them: the options imply the next day's close",
            "If those prices are each day's previous close, name the right column or add [sources.stocks]. If they "
            "or the quotes have the wrong dates, correct those.",
        ),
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
