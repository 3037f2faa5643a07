"""From a name, a file or a mapping to checked scenarios."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

import attrs
import yaml

from cheaptalk.engine import OptionError
from cheaptalk.engine.errors import unknown
from cheaptalk.plugins import Registry
from cheaptalk.scenarios import bundle
from cheaptalk.scenarios.convert import convert, options_of, plain
from cheaptalk.scenarios.document import Node, ScenarioError, from_python, read_file, read_text
from cheaptalk.scenarios.overrides import merge, with_setting
from cheaptalk.scenarios.schema import DEFAULT, Scenario
from cheaptalk.scenarios.sweep import NAME_KEY, Variant, variants

Source: TypeAlias = str | Path | Mapping[str, Any]
Settings: TypeAlias = Mapping[str, Any] | Iterable[str]
"""Values by dotted path, or `PATH=VALUE` strings whose values are YAML."""

MAX_EXTENDS = 32


@attrs.frozen
class Condition:
    """One scenario of an experiment."""

    scenario: Scenario
    values: dict[str, Any] = attrs.field(factory=dict)
    """The swept settings that set it apart, by path. A named condition is under "condition"."""
    label: str = ""


@attrs.frozen
class Experiment:
    """What a scenario file describes: one condition, or all those of its sweep."""

    name: str
    conditions: tuple[Condition, ...]
    registry: Registry = attrs.field(eq=False, repr=False)

    @property
    def scenario(self) -> Scenario:
        """The first condition's scenario: the only one, without a sweep."""
        return self.conditions[0].scenario


def default_registry(plugins: Iterable[str | Path] = ()) -> Registry:
    """Make a registry of the built-ins, the installed plugins and the given plugin files."""
    return Registry(plugins, built_in=[bundle])


def load(
    source: Source, settings: Settings = (), *, registry: Registry | None = None
) -> Experiment:
    """Read and check a scenario, given by bundled name, by path, or as a mapping."""
    registry = registry or default_registry()
    if isinstance(source, Mapping):
        name, root = "scenario", _extend(from_python(source, "scenario"), Path(), registry, [])
    else:
        file = _find(str(source), Path(), registry)
        name = str(source) if registry.scenarios.get(str(source)) == file else file.stem
        root = _extend(read_file(file), file.parent, registry, [file.resolve()])
    overrides = _overrides(settings)
    for path, value in overrides:
        root = with_setting(root, path, value)
    entries = root.entries()
    sweep = entries.pop("sweep", Node(None, root.where))
    base, pinned = Node(entries, root.where), {path for path, _ in overrides}
    conditions = [_condition(base, variant, registry) for variant in variants(sweep, pinned)]
    for path, value in overrides:
        scenario = conditions[0].scenario
        if f"{path}.".startswith(f"agents.{DEFAULT}.") and set(scenario.seated) <= set(
            scenario.agents
        ):
            raise value.error(f"every seat is named, so set one of {', '.join(scenario.seated)}")
    return Experiment(name, tuple(conditions), registry)


def dump(scenario: Scenario, registry: Registry) -> str:
    """Write a scenario with every option spelt out, so that later defaults cannot change it."""
    return yaml.safe_dump(plain(scenario, registry), sort_keys=False, allow_unicode=True)


def _find(name: str, folder: Path, registry: Registry, skip: Path | None = None) -> Path:
    file = folder / Path(name).expanduser()
    if (
        file.exists()
        and not file.is_dir()
        and (file.resolve() != skip or name not in registry.scenarios)
    ):
        return file
    if name in registry.scenarios:
        return registry.scenarios[name]
    if file.suffix in (".yaml", ".yml") or file.is_dir():
        raise ScenarioError(f"there is no scenario file at {file}")
    raise ScenarioError(unknown("scenario", name, registry.scenarios))


def _extend(root: Node, folder: Path, registry: Registry, chain: list[Path]) -> Node:
    entries = root.entries()
    parent = entries.pop("extends", None)
    if parent is None or parent.value is None:
        return Node(entries, root.where)
    name = parent.text(["extends"])
    try:
        file = _find(name, folder, registry, skip=chain[-1] if chain else None)
    except ScenarioError as error:
        raise parent.error(str(error), ["extends"]) from None
    if file.resolve() in chain:
        loop = " -> ".join(path.name for path in (*chain, file))
        raise parent.error(
            f"the files extend each other ({loop}); remove one `extends`", ["extends"]
        )
    if len(chain) >= MAX_EXTENDS:
        raise parent.error(f"a chain may hold at most {MAX_EXTENDS} files", ["extends"])
    base = _extend(read_file(file), file.parent, registry, [*chain, file.resolve()]).entries()
    base.pop("description", None)
    return merge(Node(base, root.where), Node(entries, root.where))


def _overrides(settings: Settings) -> list[tuple[str, Node]]:
    if isinstance(settings, Mapping):
        return [(path, from_python(value, f"setting {path}")) for path, value in settings.items()]
    overrides = []
    for setting in settings:
        path, _, text = setting.partition("=")
        if not text.strip():
            raise ScenarioError(f"--set {setting}: expected PATH=VALUE, such as game.turns=3")
        overrides.append((path.strip(), read_text(text, f"--set {setting}")))
    return overrides


def _condition(root: Node, variant: Variant, registry: Registry) -> Condition:
    for path, value in (variant.named | variant.crossed).items():
        root = with_setting(root, path, value)
    for key, node in root.entries().items():
        if key not in options_of(Scenario):
            raise node.error(unknown("section", key, ["extends", *options_of(Scenario), "sweep"]))
    root = Node(
        {key: node for key, node in root.entries().items() if not node.is_empty}, root.where
    )
    scenario: Scenario = convert(_with_default_agent(root), Scenario, registry)
    try:
        scenario = _resolved(scenario, registry)
    except OptionError as error:
        raise root.nearest(error.path).error(error.problem, error.path) from None
    values: dict[str, Any] = {NAME_KEY: variant.name} if variant.name else {}
    for path in variant.crossed:
        values[path] = plain(scenario, registry)
        for key in path.split("."):
            held = values[path] or {}
            values[path] = held[int(key)] if isinstance(held, list) else held.get(key)
    return Condition(scenario, values, variant.label)


def _with_default_agent(root: Node) -> Node:
    """Let a seat that gives options but no `type` start from the default agent."""
    entries = root.entries()
    if "agents" in entries:
        agents = entries["agents"].entries(["agents"])
        for seat, node in agents.items():
            if isinstance(node.value, dict) and "type" not in node.value:
                agents[seat] = merge(agents.get(DEFAULT), node)
        entries["agents"] = Node(agents, entries["agents"].where)
    return Node(entries, root.where)


def _resolved(scenario: Scenario, registry: Registry) -> Scenario:
    """Spell out every channel, and add the usual learners of the seats that have none."""
    untaught: dict[str, list[str]] = {}
    for seat, agent in scenario.seated.items():
        trainee = agent.trainee(seat)
        if trainee and trainee.learner and seat not in scenario.learning_seats:
            untaught.setdefault(trainee.learner, []).append(seat)
    usual = [registry.learners.find(name)(seats=tuple(seats)) for name, seats in untaught.items()]
    learners = (*scenario.learners, *usual)
    return attrs.evolve(scenario, channels=scenario.rules.channels, learners=learners)
