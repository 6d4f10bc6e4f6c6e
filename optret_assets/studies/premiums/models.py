"""Building the tables of the networks, of every model's predictions, and of their speed."""

import time
import timeit
from collections.abc import Callable

import pandas as pd
import pyarrow as pa
import torch
from duckdb import DuckDBPyRelation

from optret_assets.lake.notes import Curves
from optret_assets.models.network.ffn import CPU, repeatable
from optret_assets.plan.task import Task
from optret_assets.settings.studies.premiums import Mode
from optret_assets.studies.premiums.formula import Array
from optret_assets.studies.premiums.inputs import formulas, problem
from optret_assets.studies.premiums.network import Network, tensor
from optret_assets.studies.premiums.settings import modes, schedule, settings
from optret_assets.studies.premiums.training import fit

TIMED_ROWS, TIMED_SECONDS, REPEATS = 1024, 0.02, 3


def _pairs(task: Task, split: str) -> pd.DataFrame:
    pairs: pd.DataFrame = task.db.view("premiums_pairs").filter(f"split = '{split}'").order("pair").df()
    return pairs


def fitted(mode: Mode, task: Task) -> DuckDBPyRelation:
    """A row per epoch. No test pair is read."""
    project, models = task.project, task.settings.models
    train, validation = (
        (problem(rows, mode, settings(project)), rows["future_bid"].to_numpy())
        for rows in (_pairs(task, "train"), _pairs(task, "validation"))
    )
    device = torch.device("cuda") if models.device == "auto" and torch.cuda.is_available() else CPU
    folder = task.checkpoints()
    found = fit(train, validation, schedule(project), models.seed, device, folder and folder / "epoch.pt")
    curve = pd.DataFrame(found.curve, range(1, len(found.curve) + 1), ["train_mae", "validation_mae"])
    lines = {"training": curve["train_mae"], "validation": curve["validation_mae"]}
    task.notes["learning curve"] = Curves("Epoch", "MAE in dollars", lines, is_percent=False)
    weights = [found.weights if epoch == found.best else None for epoch in curve.index]
    rows = {"epoch": curve.index, **dict(curve.items()), "inputs": [found.inputs] * len(curve), "weights": weights}
    return task.db.from_arrow(pa.table(rows))


def _pricers(task: Task, mode: Mode, pairs: pd.DataFrame) -> dict[str, Callable[[], Array]]:
    """Each model with its inputs at hand."""
    kept = task.db.view(f"premiums_network_{mode}").filter("weights is not null")
    [(names, weights)] = kept.select("inputs, weights").fetchall()
    network, given = Network.restored(weights), problem(pairs, mode, settings(task.project))
    inputs = tensor(given.inputs[names])
    return {"network": lambda: given.bids(network.predict(inputs)), **formulas(pairs, mode)}


def predictions(task: Task) -> DuckDBPyRelation:
    """For the test pairs."""
    pairs, parts = _pairs(task, "test"), []
    for mode in modes(task.project):
        with repeatable(CPU):
            found = {model: price() for model, price in _pricers(task, mode, pairs).items()}
        # The formula gives a mid. A network that beats it may only have learned the spread.
        less_spread = (found["bs_implied"] - (pairs["ask"] - pairs["bid"]) / 2).clip(lower=0)
        wide = pairs[["pair"]].assign(mode=mode, **found, bs_less_spread=less_spread, last_bid=pairs["bid"])
        parts.append(wide.melt(["mode", "pair"], var_name="model", value_name="prediction"))
    return task.db.from_arrow(pa.Table.from_pandas(pd.concat(parts), preserve_index=False))


def speeds(task: Task) -> DuckDBPyRelation:
    """Each model prices one pair at a time, and then many at once."""
    pairs, mode = _pairs(task, "test"), modes(task.project)[0]
    with repeatable(CPU):
        rows = [
            {"model": model, "batch": size, "seconds": _seconds(price) / size}
            for size in (1, min(TIMED_ROWS, len(pairs)))
            for model, price in _pricers(task, mode, pairs[:size]).items()
        ]
    return task.db.from_arrow(pa.Table.from_pylist(rows))


def _seconds(call: Callable[[], object]) -> float:
    """The best of a few tries, in this thread's processor time, which other work on the machine disturbs least."""
    timer, calls = timeit.Timer(call, timer=time.thread_time), 1
    while timer.timeit(calls) < TIMED_SECONDS:
        calls *= 4
    return min(timer.repeat(REPEATS, calls)) / calls
