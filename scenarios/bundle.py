"""Registers the bundled scenarios. A file's name is its path here, without `.yaml`."""

from pathlib import Path

from cheaptalk.plugins import hookimpl

FOLDER = Path(__file__).parent / "bundled"


@hookimpl
def cheaptalk_scenarios() -> dict[str, Path]:
    files = sorted(FOLDER.rglob("*.yaml"), key=lambda file: (len(file.parts), file))
    return {file.relative_to(FOLDER).with_suffix("").as_posix(): file for file in files}
