"""The groups of columns that the analyses' tables share."""

from optret_assets.lake.table import Column


def double(name: str, description: str) -> Column:
    """Most columns of the evidence are."""
    return Column(name, "double", description)


def p_value(name: str, statistic: str, sides: str = "two-sided") -> Column:
    """The column that follows a test statistic."""
    return double(name, f"The {sides} p-value of `{statistic}`.")


PORTFOLIO = Column("portfolio", "varchar", "1 (lowest forecasts) to 10, or H-L for 10 minus 1.")
DECILE = Column("decile", "integer", "1 (lowest forecasts) to 10.")
PERIODS = Column("periods", "integer", "Test periods with a return.")
CONTRACTS = Column("contracts", "bigint", "Number of positions.")
VANISHED = Column("vanished", "bigint", "Positions whose stock's prices stopped with no delisting value.")
OTHER = Column("other", "varchar", "The model that it is compared with.")

# The columns of sql/evaluation/portfolios.sql, and what `statistics.performance` makes of them.
RETURNS = (
    CONTRACTS,
    VANISHED,
    double("forecast", "The weighted mean forecast."),
    double("ret", "The weighted mean return, before costs; null if no contract has open interest."),
    double("late", "The same when the positions are entered a day later."),
    double("option_cost", "What the options' full quoted spreads would take from it."),
    double("hedge_cost", "The same for the stocks' spreads."),
    double("fee", "The fee for borrowing the stocks that the hedges sell."),
    double("net", "The return after the fee and the share of both spreads that is paid."),
)
SHARPE = double("sharpe", "Mean over standard deviation, not annualized; null under 24 periods.")
T = double("t", "Newey-West t-statistic of the mean; null under 24 periods.")
P = p_value("p", "t")
CHECKED = (
    double("late", "Mean return when the positions are entered a day later, before costs."),
    double("late_t", "Its t-statistic."),
    p_value("late_p", "late_t"),
    double("net", "Mean return after costs."),
    double("net_sharpe", "The Sharpe ratio after costs."),
    double("net_t", "The t-statistic after costs."),
    p_value("net_p", "net_t"),
)
PERFORMANCE = (
    PERIODS,
    VANISHED,
    double("forecast", "Mean forecast."),
    double("mean", "Mean return per period, before costs."),
    double("sd", "Its standard deviation."),
    SHARPE,
    T,
    P,
    double("drawdown", "The largest fall of the running sum of returns from an earlier peak."),
    *CHECKED,
    double("net_drawdown", "The drawdown after costs."),
    double("break_even", "The share of the quoted spreads at which the mean net return is zero; null if it never is."),
)

# The columns of sql/evaluation/errors.sql, and what `statistics.accuracy` makes of them.
ERRORS = (
    CONTRACTS,
    double("squared_returns", "Sum of squared returns."),
    double("squared_errors", "Sum of squared forecast errors."),
    double("squared_forecasts", "Sum of squared forecasts."),
    double("squared_returns_xs", "The same for returns less the period's mean."),
    double("squared_errors_xs", "The same for errors less the period's mean."),
    double("squared_forecasts_xs", "The same for forecasts less the period's mean."),
)
ACCURACY = (
    PERIODS,
    CONTRACTS,
    double("r2_os", "Out-of-sample R2 against a forecast of zero, a decimal."),
    double("r2_os_xs", "Cross-sectional: each period's mean return and forecast are removed first."),
    double("cw", "The paper's Clark-West statistic against a forecast of zero; null under 24 periods."),
    double("cw_xs", "Its cross-sectional form."),
    double("cw_adjusted", "Clark and West's own form, which adds the squared forecast."),
    double("cw_adjusted_xs", "Its cross-sectional form."),
    *(p_value(f"{name}_p", name, "one-sided") for name in ("cw", "cw_xs", "cw_adjusted", "cw_adjusted_xs")),
)

# Errors beside the H-L return, and what `statistics.scores` makes of them.
RESULTS = (
    *ERRORS,
    double("high_low", "The H-L return, before costs; null if the positions cannot be sorted."),
    double("late", "The same when the positions are entered a day later."),
    double("net", "The H-L return after costs."),
)
SCORES = (
    *ACCURACY,
    Column("sorted_periods", "integer", "Those of the periods that have an H-L return."),
    double("high_low", "Mean H-L return per period, before costs."),
    SHARPE,
    T,
    P,
    *CHECKED,
)

# docs/tables.md describes each of these once.
GROUPS = {"returns": RETURNS, "performance": PERFORMANCE, "results": RESULTS, "scores": SCORES}
