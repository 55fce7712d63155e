"""Executors and pools that do each piece of work at once, since there is only one thread."""

import concurrent.futures
import copy
import multiprocessing.pool
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future
from functools import partial
from types import ModuleType
from typing import Any, Self

from ..patching import Function, replace, when_imported
from ..threads import scheduler


class ThreadPoolExecutor(concurrent.futures.Executor):
    """Runs each call inside `submit`."""

    def __init__(
        self,
        max_workers: int | None = None,
        thread_name_prefix: str = "",
        initializer: Function | None = None,
        initargs: Iterable[Any] = (),
    ) -> None:
        if max_workers is not None and max_workers <= 0:
            raise ValueError("max_workers must be greater than 0")
        self._max_workers = max_workers or 1
        self._thread_name_prefix = thread_name_prefix
        self._shutdown = False
        if initializer:
            initializer(*initargs)

    def submit(self, fn: Function, /, *args: Any, **kwargs: Any) -> Future[Any]:
        """Call `fn`, and return a future that is already done."""
        if self._shutdown:
            raise RuntimeError("cannot schedule new futures after shutdown")
        future: Future[Any] = Future()
        try:
            future.set_result(scheduler.call_for_pool(partial(fn, *args, **kwargs)))
        except (Exception, SystemExit) as error:  # noqa: BLE001 - the future carries it.
            future.set_exception(error)
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Refuse further work."""
        self._shutdown = True


class ProcessPoolExecutor(ThreadPoolExecutor):
    """Runs each call inside `submit`, on copies of its arguments as another process would."""

    def __init__(
        self,
        max_workers: int | None = None,
        mp_context: object = None,
        initializer: Function | None = None,
        initargs: Iterable[Any] = (),
        *,
        max_tasks_per_child: int | None = None,
    ) -> None:
        super().__init__(max_workers, "", initializer, initargs)

    def submit(self, fn: Function, /, *args: Any, **kwargs: Any) -> Future[Any]:
        """Call `fn`, and return a future that is already done."""
        return super().submit(fn, *copy.deepcopy(args), **copy.deepcopy(kwargs))


class AsyncResult:
    """A result of a pool, which is always ready."""

    def __init__(
        self, work: Function, callback: Function | None, error_callback: Function | None
    ) -> None:
        self._future = ThreadPoolExecutor().submit(work)
        if (error := self._future.exception()) is None:
            if callback:
                callback(self._future.result())
        elif error_callback:
            error_callback(error)

    def get(self, timeout: float | None = None) -> Any:
        """Return the value, or raise the error."""
        return self._future.result()

    def wait(self, timeout: float | None = None) -> None:
        """Return at once."""

    def ready(self) -> bool:
        """Always true."""
        return True

    def successful(self) -> bool:
        """Whether the work raised nothing."""
        return self._future.exception() is None


class ThreadPool:
    """The interface of `multiprocessing.pool.Pool`."""

    _executor_class: Callable[..., ThreadPoolExecutor] = ThreadPoolExecutor

    def __init__(
        self,
        processes: int | None = None,
        initializer: Function | None = None,
        initargs: Iterable[Any] = (),
        maxtasksperchild: int | None = None,
        context: object = None,
    ) -> None:
        self._processes = processes or 1
        self._executor = self._executor_class(processes, initializer=initializer, initargs=initargs)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def apply(
        self, func: Function, args: Iterable[Any] = (), kwds: dict[str, Any] | None = None
    ) -> Any:
        """Call `func`."""
        return self._executor.submit(func, *args, **(kwds or {})).result()

    def starmap(self, func: Function, iterable: Iterable[Any], chunksize: object = None) -> Any:
        """Call `func` with each item as its arguments."""
        return [self.apply(func, args) for args in iterable]

    def map(self, func: Function, iterable: Iterable[Any], chunksize: object = None) -> Any:
        """Call `func` on each item."""
        return self.starmap(func, zip(iterable))

    def imap(
        self, func: Function, iterable: Iterable[Any], chunksize: object = None
    ) -> Iterator[Any]:
        """Call `func` on each item now. An error is raised when its result is reached."""
        return map(Future.result, [self._executor.submit(func, item) for item in iterable])

    imap_unordered = imap

    def apply_async(
        self,
        func: Function,
        args: Iterable[Any] = (),
        kwds: dict[str, Any] | None = None,
        callback: Function | None = None,
        error_callback: Function | None = None,
    ) -> AsyncResult:
        """`apply`, with its outcome in a result."""
        return AsyncResult(partial(self.apply, func, args, kwds), callback, error_callback)

    def starmap_async(
        self,
        func: Function,
        iterable: Iterable[Any],
        chunksize: object = None,
        callback: Function | None = None,
        error_callback: Function | None = None,
    ) -> AsyncResult:
        """`starmap`, with its outcome in a result."""
        return AsyncResult(partial(self.starmap, func, iterable), callback, error_callback)

    def map_async(
        self, func: Function, iterable: Iterable[Any], *args: Any, **kwargs: Any
    ) -> AsyncResult:
        """`map`, with its outcome in a result."""
        return self.starmap_async(func, zip(iterable), *args, **kwargs)

    def close(self) -> None:
        """Refuse further work."""
        self._executor.shutdown()

    terminate = close

    def join(self) -> None:
        """Return at once."""


class Pool(ThreadPool):
    """A pool whose work gets copies of its arguments."""

    _executor_class = ProcessPoolExecutor


def install() -> None:
    """Put these in place of the standard library's, and have joblib and tqdm use no thread."""
    threads = {"ThreadPoolExecutor": ThreadPoolExecutor}
    processes = {"ProcessPoolExecutor": ProcessPoolExecutor}
    vars(concurrent.futures).update(threads | processes)
    when_imported("concurrent.futures.thread", partial(_add, threads))
    when_imported("concurrent.futures.process", partial(_add, processes))
    vars(multiprocessing.pool).update(Pool=Pool, ThreadPool=ThreadPool)
    when_imported("joblib._parallel_backends", _run_joblib_in_sequence)
    when_imported("tqdm.std", _drop_tqdm_monitor)


def _add(classes: Mapping[str, type], module: ModuleType) -> None:
    vars(module).update(classes)


def _run_joblib_in_sequence(backends: Any) -> None:
    for backend in (backends.PoolManagerMixin, backends.LokyBackend):
        replace(backend, "effective_n_jobs", lambda _backend, n_jobs: 1)


def _drop_tqdm_monitor(module: Any) -> None:
    module.tqdm.monitor_interval = 0
