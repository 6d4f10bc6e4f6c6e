"""The study's predictors and baselines."""

from typing import Literal

NAME, FOLDER = "iv-panel", "studies/iv_panel"
ASSET, DATE, TARGET = "asset_id", "obs_date", "implied_vol_ref"
SHORT, MID, LONG, MARKET = "realized_vol_short", "realized_vol_mid", "realized_vol_long", "market_vol_index"
REALIZED = (SHORT, *(f"{MID}{number}" for number in (1, 2, 3)), *(f"{LONG}{number}" for number in (1, 2, 3, 4)))

Transform = Literal["log1p", "log", "yeo-johnson", "none"]
# Of predictors that repeat each other, a regression keeps the earlier.
PREDICTORS: dict[str, Transform] = {
    SHORT: "log1p",
    MID: "log1p",
    LONG: "log1p",
    MARKET: "none",
    "call_volume": "log1p",
    "put_volume": "log1p",
    "call_oi": "log1p",
    "put_oi": "log1p",
    "total_contracts": "log",
    "maturity_count": "none",
    "strike_dispersion": "log",
    "pulse_ratio": "log1p",
    "stress_spread": "yeo-johnson",
    "put_call_ratio_volume": "log1p",
    "put_call_ratio_oi": "log1p",
    "liquidity_ratio": "log1p",
    "option_dispersion": "log",
    "put_low_strike": "log",
    "put_proportion": "none",
}

FEWEST_ASSETS = 5  # from which a mixed model can learn how assets differ
BASELINES = {
    "last_iv": "No model: the asset's last training value",
    "previous_iv": "No model: the asset's previous value",
}
