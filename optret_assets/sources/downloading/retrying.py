"""Trying a request again, after longer and longer waits."""

from collections.abc import Callable
from typing import TypeVar

from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_attempt, wait_exponential

from optret_assets.errors import OptretError
from optret_assets.sources.downloading import Notify

T = TypeVar("T")

ATTEMPTS = 8
FIRST_WAIT, LONGEST_WAIT = 2.0, 120.0  # seconds
RESUME = "Run `optret pull` again: it keeps the months that are finished."


def retrying(
    work: Callable[[], T], passing_fault: Callable[[BaseException], str | None], server: str, notify: Notify
) -> T:
    """Do `work`, from its start again after each error for which `passing_fault` has words."""

    def fault(state: RetryCallState) -> str | None:
        error = state.outcome and state.outcome.exception()
        return passing_fault(error) if error else None

    def announce(state: RetryCallState) -> None:
        notify(f"A request to {server} failed ({fault(state)}). Trying again in {state.upcoming_sleep:.0f} s.")

    def give_up(state: RetryCallState) -> None:
        raise OptretError(f"Gave up on {server} after {ATTEMPTS} attempts: {fault(state)}.", RESUME)

    retry = Retrying(
        retry=retry_if_exception(lambda error: passing_fault(error) is not None),
        wait=wait_exponential(multiplier=FIRST_WAIT, max=LONGEST_WAIT),
        stop=stop_after_attempt(ATTEMPTS),
        before_sleep=announce,
        retry_error_callback=give_up,
    )
    return retry(work)
