"""Deep SHAP for the mean of several networks."""

from collections.abc import Sequence

import safetensors.torch
import shap
import torch

from optret_assets.models.network.ffn import CPU, repeatable
from optret_assets.models.network.layers import restored
from optret_assets.models.panel import Matrix, Vector


class _Mean(torch.nn.Module):
    def __init__(self, fits: Sequence[bytes]) -> None:
        super().__init__()
        self.networks = torch.nn.ModuleList(restored(safetensors.torch.load(fit)) for fit in fits)

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        return torch.stack([network(rows) for network in self.networks]).mean(dim=0)


def deep_shap(fits: Sequence[bytes], rows: Matrix, background: Matrix) -> tuple[Vector, float]:
    """The values of the rows, and the mean forecast of the background."""
    with repeatable(CPU):
        explainer = shap.DeepExplainer(_Mean(fits), torch.from_numpy(background))
        return explainer.shap_values(torch.from_numpy(rows))[:, :, 0], float(explainer.expected_value[0])
