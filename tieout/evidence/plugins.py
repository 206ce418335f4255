"""Finds the user's own code, named as `module:attribute` or `path/to/file.py:attribute`."""

import importlib
import importlib.util
import sys
from contextlib import suppress
from functools import lru_cache
from modulefinder import ModuleFinder
from operator import attrgetter
from pathlib import Path
from typing import Any

from tieout.evidence.errors import TieoutError


def resolve(reference: str) -> Any:
    module, attribute = _locate(reference)
    try:
        return attrgetter(attribute)(importlib.import_module(module))
    except Exception as error:  # the user's module can raise anything
        raise TieoutError(f"{reference}: cannot be loaded ({type(error).__name__}: {error})") from None


def source_file(reference: str) -> Path:
    """The file that holds the object. Finding it does not run it."""
    module, _ = _locate(reference)
    try:
        spec = importlib.util.find_spec(module)
    except (ImportError, ValueError):
        spec = None
    if spec is None or not spec.has_location or spec.origin is None:
        raise TieoutError(f"{reference}: there is no module {module!r} here; run from its folder, or give its path")
    return Path(spec.origin)


def local_imports(script: Path) -> list[Path]:
    """The modules that a Python file imports from its own folder or the current one, found without running it."""
    return _local_imports(script.resolve(), Path.cwd(), script.stat().st_mtime_ns) if script.suffix == ".py" else []


@lru_cache(maxsize=16)
def _local_imports(script: Path, folder: Path, version: int) -> list[Path]:
    finder = ModuleFinder([str(script.parent), str(folder)], excludes=["tieout"])
    with suppress(SyntaxError, ImportError, AttributeError):  # loading the agent will say what is wrong with it
        finder.run_script(str(script))
    files = (vars(module)["__file__"] for name, module in finder.modules.items() if name != "__main__")
    return sorted(Path(file) for file in files if file)


def _locate(reference: str) -> tuple[str, str]:
    module, _, attribute = reference.rpartition(":")
    if not module or not attribute:
        raise TieoutError(f"{reference}: write it as module:attribute")
    folder = Path.cwd()
    if module.endswith(".py"):
        folder, module = Path(module).resolve().parent, Path(module).stem
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
    return module, attribute
