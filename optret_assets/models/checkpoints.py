"""A search's finished trials on disk, so that a killed search does not fit them again."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from optret_assets.lake.checksums import read_sealed, write_sealed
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
        """None for a trial that has to be fitted: its file is absent or damaged."""
        content = read_sealed(self.folder / f"{rung}-{number}") if self.folder else None
        if content is None:
            return None
        header, _, fitted = content.partition(b"\n")
        parameters, validation_mse, curve = json.loads(header)
        return Trial(parameters, validation_mse, fitted or None, tuple(curve), rung)

    def keep(self, number: int, trial: Trial) -> None:
        if self.folder:
            header = to_json([trial.parameters, trial.validation_mse, trial.curve])
            write_sealed(self.folder / f"{trial.rung}-{number}", header.encode() + b"\n" + (trial.fitted or b""))
