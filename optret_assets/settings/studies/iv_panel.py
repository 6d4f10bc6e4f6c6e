"""[studies.iv-panel]. docs/studies/iv-panel.md is its manual."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from optret_assets.settings.section import LISTED, Section
from optret_assets.settings.sources import DecimalMark, Encoding
from optret_assets.settings.studies.iv_models import MODELS

REALIZED_DAYS = (20, 40, 60, 75, 90, 120, 180, 200)  # the windows of the realized volatilities, in trading days
MOST_SIMULATED_ROWS = 20_000_000
DESCRIBING = ("columns", "units", "date_format", "decimal_mark", "encoding")
Origin = Literal["files", "quotes", "simulated"]


def _known(names: list[str]) -> list[str]:
    if unknown := [name for name in names if name not in MODELS]:
        raise ValueError(f"there is no model named {unknown[0]!r} (choose from {', '.join(MODELS)})")
    return [name for name in MODELS if name in names]


Models = Annotated[list[str], LISTED, Field(min_length=1), AfterValidator(_known)]


class SimulatedSize(Section):
    """Of the simulated panel. About a tenth of its asset-days are absent."""

    assets: int = Field(default=200, ge=1)
    dates: int = Field(default=250, ge=1, le=5000)

    @model_validator(mode="after")
    def _within_reach(self) -> Self:
        if self.assets * max(self.dates, *REALIZED_DAYS) > MOST_SIMULATED_ROWS:
            raise ValueError(f"assets times dates may be at most {MOST_SIMULATED_ROWS:,}")
        return self


class IvPanelSettings(Section):
    """The keys in `DESCRIBING` are those of a source, and hold for both `files` and `unlabelled`."""

    files: Annotated[list[str], LISTED] = Field(default=[])
    unlabelled: Annotated[list[str], LISTED] = Field(default=[])
    columns: dict[str, str] = Field(default={})
    units: dict[str, str] = Field(default={})
    date_format: str | None = None
    decimal_mark: DecimalMark | None = None
    encoding: Encoding = "utf-8"
    simulated: SimulatedSize | None = None
    realized_days: list[Annotated[int, Field(ge=3, le=756)]] = Field(default=list(REALIZED_DAYS))
    train_share: float = Field(default=0.8, ge=0.1, le=0.99)
    models: Models = Field(default=list(MODELS))
    predict_with: Models | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.simulated and (self.files or self.unlabelled):
            raise ValueError("give `simulated` or files, but not both")
        if not (self.files or self.unlabelled) and (idle := self.model_fields_set.intersection(DESCRIBING)):
            raise ValueError(f"`{min(idle)}` has no effect here without `files`; for quotes it belongs under [sources]")
        if len(self.realized_days) != len(REALIZED_DAYS) or self.realized_days != sorted(self.realized_days):
            raise ValueError(f"realized_days has eight windows, the shortest first, like {list(REALIZED_DAYS)}")
        if absent := [name for name in self.predict_with or () if name not in self.models]:
            raise ValueError(f"predict_with names {absent[0]}, which is not among `models`")
        return self
