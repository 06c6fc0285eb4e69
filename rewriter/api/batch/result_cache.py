"""The results of earlier runs, kept in the cache."""

import hashlib
import json

from rewriter.api.batch.job import Job, exact_version
from rewriter.driver.detect import is_spirv, stage_of
from rewriter.driver.settings import Settings
from rewriter.results import Optimized
from rewriter.rulebook.book import Rulebook
from rewriter.support.cache import load, store, trim

_FOLDER_BYTES = 4 << 20  # in each of 256


class KnownResults:
    def __init__(self, settings: Settings) -> None:
        self._of_settings = _digest([exact_version(), settings])

    def _entry_for(self, job: Job) -> str:
        """It depends on content and not on paths, so a copy of a shader finds it too."""
        includes = job.includes
        files = [(name, path and includes.contents.get(path)) for (_, name), path in includes.found.items()]
        identities = [path and includes.identity(path) for path in includes.found.values()]
        repeats = list(map(identities.index, identities))  # which `#pragma once` can tell from copies
        key = _digest(
            [self._of_settings, job.data, is_spirv(job.data, job.name), stage_of(job.name), files, repeats]
        )
        return f"results/{key[:2]}/{key[2:]}"

    def result_of(self, job: Job) -> Optimized | None:
        entry = load(self._entry_for(job))
        if entry is None:
            return None
        paths, result = entry
        names_files = result.notes or result.explanation
        return None if names_files and paths != _paths_of(job) else Optimized(*result)

    def remember(self, job: Job, result: Optimized) -> None:
        entry = self._entry_for(job)
        store(entry, (_paths_of(job), result))
        trim(entry.rpartition("/")[0], _FOLDER_BYTES)


def _paths_of(job: Job) -> list[str]:
    return [job.name, *job.includes.contents]


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, default=_as_json).encode()).hexdigest()


def _as_json(value: object) -> object:
    match value:
        case bytes():
            return hashlib.sha256(value).hexdigest()
        case frozenset():
            return sorted(value)
        case Rulebook():
            return value.origin
    raise TypeError(f"a {type(value).__name__} has no place in a key")
