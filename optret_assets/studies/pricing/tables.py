"""The study's tables."""

from optret_assets.lake.table import Column, Table
from optret_assets.market.columns import MODEL

POINT = Column("point", "integer", "Number of the grid point.")
ERRORS = (
    Column("points", "integer", "Test points."),
    Column("mae", "double", "Mean absolute error against the noise-free price, in dollars."),
    Column("rmse", "double", "Root mean squared error, likewise."),
    Column("bias", "double", "Mean of the prediction less that price."),
    Column("worst", "double", "Largest absolute error."),
    Column("negative_share", "double", "Share of the predictions that are below zero."),
)

GRID = Table(
    "pricing_grid",
    "The 1,574,496 European calls from which the pricing study learns Black-Scholes.",
    ("point",),
    (
        POINT,
        Column("spot", "double", "Stock price, 40 to 60 dollars."),
        Column("strike", "double", "20 to 90 dollars."),
        Column("rate", "double", "0 to 0.05 a year, continuously compounded."),
        Column("years", "double", "Time to expiry, 3 to 24 months."),
        Column("volatility", "double", "0.1 to 0.8 a year."),
        Column("price", "double", "The Black-Scholes value. No model sees it."),
        Column("observed", "double", "That value plus noise. It may be negative."),
        Column("split", "varchar", "`train`, `test` or `unused`."),
    ),
)
PREDICTIONS = Table(
    "pricing_predictions",
    "Each learner's price for each test point of the grid.",
    ("model", "point"),
    (MODEL, POINT, Column("prediction", "double", "Dollars.")),
)
SCORES = Table("pricing_scores", "Each learner's errors on the test points.", ("model",), (MODEL, *ERRORS))
BY_MONEYNESS = Table(
    "pricing_errors",
    "The same errors by moneyness, in bands of five dollars.",
    ("model", "moneyness"),
    (MODEL, Column("moneyness", "integer", "Spot less strike, to the nearest five dollars."), *ERRORS),
)
