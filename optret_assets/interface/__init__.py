"""What the methods of `optret.open` do. The command line and the Dagster assets call it too."""

from collections.abc import Callable

Notify = Callable[[str], None]
Progress = Callable[[str, int, int], None]  # a stage's name, its runs done, and its runs in all
