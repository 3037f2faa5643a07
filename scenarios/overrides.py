"""Laying one scenario, or one setting, over another."""

from collections.abc import Iterator, Sequence

import attrs

from cheaptalk.scenarios.document import Node


@attrs.frozen(eq=False)
class Setting:
    """A value for a dotted path. A number in the path picks an item of a list."""

    path: str
    value: Node

    @property
    def keys(self) -> list[str]:
        keys = self.path.split(".")
        if not all(keys):
            raise self.value.error(f"expected a dotted path such as game.turns, not {self.path!r}")
        if keys[0] != "sweep":
            return keys
        # Within a sweep, a whole path is one key.
        return self.path.split(".", 3 if keys[1:2] == ["conditions"] else 1)

    def leaves(self) -> Iterator[tuple[list[str], Node]]:
        """Yield each single value that it sets, with its path."""
        pending = [(self.keys, self.value)]
        for keys, node in pending:
            if isinstance(node.value, dict):
                pending += [([*keys, key], child) for key, child in node.value.items()]
            elif not node.is_empty and not isinstance(node.value, list):
                yield keys, node


def merge(base: Node | None, over: Node) -> Node:
    """Merge mappings key by key. Lists and single values replace what was there.

    A mapping with another `type` replaces too, as the old type's options would not fit it.
    """
    if base is None:
        return over
    if over.is_empty and isinstance(base.value, dict | list):
        return base
    if isinstance(over.value, dict):
        base = _in_full(base)
    elif isinstance(base.value, dict) and "type" in base.value:
        over = _in_full(over)
    if not isinstance(base.value, dict) or not isinstance(over.value, dict):
        return over
    old, new = base.value.get("type"), over.value.get("type")
    if old and new and old.value != new.value:
        return over
    changed = {key: merge(base.value.get(key), node) for key, node in over.value.items()}
    return Node(base.value | changed, over.where)


def _in_full(node: Node) -> Node:
    """Read a bare name as `{type: name}`."""
    is_name = isinstance(node.value, str) and node.value[:1].isalpha()
    return Node({"type": node}, node.where) if is_name else node


def with_settings(root: Node, settings: Sequence[Setting]) -> Node:
    """Apply settings. Those that replace a whole mapping go first, so that they undo no other."""

    def depth(setting: Setting) -> int:
        return len(setting.keys) - (setting.keys[-1] == "type")

    for setting in sorted(settings, key=depth):
        root = _set(root, setting.keys, 0, setting.value)
    return root


def _set(node: Node | None, keys: list[str], depth: int, value: Node) -> Node:
    if depth == len(keys):
        return merge(node, value)
    node = node and _in_full(node)
    key, held = keys[depth], node.value if node else None
    if isinstance(held, list) or (key.isdecimal() and held is None):
        items = list(held or [])
        if not key.isdecimal() or int(key) >= len(items):
            choices = f"0 to {len(items) - 1}" if items else "none, so set the whole list"
            raise value.error(
                f"{key!r} is not an item of this list; it has {choices}", keys[:depth]
            )
        items[int(key)] = _set(items[int(key)], keys, depth + 1, value)
        return Node(items, value.where)
    entries = dict(held) if isinstance(held, dict) else {}
    if key == "type" and depth == len(keys) - 1:
        return merge(node, Node({key: value}, value.where))
    entries[key] = _set(entries.get(key), keys, depth + 1, value)
    return Node(entries, node.where if node and isinstance(held, dict) else value.where)
