"""The study's tables."""

from optret_assets.lake.table import Column, Table
from optret_assets.market.columns import DATE, MODEL
from optret_assets.studies.vix.design import TENORS
from optret_assets.studies.vix.learners import TITLES

TENOR = Column("tenor", "integer", "1 to 6: that many times 21 trading days ahead.")
FEATURE_SET = Column("feature_set", "varchar", "`simple`, `term_structure` or `derivations`.")
SIGNAL = (
    Column("model", "varchar", "A model, or a baseline: `roll` or `tenor`."),
    Column("feature_set", "varchar", "The model's; `none` for a baseline."),
)
DELAY = Column("delay", "integer", "Trading days from the signal to the trade: 0 or 1.")
ROLL = Column("roll", "double", "-252 times the slope between the contracts per calendar day, over the last price.")
STRATEGIES = {"long_short": "the long-short portfolio", "cmvo": "C-MVO"}


def _each_strategy(**descriptions: str) -> tuple[Column, ...]:
    return tuple(
        Column(f"{strategy}_{name}", "double", description.format(title))
        for strategy, title in STRATEGIES.items()
        for name, description in descriptions.items()
    )


SETTLEMENTS = Table(
    "vix_settlements",
    "Daily settlements of the monthly VIX futures. It is empty if only ready-made features are given.",
    ("date", "expiry"),
    (DATE, Column("expiry", "date", "Day of final settlement."), Column("settle", "double", "VIX points.")),
)
CURVE = Table(
    "vix_curve",
    "Constant-maturity futures, from the two contracts around each target date.",
    ("date", "tenor"),
    (
        DATE,
        TENOR,
        Column("left_expiry", "date", "Of the nearer contract."),
        Column("right_expiry", "date", "Of the farther one."),
        Column("weight", "double", "Of the nearer one. It is above 1 where the price is extrapolated."),
        Column("price", "double", "VIX points."),
        ROLL,
    ),
)
FEATURES = Table(
    "vix_features",
    "The term-structure features and the returns, on every trading day. A day has all the features or none.",
    ("date", "tenor"),
    (
        DATE,
        TENOR,
        Column("is_test", "boolean", "Whether the day lies in the test period."),
        *(Column(f"ln_{name.lower()}", "double", f"Log of the close of {name}.") for name in ("VIX", "SPY", "TLT")),
        Column("ln_v", "double", "Log of the constant-maturity price."),
        ROLL,
        Column("mu", "double", "`ln_v` less that of the tenor before, or less `ln_vix`."),
        *(Column(f"delta_roll{j}", "double", f"Roll of tenor {j} less that of {j + 1}.") for j in range(1, TENORS)),
        Column("ret", "double", "Return from the previous close to this one: the label of the day before."),
    ),
    dated_by=("date",),
)
FORECASTS = Table(
    "vix_forecasts",
    "Forecasts and weights on each test day that has features, the newest included.",
    ("date", "model", "feature_set", "tenor"),
    (
        DATE,
        *SIGNAL,
        TENOR,
        Column("forecast", "double", "Expected return to the next close. Without one, the weights are zero."),
        *_each_strategy(weight="Weight in {}."),
    ),
)
RETURNS = Table(
    "vix_returns",
    "What each day's forecasts and weights went on to earn, before costs.",
    ("model", "feature_set", "delay", "date"),
    (
        *SIGNAL,
        DELAY,
        Column("date", "date", "Day of the signal."),
        Column("ic", "double", "Correlation of forecasts and returns across the six tenors."),
        Column("rank_ic", "double", "The same of their ranks."),
        *_each_strategy(ret="One day's return of {}.", turnover="Sum of the absolute changes in the weights of {}."),
    ),
)
FIGURES = (
    Column("days", "integer", "Days in the means of returns."),
    Column("ic_days", "integer", "Days in the means of correlations. Six equal forecasts, or returns, have none."),
    Column("ic", "double", "Mean daily correlation of forecasts and returns across the six tenors."),
    Column("icir", "double", "That mean over the standard deviation, not annualised."),
    Column("rank_ic", "double", "Mean daily rank correlation."),
    Column("rank_icir", "double", "That mean over the standard deviation."),
    *_each_strategy(
        **{"return": "Mean return of {}, times 252; times 238 in a replication."},
        ir="Information ratio of {}: mean over standard deviation, for the same year.",
        turnover="Mean daily turnover of {}.",
        break_even_bp="The cost per unit traded at which {} earns nothing, in basis points; null if it loses anyway.",
    ),
)
VARIANTS = Table(
    "vix_variants",
    "The scores of each model and baseline, at each cost, with and without a day's delay.",
    ("model", "feature_set", "delay", "cost_bp"),
    (*SIGNAL, DELAY, Column("cost_bp", "integer", "Basis points charged on each unit traded."), *FIGURES),
)
SCORES = Table(
    "vix_scores",
    "The scores of each model as the paper gives them: without costs or delay.",
    ("model", "feature_set"),
    (MODEL, FEATURE_SET, *FIGURES),
)
IMPORTANCE = Table(
    "vix_importance",
    "SHAP values of the newest linear and tree fits, over the newest 126 days.",
    ("model", "feature_set", "feature"),
    (
        MODEL,
        FEATURE_SET,
        Column("feature", "varchar", "Name of the feature."),
        Column("shap", "double", "Mean absolute value, in daily return."),
        Column("shap_across_tenors", "double", "The same less each day's mean: the part that orders the tenors."),
    ),
)
FIT = (
    FEATURE_SET,
    Column("date", "date", "First day that it forecasts."),
    Column("last_train_date", "date", "Last day of training."),
    Column("last_validation_date", "date", "Last day of validation."),
    Column("train_rows", "integer", "Days times tenors."),
    Column("validation_mse", "double", "Mean squared error on the validation days."),
    Column("parameters", "varchar", "Its trees, or its epochs and seed, in JSON."),
    Column("features", "varchar[]", "In the order in which the fit takes them."),
    Column("fitted", "blob", "The fit in its library's own format."),
)


def fits(model: str) -> Table:
    """One model's fits."""
    description = f"{TITLES[model]}: the walk-forward's fits that are first used in one year."
    return Table(f"vix_model_{model}", description, ("feature_set", "date"), FIT)
