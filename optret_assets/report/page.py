"""Putting the report together: one HTML file that needs nothing else to open."""

import re
from base64 import b64encode
from collections.abc import Sequence

from optret_assets.evaluation.inference import NeweyWest
from optret_assets.lake.code import read_template
from optret_assets.plan.dates import first_test_month
from optret_assets.report import exhibits
from optret_assets.report.evidence import Evidence
from optret_assets.report.exports import to_csv, to_latex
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


def sections(evidence: Evidence) -> list[exhibits.Section]:
    """Most need a test period that has ended, with ten positions to sort."""
    scored = (summary, audit, quality, portfolios, benchmarks, costs, importance, sources, experiments)
    if evidence.rows("portfolio_scores").empty:
        scored = (quality,) if evidence.periods else ()  # type: ignore[assignment]
    return [*(module.section(evidence) for module in scored), newest.section(evidence), sample.section(evidence)]


def _slug(title: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", title.lower().replace("²", "2")).strip("-")


def _address(text: str, kind: str) -> str:
    return f"data:{kind};charset=utf-8;base64,{b64encode(text.encode()).decode()}"


def render(evidence: Evidence) -> str:
    """The main report."""
    first = evidence.task.ask(first_test_month)
    return render_page(
        "Delta-hedged option returns",
        f"Out-of-sample forecasts at the {evidence.horizon}ly horizon, from {first} on",
        summary.warnings(evidence) + evidence.task.ask(about_arrival),
        sections(evidence),
        evidence.is_simulated,
        tests=about_tests(NeweyWest.for_project(evidence.settings), evidence.periods),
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
        loader=jinja2.FunctionLoader(lambda name: read_template(f"report/{name}")),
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
