"""A run's settings. These classes are the flags, their help, the Python keywords and `config.toml`."""

import math
import re
from dataclasses import asdict, dataclass, field, fields
from typing import Any, Literal

from blendjax.analysis.settings import EnergySettings
from blendjax.data.options import Reading
from blendjax.embedding.names import Chain, Context, Layers, Merge, Missing, Selection, Spectrum
from blendjax.errors import InputError
from blendjax.networks.names import parse_stack

Recipe = Literal["default", "paper"]
Task = Literal["classify", "tag"]


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _check(settings: object, **ranges: tuple[float, float]) -> None:
    for name, (low, high) in ranges.items():
        value = getattr(settings, name)
        if value is not None and not low <= value <= high:
            raise InputError(f"{flag(name)} is {value}. Choose a value from {low:,} to {high:,}.")


@dataclass(frozen=True)
class Data:
    """Which rows are trained on and scored."""

    test: str | None = None
    """Labelled rows to score the model on. They decide nothing. Without them, scores are cross-validated."""
    dev: str | None = None
    """Labelled rows that choose the epochs and the network in place of cross-validation; never trained on."""
    unlabelled: str | None = None
    """More texts of the same kind. The --teacher labels them, and the model learns from that too."""
    samples: int | None = None
    """Train on a random draw of this many rows."""
    draws: int = 1
    """Repeat the run on this many draws of --samples rows, to show how much the choice of rows matters."""
    learning_curve: bool = False
    """Also train on an eighth, a quarter and half of the rows, to show whether more labels would help."""

    def __post_init__(self) -> None:
        _check(self, samples=(4, 5_000_000), draws=(1, 1000))
        if self.draws > 1 and self.samples is None:
            raise InputError("--draws needs --samples, the number of rows in each draw.")


@dataclass(frozen=True)
class Blend:
    """Word vectors, for experiments. Each word or part of a word (a piece) gets one vector, merged from a
    fixed one (the static side) and the output of a transformer (the contextual side)."""

    teacher: tuple[str, ...] = ()
    """The pretrained transformer to learn from, which only training runs: a Hugging Face name or a folder.
    Several must share a vocabulary. Without it, chosen by the language."""
    static: str | None = None
    """A file of GloVe, word2vec or fastText vectors, or a name such as glove.6B.300d. Without it, the
    teacher's input vectors."""
    merge: Merge = "pca"
    """How the two sides become one vector. pca joins them and keeps the main directions. Most others work
    number by number: log_div is log(static / contextual). static and contextual use one side alone."""
    dim: int | None = None
    """Width of the merged vectors. Without it, 384 for pca and 75 for other merges, if the sources allow."""
    postprocess: Chain | Literal["best"] = "ppa_pca_ppa"
    """The steps that shrink the static side to --dim: pca keeps its main directions, and ppa removes the
    few strongest. In train, best tries every chain. Not used by --merge pca."""
    spectrum: Spectrum | Literal["sentence_dft"] = "dft"
    """The frequency transform that helps to shrink the contextual side to --dim. none keeps its main
    directions instead. Not used by --merge pca."""
    select: Selection = "pca"
    """Which dimensions --spectrum keeps: those that vary most (pca), the strongest (sort), mixtures of them
    (projection), or any, for comparison (random)."""
    highpass_width: float = 0.25
    """With --spectrum highpass: the share of the frequencies, from the lowest, that is damped."""
    layers: Layers = "last"
    """Take the teacher's last layer, or the maximum over all its layers."""
    context: Context = "alone"
    """Show the teacher each piece alone, or average over the piece's occurrences in your texts."""
    missing: Missing = "estimate"
    """What fills in for a word that --static or your texts lack: an estimate from its other side, zeros,
    noise (random, range), or its vector from --static or --sent2vec."""
    sent2vec: str | None = None
    """The file of word vectors that --missing sent2vec falls back on."""
    alpha: float = 0.5
    """With --merge alpha: the static side's share of the sum."""
    angle: float = 45.0
    """With --merge cosine: the sides are added as two arrows at this angle, in degrees."""
    shift: float = 1.0
    """With --merge div or log_*: each side is moved up until this is its least value. The larger it is,
    the nearer the result comes to a plain sum or difference."""

    def __post_init__(self) -> None:
        _check(self, dim=(2, 4096), highpass_width=(1e-3, 100), alpha=(0, 1), angle=(-360, 360))
        _check(self, shift=(1e-6, 1_000_000))
        if self.spectrum == "sentence_dft" and self.context != "corpus":
            raise InputError("--spectrum sentence_dft transforms whole sentences. Add --context corpus.")
        if (self.missing == "sent2vec") != (self.sent2vec is not None):
            raise InputError("--missing sent2vec and --sent2vec FILE go together. Give both or neither.")


