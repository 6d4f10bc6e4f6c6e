"""The models that [studies.iv-panel] may name, as far as they can be known without loading a library."""

from dataclasses import dataclass
from typing import Literal

Branch = Literal["tree", "linear", "pca"]
Family = Literal["linear", "mixed", "nonlinear"]


@dataclass(frozen=True)
class Model:
    """`module` has it in its `LEARNERS`. `published` is the original study's validation RMSE, on its own data."""

    description: str
    family: Family
    module: str
    branch: Branch = "linear"
    published: float | None = None


MODELS = {
    "ols": Model("Least squares", "linear", "regressions", published=12.01),
    "ols_interactions": Model("Least squares with interactions", "linear", "regressions", published=11.26),
    "ridge": Model("Ridge regression", "linear", "regressions", published=12.48),
    "lasso": Model("The lasso", "linear", "regressions", published=12.03),
    "enet": Model("The elastic net", "linear", "regressions", published=12.03),
    "pls": Model("Partial least squares", "linear", "regressions", "pca", 12.79),
    "lmm1": Model("A random intercept per asset", "mixed", "mixed", published=8.77),
    "lmm2": Model("lmm1 without three collinear predictors", "mixed", "mixed", published=8.77),
    "lmm3": Model("lmm2 with five products", "mixed", "mixed", published=8.77),
    "lmm4": Model("lmm3 with four squares", "mixed", "mixed", published=8.41),
    "lmm5": Model("Two correlated random slopes as well", "mixed", "mixed", published=8.38),
    "xgb": Model("Boosted trees (XGBoost)", "nonlinear", "trees", "tree", 10.70),
    "gbr": Model("Boosted trees (LightGBM)", "nonlinear", "trees", "tree", 10.61),
    "rf": Model("A random forest (LightGBM)", "nonlinear", "trees", "tree"),
    "mlp": Model("A network of 128 and 64 tanh units", "nonlinear", "network"),
}
