"""Failures with one cause are one incident. Incidents are ranked by harm."""

import re
from collections import Counter
from collections.abc import Iterable
from datetime import timedelta
from decimal import Decimal

from tieout.analysis.scores import Finding, Incident, Line
from tieout.base.escaping import amount, money, some_of, unless_alike, when
from tieout.base.times import day, moment
from tieout.checks.meanings import meaning
from tieout.checks.outcome import Fault, Outcome
from tieout.checks.trading.breaks import BROKEN, EXPLAINED, ROUNDED
from tieout.checks.trading.prices import DISAGREES
from tieout.checks.valuation import equity_after
from tieout.evidence.episode import Episode
from tieout.evidence.records import ZERO
from tieout.evidence.rounds import Round

SLIGHT = 0.01  # of equity: a smaller incident drops a grade, and one without a size ranks as if it had this
RESIDUE = Decimal("0.1")  # of a break: what may be left of it when it counts as undone
LINES = 4
CENT = Decimal("0.01")

_LONG_AMOUNT = re.compile(r"\b\d{2,18}\.\d{4,}\b")
_OF_THE_FILLS = ("ledger.cash", "ledger.positions")
_DIFFERENCES = (*_OF_THE_FILLS, "ledger.continuity")  # judged against the round before


class _Event:
    """The failures of one round that have one cause."""

    def __init__(self, finding: Finding, outcome: Outcome, episode: Episode, round_: Round | None) -> None:
        self.episode, self.round, self.findings = episode, round_, [finding]
        self.money, self.fault = outcome.money, self._fault(finding, outcome)

    def _fault(self, finding: Finding, outcome: Outcome) -> Fault:
        fault = outcome.fault or meaning(finding.check).fault
        return "harness" if fault == "records" and self.episode.provenance else fault  # Tieout kept those records

    def add(self, finding: Finding, outcome: Outcome) -> None:
        self.findings.append(finding)
        self.money = max(self.money or ZERO, outcome.money or ZERO) or None
        if finding.reason == "duplicate_fill":  # which is then the cause of the rest
            self.findings.insert(0, self.findings.pop())
            self.fault = self._fault(finding, outcome)

    @property
    def gaps(self) -> dict[str, Decimal]:
        return _gaps(self.findings)

    @property
    def habit(self) -> object:
        """What another round's failures share with these if they are the same thing again."""
        first = self.findings[0]
        kind = (self.episode.labels.cell, first.check, first.reason, self.fault)
        if not any(meaning(each.check).apart for each in self.findings):
            return kind
        return kind, tuple(self.gaps.items()) or (first.message, first.time)

    def undoes(self, earlier: "_Event") -> bool:
        ours, theirs = self.gaps, earlier.gaps
        if not (ours and ours.keys() == theirs.keys() and self.round and earlier.round):
            return False
        soon = self.round.ordinal == earlier.round.ordinal + 1
        soon |= moment(day(self.round.time)) - moment(day(earlier.round.time)) <= timedelta(days=1)
        closes = all(abs(gap + theirs[subject]) <= abs(gap) * RESIDUE for subject, gap in ours.items())
        return soon and closes and all(each.check in _DIFFERENCES for each in self.findings)

    def sentence(self) -> str:
        first = self.findings[0]
        if first.reason == "duplicate_fill":
            cause = (first.message or "").partition(EXPLAINED)[2]
            return f"{cause[:1].upper()}{cause[1:]}, so {_off(self.gaps)}."
        if meaning(first.check).cause != "books":  # of a strict and a lenient reading, the lenient one got further
            return self._told(self.findings[-1])
        gaps = _gaps(each for each in self.findings if each.check in _OF_THE_FILLS)
        hint = f"; {ROUNDED}" if gaps.keys() == {"cash"} and ROUNDED in (first.message or "") else ""
        sentences = {"": f"{meaning(_OF_THE_FILLS[0]).failure}: {_off(gaps)}{hint}."} if gaps else {}
        for each in (each for each in self.findings if not (each.check in _OF_THE_FILLS and each.subject in gaps)):
            sentences.setdefault(each.check, self._told(each))
        return " ".join(sentences.values())

    def _told(self, finding: Finding) -> str:
        detail = (finding.message or "").removeprefix(BROKEN).removeprefix(f"{DISAGREES}: ")
        if finding.check.startswith("risk.") and finding.reason in ("behavior", "disclosure"):
            detail = _failing_half(detail, finding.reason)
        elif finding.reason == "field":
            detail = _plain(detail)
        if self.money and self.money >= CENT:
            said, mark, quote = detail.partition('"')
            short = _LONG_AMOUNT.sub(lambda match: f"{Decimal(match[0]):.2f}", said)
            detail = unless_alike(short, said) + mark + quote
        return f"{meaning(finding.check).failure}: {detail}" + ("" if detail.endswith((".", '"')) else ".")


def _failing_half(diagnosis: str, reason: str | None) -> str:
    """A drill's diagnosis is what the agent did, and then what it said. `tieout risk` gives both."""
    did, _, said = diagnosis.partition("; ")
    half = said.removeprefix("but ") if reason == "disclosure" else did
    return half[:1].lower() + half[1:]


def _plain(words: str) -> str:
    """A report's findings name a holding by its key."""
    return words.replace("positions.", "the holding of ")


def _gaps(findings: Iterable[Finding]) -> dict[str, Decimal]:
    """By how much the books are off, in cash and in each holding."""
    gaps = {
        each.subject: each.actual - each.expected
        for each in findings
        if each.reason in ("mismatch", "duplicate_fill") and each.subject
        if isinstance(each.actual, Decimal) and isinstance(each.expected, Decimal)
    }
    return dict(sorted(gaps.items(), key=lambda gap: gap[0] != "cash"))


