"""The steps that compute characteristics from accounts."""

from optret_assets.characteristics.family import Family
from optret_assets.lake.step import Step

SUMMARIES: tuple[Step, ...] = ()
FAMILIES: tuple[Family, ...] = ()
