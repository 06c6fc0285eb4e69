"""`rewriter.optimize_many`."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Executor, Future
from contextlib import contextmanager
from typing import NamedTuple, Unpack

from rewriter.api.batch.job import Job, job_for, run
from rewriter.api.batch.result_cache import KnownResults
from rewriter.api.options import load_settings
from rewriter.driver.settings import Options, Path, Settings, listed
from rewriter.errors import InternalError, RewriterError
from rewriter.results import Optimized, Outcome
from rewriter.support.files import read_file

_MOST_IN_FLIGHT = 1024  # enough to keep a cluster busy behind one slow shader


class _Started(NamedTuple):
    outcome: Outcome
    job: Job | None = None  # unless the outcome is settled
    future: Future[Optimized] | None = None  # unless the job is for this process


def optimize_many(
    shaders: Path | Iterable[Path],
    *,
    executor: Executor | None = None,
    cache: bool = True,
    **options: Unpack[Options],
) -> Iterator[Outcome]:
    """An outcome for each path, in order. A faulty shader does not stop the others, and nothing is written.

    Every file is read here, so the executor's workers need none. A faulty option raises at once.
    """
    return Batch(load_settings(options), executor, cache).outcomes(listed(shaders))


class Batch:
    def __init__(self, settings: Settings, executor: Executor | None, uses_cache: bool) -> None:
        self._settings, self._executor = settings, executor
        self._known = KnownResults(settings) if uses_cache else None

    def outcomes(self, paths: Iterable[str], read: Callable[[str], bytes] = read_file) -> Iterator[Outcome]:
        waiting: deque[_Started] = deque()
        try:
            for path in paths:
                waiting.append(self._start(path, read))
                while waiting and (len(waiting) > _MOST_IN_FLIGHT or _is_ready(waiting[0])):
                    yield self._finish(waiting.popleft())
            while waiting:
                yield self._finish(waiting.popleft())
        finally:
            for started in waiting:
                if started.future:
                    started.future.cancel()

    def _start(self, path: str, read: Callable[[str], bytes]) -> _Started:
        outcome = Outcome(path)
        try:
            outcome = outcome._replace(original=read(path))
            job = job_for(path, outcome.original, self._settings)
            outcome = outcome._replace(includes=tuple(job.includes.contents))
            if self._known and (result := self._known.result_of(job)):
                return _Started(outcome._replace(result=result, is_cached=True))
            return _Started(outcome, job, self._submit(job))
        except Exception as error:
            return _Started(_failed(outcome, error))

    def _submit(self, job: Job) -> Future[Optimized] | None:
        with _executor_blamed():
            return self._executor.submit(run, job) if self._executor else None

    def _finish(self, started: _Started) -> Outcome:
        outcome, job, future = started
        if job is None:
            return outcome
        try:
            with _executor_blamed():
                result = future.result() if future else run(job)
            if self._known:
                self._known.remember(job, result)
        except Exception as error:
            return _failed(outcome, error)
        return outcome._replace(result=result)


@contextmanager
def _executor_blamed() -> Iterator[None]:
    """`run` raises only our own errors, so any other is a lost worker or scheduler, and no bug of ours."""
    try:
        yield
    except (RewriterError, InternalError):
        raise
    except CancelledError:
        raise InternalError("its task was cancelled, or the scheduler is gone") from None
    except Exception as error:
        raise InternalError(f"its task was lost: {str(error) or repr(error)}") from error


def _is_ready(started: _Started) -> bool:
    return not started.future or started.future.done()


def _failed(outcome: Outcome, error: Exception) -> Outcome:
    is_told = isinstance(error, RewriterError | InternalError)
    return outcome._replace(error=error if is_told else InternalError.of(error))
