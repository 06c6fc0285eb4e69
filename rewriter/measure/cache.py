"""The readings of earlier runs, kept in the cache."""

import hashlib
from collections.abc import Sequence

from rewriter.measure.meter import Meter, Reading
from rewriter.measure.subject import Subject
from rewriter.support.cache import load, store, trim
from rewriter.support.fingerprint import code_fingerprint
from rewriter.support.typed_json import to_json

_FOLDER_BYTES = 16 << 10  # the limit for each of the 256 folders: about a thousand readings


def cached_readings(meter: Meter, subject: Subject, versions: Sequence[bytes]) -> tuple[list[Reading], bool]:
    """Measure the versions that are new to this meter. Return every reading, and whether none was new."""
    context = to_json([code_fingerprint(), meter.identity(), subject]).encode()
    keys = (hashlib.sha256(context + version).hexdigest() for version in versions)
    entries = {version: f"readings/{key[:2]}/{key[2:]}" for version, key in zip(versions, keys)}
    known = {version: found for version, entry in entries.items() if (found := load(entry, Reading))}
    new = [version for version in versions if version not in known]
    for version, reading in zip(new, meter.read(subject, new) if new else ()):
        known[version] = reading
        store(entries[version], reading)
        trim(entries[version].rpartition("/")[0], _FOLDER_BYTES)
    return [known[version] for version in versions], not new
