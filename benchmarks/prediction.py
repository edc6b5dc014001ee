"""Raw strings in, labels out, on one core, against Model2Vec, PyTorch and DistilBERT.

Every batch is new to the process. Contenders take each batch in turn, and the median batch counts.
Of three such processes, each line shows the one with the median ratio.
"""

import os
import pickle
import subprocess
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

import numpy as np

import blendjax
from benchmarks import common, peers
from benchmarks.clock import BLENDJAX, process, timed
from benchmarks.common import ONE_THREAD, joined, labels, rows, show, written
from blendjax.data.reader import read


def cases():
    """Training rows and new rows."""
    found = {task: (rows(task, "train"), rows(task, "unlabelled")) for task in ("sst2", "ag_news", "qnli")}
    hotels = common.data() / "as-published" / "hotels_zh"
    return found | {"hotels_zh": (read(hotels / "train.csv").examples, read(hotels / "test.csv").examples)}


def prepare(folder):
    """Train all contenders, with all cores."""
    from blendjax.training.devices import prepare_jax

    prepare_jax()
    for name, (train, _) in cases().items():
        for stack in ("none", "cnn+lstm") if name == "sst2" else ("none",):
            blendjax.Classifier(stack=stack).fit(train.inputs, labels(train)).save(
                folder / f"{name}-{stack}.bjx"
            )
        peers.save_model2vec(train, folder / name)


def race(contenders, count, size):
    """Texts a second of each `(predict, inputs)`. The first batch warms up."""
    seconds = [
        [timed(predict, inputs[start : start + size]) for predict, inputs in contenders]
        for start in range(0, count - size + 1, size)
    ]
    return (size / np.median(seconds[1:], axis=0)).tolist()


def torch_stack(model, tokenize):
    import torch

    from benchmarks.torch_stack import TorchStack

    network = TorchStack(model.parts.stack.table * model.parts.stack.step, 1, len(model.classes_)).eval()

    @torch.inference_mode()
    def predict(texts):
        tokens = tokenize(texts)
        order = np.argsort(tokens.lengths)
        logits = [network([tokens.padded(order[at : at + 64], 128)]) for at in range(0, len(order), 64)]
        return model.classes_[torch.cat(logits).argmax(dim=1).numpy()[np.argsort(order)]]

    return predict


def plain_tokenizer(model):
    """What a PyTorch user has: the `tokenizers` library."""
    import tokenizers

    from blendjax.runtime.tokens import Tokens

    tokenizer = tokenizers.Tokenizer.from_str(model.parts.tokenizer.to_json())

    def tokenize(texts):
        ids = [[0, *encoding.ids] for encoding in tokenizer.encode_batch_fast(texts)]
        return Tokens(np.concatenate(ids), np.cumsum([0, *map(len, ids)]))

    return tokenize


def distilbert():
    import torch
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(peers.DISTILBERT)
    network = transformers.AutoModelForSequenceClassification.from_pretrained(peers.DISTILBERT).eval()

    @torch.inference_mode()
    def predict(texts):
        return network(**tokenizer(texts, padding=True, return_tensors="pt")).logits.argmax(dim=1)

    return predict


def child(folder):
    from model2vec.inference import StaticModelPipeline

    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    lines, found = [], cases()
    for name, (_, new) in found.items():
        ours, theirs = (
            blendjax.load(folder / f"{name}-none.bjx"),
            StaticModelPipeline.from_pretrained(folder / name),
        )
        size = min(1000, len(new) // 4)
        lines.append(
            [
                name,
                "Model2Vec",
                *race([(ours.predict, list(new.inputs)), (theirs.predict, joined(new))], len(new), size),
            ]
        )
        if name == "sst2":
            texts = rows(name, "test").texts
            lines.append(
                [
                    "sst2, one text",
                    "Model2Vec",
                    *race([(ours.predict, texts), (theirs.predict, texts)], len(texts), 1),
                ]
            )
    model, texts = blendjax.load(folder / "sst2-cnn+lstm.bjx"), found["sst2"][1].texts
    contenders = (
        model.predict,
        torch_stack(model, plain_tokenizer(model)),
        torch_stack(model, model.parts.tokenizer),
    )
    speed, plain, helped = race([(each, texts) for each in contenders], len(texts), 1000)
    # Batches of like length spread over all lengths, as a large sorted batch would give them.
    batches, predict = np.array_split(np.array(sorted(texts[:320], key=len)), 10), distilbert()
    predict(texts[:4])
    slow = 320 / sum(timed(predict, batch.tolist()) for batch in batches)
    lines += [["cnn+lstm", "PyTorch", speed, plain], ["cnn+lstm, our tokeniser", "PyTorch", speed, helped]]
    (folder / "lines").write_bytes(
        pickle.dumps([*lines, ["cnn+lstm, transformer", "DistilBERT", speed, slow]])
    )


def whole_processes(folder, texts):
    lines = []
    for count, stack, repeats in (
        (1, "none", 5),
        (1, "cnn+lstm", 5),
        (100_000, "none", 1),
        (1_000_000, "none", 1),
    ):
        written(folder / "texts.csv", ["text"], zip(islice(cycle(texts), count), strict=True))
        command = ("predict", folder / f"sst2-{stack}.bjx", folder / "texts.csv")
        seconds, megabytes = np.median(
            [process(*BLENDJAX, *command, **ONE_THREAD) for _ in range(repeats)], axis=0
        )
        lines.append([f"{count:,}", stack, seconds, megabytes, count / seconds])
    show(lines, ["rows", "stack", "process s", "peak MB", "rows a second"])
    return lines[-1][-1]


def one_round(folder):
    command = [sys.executable, "-m", "benchmarks.prediction", folder]
    subprocess.run(command, check=True, env=os.environ | ONE_THREAD)
    return [[*line, line[2] / line[3]] for line in pickle.loads((folder / "lines").read_bytes())]


def run():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        prepare(folder)
        rounds = zip(*(one_round(folder) for _ in range(3)), strict=True)
        lines = [sorted(repeats, key=lambda line: line[-1])[1] for repeats in rounds]
        show(
            lines,
            ["case", "peer", "ours, texts/s", "peer, texts/s", "ratio"],
            ("", "", ",.0f", ",.0f", ".2f"),
        )
        streamed = whole_processes(folder, rows("sst2", "unlabelled").texts) / lines[0][2]
    return {line[0]: round(line[-1], 2) for line in lines} | {
        "million rows, share of batch rate": round(streamed, 2)
    }


if __name__ == "__main__":
    child(Path(sys.argv[1]))
