"""Cuts evidence into parts that can be judged apart. Where the cuts fall depends on the evidence alone."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from math import inf
from pathlib import Path
from typing import Generic

from msgspec.structs import replace

from tieout.base import progress
from tieout.base.errors import TieoutError
from tieout.base.serial import Record
from tieout.base.times import moment
from tieout.base.workers import Spread, T
from tieout.corpus import journals
from tieout.corpus.chains import chained
from tieout.corpus.nearby import Nearby
from tieout.corpus.ordering import Linker
from tieout.corpus.reference import Companies, Reference, reference_for
from tieout.corpus.spool import Ledger, Reel, Scratch, Spool, spooled
from tieout.corpus.tidying import tidied
from tieout.evidence.broker_record import BrokerRecord
from tieout.evidence.episode import BrokeredAccount, Episode, Problem, accounts
from tieout.evidence.events import Labels
from tieout.evidence.manifest import Pin
from tieout.evidence.rounds import Round
from tieout.importers.brokers import read_broker
from tieout.importers.formats import rounds
from tieout.importers.importer import Importer, Note, Options, Trace, UnusedKeys
from tieout.importers.json_lines import Stretch
from tieout.importers.unread import account_for_files

SMALLEST = 1_000_000  # bytes in a part
MOST_PARTS = 256  # of one input
IMPORTED = "imported"


class Batch(Record, Generic[T]):
    """Neighbours that go to one worker together."""

    members: tuple[T, ...]

    @property
    def size(self) -> int:
        return sum(each.size for each in self.members)


class Journals(Record):
    path: Path
    root: Path
    options: Options
    listed: dict[Path, Pin | None]
    size: int
    drills: object  # parts that share this are judged together, since they hold variants of the same drills

    @property
    def rounds(self) -> None:
        """A journal does not say how many it holds."""

    @property
    def foreseen(self) -> list[Labels]:
        """Of the accounts that it is known to hold before it is read."""
        return [pin.labels for pin in self.listed.values() if pin and pin.state == "closed"]

    def episodes(self, note: Note) -> Iterator[Episode | Problem]:
        return journals.read(Trace(self.path, self.root, self.options, note), self.listed)


class Ledgers(Record):
    spool: Spool
    ledgers: tuple[Ledger, ...]
    companies: Companies
    broker: BrokerRecord | None
    drills: object
    line: tuple[Ledger, ...] = ()  # those that the broker's record answers to together, in this part or another

    @property
    def size(self) -> int:
        return sum(ledger.size for ledger in self.ledgers)

    @property
    def rounds(self) -> int:
        return sum(ledger.rounds for ledger in self.ledgers)

    @property
    def foreseen(self) -> list[Labels]:
        return [ledger.labels for ledger in self.ledgers if ledger.labels]

    def episodes(self, note: Note) -> Iterator[Episode | Problem]:
        linker = Linker(self.spool, note)
        linked = (episode for ledger in self.ledgers for episode in linker.episodes(ledger))
        episodes = self.companies.inform(linked)
        if self.broker is None:
            yield from episodes
            return
        again = Linker(self.spool, lambda _: None)  # each ledger's own part gives its notes
        line = BrokeredAccount(self.broker, _in_time([e for each in self.line for e in again.episodes(each)]))
        on_line = {each.numbers for each in self.line}
        for ledger, own in zip(self.ledgers, accounts(episodes) if self.drills else [list(episodes)], strict=False):
            brokered = line if ledger.numbers in on_line else BrokeredAccount(self.broker, _in_time(own))
            yield from (replace(each, broker=brokered) for each in own)


def _line(spool: Spool, ledgers: Sequence[Ledger]) -> tuple[Ledger, ...]:
    """The account's own ledgers, with each drill that has its time to itself and so is no branch. Empty if none has."""
    ordered, drills, reached = sorted(ledgers, key=lambda each: each.start), [], -inf
    for each, next_start in zip(ordered, [*(each.start for each in ordered[1:]), inf], strict=True):
        end = moment(spool.ends(each)[1].time).timestamp()
        if each.key.drill is not None and reached < each.start and end < next_start:
            drills.append(each)
        reached = max(reached, end)
    return (*(each for each in ledgers if each.key.drill is None), *drills) if drills else ()


def _in_time(episodes: Sequence[Episode]) -> list[Round]:
    """Without what one ledger only copies from another, since the broker booked that once."""
    kept: list[Round] = []
    for own in accounts(episodes):
        rounds = [(int(moment(each.time).timestamp()), each) for _, each in own[0].account_rounds]
        originals = {second for second, each in rounds if not each.copy}
        kept += (each for second, each in rounds if second in originals)
    return sorted(kept, key=lambda each: moment(each.time))


Part = Journals | Ledgers


class _Journal(Record):
    path: Path
    pin: Pin | None
    size: int


