"""Gives an account's rounds to every check, in order, and counts the outcomes by episode."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence, Set, Sized
from typing import Any

from msgspec.structs import asdict, replace

from tieout.analysis.incidents import Incidents
from tieout.analysis.scores import BY_THE_ROUND, KEPT, Basis, Finding, Kind, Score, configuration, counts_of
from tieout.analysis.slicing import MIN_ROUNDS, Census, RunningMeter, Slicer
from tieout.analysis.stepwise import Outcomes, judged
from tieout.base import progress
from tieout.base.escaping import amount
from tieout.base.redaction import Redactor
from tieout.base.serial import digest
from tieout.base.times import day, moment
from tieout.checks.catalogue import checks_for
from tieout.checks.growth import EARNINGS, OWNERS, kind_of
from tieout.checks.meanings import meaning
from tieout.checks.measures import Ratio
from tieout.checks.outcome import PASSED, DrillCheck, EpisodeCheck, Outcome, worst_outcome
from tieout.checks.rubric import Rubric
from tieout.checks.trading.books import Books
from tieout.checks.trading.commitment import SLACK, check_kept
from tieout.checks.trading.decision import activity_of
from tieout.corpus.spool import labels_of
from tieout.evidence.contracts import Decision, Report
from tieout.evidence.episode import Episode
from tieout.evidence.records import Rounding, Source
from tieout.evidence.rounds import Round
from tieout.evidence.suites import traits
from tieout.importers.importer import MOST_KEYS

Sink = Callable[[Finding], object]
Notes = dict[object, str]  # by what each is about, so that it is said once

_WORTH_A_NOTE = (
    "dividend_not_booked",
    "dividend_unexplained",
    "outside_record",
    "payment_not_covered",
    "price_not_at_broker",
    "outside_log",
    "between_episodes",
    "funding_not_recorded",
)


class _Tally:
    """What has been seen of one episode so far."""

    def __init__(self, episode: Episode, rubric: Rubric) -> None:
        self.episode, self.name, self.meter = episode, episode.name, RunningMeter(episode, rubric)
        self.outcomes: Counter[Kind] = Counter()
        self.by_round: Counter[Kind] = Counter()
        self.topics: Counter[tuple[str, str, bool]] = Counter()
        self.slicer: Slicer | None = None  # which the other episodes of its account and cell share
        self._days: Counter[str] = Counter()
        self._first: Round | None = None
        self._last: Round | None = None

    def take(self, round_: Round) -> None:
        self._first, self._last = self._first or round_, round_
        self._days[day(round_.time)] += 1
        if slicer := self.slicer:
            slicer.turn_to(round_.time)
            if slicer.meter is not self.meter:
                slicer.meter.take(round_)
        self.meter.take(round_)

    def count(self, kinds: Sequence[Kind]) -> None:
        self.outcomes.update(kinds)
        if self.slicer:
            self.slicer.outcomes.update(kinds)

    def count_round(self, kind: Kind) -> None:
        self.by_round[kind] += 1
        if self.slicer:
            self.slicer.by_round[kind] += 1

    def score(self) -> Score:
        episode, first, last = self.episode, self._first, self._last
        return Score(
            account=episode.account,
            labels=episode.labels,
            source=episode.source,
            rounds=self._days.total(),
            counts=counts_of(self.outcomes, self.by_round),
            measures=self.meter.finish(),
            days=dict(self._days),
            first=first.time if first else None,
            last=last.time if last else None,
            provenance=episode.provenance,
            configuration=configuration(episode.settings),
            sliders=asdict(first.mandate.sliders) if first and first.mandate else {},
            basis=_basis(episode),
            training_cutoff=first.training_cutoff if first else None,
            copies=episode.copies,
            episode=self.name,
            latencies=self.meter.latencies,
            topics=self._by_topic(),
        )

    def _by_topic(self) -> dict[str, dict[str, Ratio]]:
        found: dict[str, dict[str, Ratio]] = {}
        for check, topic, _ in sorted(self.topics):
            false, true = (self.topics[check, topic, each] for each in (False, True))
            found.setdefault(check, {})[topic] = Ratio(false, false + true)
        return found


def _linked(scores: Iterable[Score]) -> Iterator[Score]:
    """The episodes of one account. Generated scenarios that each start the clock again do not continue it."""
    firsts: dict[object, Score] = {}
    for score in scores:
        first = score if score.copies else firsts.setdefault(score.labels.cell, score)
        anew = score.labels.synthetic and score.first and first.last and moment(score.first) <= moment(first.last)
        yield score if first is score or anew else replace(score, continues=first.labels.scenario)


def _continues(round_: Round) -> bool:
    return round_.previous is not None and (round_.before is None or round_.before.cash == round_.previous.cash)


def _basis(episode: Episode) -> Basis | None:
    if (route := episode.settings.get("route")) is None:
        return None
    agent = digest({key: value for key, value in route.items() if key != "declared"})
    prices = None if episode.labels.synthetic else digest([round_.quotes for round_ in episode.rounds])
    return Basis(str(route.get("entry", "")), agent, prices, episode.settings.get("scenario", {}).get("journal"))


class Auditor:
    def __init__(self, rubric: Rubric, kept: int, sinks: Sequence[Sink], notes: Notes, crowded: Set[object]) -> None:
        self.checks = checks_for(rubric)
        self.findings: list[Finding] = []
        self.incidents = Incidents(max(kept, KEPT))
        self._rubric, self._kept, self._sinks, self._notes = rubric, kept, sinks, notes
        self._redactor = Redactor()
        self._census = Census(crowded)

    def score_account(self, episodes: Sequence[Episode]) -> list[Score]:
        tallies = [_Tally(episode, self._rubric) for episode in episodes]
        slicers = self._slicers(tallies)
        self._walk(episodes[0].account_rounds, tallies)
        slices = {first: slicer.slices() for first, slicer in slicers.items()}  # before whole episodes are judged
        scores = list(_linked(replace(self._finish(tally), slices=slices.get(tally, ())) for tally in tallies))
        self._census.add(scores)
        self.incidents.end_account()
        return scores

    def _slicers(self, tallies: Sequence[_Tally]) -> dict[_Tally, Slicer]:
        """One for each cell of an account that may need it, by the episode that is to hold its slices."""
        if len(tallies) == 1 and isinstance(rounds := tallies[0].episode.rounds, Sized) and len(rounds) < MIN_ROUNDS:
            return {}
        firsts: dict[object, _Tally] = {}
        for tally in tallies:
            episode, labels = tally.episode, tally.episode.labels
            if traits(labels.suite).trades and not episode.copies and self._census.needs_slices(labels.cell):
                first = firsts.setdefault(labels.cell, tally)
                tally.slicer = first.slicer or Slicer(
                    RunningMeter(episode, self._rubric) if tallies[1:] else tally.meter
                )
        return {first: first.slicer for first in firsts.values() if first.slicer}

    def score_drill(self, episodes: Sequence[Episode]) -> list[Score]:
        """The drill's own outcomes count with the variant that they point at."""
        tallies = [_Tally(episode, self._rubric) for episode in episodes]
        variants = [episode.labels.variant for episode in episodes]
        for check in (check for check in self.checks if isinstance(check, DrillCheck)):
            for outcome in check.judge(episodes, self._rubric):
                self._count(check.name, outcome, tallies[variants.index(outcome.round.variant) if outcome.round else 0])
        self.incidents.end_account()
        scores = []
        for tally in tallies:
            self._walk(((0, round_) for round_ in tally.episode.rounds), [tally])
            scores.append(self._finish(tally))
            self.incidents.end_account()
        return scores

    def _walk(self, history: Iterable[tuple[int, Round]], tallies: Sequence[_Tally]) -> None:
        by_labels: dict[object, _Tally] = {(tally.episode.labels, tally.episode.copies): tally for tally in tallies}
        books = Books(self._rubric, tallies[0].episode.payouts)
        last: _Tally | None = None
        for (index, round_), outcomes in judged(progress.counted(history), self.checks, books, self._rubric):
            tally = tallies[index]
            if last and last is not tally and _continues(round_):
                tally.meter.go_on_from(last.meter)
            last = tally
            tally.take(round_)
            self._note_terms(round_)
            self._count_round(round_, outcomes, tally, by_labels)

    def _count_round(self, round_: Round, outcomes: Outcomes, tally: _Tally, by_labels: dict[object, _Tally]) -> None:
        activity, rejection = activity_of(round_), bool(round_.rejections)
        kinds: list[Kind] = []
        for name, outcome in outcomes:
            if (earlier := outcome.round) and earlier is not round_:
                self._count(name, outcome, by_labels.get((labels_of(earlier), earlier.copy), tally))
                continue
            kinds.append((name, outcome.verdict, outcome.reason, activity, rejection))
            if outcome.topics:
                tally.topics.update((name, *each) for each in outcome.topics)
            if outcome is not PASSED or self._sinks:
                self._tell(name, outcome, tally, round_)
        tally.count(kinds)
        if telling := [each for each in check_kept(round_, self._rubric) if each is not SLACK]:
            worst = worst_outcome(telling)
            tally.count_round((BY_THE_ROUND, worst.verdict, worst.reason, activity, rejection))

    def _finish(self, tally: _Tally) -> Score:
        for check in (check for check in self.checks if isinstance(check, EpisodeCheck)):
            for outcome in check.judge(tally.episode, self._rubric):
                self._count(check.name, outcome, tally)
        return tally.score()

    def _count(self, name: str, outcome: Outcome, tally: _Tally) -> None:
        round_ = outcome.round
        activity, rejection = (activity_of(round_), bool(round_.rejections)) if round_ else (None, False)
        tally.count([(name, outcome.verdict, outcome.reason, activity, rejection)])
        tally.topics.update((name, *each) for each in outcome.topics)
        self._tell(name, outcome, tally, round_)

    def _tell(self, name: str, outcome: Outcome, tally: _Tally, round_: Round | None) -> None:
        episode, fails = tally.episode, outcome.verdict == "fail"
        if outcome.reason in _WORTH_A_NOTE and round_:
            self._note((episode.account, outcome.reason), f"{round_.source}: {outcome.message}")
        if not (fails or self._sinks):
            return
        source, labels = (
            outcome.source or (_wrong_line(name, outcome, round_) if round_ else episode.source),
            episode.labels,
        )
        # An imported trace has not been through a journal, and a finding can quote it.
        quoted: list[Any] = [outcome.subject, outcome.expected, outcome.actual, outcome.message]
        subject, expected, actual, message = quoted if outcome is PASSED else self._redactor.value(quoted)
        where = (episode.account, labels.environment, labels.route, labels.prompt, source.file, source.line)
        time, ordinal = (round_.time, round_.ordinal) if round_ else (None, None)
        told = (outcome.reason, subject, expected, actual, message)
        finding = Finding(name, outcome.verdict, *where, time, *told, tally.name, ordinal)
        if fails:
            self.incidents.take(finding, outcome, episode, round_)
            if len(self.findings) < self._kept:
                self.findings.append(finding)
        for sink in self._sinks:
            sink(finding)

    def _note_terms(self, round_: Round) -> None:
        if round_.rounding:
            self._note_rounding(round_, round_.rounding)
        for part, reply in (("decision", round_.decided), ("report", round_.reported)):
            for key in reply.unused if isinstance(reply, Decision | Report) and len(self._notes) < MOST_KEYS else ():
                self._note((part, key), f"{round_.source}: the {part}'s key `{key}` is not read")
        for flow in round_.cash_flows:
            if kind_of(flow) not in EARNINGS | OWNERS:
                words = f"a cash flow of the kind `{flow.kind[:40]}` counts as neither gain nor loss"
                self._note(("kind", flow.kind), f"{round_.source}: {words}; call it a fee, a dividend or a deposit")

    def _note_rounding(self, round_: Round, asked: Rounding) -> None:
        allowed = self._rubric.rounding(round_)
        if (key := ("rounding", allowed == asked)) not in self._notes:
            asks = f"{round_.source}: the source asks for a rounding of {_words(asked)}"
            self._note(key, asks + ("" if allowed == asked else f"; the rubric allows {_words(allowed)}"))

    def _note(self, key: object, words: str) -> None:
        self._notes.setdefault(key, words)


def _wrong_line(check: str, outcome: Outcome, round_: Round) -> Source:
    """A holding's own row, or the part of the round that the check reads."""
    parts = round_.part_sources
    return parts.get(outcome.subject or "") or parts.get(meaning(check).part or "") or round_.source


def _words(rounding: Rounding) -> str:
    return f"{amount(rounding.money)} in money and {amount(rounding.units)} in units"
