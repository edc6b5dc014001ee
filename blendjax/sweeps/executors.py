"""Where trials run: in processes of this machine, or on a Dask cluster."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from blendjax.errors import InputError

T = TypeVar("T")


class Executor(NamedTuple):
    submit: Callable[..., Future]
    room: int
    """The most tasks that are out at once."""

    def completed(self, work: Callable[[T], Any], tasks: Iterable[T]) -> Iterator[tuple[T, Future]]:
        """Each task with its finished future, as they finish."""
        waiting = iter(tasks)
        out: dict[Future, T] = {}
        while True:
            out |= {self.submit(work, task): task for task in islice(waiting, self.room - len(out))}
            if not out:
                return
            for future in wait(out, return_when=FIRST_COMPLETED).done:
                yield out.pop(future), future


@contextmanager
def local(workers: int) -> Iterator[Executor]:
    """A process that dies fails the tasks that were out, and no others: the next one gets a new pool."""
    from joblib.externals.loky import get_reusable_executor

    # The pool replaces a process whose memory has grown, which loses nothing.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs were given")
    pool = partial(get_reusable_executor, workers, timeout=600)
    try:
        yield Executor(lambda work, task: pool().submit(work, task), workers)
    except BaseException:
        pool().shutdown(kill_workers=True)
        raise
    pool().shutdown()


@contextmanager
def cluster(address: str) -> Iterator[Executor]:
    """The scheduler gives a lost worker's tasks to another."""
    try:
        from distributed import Client
    except ModuleNotFoundError:
        raise InputError("--scheduler needs Dask. Install it with: pip install 'blendjax[dask]'") from None
    # A client that fails to connect must still be closed, or it holds up the program's exit for a minute.
    client = Client.__new__(Client)
    try:
        Client.__init__(client, address, set_as_default=False)
    except (OSError, ValueError) as error:
        client.close()
        raise InputError(
            f"--scheduler {address} cannot be reached ({error}). Give the one that `dask scheduler` prints."
        ) from None
    with client:
        yield Executor(client.get_executor(pure=False).submit, 500)
