"""The models' names, and which of them each ensemble averages."""

from collections.abc import Iterable

LINEAR = ("ridge", "lasso", "enet", "pcr", "pls")
NONLINEAR = ("gbr", "rf", "dart", "ffn")
BUILT_IN = (*LINEAR, *NONLINEAR, "xgb")
ENSEMBLES = {"l_en": LINEAR, "n_en": NONLINEAR}


def members(names: Iterable[str]) -> list[str]:
    """The models to fit for those names, each once. An ensemble stands for its members."""
    return list(dict.fromkeys(member for name in names for member in ENSEMBLES.get(name, (name,))))


def ensembles(names: Iterable[str]) -> dict[str, tuple[str, ...]]:
    """The ensembles all of whose members are among the names."""
    fitted = set(names)
    return {name: parts for name, parts in ENSEMBLES.items() if fitted.issuperset(parts)}


def by_prominence(names: Iterable[str]) -> list[str]:
    """The order in which results are shown: the ensembles, the built-in models, and a project's own."""
    order = ("n_en", "l_en", *BUILT_IN)
    return sorted(set(names), key=lambda name: (order.index(name) if name in order else len(order), name))


def featured(names: list[str]) -> list[str]:
    """The models for which no ensemble stands, and the ensembles."""
    formed = ensembles(names)
    return by_prominence({*names, *formed} - set(members(formed)))


def with_ensembles(names: list[str]) -> list[str]:
    """Every model that has forecasts when those are fitted."""
    return [*names, *ensembles(names)]


def lead(names: list[str]) -> str:
    """The model that speaks for a project: the paper's best if it exists, or else the last built-in one of the names.

    An ensemble stands for its members. A project's own estimator leads only where no built-in model is fitted, and
    then the first does, so that adding one never changes the lead.
    """
    formed = ensembles(names)
    if "n_en" in formed:
        return "n_en"
    chosen = next((name for name in reversed(names) if name in BUILT_IN), names[0])
    return "l_en" if chosen in formed.get("l_en", ()) else chosen
