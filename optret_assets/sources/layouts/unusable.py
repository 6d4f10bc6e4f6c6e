"""Tables that resemble a source, and would give wrong results as one."""

import re
from collections.abc import Collection
from pathlib import PurePath

from optret_assets.errors import OptretError

FORESEEN = re.compile(r"(?i)distrproj|projected|projection")


def why_unusable(keys: Collection[str], name: str) -> OptretError | None:
    """The reason, for a file of that name whose header has those keys."""
    has = set(keys)
    is_distrprojd = {"secid", "date", "exdate", "amount"} <= has and not {"distrtype", "recorddate"} & has
    has_ex_dates = bool({"exdate", "ex-date", "exdividenddate"} & has) and not any("strike" in key for key in has)
    if is_distrprojd or (has_ex_dates and FORESEEN.search(" ".join([PurePath(name).name, *has]))):
        return OptretError(
            "It holds projected distributions, and not those that were paid.",
            "Use a list of paid dividends, such as OptionMetrics' distrd. optret makes its own projections from those.",
        )
    if {"secid", "date"} <= has and {"rate", "borrowrate"} & has:
        return OptretError(
            "It has a rate for each security, such as a dividend yield or a fee, and that is no risk-free rate.",
            "OptionMetrics has the risk-free rates in zerocd.",
        )
    prices = {key for key in has if re.search("close|price|prc|last", key)}
    if prices and prices <= {"adjclose", "adjustedclose"}:
        return OptretError(
            "Its only closes are adjusted for later splits and dividends, so they do not go with the strikes.",
            "Save the closes as they were traded.",
        )
    return None
