"""How this package compiles a function."""

from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from typing import ParamSpec, TypeVar, cast

from numba import njit

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

SOURCE_DIGEST = sha256(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py"))))).hexdigest()


def kernel(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Compile `function` on first use and cache it on disk. Division by zero gives infinity or NaN."""
    return _compile(function, fastmath=False)


def inner_kernel(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """A kernel for the innermost loops. It is copied into its callers, which then count no references to its arrays.

    `a * b + c` becomes one instruction where the processor has it. No other liberty is taken with the arithmetic.
    """
    return _compile(function, fastmath={"contract"}, forceinline=True)


def _compile(function: Callable[Arguments, Result], **options: object) -> Callable[Arguments, Result]:
    # Numba notices edits to a function's own file only, and would keep serving old copies of what it calls
    # in other files. It names cache entries after the function, so the name carries the package's digest.
    function.__qualname__ += f"_{SOURCE_DIGEST[:8]}"
    return cast(Callable[Arguments, Result], njit(cache=True, nogil=True, error_model="numpy", **options)(function))
