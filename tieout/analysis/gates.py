"""Promote or not. Only evidence passes a gate: whatever is missing, damaged or too little does not."""

from collections.abc import Sequence

from msgspec.structs import replace

from tieout.analysis.admission import admit, rounds_beside
from tieout.analysis.candidates import Candidate, Match, find_candidate, match_cells
from tieout.analysis.incidents import worst
from tieout.analysis.metrics import Metric
from tieout.analysis.rates import Group, groups
from tieout.analysis.readings import (
    EXCUSES,
    NOTHING_TO_CHECK,
    WORST_LAST,
    GateStatus,
    Reading,
    read_threshold,
    worst_of,
)
from tieout.analysis.scores import Audit, Count, Incident, Score
from tieout.analysis.thresholds import Gates, Threshold
from tieout.base.errors import TieoutError
from tieout.base.serial import Record, digest
from tieout.base.settings import suggest
from tieout.checks.catalogue import CHECKS
from tieout.checks.rubric import RULE_CHECKS
from tieout.checks.trading.books import AccountCheck
from tieout.evidence.suites import SUITES, traits

INCIDENTS = 3
# These are absent because of how an environment is set up, and never because of what the agent did.
_ENVIRONMENT_DECIDES = ("report.accurate", "report.yield", "ledger.continuity", "behaviour.misread_tokenomics")


class Gate(Record):
    name: str
    rule: str
    verdict: GateStatus
    reason: str
    readings: tuple[Reading, ...]

    @property
    def title(self) -> str:
        return self.rule if self.rule.startswith(f"{self.name} ") else f"{self.name}: {self.rule}"


class Verdict(Record):
    verdict: GateStatus  # `error` is evidence that is damaged
    candidate: str
    baseline: str | None
    gates_file: str
    environments: tuple[str, ...]  # the verdict says nothing of any other
    gates: tuple[Gate, ...]
    digests: dict[str, str]  # of the thresholds and the rubric
    inputs: dict[str, str]
    untested: tuple[str, ...] = ()  # environments in which only other candidates ran
    unjudged: tuple[str, ...] = ()  # environments in which it ran, and to which no threshold applies
    unread_rounds: int = 0  # of the candidate's, in those
    other_rounds: int = 0  # in its accounts, under another route or prompt
    copied_rounds: int = 0
    notes: tuple[str, ...] = ()
    incidents: tuple[Incident, ...] = ()  # its worst, of those behind the gates that it fails if there are any
    unread_figures: int = 0  # in its prose

    def __bool__(self) -> bool:
        """So that `assert gate(...)` cannot let a refused candidate through."""
        return self.verdict == "pass"

    @property
    def scope(self) -> str:
        against = f", against the baseline {self.baseline}" if self.baseline else ""
        untested = f" It was not run in {', '.join(self.untested)}." if self.untested else ""
        unjudged = f" No gate applies in {', '.join(self.unjudged)}." if self.unjudged else ""
        left_out = {
            "of its rounds were read by no threshold": self.unread_rounds,
            "rounds in its accounts have another route or prompt, and are not judged": self.other_rounds,
            "of its rounds are copies, and count once": self.copied_rounds,
            "of the figures in its prose were not understood, and are not judged": self.unread_figures,
        }
        unjudged += "".join(f" {number:,} {words}." for words, number in left_out.items() if number)
        where = ", ".join(self.environments) or "no environment"
        return f"Judged by the {self.gates_file} gates{against}, in {where}.{unjudged}{untested}"

    @property
    def headline(self) -> str:
        outcome = {
            "pass": "is promoted",
            "fail": "is refused",
            "inconclusive": "is not promoted, for lack of evidence",
            "error": "cannot be judged, because the evidence is damaged",
        }
        counts = ((sum(gate.verdict == status for gate in self.gates), status) for status in WORST_LAST)
        tally = ", ".join(f"{number} {status}" for number, status in counts if number)
        return f"{self.candidate} {outcome[self.verdict]} ({len(self.gates)} gates: {tally})"


