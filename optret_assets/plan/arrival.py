"""Whether the newest days of data have fully arrived. One that has not is left out, and so closes no period."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date
from statistics import median

from optret_assets.market.calendar import Calendar
from optret_assets.months import month_of
from optret_assets.plan.manifest import Manifest, rows_by_day

# A stock is expected for so many trading days after its last quote, and most of those expected must have the day.
# In a month a market does not lose three stocks in ten, although a market of three may lose one.
EXPECTED_DAYS, MANY_STOCKS, MANY_SHARE = 25, 3, 0.3
# A stock that is in no file of the last two days, or of a weekly snapshot, is more likely late than gone. A whole
# market always loses a few.
LATE_DAYS, WEEK_DAYS, LATE_SHARE = 2, 5, 0.05
# A day's files are cut short if they have under a third of the quotes of the five days before.
SHORT_SHARE, USUAL_DAYS, MIN_USUAL_QUOTES = 1 / 3, 5, 30


@dataclass(frozen=True)
class Arrival:
    """`pending` are the days that have not fully arrived, in order.

    `lacking` are the stocks that were expected on the first of them, or if there is none on the newest day, and lack
    its quotes or its price.
    """

    pending: list[date]
    lacking: list[str]


def arrival(
    manifest: Manifest, calendar: Calendar, stock_source: str, days: Collection[date], complete_through: date | None
) -> Arrival:
    """Go back from the newest of `days` until one has arrived. A later day that has vouches for all before it."""
    if not manifest.roster.days:
        return Arrival([], [])
    quoted, priced = manifest.roster.last_days("quotes"), manifest.roster.last_days(stock_source)
    last_days = {
        name: (date.fromisoformat(last), date.fromisoformat(priced[name]))
        for name, last in sorted(quoted.items())
        if name in priced and name not in manifest.roster.gone
    }
    earlier, found = sorted(days), Arrival([], [])
    while len(earlier) > 1 and (complete_through is None or earlier[-1] > complete_through):
        day = earlier.pop()
        since, week_ago = calendar.last_trading_day(day, EXPECTED_DAYS), calendar.last_trading_day(day, WEEK_DAYS)
        late_since = max(week_ago, min(earlier[-1], calendar.last_trading_day(day, LATE_DAYS)))
        expected = {name: lasts for name, lasts in last_days.items() if min(lasts) >= since}
        lacking = [name for name, lasts in expected.items() if min(lasts) < day]
        late = [name for name, lasts in expected.items() if late_since <= max(lasts) < day]
        has_arrived = (
            len(lacking) <= len(expected) / 2
            and (len(lacking) < MANY_STOCKS or len(lacking) <= MANY_SHARE * len(expected))
            and len(late) <= LATE_SHARE * len(expected)
            and not _is_cut_short(manifest, day, earlier[-USUAL_DAYS:])
        )
        if has_arrived:
            return found if found.pending else Arrival([], [n for n in lacking if min(expected[n]) >= week_ago])
        found = Arrival([day, *found.pending], lacking)
    return found


def _is_cut_short(manifest: Manifest, day: date, earlier: list[date]) -> bool:
    months = {month_of(each) for each in (day, *earlier)}
    quotes = rows_by_day(entry.months[month] for month in months for entry in manifest.holding("quotes", month))
    usual = median(quotes[each] for each in earlier)
    return usual >= MIN_USUAL_QUOTES and quotes[day] < SHORT_SHARE * usual
