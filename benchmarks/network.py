"""An epoch of the network on the star, and in plain PyTorch on the dense matrix.

Both have the same layers, batch size, optimizer and number of threads. Each of the paper's three widths is timed, with
three hidden layers, and the quickest of three epochs counts. `same_dropout_ratio` gives the baseline optret's cheaper
dropout too, which leaves the gain from the star alone.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch
from torch import Tensor, nn

from benchmarks.measuring import THREADS, Cost, Result, measured
from benchmarks.panels import Generator
from optret_assets.models.network.layers import Dropout, stack
from optret_assets.models.network.training import Trainer, TrainingRows

WIDTHS, EPOCHS = (32, 64, 128), 3
LAYERS, DROPOUT, RATE, DECAY, BATCH = 3, 0.25, 0.01, 0.05, 4096
CPU = torch.device("cpu")


def epoch(scratch: Path) -> Result:
    """520,000 rows. The search gives each network one thread, so the ratio on one thread is also given."""
    sample = Generator(800, seed=1).sample(range(25))
    rows = TrainingRows(sample, CPU)
    x, y = torch.from_numpy(sample.panel.dense(slice(None))), torch.from_numpy(sample.target).float()
    ways = {"star": partial(_star, rows, len(sample)), "dense": partial(_dense, x, y)}
    ways["same dropout"] = partial(_dense, x, y, has_cheap_dropout=True)
    seconds = {}
    with measured() as whole:
        for threads in dict.fromkeys((1, THREADS)):
            torch.set_num_threads(threads)
            for name, way in ways.items():
                seconds[name, threads] = sum(_quickest(way(width)).seconds for width in WIDTHS)
    return {
        "ratio": round(seconds["dense", THREADS] / seconds["star", THREADS], 2),
        "seconds": round(seconds["star", THREADS], 2),
        "baseline_seconds": round(seconds["dense", THREADS], 2),
        "one_thread_ratio": round(seconds["dense", 1] / seconds["star", 1], 2),
        "same_dropout_ratio": round(seconds["same dropout", THREADS] / seconds["star", THREADS], 2),
        "peak_memory_mb": whole.peak_memory_mb,
        "rows": len(sample),
    }


def _quickest(run_epoch: Callable[[], None]) -> Cost:
    costs = []
    for _ in range(EPOCHS):
        with measured() as cost:
            run_epoch()
        costs.append(cost)
    return min(costs, key=lambda cost: cost.seconds)


def _star(rows: TrainingRows, count: int, width: int) -> Callable[[], None]:
    setting = {"layers": LAYERS, "dropout": DROPOUT, "learning_rate": RATE, "weight_decay": DECAY, "batch_size": BATCH}
    return partial(Trainer(rows, setting | {"width": width}, seed=0).train_epoch, count)


def _dense(x: Tensor, y: Tensor, width: int, has_cheap_dropout: bool = False) -> Callable[[], None]:
    network = stack(x.shape[1], [width >> layer for layer in range(LAYERS)])
    optimizer = torch.optim.AdamW(network.parameters(), RATE, weight_decay=DECAY, amsgrad=True, fused=True)
    drop = Dropout(DROPOUT, BATCH * width, torch.Generator(), CPU) if has_cheap_dropout else nn.Dropout(DROPOUT)

    def run_epoch() -> None:
        for batch in torch.randperm(len(x)).split(BATCH):  # type: ignore[no-untyped-call]
            optimizer.zero_grad()
            values = x.index_select(0, batch)
            for layer in network:
                values = drop(values) if isinstance(layer, nn.Dropout) else layer(values)
            nn.functional.mse_loss(values.squeeze(1), y[batch]).backward()  # type: ignore[no-untyped-call]
            optimizer.step()

    return run_epoch
