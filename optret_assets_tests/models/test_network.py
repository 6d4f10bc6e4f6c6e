import copy

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from optret_assets.models.network.layers import Dropout, forward, stack
from optret_assets.models.network.training import TrainingRows
from optret_assets.models.panel import Panel
from optret_assets.models.sample import Sample
from optret_assets_tests.models.samples import dense, sample

CPU = torch.device("cpu")


@pytest.mark.parametrize(("own", "shared"), [(3, 4), (2, 0), (0, 2)])
def test_outputs_and_gradients_on_the_star_equal_the_dense_networks(own, shared):
    panel = sample(1, 200, own, shared).panel
    torch.manual_seed(0)
    plain = stack(own + shared, [8, 4])
    ours = copy.deepcopy(plain)
    expected = plain(torch.from_numpy(dense(panel)).float()).squeeze(1)
    found = forward(ours, *map(torch.from_numpy, (panel.contracts, panel.stocks, panel.stock_row)))
    torch.testing.assert_close(found, expected)
    for outputs in (expected, found):
        outputs.square().mean().backward()
    torch.testing.assert_close([p.grad for p in ours.parameters()], [p.grad for p in plain.parameters()])


@settings(max_examples=30, derandomize=True, deadline=None)
@given(seed=st.integers(0, 999), stocks=st.integers(1, 60), size=st.integers(40, 700), rows=st.integers(100, 600))
def test_an_epoch_has_each_row_at_most_once_beside_its_own_stock_and_target(seed, stocks, size, rows):
    rng, numbers = np.random.default_rng(seed), np.arange(500, dtype=np.float32)[:, None]
    stock_row = rng.permutation(np.arange(500) % stocks)
    data = TrainingRows(Sample.of(Panel(["row", "stock"], numbers, numbers[:99], stock_row), numbers[:, 0] * 1.0), CPU)
    seen = []
    for contracts, stock_features, index, target in data.epoch(rows, size, rng):
        ids = contracts[:, 0].long().tolist()
        assert stock_features[index, 0].tolist() == stock_row[ids].tolist()
        assert (target * data.scale + data.mean).round().tolist() == ids
        assert len(ids) <= size + data.most_per_stock
        seen += ids
    assert len(seen) == len(set(seen))
    assert min(rows, 500) <= len(seen) < rows + data.most_per_stock


def test_dropout_keeps_the_mean_and_differs_each_time():
    drop = Dropout(0.3, 50_000, torch.Generator().manual_seed(0), CPU)
    first, second = drop(torch.ones(500, 100)), drop(torch.ones(500, 100))
    assert (first == 0).float().mean().item() == pytest.approx(0.3, abs=0.01)
    assert first.mean().item() == pytest.approx(1, abs=0.015)
    assert ((first == 0) & (second == 0)).float().mean().item() == pytest.approx(0.09, abs=0.01)
