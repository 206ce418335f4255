"""What PATH means, to every command that takes one."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import msgspec

from tieout.base.errors import TieoutError
from tieout.base.plugins import local_imports, resolve, source_file
from tieout.base.serial import Record, digest, path_digest, read_stored
from tieout.base.settings import suggest
from tieout.base.workers import Spread, in_turn
from tieout.corpus import journals
from tieout.corpus.parts import Part, imported_parts, journal_parts
from tieout.corpus.spool import Scratch
from tieout.evidence.episode import Episode, Problem
from tieout.evidence.manifest import MANIFEST, read_manifest
from tieout.evidence.records import Source
from tieout.evidence.rounds import Round
from tieout.importers.catalogue import IMPORTERS
from tieout.importers.drafting import keys_seen
from tieout.importers.formats import rounds
from tieout.importers.importer import TABLE_OPTIONS, Importer, Note, Options, Trace
from tieout.importers.mapped import importer_from, is_mapping
from tieout.importers.unread import files_in, links_in, unread
from tieout.tabular.sheet import PARQUET, WORKBOOKS
from tieout.tabular.table import some

STUDY_CORPUS = Path("data/corpus.json")


class Input(Record):
    """One body of evidence, with the digests that it must still have when it is read."""

    path: str
    format: str
    sha256: str
    options: Options = Options()
    prices_sha256: str | None = None
    importer_sha256: str | None = None  # of a user's own importer or mapping file
    broker_sha256: str | None = None


class Corpus(Record):
    root: Path
    inputs: tuple[Input, ...]
    whole_study: bool = False  # as against a trace that merely lies in one
    gaps: tuple[Problem, ...] = ()  # what it ought to hold and does not
    notes: tuple[str, ...] = ()  # of what lies beside its inputs

    @property
    def study(self) -> Path | None:
        """The study that this is the corpus of, whose configs/ then apply."""
        return self.root if (self.root / "params.yaml").is_file() else None

    def parts(self, scratch: Scratch, note: Note, spread: Spread = in_turn) -> Iterator[Part | Problem]:
        """Pieces that can be judged apart, and what is found wrong in cutting them."""
        yield from self.gaps
        for words in self.notes:
            note(words)
        for each in self.inputs:
            yield from _parts(each, self.root, scratch, note, spread)
        runs = [self.root / each.path for each in self.inputs if each.format == journals.NAME]
        for run in filter(Path.is_dir, runs):
            yield from _unlisted(Trace(run, self.root, note=note), set(runs) - {run})

    def parts_again(self, recorded: set[bool]) -> Iterator[Part]:
        """Of the journals, the imports or both, for one who has already been told what is wrong with them."""
        inputs = tuple(each for each in self.inputs if (each.format == journals.NAME) in recorded)
        parts = msgspec.structs.replace(self, inputs=inputs).parts(Scratch(), lambda words: None)
        return (part for part in parts if not isinstance(part, Problem))

    def episodes(self, note: Note = lambda words: None) -> Iterator[Episode | Problem]:
        once = cache(lambda words: note(words))  # several inputs may share a price file
        for item in self.parts(Scratch(), once):
            yield from [item] if isinstance(item, Problem) else item.episodes(once)

    def whole_episodes(self, asked_at: str) -> Iterator[Episode]:
        """For a use that cannot do with less than all of them."""
        for item in self.episodes():
            if isinstance(item, Problem):
                raise TieoutError(f"{asked_at}: {item}")
            yield item


def open_corpus(path: Path, format_: str | None = None, options: Options | None = None) -> Corpus:
    """A study, a run folder or a folder of them, a journal, a rounds file or a foreign trace."""
    options = options or Options()
    if not path.exists():
        raise TieoutError(f"{path}: there is no such file or folder")
    if format_ is None and (study := _study_at(path)):
        return _open_study(study, options)
    options = _from_folder(Path.cwd(), options)
    if format_ and is_mapping(format_):
        format_ = str(Path(format_).resolve())
    if format_ in (None, journals.NAME) and (runs := _runs_in(path)):
        names = (run.relative_to(path).as_posix() for run in runs)
        inputs = tuple(pin_input(path, name, journals.NAME, options) for name in names)
        outside = [file for file in files_in(Trace(path, path, options)) if set(runs).isdisjoint(file.parents)]
        links = tuple(links_in(Trace(path, path, options)))
        return Corpus(path, inputs, gaps=links, notes=(unread(outside, path),) if outside else ())
    root = path if path.is_dir() else path.parent
    return Corpus(root, (pin_input(root, "." if path.is_dir() else path.name, format_, options),))


def _from_folder(root: Path, options: Options) -> Options:
    prices, broker = (each and str(root / each) for each in (options.prices, options.broker))
    return msgspec.structs.replace(options, prices=prices, broker=broker)


def _runs_in(path: Path) -> list[Path]:
    """The run folders in a folder that is no evidence itself."""
    if path.is_file() or journals.recognises(path) or any(map(rounds.is_log, path.iterdir())):
        return []
    if any(each.recognises(path) for each in IMPORTERS if each is not rounds.IMPORTER):
        return []
    runs = journals.folders_in(path)
    return runs if any(map(journals.recognises, runs)) else []


def _study_at(path: Path) -> Path | None:
    """A study answers to its own folder, its data/ folder and its corpus file."""
    for root in (path, path / "..", path.parent / ".."):
        names = (root, root / STUDY_CORPUS.parent, root / STUDY_CORPUS)
        if (root / "params.yaml").is_file() and path.resolve() in map(Path.resolve, names):
            return root
    return None


def _open_study(root: Path, options: Options) -> Corpus:
    file = root / STUDY_CORPUS
    if options != Options():
        raise TieoutError(f"{root}: a study takes its prices and import options from params.yaml; set them there")
    if not file.is_file():
        raise TieoutError(f"{file}: this study has no corpus yet; run `dvc repro`")
    inputs = read_stored(file, tuple[Input, ...], "cannot be read", "run `dvc repro`")
    return Corpus(root, tuple(_importing_from(root, each) for each in inputs), whole_study=True)


def _importing_from(root: Path, input_: Input) -> Input:
    """A study names its own importer's file from its own folder, wherever the command is run."""
    own = ".py:" in input_.format or is_mapping(input_.format)
    return msgspec.structs.replace(input_, format=str(root / input_.format)) if own else input_


