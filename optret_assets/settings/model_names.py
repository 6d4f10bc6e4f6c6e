"""The models' names, and which of them each ensemble averages."""

from collections.abc import Iterable

LINEAR = ("ridge", "lasso", "enet", "pcr", "pls")
NONLINEAR = ("gbr", "rf", "dart", "ffn")
G_EN, TRADABLE = "g_en", "tradable"
GLS, LATE = ("g_gbr", "g_ffn"), ("t_gbr", "t_ffn")  # the same two, fitted to the plain and to the late return
BUILT_IN = (*LINEAR, *NONLINEAR, "xgb", *GLS, *LATE)
QUICK_SET = (G_EN, TRADABLE, "ridge")  # for someone who does not need the paper's models
ENSEMBLES = {"l_en": LINEAR, "n_en": NONLINEAR, G_EN: GLS, TRADABLE: LATE}


def members(names: Iterable[str]) -> list[str]:
    """The models to fit for those names, each once. An ensemble stands for its members."""
    return list(dict.fromkeys(member for name in names for member in ENSEMBLES.get(name, (name,))))


def ensembles(names: Iterable[str]) -> dict[str, tuple[str, ...]]:
    """The ensembles all of whose members are among the names."""
    fitted = set(names)
    return {name: parts for name, parts in ENSEMBLES.items() if fitted.issuperset(parts)}


def by_prominence(names: Iterable[str]) -> list[str]:
    """The order in which results are shown: the ensembles, the other built-in models, and a project's own."""
    order = (G_EN, TRADABLE, "n_en", "l_en", *BUILT_IN)
    return sorted(set(names), key=lambda name: (order.index(name) if name in order else len(order), name))


def featured(names: list[str]) -> list[str]:
    """The models for which no ensemble stands, and the ensembles."""
    formed = ensembles(names)
    return by_prominence({*names, *formed} - set(members(formed)))


def with_ensembles(names: list[str]) -> list[str]:
    """Every model that has forecasts when those are fitted."""
    return [*names, *ensembles(names)]


def lead(names: list[str]) -> str:
    """The model that speaks for a project: g_en, or else the paper's best, or else the last built-in one named.

    An ensemble stands for its members. A project's own estimator leads only where no built-in model is fitted, and
    then the first does, so that adding one never changes the lead.
    """
    formed = ensembles(names)
    if best := [name for name in (G_EN, "n_en") if name in formed]:
        return best[0]
    chosen = next((name for name in reversed(names) if name in BUILT_IN), names[0])
    return next((name for name, parts in formed.items() if chosen in parts), chosen)


def trading_lead(names: list[str]) -> str:
    """The model whose forecasts are listed as trades."""
    return TRADABLE if TRADABLE in ensembles(names) else lead(names)
