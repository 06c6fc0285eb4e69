"""The `rewriter.optimize_many` function."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Executor, Future
from contextlib import contextmanager
from typing import NamedTuple, Unpack

from rewriter.api.batch.job import Job, job_for, run
from rewriter.api.batch.result_cache import ResultCache
from rewriter.api.options import load_settings
from rewriter.driver.settings import Options, Settings, StrPath, listed
from rewriter.errors import InternalError, RewriterError
from rewriter.results import Optimized, Outcome
from rewriter.support.files import read_file

_MOST_IN_FLIGHT = 1024  # enough to keep a cluster busy behind one slow shader


class _Task(NamedTuple):
    outcome: Outcome
    job: Job | None = None  # None if the outcome is complete
    future: Future[Optimized] | None = None  # None if the job is for this process


def optimize_many(
    shaders: StrPath | Iterable[StrPath],
    *,
    executor: Executor | None = None,
    cache: bool = True,
    **options: Unpack[Options],
) -> Iterator[Outcome]:
    """Optimise each file, and yield its outcome, in order.

    An invalid shader does not stop the others, and nothing is written. Every file is read here, so the
    executor's workers need none. An invalid option raises at once.
    """
    return Batch(load_settings(options), executor, cache).outcomes(listed(shaders))


class Batch:
    """A runner of many shaders under the same settings, on an executor or else in this process."""

    def __init__(self, settings: Settings, executor: Executor | None, uses_cache: bool) -> None:
        self._settings, self._executor = settings, executor
        self._cache = ResultCache(settings) if uses_cache else None

    def outcomes(self, paths: Iterable[str], read: Callable[[str], bytes] = read_file) -> Iterator[Outcome]:
        """Yield the outcome of each path, in order, while later ones are already running."""
        waiting: deque[_Task] = deque()
        try:
            for path in paths:
                waiting.append(self._start(path, read))
                while waiting and (len(waiting) > _MOST_IN_FLIGHT or _is_ready(waiting[0])):
                    yield self._finish(waiting.popleft())
            while waiting:
                yield self._finish(waiting.popleft())
        finally:
            for task in waiting:
                if task.future:
                    task.future.cancel()

    def _start(self, path: str, read: Callable[[str], bytes]) -> _Task:
        outcome = Outcome(path)
        try:
            outcome = outcome._replace(original=read(path))
            job = job_for(path, outcome.original, self._settings)
            outcome = outcome._replace(includes=tuple(job.includes.contents))
            if self._cache and (result := self._cache.get(job)):
                return _Task(outcome._replace(result=result, is_cached=True))
            return _Task(outcome, job, self._submit(job))
        except Exception as error:
            return _Task(_failed(outcome, error))

    def _submit(self, job: Job) -> Future[Optimized] | None:
        with _executor_errors():
            return self._executor.submit(run, job) if self._executor else None

    def _finish(self, task: _Task) -> Outcome:
        outcome, job, future = task
        if job is None:
            return outcome
        try:
            with _executor_errors():
                result = future.result() if future else run(job)
            if self._cache:
                self._cache.put(job, result)
        except Exception as error:
            return _failed(outcome, error)
        return outcome._replace(result=result)


@contextmanager
def _executor_errors() -> Iterator[None]:
    """Report a lost worker or scheduler as such. `run` raises only our errors, so any other is one."""
    try:
        yield
    except (RewriterError, InternalError):
        raise
    except CancelledError:
        raise InternalError("its task was cancelled, or the scheduler is gone") from None
    except Exception as error:
        raise InternalError(f"its task was lost: {str(error) or repr(error)}") from error


def _is_ready(task: _Task) -> bool:
    return not task.future or task.future.done()


def _failed(outcome: Outcome, error: Exception) -> Outcome:
    is_expected = isinstance(error, RewriterError | InternalError)
    return outcome._replace(error=error if is_expected else InternalError.of(error))
