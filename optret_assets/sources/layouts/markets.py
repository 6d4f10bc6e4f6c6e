"""The layouts of interest rates, factor returns and the VIX."""

from optret_assets.sources.layouts.layout import Formula, Layout

# FRED's daily series, by their maturities in days.
MATURITIES = {
    **{"dff": 1, "effr": 1, "sofr": 1},
    **{"dtb4wk": 28, "dtb3": 91, "dtb6": 182, "dtb1yr": 364},
    **{"dgs1mo": 30, "dgs3mo": 91, "dgs6mo": 182, "dgs1": 365, "dgs2": 730, "dgs3": 1095},
}
FRED_DATE = ("observation_date", "date")
# Kenneth French's date column has no name. Below the months come a heading, the years and a footer.
FRENCH_DATE = ("date", "", "unnamed: 0")
FRENCH_PROSE = r"(?i)\d{4}|(annual factors|january-december|copyright).*"

ZEROCD = Layout("OptionMetrics zerocd", signature=("days",), units={"rate": "percent"}, is_binding=True)

RATES = (
    ZEROCD,
    Layout(
        "FRED",
        signature=(tuple(MATURITIES),),
        columns={"date": FRED_DATE},
        parts=tuple({"rate": series, "days": Formula(str(days))} for series, days in MATURITIES.items()),
        units={"rate": "percent"},
    ),
    # A month's return is that of a bill bought before the month began, so it is known from the first day.
    Layout(
        "Kenneth French, monthly",
        signature=("mkt-rf",),
        columns={
            "date": tuple(Formula(f"{{{name}:month}}") for name in FRENCH_DATE),
            "until": tuple(Formula(f"last_day({{{name}:month}})") for name in FRENCH_DATE),
            "days": Formula("30"),
            "rate": Formula("french({rf:number})"),
        },
        units={"rate": "percent_a_month"},
        other_lines=FRENCH_PROSE,
        bad_date="The daily file's two decimals are too coarse for a rate: use the monthly file, or FRED.",
    ),
)

_FRENCH_NAMES = {"mktrf": "mkt-rf", "umd": "mom"} | {name: name for name in ("smb", "hml", "rmw", "cma", "rf")}

FRENCH_DAILY = Layout(
    "Kenneth French, daily",
    signature=(("mkt-rf", "mom"),),
    columns={"date": FRENCH_DATE}
    | {field: Formula(f"french({{{name}:number}})") for field, name in _FRENCH_NAMES.items()},
    units=dict.fromkeys(_FRENCH_NAMES, "percent"),
    excused=("mktrf", "rf"),  # momentum comes in a file of its own
    other_lines=FRENCH_PROSE,
    bad_date="The factors must be daily. Kenneth French's monthly file belongs under [sources.rates].",
)

FACTORS = (
    Layout("Fama-French factors_daily", signature=("mktrf",)),
    FRENCH_DAILY,
)

VIX = (
    Layout("FRED", signature=("vixcls",), columns={"date": FRED_DATE, "close": "vixcls"}),
    Layout("Cboe VIX", signature=(("close", "vix close"),), columns={"close": "vix close"}, date_order="mdy"),
)
