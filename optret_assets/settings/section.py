"""What all the sections share."""

import re
from typing import Annotated

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
)

from optret_assets.market.calendar import FIRST_DAY, LAST_DAY
from optret_assets.months import first_day, month_of


def _month(value: object) -> str:
    try:
        month = month_of(first_day(value if isinstance(value, str) else ""))
    except ValueError:
        raise ValueError('write a month in quotes, like "2020-01"') from None
    if not FIRST_DAY.year <= int(month[:4]) <= LAST_DAY.year:
        raise ValueError(f"the exchange calendar runs from {FIRST_DAY.year} to {LAST_DAY.year}")
    return month


def _name(value: str) -> str:
    """It becomes part of an asset's name, in which two underscores set off the experiment."""
    if len(value) > 40 or not re.fullmatch(r"[a-z][a-z0-9]*(_[a-z0-9]+)*", value):
        raise ValueError("a name has up to 40 small letters, digits and single underscores, and starts with a letter")
    return value


Month = Annotated[str, BeforeValidator(_month)]
Name = Annotated[str, AfterValidator(_name)]
# One name may stand in for a list of one.
LISTED = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)


class Section(BaseModel):
    """A table of the file. Unknown keys are errors, and no value is converted from another type."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)