def with_importer_in(study: Path, input_: Input) -> Input:
    """An input from elsewhere, to be read by this study's own importer as it now is."""
    own = _importing_from(study, input_)
    return msgspec.structs.replace(own, importer_sha256=_own_digest(own.format))


def pin_input(root: Path, path: str, format_: str | None, options: Options) -> Input:
    for needed in filter(None, (path, options.prices, options.broker)):
        if not (root / needed).exists():
            advice = "; `dvc pull` fetches a study's data, and `dvc repro` makes it" * (root / "dvc.yaml").exists()
            raise TieoutError(f"{root / needed}: there is no such file or folder{advice}")
    name = format_ or _recognise(root / path)
    used = () if name == journals.NAME else _importer(name).options
    if options.broker and not options.broker.lower().endswith((".json", ".jsonl")):
        used = (*used, "columns")
    if is_mapping(name) or ":" not in name:
        _refuse_unused(options, (*used, "dates") if options.prices or options.broker else used, name)
    if options.broker and name == journals.NAME:
        raise TieoutError("--broker: a journal's fills are those of Tieout's own paper broker; leave it out")
    prices, broker = (path_digest(root / each) if each else None for each in (options.prices, options.broker))
    return Input(path, name, _digest(root / path, name), options, prices, _own_digest(name), broker_sha256=broker)


def _refuse_unused(options: Options, used: tuple[str, ...], format_: str) -> None:
    for key, flag in TABLE_OPTIONS.items():
        if key not in used and getattr(options, key) != getattr(Options(), key):
            unless = " without a price file" if key == "dates" else ""
            raise TieoutError(
                f"{flag} (`{key}` in params.yaml): the format {format_} has no use for it{unless}; leave it out"
            )


def importer_file(format_: str) -> Path | None:
    """The mapping file or the source of a user's own importer."""
    return Path(format_) if is_mapping(format_) else source_file(format_) if ":" in format_ else None


