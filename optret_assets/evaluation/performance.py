"""Statistics of a portfolio's returns over time."""

import numpy as np
import pandas as pd

from optret_assets.evaluation.tables import PORTFOLIO_SCORES

NEWEY_WEST_LAGS = 12
MIN_PERIODS = 2 * NEWEY_WEST_LAGS  # with fewer, a t-statistic or a Sharpe ratio would only mislead


def newey_west_t(returns: "pd.Series[float]") -> float:
    """The t-statistic of the mean, with Bartlett weights and no small-sample correction."""
    from statsmodels.regression.linear_model import OLS

    options = {"maxlags": NEWEY_WEST_LAGS, "use_correction": False}
    return float(OLS(returns.to_numpy(), np.ones(len(returns))).fit(cov_type="HAC", cov_kwds=options).tvalues[0])


def describe(returns: "pd.Series[float]") -> dict[str, float]:
    """The statistics of a series of returns in order of date."""
    returns = returns.dropna()
    can_infer = len(returns) >= MIN_PERIODS and returns.std() > 0
    return {
        "periods": len(returns),
        "mean": returns.mean(),
        "sd": returns.std(),
        "sharpe": returns.mean() / returns.std() if can_infer else np.nan,
        "t": newey_west_t(returns) if can_infer else np.nan,
    }


def score_portfolios(portfolio_returns: pd.DataFrame) -> pd.DataFrame:
    """The rows of `portfolio_scores`."""
    portfolios = portfolio_returns.sort_values("formation_date").groupby(["model", "portfolio"])
    rows = [
        {
            "model": model,
            "portfolio": portfolio,
            "vanished": periods["vanished"].sum(),
            "forecast": periods["forecast"].mean(),
            **describe(periods["ret"]),
        }
        for (model, portfolio), periods in portfolios
    ]
    return pd.DataFrame(rows, columns=PORTFOLIO_SCORES.names)
