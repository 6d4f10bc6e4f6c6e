"""The newest forecasts, as lists to trade."""

import pandas as pd

from optret_assets.evaluation.trades import DRIVERS, Limits, trade_list
from optret_assets.report.evidence import Evidence
from optret_assets.report.exhibits import Exhibit, Section, Sheet
from optret_assets.settings.model_names import trading_lead

EACH_SIDE = 5
FORECASTS = ["forecast", "expected_cost", "net_forecast"]


def terms(rows: pd.DataFrame) -> list[str]:
    """The columns that say what to trade, and at what price."""
    return ["underlying", "expiry", "type", "strike", *(["bid", "ask"] if rows["bid"].notna().all() else ["mid"])]


def listed(rows: pd.DataFrame, side: str) -> pd.DataFrame:
    """One list of `sql/evaluation/trade_list.sql`, best first, with each stock under its present name."""
    rows = rows[rows["list"] == side].sort_values("place")
    return rows.assign(underlying=rows["ticker"], type=rows["is_call"].map({True: "call", False: "put"}))


def in_words(row: "pd.Series[float]") -> str:
    """A position's drivers."""
    pairs = ((row.get(f"driver_{place}"), row.get(f"shap_{place}")) for place in range(1, DRIVERS + 1))
    return ", ".join(f"{name} {value:+.2%}" for name, value in pairs if isinstance(name, str))


def section(evidence: Evidence) -> Section:
    """Those of the model that leads the trade lists."""
    model = trading_lead(evidence.settings.models.names)
    [(day,)] = evidence.db.sql("select max(formation_date) from forecasts").fetchall()
    exhibits: list[Exhibit] = []
    if day:
        rows = trade_list(evidence.task, day, model, Limits(top=EACH_SIDE)).df()
        exhibits = [
            f"By {model}, for positions formed on {day}. Net is what the trade is expected to earn after its "
            f"costs. The hedge is in shares and the margin in {evidence.settings.market.currency}, for one contract. "
            "optret forecast lists more, with their drivers.",
            *(
                Sheet(f"To {action}", listed(rows, side)[[*terms(rows), *FORECASTS, "hedge_shares", "margin"]])
                for side, action in (("long", "buy"), ("short", "sell"))
            ),
        ]
        if rows["decile"].isna().all():
            exhibits = [f"The forecasts of {model} on {day} are all equal, so there is nothing to list."]
    return Section("Newest forecasts", exhibits)
