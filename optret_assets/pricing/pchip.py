"""Monotone cubic interpolation (Fritsch and Butland 1984) of many curves onto one grid.

It equals SciPy's `PchipInterpolator`, which takes one set of knots at a time and is far slower over thousands.
"""

from optret_assets.pricing.arrays import Floats, Integers
from optret_assets.pricing.compiled import kernel


@kernel
def interpolate_curves(bounds: Integers, x: Floats, y: Floats, grid: Floats, values: Floats) -> None:
    """Set `values[i]` to curve i on the rising `grid`, flat beyond its end points.

    Curve i owns the points `bounds[i]:bounds[i + 1]`: at least three, in strictly rising order of `x`.
    """
    for curve in range(len(values)):
        first, last = bounds[curve], bounds[curve + 1] - 1
        cell = 0
        while cell < len(grid) and grid[cell] <= x[first]:
            values[curve, cell] = y[first]
            cell += 1
        right = _end_slope(x, y, first, 1)
        for i in range(first, last):
            left, right = right, _inner_slope(x, y, i + 1) if i + 1 < last else _end_slope(x, y, last, -1)
            width = x[i + 1] - x[i]
            secant = (y[i + 1] - y[i]) / width
            while cell < len(grid) and grid[cell] <= x[i + 1]:
                t = (grid[cell] - x[i]) / width
                mean_slope = left + t * (3 * secant - 2 * left - right + t * (left + right - 2 * secant))
                values[curve, cell] = y[i] + t * width * mean_slope
                cell += 1
        for rest in range(cell, len(grid)):
            values[curve, rest] = y[last]


@kernel
def _inner_slope(x: Floats, y: Floats, i: int) -> float:
    """A harmonic mean of the secants on both sides, and zero at a peak or a trough."""
    before, after = x[i] - x[i - 1], x[i + 1] - x[i]
    entering, leaving = (y[i] - y[i - 1]) / before, (y[i + 1] - y[i]) / after
    if entering * leaving <= 0:
        return 0.0
    return float(3 * (before + after) / ((2 * after + before) / entering + (after + 2 * before) / leaving))


@kernel
def _end_slope(x: Floats, y: Floats, end: int, inward: int) -> float:
    """That of the parabola through the last three points, cut back where the curve would overshoot."""
    middle, third = end + inward, end + 2 * inward
    near, far = x[middle] - x[end], x[third] - x[middle]
    outer, inner = (y[middle] - y[end]) / near, (y[third] - y[middle]) / far
    slope = ((2 * near + far) * outer - near * inner) / (near + far)
    if slope * outer <= 0:
        return 0.0
    return float(3 * outer if abs(slope) > 3 * abs(outer) else slope)
