"""A project's own estimators: Python files that `[models.estimators]` names."""

import json
import sys
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from types import ModuleType
from typing import cast

import numpy as np

from optret_assets.errors import OptretError, blamed_on
from optret_assets.lake import isolation
from optret_assets.lake.basis import depend_on, fact
from optret_assets.lake.code import library_version, script_version
from optret_assets.models.checkpoints import to_json
from optret_assets.models.estimator import Estimator, Search, Trial
from optret_assets.models.panel import Panel, Vector
from optret_assets.models.sample import Sample
from optret_assets.plan import Plan
from optret_assets.project import ProjectFolder

SEE_MANUAL = "docs/estimators.md has the interface and an example."
PICKLE_STARTS = tuple(bytes([0x80, protocol]) for protocol in range(2, 6))


def own_estimator(project: ProjectFolder, name: str) -> Estimator:
    """Run the file, and check whatever its two functions return."""
    file = project.settings.models.estimator_file(name)
    depend_on(estimator_version, file, name)
    path, source = project.folder / file, _source(project, file, name)
    if isolation.IS_NEEDED:
        with blamed_on(path, SEE_MANUAL):
            libraries = script_version(source).libraries
        isolation.family_of(libraries, file)  # refuses a file that would crash
    # It gets a process of its own there, since the packages that it imports may load any library.
    return cast(Estimator, isolation.isolated(partial(_load, name, path, source), f"the estimator {name}"))


def require_readable(name: str, plan: Plan) -> None:
    """Raise if the estimator's file is not there."""
    _source(plan.project, plan.settings.models.estimator_file(name), name)


@fact("{0}")
def estimator_version(plan: Plan, file: str, name: str) -> list[str]:
    """That of its code, and those of the learning libraries that it imports. The file is read but not run."""
    source = _source(plan.project, file, name)
    with blamed_on(plan.project.folder / file, SEE_MANUAL):
        version = script_version(source)
    return [version.hash, *(library_version(plan, library) for library in version.libraries)]


def _source(project: ProjectFolder, file: str, name: str) -> bytes:
    try:
        return (project.folder / file).read_bytes()
    except OSError as error:
        raise OptretError(
            f"The estimator {name} cannot be read from {file}: {error.strerror}.",
            "Correct its path under [models.estimators]; it is relative to the project.",
        ) from None


@cache
def _load(name: str, path: Path, source: bytes) -> Estimator:
    module = ModuleType(f"optret_estimator_{name}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    with blamed_on(path, SEE_MANUAL):
        exec(compile(source, path, "exec"), vars(module))
    for function in ("search", "predict"):
        if not callable(getattr(module, function, None)):
            raise OptretError(f"{path} defines no function `{function}`.", SEE_MANUAL)
    return _Checked(module, path)


def _is_pickle(fitted: bytes | bytearray | None) -> bool:
    return bool(fitted and fitted.startswith(PICKLE_STARTS) and fitted.endswith(b"."))


def _plain(trial: Trial) -> Trial:
    """In Python's own types, from NumPy's."""
    return Trial(
        json.loads(to_json(dict(trial.parameters))),
        float(trial.validation_mse),
        bytes(trial.fitted) if trial.fitted else None,
        tuple(None if error is None else float(error) for error in trial.curve),
        int(trial.rung),
    )


@dataclass(frozen=True)
class _Checked:
    module: ModuleType
    path: Path

    def search(self, train: Sample, validation: Sample, search: Search) -> list[Trial]:
        train.panel, validation.panel  # noqa: B018 - read first, so that a failure in reading is not blamed on the file
        with blamed_on(self.path, SEE_MANUAL):
            trials = self.module.search(train, validation, search)
        if not isinstance(trials, list) or not all(isinstance(trial, Trial) for trial in trials):
            raise OptretError(f"`search` in {self.path} must return a list of Trial.", SEE_MANUAL)
        if any(not isinstance(trial.fitted, bytes | bytearray | None) or _is_pickle(trial.fitted) for trial in trials):
            raise OptretError(
                f"`search` in {self.path} returned a fit that is a pickle, or is not bytes.",
                "Store it in its library's own format or as JSON: opening a pickle can run any code.",
            )
        with blamed_on(self.path, SEE_MANUAL):
            return [_plain(trial) for trial in trials]

    def predict(self, fitted: bytes, panel: Panel, threads: int) -> Vector:
        with blamed_on(self.path, SEE_MANUAL):
            forecasts = np.asarray(self.module.predict(fitted, panel, threads), dtype=np.float64)
        if forecasts.shape != (len(panel),) or not np.isfinite(forecasts).all():
            raise OptretError(
                f"`predict` in {self.path} must return one finite number for each of the {len(panel):,} rows, "
                f"and returned {np.isfinite(forecasts).sum():,} in the shape {forecasts.shape}.",
                SEE_MANUAL,
            )
        return forecasts
