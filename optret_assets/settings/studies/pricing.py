"""[studies.pricing]. docs/studies/pricing.md is its manual."""

from typing import Annotated, Literal, get_args

from pydantic import Field

from optret_assets.settings.section import LISTED, Section

NAME = "pricing"
Model = Literal["single_layer", "deep", "forest", "lasso"]
MODELS: tuple[Model, ...] = get_args(Model)


class PricingSettings(Section):
    """The defaults are the original's."""

    models: Annotated[list[Model], LISTED] = Field(default=list(MODELS), min_length=1)
    train_share: float = Field(default=0.01, ge=0.001, le=0.25)
    test_rows: int = Field(default=10_000, ge=100, le=1_000_000)
    noise: float = Field(default=0.15, ge=0, le=10)
