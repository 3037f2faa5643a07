"""Writing a report into a folder that may hold a user's own files."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path

from cheaptalk.runs import files
from cheaptalk.runs.files import RunError

LEDGER = ".cheaptalk-report.json"
"""The digests of the files that reports wrote here, by name."""


def replace_report(folder: Path, contents: Mapping[str, bytes]) -> None:
    """Write the files, and remove those of an earlier report. Any other file is left as it is.

    A file that was edited since a report wrote it counts as the user's.
    """
    ours = _untouched(folder)
    for name in contents:
        if name not in ours and (folder / name).exists():
            raise RunError(
                f"{folder / name} is in the way, and is not as a report left it; "
                "move it, or choose another folder"
            )
    fresh = {name: [_digest(content)] for name, content in contents.items()}
    # Old and new are both listed while we write, so that a report cut short can be written again.
    both = {name: ours.get(name, []) + fresh.get(name, []) for name in ours | fresh}
    files.write(folder, {LEDGER: files.json_bytes(both)})
    for name, content in contents.items():
        path = folder / name
        files.write(path.parent, {path.name: content})
    for name in ours.keys() - fresh.keys():
        (folder / name).unlink()
    files.write(folder, {LEDGER: files.json_bytes(fresh)})


def _untouched(folder: Path) -> dict[str, list[str]]:
    if not (folder / LEDGER).exists():
        return {}
    with files.reading(folder / LEDGER) as content:
        return {
            name: digests
            for name, digests in json.loads(content).items()
            if (path := folder / name).is_file()
            and path.resolve().is_relative_to(folder.resolve())
            and _digest(path.read_bytes()) in digests
        }


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