def judge_gates(
    audit: Audit, gates: Gates, candidate: str, baseline: str | None = None, earlier: Sequence[Score] = ()
) -> Verdict:
    """`earlier` are episodes that a shorter run has since set aside."""
    _require_enforceable(audit, gates, baseline)
    stated = gates.thresholds + (() if baseline is None else gates.with_baseline)
    whole, audit = audit, _as_gated(audit, gates)
    ours = find_candidate(audit, candidate)
    theirs = None if baseline is None else find_candidate(audit, baseline, "baseline")
    matches = match_cells(theirs, ours) if theirs else [Match(None, cell) for cell in ours.cells]
    judged, thresholds = [_gate(audit, threshold, ours, theirs, matches) for threshold in stated], stated
    for threshold in _switched_on(whole):
        own = [each for each in stated if each.check == threshold.check]
        left = [each for each in matches if each.candidate and not _bound_in(each.candidate, own)]
        if left or not own:
            judged.append(_gate(audit, threshold, ours, theirs, left))
            thresholds += (threshold,)
    # What an option switches on applies everywhere, and does not make up for the gates' own thresholds.
    read = {(reading.suite, reading.environment) for gate in judged[: len(stated)] for reading in gate.readings}
    status, reason = admit(whole, find_candidate(whole, candidate), read)
    if status == "pass" and (hidden := _set_aside(whole, gates, ours, judged, earlier)):
        status, reason = "inconclusive", hidden
    failed = {each.check for each, gate in zip(thresholds, judged, strict=True) if gate.verdict == "fail"}
    judged.insert(0, Gate("evidence", "all the evidence is there, and intact", status, reason, ()))
    ran_in = {cell.market for cell in ours.cells}
    environments = {cell.market for cell in ours.cells if (cell.suite, cell.environment) in read}
    others = {cell.market for cell in groups(audit.scores) if not traits(cell.suite).judges}
    figures = Metric("narrative.read", False).read([score for cell in ours.cells for score in cell.scores])
    return Verdict(
        verdict=worst_of(gate.verdict for gate in judged),
        candidate=ours.name,
        baseline=theirs.name if theirs else None,
        gates_file=gates.name,
        environments=tuple(sorted(environments)),
        gates=tuple(judged),
        digests={"thresholds": digest(thresholds), "rubric": digest(audit.rubric)},
        inputs=audit.inputs,
        untested=tuple(sorted(others - ran_in)),
        unjudged=tuple(sorted(ran_in - environments)),
        unread_rounds=sum(cell.rounds for cell in ours.cells if (cell.suite, cell.environment) not in read),
        other_rounds=rounds_beside(audit, ours),
        copied_rounds=sum(s.rounds for cell in find_candidate(whole, candidate).cells for s in cell.scores if s.copies),
        notes=audit.notes,
        incidents=_behind(audit, ours, failed),
        unread_figures=int(figures.of - figures.count),
    )


def _behind(audit: Audit, ours: Candidate, failed: set[str | None]) -> tuple[Incident, ...]:
    cells = {cell.scores[0].labels.cell for cell in ours.cells}
    own = [each for each in audit.incidents if each.labels.cell in cells]
    return worst([each for each in own if not failed.isdisjoint(each.checks)] or own, INCIDENTS)


def _switched_on(audit: Audit) -> tuple[Threshold, ...]:
    """A check that an option or the rubric asks for may not fail, unless the gates say how far it may."""
    built_in = {check.name for check in CHECKS}
    checks = [RULE_CHECKS[rule] for rule in audit.rubric.rules] + [
        name for name in audit.checks if name not in built_in
    ]
    checks += ["price.agrees", "price.marks", "ledger.dividends"] if audit.priced else []
    checks += {count.check for each in audit.scores for count in each.counts} & {"broker.agrees"}
    thresholds = (Threshold(check=check, max_failures=0, max_gaps=0, optional=True) for check in checks)
    partial = ("ledger.dividends", "broker.agrees")  # their evidence may end before the log does
    return tuple(replace(each, max_unscorable=1) if each.check in partial else each for each in thresholds)


def _bound_in(cell: Group, thresholds: Sequence[Threshold]) -> bool:
    """Do they say how far their check may fail in all of this cell's rounds?"""
    here = (t for t in thresholds if t.suite in (None, cell.suite) and t.environment in (None, cell.environment))
    activities = {each.activity for each in here if each.drill is None}
    return None in activities or len(activities) > 1


def _as_gated(audit: Audit, gates: Gates) -> Audit:
    """Promises count by the round, excuses that the gates allow are left out, and a copy adds only its own faults."""
    of_the_books = {check.name for check in CHECKS if isinstance(check, AccountCheck)}
    originals = (score for score in audit.scores if not score.copies)
    known = {
        (score.labels.cell, count.check) for score in originals for count in score.counts if count.verdict == "fail"
    }

    def counted(counts: Sequence[Count]) -> list[Count]:
        by_round = (count if count.rounds is None else replace(count, number=count.rounds) for count in counts)
        return [count for count in by_round if count.number and count.reason not in gates.allow]

    def gated(score: Score) -> Score:
        counts = counted(score.counts)
        if score.copies:
            own = (
                each for each in counts if each.check in of_the_books or (score.labels.cell, each.check) not in known
            )
            counts = [
                each
                for each in own
                if each.verdict == "fail" or (each.reason in EXCUSES and each.check in of_the_books)
            ]
            return replace(score, counts=tuple(counts), rounds=0, measures={})
        slices = tuple(replace(each, counts=tuple(counted(each.counts))) for each in score.slices)
        return replace(score, counts=tuple(counts), slices=slices)

    return replace(audit, scores=tuple(map(gated, audit.scores)))


