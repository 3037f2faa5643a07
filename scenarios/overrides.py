"""Laying one scenario, or one setting, over another."""

from cheaptalk.scenarios.document import Node


def merge(base: Node | None, over: Node) -> Node:
    """Merge mappings key by key. Lists and single values replace what was there.

    A mapping with another `type` replaces too, as the old type's options would not fit it.
    """
    if base is None:
        return over
    if over.is_empty and isinstance(base.value, dict | list):
        return base
    if not isinstance(base.value, dict) or not isinstance(over.value, dict):
        return over
    old, new = base.value.get("type"), over.value.get("type")
    if old and new and old.value != new.value:
        return over
    changed = {key: merge(base.value.get(key), node) for key, node in over.value.items()}
    return Node(base.value | changed, over.where)


def with_setting(root: Node, path: str, value: Node) -> Node:
    """Set a value by its dotted path. A number in the path picks an item of a list."""
    keys = path.split(".")
    if not all(keys):
        raise value.error(f"expected a dotted path such as game.turns, not {path!r}")
    if keys[0] == "sweep" and len(keys) > 2 and keys[1] != "conditions":
        keys = ["sweep", ".".join(keys[1:])]
    return _set(root, keys, 0, value)


def _set(node: Node | None, keys: list[str], depth: int, value: Node) -> Node:
    if depth == len(keys):
        return merge(node, value)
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
