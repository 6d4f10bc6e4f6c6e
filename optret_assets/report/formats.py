"""Numbers as the report and the command line print them."""

from typing import Any

import pandas as pd

MISSING = "n/a"


def percent(value: Any, digits: int = 2) -> str:
    """A decimal as a percentage."""
    return MISSING if pd.isna(value) else f"{value:.{digits}%}"


def number(value: Any, digits: int = 2) -> str:
    """A number with thousands separated."""
    return MISSING if pd.isna(value) else f"{value:,.{digits}f}"


def count(value: Any) -> str:
    """A whole number with thousands separated."""
    return number(value, 0)
