"""What a project's settings and scanned files imply: its partitions, holding periods and yearly splits."""

from optret_assets.plan.plan import Plan, Split

__all__ = ["Plan", "Split"]
