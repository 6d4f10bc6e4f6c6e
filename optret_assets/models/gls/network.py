"""A small network under the clusters' loss. A penalty on each input's weights drops the inputs that tell nothing."""

import math
from collections.abc import Iterator
from typing import ClassVar

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn

from optret_assets.models.estimator import Parameters, Search
from optret_assets.models.gls.member import Learned, Member, Problem
from optret_assets.models.network.ffn import CPU, repeatable
from optret_assets.models.network.layers import forward
from optret_assets.models.network.training import forecasts_of, parts_of
from optret_assets.models.panel import Matrix, Panel, Rows, Vector

WIDTHS = (64, 32)
EPOCHS = {"quick": 8, "standard": 10, "paper": 20}
RATE, WEIGHT_DECAY, STOCK_DROPOUT = 0.008, 0.01, 0.2
PENALTY = 0.04  # over the root of the number of independent observations, the clusters, as a lasso's should be
BATCHES, BATCH_ROWS = 40, 1500  # in an epoch, unless a batch would then have more rows


class Network(Member):
    """The refit goes on from the first fit's weights. It is small enough for the CPU."""

    most_rows: ClassVar = {"quick": 300_000, "standard": 1_500_000, "paper": 4_000_000}
    # A stock's features are the same in all of its rows, so `stock_penalty` may multiply the penalty on them.
    settings = ({"clustering": 1.0, "stock_penalty": 3.0}, {"clustering": 0.25, "stock_penalty": 1.0})

    def first_fit(self, train: Problem, validation: Problem, setting: Parameters, search: Search) -> Learned:
        network, generator = _layers(len(train.panel.names)), torch.Generator().manual_seed(search.seed)
        for layer in (layer for layer in network if isinstance(layer, nn.Linear)):
            for values in layer.parameters():
                nn.init.uniform_(values, -(layer.in_features**-0.5), layer.in_features**-0.5, generator)
        nn.init.zeros_(network.get_parameter("0.weight")[:, train.panel.contracts.shape[1] :])
        return _trained(network, train, setting, search, stage=0)

    def refit(self, first: Learned, both: Problem, search: Search) -> Learned:
        return _trained(_restored(first.model), both, first.parameters, search, stage=1)

    def output(self, model: bytes, panel: Panel, threads: int) -> Vector:
        with repeatable(CPU):
            return forecasts_of(_restored(model), parts_of(panel, CPU))

    def contributions(self, model: bytes, rows: Matrix, background: Matrix, threads: int) -> Vector:
        import shap

        with repeatable(CPU):
            explainer = shap.DeepExplainer(_restored(model), torch.from_numpy(background))
            values = explainer.shap_values(torch.from_numpy(rows))[:, :, 0]
        return np.column_stack([values, np.full(len(rows), explainer.expected_value[0], np.float64)])


def _layers(inputs: int) -> nn.Sequential:
    wide, narrow = WIDTHS
    return nn.Sequential(nn.Linear(inputs, wide), nn.GELU(), nn.Linear(wide, narrow), nn.GELU(), nn.Linear(narrow, 1))


def _restored(model: bytes) -> nn.Sequential:
    state = safetensors.torch.load(model)
    network = _layers(state["0.weight"].shape[1])
    network.load_state_dict(state)
    return network


def _trained(network: nn.Sequential, problem: Problem, setting: Parameters, search: Search, stage: int) -> Learned:
    rng, rows, epochs = np.random.default_rng([search.seed, stage]), len(problem.target), EPOCHS[search.effort]
    stocks = len(np.unique(problem.panel.stock_row))
    batches, penalty = min(max(BATCHES, rows // BATCH_ROWS), stocks), PENALTY / math.sqrt(stocks)
    weights = torch.ones(len(problem.panel.names))
    weights[problem.panel.contracts.shape[1] :] = setting["stock_penalty"]
    optimizer = torch.optim.AdamW(network.parameters(), RATE, weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, RATE, total_steps=epochs * batches, pct_start=0.15)
    with repeatable(CPU):
        for _ in range(epochs):
            for clusters, members, owner in _epoch(problem.panel.stock_row, batches, rng):
                sizes = network.get_parameter("0.weight").square().sum(dim=0).add(1e-12).sqrt()
                optimizer.zero_grad()
                loss = _loss(network, problem, clusters, members, owner, rng) + penalty * (weights * sizes).sum()
                loss.backward()  # type: ignore[no-untyped-call]
                optimizer.step()
                schedule.step()
    return Learned(safetensors.torch.save(network.state_dict()), 0.0, {"epochs": epochs, "penalty": penalty})


def _epoch(cluster: Rows, batches: int, rng: np.random.Generator) -> Iterator[tuple[Rows, Rows, Rows]]:
    """Each batch's clusters, their rows, and each row's place among those clusters."""
    sizes, in_order = np.bincount(cluster), np.argsort(cluster, kind="stable")
    starts = np.cumsum(sizes) - sizes
    for chosen in np.array_split(rng.permutation(np.flatnonzero(sizes)), batches):
        owner = np.repeat(np.arange(len(chosen)), sizes[chosen])
        shifts = starts[chosen] - (np.cumsum(sizes[chosen]) - sizes[chosen])
        yield chosen, in_order[shifts[owner] + np.arange(len(owner))], owner


def _loss(
    network: nn.Sequential, problem: Problem, clusters: Rows, rows: Rows, owner: Rows, rng: np.random.Generator
) -> Tensor:
    """Twice the clusters' loss, per row."""
    stocks = problem.panel.stocks[clusters]
    stocks = stocks * (rng.random(stocks.shape, np.float32) >= STOCK_DROPOUT) / np.float32(1 - STOCK_DROPOUT)
    own, shared, owners = map(torch.from_numpy, (problem.panel.contracts[rows], stocks, owner))
    loading, target, discount = (
        torch.from_numpy(values.astype(np.float32))
        for values in (problem.loading[rows], problem.target[rows], problem.clusters.discount[clusters])
    )
    errors = loading * forward(network, own, shared, owners) - target
    sums = torch.zeros(len(clusters)).index_add(0, owners, errors)
    return (errors.square().sum() - (discount * sums.square()).sum()) / len(rows)


ESTIMATORS = dict.fromkeys(("g_ffn", "t_ffn"), Network())
