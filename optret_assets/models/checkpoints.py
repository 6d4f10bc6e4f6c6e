"""A search's finished trials on disk, so that a killed search does not fit them again."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from optret_assets.lake.files import replacing
from optret_assets.models.estimator import Trial


def to_json(value: object) -> str:
    """NumPy's numbers and arrays are written like Python's."""

    def plain(item: object) -> object:
        if isinstance(item, np.generic | np.ndarray):
            return item.tolist()
        raise TypeError(f"{item!r} cannot be written as JSON")

    return json.dumps(value, default=plain)


@dataclass(frozen=True)
class Checkpoints:
    """A file per trial and rung: a line of JSON, then the fit. Without a folder nothing is kept."""

    folder: Path | None

    def recall(self, rung: int, number: int) -> Trial | None:
        if not self.folder:
            return None
        try:
            header, _, fitted = (self.folder / f"{rung}-{number}").read_bytes().partition(b"\n")
        except FileNotFoundError:
            return None
        parameters, validation_mse, curve = json.loads(header)
        return Trial(parameters, validation_mse, fitted or None, tuple(curve), rung)

    def keep(self, number: int, trial: Trial) -> None:
        if self.folder:
            header = to_json([trial.parameters, trial.validation_mse, trial.curve])
            with replacing(self.folder / f"{trial.rung}-{number}") as scratch:
                scratch.write_bytes(header.encode() + b"\n" + (trial.fitted or b""))
