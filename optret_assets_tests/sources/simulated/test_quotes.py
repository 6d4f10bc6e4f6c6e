import numpy as np

from optret_assets.sources.simulated.quotes import bid_and_ask


def test_quotes_are_whole_cents_around_the_mid_without_bias():
    rng = np.random.default_rng(0)
    mid = rng.uniform(0.005, 5, 100_000)

    bid, ask = bid_and_ask(mid, spread=mid * rng.uniform(0, 3, len(mid)))

    error = (bid + ask) / 2 - mid
    assert ((bid >= 0) & (bid < ask)).all()
    np.testing.assert_allclose(100 * np.stack([bid, ask]), np.round(100 * np.stack([bid, ask])), atol=1e-9)
    assert np.abs(error).max() <= 0.0025 + 1e-12
    assert abs(error.mean()) < 2e-5


def test_a_worthless_contract_is_offered_at_one_cent():
    assert bid_and_ask(np.array(0.0), np.array(0.0)) == (0.0, 0.01)
