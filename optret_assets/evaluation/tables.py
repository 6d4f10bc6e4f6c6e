"""The evaluation's tables."""

from optret_assets.lake.table import FORMATION_DATE, MODEL, Column, Table

PORTFOLIO = Column("portfolio", "varchar", "1 (lowest forecasts) to 10, or H-L for 10 minus 1.")
PERIODS = Column("periods", "integer", "Test periods with a return.")
CONTRACTS = Column("contracts", "bigint", "Number of positions.")
VANISHED = Column("vanished", "bigint", "Positions whose stock's prices stopped with no delisting value.")

PORTFOLIO_RETURNS = Table(
    "portfolio_returns",
    "Deciles of each model's forecasts, weighted by dollar open interest, before costs.",
    ("formation_date", "model", "portfolio"),
    (
        FORMATION_DATE,
        MODEL,
        PORTFOLIO,
        CONTRACTS,
        VANISHED,
        Column("forecast", "double", "The weighted mean forecast."),
        Column("ret", "double", "The weighted mean return; null if no contract has open interest."),
    ),
)

FORECAST_ERRORS = Table(
    "forecast_errors",
    "Each period's sums of squares, which add up to the R2 of any span of periods.",
    ("formation_date", "model"),
    (
        FORMATION_DATE,
        MODEL,
        CONTRACTS,
        Column("squared_returns", "double", "Sum of squared returns."),
        Column("squared_errors", "double", "Sum of squared forecast errors."),
        Column("squared_returns_xs", "double", "The same for returns less the period's mean."),
        Column("squared_errors_xs", "double", "The same for errors less the period's mean."),
    ),
)

FORECAST_SCORES = Table(
    "forecast_scores",
    "Each model's out-of-sample R2, pooled over all test periods, on uncut returns.",
    ("model",),
    (
        MODEL,
        PERIODS,
        CONTRACTS,
        Column("r2_os", "double", "Against a forecast of zero, a decimal."),
        Column("r2_os_xs", "double", "Cross-sectional: each period's mean return and forecast are removed first."),
    ),
)

PORTFOLIO_SCORES = Table(
    "portfolio_scores",
    "Each portfolio's performance over all test periods, per period and before costs.",
    ("model", "portfolio"),
    (
        MODEL,
        PORTFOLIO,
        PERIODS,
        VANISHED,
        Column("forecast", "double", "Mean forecast."),
        Column("mean", "double", "Mean return."),
        Column("sd", "double", "Standard deviation of the return."),
        Column("sharpe", "double", "Mean over standard deviation, not annualized; null under 24 periods."),
        Column("t", "double", "Newey-West t-statistic of the mean, with 12 lags; null under 24 periods."),
    ),
)

EXPERIMENT = Column("experiment", "varchar", "Its name in optret.toml.")

EXPERIMENT_PERIODS = Table(
    "experiment_periods",
    "Each period's errors and H-L return on an experiment's positions, of its own models and of the main ones.",
    ("formation_date", "experiment", "model", "fit"),
    (
        FORMATION_DATE,
        EXPERIMENT,
        Column("fit", "varchar", "Whose forecasts: experiment or main."),
        *FORECAST_ERRORS.columns[1:],
        Column("high_low", "double", "The H-L return, before costs; null under ten positions."),
    ),
)

_COMPARED = (
    *FORECAST_SCORES.columns[-2:],
    Column("high_low", "double", "Mean H-L return per period, before costs."),
    *PORTFOLIO_SCORES.columns[-2:],
)
EXPERIMENT_SCORES = Table(
    "experiment_scores",
    "Each experiment's models beside the main ones, both scored on the experiment's positions and returns.",
    ("experiment", "model"),
    (
        EXPERIMENT,
        MODEL,
        PERIODS,
        CONTRACTS,
        *_COMPARED,
        *(Column(f"main_{column.name}", "double", f"The main model's `{column.name}`.") for column in _COMPARED),
    ),
)
