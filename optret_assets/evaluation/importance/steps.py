"""The steps that explain the forecasts."""

from optret_assets.evaluation import figures
from optret_assets.evaluation.declaring import Analysis
from optret_assets.evaluation.importance import summaries, tables
from optret_assets.evaluation.importance.values import shap_values
from optret_assets.lake.partitions import Axis
from optret_assets.lake.step import Input, Step
from optret_assets.models.steps import model_years
from optret_assets.settings.file import Settings
from optret_assets.settings.model_names import featured

IMPORTANCE = Analysis("importance")


def steps(settings: Settings) -> list[Step]:
    """The sample's values in each month, and their summaries."""
    models = [Input(f"model_{name}", (0, 1), model_years) for name in settings.models.names]
    inputs = [*map(Input, ("features", "stock_features", "forecasts", "contract_characteristics")), *models]
    with_features = ("shap_values", "features", "stock_features")
    return [
        IMPORTANCE.step(tables.SHAP_VALUES, Axis.TEST_MONTHS, shap_values, inputs),
        IMPORTANCE.overall(
            tables.SHAP_IMPORTANCE,
            summaries.importance,
            "shap_values",
            "catalogue",
            chart=lambda task, rows: figures.importance(rows, featured(task.settings.models.names), "characteristic"),
        ),
        IMPORTANCE.overall(tables.SHAP_DEPENDENCE, summaries.dependence, *with_features),
        IMPORTANCE.overall(tables.SHAP_COMPLEXITY, summaries.complexities, *with_features),
    ]
