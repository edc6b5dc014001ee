"""Our trainer and a PyTorch loop on the same float32 batches: each a `fit(seeds, epochs)` and `predict`."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from blendjax.recipes import configure
from blendjax.training import batching

CONFIG = configure({"merge": "add", "dim": 75, "stack": "cnn+lstm", "pooled": False})


class Lesson(NamedTuple):
    """The training rows, then the test rows. It can be read without importing our training code."""

    sides: list
    table: np.ndarray
    lengths: np.ndarray
    truth: np.ndarray
    prior: np.ndarray
    answers: np.ndarray


def lesson(train, test):
    """And the problem that our trainer takes."""
    from blendjax.embedding import table
    from blendjax.networks import stack
    from blendjax.training.problem import Problem

    problem = Problem(train, train.classes, test=test)
    made = table.build(table.settle(CONFIG.blend, train.texts)[0], train.texts)
    sides = [made.vocabulary.tokenizer(CONFIG.network.max_length)(side) for side in problem.sides]
    lengths = stack.lengths(stack.sequences(sides, CONFIG.network.max_tokens, made.vectors, np.arange(0)))
    answers = test.truth(train.classes).argmax(axis=1)
    return Lesson(sides, made.vectors, lengths[: len(train)], problem.truth, problem.prior, answers), problem


def ours(lesson, problem, stack="cnn+lstm", chunk=None):
    import jax

    from blendjax.training.checkpoints import Checkpoints
    from blendjax.training.chunk import Member
    from blendjax.training.jobs import stack_job
    from blendjax.training.trainer import Course, Trainer

    network = replace(CONFIG.network, stack=stack)
    job = stack_job(problem, lesson.sides, lesson.table, np.arange(0), network, CONFIG.schedule)
    train, test = problem.rows("train"), problem.rows("test")

    def fit(seeds, epochs):
        members = [Member(seed, *problem.lesson(train), test[:0]) for seed in seeds]
        return Trainer(Checkpoints(), chunk).train(Course(job, members, epochs, keep=len(members))).networks

    forward = jax.jit(lambda network, inputs: network(inputs, test, job.lengths.max()))
    return fit, lambda network: np.asarray(forward(network, job.inputs))


def pytorch(lesson, stack="cnn+lstm", device="cpu"):
    import torch

    from benchmarks.torch_stack import TorchStack

    truth, prior = (torch.tensor(each, device=device) for each in (lesson.truth, lesson.prior))
    size = CONFIG.schedule.batch_size

    def batch(places):
        return [side.padded(places, CONFIG.network.max_tokens) for side in lesson.sides]

    def fit_one(seed, epochs):
        torch.manual_seed(seed)
        model = TorchStack(lesson.table, len(lesson.sides), truth.shape[1], stack).to(device)
        weights = list(model.parameters())
        average = [weight.detach().clone() for weight in weights]
        optimizer = torch.optim.Adam(weights, CONFIG.schedule.learning_rate, fused=True)
        for epoch in range(epochs):
            batches = batching.shuffled(lesson.lengths, size, seed, epoch)
            for places in batches:
                places = places[places >= 0]
                logits = prior + model(batch(places))
                optimizer.zero_grad()
                (torch.nn.functional.cross_entropy(logits, truth[places], reduction="sum") / size).backward()
                optimizer.step()
                with torch.no_grad():
                    torch._foreach_lerp_(average, weights, 1 / len(batches))
        torch.nn.utils.vector_to_parameters(torch.nn.utils.parameters_to_vector(average), weights)
        return model.eval()

    @torch.inference_mode()
    def predict(model):
        test = len(truth) + np.arange(len(lesson.answers))
        return np.concatenate([model(batch(part)).cpu().numpy() for part in np.array_split(test, 20)])

    return lambda seeds, epochs: [fit_one(seed, epochs) for seed in seeds], predict
