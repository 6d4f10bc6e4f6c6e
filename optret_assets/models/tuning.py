"""Searching a space of settings with Optuna, in rungs: many are tried on few rows, and the best go on to more.

A search is a function of its seed. After a kill it is therefore replayed from the start, with each finished trial
read back instead of fitted, and ends exactly as it would have.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np
import optuna
from optuna.distributions import BaseDistribution

from optret_assets.models.checkpoints import Checkpoints
from optret_assets.models.estimator import AVERAGED, Parameters, Search, Trial

Space = Mapping[str, BaseDistribution]
FEWEST_ROWS = 2_000  # a rung with fewer would prune by luck


@dataclass(frozen=True)
class Rung:
    """The best `trials` so far are fitted anew for up to `steps` trees or epochs, on a `share` of the rows."""

    trials: int
    steps: int = 1
    share: float = 1.0
    most_rows: int | None = None

    def rows(self, available: int) -> int:
        return min(available, self.most_rows or available, max(FEWEST_ROWS, round(available * self.share)))


@dataclass(frozen=True)
class Schedule:
    """The first rung tries the `good` settings, and then Optuna's TPE proposals. With none, it draws at random.

    A `pruner` may stop a trial between its steps. Trials run `side_by_side` if each uses one thread.
    """

    rungs: Sequence[Rung]
    good: Sequence[Parameters] = ()
    pruner: Callable[[], optuna.pruners.BasePruner] | None = None
    side_by_side: bool = False


@dataclass(frozen=True)
class Attempt:
    """What to fit: a setting, for up to `steps`, on `rows` training rows that are drawn with `rows_seed`.

    The last rung has `final_rows`. `should_stop(step, validation_mse)` is the pruner's verdict after a step.
    """

    parameters: Parameters
    steps: int
    rows: int
    final_rows: int
    rows_seed: int
    seed: int
    should_stop: Callable[[int, float], bool] = lambda step, validation_mse: False

    def scaled(self, size: int, full_size_rows: int) -> int:
        """A leaf or batch size that suits `full_size_rows` or more, shrunk for less data and for an early rung."""
        return round(size * self.rows / max(self.final_rows, full_size_rows))


def tune(fit: Callable[[Attempt], Trial], space: Space, schedule: Schedule, rows: int, search: Search) -> list[Trial]:
    """Every trial as of its last rung, best first. The best of the last rung have their fits."""
    return _Tuner(fit, space, schedule, rows, search).run()


class _Tuner:
    def __init__(
        self, fit: Callable[[Attempt], Trial], space: Space, schedule: Schedule, rows: int, search: Search
    ) -> None:
        self._fit, self._space, self._schedule, self._rows, self._search = fit, dict(space), schedule, rows, search
        self._checkpoints = Checkpoints(search.checkpoints)
        self._trials: dict[int, Trial] = {}
        optuna.logging.set_verbosity(optuna.logging.WARNING)
        sampler: optuna.samplers.BaseSampler = optuna.samplers.RandomSampler(search.seed)
        if schedule.good:
            sampler = optuna.samplers.TPESampler(n_startup_trials=len(schedule.good), seed=search.seed)
        pruner = schedule.pruner() if schedule.pruner else optuna.pruners.NopPruner()
        self._study = optuna.create_study(sampler=sampler, pruner=pruner)
        for parameters in schedule.good:
            self._study.enqueue_trial(parameters)

    def run(self) -> list[Trial]:
        asked: list[optuna.Trial] = []
        for size in self._waves():
            wave = [self._study.ask(self._space) for _ in range(size)]
            self._climb(0, wave)
            for proposal in wave:
                self._study.tell(proposal, self._trials[proposal.number].validation_mse)
            asked += wave
        for level, rung in enumerate(self._schedule.rungs[1:], start=1):
            self._climb(level, [asked[number] for number in self._best_first()[: rung.trials]])
        return [self._trials[number] for number in self._best_first()]

    def _waves(self) -> list[int]:
        """How many settings to ask for at a time. A wave knows the results of earlier ones only."""
        total, good = self._schedule.rungs[0].trials, len(self._schedule.good)
        return [1] * total if self._schedule.pruner else [min(good, total), max(total - good, 0)]

    def _best_first(self) -> list[int]:
        return sorted(self._trials, key=lambda number: (self._trials[number].standing, number))

    def _climb(self, level: int, proposals: list[optuna.Trial]) -> None:
        for proposal, trial in zip(proposals, self._each(level, proposals), strict=True):
            self._trials[proposal.number] = trial
            # The paper's 512 fits would fill the memory and the disk.
            for number in self._best_first()[AVERAGED:]:
                if self._trials[number].fitted:
                    self._trials[number] = replace(self._trials[number], fitted=None)
                    self._checkpoints.keep(number, self._trials[number])

    def _each(self, level: int, proposals: list[optuna.Trial]) -> Iterator[Trial]:
        if not self._schedule.side_by_side or self._search.threads == 1:
            yield from (self._trial(level, proposal) for proposal in proposals)
            return
        pool = ThreadPoolExecutor(self._search.threads)
        try:
            yield from pool.map(lambda proposal: self._trial(level, proposal), proposals)
        finally:
            pool.shutdown(cancel_futures=True)

    def _trial(self, level: int, proposal: optuna.Trial) -> Trial:
        def should_stop(step: int, validation_mse: float) -> bool:
            proposal.report(validation_mse, step)
            return proposal.should_prune()

        if trial := self._checkpoints.recall(level, proposal.number):
            if self._schedule.pruner:
                for step, validation_mse in enumerate(trial.curve, start=1):
                    should_stop(step, math.nan if validation_mse is None else validation_mse)
            return trial
        rung, is_last = self._schedule.rungs[level], level == len(self._schedule.rungs) - 1
        seed = self._seed(level, proposal.number + 1)
        # Rivals are compared on the same rows. Finalists are averaged, so each draws its own.
        rows_seed = seed if is_last else self._seed(level)
        final_rows = self._schedule.rungs[-1].rows(self._rows)
        attempt = Attempt(proposal.params, rung.steps, rung.rows(self._rows), final_rows, rows_seed, seed)
        trial = self._fit(replace(attempt, should_stop=should_stop) if self._schedule.pruner else attempt)
        is_sound = math.isfinite(trial.validation_mse)
        error = trial.validation_mse if is_sound else math.inf
        trial = replace(trial, validation_mse=error, rung=level, fitted=trial.fitted if is_last and is_sound else None)
        self._checkpoints.keep(proposal.number, trial)
        return trial

    def _seed(self, *path: int) -> int:
        return int(np.random.default_rng([self._search.seed, *path]).integers(2**31))
