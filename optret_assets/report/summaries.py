"""The tables that people read, as text ready to print. The connection holds the lake's tables."""

import pandas as pd
from duckdb import DuckDBPyConnection

from optret_assets.lake.code import read_sql
from optret_assets.models.names import by_prominence
from optret_assets.report.formats import count, number, percent
from optret_assets.sample.filters import FILTERS, funnel


def headline(db: DuckDBPyConnection) -> pd.DataFrame:
    """A row per model: forecast quality and the H-L portfolio."""
    rows = _prominent_first(db.sql(read_sql("report/headline")).df())
    return pd.DataFrame(
        {
            "Model": rows["model"],
            "Periods": rows["periods"].map(count),
            "R²": rows["r2_os"].map(percent),
            "Cross-sectional R²": rows["r2_os_xs"].map(percent),
            "H-L mean": rows["mean"].map(percent),
            "H-L s.d.": rows["sd"].map(percent),
            "Sharpe": rows["sharpe"].map(number),
            "t": rows["t"].map(number),
        }
    )


def experiments(db: DuckDBPyConnection) -> dict[str, pd.DataFrame]:
    """For each experiment, a row per model with the main model's figures beside its own."""
    shown = {"r2_os": "R²", "r2_os_xs": "Cross-sectional R²", "high_low": "H-L mean", "sharpe": "Sharpe"}
    tables = {}
    for name, rows in _prominent_first(db.view("experiment_scores").df()).groupby("experiment"):
        columns = {"Model": rows["model"]}
        for column, label in shown.items():
            as_text = number if column == "sharpe" else percent
            columns[label] = rows[column].map(as_text) + " (" + rows[f"main_{column}"].map(as_text) + ")"
        tables[str(name)] = pd.DataFrame(columns)
    return tables


def _prominent_first(rows: pd.DataFrame) -> pd.DataFrame:
    order = by_prominence(rows["model"])
    return rows.sort_values("model", key=lambda names: names.map(order.index), kind="stable")


def test_periods(db: DuckDBPyConnection) -> int:
    """How many test periods have ended."""
    [(periods,)] = db.sql("select coalesce(max(periods), 0) from forecast_scores").fetchall()
    return int(periods)


def deciles(scores: pd.DataFrame) -> pd.DataFrame:
    """One model's rows of `portfolio_scores`, from the lowest decile to H-L."""
    rows = scores.sort_values("portfolio", key=lambda names: pd.to_numeric(names, errors="coerce"))
    return pd.DataFrame(
        {
            "Portfolio": rows["portfolio"],
            "Forecast": rows["forecast"].map(percent),
            "Return": rows["mean"].map(percent),
            "S.d.": rows["sd"].map(percent),
            "Sharpe": rows["sharpe"].map(number),
            "t": rows["t"].map(number),
            "Vanished": rows["vanished"].map(count),
        }
    )


def extremes(forecasts: pd.DataFrame, each_side: int) -> pd.DataFrame:
    """The highest and lowest of one model's rows of `sql/evaluation/newest_forecasts.sql`."""
    rows = forecasts[(forecasts["rank"] <= each_side) | (forecasts["rank"] > len(forecasts) - each_side)]
    return pd.DataFrame(
        {
            "Rank": rows["rank"].map(count),
            "Underlying": rows["underlying"],
            "Expiry": rows["expiry"].dt.strftime("%Y-%m-%d"),
            "Type": rows["is_call"].map({True: "call", False: "put"}),
            "Strike": rows["strike"].map(number),
            "Bid": rows["bid"].map(number),
            "Ask": rows["ask"].map(number),
            "Delta": rows["delta"].map(number),
            "Forecast": rows["forecast"].map(percent),
        }
    )


def filters(db: DuckDBPyConnection) -> pd.DataFrame:
    """The funnel over all formation dates."""
    rows = funnel(db)
    return pd.DataFrame(
        {
            "Filter": rows["filter"],
            "A contract stays with": rows["filter"].map(FILTERS).fillna(""),
            "Dropped": rows["dropped"].map(count),
            "Left": rows["left"].map(count),
        }
    )


def coverage(db: DuckDBPyConnection) -> pd.DataFrame:
    """The characteristics that the newest positions have, and the others by what would supply them."""
    rows = db.sql(read_sql("report/coverage")).fetchall()
    present = [("Present", count(len(names)), "") for needs, names in rows if needs is None]
    absent = [(f"Needs {needs}".replace("`", ""), count(len(names)), _listed(names)) for needs, names in rows if needs]
    return pd.DataFrame(present + absent, columns=["State", "Number", "Names"])[["State", "Names", "Number"]]


def _listed(names: list[str]) -> str:
    dummies = [name for name in names if name.startswith("ind_") and name[4:].isdigit()]
    return ", ".join([name for name in names if name not in dummies] + ["the industry dummies"] * bool(dummies))


def exits(db: DuckDBPyConnection) -> pd.DataFrame:
    """How positions ended, and how many leaned on the model."""
    rows = db.sql(read_sql("report/exits")).df()
    return pd.DataFrame(
        {
            "Exit": rows["exit_reason"],
            "Positions": rows["positions"].map(count),
            "With a filled day": rows["filled"].map(lambda share: percent(share, 1)),
            "Mean return": rows["mean"].map(percent),
            "S.d.": rows["sd"].map(percent),
        }
    )


def sources(db: DuckDBPyConnection) -> pd.DataFrame:
    """What was read."""
    rows = db.sql(read_sql("report/sources")).df()
    return pd.DataFrame(
        {
            "Source": rows["source"],
            "Layout": rows["layout"],
            "Span": rows["first_month"] + " to " + rows["last_month"],
            "Files": rows["files"].map(count),
            "Rows": rows["row_count"].map(count),
            "On closed days": rows["closed_day_rows"].map(count),
        }
    )
