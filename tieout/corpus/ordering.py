"""Links each ledger's rounds in time order. Each set of labels in it is then an episode."""

import sqlite3
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence

from msgspec.structs import replace

from tieout.base.again import Again
from tieout.base.times import moment
from tieout.corpus.chains import chained
from tieout.corpus.spool import DECODER, ENCODER, Ledger, Reel, Scratch, Spool, labels_of, spooled
from tieout.evidence.contracts import Breach
from tieout.evidence.episode import Episode, Problem
from tieout.evidence.events import Labels
from tieout.evidence.records import Account, Recap, Receipt
from tieout.evidence.rounds import SET_BY_READER, Round

HELD_IN_MEMORY = 2000  # rounds; a longer account is read again for each check that needs all of it
LONGEST_RECAP = 500  # rounds

_Books = tuple[Account | None, tuple[Receipt, ...] | None, Account]  # of a round: before, receipts and after


class Linker:
    def __init__(self, spool: Spool, note: Callable[[str], object]) -> None:
        self._spool, self._note = spool, note

    def episodes(self, ledger: Ledger) -> Iterator[Episode]:
        """Those of one ledger share its `history`: each round with its episode's place."""
        long = ledger.rounds > HELD_IN_MEMORY
        if long and ledger.labels:
            first = next(self._linked(ledger))
            yield Episode(first.account, ledger.labels, first.source, Again(lambda: self._linked(ledger)))
            return
        openings: dict[tuple[Labels, bool], tuple[int, Round]] = {}
        kept = _OnDisk() if long else _InMemory()
        for round_ in self._linked(ledger):
            index, _ = openings.setdefault((labels_of(round_), round_.copy), (len(openings), round_))
            kept.add(index, round_)
        history = kept.history if len(openings) > 1 else None
        for (labels, copies), (index, opening) in openings.items():
            yield Episode(opening.account, labels, opening.source, kept.episode(index), history=history, copies=copies)

    def _linked(self, ledger: Ledger) -> Iterator[Round]:
        previous, repeats, overruled = None, [], None
        recent: deque[_Books] = deque(maxlen=LONGEST_RECAP)
        for round_, copy, repeated in self._spool.rounds(ledger):
            if repeated and previous and _same(previous, round_):  # as where rotated logs overlap
                repeats.append(round_.source)
            else:
                own = round_ if round_.copy == copy else replace(round_, copy=copy)
                if own.recap and recent and not _is_borne_out(own.recap, recent):
                    self._note(f"{own.source}: `recap` is not used, as the earlier rounds do not bear it out")
                    own = replace(own, recap=None)
                previous = own.following(previous)
                if overruled is None and previous.orders and isinstance(previous.decided, Breach):
                    overruled = previous.source.file or previous.account  # so that its ledgers share one note
                recent.append((own.before, own.receipts, own.after))
                yield previous
        if overruled:
            self._note(
                f"{overruled}: `orders` is not used beside a raw reply, even one that breaks Tieout's contract; "
                "if the agent answers in a form of its own, log that as `rationale` in place of `decision.text`"
            )
        if repeats:
            self._note(f"{repeats[0]}: this round is logged twice, and is read once ({len(repeats):,} in its account)")


class _InMemory:
    def __init__(self) -> None:
        self.history: list[tuple[int, Round]] = []
        self._episodes: dict[int, list[Round]] = {}

    def add(self, index: int, round_: Round) -> None:
        self.history.append((index, round_))
        self._episodes.setdefault(index, []).append(round_)

    def episode(self, index: int) -> Iterable[Round]:
        return self._episodes[index]


class _OnDisk:
    """So that one episode of a long ledger can be read without linking all that went before it."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.executescript("CREATE TABLE linked (episode, round); CREATE INDEX apart ON linked (episode);")
        weakref.finalize(self, self._database.close)

    def add(self, index: int, round_: Round) -> None:
        self._database.execute("INSERT INTO linked VALUES (?, ?)", (index, ENCODER.encode(round_)))

    @property
    def history(self) -> Iterable[tuple[int, Round]]:
        return Again(lambda: self._read("1"))

    def episode(self, index: int) -> Iterable[Round]:
        return Again(lambda: (round_ for _, round_ in self._read(f"episode = {index}")))

    def _read(self, where: str) -> Iterator[tuple[int, Round]]:
        rows = self._database.execute(f"SELECT episode, round FROM linked WHERE {where} ORDER BY rowid")
        return ((index, DECODER.decode(content)) for index, content in rows)


def _is_borne_out(recap: Recap, recent: Sequence[_Books]) -> bool:
    """Words are true if they fit a recap, so it may hold nothing that did not happen."""
    states = [state for before, _, after in recent for state in (before, after) if state]
    trades = {(each.ticker, each.signed_quantity, each.status) for _, receipts, _ in recent for each in receipts or ()}
    return trades.issuperset((each.ticker, each.signed_quantity, each.status) for each in recap.receipts) and all(
        any(_agrees(opening, state) for state in reversed(states)) for opening in recap.openings
    )


def _agrees(told: Account, recorded: Account) -> bool:
    return all(getattr(told, part) in (None, getattr(recorded, part)) for part in Account.__struct_fields__)


def _same(linked: Round, round_: Round) -> bool:
    """In what was seen and enforced too. Their digests have shown that they say the same."""
    own = {
        name: getattr(round_, name) for name in (*SET_BY_READER, "time", "instruments", "decision", "report", "steps")
    }
    return moment(linked.time) == moment(round_.time) and replace(linked, **own) == round_


def into_episodes(items: Iterable[Round | Problem], note: Callable[[str], object]) -> Iterator[Episode | Problem]:
    """For rounds that come from no file."""
    reel = Reel(scratch := Scratch())
    yield from reel.write(items)
    spool, ledgers = spooled([reel], scratch)
    linker = Linker(spool, note)
    for ledger in chained(spool, ledgers):
        yield from linker.episodes(ledger)
