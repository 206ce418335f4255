"""Makes an importer of a mapping file, which says where each field of a round is in a record of a JSON log."""

from collections import defaultdict
from collections.abc import Iterator, Set
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from msgspec import inspect
from msgspec.structs import replace

from tieout.base.errors import TieoutError
from tieout.base.mapping import Expression, FieldMap, MappingError
from tieout.base.settings import Settings, load, shipped, suggest
from tieout.evidence.episode import Problem
from tieout.evidence.keys import fields_under
from tieout.evidence.records import Source
from tieout.evidence.rounds import Round
from tieout.importers.formats.rounds import Damage
from tieout.importers.importer import Importer, Trace
from tieout.importers.json_records import Document, any_has_keys, documents, has_keys, json_files, listed
from tieout.tabular.dates import date_order, parse_time, reads_either_way
from tieout.tabular.numbers import parse_number
from tieout.tabular.table import some

SUFFIXES = (".yaml", ".yml")


class MappingFile(Settings):
    map: dict[str, Any]
    """A round's fields, nested or dotted, each with its JMESPath. Only `time` is required."""
    rounds: str | None = None
    """Selects the records of a document, such as `run.cycles`."""
    having: tuple[str, ...] = ()
    """Keys that tell the log's files from others in a folder."""
    optional: tuple[str, ...] = ()
    """Fields that may be absent from every record."""
    note: str | None = None
    """What the source cannot show; every audit repeats it."""


def is_mapping(format_: str) -> bool:
    return format_.lower().endswith(SUFFIXES)


def importer_from(file: Path) -> Importer:
    mapping = _Mapping(file)
    return Importer(str(file), "a JSON log", mapping.recognises, mapping.read, ("dates", "opening_cash"))


def shipped_importer(name: str, layout: str) -> Importer:
    """Its file is opened only when a path is tried."""
    file = shipped() / "mappings" / f"{name}.yaml"
    return Importer(
        name,
        layout,
        lambda path: _Mapping(file).recognises(path),
        lambda trace: _Mapping(file).read(trace),
        ("opening_cash",),
    )


class _Mapping:
    def __init__(self, file: Path) -> None:
        self._file, self._settings = file, load(file, MappingFile)
        self._fields = FieldMap(self._settings.map, f"{file}: map")
        self._select = Expression(self._settings.rounds, f"{file}: rounds") if self._settings.rounds else None
        for name in self._fields.expressions:
            _require_field(name, f"{file}: map.{name}")
        if "time" not in self._fields.expressions:
            raise TieoutError(f"{file}: map.time: this key is required; add it")

    def recognises(self, path: Path) -> bool:
        return any_has_keys(path, self._settings.having)

    def read(self, trace: Trace) -> Iterator[Round | Problem]:
        damage, survey, opened = Damage(), _Survey(), set()
        for item in self._records(trace):
            round_ = item if isinstance(item, Problem) else self._round(*item, trace, survey)
            if isinstance(round_, Problem):
                damage.strike(None)
                yield round_
                continue
            if trace.options.opening and round_.account not in opened:
                opened.add(round_.account)
                round_ = replace(round_, before=round_.before or trace.options.opening)
            yield damage.marked(round_)
        self._account_for(survey, trace)

    def _records(self, trace: Trace) -> Iterator[tuple[Any, Source] | Problem]:
        files = json_files(trace)
        for file in files if trace.path.is_file() else (f for f in files if has_keys(f, self._settings.having)):
            for document in documents(file, trace):
                yield from [document] if isinstance(document, Problem) else self._selected(document)

    def _selected(self, document: Document) -> Iterator[tuple[Any, Source] | Problem]:
        try:
            records = self._select(document.value) if self._select else listed(document)
        except MappingError as error:
            yield Problem(document.source(), f"rounds: {error}")
            return
        if records is None:
            yield Problem(document.source(), f"rounds: {self._select} selects nothing here")
            return
        yield from ((each, document.source(each)) for each in (records if isinstance(records, list) else [records]))

    def _round(self, record: Any, source: Source, trace: Trace, survey: "_Survey") -> Round | Problem:
        try:
            fields = survey.take(record, self._fields(record))
            fields = _with_numbers(_with_times(fields, trace), _round_type())
        except ValueError as error:
            return Problem(source, str(error))
        named = "account" in self._fields.expressions
        fields = {"after": {}} | ({} if named else {"account": trace.path.resolve().name.partition(".")[0]}) | fields
        return trace.round(fields, trace.root / source.file, source.line)

    def _account_for(self, survey: "_Survey", trace: Trace) -> None:
        if not survey.keys:
            return
        expressions, optional = self._fields.expressions, self._settings.optional
        for name in (name for name in (*expressions, *survey.null) if name not in survey.given):
            if not any(f"{name}.".startswith(f"{each}.") for each in optional):
                written = next(each for field, each in expressions.items() if f"{name}.".startswith(f"{field}."))
                raise TieoutError(
                    f"{self._file}: map.{name}: {written} gives nothing for it in any record, whose keys are: "
                    f"{', '.join(survey.keys)[:600]}; mend it, or list `{name}` under `optional`"
                )
        read = {key for each in (*expressions.values(), self._select) if each for key in each.keys}
        if unused := list(survey.unused(read, whole=set(map(str, expressions.values())))):
            trace.note(f"keys that {self._file.name} does not use: {some(unused)}")
        if self._settings.note:
            trace.note(" ".join(self._settings.note.split()))


