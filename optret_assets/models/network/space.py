"""The paper's space of network settings, and how each effort searches it."""

from functools import partial

from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution
from optuna.pruners import SuccessiveHalvingPruner

from optret_assets.models.tuning import Attempt, Rung, Schedule, Space
from optret_assets.settings.models import Effort

PATIENCE = 8  # epochs without a gain on validation
BATCH_SIZES = (4096, 16384, 65536)
FULL_SIZE_ROWS = 8 * BATCH_SIZES[-1]  # with fewer rows, batches shrink in proportion
SMALLEST_BATCH = 256  # about ten stocks, for batch normalization

SPACE: Space = {
    "width": CategoricalDistribution((32, 64, 128)),
    "layers": IntDistribution(1, 5),
    "dropout": FloatDistribution(0, 0.5),
    "learning_rate": CategoricalDistribution((0.001, 0.01, 0.1)),
    "weight_decay": FloatDistribution(0, 0.1),
    "batch_size": CategoricalDistribution(BATCH_SIZES),
}
# Settings to start from, in the order of SPACE. `quick` takes the first few.
GOOD = [
    dict(zip(SPACE, values, strict=True))
    for values in (
        (64, 2, 0.2, 0.001, 0.01, 4096),
        (64, 2, 0.2, 0.01, 0.1, 4096),
        (64, 3, 0.1, 0.001, 0.01, 4096),
        (32, 1, 0.1, 0.01, 0.1, 4096),
        (128, 3, 0.1, 0.01, 0.1, 4096),
        (32, 2, 0.05, 0.01, 0.1, 16384),
    )
]
# An epoch on fewer rows than there are draws its own each time.
SCHEDULES: dict[Effort, Schedule] = {
    "quick": Schedule([Rung(4, steps=8, most_rows=250_000)], GOOD, side_by_side=True),
    "standard": Schedule(
        [Rung(8, steps=8, share=0.5, most_rows=500_000), Rung(4, steps=32, most_rows=2_000_000)],
        GOOD,
        side_by_side=True,
    ),
    "paper": Schedule(
        [Rung(256, steps=64)], pruner=partial(SuccessiveHalvingPruner, min_resource=8, reduction_factor=4)
    ),
}


def batch_size(attempt: Attempt) -> int:
    """The setting's batch size, for the rows of an epoch."""
    return max(SMALLEST_BATCH, attempt.scaled(attempt.parameters["batch_size"], FULL_SIZE_ROWS))
