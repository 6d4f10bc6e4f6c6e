"""Putting the report together: one HTML file that needs nothing else to open."""

from pathlib import Path

import pandas as pd
from duckdb import DuckDBPyConnection

from optret_assets.lake.code import read_sql
from optret_assets.models.names import by_prominence, featured
from optret_assets.plan import Axis, Plan
from optret_assets.report import notices, summaries
from optret_assets.sample.calendar import trading_days_between

NEWEST_EACH_SIDE = 5
MOST_FEATURED = 6  # models in a chart


def plan_facts(plan: Plan) -> dict[str, object]:
    """All that the page takes from the settings and the calendar."""
    first, last = plan.periods[0].formation_date, plan.periods[-1].formation_date
    splits = {year: plan.split(int(year)) for year in plan.partitions(Axis.TEST_YEARS)}
    windows = [
        {
            "Test year": year,
            "Training": f"{split.train[0].formation_date} to {split.train[-1].formation_date}",
            "Validation": f"{split.validation[0].formation_date} to {split.validation[-1].formation_date}",
            "Periods": f"{len(split.train)} + {len(split.validation)}",
        }
        for year, split in splits.items()
    ]
    return {
        "horizon": plan.settings.study.horizon,
        "first_test_month": plan.first_test_month,
        "effort": plan.settings.models.effort,
        "featured": _featured(plan),
        "experiment_settings": {
            name: experiment.model_dump(exclude_defaults=True) for name, experiment in plan.settings.experiments.items()
        },
        "rate": plan.settings.sources.rates.constant,
        "is_simulated": plan.project.is_simulated,
        "data_notices": notices.about_data(plan),
        "windows": windows,
        "missing_days": [day for day in trading_days_between(first, last) if day not in plan.data_days],
        "early_formations": [period.formation_date for period in plan.periods if period.is_early],
        "long_periods": [p.formation_date for p in plan.periods if p.end_date and p.end_date > p.due_date],
    }


def render(db: DuckDBPyConnection, plan: Plan) -> str:
    """The page. All text from the data is escaped."""
    import jinja2

    scores = db.view("portfolio_scores").df()
    newest = db.sql(read_sql("evaluation/newest_forecasts")).df()
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals["frame"] = pd.DataFrame
    return templates.get_template("page.html").render(
        **plan_facts(plan),
        length_notices=notices.about_length(summaries.test_periods(db)),
        headline=summaries.headline(db),
        charts=_charts(db, scores, plan),
        deciles={model: summaries.deciles(rows) for model, rows in _by_model(scores)},
        experiments=summaries.experiments(db) if plan.settings.experiments else {},
        newest_date=newest["formation_date"].max(),
        newest={model: summaries.extremes(rows, NEWEST_EACH_SIDE) for model, rows in _by_model(newest)},
        filters=summaries.filters(db),
        coverage=summaries.coverage(db),
        exits=summaries.exits(db),
        sources=summaries.sources(db),
    )


def _by_model(rows: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
    return [(model, rows[rows["model"] == model]) for model in by_prominence(rows["model"])]


def _featured(plan: Plan) -> list[str]:
    return featured(plan.settings.models.names)[:MOST_FEATURED]


def _charts(db: DuckDBPyConnection, scores: pd.DataFrame, plan: Plan) -> dict[str, str]:
    from optret_assets.report.charts import bars, lines

    if scores.empty:
        return {}
    shown, is_simulated = _featured(plan), plan.project.is_simulated
    running = db.sql(read_sql("report/over_time")).df().pivot(index="formation_date", columns="model")
    by_decile = scores[scores["portfolio"] != "H-L"].astype({"portfolio": int})
    means = by_decile.pivot(index="portfolio", columns="model", values="mean")
    return {
        "high_low": lines(pd.DataFrame(running["high_low"][shown]), "Sum of H-L returns", is_simulated),
        "r2": lines(pd.DataFrame(running["r2_os_xs"][shown]), "Cross-sectional R²", is_simulated),
        "deciles": bars(means[shown], "Forecast decile", "Mean return", is_simulated),
    }
