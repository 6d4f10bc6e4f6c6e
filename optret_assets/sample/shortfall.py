"""Why there are no positions, or too few: the filters that dropped the contracts, and what to do about each."""

from duckdb import DuckDBPyConnection

from optret_assets.errors import OptretError
from optret_assets.lake.basis import fact
from optret_assets.lake.code import read_sql
from optret_assets.lake.database import connect, read_parquet
from optret_assets.lake.partitions import Axis
from optret_assets.lake.store import Lake
from optret_assets.plan import Plan
from optret_assets.sample.filters import conditions, funnel
from optret_assets.sample.tables import FILTER_VERDICTS, POSITIONS

REMEDIES = {
    "nonstandard": "Add options on common stocks. Adjusted and mini contracts are left out, and so are "
    "options on indices unless index_options = true under [sample].",
    "dividend": "Add stocks that pay less often, and check the dates in the dividend source.",
    "volume": "Check the column of volume, which counts only on the day of the last trade. If the files record no "
    "volume, remove that column.",
    "quote": "Check that the bids and asks are closing quotes per share, and not swapped or copies of one price. "
    "`min_mid` and `max_spread` under [sample] set the limits.",
    "frozen": "The files repeat an earlier day's quotes. Fetch those days again.",
    "bounds": "Check that calls and puts are not swapped, and that prices, strikes and the stock's price are in "
    "the same unit and not adjusted for later splits.",
    "expiry": "Add the contracts that expire with the monthly series, or lower `min_days` under [sample].",
    "monotonicity": "Check that calls and puts are not swapped.",
    "capital": "Check the deltas, or lower `min_capital` under [sample].",
}
# By the commonest row of sql/sample/missing_greeks.sql.
GREEK_REMEDIES = {
    "stock price": "Most have no stock price. Check that the stock source has that day, and names stocks as the "
    "quotes do.",
    "quote": "Most have no bid and ask, as in Yahoo's chains outside trading hours. Save the quotes at the close.",
    "order": "Most have a bid above the ask. Check that the two columns are not swapped.",
    "nothing": "Check that calls and puts are not swapped, and that prices and strikes are in one unit. If the "
    'vendor\'s Greeks are missing, set greeks = "computed" under [sources.quotes].',
}


def explain_drops(db: DuckDBPyConnection, plan: Plan) -> OptretError | None:
    """Name the filter that dropped most of `filter_verdicts`, and the one that took the last. None if none dropped."""
    steps = funnel(db)
    quoted, dropping = steps["left"].iloc[0], steps[steps["dropped"] > 0]
    named = dropping[(dropping["dropped"] == dropping["dropped"].max()) | (dropping["left"] == 0)]
    if named.empty:
        return None
    causes = [
        f"The `{name}` filter dropped {dropped:,} of the {quoted:,} contracts. Its condition is: "
        f"{conditions(plan.settings.sample, plan.has_trade_prices)[name]}."
        for name, dropped in zip(named["filter"], named["dropped"], strict=True)
    ]
    return OptretError(" ".join(causes), " ".join(_remedy(db, name) for name in named["filter"]))


def _remedy(db: DuckDBPyConnection, name: str) -> str:
    if name != "greeks":
        return REMEDIES[name]
    [(lacking,)] = db.sql(read_sql("sample/missing_greeks")).fetchall()
    return GREEK_REMEDIES[lacking]


@fact("the filters' verdicts")
def explain_months(plan: Plan, months: list[str]) -> OptretError | None:
    """The same for the verdicts that the lake holds of those months."""
    lake = Lake(plan.project.lake)
    paths = [lake.path(FILTER_VERDICTS.name, month) for month in months if lake.record(FILTER_VERDICTS.name, month)]
    if not paths:
        return None
    with connect(plan.settings.compute.machine, lake.folder) as db:
        read_parquet(db, paths, by_name=True).create_view(FILTER_VERDICTS.name)
        return explain_drops(db, plan)


def no_positions(plan: Plan) -> OptretError | None:
    """The reason, if every month's positions are built and there are none."""
    lake, months = Lake(plan.project.lake), plan.partitions(Axis.MONTHS)
    records = (lake.record(POSITIONS.name, month) for month in months)
    if all(record and not record.rows for record in records) and (drops := explain_months(plan, months)):
        return OptretError(f"No contract passes the filters, so there are no positions. {drops.cause}", drops.remedy)
    return None
