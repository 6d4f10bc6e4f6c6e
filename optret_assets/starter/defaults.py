"""Settings that suit a given history: the models' windows, and a rate where no file has one."""

from dataclasses import replace
from statistics import fmean

from optret_assets.errors import OptretError
from optret_assets.market.built_in import MARKETS
from optret_assets.plan import Plan
from optret_assets.settings.sample import Horizon, Study

LEAST_MONTHS = 30  # with fewer monthly periods, weekly ones give the models more to learn from
TRAIN_SHARE, VALIDATION_SHARE = 0.5, 0.2


def usual_rate(plan: Plan) -> float:
    """The mean over the data's days. A year outside the list takes the nearest in it."""
    market = MARKETS[plan.settings.market.name]
    years = (min(max(day.year - market.first_year, 0), len(market.bill_yields) - 1) for day in plan.data_days)
    return round(fmean(market.bill_yields[year] for year in years) / 100, 4)


def windows(plan: Plan) -> Study | None:
    """The paper's if there is room, and else the same proportions of what there is. None if no model can be fitted."""
    horizon: Horizon = "month" if _ended(under(plan, Study())) >= LEAST_MONTHS else "week"
    periods, paper = _ended(under(plan, Study(horizon=horizon))), Study()
    validation = max(1, min(paper.validation_periods, int(VALIDATION_SHARE * periods)))
    for train in range(min(paper.min_train_periods, int(TRAIN_SHARE * periods)), 1, -1):
        study = Study(horizon=horizon, min_train_periods=train, validation_periods=validation)
        try:
            under(plan, study).first_test_month  # noqa: B018
        except OptretError:
            continue
        return study
    return None


def under(plan: Plan, study: Study) -> Plan:
    """The same data, with those settings under [study]."""
    return Plan(replace(plan.project, settings=plan.settings.model_copy(update={"study": study})), plan.manifest)


def _ended(plan: Plan) -> int:
    return sum(period.end_date is not None for period in plan.periods)
