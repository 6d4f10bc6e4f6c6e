"""The portfolios: deciles, what they hold, and other ways to form them."""

import pandas as pd

from optret_assets.evaluation import figures
from optret_assets.evaluation.strategies import STRATEGIES
from optret_assets.report import published
from optret_assets.report.evidence import Evidence, in_order, matrix, named
from optret_assets.report.exhibits import Exhibit, Section, Sheet
from optret_assets.report.formats import blank_if_missing, share
from optret_assets.report.labels import BUCKETS
from optret_assets.report.sections import concentration

PERFORMANCE = ["mean", "sd", "sharpe", "t", "p", "drawdown", "late", "net", "net_t", "net_p"]
SPREAD = ["r2_os", "r2_os_xs", "sorted_periods", "high_low", "sharpe", "t", "p", "late", "net", "net_t", "net_p"]
HOLDINGS = [
    "decile",
    "contracts",
    "stocks",
    "same_decile",
    "turnover",
    "open_interest",
    "spread",
    "positive",
    "right_sign",
]
TERMS = ["decile", "calls", "moneyness", "days", "iv", "delta", "gamma", "vega", "theta", "leverage"]


def section(evidence: Evidence) -> Section:
    """What the forecasts earn."""

    def deciles(model: str) -> pd.DataFrame:
        rows = in_order(evidence.rows("portfolio_scores", model=model), "portfolio", published.PORTFOLIOS)
        figures = dict(zip(published.PORTFOLIOS, published.DECILES.get(model, ()), strict=False))
        rows = rows.assign(published=published.beside(rows["portfolio"], figures))
        return rows[["portfolio", "forecast", "mean", "published", *PERFORMANCE[1:], "vanished"]]

    def strategies(model: str) -> pd.DataFrame:
        rows = evidence.rows("strategy_scores", model=model, portfolio="H-L")
        rows = rows.assign(
            published=published.beside(rows["strategy"], published.STRATEGIES if model == "n_en" else {})
        )
        return named(rows, "strategy", STRATEGIES)[["strategy", "mean", "published", *PERFORMANCE[1:]]]

    def parts(model: str, *splits: str) -> pd.DataFrame:
        rows = evidence.rows("subsample_scores", model=model, split=list(splits))
        return in_order(rows, "subsample", ["calls", "puts", *BUCKETS])[["subsample", *SPREAD]]

    lead = evidence.lead
    composition = evidence.rows("portfolio_composition", model=lead)
    moves = evidence.rows("portfolio_transitions", model=lead).sort_values("next_decile", kind="stable")
    exhibits: list[Exhibit] = [
        evidence.picture(
            "Mean return by decile", figures.deciles(evidence.rows("portfolio_scores"), evidence.featured)
        ),
        *evidence.each_featured(
            "Deciles",
            deciles,
            "A decile's net return is its buyer's; H-L pays the costs of both legs. The drawdown is that of the "
            "running sum. Vanished counts positions whose stock stopped trading with no delisting value.",
        ),
        *concentration.weight_sheets(evidence),
        Sheet(
            f"H-L of {lead} less that of each other model",
            in_order(evidence.rows("portfolio_comparisons", model=lead), "other", evidence.featured)[
                ["other", "difference", "t", "p", "net_difference", "net_t", "net_p"]
            ],
            "The test is paired, period by period.",
        ),
        *evidence.each_featured(
            "H-L by year",
            lambda model: evidence.rows("calendar_scores", model=model, unit="year").rename(columns={"span": "year"})[
                ["year", *SPREAD]
            ],
        ),
        *evidence.each_featured(
            "H-L by kind of option", lambda model: parts(model, "side", "bucket"), "Each kind is sorted on its own."
        ),
        *evidence.each_featured(
            "Forecasts of bucket portfolios",
            lambda model: parts(model, "bucket_portfolio"),
            f"Each stock's contracts in a bucket are one position, {evidence.weighting}.",
        ),
        *evidence.each_featured("H-L under other sorts and denominators", strategies),
        Sheet(
            f"What the deciles of {lead} hold",
            composition[HOLDINGS],
            "Same decile is the share of a stock's contracts that fall together. Turnover is the share of the weight "
            "that is in other contracts one period later; the net returns close every position all the same.",
        ),
        Sheet(f"The contracts in the deciles of {lead}", composition[TERMS], is_folded=True),
        Sheet(
            f"Persistence of the deciles of {lead}",
            in_order(matrix(moves, "decile", "next_decile", "share"), "Decile", published.PORTFOLIOS),
            "Of the stocks' buckets in a row's decile, the share that is in each column's one period later.",
            every=blank_if_missing(share),
        ),
    ]
    return Section("Portfolios", exhibits)