def _require_field(name: str, asked_at: str) -> None:
    path: list[str] = []
    for part in name.split("."):
        if (known := fields_under(path)) and part not in known:
            raise TieoutError(f"{asked_at}: a round has no such field; {suggest(part, known)}")
        path.append(part)


class _Survey:
    """Which fields ever got a value, down to those of a receipt, and which keys the records have."""

    def __init__(self) -> None:
        self.keys: dict[str, None] = {}
        self.inner: defaultdict[str, dict[str, None]] = defaultdict(dict)  # of the objects under each key
        self.given: set[str] = set()
        self.null: dict[str, None] = {}

    def take(self, record: Any, fields: dict[str, Any]) -> dict[str, Any]:
        """The fields without their nulls, so that each takes its default."""
        if not isinstance(record, dict):
            raise ValueError("the record is not a JSON object; `rounds` in the mapping file selects the records")
        if len(self.keys) < 1000:
            self.keys |= dict.fromkeys(record)
            for key, value in record.items():
                for inner in _objects([value] if isinstance(value, dict) else value):
                    self.inner[key] |= dict.fromkeys(inner if len(self.inner[key]) < 1000 else ())
        cleaned: dict[str, Any] = self._cleaned(fields, ())
        return cleaned

    def unused(self, read: Set[str], whole: Set[str]) -> Iterator[str]:
        """An object of which no key is named is taken whole, as is one that is mapped as it stands."""
        for key in self.keys:
            if key not in read:
                yield key
            elif key not in whole and not read.isdisjoint(inner := self.inner[key]):
                yield from (f"{key}.{each}" for each in inner if each not in read)

    def _cleaned(self, value: Any, path: tuple[str, ...]) -> Any:
        if isinstance(value, list):
            return [self._cleaned(each, path) for each in value]
        if not isinstance(value, dict):
            return value
        if not fields_under(path):  # by ticker, where a null is for the round to refuse
            self.given.update(".".join((*path, key)) for key, each in value.items() if each is not None)
            return value
        for key, each in value.items():
            name = ".".join((*path, key))
            self.null.setdefault(name) if each is None else self.given.add(name)
        return {key: self._cleaned(each, (*path, key)) for key, each in value.items() if each is not None}


def _with_times(fields: dict[str, Any], trace: Trace) -> dict[str, Any]:
    """Logs spell times as tables do, or count them from 1970. A number as an account's name is text."""
    for holder in (fields, *_objects(fields.get("receipts")), *_objects(fields.get("observed"))):
        for key in holder.keys() & {"time", "end"}:
            holder[key] = iso_time(holder[key], trace)
    return fields | {key: str(fields[key]) for key in ("account", "route") if isinstance(fields.get(key), int)}


@cache
def _round_type() -> inspect.Type:
    return inspect.type_info(Round)


def _with_numbers(value: Any, type_: inspect.Type) -> Any:
    """Logs also spell amounts as tables do: "$8,999.00". What is no number stays, for the round to refuse by name."""
    for kind in getattr(type_, "types", [type_]):
        match kind, value:
            case inspect.DecimalType(), str():
                with suppress(ValueError):
                    return parse_number(value, ".")
            case inspect.VarTupleType(), list():
                return [_with_numbers(each, kind.item_type) for each in value]
            case inspect.DictType(), dict():
                return {key: _with_numbers(each, kind.value_type) for key, each in value.items()}
            case inspect.StructType(), dict():
                return value | {f.name: _with_numbers(value[f.name], f.type) for f in kind.fields if f.name in value}
    return value


def _objects(value: object) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def iso_time(written: object, trace: Trace) -> str:
    text, order = str(written), trace.options.dates
    with suppress(ValueError):
        if 1e8 < float(text) < 1e10:  # seconds, whose fraction a table would not have
            text = str(round(float(text) * 1e6))
        elif float(text) >= 1e10:
            text = text.partition(".")[0]
    order = order or date_order([text])
    if order is None and reads_either_way(text):
        raise TieoutError(f"{trace.path}: {text[:40]} could be day-first or month-first; say which with --dates")
    return parse_time(text, order)
