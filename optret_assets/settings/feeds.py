"""[wrds] and [thetadata]: the feeds that `optret pull` downloads from, and the sources that each supplies."""

import re
from datetime import date
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from optret_assets.market.calendar import FIRST_DAY
from optret_assets.settings.section import LISTED, Section
from optret_assets.settings.sources import Sources

SUPPLIED = {
    "wrds": [name for name in Sources.model_fields if name not in ("events", "vix", "borrow_fees", "news", "states")],
    "thetadata": ["quotes", "stocks"],
}
INDISPENSABLE = {"quotes", "rates"}
# WRDS's rows of these reach a stock only through the other sources.
LINKED_BY = {
    "crsp": {"crsp_links"},
    **{name: {"crsp", "crsp_links"} for name in ("crsp_links", "compustat_links", "ownership", "analysts")},
    **{name: {"crsp", "crsp_links", "compustat_links"} for name in ("annual", "quarterly")},
}


class Wrds(Section):
    """The account that `optret pull` uses. Its password is never a setting."""

    user: str | None = None
    host: str = "wrds-pgdata.wharton.upenn.edu"
    port: int = Field(default=9737, ge=1, le=65535)
    database: str = "wrds"
    sslmode: Literal["disable", "require", "verify-ca", "verify-full"] = "require"


def _ticker(written: str) -> str:
    """It becomes part of a request and of a file's name."""
    if not re.fullmatch(r"[A-Za-z0-9]{1,10}([./ -][A-Za-z0-9]{1,4})?", written):
        raise ValueError('write a ticker in letters and digits, like "AAPL", or with its class, like "BRK.B"')
    return re.sub(r"[/ -]", ".", written.upper())


def _distinct(tickers: list[str]) -> list[str]:
    return list(dict.fromkeys(tickers))


class ThetaData(Section):
    """What to pull from ThetaData's terminal, which holds the login. The default rate is the free plan's."""

    tickers: Annotated[list[Annotated[str, AfterValidator(_ticker)]], LISTED, AfterValidator(_distinct)] = Field(
        min_length=1, max_length=10_000
    )
    start: date = Field(gt=FIRST_DAY)
    open_interest: bool = True
    requests_per_minute: int = Field(default=20, ge=1)
    host: str = Field(default="127.0.0.1", pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]*$")
    port: int = Field(default=25503, ge=1, le=65535)


def pulled_files(feed: str, source: str) -> list[str]:
    """Where `optret pull` puts a source."""
    return [f"{feed}/{source}/*.parquet"]


def with_pulled_sources(file: dict[str, Any]) -> dict[str, Any]:
    """The file's tables, less the sources that are `false`. A feed supplies those that name no files or constant."""
    feeds = [feed for feed in SUPPLIED if feed in file]
    if feeds[1:]:
        raise ValueError("[wrds] and [thetadata] name stocks differently, so a project can have only one of them")
    if not isinstance(given := file.get("sources", {}), dict):
        return file
    off = {name for name, source in given.items() if source is False and name in Sources.model_fields}
    if needed := sorted(off & INDISPENSABLE):
        raise ValueError(f"sources.{needed[0]} cannot be switched off; name files of your own under it instead")
    sources = {name: source for name, source in given.items() if name not in off}
    for feed in feeds:
        for name in SUPPLIED[feed]:
            is_wanted = name in sources or not (name in off or LINKED_BY.get(name, set()) & off)
            if is_wanted and isinstance(source := sources.get(name, {}), dict) and "constant" not in source:
                sources[name] = {"files": pulled_files(feed, name), **source}
    return file | {"sources": sources} if feeds or off else file
