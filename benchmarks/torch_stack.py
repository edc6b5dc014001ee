"""Our stacks in PyTorch, as the peer of the training and prediction benchmarks."""

import torch
from torch import nn

WIDTH = 64


def _drawn_as_ours(module, inputs):
    for name, weight in module.named_parameters():
        limit = (3 / inputs) ** 0.5 * ("bias" not in name)
        nn.init.uniform_(weight, -limit, limit)
    return module


class CNN(nn.Module):
    def __init__(self, inputs):
        super().__init__()
        self.cnn, self.width = _drawn_as_ours(nn.Conv1d(inputs, WIDTH, 3, padding=1), 3 * inputs), WIDTH

    def forward(self, x, mask):
        return self.cnn(x.transpose(1, 2)).relu().transpose(1, 2)


class LSTM(nn.Module):
    """With no packing, which would take it off its fast path. Only a backward direction would need it."""

    def __init__(self, inputs, bidirectional=False):
        super().__init__()
        self.lstm = nn.LSTM(inputs, WIDTH, batch_first=True, bidirectional=bidirectional)
        nn.init.ones_(_drawn_as_ours(self.lstm, inputs + WIDTH).bias_ih_l0[WIDTH : 2 * WIDTH])
        self.width = WIDTH * (1 + bidirectional)

    def forward(self, x, mask):
        return self.lstm(x)[0]


class Attention(nn.Module):
    def __init__(self, inputs):
        super().__init__()
        self.projections, self.width = _drawn_as_ours(nn.Linear(inputs, 3 * inputs), inputs), inputs

    def forward(self, x, mask):
        q, k, v = self.projections(x)[:, None].chunk(3, dim=-1)
        return x + nn.functional.scaled_dot_product_attention(q, k, v, mask[:, None, None])[:, 0]


LAYERS = {"cnn": CNN, "lstm": LSTM, "bilstm": lambda inputs: LSTM(inputs, True), "attn": Attention}


class TorchStack(nn.Module):
    def __init__(self, table, sides, classes, stack="cnn+lstm", dropout=0.3):
        super().__init__()
        self.register_buffer("table", torch.as_tensor(table))
        self.layers, width = nn.ModuleList(), table.shape[1]
        for kind in stack.split("+"):
            width = self.layers.append(LAYERS[kind](width))[-1].width
        width *= 1 if sides == 1 else 4
        self.dropout, self.head = nn.Dropout(dropout), _drawn_as_ours(nn.Linear(width, classes), width)

    def summary(self, ids, mask):
        x = nn.functional.embedding(ids, self.table)
        for layer in self.layers:
            x = layer(x, mask)
        return x.masked_fill(~mask[:, :, None], -torch.inf).max(dim=1).values

    def forward(self, sides):
        summaries = [
            self.summary(*(torch.as_tensor(each, device=self.table.device) for each in side))
            for side in sides
        ]
        if len(summaries) == 2:
            a, b = summaries
            summaries = [a, b, (a - b).abs(), a * b]
        return self.head(self.dropout(torch.cat(summaries, dim=1)))
