"""The estimators by name. Their libraries are slow to import, so each loads on first use."""

from optret_assets.config import ModelName
from optret_assets.models.estimator import Estimator

DESCRIPTIONS: dict[ModelName, str] = {"ridge": "Ridge regression", "gbr": "Gradient-boosted trees"}


def estimator(name: ModelName) -> Estimator:
    """The estimator behind a model's name."""
    match name:
        case "ridge":
            from optret_assets.models.ridge import Ridge

            return Ridge()
        case "gbr":
            from optret_assets.models.boosting import Boosting

            return Boosting()
