"""The catalogue's entries for the ten buckets of a stock's options. The table `bucket_days` holds their series."""

from optret_assets.characteristics.entry import Characteristic, Need

# A contract's bucket follows from its standardized moneyness, so every entry needs these.
BUCKETS: tuple[Need, ...] = ("quotes", "stock prices", "surface")


def _entry(name: str, group: str, definition: str, *also: Need, months: int = 1, ours: bool = True) -> Characteristic:
    return Characteristic(name, "bucket", group, (*BUCKETS, *also), definition, months=months, reconstructed=ours)


BUCKET = (
    _entry(
        "illiq",
        "Illiquidity",
        "Minus the covariance of consecutive daily log changes in the bucket's mid, which is weighted by open "
        "interest. Needs 10 pairs of changes, with all three of their days in the month.",
        ours=False,
    ),
    _entry(
        "roll",
        "Illiquidity",
        "Twice the root of minus the covariance of the bucket's returns (see hvol) on consecutive days of the month, "
        "or 0 if that covariance is not negative. Needs 10 pairs.",
    ),
    _entry("pzeros", "Illiquidity", "Share of the month's daily bucket returns (see hvol) within 1e-10 of zero."),
    _entry(
        "pfht",
        "Illiquidity",
        "Twice hvol times the standard normal quantile at (1 + pzeros) / 2. Null if every return is zero.",
    ),
    _entry(
        "amihud",
        "Illiquidity",
        "The bucket's absolute daily return (see hvol) over its dollar volume, averaged over the month's days with "
        "any volume.",
        "option volume",
    ),
    _entry(
        "piroll",
        "Illiquidity",
        "roll, over the bucket's mean daily dollar volume in the month.",
        "option volume",
        ours=False,
    ),
    _entry(
        "pifht",
        "Illiquidity",
        "pfht, over the bucket's mean daily dollar volume in the month.",
        "option volume",
        ours=False,
    ),
    _entry(
        "stdamihud",
        "Illiquidity",
        "Standard deviation of the daily ratios that amihud averages. Needs 10 days.",
        "option volume",
        ours=False,
    ),
    _entry(
        "gammaps",
        "Illiquidity",
        "Regress the bucket's daily excess return on a constant, the previous day's return, and the previous day's "
        "dollar volume signed as its excess return: minus the last slope. Needs 10 pairs of days in the month.",
        "rates",
        "option volume",
    ),
    _entry(
        "hvol",
        "Risk",
        "Standard deviation of the bucket's daily return in the month. That return averages the split-adjusted "
        "returns of the mids over the previous trading day's members, weighted by their open interest on that day. "
        "Needs 10 days.",
        ours=False,
    ),
    _entry(
        "hskew",
        "Risk",
        "Bias-corrected skewness of the bucket's daily return (see hvol) in the month. Needs 10 days.",
        ours=False,
    ),
    _entry(
        "hkurt",
        "Risk",
        "Bias-corrected excess kurtosis of the bucket's daily return (see hvol) in the month. Needs 10 days.",
        ours=False,
    ),
    _entry(
        "ocgo",
        "Past Prices",
        "Disposition effect: a reference price over the bucket's mid two trading days before formation, minus 1. The "
        "reference starts at 0, and on each day from 21 to 2 trading days before formation moves toward the mid by "
        "the share volume / open interest, at most 1.",
        "option volume",
        "open interest",
        months=2,
    ),
    _entry(
        "oistock",
        "Informed Trading",
        "The bucket's open interest at formation, over the stock's mean daily share volume in the month.",
        "stock volume",
        "open interest",
    ),
    _entry("bucket_vol", "Illiquidity", "Contracts traded in the bucket in the month.", "option volume"),
    _entry(
        "bucket_dvol",
        "Illiquidity",
        "The value traded in the bucket in the month: volume times mid times the contract's size.",
        "option volume",
    ),
    _entry(
        "bucket_vol_share",
        "Illiquidity",
        "bucket_vol, over its sum for the stock's ten buckets.",
        "option volume",
        ours=False,
    ),
    _entry(
        "turnover",
        "Illiquidity",
        "The bucket's daily volume over its open interest, averaged over the month.",
        "option volume",
        "open interest",
    ),
    _entry(
        "iv_rank",
        "Past Prices",
        "Share of the last 252 trading days on which the bucket's implied volatility, weighted by open interest, was "
        "at most that at formation. Days without a value do not count; needs 60 with one.",
        months=3,
    ),
)