def journal_parts(trace: Trace) -> Iterator[Journals]:
    by_drills: defaultdict[tuple[str, ...] | None, list[_Journal]] = defaultdict(list, {None: []})
    for path, pin in journals.listed(trace.path).items():
        cell: tuple[str, ...] | None = None
        with suppress(TieoutError, OSError):  # reading it says what is wrong
            labels = journals.labels_of(path, pin)
            cell = None if labels.drill is None else labels.cell
        by_drills[cell].append(_Journal(path, pin, path.stat().st_size if path.exists() else 0))
    for cell, files in by_drills.items():
        for batch in [Batch(tuple(files))] if cell else _batches(files, _beside_prices(trace)):
            listed = {each.path: each.pin for each in batch.members}
            yield Journals(trace.path, trace.root, trace.options, listed, batch.size, cell)


def imported_parts(importer: Importer, trace: Trace, scratch: Scratch, spread: Spread) -> Iterator[Ledgers | Problem]:
    trace, reference = replace(trace, broker=read_broker(trace)), reference_for(trace)
    reels = _read_apart(trace, scratch, spread) if importer is rounds.IMPORTER else None
    if not reels:
        reels = [Reel(scratch)]
        with progress.stage("reading"):
            yield from reels[0].write(_beside(importer.read(trace), trace, reference))
    for words in trace.unused_keys.notes():
        trace.note(words)
    yield from account_for_files(trace)
    spool, ledgers = spooled(reels, scratch)
    if trace.broker and len(names := list(dict.fromkeys(ledger.key.account for ledger in ledgers))) > 1:
        both = " and ".join(sorted(names[:2]))
        raise TieoutError(f"--broker: a record is of one account, and {trace.path} has {both}")
    ledgers, companies = chained(spool, ledgers), reference.companies()
    plain = [each for each in ledgers if each.key.drill is None]
    line = _line(spool, ledgers) if trace.broker and len(plain) < len(ledgers) else ()
    for batch in _batches(plain, sum(each.size for each in plain) if trace.broker else 0):  # it is matched whole
        yield Ledgers(spool, batch.members, companies, trace.broker, None, line)
    if drilled := tuple(each for each in ledgers if each.key.drill is not None):
        yield Ledgers(spool, drilled, companies, trace.broker, IMPORTED, line)


def _beside(items: Iterable[Round | Problem], trace: Trace, reference: Reference) -> Iterator[Round | Problem]:
    """Tidied, and with what the price file has for each round."""
    nearby = Nearby(reference.listings)
    for item in (tidied(each) if isinstance(each, Round) else each for each in items):
        if isinstance(item, Round) and (trace.options.prices or _has_prices(item)):
            priced = nearby.beside(replace(item, reference=reference(item), ranges=reference.ranges(item)))
            yield reference.with_earlier_bars(priced)
        else:
            yield item


def _has_prices(round_: Round) -> bool:
    """Those are the reader's to set, whatever a user's own importer says."""
    return round_.reference is not None or bool(round_.ranges or round_.nearby)


def _read_apart(trace: Trace, scratch: Scratch, spread: Spread) -> list[Reel] | None:
    """None if any line is broken. That bears on all the lines after it, so they must then be read in one go."""
    stretches = list(rounds.stretches(trace))
    if len(batches := _batches(stretches, _beside_prices(trace))) < 2:
        return None
    with progress.stage("reading", [each.lines for each in stretches]):
        results = list(spread(partial(_read_stretches, trace.path, trace.root, trace.options, scratch), batches))
    if None in results:
        return None
    for _, unused in filter(None, results):
        trace.unused_keys.merge(unused)
    return [reel for reel, _ in filter(None, results)]


def _read_stretches(
    path: Path, root: Path, options: Options, scratch: Scratch, batch: Batch[Stretch]
) -> tuple[Reel, UnusedKeys] | None:
    trace, reel = Trace(path, root, options, unused_keys=UnusedKeys(most=None)), Reel(scratch)
    items = (item for stretch in batch.members for item in rounds.read_stretch(trace, stretch))
    return None if any(reel.write(_beside(items, trace, reference_for(trace)))) else (reel, trace.unused_keys)


def _batches(tasks: Sequence[T], least: int = 0) -> list[Batch[T]]:
    least = max(least, SMALLEST, sum(task.size for task in tasks) // MOST_PARTS)
    batches, start, size = [], 0, 0
    for end, task in enumerate(tasks, start=1):
        if (size := size + task.size) >= least or end == len(tasks):
            batches.append(Batch(tuple(tasks[start:end])))
            start, size = end, 0
    return batches


def _beside_prices(trace: Trace) -> int:
    """How large a part must be if it reads the price file for itself, so that this is the lesser work."""
    files = [Path(trace.options.prices), *Path(trace.options.prices).rglob("*")] if trace.options.prices else []
    return 10 * sum(file.stat().st_size for file in files if file.is_file())
