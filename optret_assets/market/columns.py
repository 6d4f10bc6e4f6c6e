"""The columns that many tables share."""

from optret_assets.lake.table import Column

DATE = Column("date", "date", "Trading day.")
FORMATION_DATE = Column("formation_date", "date", "Day at whose close the position is formed.")
UNDERLYING = Column("underlying", "varchar", "Ticker, or OptionMetrics' secid.")
CONTRACT_ID = Column("contract_id", "varchar", "The vendor's id, or else a symbol made from the terms.")
MODEL = Column("model", "varchar", "Name of the model.")
TERMS = (
    UNDERLYING,
    CONTRACT_ID,
    Column("expiry", "date", "Last trading day."),
    Column("is_call", "boolean", "True for a call, false for a put."),
    Column("strike", "double", "Per share."),
)
