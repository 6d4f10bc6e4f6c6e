"""One quarter's financial statements, from a firm's assets and ratios. Items have Compustat's annual names."""

import numpy as np

from optret_assets.pricing.arrays import Flags, Floats

Items = dict[str, Floats]
"""Amounts in millions by item, with an element for each firm. NaN is an item that the firm does not report."""

# The median weights with which three totals are divided: assets, the claims on them, and sales.
ASSETS = {"che": 12, "rect": 14, "invt": 11, "aco": 3, "ppent": 30, "intan": 18, "ao": 12}
CLAIMS = {"ap": 8, "dlc": 4, "txp": 1, "lco": 9, "dltt": 20, "lo": 10, "pstk": 3, "ceq": 45}
SALES = {"cogs": 62, "xsga": 22, "dp": 4, "operating_income": 12}
# Items that are a ratio of an earlier one: that item, and the median ratio. Flows are per quarter.
DERIVED = {
    "depreciated": ("ppent", 0.8),
    "fatb": ("ppent", 0.3),
    "fatl": ("ppent", 0.08),
    "capx": ("ppent", 0.045),
    "dm": ("dltt", 0.15),
    "dcvt": ("dltt", 0.1),
    "xint": ("dltt", 0.016),
    "nopi": ("che", 0.006),
    "xrd": ("xsga", 0.15),
    "xad": ("xsga", 0.06),
    "emp": ("sale", 0.014),
    "scstkc": ("ceq", 0.004),
    "preferred_dividends": ("pstk", 0.015),
}
MEDIAN_RATIOS = {"sale": 0.22} | ASSETS | CLAIMS | SALES | {name: ratio for name, (_, ratio) in DERIVED.items()}

# What a firm does in some years and not in others: the share of firms, and the yearly chance of choosing afresh.
HABITS = {
    "pstk": (0.4, 0.6),
    "dcvt": (0.25, 0.2),
    "dm": (0.6, 0.2),
    "scstkc": (0.5, 0.5),
    "xrd": (0.65, 0.0),
    "xad": (0.5, 0.0),
    "fatb": (0.7, 0.0),
}
# Without the habit these are zero, and the others are not reported.
ZERO_WITHOUT_HABIT = ("pstk", "dcvt", "dm", "scstkc")

# Standard deviations of a quarter's surprise in costs, and of its accruals, as shares of sales.
COST_SURPRISE, ACCRUALS = 0.06, 0.06
TAX_RATE = 0.33
TAX_SHARES = {"txfed": 0.6, "txfo": 0.2, "txdi": 0.1}
# The items that add up over a year. The others are as they stand at its end.
FLOWS = (
    *("sale", "revt", "cogs", "xsga", "xrd", "xad", "dp", "nopi", "ebit", "xint", "txt", *TAX_SHARES),
    *("ib", "ni", "oancf", "capx", "dvt", "scstkc"),
)


def _divide(total: Floats, parts: dict[str, int], ratios: Items) -> Items:
    per_weight = total / sum(ratios[name] for name in parts)
    return {name: per_weight * ratios[name] for name in parts}


def draw_statements(
    rng: np.random.Generator, assets: Floats, ratios: Items, habits: dict[str, Flags], price: Floats, dividends: Floats
) -> Items:
    """A balance sheet that balances and the quarter's flows, with the share price and the common `dividends`."""
    ratios = ratios | {name: ratios[name] * habits[name] for name in ZERO_WITHOUT_HABIT}
    sale = assets * ratios["sale"]
    items = {"at": assets, "sale": sale, "revt": sale}
    items |= _divide(assets, ASSETS, ratios) | _divide(assets, CLAIMS, ratios) | _divide(sale, SALES, ratios)
    items |= {name: items[base] * ratios[name] for name, (base, _) in DERIVED.items()}

    items["act"] = items["che"] + items["rect"] + items["invt"] + items["aco"]
    items["lct"] = items["ap"] + items["dlc"] + items["txp"] + items["lco"]
    items["lt"] = items["lct"] + items["dltt"] + items["lo"]
    items["seq"] = items["ceq"] + items["pstk"]
    items["pstkr"] = np.zeros(len(assets))
    items["ppegt"] = items["ppent"] + items["depreciated"]
    items["dcpstk"], items["cshrc"] = items["dcvt"], items["dcvt"] / price

    items["cogs"] = np.abs(items["cogs"] + sale * rng.normal(0, COST_SURPRISE, len(sale)))
    items["ebit"] = sale - items["cogs"] - items["xsga"] - items["dp"]
    before_tax = items["ebit"] + items["nopi"] - items["xint"]
    items["txt"] = TAX_RATE * np.maximum(before_tax, 0)
    items |= {name: share * items["txt"] for name, share in TAX_SHARES.items()}
    items["ib"] = items["ni"] = before_tax - items["txt"]
    items["oancf"] = items["ib"] + items["dp"] - sale * rng.normal(0, ACCRUALS, len(sale))
    items["dvt"] = dividends + items["preferred_dividends"]
    return items | {name: np.where(habits[name], items[name], np.nan) for name in HABITS.keys() - ZERO_WITHOUT_HABIT}
