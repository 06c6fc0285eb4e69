"""Runs the programs that measure, under limits, and leaves none behind."""

import os
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import IO, NamedTuple

from rewriter.measure.errors import Unmeasurable

_POLL_SECONDS = 0.05
_MOST_OUTPUT_BYTES = 64 << 20
_KEPT_BYTES = 64 << 10  # from the end of each stream
_LONGEST_QUOTE = 200


class Finished(NamedTuple):
    """The exit status of a program, and the end of what it printed."""

    status: int  # negative for a signal
    output: str
    errors: str

    def failure(self, who: str) -> Unmeasurable:
        """Return the error for a program that failed, with its last words."""
        how = (
            f"was killed by signal {-self.status}" if self.status < 0 else f"ended with status {self.status}"
        )
        said = last_line(self.errors) or last_line(self.output)
        return Unmeasurable(f"{who} {how}: {said}" if said else f"{who} {how}")


def last_line(text: str) -> str:
    """Return the last line that is not blank, in a form that is safe to print."""
    line = text.strip().rpartition("\n")[2].strip()
    shown = "".join(x if x.isprintable() else " " for x in line[:_LONGEST_QUOTE])
    return shown + "..." * (len(line) > _LONGEST_QUOTE)


class Processes:
    """A runner of programs, in which a limited number of threads have a turn at once."""

    def __init__(self, at_once: int) -> None:
        self._at_once, self._turns = at_once, threading.Semaphore(at_once)
        self._is_stopped = False

    @contextmanager
    def turn(self) -> Iterator[str]:
        """Wait for a turn to run programs, and yield a temporary folder that lasts as long."""
        with self._turns:
            self._check_stopped()
            try:
                with tempfile.TemporaryDirectory(prefix="rewriter-", ignore_cleanup_errors=True) as folder:
                    yield folder
            except OSError as error:
                raise Unmeasurable(f"cannot use temporary files: {error.strerror}") from None

    def run(
        self, who: str, words: Sequence[str], seconds: float, env: Mapping[str, str] | None = None
    ) -> Finished:
        """Run a program to its end, during a turn. `who` names it in messages."""
        # Files, since a pipe stays open for as long as anything that the program started.
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors, ExitStack() as stack:
            with _interrupts_deferred():  # or one could come after the program starts, and before it is known
                process = _start(who, words, output, errors, env)
                stack.callback(_kill_if_running, process)
            deadline = time.monotonic() + seconds
            while not _has_ended(process):
                self._check_stopped()
                if time.monotonic() > deadline:
                    raise Unmeasurable(f"{who} timed out after {seconds:g} s (--measure-timeout)")
                if _size(output) + _size(errors) > _MOST_OUTPUT_BYTES:
                    raise Unmeasurable(f"{who} printed more than {_MOST_OUTPUT_BYTES >> 20} MiB")
            return Finished(process.returncode, _end_of(output), _end_of(errors))

    def stop(self) -> None:
        """Kill what other threads are running, and wait until they have removed their folders."""
        self._is_stopped = True
        for _ in range(self._at_once):
            self._turns.acquire()
        self._turns.release(self._at_once)

    def _check_stopped(self) -> None:
        if self._is_stopped:
            raise Unmeasurable("the run has stopped")


def _start(
    who: str, words: Sequence[str], output: IO[bytes], errors: IO[bytes], env: Mapping[str, str] | None
) -> subprocess.Popen[bytes]:
    try:
        return subprocess.Popen(
            words, stdin=subprocess.DEVNULL, stdout=output, stderr=errors, env=env, start_new_session=True
        )
    except OSError as error:
        raise Unmeasurable(f"cannot run {who}: {error.strerror}") from None


@contextmanager
def _interrupts_deferred() -> Iterator[None]:
    """Hold back the handlers of Ctrl-C and SIGTERM. A signal mask would pass to the program."""
    is_main = threading.current_thread() is threading.main_thread()  # the only one that runs handlers
    handled = [x for x in (signal.SIGINT, signal.SIGTERM) if is_main and callable(signal.getsignal(x))]
    received: list[int] = []
    handlers = {x: signal.signal(x, lambda number, _: received.append(number)) for x in handled}
    try:
        yield
    finally:
        for each, handler in handlers.items():
            signal.signal(each, handler)
        for number in received:
            signal.raise_signal(number)


def _has_ended(process: subprocess.Popen[bytes]) -> bool:
    with suppress(subprocess.TimeoutExpired):
        process.wait(_POLL_SECONDS)
    return process.returncode is not None


def _kill_if_running(process: subprocess.Popen[bytes]) -> None:
    """Kill a program with its whole process group, where the system has those."""
    if process.returncode is not None:
        return
    with suppress(OSError):
        if hasattr(os, "killpg"):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()


def _size(file: IO[bytes]) -> int:
    return os.fstat(file.fileno()).st_size


def _end_of(file: IO[bytes]) -> str:
    file.seek(max(_size(file) - _KEPT_BYTES, 0))
    return file.read(_KEPT_BYTES).decode(errors="replace")
