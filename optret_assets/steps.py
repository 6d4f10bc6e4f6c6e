"""The whole pipeline, in the order in which it is built."""

from optret_assets.characteristics import steps as characteristics
from optret_assets.config import Settings
from optret_assets.evaluation import steps as evaluation
from optret_assets.lake.pipeline import Pipeline
from optret_assets.models import steps as models
from optret_assets.report import steps as report
from optret_assets.sample import steps as sample
from optret_assets.sources import steps as sources


def pipeline(settings: Settings) -> Pipeline:
    """Neighbours that read only their own month of each other share a stage, and so a Dagster run."""
    return Pipeline(
        [
            sources.SCAN,
            sources.DIVIDENDS,
            *sources.DAILY,
            characteristics.OPTION_ACTIVITY,
            sample.FILTER_VERDICTS,
            sample.POSITIONS,
            *characteristics.STEPS,
            sample.OPTION_RETURNS,
            *models.steps(settings.models.names),
            *evaluation.STEPS,
            report.REPORT,
        ]
    )
