"""The models' tables."""

from optret_assets.config import ModelName
from optret_assets.lake.table import CONTRACT_ID, FORMATION_DATE, MODEL, Column, Table
from optret_assets.models.registry import DESCRIPTIONS

FORECASTS = Table(
    "forecasts",
    "Each model's forecast of each position's return, the newest period's included.",
    ("formation_date", "model", "contract_id"),
    (FORMATION_DATE, CONTRACT_ID, MODEL, Column("forecast", "double", "Expected return over the period, a decimal.")),
)


def model_table(name: ModelName) -> Table:
    """A model's trials, for each year that it forecasts."""
    return Table(
        f"model_{name}",
        f"{DESCRIPTIONS[name]} for one test year: every trial of the search, with the fits of the best.",
        ("year", "rank"),
        (
            Column("year", "integer", "The year whose returns it forecasts."),
            Column("rank", "integer", "1 has the lowest validation error."),
            Column("validation_mse", "double", "Mean squared error on the validation periods."),
            Column("parameters", "varchar", "The trial's settings, as JSON."),
            Column("seed", "integer", "Seed of the search."),
            Column("first_train_date", "date", "First formation date of training."),
            Column("first_validation_date", "date", "First formation date of validation."),
            Column("last_validation_date", "date", "Last formation date that the model saw."),
            Column("features", "varchar[]", "Those that vary in training, in the order in which the fit takes them."),
            Column("fitted", "blob", "The fit in its library's own format; null unless the forecast uses it."),
        ),
    )


def panel_table(features: Table) -> Table:
    """The contract rows of the panel."""
    return Table(
        "panel",
        "The contract rows that models learn from, in the year in which their holding periods ended.",
        features.key,
        (*features.columns, Column("target", "double", "The return, cut at its period's 0.1% and 99.9% quantiles.")),
    )


def stock_panel_table(stock_features: Table) -> Table:
    """The stock rows of the panel."""
    description = "The stock rows that belong to the panel's contract rows."
    return Table("stock_panel", description, stock_features.key, stock_features.columns)
