"""Statistics over time. Each takes a row per period, in order of date."""

import numpy as np
import pandas as pd

from optret_assets.evaluation.inference import NeweyWest, can_infer, known

Statistics = dict[str, float]


def describe(returns: "pd.Series[float]", test: NeweyWest) -> Statistics:
    """One series of returns."""
    values = known(returns.to_numpy(float, na_value=np.nan))
    running = values.cumsum()
    mean, sd = values.mean() if len(values) else np.nan, values.std(ddof=1) if len(values) > 1 else np.nan
    return {
        "periods": len(values),
        "mean": mean,
        "sd": sd,
        "sharpe": mean / sd if can_infer(values) else np.nan,
        **test.mean(values).named(),
        "drawdown": (np.maximum.accumulate(running).clip(min=0) - running).max() if len(values) else np.nan,
    }


def _late_and_net(periods: pd.DataFrame, test: NeweyWest) -> Statistics:
    return {
        column if name == "mean" else f"{column}_{name}": value
        for column in ("late", "net")
        for name, value in describe(periods[column], test).items()
    }


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole > 0 else np.nan


def performance(periods: pd.DataFrame, test: NeweyWest) -> Statistics:
    """A portfolio, before and after costs."""
    gain, spreads = (periods["ret"] - periods["fee"]).mean(), (periods["option_cost"] + periods["hedge_cost"]).mean()
    return {
        "vanished": periods["vanished"].sum(),
        "forecast": periods["forecast"].mean(),
        **describe(periods["ret"], test),
        **_late_and_net(periods, test),
        "break_even": _ratio(gain, spreads) if gain >= 0 else np.nan,
    }


def accuracy(periods: pd.DataFrame, test: NeweyWest) -> Statistics:
    """Equations 4 to 7 of the paper. The R2 pool all contracts; the tests weigh each period alike."""
    found: Statistics = {"periods": len(periods), "contracts": periods["contracts"].sum()}
    for form in ("", "_xs"):
        returns, errors, forecasts = (periods[f"squared_{name}{form}"] for name in ("returns", "errors", "forecasts"))
        found[f"r2_os{form}"] = 1 - _ratio(errors.sum(), returns.sum())
        for name, gains in ((f"cw{form}", returns - errors), (f"cw_adjusted{form}", returns - errors + forecasts)):
            found |= test.mean(gains / periods["contracts"], one_sided=True).named(name, f"{name}_p")
    return found


def scores(periods: pd.DataFrame, test: NeweyWest) -> Statistics:
    """The forecasts' accuracy beside their H-L portfolio."""
    gross = describe(periods["high_low"], test)
    spread = gross | {"high_low": gross["mean"], "sorted_periods": gross["periods"]}
    return spread | _late_and_net(periods, test) | accuracy(periods, test)
