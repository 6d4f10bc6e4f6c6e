"""Finding a companion study. Each is a package whose `study.py` has a `STUDY`."""

from importlib import import_module
from typing import TYPE_CHECKING

from optret_assets.errors import OptretError
from optret_assets.settings.studies import STUDY_SECTIONS

if TYPE_CHECKING:
    from optret_assets.studies.study import Study


def study_named(name: str) -> "Study":
    """It is imported on use, so that a command which needs no study loads none."""
    if name not in STUDY_SECTIONS:
        raise OptretError(f"There is no study named {name!r}.", f"Choose from {', '.join(STUDY_SECTIONS)}.")
    study: Study = import_module(f"optret_assets.studies.{name.replace('-', '_')}.study").STUDY
    return study
