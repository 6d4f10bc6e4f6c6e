"""The described network, with its scalers inside it."""

import numpy as np
import pandas as pd
import safetensors.torch
import torch
from torch import Tensor, nn

from optret_assets.studies.premiums.formula import Array

DROPOUT = 0.1
PREDICTED_ROWS = 1024  # at a time


class Network(nn.Module):
    """A missing input takes its mean over the training pairs."""

    limits: Tensor
    mean: Tensor
    scale: Tensor
    output_scaler: Tensor

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            *(nn.Linear(inputs, 1024), nn.ELU(), nn.Dropout(DROPOUT)),
            *(nn.Linear(1024, 2048), nn.ELU(), nn.Dropout(DROPOUT)),
            *(nn.Linear(2048, 1024), nn.ReLU(), nn.Dropout(DROPOUT)),
            *(nn.Linear(1024, 256), nn.ReLU()),
            nn.Linear(256, 1),
        )
        for name, size in (("limits", (2, inputs)), ("mean", (inputs,)), ("scale", (inputs,)), ("output_scaler", (2,))):
            self.register_buffer(name, torch.zeros(size))

    @classmethod
    def scaled_to(cls, inputs: pd.DataFrame, target: Array, is_bounded: bool) -> "Network":
        """With random weights, and scalers fitted to those training pairs.

        `is_bounded` holds later inputs within their range. A rate that barely moved would else be far off the scale.
        """
        network, reach = cls(len(inputs.columns)), 0 if is_bounded else np.inf
        network.limits = tensor([inputs.min() - reach, inputs.max() + reach])
        network.mean, network.scale = tensor(inputs.mean()), tensor(inputs.std())
        network.output_scaler = tensor([target.mean(), target.std() or 1.0])
        return network

    @classmethod
    def restored(cls, weights: bytes) -> "Network":
        state = safetensors.torch.load(weights)
        network = cls(len(state["mean"]))
        network.load_state_dict(state)
        return network

    def saved(self) -> bytes:
        return safetensors.torch.save({name: values.cpu() for name, values in self.state_dict().items()})

    def forward(self, inputs: Tensor) -> Tensor:
        standardized = (inputs.clamp(self.limits[0], self.limits[1]) - self.mean) / self.scale
        outputs: Tensor = self.layers(standardized.nan_to_num(0.0)).squeeze(1)
        return self.output_scaler[0] + self.output_scaler[1] * outputs

    @torch.no_grad()
    def predict(self, inputs: Tensor) -> Array:
        self.eval()
        return torch.cat([self(part) for part in torch.split(inputs, PREDICTED_ROWS)]).cpu().numpy().astype(float)


def tensor(values: object) -> Tensor:
    """In single precision."""
    return torch.from_numpy(np.array(values, dtype=np.float32, order="C"))
