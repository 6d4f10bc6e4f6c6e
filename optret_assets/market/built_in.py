"""The built-in markets. Each is only the settings that a user would otherwise write."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Declaration:
    """`settings` are defaults, by their table in `optret.toml`.

    `bill_yields` is a short government bill's mean yield in each year from `first_year`, in percent to a quarter of a
    point. It stands in until a project has a file of rates, and `rate_file` says where to get one.
    """

    settings: dict[str, dict[str, Any]]
    first_year: int
    bill_yields: tuple[float, ...]
    rate_file: str


US = Declaration(
    {
        "market": {
            "calendar": "XNYS",
            "time_zone": "America/New_York",
            "currency": "USD",
            "monthly_expiry": "third friday",
            "exercise": "american",
            "contract_size": 100,
            "margin": "cboe",
            "indices": ["DJX", "NDX", "NDXP", "OEX", "RUT", "RUTW", "SPX", "SPXW", "VIX", "VIXW", "XEO", "XSP"],
            "american_indices": ["OEX"],
        }
    },
    # From the risk-free returns in Kenneth French's data library.
    first_year=1996,
    bill_yields=(
        *(5.0, 5.25, 4.75, 4.5, 5.75, 3.75, 1.5, 1.0, 1.25, 3.0, 4.75, 4.5, 1.5, 0.0, 0.0, 0.0),
        *(0.0, 0.0, 0.0, 0.0, 0.25, 0.75, 1.75, 2.0, 0.5, 0.0, 1.5, 4.75, 5.25, 4.25, 3.5),
    ),
    rate_file="download DGS1MO from FRED",
)

NSE = Declaration(
    {
        "market": {
            "calendar": "XBOM",
            "extra_sessions": True,
            "time_zone": "Asia/Kolkata",
            "currency": "INR",
            "monthly_expiry": "last listed",
            "exercise": "european",
            "contract_size": "listed",
            "strike_tick": 0.05,
            "margin": "scenario",
            "indices": ["NIFTY", "BANKNIFTY", "FINNIFTY", "MIDCPNIFTY", "NIFTYNXT50", "NIFTYIT", "CNXIT", "MINIFTY"],
        },
        # Ten ticks. With no spread to filter on, this keeps out the prices that one tick moves by a tenth.
        "sample": {"min_mid": 0.5},
        "costs": {"option_spread": 0.05},
    },
    # The 91-day Treasury bill, roughly.
    first_year=2001,
    bill_yields=(
        *(7.25, 6.0, 5.0, 4.75, 5.25, 6.25, 7.25, 7.75, 3.75, 5.25, 8.0, 8.25, 8.75),
        *(8.75, 7.75, 6.75, 6.25, 6.5, 5.75, 3.75, 3.5, 5.25, 6.75, 6.75, 5.75, 5.25),
    ),
    rate_file="save the Reserve Bank of India's bill yields in the columns date and rate",
)

MARKETS = {"us": US, "nse": NSE}
DEFAULT_MARKET = "us"
