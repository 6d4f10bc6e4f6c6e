"""The four networks. Each maps rows by day of look-back by feature to one number a row."""

import torch
from torch import Tensor, nn

HIDDEN, LAYERS, DROPOUT = 24, 3, 0.1
MANY_FEATURES = 16  # with more, the perceptron's first layer is wider


def perceptron(features: int) -> nn.Module:
    """Two hidden layers on the day's own features."""
    width = 64 if features > MANY_FEATURES else 16
    hidden = nn.Linear(features, width), nn.LeakyReLU(0.1), nn.Linear(width, 8), nn.LeakyReLU(0.1)
    return nn.Sequential(nn.Flatten(), *hidden, nn.Linear(8, 1))


class Recurrent(nn.Module):
    """A stack of LSTM or GRU cells, read out on the last day."""

    def __init__(self, cells: type[nn.LSTM | nn.GRU], dropout: float, features: int) -> None:
        super().__init__()
        self.cells = cells(features, HIDDEN, LAYERS, batch_first=True, dropout=dropout)
        self.output = nn.Linear(HIDDEN, 1)

    def forward(self, rows: Tensor) -> Tensor:
        states, _ = self.cells(rows)
        forecasts: Tensor = self.output(states[:, -1])
        return forecasts


class Attentive(nn.Module):
    """The study's ALSTM: GRU cells, whose last state is read beside a weighted mean of all their states."""

    def __init__(self, features: int) -> None:
        super().__init__()
        self.embedding = nn.Linear(features, HIDDEN)
        self.cells = nn.GRU(HIDDEN, HIDDEN, LAYERS, batch_first=True, dropout=DROPOUT)
        self.relevance = nn.Sequential(
            nn.Linear(HIDDEN, HIDDEN // 2), nn.Dropout(DROPOUT), nn.Tanh(), nn.Linear(HIDDEN // 2, 1, bias=False)
        )
        self.output = nn.Linear(2 * HIDDEN, 1)

    def forward(self, rows: Tensor) -> Tensor:
        states, _ = self.cells(self.embedding(rows).tanh())
        attended = (self.relevance(states).softmax(dim=1) * states).sum(dim=1)
        forecasts: Tensor = self.output(torch.cat([states[:, -1], attended], dim=1))
        return forecasts