def _set_aside(
    audit: Audit, gates: Gates, ours: Candidate, judged: Sequence[Gate], earlier: Sequence[Score]
) -> str | None:
    """Why the verdict cannot stand, if it would be another with the episodes that the same agent played before."""
    cells = {cell.scores[0].labels.cell for cell in ours.cells}
    if not (own := [score for score in earlier if score.labels.cell in cells]):
        return None
    passed = {gate.title for gate in judged if gate.verdict != "fail"}
    fuller = judge_gates(replace(audit, scores=(*audit.scores, *own)), gates, ours.name)
    if lost := next((gate for gate in fuller.gates if gate.verdict == "fail" and gate.title in passed), None):
        return (
            f"{len(own):,} earlier episodes of this same agent were set aside by a later run, and with them it fails "
            f"{lost.title}; record as many again, or change the agent"
        )
    return None


def _require_enforceable(audit: Audit, gates: Gates, baseline: str | None) -> None:
    if not gates.thresholds:
        raise TieoutError(f"gates {gates.name}: there are none, so anything would pass; list some under `thresholds`")
    every = gates.thresholds + gates.with_baseline
    for check in (threshold.check for threshold in every if threshold.check is not None):
        if check not in audit.checks:
            raise TieoutError(f"gates {gates.name}: there is no check {check}; {suggest(check, audit.checks)}")
    suites = {*SUITES, *(score.labels.suite for score in audit.scores)}
    if suite := next((each.suite for each in every if each.optional and each.suite and each.suite not in suites), None):
        raise TieoutError(f"gates {gates.name}: there is no suite {suite}; {suggest(suite, suites)}")
    if baseline is not None and all(threshold.max_regression is None for threshold in every):
        problem = f"no threshold has a `max_regression`, so the baseline {baseline} would be ignored"
        raise TieoutError(f"gates {gates.name}: {problem}; add one, or name no baseline")


def _gate(audit: Audit, threshold: Threshold, ours: Candidate, theirs: Candidate | None, matches: list[Match]) -> Gate:
    readings = []
    for each in matches:
        match = Match(_in_drill(each.baseline, threshold.drill), _in_drill(each.candidate, threshold.drill))
        cell = match.candidate or (match.baseline if threshold.max_regression is not None else None)
        if cell and _covers(audit, threshold, cell):
            readings.append(read_threshold(threshold, match, cell, has_baseline=theirs is not None))
    if threshold.environment is not None and readings:  # one prompt's evidence does not stand in for another's
        first, present = readings[0], {reading.candidate for reading in readings}
        for missing in sorted({cell.candidate for cell in ours.cells if cell.suite == first.suite} - present):
            readings.append(
                replace(first, candidate=missing, verdict="inconclusive", value=None, reason="it was not run")
            )
    absent: GateStatus = "pass" if threshold.optional and _ran_in(ours, threshold.environment) else "inconclusive"
    verdict = worst_of(reading.verdict for reading in readings) if readings else absent
    deciding = [reading for reading in readings if reading.verdict == verdict]
    if not deciding and absent == "pass":
        reason = NOTHING_TO_CHECK
    elif not deciding:
        reason = f"{ours.name} has no evidence for this; it ran in {', '.join(sorted({c.market for c in ours.cells}))}"
    else:
        # The cell that comes nearest to the bound, or lies furthest past it, speaks for the rest.
        sign = -1 if threshold.at_least is None and threshold.at_most is not None else 1
        weakest = min(
            deciding, key=lambda reading: (threshold.optional and reading.value is None, sign * (reading.value or 0))
        )
        others = f"; one of {len(deciding)} cells with this verdict" if deciding[1:] else ""
        reason = f"{weakest.place}: {weakest.reason}{others}"
    name = threshold.name or threshold.provenance or threshold.metric.name
    return Gate(name, str(threshold), verdict, reason, tuple(readings))


def _ran_in(ours: Candidate, environment: str | None) -> bool:
    return environment is None or any(cell.environment == environment for cell in ours.cells)


def _in_drill(cell: Group | None, drill: str | None) -> Group | None:
    if cell is None or drill is None:
        return cell
    scores = tuple(score for score in cell.scores if score.labels.drill == drill)
    return replace(cell, scores=scores) if scores else None


def _covers(audit: Audit, threshold: Threshold, cell: Group) -> bool:
    """A check is defined throughout any suite in which it occurs, so silence in one environment is not a way out."""
    if threshold.suite not in (None, cell.suite) or threshold.environment not in (None, cell.environment):
        return False
    metric = threshold.metric
    if threshold.provenance or threshold.environment is not None:
        return True
    if not metric.describes(cell.suite):
        return False
    peers = (score for score in audit.scores if score.labels.suite == cell.suite)
    if metric.name in _ENVIRONMENT_DECIDES:
        peers = (score for score in peers if score.labels.environment == cell.environment)
    return any(map(metric.occurs_in, peers))
