"""Names the files of a folder that no importer read."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from tieout.evidence.episode import Problem
from tieout.importers.importer import Trace
from tieout.tabular.sheet import HIDDEN
from tieout.tabular.table import MOST_NAMED, some

_PAPERS = re.compile(r"(?:licen[cs]e|readme|notice|copying)(?:\.(?:md|txt|rst))?", re.IGNORECASE)
_PACKED = re.compile(r"\.(?:gz|bz2|xz|zst|zip|lz4|7z)$")
_TOOLS = frozenset({".git", ".dvc", ".venv"})
_NUMBERING = re.compile(r"[-_. (]*\d[-_. ():\dt]*?\)?(?=\.|$)")


def files_in(trace: Trace) -> list[Path]:
    """At any depth, without hidden files, a licence or a read-me, or what the options name."""
    folder = trace.path.resolve()
    given = {Path(each).resolve() for each in (trace.options.prices, trace.options.broker) if each} - {folder}
    names = (file.relative_to(folder) for file in folder.rglob("*") if file.is_file())
    return sorted(
        trace.path / name
        for name in names
        if not any(part.startswith(HIDDEN) or part == "__pycache__" for part in name.parts)
        and not _PAPERS.fullmatch(name.name)
        and given.isdisjoint((folder / name, (folder / name).parent))
    )


def account_for_files(trace: Trace) -> Iterator[Problem]:
    """Once an importer has finished. Another part of what it read is missing evidence, and the rest is a note."""
    if trace.path.is_file():
        rotated = re.compile(rf"{re.escape(trace.path.name)}[-._]\d.*")
        if beside := sorted(file for file in trace.path.parent.iterdir() if rotated.fullmatch(file.name)):
            trace.note(f"{unread(beside, trace.root)}; give the folder to judge rotated logs together")
        return
    names = {Path(name).name.lower() for name in trace.opened}
    families, suffixes = set(map(_family, names)), tuple({Path(_family(name)).suffix for name in names} - {""})
    others = []
    yield from links_in(trace)
    for file in files_in(trace):
        name, source = file.name.lower(), trace.locate(file)
        if source.file in trace.opened:
            continue
        packed = _PACKED.search(name) and _family(name).endswith(suffixes)
        if (name not in names and (packed or _family(name) in families)) or _begins_as_rounds(file):
            yield Problem(source, "looks like more of this evidence, and was not read; merge it in, or move it", False)
        else:
            others.append(file)
    others += (file for file in _in_hidden_folders(trace.path) if _family(file.name.lower()).endswith(suffixes))
    if others:
        trace.note(unread(others, trace.root))


def links_in(trace: Trace) -> Iterator[Problem]:
    for link in (trace.locate(each) for each in sorted(trace.path.rglob("*")) if each.is_symlink() and each.is_dir()):
        if not any(name.startswith(f"{link.file}/") for name in trace.opened):
            yield Problem(link, "is a link to a folder, and was not followed; copy it in, or move it", False)


def _begins_as_rounds(file: Path) -> bool:
    """Whatever it is called."""
    with suppress(OSError), file.open("rb") as opened:
        start = opened.read(4096).lstrip()
        return start.startswith((b"{", b"[")) and all(key in start for key in (b'"account"', b'"time"', b'"after"'))
    return False


def _in_hidden_folders(folder: Path) -> Iterator[Path]:
    hidden = (each for each in folder.glob(".*") if each.name not in _TOOLS)
    return (file for each in sorted(hidden) for file in sorted(each.rglob("*")) if file.is_file())


def unread(files: Iterable[Path], root: Path) -> str:
    """Many files are counted by their folders, as deep as a short list allows."""
    names = [Trace(root, root).locate(file).file.split("/") for file in files]
    for depth in range(max(map(len, names)), 0, -1):
        groups = Counter("/".join(name[:depth]) + "/" * (len(name) > depth) for name in names)
        if len(groups) <= MOST_NAMED:
            break
    return f"not read: {some([f'{name} ({count:,} files)' if count > 1 else name for name, count in groups.items()])}"


def _family(name: str) -> str:
    """`fills (2).csv`, `fills.csv.1` and `fills-2024.csv.zip` are all `fills.csv`."""
    return _NUMBERING.sub("", _PACKED.sub("", name))
