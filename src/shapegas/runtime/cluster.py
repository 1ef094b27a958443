"""Workers on a Dask cluster. Dask itself repeats the work of one that dies."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from importlib.metadata import version

from shapegas.errors import ShapegasError
from shapegas.runtime.threads import one_thread

CONNECT_SECONDS = 5
WORKER_SECONDS = 60


@contextmanager
def connect(address: str) -> Iterator[tuple[Executor, int]]:
    """The cluster as an executor, and how many threads it has."""
    try:
        import dask
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise ShapegasError('--scheduler needs Dask: pip install ".[cluster]"') from error
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ShapegasError(f"no Dask scheduler could be reached at {address}") from error
    # A landmarker of pictures takes some tens of megabytes, and goes with each batch.
    with client, dask.config.set({"distributed.admin.large-graph-warning-threshold": "200MB"}):
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError as error:
            raise ShapegasError(f"the scheduler at {address} has no workers") from error
        for worker, found in client.run(version, "shapegas", on_error="return").items():
            if found != version("shapegas"):
                raise ShapegasError(f"the worker {worker} lacks shapegas {version('shapegas')}")
        client.run(_one_blas_thread)
        try:
            yield client.get_executor(pure=False), sum(client.nthreads().values())
        except KilledWorker as error:
            raise ShapegasError(
                f"workers of {address} keep dying: give them more memory"
            ) from error
        except Exception as error:
            if client.status == "running":
                raise
            raise ShapegasError(
                f"the scheduler at {address} was lost: run the same command again to go on"
            ) from error


def _one_blas_thread() -> None:
    """As on one machine; more threads would change the last digits."""
    import scipy.linalg  # noqa: F401  (a library is limited only once it is loaded)

    one_thread()
