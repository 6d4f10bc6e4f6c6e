"""The estimators by name. Their libraries are slow to import, so each loads on first use."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import cast, get_args

from optret_assets.lake.isolation import load_isolated
from optret_assets.models.estimator import Estimator
from optret_assets.models.own import own_estimator
from optret_assets.project import ProjectFolder
from optret_assets.settings.models import Effort

STAR_BYTES = 300  # for each row of a loaded panel, with its target and a fit's own arrays


@dataclass(frozen=True)
class Entry:
    """`module`, under `models`, has the estimator in its `ESTIMATORS`. `step` is what its curves count.

    `binned_copies` is how many bytes its library holds for each feature of every row, by effort.
    """

    description: str
    module: str
    step: str
    binned_copies: Mapping[Effort, int] = field(default_factory=dict)
    may_use_gpu: bool = False

    @property
    def reads_rows(self) -> bool:
        return self.module != LINEAR

    @property
    def is_gls(self) -> bool:
        """Whether it needs whole stocks, and also sees the unranked characteristics."""
        return self.module in (GLS_TREES, GLS_NETWORK)

    def bytes_per_row(self, effort: Effort, features: int) -> int:
        return STAR_BYTES + self.binned_copies.get(effort, 0) * features


LINEAR, GLS_TREES, GLS_NETWORK = "linear.estimators", "gls.trees", "gls.network"
ALWAYS_ONE = dict.fromkeys(get_args(Effort), 1)
ENTRIES = {
    "ridge": Entry("Ridge regression", LINEAR, "alpha"),
    "lasso": Entry("The lasso", LINEAR, "alpha"),
    "enet": Entry("The elastic net", LINEAR, "alpha"),
    "pcr": Entry("Principal-component regression", LINEAR, "components"),
    "pls": Entry("Partial least squares", LINEAR, "components"),
    "gbr": Entry("Gradient-boosted trees (LightGBM)", "trees.light", "trees", ALWAYS_ONE),
    "rf": Entry("A random forest (LightGBM)", "trees.light", "trees", ALWAYS_ONE),
    "dart": Entry("Boosted trees with dropout (LightGBM)", "trees.light", "trees", ALWAYS_ONE),
    "ffn": Entry("A feed-forward network (PyTorch)", "network.ffn", "epochs", may_use_gpu=True),
    "xgb": Entry("Gradient-boosted trees (XGBoost)", "trees.xgb", "trees", {"paper": 2}, may_use_gpu=True),
    "g_gbr": Entry("Boosted trees by generalized least squares (LightGBM)", GLS_TREES, "trees"),
    "g_ffn": Entry("A network by generalized least squares (PyTorch)", GLS_NETWORK, "epochs"),
    "t_gbr": Entry("The same as g_gbr, of the late return after borrow fees,", GLS_TREES, "trees"),
    "t_ffn": Entry("The same as g_ffn, of the late return after borrow fees,", GLS_NETWORK, "epochs"),
}
OWN = Entry("The project's own estimator", "", "steps", may_use_gpu=True)


def entry(name: str) -> Entry:
    """What is known of a model without loading it."""
    return ENTRIES.get(name, OWN)


def estimator(project: ProjectFolder, name: str) -> Estimator:
    """The estimator behind a model's name."""
    if name not in ENTRIES:
        return own_estimator(project, name)
    return cast(Estimator, load_isolated(f"optret_assets.models.{ENTRIES[name].module}", "ESTIMATORS", name))
