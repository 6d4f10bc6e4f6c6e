"""The study's tables."""

from optret_assets.lake.table import Column, Table
from optret_assets.market.columns import TERMS
from optret_assets.settings.studies.premiums import Mode

PAIR = Column("pair", "integer", "Number of the pair.")
HORIZON = Column("horizon", "integer", "Trading days from the first day to the second.")
MODE = Column("mode", "varchar", "`scenario` is given the future stock price, and `forecast` is not.")
MODEL = Column("model", "varchar", "`network`, `bs_realized`, `bs_implied`, `bs_less_spread` or `last_bid`.")
ERRORS = (
    Column("pairs", "integer", "Test pairs."),
    Column("mae", "double", "Mean absolute error, in dollars per share."),
    Column("relative_mae", "double", "Mean of the absolute error over the first day's stock price."),
    Column("rmse", "double", "Root mean squared error, in dollars."),
    Column("bias", "double", "Mean of the prediction less the bid, in dollars."),
    Column("correlation", "double", "Of the prediction with the bid."),
)

PAIRS = Table(
    "premiums_pairs",
    "The premiums study's sample: a contract on two days. All but the `future_` columns are known on the first.",
    ("pair",),
    (
        PAIR,
        Column("split", "varchar", "`train`, `validation` or `test`."),
        Column("date", "date", "The first day."),
        HORIZON,
        *TERMS,
        Column("years_ahead", "double", "Calendar days between the two days, over 365."),
        Column("years_left", "double", "Likewise, from the second day to expiry."),
        Column("spot", "double", "Stock price, in dollars."),
        Column("bid", "double", "Dollars per share."),
        Column("ask", "double", "Dollars per share."),
        Column("iv", "double", "The volatility at which Black-Scholes gives the mid, kept within 0.0001 and 20."),
        Column("volume", "bigint", "Contracts traded."),
        Column("open_interest", "bigint", "Contracts open."),
        *(Column(f"rv_{n}", "double", f"Realized volatility over up to {n} trading days.") for n in (21, 42, 63)),
        Column("vix", "double", "VIX over 100, if the project has it."),
        Column("rate", "double", "The overnight rate."),
        Column("rate_3m", "double", "The zero rate for 91 days."),
        Column("rate_1y", "double", "The zero rate for 365 days."),
        Column("future_date", "date", "The second day."),
        Column("future_spot", "double", "Stock price on the second day."),
        Column("future_bid", "double", "Bid on the second day: the target."),
    ),
)


def network(mode: Mode) -> Table:
    """One for each mode."""
    return Table(
        f"premiums_network_{mode}",
        f"The network of the mode `{mode}`, epoch by epoch.",
        ("epoch",),
        (
            Column("epoch", "integer", "From 1."),
            Column("train_mae", "double", "Mean loss during the epoch, with dropout, in dollars."),
            Column("validation_mae", "double", "Mean absolute error on the validation pairs after it."),
            Column("inputs", "varchar[]", "Names of the network's inputs, in order."),
            Column("weights", "blob", "Weights and scalers as safetensors, for the best epoch only."),
        ),
    )


PREDICTIONS = Table(
    "premiums_predictions",
    "Each model's future bid for each test pair.",
    ("mode", "model", "pair"),
    (MODE, MODEL, PAIR, Column("prediction", "double", "Dollars per share.")),
)
BY_GROUP = Table(
    "premiums_errors",
    "Errors on the test pairs by moneyness and horizon. A NULL in either stands for all.",
    ("mode", "model", "moneyness", "horizon"),
    (
        MODE,
        MODEL,
        Column("moneyness", "varchar", "On the first day: `deep_out`, `out`, `at`, `in` or `deep_in`."),
        HORIZON,
        *ERRORS,
    ),
)
SCORES = Table("premiums_scores", "Errors over all test pairs.", ("mode", "model"), (MODE, MODEL, *ERRORS))
SPEED = Table(
    "premiums_speed",
    "How fast each model prices. It is measured, and so differs a little from one build to the next.",
    ("model", "batch"),
    (
        Column("model", "varchar", "`network`, `bs_realized` or `bs_implied`."),
        Column("batch", "integer", "Pairs priced at once."),
        Column("seconds", "double", "Processor time for each pair, on one thread."),
    ),
)
