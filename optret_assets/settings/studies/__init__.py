"""[studies.NAME]: each companion study's settings."""

from optret_assets.settings.section import Section
from optret_assets.settings.studies.iv_panel import IvPanelSettings
from optret_assets.settings.studies.premiums import PremiumsSettings
from optret_assets.settings.studies.pricing import PricingSettings
from optret_assets.settings.studies.vix import VixSettings

STUDY_SECTIONS: dict[str, type[Section]] = {
    "vix": VixSettings,
    "iv-panel": IvPanelSettings,
    "pricing": PricingSettings,
    "premiums": PremiumsSettings,
}
