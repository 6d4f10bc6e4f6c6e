"""The summary: the main questions, the headline, and the published figures beside ours."""

import pandas as pd

from optret_assets.evaluation.inference import PAPER_LAGS
from optret_assets.evaluation.sorting import STOCK_CAP
from optret_assets.lake.code import read_sql
from optret_assets.lake.notes import Curves
from optret_assets.report import faults, notices, published
from optret_assets.report.evidence import Evidence, prominent_first
from optret_assets.report.exhibits import Exhibit, Finding, Section, Sheet
from optret_assets.report.formats import count, number, percent, share, with_p
from optret_assets.report.sections import concentration, late_entry, rivals


def headline(evidence: Evidence) -> Sheet:
    """A row per model: its plain, late, net and capped figures."""
    if evidence.has_trade_prices:
        return late_entry.headline(evidence)
    paid = share(evidence.settings.costs.effective_spread)
    note = (
        "R² is against a forecast of zero. H-L buys the tenth of contracts with the highest forecasts and sells the "
        f"lowest, {evidence.weighting}; returns and Sharpe ratios are per {evidence.horizon}. Late enters "
        f"the same positions a day later, which removes the profit from quote noise. Net is H-L after {paid} of the "
        "options' and stocks' quoted spreads and after borrow fees, and break-even the share at which it is zero. "
        f"Capped is H-L with at most {share(STOCK_CAP)} of a leg in one stock, and the peak weight the most that one "
        "stock had without that cap."
    )
    rows = prominent_first(evidence.db.sql(read_sql("report/headline")).df())
    peaks = evidence.rows("concentration_scores").groupby("model")["peak_weight"].max()
    return Sheet("Headline", rows.assign(peak_weight=rows["model"].map(peaks)), note)


def warnings(evidence: Evidence) -> list[str]:
    """All the notices that go with the headline."""
    plain, late = (
        evidence.value("audit_scores", "high_low", model=evidence.lead, variant=variant)
        for variant in ("plain", "late_entry")
    )
    found = (
        evidence.task.ask(notices.about_data)
        + notices.about_length(evidence.periods)
        + notices.about_noise(plain, late)
    )
    found += concentration.decided_by(evidence, evidence.lead)
    lacks_volume, has_equal_weights = evidence.shortfalls
    if lacks_volume:
        found.append(notices.NO_VOLUME)
    if has_equal_weights:
        found.append(notices.EQUAL_WEIGHTS)
    found += evidence.task.ask(faults.about_tickers) + faults.about_faults(evidence.db)
    return found + _unsorted(evidence)


def _unsorted(evidence: Evidence) -> list[str]:
    """A notice if periods have no portfolios."""
    periods = evidence.rows("audit_periods", variant="plain")
    sortable = periods[periods["contracts"] >= 10]
    if evidence.periods and sortable.empty:
        return ["No test period has ten positions, so there are no portfolios."]
    lacking = sortable[sortable["high_low"].isna()].groupby("model", sort=False).size()
    if lacking.empty:
        return []
    models = ", ".join(f"{model} in {missed} of {evidence.periods}" for model, missed in lacking.items())
    return [
        f"There is no H-L in periods whose forecasts are too alike to sort, or whose legs have no weight: {models}."
    ]


