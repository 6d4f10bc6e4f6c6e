"""The grid of European calls, with its noise and its split."""

import numpy as np
import pyarrow as pa

# Whole numbers over a divisor, so that no end point is lost to rounding.
AXES = {
    "spot": np.arange(40, 61) / 1,
    "strike": np.arange(20, 91) / 1,
    "rate": np.arange(0, 6) / 100,
    "years": np.arange(3, 25) / 12,
    "volatility": np.arange(1, 9) / 10,
}
INPUTS = list(AXES)


def draws(train_share: float, test_rows: int, noise: float, seed: int) -> pa.Table:
    """Every point, with its own noise. A random share is for training, and `test_rows` of the others for testing."""
    points = {
        name: values.ravel() for name, values in zip(AXES, np.meshgrid(*AXES.values(), indexing="ij"), strict=True)
    }
    size, random = len(points["spot"]), np.random.default_rng(seed)
    errors, places = noise * random.standard_normal(size), random.permutation(size)
    # From opposite ends, so that another `train_share` is tested on the same points.
    flags = {"is_train": places < int(train_share * size), "is_test": places >= size - test_rows}
    return pa.table({"point": np.arange(size), **points, "noise": errors, **flags})
