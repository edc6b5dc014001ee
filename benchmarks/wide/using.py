"""All that is done with a trained classifier."""

import sys
from functools import partial

from model2vec.inference import StaticModelPipeline

import blendjax
from benchmarks.common import joined
from benchmarks.wide.case import as_command, in_python, script


def cases(inputs):
    for source, name in (("messages", "text"), ("pairs", "pair"), ("Chinese", "Chinese text")):
        run, peer = inputs.run(source), inputs.model2vec(source)
        ours, theirs = blendjax.load(run), StaticModelPipeline.from_pretrained(peer)
        rows = inputs.examples(source, 5000, 300)
        for size, step, count in ((f"1 {name}, 100 times", 1, 100), (f"5,000 {name}s", 5000, 5000)):
            own, other = (
                partial(_in_steps, model.predict, texts[:count], step)
                for model, texts in ((ours, list(rows.inputs)), (theirs, joined(rows)))
            )
            yield in_python("predict", size, own, "Model2Vec", other)

    run, peer = inputs.run("messages"), inputs.model2vec("messages")
    ours, theirs = partial(blendjax.load, run), partial(StaticModelPipeline.from_pretrained, peer)
    yield in_python("load", "default model", ours, "Model2Vec", theirs)
    for count in (100, 100_000):
        table, size = inputs.table("messages", count, 300), f"{count:,} rows"
        for command, arguments in (
            ("predict", (run, table)),
            ("evaluate", (run, table)),
            ("compare", (run, run, "--test", table)),
            ("measure", (run, table)),
        ):
            yield as_command(
                command, size, (command, *arguments), "Model2Vec, pandas", script(command, peer, table)
            )
    floor = sys.executable, "-c", "import onnx, onnxruntime, tokenizers"
    for size, run in (
        ("default model", inputs.run("messages")),
        ("pairs, a stack", inputs.run("pairs", "cnn+lstm")),
    ):
        yield as_command("export", size, ("export", run, "--onnx", "out"), "import onnx, onnxruntime*", floor)


def _in_steps(predict, texts, step):
    for start in range(0, len(texts), step):
        predict(texts[start : start + step])
