"""Statistics over time. Each takes a row per period, in order of date."""

import numpy as np
import pandas as pd

NEWEY_WEST_LAGS = 12
MIN_PERIODS = 2 * NEWEY_WEST_LAGS  # with fewer, a t-statistic or a Sharpe ratio would only mislead
SAFE_PERIODS = 10 * NEWEY_WEST_LAGS  # with fewer, so many lags make the standard errors too small

Statistics = dict[str, float]


def _can_infer(values: "pd.Series[float]") -> bool:
    return len(values) >= MIN_PERIODS and values.nunique() > 1


def newey_west_t(values: "pd.Series[float]") -> float:
    """The t-statistic of the mean, with Bartlett weights and no small-sample correction."""
    values = values.dropna()
    if not _can_infer(values):
        return np.nan
    from statsmodels.stats.sandwich_covariance import S_hac_simple

    [[variance_of_sum]] = S_hac_simple((values - values.mean()).to_numpy(), NEWEY_WEST_LAGS)
    return float(values.sum() / np.sqrt(variance_of_sum))


def regression(returns: "pd.Series[float]", factors: pd.DataFrame) -> Statistics:
    """The intercept of the returns on the factors, its Newey-West t-statistic, and the R2."""
    from statsmodels.regression.linear_model import OLS

    options = {"maxlags": NEWEY_WEST_LAGS, "use_correction": False}
    fit = OLS(returns.to_numpy(), np.column_stack([np.ones(len(factors)), factors])).fit("pinv", "HAC", options)
    return {"alpha": fit.params[0], "t": fit.tvalues[0], "r2": fit.rsquared}


def describe(returns: "pd.Series[float]") -> Statistics:
    """One series of returns."""
    returns = returns.dropna()
    running = returns.cumsum()
    return {
        "periods": len(returns),
        "mean": returns.mean(),
        "sd": returns.std(),
        "sharpe": returns.mean() / returns.std() if _can_infer(returns) else np.nan,
        "t": newey_west_t(returns),
        "drawdown": (running.cummax().clip(lower=0) - running).max(),
    }


def _late_and_net(periods: pd.DataFrame) -> Statistics:
    return {
        column if name == "mean" else f"{column}_{name}": value
        for column in ("late", "net")
        for name, value in describe(periods[column]).items()
    }


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole > 0 else np.nan


def performance(periods: pd.DataFrame) -> Statistics:
    """A portfolio, before and after costs."""
    gain, spreads = (periods["ret"] - periods["fee"]).mean(), (periods["option_cost"] + periods["hedge_cost"]).mean()
    return {
        "vanished": periods["vanished"].sum(),
        "forecast": periods["forecast"].mean(),
        **describe(periods["ret"]),
        **_late_and_net(periods),
        "break_even": _ratio(gain, spreads) if gain >= 0 else np.nan,
    }


def accuracy(periods: pd.DataFrame) -> Statistics:
    """Equations 4 to 7 of the paper. The R2 pool all contracts; the tests weigh each period alike."""
    found: Statistics = {"periods": len(periods), "contracts": periods["contracts"].sum()}
    for form in ("", "_xs"):
        returns, errors, forecasts = (periods[f"squared_{name}{form}"] for name in ("returns", "errors", "forecasts"))
        found[f"r2_os{form}"] = 1 - _ratio(errors.sum(), returns.sum())
        found[f"cw{form}"] = newey_west_t((returns - errors) / periods["contracts"])
        found[f"cw_adjusted{form}"] = newey_west_t((returns - errors + forecasts) / periods["contracts"])
    return found


def scores(periods: pd.DataFrame) -> Statistics:
    """The forecasts' accuracy beside their H-L portfolio."""
    gross = describe(periods["high_low"])
    spread = gross | {"high_low": gross["mean"], "sorted_periods": gross["periods"]}
    return spread | _late_and_net(periods) | accuracy(periods)