def _findings(evidence: Evidence) -> list[Finding]:
    if evidence.has_trade_prices:
        return [*late_entry.findings(evidence), Finding("Where does it come from?", _sources(evidence))]
    model = evidence.lead
    lead = headline(evidence).rows.set_index("model").astype(float).to_dict("index")[model]
    contracts = count(evidence.value("forecast_scores", "contracts", model=model))
    kept = f", which is {share(lead['late'] / lead['high_low'])} of H-L" if lead["high_low"] > 0 < lead["late"] else ""
    break_even = f"It breaks even at {share(lead['break_even'])} of them. " if lead["break_even"] > 0 else ""
    aware = {"model": model, "sorting": "cost_aware", "costs": "hedged", "share": 1.0}
    *aware_net, traded = (evidence.value("cost_scores", name, **aware) for name in ("net", "net_t", "net_p", "periods"))
    sorted_net = (
        f"Sorting on forecasts less their expected costs leaves {with_p(*aware_net)} at the full spreads"
        + (f", in the {count(traded)} periods with enough such positions." if traded < evidence.periods else ".")
        if traded > 0
        else "At the full spreads, too few forecasts exceed their expected costs to form portfolios."
    )
    accuracy = (
        f"Over {contracts} positions in {evidence.periods} test periods, {model} has an R² of "
        f"{percent(lead['r2_os'])}, and {percent(lead['r2_os_xs'])} in the cross-section."
    )
    if pd.isna(lead["high_low"]):
        return [Finding("Is the predictability there?", f"{accuracy} It has no H-L portfolio in any period.")]
    plain = with_p(lead["high_low"], lead["t"], lead["p"])
    late = with_p(lead["late"], lead["late_t"], lead["late_p"])
    return [
        Finding(
            "Is the predictability there?",
            f"{accuracy} At mid quotes, its H-L portfolio's return per {evidence.horizon} is {plain}.",
        ),
        concentration.finding(evidence),
        Finding(
            "Is it quote noise?",
            f"Entered a day later, the same positions earn {late}{kept}.",
        ),
        Finding(
            "Can it be traded?",
            f"After {share(evidence.settings.costs.effective_spread)} of the quoted spreads, H-L earns "
            f"{with_p(lead['net'], lead['net_t'], lead['net_p'])}. {break_even}{sorted_net}",
        ),
        Finding("Where does it come from?", _sources(evidence)),
    ]


def _sources(evidence: Evidence) -> str:
    def leading(level: str) -> str:
        rows = evidence.rows("shap_importance", model=evidence.lead, level=level, bucket="all").dropna(subset="share")
        return ", ".join(f"{row.name} ({share(row.share)})" for row in rows.nlargest(3, "share").itertuples())

    if not leading("group"):
        return "No characteristic moves the forecasts."
    return f"By SHAP values, the forecasts rest most on {leading('characteristic')}; by group, on {leading('group')}."


def _beside_published(evidence: Evidence) -> Sheet:
    rows = pd.DataFrame(
        [
            (figure, value, evidence.value(table, column, **key) * (100 if figure.endswith("%") else 1))
            for figure, value, table, key, column in published.SUMMARY
        ],
        columns=["figure", "Published", "Here"],
    )
    note = "The published figures are monthly, for all US stocks with options from 2003 to 2020."
    note += f" Both Diebold-Mariano statistics have the paper's {PAPER_LAGS} lags."
    if evidence.horizon == "week":
        note += " Those here are weekly."
    if evidence.is_simulated:
        note += " Those here are from simulated data, so they neither confirm nor refute them."
    return Sheet("Beside the published figures", rows, note, every=number)


def section(evidence: Evidence) -> Section:
    """What a reader needs if they read nothing else."""
    periods = evidence.rows("audit_periods", model=evidence.lead).set_index("formation_date").sort_index()
    plain, late = (periods[periods["variant"] == variant] for variant in ("plain", "late_entry"))
    lines = {"at mid quotes": plain["high_low"], "entered a day late": late["high_low"], "after costs": plain["net"]}
    if evidence.has_trade_prices:
        lines = {
            "entered a day late": late["high_low"],
            "late, after assumed costs": late["net"],
            "on the same day": plain["high_low"],
        }
    running = Curves("Formation date", "Sum of H-L returns", {name: line.cumsum() for name, line in lines.items()})
    exhibits: list[Exhibit] = [
        *_findings(evidence),
        *rivals.finding(evidence),
        headline(evidence),
        evidence.picture(f"H-L of {evidence.lead} over time", running, "The running sum, not compounded."),
        _beside_published(evidence),
    ]
    return Section("Summary", exhibits)
