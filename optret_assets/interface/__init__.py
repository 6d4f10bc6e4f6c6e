"""What the methods of `optret.open` do. The command line and the Dagster assets call it too."""

from collections.abc import Callable

Notify = Callable[[str], None]
Progress = Callable[[str, int, int], None]  # what is counted, how many are done, and how many there are
