"""The tables of SHAP values."""

from optret_assets.evaluation.columns import DECILE, double
from optret_assets.evaluation.declaring import table
from optret_assets.lake.table import Column
from optret_assets.market.columns import CONTRACT_ID, FORMATION_DATE, MODEL

BUCKET = Column("bucket", "varchar", "The position's bucket of maturity and moneyness.")

SHAP_VALUES = table(
    "shap_values",
    "Each model's SHAP values for a seeded sample of each formation date's positions.",
    (FORMATION_DATE, MODEL, CONTRACT_ID),
    (
        DECILE,
        BUCKET,
        double("base_value", "With the sum of `shap`, it makes the forecast."),
        Column("characteristics", "varchar[]", "The model's features."),
        Column("shap", "float[]", "What each adds to the forecast, in the same order."),
    ),
)
SHAP_IMPORTANCE = table(
    "shap_importance",
    "How much each characteristic, and each group of them, moves each model's forecasts.",
    (
        MODEL,
        Column("level", "varchar", "characteristic or group. A group's values are added up before the absolute value."),
        Column("bucket", "varchar", "all, or one bucket."),
        Column("name", "varchar", "Of the characteristic or the group."),
    ),
    (
        double("mean_absolute", "Mean absolute SHAP value, a return."),
        double("share", "The same over the sum for all names."),
        double("low", "The 10% quantile of that share across periods; null for a bucket."),
        double("high", "Its 90% quantile."),
    ),
)
SHAP_DEPENDENCE = table(
    "shap_dependence",
    "The sampled SHAP values of each featured model's ten most important characteristics, and of ivrv and gamma.",
    (MODEL, Column("characteristic", "varchar", "Its name."), FORMATION_DATE, CONTRACT_ID),
    (BUCKET, double("feature", "The characteristic's rank, from -1 to 1."), double("shap", "Its SHAP value.")),
)
SHAP_COMPLEXITY = table(
    "shap_complexity",
    "How far from linear each featured model is within each decile: the mean over the test years, by their rows.",
    (MODEL, DECILE),
    (
        double("rows", "Sampled positions."),
        double("important", "Characteristics with a share above 1%. The other columns average these by importance."),
        double("nonlinearity", "Standard deviation of the smoothed SHAP values round a straight line."),
        double("interaction_sd", "Standard deviation of the SHAP values within 100 bins of the characteristic."),
        double("interaction_iqr", "Their interquartile range within the same bins."),
    ),
)
