"""Everything that plugins have registered, by name."""

import importlib.metadata
import importlib.util
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Generic, TypeVar

import attrs
import pluggy

from cheaptalk.engine import Agent, CheaptalkError, Game, Learner, OptionError
from cheaptalk.engine.errors import unknown
from cheaptalk.plugins import builtin, pictures
from cheaptalk.plugins.hooks import PROJECT, Hooks

T = TypeVar("T")
BUILT_IN = "built in"


class PluginError(CheaptalkError):
    """A plugin that could not be loaded."""


class Catalogue(Mapping[str, T], Generic[T]):
    """The things of one kind, and the plugin that each came from."""

    def __init__(self, kind: str, fits: Callable[[Any], bool], problems: list[str]) -> None:
        self.kind, self.fits, self._problems = kind, fits, problems
        self.entries: dict[str, T] = {}
        self.origins: dict[str, str] = {}

    def __getitem__(self, name: str) -> T:
        return self.entries[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.entries)

    def __len__(self) -> int:
        return len(self.entries)

    def find(self, name: str) -> T:
        """Look a name up, or raise an OptionError with the nearest one."""
        if name not in self:
            raise OptionError("; ".join([unknown(self.kind, name, self), *self._problems]))
        return self[name]


def _options_class(base: type) -> Callable[[Any], bool]:
    return lambda entry: isinstance(entry, type) and issubclass(entry, base) and attrs.has(entry)


class Registry:
    """Loads the built-ins, then installed plugins, then the given plugin files.

    An installed plugin that is broken is left out whole and described in `problems`. A broken
    file was asked for by name, so it raises a PluginError.
    """

    def __init__(self, files: Iterable[str | Path] = (), built_in: Iterable[object] = ()) -> None:
        self.files = tuple(dict.fromkeys(Path(file).resolve() for file in files))
        self.problems: list[str] = []
        self._catalogues: list[Catalogue[Any]] = []
        self.games: Catalogue[type[Game[Any]]] = self._catalogue("game", _options_class(Game))
        self.agents: Catalogue[type[Agent]] = self._catalogue("agent", _options_class(Agent))
        self.learners: Catalogue[type[Learner]] = self._catalogue(
            "learner", _options_class(Learner)
        )
        self.scenarios: Catalogue[Path] = self._catalogue(
            "scenario", lambda entry: isinstance(entry, Path)
        )
        self.renderers: Catalogue[Callable[..., Any]] = self._catalogue("renderer", callable)
        self.metrics: Catalogue[Callable[..., Any]] = self._catalogue("metric", callable)
        for plugin in (builtin, pictures, *built_in):
            self._add(BUILT_IN, plugin)
        # Built-ins from the layers above this one come through entry points, and come first.
        installed = importlib.metadata.entry_points(group=PROJECT)
        for entry in sorted(installed, key=lambda entry: (not _is_ours(entry), entry.name)):
            try:
                self._load(BUILT_IN if _is_ours(entry) else entry.name, entry.load)
            except PluginError as error:
                self.problems.append(str(error))
        for file in self.files:
            self._load(file.name, lambda: _import_file(file))  # noqa: B023

    def _catalogue(self, kind: str, fits: Callable[[Any], bool]) -> Catalogue[Any]:
        self._catalogues.append(Catalogue(kind, fits, self.problems))
        return self._catalogues[-1]

    def _load(self, origin: str, load: Callable[[], object]) -> None:
        try:
            self._add(origin, load())
        except (Exception, SystemExit) as error:
            cause = (
                str(error) if isinstance(error, PluginError) else f"{type(error).__name__}: {error}"
            )
            raise PluginError(f"plugin {origin!r} was not loaded: {cause}") from error

    def _add(self, origin: str, plugin: object) -> None:
        # A manager for each plugin, so that every entry and every fault has a known origin.
        manager = pluggy.PluginManager(PROJECT)
        manager.add_hookspecs(Hooks)
        manager.register(plugin, origin)
        manager.check_pending()
        offered = [
            (catalogue, name, entry)
            for catalogue in self._catalogues
            for entries in getattr(manager.hook, f"{PROJECT}_{catalogue.kind}s")()
            for name, entry in entries.items()
        ]
        if not manager.get_hookcallers(plugin):
            raise PluginError("it has no hooks; mark them with @cheaptalk.hookimpl")
        for catalogue, name, entry in offered:
            if name in catalogue and catalogue[name] is not entry:
                owner = catalogue.origins[name]
                raise PluginError(f"the {catalogue.kind} name {name!r} is in use ({owner})")
            if not catalogue.fits(entry):
                raise PluginError(f"{name!r} is not a valid {catalogue.kind}: {entry!r}")
        for catalogue, name, entry in offered:
            catalogue.entries[name], catalogue.origins[name] = entry, origin


def _is_ours(entry: importlib.metadata.EntryPoint) -> bool:
    return entry.module.startswith(f"{PROJECT}.")


def _import_file(file: Path) -> object:
    name = f"cheaptalk_plugin_{zlib.crc32(bytes(file)):08x}"
    spec = importlib.util.spec_from_file_location(name, file)
    if not file.is_file() or not spec or not spec.loader:
        raise PluginError(f"there is no Python file at {file}")
    # Listed before it runs, because attrs and typing look a class's module up by name.
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
