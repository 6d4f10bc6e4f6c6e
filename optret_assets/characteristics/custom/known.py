"""Which rows of each table were known on a formation date, and so may be shown to a user's query."""

from dataclasses import dataclass
from datetime import date

from optret_assets.characteristics.accounts.reporting import ANNUAL_LAGS, quarterly_lags, usable_span
from optret_assets.settings.file import Settings
from optret_assets.sources.fields import NOTICE_MONTHS


@dataclass(frozen=True)
class Cut:
    """SQL for the rows that are shown. `earlier` is how many months before the window their partitions may lie."""

    condition: str
    earlier: int = 0


_DAILY = Cut("date between $first_day and $formation_date")
_FORMED = Cut("formation_date between $first_day and $formation_date")

CUTS = {
    **dict.fromkeys(("quotes", "stocks", "stock_history", "surface", "option_activity"), _DAILY),
    **dict.fromkeys(("rates", "zero_rates", "factors", "analysts"), _DAILY),
    **dict.fromkeys(("filter_verdicts", "positions", "characteristics"), _FORMED),
    # Each period ends on the next formation date, so those formed earlier have ended.
    "option_returns": Cut("formation_date >= $first_day and formation_date < $formation_date"),
    "dividends": Cut("known_date <= $formation_date and ex_date >= $first_day", NOTICE_MONTHS),
    "annual_accounts": Cut("datadate between $first_day and $last_annual"),
    "quarterly_accounts": Cut("datadate between $first_day and $last_quarterly and rdq < $formation_date"),
    "ownership": Cut("known_date between $first_day and $formation_date"),
}


def bounds(settings: Settings, first_day: date, formation_date: date) -> dict[str, date]:
    """The values of the cuts' parameters."""
    return {
        "first_day": first_day,
        "formation_date": formation_date,
        "last_annual": usable_span(settings, formation_date, ANNUAL_LAGS)[1],
        "last_quarterly": usable_span(settings, formation_date, quarterly_lags(settings))[1],
    }
