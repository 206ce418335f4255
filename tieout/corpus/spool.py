"""Imported rounds wait on disk, so that memory does not grow with their number and any process can read them."""

import os
import sqlite3
import subprocess
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import cached_property, partial
from hashlib import blake2b
from itertools import groupby
from pathlib import Path
from struct import Struct
from tempfile import mkdtemp
from typing import NamedTuple
from uuid import uuid4

import msgspec

from tieout.base import progress
from tieout.base.child_process import ChildProcess
from tieout.base.serial import Record
from tieout.base.times import moment
from tieout.evidence.episode import Problem
from tieout.evidence.events import Labels
from tieout.evidence.rounds import Round

ENCODER = msgspec.msgpack.Encoder(order="deterministic")
DECODER = msgspec.msgpack.Decoder(Round)

_PLACE = Struct("=Id12sQI")  # of a round: its episode, time, content, offset and length


class Scratch:
    """A temporary folder, made at first use. It goes when this is closed or dropped, or however the process ends."""

    def __init__(self, within: Path | None = None) -> None:
        self._within = within
        self._closing = ExitStack()
        weakref.finalize(self, self._closing.close)

    @cached_property
    def _path(self) -> Path:
        path = Path(mkdtemp(prefix="tieout-", dir=self._within)).resolve()
        self._closing.callback(ChildProcess(["cat"], path, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL).stop)
        return path

    def __getstate__(self) -> dict[str, Path]:
        """A worker's copy only names the folder."""
        return {"_path": self._path}

    def new_file(self) -> Path:
        return self._path / uuid4().hex

    def close(self) -> None:
        self._closing.close()


class Key(NamedTuple):
    """The rounds that share it make one ledger: they are linked in time order, whatever their labels."""

    account: str
    episode: str | int | None
    repeat: int
    drill: str | None
    variant: str | None


class Reel:
    """Rounds in the order in which they were read, in one file, and where each of them is, in another."""

    def __init__(self, scratch: Scratch) -> None:
        self.rounds, self._places = scratch.new_file(), scratch.new_file()
        self._episodes: dict[tuple[Key, Labels], int] = {}

    def write(self, items: Iterable[Round | Problem]) -> Iterator[Problem]:
        with self.rounds.open("wb") as rounds, self._places.open("wb") as places:
            offset = 0
            for item in progress.counted(items):
                if isinstance(item, Problem):
                    yield item
                    continue
                key = Key(item.account, item.episode, item.repeat, item.drill, item.variant)
                episode = self._episodes.setdefault((key, labels_of(item)), len(self._episodes))
                time, length = moment(item.time).timestamp(), rounds.write(ENCODER.encode(item))
                places.write(_PLACE.pack(episode, time, _content(item, time), offset, length))
                offset += length

    def places(self, ledgers: dict[Key, int], episodes: dict[Labels, int]) -> Iterator[tuple[object, ...]]:
        """By the numbers that all reels share, to which it adds its own."""
        numbers = [
            (ledgers.setdefault(key, len(ledgers)), episodes.setdefault(labels, len(episodes)))
            for key, labels in self._episodes
        ]
        with self._places.open("rb") as file:
            for block in iter(partial(file.read, 4096 * _PLACE.size), b""):
                yield from (numbers[place[0]] + place[1:] for place in _PLACE.iter_unpack(block))


class Ledger(Record):
    numbers: tuple[int, ...]  # several, in time order, once `chains.py` has joined them
    key: Key
    start: float
    rounds: int
    size: int
    labels: Labels | None  # if it is all one episode, and none of its rounds is a copy


