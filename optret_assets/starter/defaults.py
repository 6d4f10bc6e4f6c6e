"""Settings that suit a given history: the models' windows, and a rate where no file has one."""

from dataclasses import replace
from statistics import fmean

from optret_assets.errors import OptretError
from optret_assets.plan import Plan
from optret_assets.settings.sample import Horizon, Study

LEAST_MONTHS = 30  # with fewer monthly periods, weekly ones give the models more to learn from
TRAIN_SHARE, VALIDATION_SHARE = 0.5, 0.2
# The one-month Treasury bill's mean yield in each year from 1996, in percent to a quarter of a point. From the
# risk-free returns in Kenneth French's data library.
BILL_YIELDS = (
    *(5.0, 5.25, 4.75, 4.5, 5.75, 3.75, 1.5, 1.0, 1.25, 3.0, 4.75, 4.5, 1.5, 0.0, 0.0, 0.0),
    *(0.0, 0.0, 0.0, 0.0, 0.25, 0.75, 1.75, 2.0, 0.5, 0.0, 1.5, 4.75, 5.25, 4.25, 3.5),
)
FIRST_YEAR = 1996


def usual_rate(plan: Plan) -> float:
    """The mean over the data's days. A year outside the list takes the nearest in it."""
    years = (min(max(day.year - FIRST_YEAR, 0), len(BILL_YIELDS) - 1) for day in plan.data_days)
    return round(fmean(BILL_YIELDS[year] for year in years) / 100, 4)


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
