"""The study's predictors and models, as far as they can be known without loading a library."""

from dataclasses import dataclass
from typing import Literal

NAME, FOLDER = "iv-panel", "studies/iv_panel"
ASSET, DATE, TARGET = "asset_id", "obs_date", "implied_vol_ref"
SHORT, MID, LONG, MARKET = "realized_vol_short", "realized_vol_mid", "realized_vol_long", "market_vol_index"
REALIZED = (SHORT, *(f"{MID}{number}" for number in (1, 2, 3)), *(f"{LONG}{number}" for number in (1, 2, 3, 4)))
REALIZED_DAYS = (20, 40, 60, 75, 90, 120, 180, 200)  # the window of each, in trading days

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

Branch = Literal["tree", "linear", "pca"]
Family = Literal["linear", "mixed", "nonlinear"]


@dataclass(frozen=True)
class Model:
    """`module` has it in its `LEARNERS`. `published` is the original study's validation RMSE, on its own data."""

    description: str
    family: Family
    module: str
    branch: Branch = "linear"
    published: float | None = None


MODELS = {
    "ols": Model("Least squares", "linear", "regressions", published=12.01),
    "ols_interactions": Model("Least squares with interactions", "linear", "regressions", published=11.26),
    "ridge": Model("Ridge regression", "linear", "regressions", published=12.48),
    "lasso": Model("The lasso", "linear", "regressions", published=12.03),
    "enet": Model("The elastic net", "linear", "regressions", published=12.03),
    "pls": Model("Partial least squares", "linear", "regressions", "pca", 12.79),
    "lmm1": Model("A random intercept per asset", "mixed", "mixed", published=8.77),
    "lmm2": Model("lmm1 without three collinear predictors", "mixed", "mixed", published=8.77),
    "lmm3": Model("lmm2 with five products", "mixed", "mixed", published=8.77),
    "lmm4": Model("lmm3 with four squares", "mixed", "mixed", published=8.41),
    "lmm5": Model("Two correlated random slopes as well", "mixed", "mixed", published=8.38),
    "xgb": Model("Boosted trees (XGBoost)", "nonlinear", "trees", "tree", 10.70),
    "gbr": Model("Boosted trees (LightGBM)", "nonlinear", "trees", "tree", 10.61),
    "rf": Model("A random forest (LightGBM)", "nonlinear", "trees", "tree"),
    "mlp": Model("A network of 128 and 64 tanh units", "nonlinear", "network"),
}
FEWEST_ASSETS = 5  # from which a mixed model can learn how assets differ
BASELINES = {
    "last_iv": "No model: the asset's last training value",
    "previous_iv": "No model: the asset's previous value",
}
