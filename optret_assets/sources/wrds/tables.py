"""The WRDS table behind each source, and the columns that are expected of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from optret_assets.plan.plan import LOOK_BACK_MONTHS, OPTION_LOOK_BACK_MONTHS
from optret_assets.sources.items import ANNUAL_ITEMS, QUARTERLY_ITEMS

# A code is stored as text, whether the server has it as text or as a number.
Kind = Literal["whole", "number", "date", "text", "code"]

SP500, VIX = 108105, 117801  # OptionMetrics' secids


@dataclass(frozen=True)
class WrdsTable:
    """How one source is fetched: by `sql/wrds/<query>.sql`, from `look_back` months before the study.

    A table with `dated_by` is fetched by month, for the universe's values of `identifier` and for `indices`.
    Any other is fetched whole. A `yearly` one is a table per year, with the year after `name`.
    The pull stops if it cannot read one that is `required`, and skips any other.
    """

    source: str
    library: str
    name: str
    query: str
    columns: Mapping[str, Kind]
    required: bool = False
    look_back: int = 0
    yearly: bool = False
    dated_by: str = ""
    identifier: str = ""
    indices: frozenset[int] = frozenset()

    def name_in(self, month: str) -> str:
        """The name of the table that holds the month."""
        return self.name + month[:4] if self.yearly else self.name

    def __str__(self) -> str:
        return f"{self.library}.{self.name_in('YYYY')}"


def _columns(**names: str) -> dict[str, Kind]:
    kinds: tuple[Kind, ...] = ("whole", "date", "text", "code", "number")
    return {name: kind for kind in kinds for name in names.get(kind, "").split()}


QUOTES = WrdsTable(
    "quotes",
    "optionm",
    "opprcd",
    query="quotes",
    columns=_columns(
        whole="secid optionid am_settlement",
        date="date exdate",
        text="cp_flag ss_flag expiry_indicator",
        number="""strike_price best_bid best_offer volume open_interest impl_volatility delta gamma vega theta
            contract_size""",
    ),
    required=True,
    look_back=OPTION_LOOK_BACK_MONTHS,
    yearly=True,
    dated_by="date",
    identifier="secid",
    indices=frozenset({SP500}),
)
STOCKS = WrdsTable(
    "stocks",
    "optionm",
    "secprd",
    query="prices",
    columns=_columns(whole="secid", date="date", number="low high close volume return cfadj shrout"),
    required=True,
    look_back=LOOK_BACK_MONTHS,
    yearly=True,
    dated_by="date",
    identifier="secid",
    indices=frozenset({SP500, VIX}),
)
SURFACE = WrdsTable(
    "surface",
    "optionm",
    "vsurfd",
    query="surface",
    columns=_columns(whole="secid", date="date", text="cp_flag", number="days delta impl_volatility impl_strike"),
    look_back=OPTION_LOOK_BACK_MONTHS,
    yearly=True,
    dated_by="date",
    identifier="secid",
)
DIVIDENDS = WrdsTable(
    "dividends",
    "optionm",
    "distrd",
    query="whole",
    columns=_columns(
        whole="secid seq_num", date="record_date ex_date declare_date", text="distr_type cancel_flag", number="amount"
    ),
    required=True,
)
RATES = WrdsTable(
    "rates",
    "optionm",
    "zerocd",
    query="series",
    columns=_columns(date="date", number="days rate"),
    required=True,
    look_back=LOOK_BACK_MONTHS,
)
CRSP = WrdsTable(
    "crsp",
    "crsp",
    "dsf_v2",
    query="prices",
    columns=_columns(
        whole="permno siccd",
        date="dlycaldt",
        text="""cusip dlydelflg sharetype securitytype securitysubtype usincflg issuertype primaryexch
            conditionaltype tradingstatusflg""",
        number="dlyprc dlyret dlyvol shrout dlyhigh dlylow dlybid dlyask",
    ),
    required=True,
    look_back=LOOK_BACK_MONTHS,
    dated_by="dlycaldt",
    identifier="permno",
)
CRSP_LINKS = WrdsTable(
    "crsp_links",
    "wrdsapps_link_crsp_optionm",
    "opcrsphist",
    query="whole",
    columns=_columns(whole="secid permno", date="sdate edate", number="score"),
    required=True,
)
COMPUSTAT_LINKS = WrdsTable(
    "compustat_links",
    "crsp",
    "ccmxpf_lnkhist",
    query="whole",
    columns=_columns(whole="lpermno", date="linkdt linkenddt", text="gvkey linktype linkprim"),
)
ANNUAL = WrdsTable(
    "annual",
    "comp",
    "funda",
    query="accounts",
    columns=_columns(
        whole="fyear sich",
        date="datadate",
        text="gvkey indfmt datafmt consol popsrc curcd",
        code="naicsh",
        number=" ".join(ANNUAL_ITEMS),
    ),
)
QUARTERLY = WrdsTable(
    "quarterly",
    "comp",
    "fundq",
    query="accounts",
    columns=_columns(
        whole="fyearq fqtr",
        date="datadate rdq",
        text="gvkey indfmt datafmt consol popsrc curcdq",
        number=" ".join(QUARTERLY_ITEMS),
    ),
)
FACTORS = WrdsTable(
    "factors",
    "ff",
    "factors_daily",
    query="series",
    columns=_columns(date="date", number="mktrf smb hml umd rf"),
    look_back=LOOK_BACK_MONTHS,
)
OWNERSHIP = WrdsTable(
    "ownership",
    "tfn",
    "s34",
    query="ownership",
    columns=_columns(date="rdate fdate", text="cusip", number="shares"),
    look_back=OPTION_LOOK_BACK_MONTHS,
)
ANALYSTS = WrdsTable(
    "analysts",
    "ibes",
    "statsum_epsus",
    query="analysts",
    columns=_columns(date="statpers", text="cusip fpi measure", number="numest"),
    look_back=OPTION_LOOK_BACK_MONTHS,
)

# In the order of fetching. The monthly tables come first, since only they resume where they stopped.
TABLES = (
    *(CRSP, STOCKS, QUOTES, SURFACE),
    *(DIVIDENDS, RATES, CRSP_LINKS, COMPUSTAT_LINKS, ANNUAL, QUARTERLY, FACTORS, OWNERSHIP, ANALYSTS),
)
