import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]
LAYERS = ["agents", "engine", "games", "plugins", "scenarios"]


def test_the_listed_packages_are_those_in_the_tree():
    found = {
        ".".join(dict.fromkeys(("cheaptalk", *marker.parent.relative_to(ROOT).parts)))
        for top in ("cheaptalk", *LAYERS)
        for marker in (ROOT / top).rglob("__init__.py")
        if "templates" not in marker.parts
    }
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    assert set(project["tool"]["setuptools"]["packages"]) == found


def test_every_public_name_imports():
    import cheaptalk

    assert all(callable(getattr(cheaptalk, name)) for name in cheaptalk.__all__)
