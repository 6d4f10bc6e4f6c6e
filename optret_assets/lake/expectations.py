"""Great Expectations suites, run on a partition before it is published."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from optret_assets.lake.task import BaseTask

PLACE = "place"  # the column of a suite's frame that tells a user where to find the row
BETWEEN = "ExpectColumnValuesToBeBetween"
Limits = tuple[NDArray[np.float64], NDArray[np.float64]]


@dataclass(frozen=True)
class Rule:
    """An expectation, by its class name and arguments, with what its failure means and what mends it."""

    name: str
    expectation: str
    arguments: Mapping[str, object]
    cause: str
    remedy: str


@dataclass(frozen=True)
class Verdict:
    """A suite's outcome. `failure` is the first broken rule, and `place` the first row that broke it."""

    suite: str
    outcomes: pd.DataFrame | None = field(compare=False)
    failure: Rule | None
    place: str | None
    is_blocking: bool = True


# By suite and types of columns: the least and the greatest value of each column that has passed.
_passed: dict[str, Limits] = {}


@dataclass(frozen=True)
class Suite:
    """Rules over a frame drawn from the task's connection, where `candidate` holds the unpublished rows.

    Rows that fail a suite are not published, unless it only warns.
    """

    name: str
    description: str
    frame: Callable[[Any], pd.DataFrame]
    rules: tuple[Rule, ...]
    is_blocking: bool = True

    def validate(self, task: BaseTask) -> Verdict:
        return self.validate_frame(self.frame(task))

    def recalled(self, broken_rule: str | None) -> Verdict:
        """The verdict on rows that were validated earlier, without its details."""
        failure = next((rule for rule in self.rules if rule.name == broken_rule), None)
        return Verdict(self.name, None, failure, None, self.is_blocking)

    def validate_frame(self, frame: pd.DataFrame) -> Verdict:
        """Rules set limits on values, or on types. So a frame passes if values on either side of all its own have."""
        limited = sorted({str(rule.arguments["column"]) for rule in self.rules if rule.expectation == BETWEEN})
        values = frame[limited].to_numpy(float, na_value=np.nan)
        key = f"{self.name} {self.rules} {frame.dtypes.to_dict()}"
        low, high = _passed.get(key, (np.full(len(limited), np.inf), np.full(len(limited), -np.inf)))
        is_known = key in _passed or all(rule.expectation == BETWEEN for rule in self.rules)
        if is_known and not ((values < low) | (values > high)).any():
            outcomes = pd.DataFrame({"rule": [rule.name for rule in self.rules], "passed": True, "failures": 0})
            return Verdict(self.name, outcomes, None, None, self.is_blocking)
        verdict = self._judge(frame)
        if not verdict.failure:
            _passed[key] = np.fmin.reduce(np.vstack([low, values])), np.fmax.reduce(np.vstack([high, values]))
        return verdict

    def _judge(self, frame: pd.DataFrame) -> Verdict:
        import great_expectations as gx

        batch = _dataframe_batches().get_batch({"dataframe": frame})
        expectations = [
            getattr(gx.expectations, rule.expectation)(**rule.arguments, meta={"rule": rule.name})
            for rule in self.rules
        ]
        validation = batch.validate(gx.ExpectationSuite(self.name, expectations=expectations))
        results = {result.expectation_config.meta["rule"]: result for result in validation.results}
        outcomes = pd.DataFrame(
            {
                "rule": rule.name,
                "passed": bool(results[rule.name].success),
                "failures": results[rule.name].result.get("unexpected_count", 0),
            }
            for rule in self.rules
        )
        failure = next((rule for rule in self.rules if not results[rule.name].success), None)
        rows = results[failure.name].result.get("partial_unexpected_index_list") if failure else None
        return Verdict(self.name, outcomes, failure, str(frame[PLACE][rows[0]]) if rows else None, self.is_blocking)


def between(column: str, low: float | None = None, high: float | None = None) -> tuple[str, Mapping[str, object]]:
    """The commonest expectation. Nulls pass it."""
    return BETWEEN, {"column": column, "min_value": low, "max_value": high}


@cache
def _dataframe_batches() -> Any:
    """A context that lives in memory, draws no progress bars and sends no usage statistics."""
    import great_expectations as gx
    from great_expectations.data_context.types import base

    config = base.DataContextConfig(
        store_backend_defaults=base.InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
        analytics_enabled=False,
        progress_bars=base.ProgressBarsConfig(globally=False),
    )
    source = gx.get_context(mode="ephemeral", project_config=config).data_sources.add_pandas("optret")
    return source.add_dataframe_asset("candidate").add_batch_definition_whole_dataframe("whole")
