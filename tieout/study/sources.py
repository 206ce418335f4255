"""Fixes a study's inputs, and then its corpus, by their SHA-256 digests."""

from collections.abc import Iterator
from pathlib import Path

import msgspec

from tieout.evidence.errors import TieoutError
from tieout.evidence.manifest import MANIFEST
from tieout.evidence.serial import path_digest, pretty, write_file
from tieout.evidence.settings import read_yaml, shipped
from tieout.importers import journals
from tieout.importers.corpus import STUDY_CORPUS, Input, pin_input
from tieout.importers.importer import Options
from tieout.study.params import PARAMS, Study
from tieout.study.store import STUDY_RAW

SOURCES, RECORDED = Path("data/sources.json"), Path("data/recorded")


def fix_sources(study: Study) -> list[Path]:
    """Write the digest of every input, and return those that DVC would not notice a change in."""
    files = {file for job in study.jobs.values() for file in job.files()}
    given = list(_given(study))
    write_file(SOURCES, pretty({"files": {_name(file): path_digest(file) for file in files}, "evidence": given}))
    files |= {Path(path) for each in given for path in (each.path, each.options.prices) if path}
    stage = read_yaml(Path("dvc.yaml"))["stages"]["sources"] if Path("dvc.yaml").exists() else {}
    watched = [shipped(), shipped("samples"), *map(Path, stage.get("deps", ()))]
    return sorted(file for file in files if not any(file.resolve().is_relative_to(each.resolve()) for each in watched))


def fix_corpus(study: Study) -> tuple[Input, ...]:
    recorded_here = [pin_input(Path(), STUDY_RAW.as_posix(), journals.NAME, Options())] if study.jobs else []
    inputs = (*recorded_here, *_given(study))
    if not inputs:
        raise TieoutError(f"{PARAMS}: there is nothing to judge; add a `matrix` or some `imports`")
    write_file(STUDY_CORPUS, pretty(inputs))
    return inputs


def _given(study: Study) -> Iterator[Input]:
    """Evidence that is only ever judged: each run folder in data/recorded, and the imports."""
    folders = sorted(manifest.parent for manifest in RECORDED.rglob(MANIFEST))
    loose = {path.parent for path in RECORDED.rglob("*.ndjson")} - set(folders)
    for folder in (*folders, *sorted(loose)):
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
