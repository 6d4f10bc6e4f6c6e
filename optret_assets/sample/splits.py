"""Finding the splits that no source declares, and the declared ones that the prices do not show."""

from duckdb import DuckDBPyRelation

from optret_assets.lake.expectations import Rule, Suite, between
from optret_assets.plan.task import Task
from optret_assets.sources.raw import provide_trading_days

DECLARE = "Declare each in a file under [sources.events] with the columns date, underlying and split, or 1 for none."


def undeclared_splits(task: Task) -> DuckDBPyRelation:
    """Those of the month."""
    provide_trading_days(task)
    task.store("sample/priced_days", "sample/price_jumps")
    return task.sql("sample/undeclared_splits")


SPLITS_ARE_DECLARED = Suite(
    "splits_are_declared",
    "Prices and strikes jump together only where a source has a split. Failing this stops nothing.",
    lambda task: task.sql("sample/split_places").df(),
    (
        Rule(
            "no undeclared split",
            *between("splits", high=0),
            "a stock split although no source says so, and its positions exit on the day before",
            DECLARE,
        ),
        Rule(
            "no split that the stock source lacks",
            *between("unlisted", high=0),
            "a stock's strikes moved as in a split, but its source lists none, so the jump counts as a return",
            DECLARE,
        ),
    ),
    is_blocking=False,
)

SPLITS_SHOW_IN_PRICES = Suite(
    "splits_show_in_prices",
    "On the day of each split in `events`, the price moves by about its ratio.",
    lambda task: task.sql("sample/misdeclared_splits").df(),
    (
        Rule(
            "the price moves with the split",
            *between("left_over", high=0.75),
            "the stock's price does not move as a declared split would make it",
            "Check that its date is the first day at the new price, that its ratio is new shares for one old share, "
            "that only one source declares it, and that the closes are not adjusted for splits.",
        ),
        Rule(
            "the split factor is cumulative",
            *between("left_by_reversal", high=0.75),
            "a stock's split_factor falls back after one day, and its price does not",
            "If that column has each day's own ratio, rename it to split. Otherwise correct the row.",
        ),
    ),
)
