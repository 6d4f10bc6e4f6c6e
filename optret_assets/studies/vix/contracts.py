"""Monthly VIX futures: their names and expiries."""

import re
from calendar import month_abbr
from datetime import date, timedelta

from optret_assets.market.calendar import LAST_DAY, NYSE
from optret_assets.market.expiries import third_friday

YEARS = range(2000, LAST_DAY.year)
MONTH_CODES = "FGHJKMNQUVXZ"
NOTICE = timedelta(days=30)  # the options that settle a future expire this much later
MONTHS = {name.lower(): number for number, name in enumerate(month_abbr)}
CBOE_NAME = re.compile(rf"[{MONTH_CODES}] ?\(([a-z]{{3}}) (\d\d|\d{{4}})\)", re.IGNORECASE)
ISO_NAME = re.compile(r"(\d{4})-(0[1-9]|1[0-2])")
DATED_FILE = re.compile(r"VX_(\d{4}-\d\d-\d\d)\.", re.IGNORECASE)


def monthly_expiry(year: int, month: int) -> date:
    """30 days before the next month's third Friday. Where either is a holiday, the trading day before it counts."""
    options_expire = NYSE.last_trading_day(third_friday(year + month // 12, month % 12 + 1))
    return NYSE.last_trading_day(options_expire - NOTICE)


def monthly_expiries() -> list[date]:
    """Those of all the YEARS."""
    return [monthly_expiry(year, month) for year in YEARS for month in range(1, 13)]


def expiry_of(contract: str, file: str) -> date | None:
    """From a name like `F (Jan 14)` or `2014-01`. Cboe names its later files, weekly ones too, for their expiry."""
    if found := DATED_FILE.search(file):
        try:
            return date.fromisoformat(found[1])
        except ValueError:
            return None
    if found := CBOE_NAME.fullmatch(contract):
        year, month = int(found[2]) + (2000 if len(found[2]) == 2 else 0), MONTHS.get(found[1].lower())
    elif found := ISO_NAME.fullmatch(contract):
        year, month = int(found[1]), int(found[2])
    else:
        return None
    return monthly_expiry(year, month) if month and year in YEARS else None
