"""The paper's IPCA benchmark: a two-factor model whose alpha and betas are linear in 50 characteristics.

Both factors are observed, so the fit is one regression of the return on z, z * market and z * option_market. Its
normal equations follow from each period's cross-products, and no row of the panel is read.
"""

import numpy as np
import pandas as pd
import pyarrow as pa
from duckdb import DuckDBPyRelation
from threadpoolctl import threadpool_limits

from optret_assets.evaluation.columns import double
from optret_assets.evaluation.declaring import Analysis, formed, rows_of, table
from optret_assets.lake.basis import fact
from optret_assets.lake.partitions import Axis
from optret_assets.lake.step import Input
from optret_assets.lake.table import Column
from optret_assets.market.columns import CONTRACT_ID, FORMATION_DATE
from optret_assets.models.product_table import period_products, varying
from optret_assets.models.star import Star
from optret_assets.models.steps import ALL_EARLIER_YEARS, model_years
from optret_assets.months import month_of
from optret_assets.plan import Plan
from optret_assets.plan.periods import Period
from optret_assets.plan.task import Task

BENCHMARKS = Analysis("benchmarks")
# The authors chose these on their test years, which flatters the benchmark there.
INSTRUMENTS = """
    gamma mve iv ill atm_iv dolvol rd_sale embedlev pzeros rnk182 ailliq moneyness rnk273 volga close ivarud30 dvol
    idiovol stdacc roaq stdcf roic rnk365 pfht ivrv baspread cashdebt rnk91 std_dolvol theta volunc roavol rd_mve ep vol
    rv retvol iv_rank maxret ivd skewiv cfp roeq std_turn optspread rns91 rnk30 operprof ivrv_ratio pba
""".split()  # noqa: SIM905
FACTORS = {"mktrf": "market_beta", "option_market": "option_beta"}
NEGLIGIBLE = 1e-10  # a direction with this share of the largest eigenvalue is one in which the data does not vary

IPCA_FITS = table(
    "ipca_fits",
    "The IPCA benchmark for one test year, fitted on the models' training and validation periods together.",
    (
        Column("year", "integer", "The year whose returns it forecasts."),
        Column("characteristic", "varchar", "An instrument that varies in those periods."),
    ),
    (
        double("alpha", "Its part in the alpha."),
        double(
            "market_beta", "Its part in the beta on the stock market; null if that factor lacks half of the periods."
        ),
        double("option_beta", "Its part in the beta on the option market; likewise."),
        double("slope", "The alpha plus each beta times its factor's mean: its weight in the forecast."),
    ),
)
IPCA_FORECASTS = table(
    "ipca_forecasts",
    "The IPCA benchmark's forecast of each position's return.",
    (FORMATION_DATE, CONTRACT_ID),
    (double("forecast", "Expected return over the period, a decimal."),),
)


@fact("periods learned from")
def known_periods(plan: Plan, year: str) -> list[Period]:
    """The year's training and validation periods together."""
    split = plan.split(int(year))
    return split.train + split.validation


def _months_ended(plan: Plan, year: str) -> set[str]:
    return {month_of(period.end_date) for period in known_periods(plan, year) if period.end_date}


def _fit(task: Task) -> DuckDBPyRelation:
    dates = [period.formation_date for period in task.ask(known_periods, task.partition)]
    names = [name for name in varying(task.db, "cross_products", dates) if name in INSTRUMENTS]
    if not names:
        return task.db.sql(IPCA_FITS.empty)
    products = period_products(task.db, "cross_products", dates, names)
    returns = task.db.view("period_factors").df().set_index("formation_date").loc[pd.to_datetime(list(products))]
    usual = [name for name in FACTORS if returns[name].notna().mean() > 0.5]
    factors = returns[usual].dropna().rename(columns=FACTORS).assign(alpha=1.0)
    scales = np.sqrt((factors**2).mean()).replace(0, 1)
    left, right = np.zeros((len(scales) * len(names),) * 2), np.zeros(len(scales) * len(names))
    for day, loadings in zip(pd.DatetimeIndex(factors.index).date, (factors / scales).to_numpy(), strict=True):
        sums = products[day].sums
        left += np.kron(np.outer(loadings, loadings), sums[2:, 2:])
        right += np.kron(loadings, sums[1, 2:])
    with threadpool_limits(1, "blas"):
        solution = np.linalg.lstsq(left, right, rcond=NEGLIGIBLE)[0]
    fit = pd.DataFrame(solution.reshape(-1, len(names)).T, columns=factors.columns) / scales
    fit = fit.assign(slope=(fit * factors.mean()).sum(axis="columns"), year=int(task.partition), characteristic=names)
    return task.db.from_df(fit.reindex(columns=IPCA_FITS.names))


def _forecasts(task: Task) -> DuckDBPyRelation:
    parts = []
    for period in formed(task):
        query = "select characteristic, slope from ipca_fits where year = ? order by characteristic"
        slopes = dict(task.db.execute(query, [period.due_date.year]).fetchall())
        panel, contract_ids = Star(task.db, "features", "stock_features").positions(period.formation_date, list(slopes))
        forecasts = np.einsum("ij,j->i", panel.dense(slice(None)), np.array([slopes[name] for name in panel.names]))
        columns = [pa.repeat(period.formation_date, len(panel)), pa.array(contract_ids, pa.string()), forecasts]
        parts.append(pa.table(columns, IPCA_FORECASTS.names))
    return task.db.from_arrow(pa.concat_tables(parts)) if parts else rows_of(task, IPCA_FORECASTS, [])


FIT = BENCHMARKS.step(
    IPCA_FITS,
    Axis.TEST_YEARS,
    _fit,
    (
        Input("cross_products", (ALL_EARLIER_YEARS, 0), lambda plan, year: {m[:4] for m in _months_ended(plan, year)}),
        Input("period_factors", (ALL_EARLIER_YEARS, 0), _months_ended),
    ),
)
FORECAST = BENCHMARKS.when_formed(
    IPCA_FORECASTS, _forecasts, Input("features"), Input("stock_features"), Input("ipca_fits", (0, 1), model_years)
)
