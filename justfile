# Run the tests.
test *options:
    python -m pytest {{options}}

# Check style, types and the direction of imports.
lint:
    ruff check .
    ruff format --check .
    mypy
    lint-imports

# Run a benchmark of benchmarks/, such as training, accuracy or prediction; without a name, the headline ones.
bench *name:
    python -m benchmarks {{name}}
