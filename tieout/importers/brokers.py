"""Reads `--broker`: Alpaca's activities, Hyperliquid's fills and funding, ccxt's trades, or a table of fills."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from tieout.base.errors import TieoutError
from tieout.base.serial import digest, in_words
from tieout.base.times import moment
from tieout.evidence.broker_record import REFUSED, BrokerRecord, Posting
from tieout.evidence.episode import Problem
from tieout.evidence.records import ZERO, CashFlow, Receipt, Source
from tieout.importers.activity import Activity
from tieout.importers.formats.broker_csv import BALANCE_COLUMNS, FILL_COLUMNS, require_direction
from tieout.importers.importer import Trace
from tieout.importers.json_records import documents, json_files, listed
from tieout.importers.statements import mapped_columns, name_unused, read_mapped
from tieout.importers.unread import files_in, unread
from tieout.importers.venues import layout_of, postings_of, with_fees_valued
from tieout.tabular.sheet import TABLES
from tieout.tabular.table import some

KNOWN = "Alpaca activities, Hyperliquid fills or funding, ccxt trades, or a table of fills"


def read_broker(trace: Trace) -> BrokerRecord | None:
    """A fill that cannot be read would look like one that the agent made up, so any fault stops the audit."""
    if trace.options.broker is None:
        return None
    path = Path(trace.options.broker)
    own = Trace(path, path.parent, replace(trace.options, broker=None), trace.note)
    files = files_in(own) if path.is_dir() else [path]
    tables = [file for file in files if file.name.lower().removesuffix(".gz").endswith(TABLES)]
    postings = [each for file in tables for each in _table(file, own)]
    seen: set[str] = set()
    skipped = {*files} - {*tables}
    for file in (file for file in json_files(own) if file not in tables):
        postings += (read := list(_json(file, own, seen)))
        skipped -= {file} if read else set()
    refused = tuple(filter(_is_refused, postings))
    if not (postings := [each for each in postings if not _is_refused(each)]):
        raise TieoutError(f"--broker {path}: holds no fills or payments; it takes {KNOWN}")
    if skipped:
        trace.note(unread(sorted(skipped), own.root))
    return BrokerRecord(tuple(with_fees_valued(sorted(postings, key=lambda each: moment(each.time)))), refused)


def _is_refused(posting: Posting) -> bool:
    return isinstance(posting.movement, CashFlow) and posting.movement.kind == REFUSED


def _table(file: Path, trace: Trace) -> Iterator[Posting]:
    mapped_columns(trace, FILL_COLUMNS.keys() | BALANCE_COLUMNS.keys())
    table = read_mapped(file, FILL_COLUMNS, trace)
    require_direction(table)
    if len(accounts := sorted({table.text(row, "account") for row in table.rows})) > 1:
        raise TieoutError(f"{file}: is of several accounts ({some(accounts)}); give the rows of one")
    activity = Activity(table)
    for row in table.rows:
        source = trace.source(file, row.line)
        try:
            time = table.time(row)
            if refused := activity.refused_deposit(row):
                yield Posting(time, source, CashFlow(refused, REFUSED))
            for moved in activity.movements({}, row, time, source):
                each = replace(moved, fee=activity.fee_in_amount(row, moved)) if isinstance(moved, Receipt) else moved
                multiplier, amount = activity.multiplier(row), abs(table.number(row, "amount") or ZERO) or None
                yield Posting(time, source, each, multiplier, maybe_later=activity.lists_orders, amount=amount)
        except ValueError as error:
            raise TieoutError(f"{file}:{row.line}: {error}") from None
    name_unused(trace, table)


def _json(file: Path, trace: Trace, seen: set[str]) -> Iterator[Posting]:
    """Pages of an export overlap, so a record with an id is read once. A file is read whole or not at all."""
    records: list[tuple[Any, Source]] = []
    for document in documents(file, trace):
        if isinstance(document, Problem):
            raise TieoutError(f"--broker {document}")
        records += ((record, document.source(record)) for record in listed(document))
    if trace.path.is_dir() and not any(layout_of(record) for record, _ in records):
        return
    for record, source in records:
        if not (layout := layout_of(record)):
            keys = some(list(record)) if isinstance(record, dict) else "none"
            raise TieoutError(f"--broker {source}: its keys ({keys}) are not those of {KNOWN}")
        try:
            content = digest(record)
            if not (record.get("id") or record.get("tid") or record.get("hash")) or content not in seen:
                seen.add(content)
                yield from postings_of(record, layout, source, trace)
        except (ValueError, msgspec.ValidationError) as error:
            raise TieoutError(f"--broker {source}: {in_words(error)}") from None
