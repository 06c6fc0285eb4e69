"""One shader with all that its result depends on, so that it can be sent anywhere."""

import hashlib
from functools import cache
from pathlib import Path
from typing import NamedTuple

from rewriter.api.optimize import check_size, includes_for, rewrite
from rewriter.driver.detect import is_spirv
from rewriter.driver.settings import Settings
from rewriter.errors import InternalError, OptionError, RewriterError
from rewriter.glsl.syntax.includes import Includes
from rewriter.glsl.syntax.lexer import without_continuations
from rewriter.results import Optimized
from rewriter.support.recursion import deep_recursion
from rewriter.support.source import Source, decode
from rewriter.version import __version__


class Job(NamedTuple):
    name: str
    data: bytes
    includes: Includes
    settings: Settings
    version: str


@cache
def exact_version() -> str:
    """It tells apart any two states of the code, released or not, wherever they are installed."""
    files = sorted(x for x in Path(__file__).parents[2].rglob("*") if x.suffix in (".py", ".txt"))
    code = b"\0".join(path.read_bytes().replace(b"\r\n", b"\n") for path in files)
    return f"{__version__}+{hashlib.sha256(code).hexdigest()[:16]}"


def job_for(name: str, data: bytes, settings: Settings) -> Job:
    """Runs the preprocessor where it is needed to learn which files are included."""
    check_size(data, name)
    includes = includes_for(settings)
    if not is_spirv(data, name):
        source = Source(name, decode(data))
        if any(map(_may_include, (source, *settings.preludes))):
            from rewriter.driver.preprocess import preprocessor_for

            with deep_recursion():
                preprocessor_for(settings, includes).read(source)
    return Job(name, data, includes, settings, exact_version())


def _may_include(source: Source) -> bool:
    return "include" in without_continuations(source.text)


def run(job: Job) -> Optimized:
    """What a worker does. Whatever it raises can be pickled."""
    if job.version != exact_version():
        raise OptionError(f"a worker has rewriter {exact_version()}, and this is {job.version}")
    try:
        return rewrite(job.data, job.name, job.settings, job.includes)
    except RewriterError:
        raise
    except Exception as error:
        raise InternalError.of(error) from None
