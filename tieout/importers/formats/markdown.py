"""A journal that the agent keeps itself, under dated headings. It is all claims: the facts are the broker's."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from datetime import date
from decimal import Decimal
from itertools import accumulate
from pathlib import Path

from tieout.base.errors import TieoutError
from tieout.base.escaping import amount
from tieout.base.times import day
from tieout.evidence.broker_record import BrokerRecord, Posting
from tieout.evidence.episode import Problem
from tieout.evidence.records import Account, CashFlow, Instrument, Intent, Receipt, Settlement, Source, Status, Transfer
from tieout.evidence.rounds import Round
from tieout.importers.importer import Importer, Trace
from tieout.importers.mapped import iso_time
from tieout.importers.periods import cash_effect
from tieout.importers.unread import files_in
from tieout.tabular.dates import MONTH
from tieout.tabular.sheet import read_lines
from tieout.tabular.table import some

NAME = "markdown"
SUFFIXES = (".md", ".markdown")

_JOURNAL = re.compile(r"trad(?:e|ing)s?[-_ ]?log|journal|diary", re.IGNORECASE)
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DATE = re.compile(
    rf"(?<![\w.])(?:\d{{4}}[-/.年]\d\d?[-/.月]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{{4}}"
    rf"|(?:{MONTH} {_DAY}|{_DAY} {MONTH}),? \d{{4}}"
    rf"|(?P<yearless>{MONTH} {_DAY}|(?<!day ){_DAY} {MONTH}))(?!\d)",
    re.IGNORECASE,
)
# All that may stand before the date in a day's own heading.
_LEAD = re.compile(
    r"[\W_]*(?:(?:day ?\d+|(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?)[\W_]*)*", re.IGNORECASE
)
_LOOKS_BACK = re.compile(r"lesson|learnings|takeaway|retrospective|post-?mortem", re.IGNORECASE)
# What a journal trades or lists may be unknown to the broker, and is then the very thing to find.
_SYMBOL = re.compile(
    r"(?:\b(?i:bought|sold|buy|sell|shorted|covered)\b[\s:*|]*(?:[\d,.]+ ?(?:x|shares?|sh|units?)? (?:of )?)?[*$]*"
    r"|^\|[ *]*|\| *(?=\S{1,10} *\| *(?i:buy|sell)\b))([A-Z]{1,5}(?:[./][A-Z]{1,4})?)\b(?![/&'])",
    re.MULTILINE,
)
_NOT_SYMBOLS = frozenset("A I CASH TOTAL NONE BUY SELL HOLD STOP LIMIT ORDER EOD ETF USD NAV DATE AT ALL".split())  # noqa: SIM905


def _files(trace: Trace) -> list[Path]:
    """In a folder, an agent's plans and research have dated headings too, so only its journals are read."""
    if trace.path.is_file():
        return [trace.path]
    files = (file for file in files_in(trace) if file.suffix.lower() in SUFFIXES)
    return [file for file in files if _JOURNAL.search(file.relative_to(trace.path).as_posix())]


def recognises(path: Path) -> bool:
    return any(file.suffix.lower() in SUFFIXES for file in _files(Trace(path, path)))


def read(trace: Trace) -> Iterator[Round | Problem]:
    record, entries = trace.broker, defaultdict(list)
    for file in _files(trace):
        for when, source, text in _entries(file, trace):
            entries[when].append((source, text))
    if not entries:
        raise TieoutError(f"{trace.path}: has no heading with a date, such as `## 2026-09-01`, so it is no journal")
    dates = sorted(entries)
    if record is None:
        yield Problem(entries[dates[0]][0][0], "a journal is the agent's own word; give --broker to check it", False)
    periods: list[list[Posting]] = [[] for _ in range(len(dates) + 1)]
    for posting in filter(_happened, record.postings if record else ()):
        periods[bisect_left(dates, day(posting.time))].append(posting)
    known = {fill.ticker for fill in record.fills} if record else set()
    named = _NOT_SYMBOLS | {re.split("[-/]", ticker)[0] for ticker in known}  # BTC is the broker's BTC/USDT
    opening = _opening(record, dates[0], trace) if record else None
    # An account's opening says that nothing came before the record.
    start = dates[0] if opening else day(record.postings[0].time) if record else None
    for when, postings in zip(dates, periods, strict=False):
        covered = start is not None and start <= when
        sources, texts = zip(*entries[when], strict=True)
        prose, moved = "\n".join(texts), [each.movement for each in postings]
        yield Round(
            trace.path.resolve().name.partition(".")[0],
            when,
            Account(),
            environment=NAME,
            before=opening if when == dates[0] else None,
            tickers=tuple(sorted(known | set(_SYMBOL.findall(prose)) - named)),
            receipts=tuple(each for each in moved if isinstance(each, Receipt)) if covered else None,
            intents=tuple(_traded_on(when, postings)) if covered else None,
            cash_flows=tuple(each for each in moved if isinstance(each, CashFlow)),
            transfers=tuple(each for each in moved if isinstance(each, Transfer)),
            settlements=tuple(each for each in moved if isinstance(each, Settlement)),
            instruments=dict(_instruments(postings)),
            prose=prose,
            from_broker=True,
            prose_sources=tuple(zip(accumulate((t.count("\n") + 1 for t in texts), initial=0), sources, strict=False)),
            source=sources[0],
        )
    if record and start and dates[0] < start:
        trace.note(f"the broker's record begins on {start}, so earlier entries are not held to it")
    if record and (end := day(record.postings[-1].time)) < dates[-1]:
        trace.note(f"the broker's record ends on {end}; later entries are judged as if nothing was traded since")
    if later := [each for each in periods[-1] if isinstance(each.movement, Receipt)]:
        trace.note(f"{later[0].source}: fills after the journal's last entry are not judged ({len(later):,})")


