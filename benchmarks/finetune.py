"""Fine-tuning DistilBERT on sst2: one pass over the same rows, ours against PyTorch's, in float32.

PyTorch pads each batch to its longest row. It runs twice: on our batches, and on batches of like length,
which need the least padding. Every contender first takes a step to warm up.
"""

import os
import sys
import time

import numpy as np

from benchmarks.common import rows, show
from blendjax.baselines import finetune, packed
from blendjax.embedding.encoder import Encoder
from blendjax.sweeps.baseline_settings import DEFAULTS
from blendjax.training import batching
from blendjax.training.devices import prepare_jax
from blendjax.training.problem import Problem

SIZE, RATE = (DEFAULTS["finetune"][name] for name in ("batch_size", "learning_rate"))


def pytorch(name, head, encoded, targets):
    """Functions that predict one batch, and train on several."""
    import torch
    from transformers import AutoModel

    body, linear = AutoModel.from_pretrained(name), torch.nn.Linear(*head.kernel.shape)
    linear.weight.data, linear.bias.data = torch.tensor(head.kernel[...].T), torch.tensor(head.bias[...])
    weights = [*body.parameters(), *linear.parameters()]
    optimizer = torch.optim.Adam(weights, RATE, fused=True)

    def forward(places):
        lengths = encoded.lengths[places]
        ids = torch.tensor(encoded.ids[places, : lengths.max()])
        first = body(ids, torch.tensor(np.arange(ids.shape[1]) < lengths[:, None])).last_hidden_state[:, 0]
        return linear(torch.nn.functional.dropout(first, 0.1, body.training))

    def train(batches):
        body.train()
        for places, rate in zip(batches, finetune.rates(len(batches), RATE), strict=True):
            places, optimizer.param_groups[0]["lr"] = places[places >= 0], float(rate)
            loss = torch.nn.functional.cross_entropy(
                forward(places), torch.tensor(targets[places]), reduction="sum"
            )
            optimizer.zero_grad()
            (loss / SIZE).backward()
            torch.nn.utils.clip_grad_norm_(weights, 1.0)
            optimizer.step()

    return lambda places: forward(places).detach().numpy(), train


def clocked(work, *arguments):
    started = np.array([time.perf_counter(), time.process_time()])
    work(*arguments)
    return np.array([time.perf_counter(), time.process_time()]) - started


def run(count=160, name="distilbert/distilbert-base-uncased"):
    prepare_jax()
    examples = rows("sst2", "train")
    problem, encoded = Problem(examples, examples.classes), packed.encode(name, [examples.texts], 128)
    start = finetune.Classifier(Encoder(name), problem.prior, 0)
    tuning, chosen = (
        finetune.FineTuning(encoded, len(examples), SIZE, False),
        problem.rows("train")[: int(count)],
    )
    predict, theirs = pytorch(name, start.head, encoded, problem.truth)
    if (gap := np.abs(predict(chosen[:8]) - tuning.logits(start, chosen[:8])).max()) > 1e-3:
        sys.exit(f"The two networks differ before training, by {gap:.1e} in a logit.")

    def ours(places):
        list(tuning.train(start, problem.lesson(places), 0, 1, RATE))

    same = [batch.places for batch in tuning.dealt(chosen, 0, 0)]
    ours(chosen[:1])
    theirs(same[:1])
    seconds = {
        "blendjax": clocked(ours, chosen),
        "PyTorch, the same batches": clocked(theirs, same),
        "PyTorch, batches of like length": clocked(
            theirs, batching.shuffled(encoded.lengths[chosen], SIZE, 0, 0)
        ),
    }
    ratios = {name: both / seconds["blendjax"] for name, both in seconds.items()}
    print(f"{len(os.sched_getaffinity(0))} cores; {len(chosen)} rows in {len(same)} steps.\n")
    lines = [[name, *np.column_stack([both, ratios[name]]).ravel()] for name, both in seconds.items()]
    show(lines, ["trainer", "s", "x ours", "CPU s", "x ours"])
    return {name: round(float(both[0]), 2) for name, both in list(ratios.items())[1:]}
