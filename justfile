# Run the tests.
test *options:
    python -m pytest --numprocesses auto --maxprocesses 4 --dist worksteal {{options}}

# Check style, types and the direction of imports.
lint:
    ruff check .
    ruff format --check .
    mypy
    lint-imports

# Run a benchmark of benchmarks/, such as wide or accuracy; without a name, the headline ones.
bench *name:
    python -m benchmarks {{name}}

# On a machine with an NVIDIA GPU: run the tests there, then check results, joules and speed.
gpu:
    python -c "import jax; jax.devices('gpu')"
    XLA_FLAGS= XLA_PYTHON_CLIENT_PREALLOCATE=false JAX_DEFAULT_MATMUL_PRECISION=highest python -m pytest
    python -m benchmarks gpu