def _own_digest(format_: str) -> str | None:
    if (file := importer_file(format_)) is None:
        return None
    return digest(sorted(map(path_digest, (file, *(() if is_mapping(format_) else local_imports(file))))))


def _digest(path: Path, format_: str) -> str:
    """A manifest pins its journals, so its digest stands for them all."""
    return path_digest(path / MANIFEST if format_ == journals.NAME and (path / MANIFEST).is_file() else path)


def _recognise(path: Path) -> str:
    if journals.recognises(path):
        return journals.NAME
    for importer in IMPORTERS:
        if importer.recognises(path) and not (importer is rounds.IMPORTER and _is_foreign(path)):
            return importer.name
    empty = not any(path.iterdir()) if path.is_dir() else path.stat().st_size == 0
    layouts = [
        f"{journals.NAME} ({journals.LAYOUT})",
        *(f"{each.name} ({each.layout})" for each in IMPORTERS),
    ]
    problem = "is empty" if empty else "is in no layout that Tieout recognises"
    if keys := keys_seen(path):
        problem += f". Its keys are: {', '.join(keys)[:600]}. `tieout map {path}` drafts a mapping file for --from"
    elif tables := [each.name for each in (sorted(path.iterdir()) if path.is_dir() else [path]) if _is_table(each)]:
        advice = "put the trades in a folder as fills.csv, and the holdings and cash beside them as balances.csv"
        raise TieoutError(f"{path}: no table here has a name that Tieout knows ({some(tables)}); {advice}")
    raise TieoutError(f"{path}: {problem}; the formats for --from are: {'; '.join(layouts)}")


def _is_table(path: Path) -> bool:
    return path.suffix.lower() in (".csv", *PARQUET, *WORKBOOKS) and path.stat().st_size > 0


def _is_foreign(path: Path) -> bool:
    """Rounds with a key missing or misspelt are still rounds, and each line says what it lacks."""
    keys = set(keys_seen(path))
    ours = {"account", "time"} <= keys <= set(Round.__struct_fields__) or "after" in keys
    return bool(keys) and not ours and not any(map(rounds.holds_rounds, files_in(Trace(path, path))))


def _importer(name: str) -> Importer:
    if is_mapping(name):
        return importer_from(Path(name))
    known = {importer.name: importer for importer in IMPORTERS}
    importer = resolve(name) if ":" in name else known.get(name.lower())
    if not isinstance(importer, Importer):
        raise TieoutError(f"--from: {name} is not a format; {suggest(name, [journals.NAME, *known])}")
    return importer


def _parts(input_: Input, root: Path, scratch: Scratch, note: Note, spread: Spread) -> Iterator[Part | Problem]:
    if pin_input(root, input_.path, input_.format, input_.options) != input_:
        yield Problem(
            Source(input_.path),
            "differs from the digest that the corpus pins; restore it, or run `dvc repro`",
        )
        return
    trace = Trace(root / input_.path, root, _from_folder(root, input_.options), note)
    items: Iterator[Part | Problem]
    if input_.format == journals.NAME:
        items = journal_parts(trace)
    else:
        items = imported_parts(_importer(input_.format), trace, scratch, spread)
    if (first := next(items, None)) is None:
        raise TieoutError(f"{trace.path}: holds no rounds, so there is nothing to judge")
    yield first
    yield from items


def _unlisted(trace: Trace, other_runs: set[Path]) -> Iterator[Problem]:
    """The journals and rounds files in a run folder that it does not stand for. A journal may be the candidate's."""
    known = {*journals.listed(trace.path), *(trace.path / name for name in read_manifest(trace.path).superseded)}
    logs = (file for file in files_in(trace) if file not in known and rounds.is_log(file))
    unlisted = [file for file in logs if file.parent not in other_runs]
    if recorded := list(filter(journals.recognises, unlisted)):
        advice = "its run folder does not list it, so give each run a folder of its own, side by side"
        yield Problem(trace.locate(recorded[0]), f"is one of {len(recorded):,} journals not read; {advice}", False)
    if others := [file for file in unlisted if file not in recorded and rounds.holds_rounds(file)]:
        trace.note(f"{unread(others, trace.root)}; the run folder does not list them")
