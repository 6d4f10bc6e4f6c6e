"""The steps that compute characteristics from the volatility surface."""

from optret_assets.characteristics.family import Family

FAMILIES: tuple[Family, ...] = ()
