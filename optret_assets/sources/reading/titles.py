"""What the lines above a header say of the rows: their ticker, their day and the stock's price."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from optret_assets.errors import OptretError
from optret_assets.market.calendar import NYSE
from optret_assets.sources.reading.files import DataFile
from optret_assets.sources.reading.headers import Header, top_lines

# The patterns see a line with a bar between its cells.
TICKER = re.compile(r"(?:^|\|)(?i:ticker|symbol|underlying)(?: ?:\|?|\|) *(\^?[A-Z][A-Z\d.&/-]*)(?:$|\|)")
SPOT = re.compile(
    r"(?:(?:^|\|)(?i:last|last price|spot|stock price|underlying price)(?: ?:\|?|\|)|^\S+ \(.*\)\|)"
    r" *\$?(?:(\d+(?:\.\d+)?|\d{1,3}(?:,\d{3})+\.\d+)|(\d+,\d\d?))(?:$|\|(?!\d+(\.\d+)?\|(?i:change)))"
)
DAYS = (
    re.compile(r"\b(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)(?!\d)"),
    re.compile(r"\b(?P<month>[A-Za-z]{3})[A-Za-z]*\.? (?P<day>\d\d?)[,| ]+(?P<year>\d{4})\b"),
    re.compile(r"\b(?P<day>\d\d?)[ .-]+(?P<month>[A-Za-z]{3})[A-Za-z]*[ ,-]+(?P<year>\d{4})\b"),
    re.compile(r"\b(?P<month>\d\d?)[/-](?P<day>1[3-9]|[23]\d)[/-](?P<year>\d{4})\b"),
)
CLOCK = re.compile(r"(?i)(\d\d?):(\d\d)(?::\d\d)?\s*(?:([AP])\.?M\.?)?\s*([A-Z]*)(?:([-+])(\d\d?):?(\d\d)?)?")
ZONES = {
    **dict.fromkeys(("", "ET", "EST", "EDT"), "America/New_York"),
    **dict.fromkeys(("CT", "CST", "CDT"), "America/Chicago"),
    **dict.fromkeys(("MT", "MST", "MDT"), "America/Denver"),
    **dict.fromkeys(("PT", "PST", "PDT"), "America/Los_Angeles"),
    **dict.fromkeys(("CET", "CEST"), "Europe/Berlin"),
    **dict.fromkeys(("UTC", "GMT"), "UTC"),
    "BST": "Europe/London",
}
DELAY, OPENING = timedelta(minutes=15), time(9, 30)  # of Cboe's quotes, and of its session in New York


@dataclass(frozen=True)
class Title:
    """`lines` begin with the one next to the header, since what a person adds stands above what the vendor wrote."""

    name: str
    lines: list[str]

    @classmethod
    def of(cls, file: DataFile, header: Header) -> "Title":
        lines = top_lines(file, header)[:-1] if header.lines_above else []
        return cls(file.name, ["|".join(filter(None, cells)) for cells in reversed(lines)])

    @property
    def ticker(self) -> str | None:
        return next((found[1] for line in self.lines if (found := TICKER.search(line))), None)

    @property
    def spot(self) -> str | None:
        for found in filter(None, map(SPOT.search, self.lines)):
            return found[1].replace(",", "") if found[1] else found[2].replace(",", ".")
        return None

    @property
    def day(self) -> date | None:
        return self._dated()[0]

    def session(self) -> tuple[date, bool] | None:
        """The trading day whose quotes Cboe's website showed at the title's time, and whether it was still open."""
        day, rest = self._dated()
        if not day:
            return None
        if not (clock := CLOCK.search(rest)):
            return NYSE.last_trading_day(day), False
        hour = int(clock[1]) % 12 + 12 * (clock[3].upper() == "P") if clock[3] else int(clock[1])
        saved = datetime.combine(day, time(), self._zone(clock)) + timedelta(hours=hour, minutes=int(clock[2]))
        quoted = saved.astimezone(ZoneInfo(ZONES["ET"])) - DELAY
        day = NYSE.last_trading_day(quoted.date() - timedelta(days=quoted.time() < OPENING))
        return day, quoted < NYSE.closing_time(day).replace(tzinfo=UTC)

    def _dated(self) -> tuple[date | None, str]:
        """The first day that is no expiry, and what follows it in its cell."""
        for line in self.lines:
            for found in (found for pattern in DAYS for found in pattern.finditer(line)):
                month = "%m" if found["month"].isdigit() else "%b"
                with suppress(ValueError):
                    day = datetime.strptime("{year} {month} {day}".format(**found.groupdict()), f"%Y {month} %d")
                    if not re.search(r"(?i)\bexp[a-z. ]*:?\|? ?$", line[: found.start()]):
                        return day.date(), line[found.end() :].partition("|")[0]
        return None, ""

    def _zone(self, clock: re.Match[str]) -> tzinfo:
        name, sign, hours, minutes = clock.groups()[3:]
        if sign:
            return timezone(int(f"{sign}1") * timedelta(hours=int(hours) % 24, minutes=int(minutes or 0) % 60))
        if name.upper() not in ZONES:
            raise OptretError(
                f"{self.name} has the time {clock[0]} in its title, and that zone is not known.",
                "Write the zone like GMT+2, or give New York's time with ET.",
            )
        return ZoneInfo(ZONES[name.upper()])
