"""The study's tables. Unlike optret's others, they have volatilities in points, as the study's files do."""

from optret_assets.lake.table import Column, Table
from optret_assets.market.columns import MODEL
from optret_assets.settings.studies.iv_models import MODELS
from optret_assets.settings.studies.iv_panel import REALIZED_DAYS
from optret_assets.studies.iv_panel.names import ASSET, DATE, MARKET, REALIZED, TARGET

KEY = (DATE, ASSET)
ROW = (Column(DATE, "date", "Day of the observation."), Column(ASSET, "varchar", "The stock or fund."))
IMPLIED = Column(TARGET, "double", "Implied volatility, in points: 25 for 25%. A row without one is not used.")
OWN = (
    Column("call_volume", "double", "Calls traded."),
    Column("put_volume", "double", "Puts traded."),
    Column("call_oi", "double", "Open interest in calls."),
    Column("put_oi", "double", "Open interest in puts."),
    Column("total_contracts", "double", "Contracts listed."),
    Column("maturity_count", "double", "Expiries listed."),
    Column("strike_dispersion", "double", "Highest strike less the lowest, in dollars."),
    *(
        Column(name, "double", f"Realized volatility, in points; by default over {days} trading days.")
        for name, days in zip(REALIZED, REALIZED_DAYS, strict=True)
    ),
)
VIX = Column(MARKET, "double", "The VIX, in points.")
ESTIMATE = Column("estimate", "double", "Implied volatility, in points.")
PREDICTOR = Column("predictor", "varchar", "One of the 19.")
TERM = Column("term", "varchar", "A predictor, a product of them, a principal component or the intercept.")
RMSE = Column("rmse", "double", "Root mean squared error, in points.")

DAYS = Table("iv_panel_days", "The panel that the project's quotes give.", KEY, (*ROW, IMPLIED, *OWN, VIX))
PANEL = Table("iv_panel", "The study's panel: from files, quotes or a simulation.", KEY, (*ROW, IMPLIED, *OWN, VIX))
UNLABELLED = Table("iv_panel_unlabelled", "The rows to predict for, as in `iv_panel`.", KEY, (*ROW, *OWN, VIX))

DATES = Table(
    "iv_panel_dates",
    "The split of the panel's dates.",
    (DATE,),
    (
        ROW[0],
        Column("labelled_rows", "bigint", "Rows with an implied volatility."),
        Column("is_training", "boolean", "False for a validation date."),
    ),
)

PREPARATION = Table(
    "iv_panel_preparation",
    "What the three preparations learned from the training rows.",
    ("predictor",),
    (
        PREDICTOR,
        Column("status", "varchar", "used; or left out, as missing or constant."),
        Column("present", "double", "Share of the training rows that have a value."),
        Column("present_later", "double", "The same of the validation rows. No model reads it."),
        Column("median", "double", "Stands in for a missing value."),
        Column("in_trees", "boolean", "Whether the tree branch keeps it."),
        Column("floor", "double", "In the linear branch, lower values are raised to this."),
        Column("cap", "double", "And higher ones are lowered to this."),
        Column("transform", "varchar", "Then comes log1p, log, yeo-johnson or none."),
        Column("power", "double", "Yeo and Johnson's lambda."),
        Column("mean", "double", "Of the transformed values."),
        Column("sd", "double", "Their standard deviation."),
        Column("loadings", "double[]", "Its weight in each principal component that is kept."),
    ),
)


def model_table(name: str) -> Table:
    """A model's trials, and its fit."""
    return Table(
        f"iv_panel_model_{name}",
        f"{MODELS[name].description}: the settings that were tried, and the best one's fit on the training rows.",
        ("rank",),
        (
            Column("rank", "integer", "1 for the best setting, or for the only one."),
            Column("parameters", "varchar", "The setting, as JSON."),
            Column("fold_rmse", "double", "Root of the folds' mean squared error, in points."),
            Column("training_rmse", "double", "Of the fit, on up to 100,000 of its own rows, in points."),
            Column("lowest", "double", "The least estimate that it may give, in points."),
            Column("highest", "double", "The greatest."),
            Column("fitted", "blob", "The fit, as JSON or in its library's own format."),
        ),
    )


ESTIMATES = Table(
    "iv_panel_estimates",
    "Each model's and baseline's estimate for each validation row.",
    ("model", *KEY),
    (MODEL, *ROW, ESTIMATE),
)

SCORES = Table(
    "iv_panel_scores",
    "Errors over all validation rows.",
    ("model",),
    (
        MODEL,
        Column("validation_rows", "bigint", "Rows scored."),
        RMSE,
        Column("mae", "double", "Mean absolute error, in points."),
        Column("bias", "double", "Mean of the estimate less the truth, in points."),
        Column("r2", "double", "Share of the validation rows' variance that is explained."),
        Column("new_asset_rows", "bigint", "Rows of assets that have no training row."),
        Column("new_asset_rmse", "double", "The error on those, in points."),
    ),
)

DAILY_SCORES = Table("iv_panel_daily_scores", "Errors on each validation date.", ("model", DATE), (MODEL, ROW[0], RMSE))

COEFFICIENTS = Table(
    "iv_panel_coefficients",
    "The fixed effects of the linear and mixed models.",
    ("model", "place"),
    (
        MODEL,
        Column("place", "integer", "Order within the model."),
        TERM,
        Column("coefficient", "double", "Effect on the logarithm, with predictors standardized; null if left out."),
    ),
)

VARIANCES = Table(
    "iv_panel_variances",
    "How the mixed models' random effects vary across assets.",
    ("model", "place"),
    (
        MODEL,
        Column("place", "integer", "Order within the model."),
        Column("term", "varchar", "A random term, or the residual."),
        Column("sd", "double", "Standard deviation, in logarithms."),
        Column("correlations", "double[]", "With each of the model's random terms, in their order."),
    ),
)

SHAP = Table(
    "iv_panel_shap",
    "SHAP values of the nonlinear models, on a sample of the validation rows.",
    ("model", *KEY, "predictor"),
    (
        MODEL,
        *ROW,
        PREDICTOR,
        Column("value", "double", "The predictor's, before any transform."),
        Column("shap", "double", "What it adds to the logarithm of the estimate."),
        Column("base_value", "double", "To which the row's SHAP values are added."),
    ),
)

PREDICTIONS = Table(
    "iv_panel_predictions",
    "Estimates for the unlabelled rows, by models refitted on all labelled ones, and each asset's last known value.",
    ("model", *KEY),
    (MODEL, *ROW, ESTIMATE),
)
