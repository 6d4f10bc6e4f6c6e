"""The few characteristics that `g_en` and `tradable` also see as they are, beside their ranks."""

from collections.abc import Iterable, Sequence

from optret_assets.lake.table import Column, Table
from optret_assets.market.columns import CONTRACT_ID, FORMATION_DATE
from optret_assets.models.registry import entry
from optret_assets.models.star import Star
from optret_assets.plan.task import Task

SUFFIX = "__unranked"
PLAIN = ("m_degree", "delta")
IN_LOGS = ("ttm", "moneyness", "iv", "atm_iv", "gamma", "vega", "mid", "optspread")
UNRANKED_PANEL = Table(
    "unranked_panel",
    "The characteristics of the panel's contract rows that g_en and tradable also see unranked.",
    ("formation_date", "contract_id"),
    (
        FORMATION_DATE,
        CONTRACT_ID,
        *(Column(name + SUFFIX, "float", f"`{name}` itself.") for name in PLAIN),
        *(Column(name + SUFFIX, "float", f"The log of `{name}`.") for name in IN_LOGS),
    ),
)


def are_needed(names: Iterable[str]) -> bool:
    """Whether any of those models sees them."""
    return any(entry(name).is_gls for name in names)


def with_unranked(task: Task, star: Star, unranked: str) -> Star:
    """The same star, whose contract rows also have the columns of that table."""
    name = f"{star.contracts}_and_unranked"
    task.db.sql(f"from {star.contracts} inner join {unranked} using (formation_date, contract_id)").create_view(name)
    return Star(task.db, name, star.stocks)


def positions_star(task: Task, contracts: str, names: Iterable[str]) -> Star:
    """The star from which those models forecast a month's positions."""
    star = Star(task.db, contracts, "stock_features")
    if not are_needed(names):
        return star
    task.define("models/unranked")
    return with_unranked(task, star, "unranked")


def characteristic_of(feature: str) -> str:
    """The one that a feature is made of."""
    return feature.removesuffix(SUFFIX)


def extended(star: Star, features: Sequence[str]) -> list[str]:
    """Those features and their unranked forms, in the star's order."""
    return [name for name in star.features if characteristic_of(name) in features]
