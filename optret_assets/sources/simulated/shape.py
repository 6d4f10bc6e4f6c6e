"""How large a simulated market is, and how its history divides into training, validation and test."""

from dataclasses import dataclass
from datetime import date

from optret_assets.errors import OptretError
from optret_assets.settings.simulation import Size
from optret_assets.sources.simulated.months import Month

EARLIEST_MONTH = date(1996, 1, 1)
LATEST_MONTH = date(2020, 12, 1)


@dataclass(frozen=True)
class MarketShape:
    """The extent of a market, and the study settings that are written with it.

    `stocks` are listed in every month, since a new listing replaces each delisting. `strikes` is how many
    strikes around the stock's price each expiry is topped up with every month. `size` is only the label
    in `optret.toml`. Dates stand for their months.
    """

    stocks: int
    first_month: date
    months: int
    first_test_month: date
    min_train_periods: int
    validation_periods: int
    strikes: int = 3
    size: Size = "tiny"

    def __post_init__(self) -> None:
        for name in ("stocks", "months", "min_train_periods", "validation_periods", "strikes"):
            if getattr(self, name) < 1:
                raise OptretError(f"The market's {name} is {getattr(self, name)}.", "Use 1 or more.")
        first, last = self.calendar[0].start, self.calendar[-1].start
        if first < EARLIEST_MONTH or last > LATEST_MONTH:
            raise OptretError(
                f"The market would run from {first:%Y-%m} to {last:%Y-%m}.",
                f"Keep it within {EARLIEST_MONTH:%Y-%m} to {LATEST_MONTH:%Y-%m}, the paper's sample.",
            )

    @property
    def calendar(self) -> list[Month]:
        """The market's months, in order."""
        return [Month.of(self.first_month) + offset for offset in range(self.months)]


SHAPES: dict[Size, MarketShape] = {
    "tiny": MarketShape(
        size="tiny",
        stocks=40,
        first_month=date(2010, 1, 1),
        months=7 * 12,
        first_test_month=date(2015, 1, 1),
        min_train_periods=36,
        validation_periods=12,
    ),
    "demo": MarketShape(
        size="demo",
        stocks=120,
        first_month=date(2014, 1, 1),
        months=6 * 12,
        first_test_month=date(2018, 1, 1),
        min_train_periods=35,
        validation_periods=12,
    ),
    "paper": MarketShape(
        size="paper",
        stocks=1700,
        first_month=EARLIEST_MONTH,
        months=25 * 12,
        first_test_month=date(2003, 1, 1),
        # The paper's five training years, less the period that would end in the first January.
        min_train_periods=59,
        validation_periods=24,
        strikes=13,
    ),
}
