"""The names of layers and stacks, importable without JAX."""

from itertools import product

from blendjax.errors import InputError

KINDS = ("cnn", "lstm", "bilstm", "attn")
DEEPEST = 8


def parse_stack(name: str) -> tuple[str, ...]:
    kinds = tuple(part.strip() for part in name.lower().split("+"))
    if kinds == ("none",):
        return ()
    if unknown := [kind for kind in kinds if kind not in KINDS]:
        raise InputError(
            f"--stack {name} has the unknown layer {unknown[0]!r}. "
            f"Join some of {', '.join(KINDS)} with +, or choose auto or none."
        )
    if len(kinds) > DEEPEST:
        raise InputError(f"--stack has {len(kinds)} layers. Choose at most {DEEPEST}.")
    return kinds


def paper_stacks() -> list[str]:
    """Every sequence of one to three plain layers; each with attention second; the longest with it twice."""
    plain = [kinds for depth in (1, 2, 3) for kinds in product(KINDS[:3], repeat=depth)]
    once = [(first, "attn", *rest) for first, *rest in plain]
    twice = [(kinds[0], "attn", kinds[1], "attn", kinds[2]) for kinds in plain if len(kinds) == 3]
    return ["+".join(kinds) for kinds in (*plain, *once, *twice)]
