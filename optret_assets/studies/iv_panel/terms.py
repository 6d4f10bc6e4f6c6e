"""The terms of the regressions and mixed models. A term is a product of predictors; the empty one is the intercept."""

from collections.abc import Iterable, Sequence
from itertools import combinations

import numpy as np

from optret_assets.models.panel import Panel, Vector
from optret_assets.studies.iv_panel.names import LONG, MARKET, MID, PREDICTORS, SHORT

Term = tuple[str, ...]
INTERCEPT: Term = ()
ALIASED = 1e-4  # a term is left out if earlier ones leave less than this share of its sum of squares


def _main_effects(*without: str) -> list[Term]:
    return [INTERCEPT, *((name,) for name in PREDICTORS if name not in without)]


def _expanded(*factors: str) -> list[Term]:
    """Every product of some of the factors, alone and times each other predictor but two; the simplest first."""
    products = [product for size in range(len(factors) + 1) for product in combinations(factors, size)]
    others = _main_effects(*factors, LONG, "call_volume")
    return sorted((product + other for product in products for other in others), key=len)


COLLINEAR = ("put_volume", "put_oi", "put_call_ratio_oi")
PRODUCTS: list[Term] = [
    ("put_call_ratio_volume", "stress_spread"),
    ("total_contracts", "liquidity_ratio"),
    ("put_low_strike", MARKET),
    (SHORT, LONG),
]
SQUARES: list[Term] = [(name, name) for name in (SHORT, MARKET, LONG, "pulse_ratio")]
FIXED: dict[str, list[Term]] = {
    "ols": _main_effects(),
    "ols_interactions": _expanded(MARKET, MID, "strike_dispersion"),
    "lmm1": _main_effects(),
    "lmm2": _main_effects(*COLLINEAR),
    "lmm3": [*_main_effects(*COLLINEAR), *PRODUCTS, (LONG, MARKET)],
    "lmm4": [*_main_effects(*COLLINEAR), *PRODUCTS, (LONG, MARKET), *SQUARES],
    "lmm5": [*_main_effects(*COLLINEAR, SHORT), *PRODUCTS, *SQUARES],
}
RANDOM: dict[str, list[Term]] = {
    **{f"lmm{number}": [INTERCEPT] for number in (1, 2, 3, 4)},
    "lmm5": [INTERCEPT, (SHORT,), (LONG, MARKET)],
}


def label(term: Sequence[str]) -> str:
    """As tables show it."""
    return " × ".join(term) or "intercept"  # noqa: RUF001


def available(terms: Iterable[Term], panel: Panel) -> list[Term]:
    """Those whose predictors the rows have."""
    return [term for term in terms if set(term) <= set(panel.names)]


def design(terms: Sequence[Sequence[str]], panel: Panel, batch: slice) -> Vector:
    """A column per term, for a batch of the rows."""
    columns = dict(zip(panel.names, np.ascontiguousarray(panel.contracts[batch].T), strict=True))
    values = np.ones((len(terms), len(panel.contracts[batch])))
    for row, term in zip(values, terms, strict=True):
        for name in term:
            row *= columns[name]
    return values.T


def independent(terms: Sequence[Term], panel: Panel, target: Vector) -> tuple[list[Term], Vector]:
    """The terms that earlier ones do not repeat, and the cross-products of those and then the target.

    A predictor's logarithm can be the difference of two others' in all but a few capped rows. Least squares would
    fit those rows with huge slopes of opposite signs.
    """
    sums = np.zeros((len(terms) + 1,) * 2)
    for batch in panel.batches():
        columns = np.column_stack([design(terms, panel, batch), target[batch]])
        sums += columns.T @ columns
    left, kept = sums.copy(), list[int]()
    for place in range(len(terms)):
        if left[place, place] > ALIASED * sums[place, place] and len(kept) < len(panel) - 1:
            kept.append(place)
            left -= np.outer(left[place], left[place]) / left[place, place]
    return [terms[place] for place in kept], sums[np.ix_([*kept, -1], [*kept, -1])]