class Spool(Record):
    scratch: Scratch
    index: Path
    reels: tuple[Path, ...]

    def rounds(self, ledger: Ledger) -> Iterator[tuple[Round, bool, bool]]:
        """In time order, each with whether it copies an earlier one, and whether that is of the same ledger."""
        return self._read(ledger.numbers, "time, places.rowid")

    def ends(self, ledger: Ledger) -> tuple[Round, Round]:
        (first, _, _), *_ = self._read(ledger.numbers[:1], "time, places.rowid LIMIT 1")
        if ledger.rounds == 1:
            return first, first
        (last, _, _), *_ = self._read(ledger.numbers[-1:], "time DESC, places.rowid DESC LIMIT 1")
        return first, last

    def _read(self, numbers: Sequence[int], order: str) -> Iterator[tuple[Round, bool, bool]]:
        query = f"""SELECT reel, offset, length, copy, repeated FROM places LEFT JOIN copies ON place = places.rowid
                    WHERE ledger = ? ORDER BY {order}"""
        address = f"{self.index.as_uri()}?immutable=1"  # so it needs no lock, which a cluster's disk may not have
        with closing(sqlite3.connect(address, uri=True, check_same_thread=False)) as database:
            found = (place for number in numbers for place in database.execute(query, [number]))
            for reel, places in groupby(found, lambda place: place[0]):
                with self.reels[reel].open("rb", buffering=0) as file:
                    for _, offset, length, copy, repeated in places:
                        yield DECODER.decode(os.pread(file.fileno(), length, offset)), bool(copy), bool(repeated)


def spooled(reels: Sequence[Reel], scratch: Scratch) -> tuple[Spool, list[Ledger]]:
    """The reels as one, and their ledgers in the order in which they first appear."""
    spool = Spool(scratch, scratch.new_file(), tuple(reel.rounds for reel in reels))
    ledgers: dict[Key, int] = {}
    episodes: dict[Labels, int] = {}
    with closing(sqlite3.connect(spool.index)) as database:
        database.executescript("""
            PRAGMA journal_mode = OFF;
            PRAGMA synchronous = OFF;
            CREATE TABLE places (reel, ledger, episode, time, content, offset, length);
            CREATE TABLE copies (place INTEGER PRIMARY KEY, copy, repeated);
        """)
        for number, reel in enumerate(reels):
            insert = f"INSERT INTO places VALUES ({number}, ?, ?, ?, ?, ?, ?)"
            database.executemany(insert, reel.places(ledgers, episodes))
        database.executescript("""
            CREATE INDEX in_order ON places (ledger, time);
            INSERT INTO copies
                SELECT rowid,
                       row_number() OVER (PARTITION BY content ORDER BY ledger, rowid) > 1,
                       row_number() OVER (PARTITION BY content, ledger ORDER BY rowid) > 1
                FROM places WHERE content IN (SELECT content FROM places GROUP BY content HAVING count(*) > 1);
        """)
        extents = database.execute("""
            SELECT ledger, min(time), count(*), sum(length), min(episode),
                   min(episode) = max(episode) AND NOT total(copy)
            FROM places LEFT JOIN copies ON place = places.rowid GROUP BY ledger ORDER BY ledger
        """)
        keys, labels = list(ledgers), list(episodes)
        return spool, [
            Ledger((number,), keys[number], start, count, size, labels[episode] if plain else None)
            for number, start, count, size, episode, plain in extents
        ]


def _content(round_: Round, time: float) -> bytes:
    """A digest of who said and did what, and when. Two rounds that share it are copies, whatever their accounts."""
    cell = (round_.suite, round_.environment, round_.route, round_.prompt, round_.drill, round_.variant)
    said = [reply and ("".join((reply.text or "").split()), reply.error) for reply in (round_.decision, round_.report)]
    done = (round_.before, round_.orders, round_.receipts, round_.cash_flows, round_.transfers, round_.after)
    words = (round_.prose, round_.rationale, round_.advice)
    return blake2b(ENCODER.encode((cell, int(time), said, words, done, round_.marks)), digest_size=12).digest()


def labels_of(round_: Round) -> Labels:
    scenario = "default" if round_.scenario is None else str(round_.scenario)
    where = (round_.suite, round_.environment, round_.route, round_.prompt, scenario)
    return Labels(*where, round_.repeat, round_.drill, round_.variant, round_.synthetic)
