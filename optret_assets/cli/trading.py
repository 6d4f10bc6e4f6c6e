"""`optret forecast`: the newest long and short lists."""

from pathlib import Path

import pandas as pd
from duckdb import DuckDBPyRelation

from optret_assets.catalog import Catalog
from optret_assets.cli.console import say, show, warn, write_csv
from optret_assets.errors import OptretError
from optret_assets.evaluation.trades import Limits
from optret_assets.interface.forecasting import RECORD, trades
from optret_assets.lake.files import replacing
from optret_assets.plan import Plan
from optret_assets.project import ProjectFolder
from optret_assets.protection import require_unprotected
from optret_assets.report.evidence import Evidence
from optret_assets.report.exhibits import Sheet
from optret_assets.report.formats import percent, share, with_p
from optret_assets.report.sections.concentration import decided_by
from optret_assets.report.sections.newest import FORECASTS, in_words, listed, terms


def forecast(folder: Path, model: str | None, limits: Limits, as_csv: bool, output: Path | None) -> None:
    """Print the lists, write them to `output`, or print every position as CSV."""
    if output and output.suffix.lower() not in (".csv", ".parquet"):
        raise OptretError(f"{output} is neither CSV nor Parquet.", "End its name in .csv or .parquet.")
    project, tell = ProjectFolder.open(folder), warn if as_csv else say
    if output:
        require_unprotected(project, output.expanduser())
    with trades(project, None, model, limits, warn) as found:
        for notice in found.notices:
            tell(notice)
        if output:
            chosen = found.rows.filter("list is not null").order("list, place")
            _save(chosen, output)
            tell(f"Wrote {len(chosen):,} positions to {output}.")
        if as_csv:
            write_csv(found.rows)
        elif not output:
            _show(found.catalog.plan, found.model, found.rows.df())
            _show_record(found.catalog, found.model)


def _save(rows: DuckDBPyRelation, path: Path) -> None:
    with replacing(path.expanduser()) as scratch:
        if path.suffix.lower() == ".parquet":
            rows.to_parquet(str(scratch))
        else:
            with scratch.open("w", encoding="utf-8", newline="") as file:
                write_csv(rows, file)


def _show(plan: Plan, model: str, rows: pd.DataFrame) -> None:
    say(
        f"Forecasts by {model} of the next {plan.settings.study.horizon}'s delta-hedged return, for {len(rows):,} "
        f"positions formed on {rows['formation_date'].max().date()}. {(rows['net_forecast'] > 0).sum():,} exceed their "
        f"expected cost at {share(plan.settings.costs.effective_spread)} of the "
        f"{'assumed' if plan.has_trade_prices else 'quoted'} spreads."
    )
    if rows["decile"].isna().all():
        say("The forecasts are all equal, so they rank nothing. Choose another model with --model.")
    for side, action in (("long", "Buy"), ("short", "Sell")):
        some = listed(rows, side).rename(columns={"place": "#"})
        if some.empty:
            say(f"\nThere is nothing to {action.lower()} within the limits.")
            continue
        some["drivers"] = some.apply(in_words, axis=1)
        show(Sheet(action, some[["#", "contract_id", *FORECASTS, "drivers"]]))
        show(Sheet("", some[["#", *terms(rows), "hedge_shares", "margin", "max_contracts"]]))
    chosen = rows.dropna(subset="list").groupby("underlying", as_index=False)
    totals = chosen.agg(contracts=("list", "size"), stock_vega=("stock_vega", "first"))
    show(Sheet("Vega by stock, with one contract of each", totals.sort_values("stock_vega", key=abs, ascending=False)))
    money = plan.settings.market.currency
    say(f"Per contract: the hedge in shares to buy, the margin in {money}, and vega in {money} per volatility point.")
    say("Net is the trade's expected return after its cost. The limit is in contracts, from the open interest.")


def _show_record(catalog: Catalog, model: str) -> None:
    """A forecast is only as good as those before it."""
    if not set(RECORD) <= set(catalog.built) or catalog.stale(RECORD):
        return
    evidence = Evidence(catalog.overall)
    is_late = evidence.has_trade_prices
    for row in evidence.rows("audit_scores", model=model, variant="late_entry" if is_late else "plain").to_dict(
        "records"
    ):
        record = f"Over {row['periods']} test periods, {model} had an R² of {percent(row['r2_os'])}"
        if row["sorted_periods"]:
            record += f" and an H-L of {with_p(row['high_low'], row['t'], row['p'])}"
            if is_late:
                record += f" when entered a day late, and {percent(row['net'])} after assumed costs"
            else:
                record += f": {percent(row['late'])} when entered a day late, and {percent(row['net'])} after costs"
        say(f"{record}.")
    for notice in decided_by(evidence, model):
        say(notice)
