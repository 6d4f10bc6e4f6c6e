"""The network: plain PyTorch layers, and a way through them that never builds a dense row."""

from collections.abc import Callable, Mapping

import torch
from torch import Tensor, nn
from torch.nn.functional import linear


def stack(features: int, widths: list[int]) -> nn.Sequential:
    """Each hidden layer is linear, batch normalization, dropout and GELU. The output is linear."""
    layers: list[nn.Module] = []
    for inputs, outputs in zip([features, *widths], widths, strict=False):
        layers += [nn.Linear(inputs, outputs), nn.BatchNorm1d(outputs), nn.Dropout(0), nn.GELU()]
    return nn.Sequential(*layers, nn.Linear(widths[-1], 1))


def initialized(features: int, widths: list[int], generator: torch.Generator) -> nn.Sequential:
    """PyTorch's usual weights from a generator of its own. The output starts at zero, the forecast to beat."""
    network = stack(features, widths)
    for layer in network:
        if isinstance(layer, nn.Linear):
            bound = 0 if layer is network[-1] else layer.in_features**-0.5
            for values in (layer.weight, layer.bias):
                nn.init.uniform_(values, -bound, bound, generator)
    return network


def restored(state: Mapping[str, Tensor]) -> nn.Sequential:
    """The network that has those weights."""
    linear_layers = sorted(int(name.split(".")[0]) for name, values in state.items() if values.dim() == 2)
    shapes = [state[f"{index}.weight"].shape for index in linear_layers]
    network = stack(shapes[0][1], [shape[0] for shape in shapes[:-1]])
    network.load_state_dict(state)
    return network.eval()


def forward(
    network: nn.Sequential,
    contracts: Tensor,
    stocks: Tensor,
    stock_row: Tensor,
    drop: Callable[[Tensor], Tensor] | None = None,
) -> Tensor:
    """The output for each contract. The stock part of the first layer, most of its work, is done once per stock."""
    first, *others = network
    assert isinstance(first, nn.Linear)
    own, shared = first.weight.split([contracts.shape[1], stocks.shape[1]], dim=1)  # type: ignore[no-untyped-call]
    values = torch.addmm(linear(stocks, shared, first.bias).index_select(0, stock_row), contracts, own.T)
    for layer in others:
        values = drop(values) if drop and isinstance(layer, nn.Dropout) else layer(values)
    return values.squeeze(1)


class Dropout:
    """Dropout whose masks are windows, at random places, on one long draw.

    On a CPU, drawing a mask costs more than the layer that it follows. PyTorch's own also reads the global generator,
    which trials that run side by side would share.
    """

    def __init__(self, rate: float, largest: int, generator: torch.Generator, device: torch.device) -> None:
        self._generator = generator
        self._masks = ((torch.rand(2 * largest, generator=generator) >= rate) / (1 - rate)).to(device)

    def __call__(self, values: Tensor) -> Tensor:
        start = int(torch.randint(len(self._masks) - values.numel(), (), generator=self._generator))
        return values * self._masks[start : start + values.numel()].view_as(values)
