"""Newton's method within bounds, for many small problems at once. No problem's steps depend on another's."""

from collections.abc import Callable

import numpy as np

from optret_assets.pricing.arrays import Flags, Floats, Integers

# Given some problems' numbers and a point for each: the losses, their gradients and their Hessians.
Objective = Callable[[Integers, Floats], tuple[Floats, Floats, Floats]]

# A problem is solved when a full step promises to lower its loss by less than this.
TOLERANCE = 1e-10
MAX_STEPS = 200
FIRST_DAMPING = 1.0
# Keeps a direction in which the loss is flat from dividing by zero.
MIN_CURVATURE = 1e-9


def minimize(objective: Objective, start: Floats, lower: Floats, upper: Floats) -> tuple[Floats, Floats]:
    """The local minimum reached from each row of `start`, and its loss. Both are NaN where none was reached."""
    points, solved = start.copy(), np.zeros(len(start), bool)
    loss, gradient, hessian = objective(np.arange(len(start)), points)
    damping = np.full(len(start), FIRST_DAMPING)
    live = np.flatnonzero(_is_finite(loss, hessian))
    for _ in range(MAX_STEPS):
        is_held = np.where(gradient[live] > 0, points[live] <= lower, points[live] >= upper)
        step, promise = _step(gradient[live], hessian[live], ~is_held, damping[live])
        solved[live] = promise < TOLERANCE
        live, step = live[~solved[live]], step[~solved[live]]
        if not len(live):
            break
        trial = np.clip(points[live] + step, lower, upper)
        new_loss, new_gradient, new_hessian = objective(live, trial)
        is_better = (new_loss < loss[live]) & _is_finite(new_loss, new_hessian)
        damping[live] *= np.where(is_better, 0.2, 10.0)
        for kept, new in ((points, trial), (loss, new_loss), (gradient, new_gradient), (hessian, new_hessian)):
            kept[live[is_better]] = new[is_better]
    points[~solved], loss[~solved] = np.nan, np.nan
    return points, loss


def _is_finite(loss: Floats, hessian: Floats) -> Flags:
    return np.asarray(np.isfinite(loss) & np.isfinite(hessian).all(axis=(1, 2)))


def _step(gradient: Floats, hessian: Floats, is_free: Flags, damping: Floats) -> tuple[Floats, Floats]:
    """The damped step in the free parameters, and the fall in the loss that an undamped one promises."""
    curvature, axes = np.linalg.eigh(hessian * (is_free[:, :, None] & is_free[:, None, :]))
    # Taking curvatures as positive leads downhill from a saddle too.
    curvature = np.abs(curvature) + MIN_CURVATURE
    slope = (axes * (gradient * is_free)[:, :, None]).sum(axis=1)
    step = -(axes * (slope / (curvature + damping[:, None]))[:, None, :]).sum(axis=2)
    return step * is_free, (slope**2 / curvature).sum(axis=1) / 2