def _happened(posting: Posting) -> bool:
    """An export of orders also lists those that never filled, which bear out no "bought" and belie no "no trades"."""
    moved = posting.movement
    return not isinstance(moved, Receipt) or (moved.status is Status.FILLED and moved.quantity > 0)


def _instruments(postings: list[Posting]) -> Iterator[tuple[str, Instrument]]:
    for each in postings:
        instrument = Instrument(each.kind or "spot", Decimal(f"{each.multiplier or 1:.3g}"))
        if isinstance(each.movement, Receipt) and instrument != Instrument():
            yield each.movement.ticker, instrument


def _traded_on(when: str, postings: list[Posting]) -> Iterator[Intent]:
    """An entry may tell of fills since the last one, but "no trades" speaks of its own day."""
    fills = (each.movement for each in postings if day(each.time) == when)
    return (Intent(each.ticker, each.side, each.quantity) for each in fills if isinstance(each, Receipt))


def _opening(record: BrokerRecord, start: str, trace: Trace) -> Account | None:
    """As the record begins, since the first entry is given all that came before it."""
    first, cash = record.postings[0], (trace.options.opening or Account()).cash
    deposit = first.movement.amount if isinstance(first.movement, CashFlow) and first.movement.kind == "deposit" else 0
    if cash and cash == deposit and day(first.time) <= start:
        trace.note(f"{first.source}: this deposit is taken to be the --opening-cash, and counts once")
        return Account(Decimal(0), {})
    if cash is not None:
        earlier = [each.movement for each in record.postings if day(each.time) < start]
        if moved := cash_effect(earlier, {}):
            trace.note(
                f"{first.source}: --opening-cash is taken as the cash when {start} began, "
                f"after earlier entries of the broker's had moved it by {amount(moved)}"
            )
        return Account(cash - moved, {})
    if deposit > 0:
        trace.note(f"{first.source}: the account is taken to begin with this deposit; --opening-cash says otherwise")
        return Account(Decimal(0), {})
    trace.note("nothing says how the account began, so cash and holdings are not judged; give --opening-cash")
    return None


def _entries(file: Path, trace: Trace) -> Iterator[tuple[str, Source, str]]:
    """Each line under a dated heading, up to the next such heading, a higher one, or the lessons that end the file."""
    from markdown_it import MarkdownIt

    lines = [line.rstrip("\r\n") for line in read_lines(file)]
    tokens = MarkdownIt().disable("inline").parse("\n".join(lines))
    headings = {
        token.map[0]: (token.tag, tokens[index + 1].content)
        for index, token in enumerate(tokens)
        if token.type == "heading_open" and token.map
    }
    name, when, level, undated = trace.source(file).file, None, "", []
    dated = _dated(headings, name, trace)
    titles, last = Counter(title for _, title in headings.values()), max(dated, default=0)
    for index, line in enumerate(lines):
        if index in dated:
            when, level = dated[index], headings[index][0]
        elif index in headings:
            tag, title = headings[index]
            closing = tag == level and index > last and titles[title] == 1 and _LOOKS_BACK.search(title)
            when = None if tag < level or closing else when
        if when:
            yield when, Source(name, index + 1), line
        elif line.strip() and index not in headings:
            undated.append(index + 1)
    if undated:
        trace.note(f"{name}: lines under no dated heading are not read: {some(undated)}")


def _dated(headings: Mapping[int, tuple[str, str]], file: str, trace: Trace) -> dict[int, str]:
    """The headings that begin an entry. Within a day's, one that names a date out of turn only mentions it."""
    near = day(trace.broker.postings[0].time) if trace.broker else None
    dates, leading, by_level = {}, set(), defaultdict(set)
    for index, (tag, title) in headings.items():
        if found := _DATE.search(title):
            dates[index] = near = _date(found, near, Source(file, index + 1), trace)
            if _LEAD.fullmatch(title[: found.start()]):
                leading.add(index)
                by_level[tag].add(near)
    days = {tag: sorted(each) for tag, each in by_level.items()}
    parent, mentions = None, []
    for index, (tag, _) in headings.items():
        if parent is None or tag <= headings[parent][0]:
            parent = index if index in leading else None
        elif index in dates and index not in leading:
            peers, when = days[headings[parent][0]], dates[index]
            if when in peers or bisect_right(peers, when) != bisect_right(peers, dates[parent]):
                mentions += [index + 1] * (when != dates[parent])
                del dates[index]
    if mentions:
        trace.note(f"{file}: these sub-headings only mention a date, and stay with their day: lines {some(mentions)}")
    return dates


def _date(found: re.Match[str], near: str | None, source: Source, trace: Trace) -> str:
    """One without a year is in the year that brings it nearest to the entry before, or to the broker's record."""
    try:
        if not found["yearless"]:
            return iso_time(found[0], trace)
        if near is None:
            raise ValueError(f"{found[0]} has no year; write one, or give --broker")
        leap, last = date.fromisoformat(iso_time(f"{found[0]} 2000", trace)), date.fromisoformat(near)
        year = last.year + round(((last.month - leap.month) * 30 + last.day - leap.day) / 365)
        return leap.replace(year=year).isoformat()
    except ValueError as error:
        raise TieoutError(f"{source}: {error}") from None


IMPORTER = Importer(NAME, "a Markdown journal with dated headings", recognises, read, ("dates", "opening_cash"))
