"""`python -m benchmarks [NAME [ARGUMENT ...]]`. The last line of output is JSON."""

import importlib
import json
import sys

NAMES = (
    "training",
    "prediction",
    "wide",
    "accuracy",
    "ablation",
    "honesty",
    "scale",
    "vectors",
    "tagging",
    "tagging_scarce",
    "finetune",
    "gpu",
)
HEADLINE = ("training", "prediction")


def run(name, *arguments):
    return importlib.import_module(f"benchmarks.{name}").run(*arguments)


if __name__ == "__main__":
    if sys.argv[1:] and sys.argv[1] not in NAMES:
        sys.exit(f"There is no benchmark {sys.argv[1]!r}. Choose one of: {', '.join(NAMES)}.")
    print(json.dumps(run(*sys.argv[1:]) if sys.argv[1:] else {name: run(name) for name in HEADLINE}))
