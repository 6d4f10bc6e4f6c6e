"""Daily summaries of the quotes."""

from optret_assets.lake.table import DATE, UNDERLYING, Column, Table

OPTION_ACTIVITY = Table(
    "option_activity",
    "Daily totals over each stock's options with 0 < bid < ask, so that look-backs need no old quotes.",
    ("underlying", "date"),
    (
        DATE,
        UNDERLYING,
        Column("volume", "bigint", "Contracts traded."),
        Column("put_volume", "bigint", "Puts traded."),
        Column("premium", "double", "Sum of volume times mid."),
        Column("options_traded", "integer", "Options with any volume."),
        Column("spread", "double", "Ask minus bid over the mid, weighted by volume."),
    ),
)
