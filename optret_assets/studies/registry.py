"""Which companion studies there are. Each is a package whose `study.py` has a `STUDY`."""

from importlib import import_module
from typing import TYPE_CHECKING

from optret_assets.errors import OptretError

if TYPE_CHECKING:
    from optret_assets.studies.study import Study

STUDY_NAMES = [
    "vix",
    "iv-panel",
    "pricing",
    "premiums",
]


def study_named(name: str) -> "Study":
    """It is imported on use, since its settings build on the file's and the file's on these."""
    if name not in STUDY_NAMES:
        raise OptretError(f"There is no study named {name!r}.", f"Choose from {', '.join(STUDY_NAMES)}.")
    study: Study = import_module(f"optret_assets.studies.{name.replace('-', '_')}.study").STUDY
    return study
