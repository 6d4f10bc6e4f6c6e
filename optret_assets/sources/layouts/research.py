"""The layouts of CRSP, Compustat and the other research databases on WRDS."""

from optret_assets.sources.items import ANNUAL_ITEMS, QUARTERLY_ITEMS
from optret_assets.sources.layouts.layout import Layout

BY_SOURCE: dict[str, tuple[Layout, ...]] = {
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
            is_binding=True,
        ),
    ),
    "quarterly": (
        Layout(
            "Compustat fundq",
            signature=("gvkey",),
            columns={"company": "gvkey", "currency": "curcdq"},
            also_needs=tuple(QUARTERLY_ITEMS),
            is_binding=True,
        ),
    ),
    "ownership": (Layout("Thomson Reuters s34", signature=("rdate",)),),
    "analysts": (Layout("IBES statsum_epsus", signature=("statpers",)),),
}
