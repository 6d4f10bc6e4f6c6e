"""Fitting one year's model."""

import json

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyRelation

from optret_assets.config import Effort, ModelName
from optret_assets.errors import OptretError
from optret_assets.lake.task import Task
from optret_assets.models.estimator import Search
from optret_assets.models.panel import Sample, Star
from optret_assets.models.registry import estimator

# The forecast is the mean of this many trials. Eight, the paper's number, would be most of a quick search.
TRIALS_KEPT: dict[Effort, int] = {"quick": 4, "standard": 8, "paper": 8}
MIN_ROWS = 30


def fit_model(name: ModelName, task: Task) -> DuckDBPyRelation:
    """Search on the year's training and validation periods. The best trials are kept as fitted, with no refit."""
    year, settings = int(task.partition), task.plan.settings.models
    split = task.plan.split(year)
    dates = {
        "training": [period.formation_date for period in split.train],
        "validation": [period.formation_date for period in split.validation],
    }
    star = Star(task.db, "panel", "stock_panel")
    features = star.varying(dates["training"])
    samples = []
    for part, days in dates.items():
        sample = Sample(star.load(days, features), star.column("target", days).astype(np.float64))
        if len(sample.target) < MIN_ROWS:
            raise OptretError(
                f"Too little history: the {part} periods for {year} hold {len(sample.target)} positions, "
                f"and a model needs {MIN_ROWS}.",
                "Add data, or see what the filters drop: "
                '`optret sql "select dropped_by, count(*) from filter_verdicts group by all"`.',
            )
        task.notes[part] = f"{len(sample.target):,} positions, formed {days[0]} to {days[-1]}"
        samples.append(sample)

    train, validation = samples
    trials = estimator(name).search(train, validation, Search(settings.effort, settings.seed, task.threads))
    trials.sort(key=lambda trial: trial.validation_mse)
    task.notes["features"] = len(features)
    task.notes["best validation R2"] = float(1 - trials[0].validation_mse / np.mean(validation.target**2))
    rows = [
        {
            "year": year,
            "rank": rank,
            "validation_mse": trial.validation_mse,
            "parameters": json.dumps(trial.parameters),
            "seed": settings.seed,
            "first_train_date": dates["training"][0],
            "first_validation_date": dates["validation"][0],
            "last_validation_date": dates["validation"][-1],
            "features": train.panel.names,
            "fitted": trial.fitted if rank <= TRIALS_KEPT[settings.effort] else None,
        }
        for rank, trial in enumerate(trials, start=1)
    ]
    return task.db.from_arrow(pa.Table.from_pylist(rows))
