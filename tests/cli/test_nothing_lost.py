"""Whatever goes wrong, every input stays whole and no output is partial."""

import os
import signal
import sys
import time
from pathlib import Path

import psutil
import pytest

from rewriter.api import optimize as optimizer
from rewriter.api.batch.workers import Workers
from rewriter.egraph.database import Database
from rewriter.errors import InternalError
from tests.support.projects import CHEAP, COSTLY, make, shader, start, tree

pytestmark = pytest.mark.usefixtures("workspace")
needs_posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals and limits")

SLOW = shader(" + ".join(f"sin(x * {at}.5)" for at in range(20_000)))


def before_each_shader(monkeypatch, act):
    def optimize_bytes(data, name, *rest):
        act(name)
        return optimizer.optimize_bytes(data, name, *rest)

    monkeypatch.setattr("rewriter.api.batch.job.optimize_bytes", optimize_bytes)


def until(condition):
    for _ in range(6000):
        if found := condition():
            return found
        time.sleep(0.02)
    pytest.fail("it never came about")


def heed_interrupts():
    """A shell makes a background job ignore SIGINT, and its children inherit that."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def workers_of(run):
    return [x for x in psutil.Process(run.pid).children() if "spawn_main" in " ".join(x.cmdline())]


def test_an_internal_error_is_named_and_the_rest_finish(command, monkeypatch):
    make({"a.frag": COSTLY, "b.frag": f"{COSTLY}\n"})
    before_each_shader(monkeypatch, lambda name: 1 / (name != "a.frag"))
    run = command("optimize", "a.frag", "b.frag", "--in-place", "-j1")
    assert (run.status, tree(".")) == (3, {"a.frag": COSTLY, "b.frag": f"{CHEAP}\n"})
    assert run.err.startswith("a.frag: internal error: ZeroDivisionError")


def test_a_shader_that_is_edited_meanwhile_keeps_the_edit(command, monkeypatch):
    make({"a.frag": COSTLY})
    before_each_shader(monkeypatch, lambda name: make({name: "// newer"}))
    run = command("optimize", "a.frag", "--in-place")
    assert (run.status, tree(".")) == (2, {"a.frag": "// newer"})
    assert "edited meanwhile" in run.err


def test_a_read_only_shader_is_not_replaced(command):
    make({"a.frag": COSTLY, "b.frag": COSTLY})
    os.chmod("a.frag", 0o444)
    run = command("optimize", ".", "--in-place", "-j1")
    assert (run.status, tree(".")) == (2, {"a.frag": COSTLY, "b.frag": CHEAP})
    assert "a.frag': it is read-only" in run.err


@needs_posix
def test_a_full_disk_leaves_the_old_file():
    import resource

    make(files := {"large.frag": f"{COSTLY}// {'x' * 5000}", "small.frag": COSTLY})
    limit = resource.RLIMIT_FSIZE, (1000, 1000)
    run = start("optimize", ".", "--in-place", "-j1", preexec_fn=lambda: resource.setrlimit(*limit))
    assert "cannot write './large.frag'" in run.communicate()[1]
    assert (run.returncode, tree(".")) == (2, files | {"small.frag": CHEAP})


@needs_posix
@pytest.mark.parametrize("jobs", ["-j1", "-j2"])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt(jobs, number):
    make(files := {"a.frag": COSTLY, "b.frag": SLOW})
    run = start("optimize", ".", "--in-place", jobs, start_new_session=True, preexec_fn=heed_interrupts)
    until(lambda: Path("a.frag").read_text() == CHEAP)
    time.sleep(0.2)  # for the count to move on
    workers = workers_of(run)
    os.killpg(run.pid, number)
    assert (run.communicate()[1], run.returncode) == ("./b.frag: interrupted, with 1 of 2 done\n", 130)
    assert tree(".") == files | {"a.frag": CHEAP}
    until(lambda: not any(x.is_running() and x.status() != psutil.STATUS_ZOMBIE for x in workers))


@needs_posix
def test_an_interrupt_does_not_reach_a_worker_that_is_loading():
    make({"a.frag": COSTLY, "b.frag": COSTLY})
    run = start("optimize", ".", "--in-place", "-q", "-j2", "--no-cache")
    until(lambda: workers_of(run))[0].send_signal(signal.SIGINT)
    assert (run.communicate()[1], run.returncode) == ("", 0)


@needs_posix
def test_killed_workers_fail_only_their_own_shaders():
    make({"in/a.frag": SLOW, "in/b.frag": SLOW, "in/c.frag": COSTLY})
    run = start("optimize", "in", "-o", "out", "-j2", "--no-cache")
    until(lambda: len(workers_of(run)) == 2)
    for worker in workers_of(run):
        worker.kill()
    errors = run.communicate()[1]
    assert (run.returncode, tree("out")) == (3, {"c.frag": CHEAP})
    assert errors.startswith("in/a.frag: internal error: its worker was killed by signal 9\nin/b.frag: ")


def test_the_pool_goes_on_after_a_worker_exits():
    with Workers(1) as pool:
        ended, failed, fine = pool.submit(sys.exit, 7), pool.submit(int, "x"), pool.submit(abs, -1)
        with pytest.raises(InternalError, match="status 7"):
            ended.result()
        assert (type(failed.exception()), fine.result()) == (ValueError, 1)


@needs_posix
@pytest.mark.parametrize(
    ("options", "status", "left"), [([], 0, COSTLY), (["--check"], 1, COSTLY), (["--in-place"], 0, CHEAP)]
)
def test_a_closed_pipe_is_quiet_and_stops_no_work(options, status, left):
    make({"a.frag": COSTLY, "b.frag": COSTLY})
    reader, writer = os.pipe()
    os.close(reader)
    run = start("optimize", ".", "--diff", "-q", "-j1", *options, stdout=writer)
    messages = [line for line in run.communicate()[1].splitlines() if not line.endswith("would change")]
    assert (messages, run.returncode, tree(".")) == ([], status, {"a.frag": left, "b.frag": left})


@needs_posix
@pytest.mark.parametrize(("argv", "left"), [(["a.frag"], COSTLY), ([".", "--in-place", "-j1"], CHEAP)])
@pytest.mark.parametrize("lose_stderr", [lambda: os.dup2(os.pipe()[0], 2), lambda: os.close(2)])
def test_lost_messages_change_neither_the_work_nor_the_status(argv, left, lose_stderr):
    make({"a.frag": "oops", "b.frag": COSTLY})
    run = start("optimize", *argv, preexec_fn=lose_stderr)
    assert (run.communicate()[0], run.returncode, tree(".")["b.frag"]) == ("", 2, left)


def test_an_error_inside_egglog_does_not_reach_the_next_shader(command, monkeypatch):
    class PanicException(BaseException):
        pass

    def rule(database, *_):
        monkeypatch.setattr(Database, "rule", declare)
        raise PanicException("halfway")

    make({"a.frag": COSTLY, "b.frag": f"{COSTLY}\n"})
    declare = Database.rule
    monkeypatch.setattr(Database, "rule", rule)
    run = command("optimize", "a.frag", "b.frag", "--in-place", "-j1")
    assert (run.status, tree(".")) == (3, {"a.frag": COSTLY, "b.frag": f"{CHEAP}\n"})
