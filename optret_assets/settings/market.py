"""[market]: the exchange's rules. A built-in market supplies the keys that the file leaves out."""

from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import AfterValidator, BeforeValidator, Field

from optret_assets.market.built_in import DEFAULT_MARKET, MARKETS
from optret_assets.market.expiries import RULES
from optret_assets.settings.section import LISTED, Name, Section


def _time_zone(name: str) -> str:
    try:
        return ZoneInfo(name).key
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError('write a time zone like "Europe/Berlin"') from None


def _expiry_rule(written: str) -> str:
    if (rule := " ".join(written.lower().replace("_", " ").split())) not in RULES:
        raise ValueError('write a weekday of the month, like "third friday" or "last thursday", or "last listed"')
    return rule


def _size(value: object) -> object:
    if value != "listed" and not (type(value) is int and 0 < value < 10**9):
        raise ValueError('write the shares in one contract, or "listed" if each row of the quotes has its own')
    return value


class Market(Section):
    """docs/markets.md explains each key."""

    name: Name = DEFAULT_MARKET
    calendar: str = Field(pattern=r"^\w+$")
    extra_sessions: bool = False
    time_zone: Annotated[str, AfterValidator(_time_zone)]
    currency: str = Field(pattern=r"^[A-Z]{3}$")
    monthly_expiry: Annotated[str, AfterValidator(_expiry_rule)]
    exercise: Literal["american", "european"]
    contract_size: Annotated[int | Literal["listed"], BeforeValidator(_size)]
    strike_tick: float = Field(default=0.01, gt=0, le=100)
    indices: Annotated[list[str], LISTED] = []
    american_indices: Annotated[list[str], LISTED] = []
    margin: Literal["cboe", "scenario"] = "scenario"
    price_scan: float = Field(default=0.142, gt=0, lt=1)
    volatility_scan: float = Field(default=0.1, ge=0, le=1)
    exposure_margin: float = Field(default=0.035, ge=0, le=1)
    hedge_margin: float = Field(default=0.2, ge=0, le=1)


def with_market_defaults(file: dict[str, Any]) -> dict[str, Any]:
    """The file's tables, with what its market declares in place of the keys that they lack."""
    given = file.get("market", {})
    if not isinstance(given, dict) or not isinstance(name := given.get("name", DEFAULT_MARKET), str):
        return file
    if name in MARKETS:
        own = {table: keys for table, keys in MARKETS[name].settings.items() if isinstance(file.get(table, {}), dict)}
        return file | {table: keys | file.get(table, {}) for table, keys in own.items()}
    if lacking := [key for key, field in Market.model_fields.items() if field.is_required() and key not in given]:
        raise ValueError(
            f"no market named {name!r} is built in (choose from {', '.join(MARKETS)}), and [market] does not describe "
            f"one: it lacks {', '.join(lacking)}"
        )
    return file


US_MARKET = Market.model_validate(with_market_defaults({})["market"])
