"""Random statements, with missing items, zeros, losses, gaps and changes of fiscal year."""

import numpy as np
import pandas as pd

from optret_assets.sources.items import ANNUAL_ITEMS, QUARTERLY_ITEMS

SIGNED = ("ib", "ni", "oancf", "txt", "txfed", "txdi", "ceq", "ibq", "saleq", "prcc_f", "prccq")
OFTEN_MISSING = (
    "oancf",
    "capx",
    "act",
    "lct",
    "dcvt",
    "cshrc",
    "pstk",
    "dvt",
    "ppegt",
    "txfo",
    "seqq",
    "ceqq",
    "pstkrq",
)
OFTEN_ZERO = ("dvt", "dm", "scstkc", "cshrc", "dcvt", "dlcq", "dlttq")


def _items(rng, names, count):
    items = {}
    for name in names:
        values = rng.lognormal(4, 0.7, count) * np.where((name in SIGNED) & (rng.random(count) < 0.2), -1, 1)
        values[rng.random(count) < (0.4 if name in OFTEN_ZERO else 0.03)] = 0
        values[rng.random(count) < (0.3 if name in OFTEN_MISSING else 0.015)] = np.nan
        items[name] = values
    return items


def _period_ends(rng, i, step):
    """Every ninth company moves its year's end by two months; some start late, or skip a period."""
    months = pd.period_range("2011-01", "2018-06", freq="M")
    closing = [12, 12, 6, 11, 3][i % 5] + np.where((i % 9 == 4) & (months.year >= 2017), 2, 0)
    months = months[((months.month - closing) % step == 0) & (months.year >= (2017 if i % 11 == 10 else 2011))]
    return months[rng.random(len(months)) > step / 200].to_timestamp(how="end").normalize()


def annual_accounts(rng, companies):
    ends = [(i, day) for i in range(companies) for day in _period_ends(rng, i, 12)]
    rows = pd.DataFrame(_items(rng, ANNUAL_ITEMS, len(ends)))
    codes = [[2834, 2851, 7372, 2082, 2111, 2011, None][(i + (day.year > 2016) * (i % 4 == 0)) % 7] for i, day in ends]
    return rows.assign(
        company=[f"c{i}" for i, _ in ends],
        datadate=[day for _, day in ends],
        fyear=[day.year - (day.month < 6) for _, day in ends],
        sic=codes,
        naics=[["325412", "713210", None][i % 3] for i, _ in ends],
    )


def quarterly_accounts(rng, companies):
    ends = [(i, day) for i in range(companies) for day in _period_ends(rng, i, 3)]
    rows = pd.DataFrame(_items(rng, QUARTERLY_ITEMS, len(ends)))
    rows = rows.assign(company=[f"c{i}" for i, _ in ends], datadate=[day for _, day in ends])
    is_late = rng.random(len(rows)) < np.where(rows.datadate >= "2017-09", 0.25, 0.01)
    delay = np.where(is_late, rng.integers(140, 260, len(rows)), rng.integers(15, 60, len(rows)))
    return rows.assign(rdq=(rows.datadate + pd.to_timedelta(delay, unit="D")).where(rng.random(len(rows)) > 0.05))
