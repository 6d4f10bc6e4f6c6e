"""The steps that explain the forecasts."""

from optret_assets.config import Settings
from optret_assets.evaluation import figures
from optret_assets.evaluation.declaring import CODE, Analysis, model_names
from optret_assets.evaluation.importance import summaries, tables
from optret_assets.evaluation.importance.values import shap_values
from optret_assets.lake.step import Input, Step
from optret_assets.models.names import featured
from optret_assets.models.steps import model_years

IMPORTANCE = Analysis("importance", (*CODE, "evaluation/importance", "models/network"))


def _sampling(settings: Settings) -> dict[str, object]:
    models = settings.models
    return {"shap_rows": settings.evidence.shap_rows, "seed": models.seed, "effort": models.effort}


def steps(settings: Settings) -> list[Step]:
    """The sample's values in each month, and their summaries."""
    models = [Input(f"model_{name}", (0, 1), model_years) for name in settings.models.names]
    inputs = [*map(Input, ("features", "stock_features", "forecasts", "contract_characteristics")), *models]
    with_features = ("shap_values", "features", "stock_features")
    return [
        IMPORTANCE.at_formation(tables.SHAP_VALUES, shap_values, *inputs, settings=_sampling),
        IMPORTANCE.overall(
            tables.SHAP_IMPORTANCE,
            summaries.importance,
            "shap_values",
            "catalogue",
            chart=lambda task, rows: figures.importance(rows, featured(settings.models.names), "characteristic"),
        ),
        IMPORTANCE.overall(tables.SHAP_DEPENDENCE, summaries.dependence, *with_features, settings=model_names),
        IMPORTANCE.overall(tables.SHAP_COMPLEXITY, summaries.complexities, *with_features, settings=model_names),
    ]
