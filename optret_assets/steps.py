"""The whole pipeline, in the order in which it is built."""

from optret_assets.characteristics import coverage
from optret_assets.characteristics import steps as characteristics
from optret_assets.characteristics.accounts import steps as from_accounts
from optret_assets.characteristics.catalogue import BUILT_IN, Catalogue
from optret_assets.characteristics.custom.steps import custom_families
from optret_assets.characteristics.options import steps as from_options
from optret_assets.characteristics.stocks import steps as from_stocks
from optret_assets.evaluation import factors, ipca
from optret_assets.evaluation import steps as evaluation
from optret_assets.lake.pipeline import Pipeline
from optret_assets.models import steps as models
from optret_assets.models.variant import Variant
from optret_assets.project import Project
from optret_assets.report import steps as report
from optret_assets.sample import steps as sample
from optret_assets.sources import steps as sources


def pipeline(project: Project) -> Pipeline:
    """Neighbours that read only their own month of each other share a stage, and so a Dagster run."""
    settings = project.settings
    prepared = [
        *sources.WHOLE,
        *from_accounts.SUMMARIES,
        *sources.daily(settings.sources),
        *sources.OPTIONS,
        sources.stock_history(settings.sources),
        sample.FILTER_VERDICTS,
        sample.POSITIONS,
        *from_options.SUMMARIES,
        *from_stocks.SUMMARIES,
        sample.OPTION_RETURNS,
    ]
    catalogue = Catalogue([*BUILT_IN.families, *custom_families(project, {step.name: step for step in prepared})])
    features, stock_features = characteristics.features(catalogue)
    evidence = evaluation.steps(settings)
    return Pipeline(
        [
            sources.SCAN,
            coverage.catalogue_step(catalogue),
            *prepared,
            *(family.step for family in catalogue.families),
            characteristics.joined(catalogue),
            coverage.coverage_step(catalogue),
            features,
            stock_features,
            factors.BY_PERIOD,
            *models.fitting_steps(settings, catalogue, features.table, stock_features.table),
            ipca.FIT,
            *map(models.forecasts_step, Variant.each(settings)),
            *evidence,
            report.report_step(evidence),
        ]
    )
