"""Workers on a Ray cluster. They need the same cheaptalk installed, and share no disk with us."""

import contextlib
import importlib.util
import logging
import os
import socket
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import Any
from unittest import mock
from urllib.parse import urlsplit

from cheaptalk.engine import CheaptalkError
from cheaptalk.runs.job import Update
from cheaptalk.runs.workers import Bench, Fault, Request
from cheaptalk.scenarios import default_registry

QUIET = {"RAY_USAGE_STATS_ENABLED": "0"}
LOOPBACK_ONLY = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
"""Despite its name, this is what keeps Ray on 127.0.0.1 on every system."""


@contextlib.contextmanager
def connected(address: str, local_cores: int) -> Iterator[int]:
    """Join a cluster, or start a private one for "local", and give the cores that it has."""
    if not importlib.util.find_spec("ray"):
        raise CheaptalkError('--ray needs Ray; in a clone of cheaptalk: pip install ".[ray]"')
    with mock.patch.dict(os.environ, QUIET | (LOOPBACK_ONLY if address == "local" else {})):
        import ray

        if ray.is_initialized():
            # The caller's own connection, which is theirs to close.
            yield int(ray.cluster_resources().get("CPU", 0))
            return
        try:
            _start_local(local_cores) if address == "local" else _join(address)
        except (OSError, ValueError, RuntimeError) as error:
            raise CheaptalkError(f"cannot use Ray at {address}: {error}") from None
        try:
            yield int(ray.cluster_resources().get("CPU", 0))
        finally:
            ray.shutdown()


def _init(address: str, **options: Any) -> None:
    import ray

    ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **options)


def _join(address: str) -> None:
    # Ray retries an address where nothing listens for many minutes.
    parts = urlsplit(address if "://" in address else f"//{address}")
    if parts.hostname and parts.port:
        socket.create_connection((parts.hostname, parts.port), timeout=10).close()
    _init(address)


def _start_local(cores: int) -> None:
    # Even with its dashboard and usage reports off, Ray's API server asks the cloud metadata
    # addresses where it is. Jobs do not need that server, and no option leaves it out.
    with (
        mock.patch("ray._private.node.Node.start_api_server"),
        mock.patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
    ):
        _init("local", num_cpus=cores, include_dashboard=False, object_store_memory=2**30)


class _RemoteBench(Bench):
    def __init__(self, plugins: Sequence[tuple[str, bytes]]) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            files = [Path(scratch, str(index), name) for index, (name, _) in enumerate(plugins)]
            for file, (_, source) in zip(files, plugins, strict=True):
                file.parent.mkdir()
                file.write_bytes(source)
            super().__init__(default_registry(files))


class RayWorker:
    def __init__(self, plugins: Sequence[tuple[str, bytes]], threads: int) -> None:
        """Start a worker with these plugin files, each a name and its content."""
        import ray

        self._actor: Any = ray.remote(_RemoteBench).options(num_cpus=threads).remote(plugins)

    def submit(self, request: Request) -> Future[Update | Fault]:
        future: Future[Update | Fault] = self._actor.serve.remote(request).future()
        return future

    def close(self) -> None:
        import ray

        ray.kill(self._actor)
