"""The study's modes, models and columns in words."""

from functools import partial

from optret_assets.report.formats import Format, count, fine_percent, number

MODES = {"scenario": "Given the future stock price", "forecast": "True forecast"}
MODELS = {
    "network": "Network",
    "bs_realized": "Black-Scholes, realized",
    "bs_implied": "Black-Scholes, implied",
    "bs_less_spread": "Implied less half-spread",
    "last_bid": "Unchanged bid",
}
MONEYNESS = {"deep_out": "Deep out", "out": "Out", "at": "At the money", "in": "In", "deep_in": "Deep in"}
dollars: Format = partial(number, digits=3)
LABELS: dict[str, tuple[str, Format]] = {
    "pairs": ("Pairs", count),
    "Pairs": ("Pairs", count),
    "mae": ("MAE", dollars),
    "relative_mae": ("Of the stock", fine_percent),
    "rmse": ("RMSE", dollars),
    "bias": ("Bias", dollars),
    "correlation": ("Correlation", partial(number, digits=4)),
    "days": ("Days", count),
    "stocks": ("Underlyings", count),
    "contracts": ("Contracts", count),
    "batch": ("Pairs at once", count),
    "microseconds": ("Microseconds a pair", dollars),
    "slowdown": ("Times the fastest", count),
}
