"""What a partition was built from, recorded as its step runs.

A step learns of the project only through facts: functions of the plan, such as a setting's value or a month's holding
periods. Each fact that a build asks for goes into its basis, with a hash of the answer. To tell whether the partition
is still fresh, the same facts are asked again.
"""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Concatenate, ParamSpec, TypeVar

from optret_assets.errors import OptretError

P = ParamSpec("P")
T = TypeVar("T")
Fact = Callable[Concatenate[Any, P], T]
Basis = dict[str, str]

_FACTS: dict[str, tuple[Callable[..., object], Callable[..., str]]] = {}  # by name: the function and its label


def digest(value: object) -> str:
    """A short, stable hash of anything that JSON can hold or `str` can describe."""
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=_described).encode()).hexdigest()[:16]


def _described(value: object) -> object:
    return sorted(value) if isinstance(value, set | frozenset) else str(value)


def fact(label: str | Callable[..., str]) -> Callable[[T], T]:
    """Declare a function of the plan, and of arguments that JSON can hold, to be a fact.

    `label` is formatted with those arguments, and tells a user what changed. Only the answer counts, and not the code
    that gives it. A field with `repr=False` is no part of the answer: it is for the way to the data, such as a path.
    """

    def declare(function: Any) -> Any:
        known, _ = _FACTS.setdefault(function.__name__, (function, label if callable(label) else label.format))
        assert known.__module__ == function.__module__, f"two facts are named {function.__name__}"
        return function

    return declare


@dataclass(frozen=True)
class _Recording:
    plan: object
    bases: dict[str, Basis]  # of each partition that the facts are now asked for


_current: ContextVar[_Recording | None] = ContextVar("recording", default=None)


@contextmanager
def _recorded_in(current: _Recording | None) -> Iterator[None]:
    token = _current.set(current)
    try:
        yield
    finally:
        _current.reset(token)


@contextmanager
def recording(plan: object, partitions: Iterable[str]) -> Iterator[dict[str, Basis]]:
    """For each of the partitions that the block builds, the facts that it asks for, in order."""
    current = _Recording(plan, {partition: {} for partition in partitions})
    with _recorded_in(current):
        yield current.bases


def recorded_only_for(partition: str) -> AbstractContextManager[None]:
    """The other partitions of a range do not depend on what the block asks for."""
    current = _current.get()
    return _recorded_in(current and _Recording(current.plan, {partition: current.bases[partition]}))


def recorded_so_far() -> dict[str, Basis]:
    """Nothing, unless a step is being built."""
    current = _current.get()
    return current.bases if current else {}


def ask(plan: object, question: Callable[..., T], *arguments: object) -> T:
    """The fact's answer. If a step is being built, it now depends on that."""
    assert question.__name__ in _FACTS, f"{question.__name__} is no fact"
    with _recorded_in(None):
        answer = question(plan, *arguments)
    if current := _current.get():
        key, answer_hash = json.dumps([question.__name__, *arguments]), digest(answer)
        for basis in current.bases.values():
            basis[key] = answer_hash
    return answer


def depend_on(question: Callable[..., object], *arguments: object) -> None:
    """For code that is about to read by itself what the fact describes, and that may be part of a build."""
    if current := _current.get():
        ask(current.plan, question, *arguments)


def is_fact(key: str) -> bool:
    """Whether a key of a basis is a fact's. The others name inputs and code."""
    return key.startswith("[")


class Answers:
    """Asks recorded facts again, each only once."""

    def __init__(self, plan: object) -> None:
        self._plan = plan
        self._hashes: dict[str, str | None] = {}

    def changes(self, basis: Basis) -> list[str]:
        """The labels of the facts whose answers are no longer those of the basis."""
        changed = (json.loads(key) for key, then in basis.items() if is_fact(key) and self._hash(key) != then)
        labels = (_FACTS[name][1](*arguments) if name in _FACTS else name for name, *arguments in changed)
        return list(dict.fromkeys(labels))

    def _hash(self, key: str) -> str | None:
        if key not in self._hashes:
            name, *arguments = json.loads(key)
            try:
                with _recorded_in(None):
                    self._hashes[key] = digest(_FACTS[name][0](self._plan, *arguments))
            except (OptretError, LookupError, AttributeError):  # what it asked about is gone
                self._hashes[key] = None
        return self._hashes[key]
