"""[studies.premiums]. docs/studies/premiums.md is its manual."""

from dataclasses import dataclass
from typing import Annotated, Literal, Self, get_args

from pydantic import AfterValidator, Field, model_validator

from optret_assets.settings.models import Effort
from optret_assets.settings.section import LISTED, Section

NAME = "premiums"
Mode = Literal["scenario", "forecast"]
Scaling = Literal["relative", "dollars"]
MODES: tuple[Mode, ...] = get_args(Mode)
MOST_ROWS = 5_000_000
Rows = Annotated[int, Field(ge=100, le=MOST_ROWS)]
Horizons = Annotated[list[Annotated[int, Field(ge=1, le=756)]], AfterValidator(lambda days: sorted(set(days)))]


@dataclass(frozen=True)
class Schedule:
    """How many pairs are sampled, and how the network is trained. With `anneals` the rate rises and then falls."""

    train_rows: int
    test_rows: int
    epochs: int
    batch_size: int
    learning_rate: float
    anneals: bool = True


SCHEDULES: dict[Effort, Schedule] = {
    "quick": Schedule(10_000, 10_000, 3, 128, 1e-3),
    "standard": Schedule(50_000, 50_000, 5, 128, 1e-3),
    "paper": Schedule(1_000_000, 500_000, 100, 32, 1e-5, anneals=False),
}


class PremiumsSettings(Section):
    """`effort` defaults to that of [models], and sets the defaults of the five keys after it."""

    modes: Annotated[list[Mode], LISTED] = Field(default=list(MODES), min_length=1)
    underlyings: Annotated[list[str], LISTED] = Field(default=[])
    puts: bool = False
    horizons: Horizons = Field(default=[1, 5, 10, 21, 63, 252], min_length=1, max_length=20)
    train_share: float = Field(default=0.5, gt=0, lt=1)
    validation_share: float = Field(default=0.1, gt=0, lt=1)
    scaling: Scaling = "relative"
    with_iv: bool = False
    effort: Effort | None = None
    train_rows: Rows | None = None
    test_rows: Rows | None = None
    epochs: int | None = Field(default=None, ge=1, le=1000)
    batch_size: int | None = Field(default=None, ge=1, le=8192)
    learning_rate: float | None = Field(default=None, gt=0, le=0.1)

    @model_validator(mode="after")
    def _leaves_a_test(self) -> Self:
        if self.train_share + self.validation_share >= 1:
            raise ValueError("train_share and validation_share must leave some days for the test")
        return self