@dataclass(frozen=True)
class Network:
    """The model is a fast linear part (the pooled path) plus optional neural layers (the stack)."""

    stack: str = "auto"
    """Layers that read word order, such as cnn+lstm, from cnn, lstm, bilstm and attn. none leaves them out;
    auto tries cnn+lstm and keeps it only if it clearly helps."""
    pooled: bool = True
    """Use the linear part, which reads the mean of the word vectors. --no-pooled leaves the stack alone."""
    ngrams: bool = True
    """Give the pooled path weights for single pieces and for pairs of neighbouring pieces."""
    alignment: bool = True
    """For pairs of texts, show the pooled path how well each word is matched in the other text."""
    embeddings: Literal["frozen", "tuned"] = "frozen"
    """tuned lets the stack adjust the word vectors as it trains; frozen keeps them as they are."""
    filters: int = 64
    """Outputs of each cnn layer."""
    units: int = 64
    """Outputs of each lstm layer, and of each direction of a bilstm."""
    dropout: float = 0.3
    """Share of the stack's outputs that each training step hides."""
    max_length: int = 10_000
    """Characters that the model reads of each text."""
    max_tokens: int = 128
    """Words and parts of words that the stack and --alignment read of each text. The mean reads on."""
    max_size: str = "4MB"
    """The most that the model file may take, such as 1MB or 500kB, or none."""

    def __post_init__(self) -> None:
        _check(self, filters=(1, 2048), units=(1, 2048), dropout=(0, 0.9))
        _check(self, max_length=(1, 5_000_000), max_tokens=(2, 1024))
        if not (self.kinds or self.pooled):
            raise InputError(
                "--no-pooled with --stack none leaves no network. Name a stack, such as cnn+lstm."
            )
        _ = self.budget

    @property
    def kinds(self) -> tuple[str, ...]:
        """The layers to train."""
        return parse_stack("cnn+lstm" if self.stack == "auto" else self.stack)

    @property
    def budget(self) -> float:
        """`max_size` in bytes."""
        if self.max_size.lower() == "none":
            return math.inf
        found = re.fullmatch(r"\s*(\d+\.?\d*|\.\d+)\s*(?:([kmg])(i?))?b?\s*", self.max_size.lower())
        if not found:
            raise InputError(f"--max-size is {self.max_size!r}. Write a size such as 1MB, 1.5MB or 500kB.")
        return round(float(found[1]) * (1024 if found[3] else 1000) ** " kmg".index(found[2] or " "))


@dataclass(frozen=True)
class Schedule:
    """How the networks are trained."""

    seeds: int = 3
    """Repeat the fit with this many seeds, to measure its variance. The first is the one saved."""
    seed: int = 0
    """The first seed. It also sets the folds and the draws."""
    epochs: int | None = None
    """Passes over the rows. Without it, validation chooses."""
    batch_size: int = 32
    """Rows in each step of the stack."""
    learning_rate: float = 0.003
    """Adam's step size for the stack."""
    class_weight: Literal["none", "balanced"] = "none"
    """balanced makes every class count equally, which favours recall of rare classes over accuracy."""
    label_hints: bool = True
    """If the labels are words, such as lost_card, train on each as one more text of its class."""
    chunk: int | None = None
    """How many seeds train at once. It changes speed only. Without it, 1 on a CPU and 50 on a GPU."""

    def __post_init__(self) -> None:
        _check(self, seeds=(1, 1000), seed=(0, 2_000_000_000), epochs=(1, 1000), batch_size=(1, 4096))
        _check(self, learning_rate=(1e-9, 1e38), chunk=(1, 1000))

    @property
    def seed_range(self) -> range:
        return range(self.seed, self.seed + self.seeds)


@dataclass(frozen=True)
class Config:
    file: str | None = None
    recipe: Recipe = "default"
    """A set of defaults, which any flag overrides. paper repeats a published set-up, with BERT and GloVe."""
    task: Task = "classify"
    """tag trains a part-of-speech tagger, with the defaults in docs/tagging.md. A .conllu FILE implies it."""
    data: Data = field(default_factory=Data)
    reading: Reading = field(default_factory=Reading)
    blend: Blend = field(default_factory=Blend)
    network: Network = field(default_factory=Network)
    schedule: Schedule = field(default_factory=Schedule)
    energy: EnergySettings = field(default_factory=EnergySettings)

    def flat(self) -> dict[str, Any]:
        groups = asdict(self)
        own = {"file": self.file, "recipe": self.recipe, "task": self.task}
        return own | {name: value for group in GROUPS for name, value in groups[group].items()}


GROUPS: dict[str, Any] = {group.name: group.type for group in fields(Config)[3:]}
