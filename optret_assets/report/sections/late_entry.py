"""The summary of data without bids and asks. Its plain returns hold the bid-ask bounce, so the late entry leads."""

import pandas as pd

from optret_assets.lake.code import read_sql
from optret_assets.report.evidence import Evidence, prominent_first
from optret_assets.report.exhibits import Finding, Sheet
from optret_assets.report.formats import count, percent, share, with_p


def headline(evidence: Evidence) -> Sheet:
    """A row per model: its late, net and same-day figures."""
    note = (
        "Late buys the tenth of contracts with the highest forecasts and sells the lowest, "
        f"{evidence.weighting}, at each contract's first trade after the day of the forecast. Returns and Sharpe "
        f"ratios are per {evidence.horizon}, and R² is against a forecast of zero. Net is that return after "
        f"{_costs(evidence)}. The same-day figures trade at the price that the forecast has already read, which nobody "
        "can do."
    )
    return Sheet("Headline", prominent_first(evidence.db.sql(read_sql("report/late_headline")).df()), note)


def findings(evidence: Evidence) -> list[Finding]:
    """Whether there is a profit, whether it is noise, and whether it can be traded."""
    model = evidence.lead
    lead = headline(evidence).rows.set_index("model").astype(float).to_dict("index")[model]
    contracts = count(evidence.value("forecast_scores", "contracts", model=model))
    accuracy = (
        f"Entered a day late, over {contracts} positions in {evidence.periods} test periods, {model} has an R² of "
        f"{percent(lead['late_r2'])}, and {percent(lead['late_r2_xs'])} in the cross-section."
    )
    if pd.isna(lead["late"]):
        return [Finding("Is the predictability there?", f"{accuracy} It has no H-L portfolio in any period.")]
    late = with_p(lead["late"], lead["late_t"], lead["late_p"])
    return [
        Finding("Is the predictability there?", f"{accuracy} Its H-L portfolio earns {late} per {evidence.horizon}."),
        Finding(
            "How much is bid-ask bounce?",
            f"At the closing prices that the forecasts have read, H-L would be {percent(lead['same_day'])} and the R² "
            f"{percent(lead['same_day_r2'])}. Nobody can earn the difference from the late entry.",
        ),
        Finding(
            "Can it be traded?",
            f"After {_costs(evidence)}, the late entry earns "
            f"{with_p(lead['assumed_net'], lead['net_t'], lead['net_p'])}.",
        ),
    ]


def _costs(evidence: Evidence) -> str:
    costs = evidence.settings.costs
    return (
        f"assumed costs ({share(costs.effective_spread)} of a spread of {share(costs.option_spread)} on each option, "
        "the hedge's spreads and borrow fees)"
    )
