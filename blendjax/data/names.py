"""What the name of a column says about it."""

import re
import unicodedata

LABEL = frozenset(["label", "labels", "goldlabel", "truelabel", "class", "classes", "target", "y"])
"""Names that mean the label whatever else the file holds."""
LIKELY_LABEL = frozenset(
    "category categories sentiment intent topic topics tag tags rating stars polarity emotion gold".split()  # noqa: SIM905
)
TEXT = frozenset(
    """text texts sentence sentences review reviews tweet message messages comment comments content body
    document utterance question query answer passage context premise hypothesis description abstract summary
    subject title headline feedback post input prompt phrase string sms""".split()  # noqa: SIM905
)
HEADING = frozenset(["subject", "title", "headline", "summary"])

_BOOKKEEPING = frozenset(
    """id ids idx index qid uid uuid guid unnamed annotator annotators annotation rater worker labeler
    labeller reviewer author user username date time timestamp created updated url file filename split fold
    prediction confidence""".split()  # noqa: SIM905
)
_CIRCUMSTANCE = frozenset(["source", "language", "lang", "channel", "country", "note", "notes", "name", "by"])
_PAIRS = (
    ("text", "textpair"),
    ("premise", "hypothesis"),
    ("claim", "evidence"),
    *(
        (first, second)
        for first in ("question", "query")
        for second in ("sentence", "passage", "context", "answer", "document")
    ),
)


def key(name: str) -> str:
    """Equal for names that differ in case, spacing or punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold())) or name.strip()


def words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def is_label(name: str) -> bool:
    return key(name) in LABEL or key(name) in LIKELY_LABEL


def is_text(name: str) -> bool:
    """True of `review`, `Review Text`, `sentence1` and `text_pair`; not of `review_id`."""
    parts = [word for word in words(name) if word not in ("a", "b", "pair")]
    return key(name) in TEXT or (bool(parts) and all(word in TEXT for word in parts))


def is_bookkeeping(name: str) -> bool:
    """Ids, dates and annotators. `user_review` is not, nor is `label_id`."""
    parts = words(name)
    if parts and (parts[-1] in TEXT or is_label(parts[0]) or parts[-1] in LIKELY_LABEL):
        return False
    return len(parts) <= 3 and not _BOOKKEEPING.isdisjoint(parts)


def is_circumstance(name: str) -> bool:
    """Such as `source` or `language`: the label only if nothing else can be."""
    return not _CIRCUMSTANCE.isdisjoint(words(name))


def is_pair(first: str, second: str) -> bool:
    first, second = key(first), key(second)
    differences = [pair for pair in zip(first, second, strict=False) if pair[0] != pair[1]]
    numbered = len(first) == len(second) and differences in ([("1", "2")], [("a", "b")])
    return numbered or (first, second) in _PAIRS