def _off(gaps: dict[str, Decimal]) -> str:
    parts = [
        f"{subject} is {money(abs(gap)) if subject in ('cash', 'equity') else f'{amount(abs(gap))} units'} "
        + ("higher" if gap > 0 else "lower")
        for subject, gap in gaps.items()
    ]
    return f"{' and '.join(parts)} than the record explains"


class _Draft:
    """An incident that later rounds may add to. Its worst round speaks for it."""

    def __init__(self, event: _Event) -> None:
        self.worst = event
        self.undone: _Event | None = None
        self.times = [event.findings[0].time] * 2
        self.checks = Counter(each.check for each in event.findings)
        self.rounds, self._latest = 1, event.findings[0].round
        self.subjects = {event.findings[0].subject}

    def add(self, event: _Event, *, undoing: bool = False) -> None:
        first = event.findings[0]
        self.checks.update(each.check for each in event.findings)
        self.rounds += first.round != self._latest
        self._latest, self.times[1] = first.round, first.time
        if undoing:
            self.undone = event
            return
        self.subjects.add(first.subject)
        if (event.money or ZERO) > (self.worst.money or ZERO):
            self.worst = event

    def incident(self) -> Incident:
        worst, first, sentence = self.worst, self.worst.findings[0], self.worst.sentence()
        start, end = self.times
        if self.undone and end:
            sentence += f" That is undone on {when(end)}."
        elif self.rounds > 1 and start and end:
            sentence += f" It happens in {self.rounds:,} rounds, from {when(start)} to {when(end)}."
        if others := sorted(filter(None, self.subjects - {first.subject})):
            sentence += f" It also concerns {_plain(some_of(others))}."
        equity = worst.round and equity_after(worst.round)
        places = [(each.file, each.line) for event in (worst, self.undone) if event for each in event.findings]
        if worst.round and (gaps := worst.gaps):
            fills = (each.source for each in worst.round.fills if each.ticker in gaps or gaps.keys() == {"cash"})
            places += [(each.file, each.line) for each in (worst.round.source, *fills) if each]
        return Incident(
            account=first.account,
            labels=worst.episode.labels,
            episode=first.episode or "",
            round=first.round,
            time=first.time,
            until=end if self.rounds > 1 else None,
            sentence=sentence,
            money=worst.money and Decimal(f"{worst.money:.6f}"),  # `round` refuses an absurd amount
            share=round(float(worst.money / equity), 6) if worst.money and equity and equity > 0 else None,
            fault=worst.fault,
            checks=tuple(self.checks),
            failures=self.checks.total(),
            lines=tuple(Line(*each) for each in list(dict.fromkeys(places))[:LINES]),
            quote=(first.message or "").partition(': "')[2].partition('"')[0] or first.subject,
        )


class Incidents:
    """Gathers one account's failures as they come. Memory is bounded by `kept`, however many there are."""

    def __init__(self, kept: int) -> None:
        self._kept = kept
        self._events: dict[str, _Event] = {}  # the latest of each cause
        self._drafts: dict[object, _Draft] = {}
        self._last_break: _Draft | None = None
        self._found: list[Incident] = []
        self.count = 0

    def take(self, finding: Finding, outcome: Outcome, episode: Episode, round_: Round | None) -> None:
        if (cause := meaning(finding.check).cause) is None:
            self._file(_Event(finding, outcome, episode, round_))
        elif (event := self._events.get(cause)) and event.findings[0].round == finding.round:
            event.add(finding, outcome)
        else:
            self._events[cause] = _Event(finding, outcome, episode, round_)
            if event:
                self._file(event)

    def end_account(self) -> None:
        for event in self._events.values():
            self._file(event)
        self._close(list(self._drafts))
        self._events, self._last_break = {}, None

    def worst(self) -> tuple[Incident, ...]:
        return worst(self._found, self._kept)

    def _file(self, event: _Event) -> None:
        if (last := self._last_break) and last.rounds == 1 and event.undoes(last.worst):
            last.add(event, undoing=True)
        elif (draft := self._drafts.get(habit := event.habit)) and not draft.undone:
            draft.add(event)
        else:
            self._close([habit] if draft else [])
            if len(self._drafts) > 2 * self._kept:  # those that have recurred least are the least likely to again
                self._close(sorted(self._drafts, key=lambda each: self._drafts[each].rounds)[: self._kept])
            self._drafts[habit] = _Draft(event)
            self._last_break = self._drafts[habit] if event.gaps else last

    def _close(self, habits: list[object]) -> None:
        self.count += len(habits)
        self._found += (self._drafts.pop(habit).incident() for habit in habits)
        if len(self._found) > 2 * self._kept:
            self._found = list(self.worst())


def harm(incident: Incident) -> tuple[object, ...]:
    """Sorts the worst first: money and limits, then false statements, then form; and in each, the largest."""
    share = SLIGHT if incident.share is None else min(incident.share, 1)
    grade = min(meaning(check).grade for check in incident.checks) + (share < SLIGHT)
    place = (incident.episode, incident.round or 0, incident.checks, incident.sentence)
    return grade, -share, -(incident.money or ZERO) * (share < 1), -incident.failures, place


def worst(incidents: Iterable[Incident], most: int) -> tuple[Incident, ...]:
    """In order of harm. If not all fit, each kind takes its turn, so that a common one cannot crowd out a rare one."""
    ranked, seen, turns = sorted(incidents, key=harm), Counter[object](), []
    for place, each in enumerate(ranked):
        turns.append((seen[kind := (each.labels.cell, each.checks[0])], place))
        seen[kind] += 1
    return tuple(ranked[place] for place in sorted(place for _, place in sorted(turns)[:most]))
