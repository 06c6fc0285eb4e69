"""`rewriter.optimize_many`."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from typing import NamedTuple, Unpack

from rewriter.batch.job import job_for, run
from rewriter.batch.known import KnownResults
from rewriter.errors import InternalError, RewriterError
from rewriter.files import read_file
from rewriter.options import Options, Setup, load_setup
from rewriter.results import Optimized, Outcome
from rewriter.settings import Path, listed

_MOST_IN_FLIGHT = 1024  # enough to keep a cluster busy behind one slow shader


class _Started(NamedTuple):
    outcome: Outcome
    wait: Callable[[], Optimized] | None = None  # unless the outcome is settled
    future: Future[Optimized] | None = None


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
    return Batch(load_setup(options), executor, cache).outcomes(listed(shaders))


class Batch:
    def __init__(self, setup: Setup, executor: Executor | None, uses_cache: bool) -> None:
        self._setup, self._executor = setup, executor
        self._known = KnownResults(setup) if uses_cache else None

    def outcomes(self, paths: Iterable[str]) -> Iterator[Outcome]:
        waiting: deque[_Started] = deque()
        try:
            for path in paths:
                waiting.append(self._start(path))
                while waiting and (len(waiting) > _MOST_IN_FLIGHT or _is_ready(waiting[0])):
                    yield _finished(waiting.popleft())
            while waiting:
                yield _finished(waiting.popleft())
        finally:
            for started in waiting:
                if started.future:
                    started.future.cancel()

    def _start(self, path: str) -> _Started:
        outcome = Outcome(path)
        try:
            outcome = outcome._replace(original=read_file(path))
            job = job_for(path, outcome.original, self._setup)
            outcome = outcome._replace(includes=tuple(job.includes.contents))
            if self._known and (result := self._known.result_of(job)):
                return _Started(outcome._replace(result=result, is_cached=True))
            future = self._executor.submit(run, job) if self._executor else None
        except Exception as error:
            return _Started(_failed(outcome, error))

        def wait() -> Optimized:
            result = future.result() if future else run(job)
            if self._known:
                self._known.remember(job, result)
            return result

        return _Started(outcome, wait, future)


def _is_ready(started: _Started) -> bool:
    return not started.future or started.future.done()


def _finished(started: _Started) -> Outcome:
    try:
        return started.outcome._replace(result=started.wait()) if started.wait else started.outcome
    except Exception as error:
        return _failed(started.outcome, error)


def _failed(outcome: Outcome, error: Exception) -> Outcome:
    is_told = isinstance(error, RewriterError | InternalError)
    return outcome._replace(error=error if is_told else InternalError.of(error))
