import gc
import io
import os
import shutil
import tempfile
from typing import NamedTuple

import pytest

from rewriter.cli import main
from rewriter.passes.pipeline import Pipeline
from rewriter.rulebook.load import load_rulebook
from rewriter.soundness.named_rule import named_rules
from tests.support.validation import StageValidator


def pytest_configure(config):
    """Give the run a cache of its own before collection loads the rules, so that they are compiled once."""
    if not hasattr(config, "workerinput"):  # xdist's workers inherit it
        os.environ["REWRITER_CACHE_DIR"] = folder = tempfile.mkdtemp(prefix="rewriter-tests-")
        config.add_cleanup(lambda: shutil.rmtree(folder, ignore_errors=True))
        if os.environ.pop("PYTHONDONTWRITEBYTECODE", None):  # or each subprocess would compile all it imports
            os.environ["PYTHONPYCACHEPREFIX"] = os.path.join(folder, "bytecode")


def pytest_collection_finish():
    """Spare the garbage collector the collected tests, and run it seldom, as the command does."""
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.fixture(scope="session", autouse=True)
def validate_after_every_pass():
    """Make every pipeline in this process validate the IR at each stage."""
    note, validator = Pipeline._note, StageValidator()

    def validating_note(pipeline, stage):
        validator.check(pipeline._function, stage)
        note(pipeline, stage)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Pipeline, "_note", validating_note)
        yield


class Run(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def command(capsys, monkeypatch):
    """Runs `rewriter` in this process."""

    def run(*argv, stdin=b""):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        try:
            status = main([str(word) for word in argv])
        except SystemExit as exit_:
            status = exit_.code
        return Run(status, *capsys.readouterr())

    return run


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    """An empty working folder, and no results from other tests."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("rewriter.api.batch.result_cache.code_fingerprint", lambda: str(tmp_path))
    return tmp_path


@pytest.fixture
def stated(tmp_path):
    def stated(text):
        path = tmp_path / "trial.rules"
        path.write_text(f"trial: {text}\n")
        return named_rules(load_rulebook([str(path)], built_in=False))[0]

    return stated
