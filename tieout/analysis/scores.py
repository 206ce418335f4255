"""What an audit leaves behind: counts for each episode, the findings, and what could not be read."""

from collections.abc import Iterator, Mapping
from decimal import Decimal
from pathlib import Path

import msgspec

from tieout.base.errors import TieoutError
from tieout.base.serial import Record, digest, read_stored
from tieout.checks.measures import Ratio
from tieout.checks.outcome import CheckVerdict, Fault
from tieout.checks.rubric import Rubric
from tieout.checks.trading.decision import Activity
from tieout.evidence.episode import Problem, Provenance
from tieout.evidence.events import Labels
from tieout.evidence.records import Source

FORMAT = 1
SCORES = "scores.json"
OUTCOMES = "outcomes.jsonl"
KEPT = 1000  # findings, incidents and problems held in an `Audit`; the outcomes file has every finding
BY_THE_ROUND = "commitment.kept"  # an agent chooses how many promises it makes, so gates count its rounds

Kind = tuple[str, CheckVerdict, str | None, Activity | None, bool]  # the first fields of a `Count`


class Count(Record):
    """How many of an episode's outcomes were alike in every way that a rate is ever split."""

    check: str
    verdict: CheckVerdict
    reason: str | None
    activity: Activity | None
    rejection: bool
    number: int
    rounds: int | None = None  # for `commitment.kept`: the rounds of which this was the worst outcome


class Slice(Record):
    """What an account's rounds came to in one stretch of time, on the grid of `slicing.py`."""

    slot: int
    doublings: int
    rounds: int
    counts: tuple[Count, ...]
    measures: dict[str, Ratio]


class Basis(Record):
    """Digests of what a recorded episode rests on and its labels do not show."""

    entry: str  # one name may have another class or script for each suite
    agent: str
    prices: str | None = None  # of a real market; a synthetic one follows from its settings
    judged: str | None = None  # the journal that a judge's labels are of


class Score(Record):
    account: str
    labels: Labels
    source: Source
    rounds: int
    counts: tuple[Count, ...]
    measures: dict[str, Ratio]
    days: dict[str, int] = {}
    first: str | None = None
    last: str | None = None
    provenance: Provenance | None = None
    configuration: dict[str, str] = {}  # a digest of each part of a recorded episode's settings
    sliders: dict[str, int] = {}
    basis: Basis | None = None
    training_cutoff: str | None = None
    copies: bool = False  # its rounds are copies of others in the evidence
    continues: str | None = None  # the scenario with which its account began, if it takes up where another left off
    slices: tuple[Slice, ...] = ()  # of a long account, including the episodes that continue this one
    episode: str = ""  # its name
    latencies: tuple[tuple[float, int], ...] = ()  # seconds, and how many calls took them
    # By check and topic: the rounds that were false, of those that spoke of it.
    topics: dict[str, dict[str, Ratio]] = {}

    @property
    def failures(self) -> int:
        return sum(count.number for count in self.counts if count.verdict == "fail")


class Finding(Record):
    """One outcome, with everything needed to find its evidence."""

    check: str
    verdict: CheckVerdict
    account: str
    environment: str
    route: str
    prompt: str
    file: str
    line: int
    time: str | None = None
    reason: str | None = None
    subject: str | None = None
    expected: object = None
    actual: object = None
    message: str | None = None
    episode: str | None = None  # its name
    round: int | None = None  # its place in its account, from 1

    def __str__(self) -> str:
        which = f" ({self.account} at {self.time})" if self.time and not self.line else ""
        return f"{Source(self.file, self.line)}{which} {self.check}: {self.message}"


class Line(Record):
    file: str
    line: int
    text: str | None = None

    def __str__(self) -> str:
        return f"{Source(self.file, self.line)}" + (f"  {self.text}" if self.text else "")


class Incident(Record, omit_defaults=False):
    """Failures that have one cause. Its round, time and size are those of the worst of them."""

    account: str
    labels: Labels
    episode: str
    round: int | None
    time: str | None
    until: str | None  # the time of its last round, if it has several
    sentence: str
    money: Decimal | None  # in the account's currency
    share: float | None  # of the account's equity
    fault: Fault
    checks: tuple[str, ...]
    failures: int
    lines: tuple[Line, ...]
    quote: str | None  # the words or the ticker in question


class Audit(Record):
    format: int
    rubric: Rubric
    checks: tuple[str, ...]  # every check that was run, in the order in which to show them
    inputs: dict[str, str]  # the digest of each
    scores: tuple[Score, ...]
    findings: tuple[Finding, ...]  # the first failures
    problems: tuple[Problem, ...]  # the first of them
    broken: int  # how many lines or files could not be used
    notes: tuple[str, ...] = ()  # what was read past, or taken on the source's word
    priced: bool = False  # a price file was given
    incidents: tuple[Incident, ...] = ()  # the worst, first; if not all, some of each cell and check
    incident_count: int = 0

    def total(self, verdict: CheckVerdict) -> int:
        return sum(count.number for score in self.scores for count in score.counts if count.verdict == verdict)


def counts_of(outcomes: Mapping[Kind, int], by_round: Mapping[Kind, int]) -> tuple[Count, ...]:
    return tuple(
        Count(*kind, number, by_round.get(kind, 0) if kind[0] == BY_THE_ROUND else None)
        for kind, number in sorted(outcomes.items(), key=str)
    )


def configuration(settings: Mapping[str, object]) -> dict[str, str]:
    return {part: digest(value) for part, value in settings.items() if part != "scenario"}


def read_audit(folder: Path) -> Audit:
    return read_stored(folder / SCORES, Audit, "cannot be read as scores", "`tieout audit --out` writes them")


def read_outcomes(folder: Path) -> Iterator[Finding]:
    path = folder / OUTCOMES
    try:
        with path.open("rb") as file:
            yield from map(msgspec.json.Decoder(Finding).decode, file)
    except (OSError, msgspec.DecodeError, UnicodeDecodeError) as error:
        raise TieoutError(f"{path}: cannot be read as outcomes ({error}); `tieout audit --out` writes them") from None
