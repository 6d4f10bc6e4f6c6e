"""Daily summaries of the quotes."""

from optret_assets.characteristics.family import BUCKET
from optret_assets.lake.table import Column, Table
from optret_assets.market.columns import DATE, UNDERLYING

OPTION_ACTIVITY = Table(
    "option_activity",
    "Daily measures over each stock's options with 0 < bid < ask or a price, so that look-backs need no old quotes.",
    ("underlying", "date"),
    (
        DATE,
        UNDERLYING,
        Column("volume", "bigint", "Contracts traded."),
        Column("put_volume", "bigint", "Puts traded."),
        Column("short_call_volume", "bigint", "Calls traded that expire in 5 to 35 trading days."),
        Column("short_put_volume", "bigint", "Puts traded that expire in 5 to 35 trading days."),
        Column("share_volume", "bigint", "Contracts traded, times their size."),
        Column("short_share_volume", "bigint", "The same for those that expire in 5 to 35 trading days."),
        Column("options_traded", "integer", "Options with any volume."),
        Column("premium", "double", "Sum of volume times mid, with contracts counted in hundreds of shares."),
        Column("spread", "double", "Ask minus bid over the mid, weighted by volume."),
        Column("open_interest", "bigint", "Contracts open."),
        Column("dollar_open_interest", "double", "Sum of open interest times mid times the contract's size."),
        Column("absolute_impact", "double", "The day's value of ailliq."),
        Column("relative_impact", "double", "The day's value of pilliq."),
        Column("skew", "double", "The day's value of skewiv."),
        Column("parity_gap", "double", "The day's value of pcpv."),
        Column("implied_fee", "double", "The yearly fee for borrowing the stock that the day's calls and puts imply."),
    ),
)

BUCKET_DAYS = Table(
    "bucket_days",
    "Daily series of each stock's ten buckets, over its standard contracts with 0 < bid < ask or a price.",
    ("date", "underlying", "bucket"),
    (
        DATE,
        UNDERLYING,
        BUCKET,
        Column("ret", "double", "Return of the mids, over the previous trading day's members and open interest."),
        Column("mid", "double", "Weighted by open interest, times the stock's split factor so that days compare."),
        Column("iv", "double", "Implied volatility, weighted by open interest."),
        Column("contracts", "integer", "Members on that day."),
        Column("volume", "bigint", "Contracts traded."),
        Column("dollar_volume", "double", "Sum of volume times mid times the contract's size."),
        Column("open_interest", "bigint", "Contracts open."),
    ),
)
