"""The flags of `blendjax predict` that add columns, importable without NumPy."""

from dataclasses import dataclass

from blendjax.errors import InputError


@dataclass(frozen=True)
class Wanted:
    """What to write besides the prediction and its confidence."""

    probabilities: bool = False
    """A column probability_LABEL for every class."""
    top_k: int = 1
    """Columns prediction_2, confidence_2 and so on for the runners-up."""
    min_confidence: float = 0.0
    """Leave the prediction empty below this confidence. `blendjax evaluate --precision` finds a value."""
    flags: bool = False
    """A column that marks texts as no_evidence, unfamiliar (unlike the training texts) or truncated."""
    explain: bool = False
    """A column with the words that moved each prediction most. This is slow."""

    def __post_init__(self) -> None:
        if self.top_k < 1:
            raise InputError(f"--top-k is {self.top_k}. Choose 1 or more.")
        if not 0 <= self.min_confidence <= 1:
            raise InputError(f"--min-confidence is {self.min_confidence}. Choose a share from 0 to 1.")
