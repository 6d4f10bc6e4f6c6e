"""Putting the report together: one HTML file that needs nothing else to open."""

import re
from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path

from optret_assets.evaluation.inference import NeweyWest
from optret_assets.lake.task import Task
from optret_assets.plan import Plan
from optret_assets.report import exhibits
from optret_assets.report.evidence import Evidence
from optret_assets.report.exports import to_csv, to_latex
from optret_assets.report.faults import about_tickers
from optret_assets.report.notices import about_arrival, about_tests
from optret_assets.report.sections import (
    audit,
    benchmarks,
    costs,
    experiments,
    importance,
    newest,
    portfolios,
    quality,
    sample,
    sources,
    summary,
)

SHOWN_SETTINGS = {"study", "sample", "costs", "evidence", "experiments"}


def plan_facts(plan: Plan) -> dict[str, object]:
    """All that the page takes from the settings and the calendar."""
    settings = plan.settings
    return {
        "settings shown": [
            settings.model_dump(include=SHOWN_SETTINGS),
            settings.models.model_dump(include={"names", "effort"}),
            settings.sources.rates.constant,
            plan.has_dividends,
        ],
        "dates shown": [plan.first_test_month, sample.windows(plan), sample.gaps(plan), about_arrival(plan)],
        "tickers shown": about_tickers(plan),
    }


def sections(evidence: Evidence, task: Task) -> list[exhibits.Section]:
    """Most need a test period that has ended, with ten positions to sort."""
    scored = (summary, audit, quality, portfolios, benchmarks, costs, importance, sources, experiments)
    if evidence.rows("portfolio_scores").empty:
        scored = (quality,) if evidence.periods else ()  # type: ignore[assignment]
    return [*(module.section(evidence) for module in scored), newest.section(evidence, task), sample.section(evidence)]


def _slug(title: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", title.lower().replace("²", "2")).strip("-")


def _address(text: str, kind: str) -> str:
    return f"data:{kind};charset=utf-8;base64,{b64encode(text.encode()).decode()}"


def render(evidence: Evidence, task: Task) -> str:
    """The main report."""
    plan = evidence.plan
    return render_page(
        "Delta-hedged option returns",
        f"Out-of-sample forecasts at the {evidence.horizon}ly horizon, from {plan.first_test_month} on",
        summary.warnings(evidence) + about_arrival(plan),
        sections(evidence, task),
        evidence.is_simulated,
        tests=about_tests(NeweyWest.for_project(plan.settings), evidence.periods),
    )


def render_page(
    title: str,
    subtitle: str,
    notices: Sequence[str],
    sections: Sequence[exhibits.Section],
    is_simulated: bool,
    source: str | None = None,
    tests: str = "",
) -> str:
    """A page. All text from the data is escaped. A companion study names its `source`, and the main one its `tests`."""
    import jinja2

    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "slug": _slug,
        "kind": lambda exhibit: type(exhibit).__name__,
        "csv": lambda sheet: _address(to_csv(sheet, is_simulated), "text/csv"),
        "latex": lambda sheet: _address(to_latex(sheet, is_simulated), "application/x-tex"),
    }
    return templates.get_template("page.html").render(
        title=f"{title} (simulated)" if is_simulated else title,
        subtitle=subtitle,
        notices=notices,
        sections=sections,
        is_simulated=is_simulated,
        source=source,
        tests=tests,
    )
