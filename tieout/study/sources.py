"""Fixes a study's inputs, and then its corpus, by their SHA-256 digests."""

from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path
from typing import Any

import msgspec

from tieout.base.errors import TieoutError
from tieout.base.serial import path_digest, pretty, read_stored, write_file
from tieout.base.settings import read_yaml, shipped
from tieout.corpus import journals
from tieout.corpus.paths import STUDY_CORPUS, Corpus, Input, importer_file, pin_input
from tieout.evidence.episode import Problem
from tieout.evidence.manifest import read_manifest
from tieout.evidence.records import Source
from tieout.importers.importer import Options, Trace
from tieout.importers.unread import files_in, unread
from tieout.study.params import PARAMS, Study, load_study
from tieout.study.store import STUDY_RAW

SOURCES, RECORDED = Path("data/sources.json"), Path("data/recorded")
IMPORTS = Path("data/imports")
_REPRO = "`dvc repro`, with `--force` after an edit that DVC does not watch"


def fix_sources(study: Study) -> list[Path]:
    """Write the digest of every input, and return those that DVC would not notice a change in."""
    files = {file for job in study.jobs.values() for file in job.files()}
    given = list(_given(study))
    write_file(SOURCES, pretty({"files": {_name(file): path_digest(file) for file in files}, "evidence": given}))
    files |= {Path(path) for each in given for path in (each.path, each.options.prices, each.options.broker) if path}
    files |= {file for each in given if (file := importer_file(each.format))}
    stage = read_yaml(Path("dvc.yaml"))["stages"]["sources"] if Path("dvc.yaml").exists() else {}
    watched = [shipped(), shipped("samples"), *map(Path, stage.get("deps", ()))]
    return sorted(file for file in files if not any(file.resolve().is_relative_to(each.resolve()) for each in watched))


def fix_corpus(study: Study) -> None:
    recorded_here = [pin_input(Path(), STUDY_RAW.as_posix(), journals.NAME, Options())] if study.jobs else []
    inputs = (*recorded_here, *_given(study))
    if not inputs:
        raise TieoutError(f"{PARAMS}: there is nothing to judge; add a `matrix` or some `imports`")
    write_file(STUDY_CORPUS, pretty(inputs))


def held_to_params(corpus: Corpus) -> Corpus:
    """Otherwise the evidence of an agent that has since been edited would speak for today's."""
    try:
        with chdir(corpus.root):
            change = _change(load_study(), corpus)
    except TieoutError as error:
        change = f"it cannot be told whether the evidence is current ({error})"
    gaps = (Problem(Source(str(PARAMS)), change, broken=False),) if change else ()
    return msgspec.structs.replace(corpus, gaps=gaps, notes=(*corpus.notes, *_not_listed(corpus)))


def _not_listed(corpus: Corpus) -> Iterator[str]:
    """What lies where a study keeps its evidence, and is none of it."""
    root = corpus.root
    named = (
        path for each in corpus.inputs for path in (each.path, each.options.prices, each.options.broker, each.format)
    )
    used = {(root / path).resolve() for path in named if path}
    files = (file for folder in (IMPORTS, RECORDED) for file in files_in(Trace(root / folder, root)))
    if left := [file for file in files if used.isdisjoint((file.resolve(), *file.resolve().parents))]:
        yield f"{unread(left, root)}; list a log under `imports` in {PARAMS}"


def _change(study: Study, corpus: Corpus) -> str | None:
    raw = STUDY_RAW.as_posix()
    recorded = read_manifest(STUDY_RAW).episodes if any(each.path == raw for each in corpus.inputs) else {}
    if missing := next((job.plan.labels for name, job in study.jobs.items() if name not in recorded), None):
        return f"{missing.place} has not been recorded as it now stands; run {_REPRO}"
    fixed = (
        read_stored(SOURCES, dict[str, Any], "cannot be read", "run `dvc repro`")["files"] if SOURCES.exists() else {}
    )
    for file in sorted({file for job in study.jobs.values() for file in job.files()}):
        if _name(file) in fixed and fixed[_name(file)] != path_digest(file):
            return f"{_name(file)} has changed since it was recorded with; restore it, or run {_REPRO}"
    pinned = [(each.path, each.options) for each in corpus.inputs if each.path != raw]
    if recorded.keys() != study.jobs.keys() or pinned != [(each.path, each.options) for each in _given(study)]:
        return "the study has changed since its corpus was fixed; run `dvc repro`"
    return None


def _given(study: Study) -> Iterator[Input]:
    """Evidence that is only ever judged: each run folder in data/recorded, and the imports."""
    for folder in journals.folders_in(RECORDED):
        yield pin_input(Path(), folder.as_posix(), journals.NAME, Options())
    for name, each in sorted(study.imports.items()):
        options = msgspec.convert(each, Options, from_attributes=True)
        try:
            yield pin_input(Path(), each.path, each.format, options)
        except TieoutError as error:
            raise TieoutError(f"{PARAMS}: imports.{name}: {error}") from None


def _name(file: Path) -> str:
    """Never a path of this machine."""
    for base in (Path(), shipped("samples"), shipped()):
        if file.resolve().is_relative_to(base.resolve()):
            return file.resolve().relative_to(base.resolve()).as_posix()
    return file.name
