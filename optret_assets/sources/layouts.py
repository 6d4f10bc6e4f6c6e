"""Vendors' layouts. Each is only names and units: one reader serves them all."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from optret_assets.sources.items import ANNUAL_ITEMS, QUARTERLY_ITEMS


@dataclass(frozen=True)
class Layout:
    """`columns` maps fields to the vendor's names; a field that it leaves out goes by its own name.

    A header that has most of `signature` is taken for this layout. `also_needs` lists fields without which
    this vendor's file would be misread.
    """

    name: str
    signature: tuple[str, ...] = ()
    columns: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    also_needs: tuple[str, ...] = ()
    trusted_greeks: bool = False


DESCRIBED = Layout("described")  # by `columns` and `units` alone

KNOWN: dict[str, tuple[Layout, ...]] = {
    "quotes": (
        Layout(
            "OptionMetrics opprcd",
            signature=("secid", "optionid", "exdate", "cp_flag", "strike_price", "best_bid", "best_offer"),
            columns={
                "underlying": "secid",
                "contract_id": "optionid",
                "expiry": "exdate",
                "is_call": "cp_flag",
                "strike": "strike_price",
                "bid": "best_bid",
                "ask": "best_offer",
                "iv": "impl_volatility",
            },
            units={"strike": "thousandths"},
            trusted_greeks=True,
        ),
    ),
    "stocks": (
        Layout(
            "OptionMetrics secprd",
            signature=("secid",),
            columns={"underlying": "secid", "total_return": "return", "split_factor": "cfadj", "shares": "shrout"},
            units={"shares": "thousands"},
            also_needs=("split_factor",),
        ),
    ),
    "dividends": (
        Layout(
            "OptionMetrics distrd",
            signature=("secid",),
            columns={"underlying": "secid", "kind": "distr_type", "sequence": "seq_num"},
            also_needs=("kind",),
        ),
    ),
    "rates": (Layout("OptionMetrics zerocd", signature=("days",), units={"rate": "percent"}),),
    "surface": (
        Layout(
            "OptionMetrics vsurfd",
            signature=("secid",),
            columns={"underlying": "secid", "is_call": "cp_flag", "iv": "impl_volatility", "strike": "impl_strike"},
        ),
    ),
    "factors": (Layout("Fama-French factors_daily", signature=("mktrf",)),),
    "crsp": (Layout("CRSP dsf_v2", signature=("dlycaldt",)),),
    "crsp_links": (Layout("WRDS opcrsphist", signature=("sdate",)),),
    "compustat_links": (Layout("CRSP ccmxpf_lnkhist", signature=("lpermno",)),),
    # Many formulas take a missing item for zero, or fall back on another, so a whole column must not be missing.
    "annual": (
        Layout(
            "Compustat funda",
            signature=("gvkey",),
            columns={"company": "gvkey", "sic": "sich", "naics": "naicsh", "currency": "curcd"},
            also_needs=(*ANNUAL_ITEMS, "sic"),
        ),
    ),
    "quarterly": (
        Layout(
            "Compustat fundq",
            signature=("gvkey",),
            columns={"company": "gvkey", "currency": "curcdq"},
            also_needs=tuple(QUARTERLY_ITEMS),
        ),
    ),
    "ownership": (Layout("Thomson Reuters s34", signature=("rdate",)),),
    "analysts": (Layout("IBES statsum_epsus", signature=("statpers",)),),
    "news": (),
    "states": (),
}


def recognise(source: str, header: Collection[str]) -> Layout:
    """The layout of a file with those lower-case column names."""
    for layout in KNOWN[source]:
        if 2 * sum(name in header for name in layout.signature) > len(layout.signature):
            return layout
    return DESCRIBED
