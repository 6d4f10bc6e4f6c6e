"""[studies.vix]. docs/studies/vix.md is its manual."""

from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from optret_assets.settings.section import LISTED, Month, Section
from optret_assets.settings.sources import FileSource

NAME = "vix"
FeatureSet = Literal["simple", "term_structure", "derivations"]
Model = Literal["linear", "xgboost", "lightgbm", "mlp", "lstm", "gru", "alstm"]
NETWORKS = ("mlp", "lstm", "gru", "alstm")
FILE_KEYS = ("features", "settlements", "prices", "indices")
SIMULATED_DEFAULTS = {"feature_sets": ["term_structure"], "refit_days": 63, "epochs": 4}  # to keep a first run short

# A pattern, or a list of them, stands for a table that has only `files`.
_as_table = BeforeValidator(lambda value: {"files": value} if isinstance(value, str | list) else value)
Files = Annotated[FileSource | None, _as_table]
_once_each = AfterValidator(lambda names: list(dict.fromkeys(names)))


class VixSettings(Section):
    """The models and portfolios default to the authors' code, but for the networks' slower refits."""

    features: Files = None
    settlements: Files = None
    prices: Files = None
    indices: Files = None
    mode: Literal["corrected", "replication"] = "corrected"
    models: Annotated[list[Model], LISTED, _once_each] = Field(default=list(get_args(Model)), min_length=1)
    feature_sets: Annotated[list[FeatureSet], LISTED, _once_each] = Field(list(get_args(FeatureSet)), min_length=1)
    spy_and_tlt: bool = True
    first_test_month: Month | None = None
    refit_days: int = Field(default=20, ge=1, le=10_000)
    network_refit_days: int = Field(default=252, ge=1, le=10_000)
    epochs: int = Field(default=20, ge=1, le=1000)
    risk_aversion: float = Field(default=50, ge=0, le=1e6)
    covariance: Literal["weighted", "sample"] = "weighted"

    @property
    def is_simulated(self) -> bool:
        return not (self.features or self.settlements)

    @property
    def is_replication(self) -> bool:
        return self.mode == "replication"

    @property
    def days_a_year(self) -> int:
        """The published figures use Qlib's 238."""
        return 238 if self.is_replication else 252

    def days_between_fits(self, model: str) -> int:
        return self.network_refit_days if model in NETWORKS else self.refit_days

    @model_validator(mode="before")
    @classmethod
    def _lighter_if_simulated(cls, table: Any) -> Any:
        return SIMULATED_DEFAULTS | table if isinstance(table, dict) and not any(map(table.get, FILE_KEYS)) else table

    @model_validator(mode="after")
    def _has_enough_files(self) -> Self:
        if self.is_simulated and (self.prices or self.indices):
            raise ValueError("name the futures too, as `settlements` or as ready-made `features`")
        if self.features and not (self.indices or self.settlements):
            raise ValueError("`features` has no returns: add `indices`, or `settlements` to compute them from")
        if self.settlements and not (self.prices or self.features):
            raise ValueError("`settlements` needs `prices`, a file with the closes of VIX, SPY and TLT")
        if self.features and self.prices:
            raise ValueError("`features` already has VIX, SPY and TLT: remove it, or remove `prices`")
        return self
