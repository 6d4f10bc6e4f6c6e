"""The sample: one contract seen on two days. It is split by date, and no pair reaches out of its split."""

from datetime import date
from itertools import pairwise

import pandas as pd
import pyarrow as pa
from duckdb import DuckDBPyRelation

from optret_assets.errors import OptretError, name_some
from optret_assets.months import first_day
from optret_assets.plan.dates import first_month
from optret_assets.plan.task import Task
from optret_assets.settings.studies.premiums import PremiumsSettings
from optret_assets.studies.premiums.formula import Array, implied_volatility
from optret_assets.studies.premiums.settings import schedule, settings

SPLITS = ("train", "validation", "test")
FEWEST_PAIRS = 20
VALIDATION_PART = 5  # a fifth as many pairs as for training


def sampled_pairs(task: Task) -> DuckDBPyRelation:
    """The rows of `premiums_pairs`."""
    project, seed = task.project, task.settings.models.seed
    task, own, sizes = task.within("studies/premiums"), settings(project), schedule(project)
    spans = split_days(_usable_days(task, own), own)
    limits = sizes.train_rows, max(sizes.train_rows // VALIDATION_PART, 100), sizes.test_rows
    horizons, parts = own.horizons, []
    for split, (first, last), most in zip(SPLITS, spans, limits, strict=True):
        task.provide("horizons", pa.table({"horizon": horizons}))
        task.store("starts", first_day=first, last_day=last, seed=seed, most_rows=most)
        task.store("usable_quotes", first_day=first, last_day=last)
        part = task.sql("pairs", seed=seed, most_rows=most).df().assign(split=split)
        task.db.execute("drop table horizons; drop table starts; drop table usable_quotes")
        if len(part) < FEWEST_PAIRS:
            raise OptretError(
                f"The premiums study's {split} days, {first} to {last}, have {len(part)} pairs of usable quotes "
                f"{' or '.join(map(str, horizons))} trading days apart, and it needs {FEWEST_PAIRS}.",
                "Add data, or under [studies.premiums] choose `horizons` that its dates have, or other shares.",
            )
        if split == "train":  # no model is scored at a horizon that the network never saw
            horizons = sorted(map(int, part["horizon"].unique()))
        parts.append(part.sort_values(["date", "contract_id", "horizon"]))
    rows = pd.concat(parts, ignore_index=True)
    rows = rows.assign(pair=rows.index, iv=_own_volatility(rows))
    return task.db.from_arrow(pa.Table.from_pandas(rows))


def _usable_days(task: Task, own: PremiumsSettings) -> list[date]:
    days = task.calendar.days
    task.provide("day_numbers", pa.table({"date": days, "day_number": range(len(days))}))
    task.provide("named", pa.table({"underlying": pa.array(own.underlyings, pa.string())}))
    unknown = task.db.sql("from named anti join quotes using (underlying) order by all").fetchall()
    if unknown:
        raise OptretError(
            f"The quotes have no underlying named {name_some([repr(name) for (name,) in unknown])}.",
            'Correct studies.premiums.underlyings. `optret sql "select distinct underlying from quotes"` lists them.',
        )
    if not own.underlyings and not task.db.sql("from quotes where is_standard limit 1").fetchall():
        raise OptretError(
            "The quotes have no standard contract on a stock.",
            'To study an index or a fund, name it under [studies.premiums]: underlyings = ["SPY"].',
        )
    task.store("sample/priced_days", "stock_days", "market_days")
    task.provide("kinds", pa.table({"is_call": [True, False] if own.puts else [True]}))
    task.define("candidates")
    start = first_day(task.ask(first_month)) if task.settings.has_quotes else date.min
    return [day for (day,) in task.db.sql("select distinct date from candidates order by 1").fetchall() if day >= start]


def split_days(days: list[date], own: PremiumsSettings) -> list[tuple[date, date]]:
    """The first and last day of each split. Each needs two days, to have a pair."""
    shares = (0, own.train_share, own.train_share + own.validation_share, 1)
    cuts = [int(share * len(days) + 1e-9) for share in shares]
    parts = [days[start:end] for start, end in pairwise(cuts)]
    if min(map(len, parts)) < 2:
        counts = ", ".join(f"{len(part)} for {split}" for split, part in zip(SPLITS, parts, strict=True))
        raise OptretError(
            f"Too little history for the premiums study: {len(days)} days have quotes, a rate, and 10 stock returns "
            f"in the 21 trading days before. That leaves {counts}, and each needs 2.",
            "Add data: 30 trading days in a row are enough for the default shares under [studies.premiums].",
        )
    return [(part[0], part[-1]) for part in parts]


def _own_volatility(rows: pd.DataFrame) -> Array:
    """From the mid and by the benchmark's own formula, so that it reprices the first day whatever a vendor says."""
    years = rows["years_ahead"] + rows["years_left"]
    values = ((rows["bid"] + rows["ask"]) / 2, rows["is_call"], rows["spot"], rows["strike"], years, rows["rate"])
    return implied_volatility(*(column.to_numpy() for column in values))
