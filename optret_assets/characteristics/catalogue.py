"""The catalogue: one entry per characteristic. The tables' columns, the models' inputs and the docs come from it."""

from collections.abc import Sequence
from dataclasses import dataclass

from optret_assets.characteristics.accounts import steps as accounts
from optret_assets.characteristics.entry import Characteristic
from optret_assets.characteristics.family import Family
from optret_assets.characteristics.options import steps as options
from optret_assets.characteristics.stocks import steps as stocks
from optret_assets.characteristics.surface import steps as surface


@dataclass(frozen=True)
class Catalogue:
    """The first family has a row for each position, and the key of every other."""

    families: Sequence[Family]

    @property
    def entries(self) -> list[Characteristic]:
        return [entry for family in self.families for entry in family.entries]


BUILT_IN = Catalogue((*options.FAMILIES, *surface.FAMILIES, *stocks.FAMILIES, *accounts.FAMILIES))
