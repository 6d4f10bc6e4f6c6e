"""How an error of optret's appears in Dagster."""

from collections.abc import Iterator
from contextlib import contextmanager

import dagster as dg

from optret_assets.errors import OptretError


@contextmanager
def errors_as_failures() -> Iterator[None]:
    """Fail the step with the cause and the remedy. It is not retried, since the same input fails again."""
    try:
        yield
    except OptretError as error:
        raise dg.Failure(str(error), allow_retries=False) from None
