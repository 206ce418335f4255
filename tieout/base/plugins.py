"""Finds the user's own code, named as `module:attribute` or `path/to/file.py:attribute`."""

import ast
import importlib
import importlib.util
import sys
from collections.abc import Iterator
from functools import lru_cache
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any

from tieout.base.errors import TieoutError


def resolve(reference: str) -> Any:
    module, attribute = _split(reference)
    file = source_file(reference)
    try:
        loaded = _load(file, file.stat().st_mtime_ns) if module.endswith(".py") else importlib.import_module(module)
        return attrgetter(attribute)(loaded)
    except (Exception, SystemExit) as error:  # the user's module can raise anything
        raise TieoutError(f"{reference}: cannot be loaded ({type(error).__name__}: {error})") from None


def source_file(reference: str) -> Path:
    """The file that holds the object. Finding it does not run it."""
    module, _ = _split(reference)
    _search(Path.cwd())
    if module.endswith(".py") and Path(module).is_file():
        return Path(module).resolve()
    try:
        spec = None if module.endswith(".py") else importlib.util.find_spec(module)
    except (ImportError, ValueError):
        spec = None
    if spec is None or not spec.has_location or spec.origin is None:
        raise TieoutError(f"{reference}: there is no module {module!r} here; run from its folder, or give its path")
    return Path(spec.origin)


def local_imports(script: Path) -> list[Path]:
    """The files that a Python file imports, at any remove, from its own folder or package or from the current one."""
    if script.suffix != ".py":
        return []
    script = script.resolve()
    above_package = next(folder for folder in script.parents if not (folder / "__init__.py").exists())
    roots, found = {Path.cwd(), script.parent, above_package}, [script]
    for file in found:
        for level, names in _imports(file.read_bytes()):
            bases = file.parents[level - 1 : level] if level else roots if names[0] != "tieout" else ()
            found += {each for base in bases for each in _module_files(base, names)} - set(found)
    return sorted(found[1:])


@lru_cache(maxsize=256)
def _imports(source: bytes) -> list[tuple[int, list[str]]]:
    """How many dots lead each import, and the names that follow them."""
    try:
        nodes = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Import | ast.ImportFrom)]
    except (SyntaxError, ValueError):
        return []  # loading it will say what is wrong
    return [
        (getattr(node, "level", 0), f"{getattr(node, 'module', None) or ''}.{alias.name}".strip(".").split("."))
        for node in nodes
        for alias in node.names
    ]


def _module_files(base: Path, names: list[str]) -> Iterator[Path]:
    for name in names:
        yield from (file for file in (base / f"{name}.py", base / name / "__init__.py") if file.is_file())
        base /= name


@lru_cache(maxsize=16)
def _load(file: Path, version: int) -> ModuleType:
    """By its path, since two files can have one name."""
    _search(file.parent)
    spec = importlib.util.spec_from_file_location(file.stem, file)
    assert spec
    assert spec.loader
    module = importlib.util.module_from_spec(spec)
    sys.modules.setdefault(file.stem, module)
    spec.loader.exec_module(module)
    return module


def _search(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))


def _split(reference: str) -> tuple[str, str]:
    module, _, attribute = reference.rpartition(":")
    if not module or not attribute:
        raise TieoutError(f"{reference}: write it as module:attribute")
    return module, attribute
