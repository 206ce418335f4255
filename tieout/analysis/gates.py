"""Promote or not. Only evidence passes a gate: whatever is missing, damaged or too little does not."""

from collections.abc import Iterable, Iterator
from typing import Literal

from tieout.analysis.candidates import Candidate, Match, find_candidate, match_cells
from tieout.analysis.comparison import pair
from tieout.analysis.intervals import CONFIDENCE, MIN_PAIRS, MIN_SCENARIOS, metric_interval
from tieout.analysis.metrics import Metric
from tieout.analysis.rates import Group, rate
from tieout.analysis.scores import Audit, Score
from tieout.analysis.thresholds import Gates, Threshold, load_gates
from tieout.checks.measures import rounded
from tieout.evidence.errors import TieoutError
from tieout.evidence.serial import Record, digest
from tieout.evidence.settings import suggest

__all__ = ["Gate", "Reading", "Status", "Verdict", "judge_gates", "load_gates"]

Status = Literal["pass", "inconclusive", "fail", "error"]
Ruling = tuple[Status, str]

_WORST_LAST: tuple[Status, ...] = ("pass", "inconclusive", "fail", "error")
# These are absent because of how an environment is set up, and never because of what the agent did.
_ENVIRONMENT_DECIDES = ("report.accurate", "report.yield", "behaviour.misread_tokenomics")
_EXTREMES = ("drawdown.max", "exposure.peak")  # a mean over episodes would hide the one that matters


class Reading(Record):
    """One threshold in one cell of the matrix."""

    suite: str
    environment: str
    synthetic: bool
    candidate: str
    verdict: Status
    value: float | None
    reason: str

    @property
    def place(self) -> str:
        return f"{self.candidate} in {self.environment}{' (synthetic)' if self.synthetic else ''}"


class Gate(Record):
    name: str
    rule: str
    verdict: Status
    reason: str
    readings: tuple[Reading, ...]

    @property
    def title(self) -> str:
        return self.rule if self.rule.startswith(f"{self.name} ") else f"{self.name}: {self.rule}"


class Verdict(Record):
    verdict: Status  # `error` is evidence that is damaged
    candidate: str
    baseline: str | None
    gates_file: str
    environments: tuple[str, ...]  # the verdict says nothing of any other
    gates: tuple[Gate, ...]
    digests: dict[str, str]  # of the thresholds and the rubric
    inputs: dict[str, str]

    @property
    def headline(self) -> str:
        outcome = {
            "pass": "is promoted",
            "fail": "is refused",
            "inconclusive": "is not promoted, for lack of evidence",
            "error": "cannot be judged, because the evidence is damaged",
        }
        counts = ((sum(gate.verdict == status for gate in self.gates), status) for status in _WORST_LAST)
        tally = ", ".join(f"{number} {status}" for number, status in counts if number)
        return f"{self.candidate} {outcome[self.verdict]} ({len(self.gates)} gates: {tally})"


def judge_gates(audit: Audit, gates: Gates, candidate: str, baseline: str | None = None) -> Verdict:
    thresholds = gates.thresholds + (() if baseline is None else gates.with_baseline)
    _require_enforceable(audit, gates, baseline)
    ours = find_candidate(audit, candidate)
    theirs = None if baseline is None else find_candidate(audit, baseline, "baseline")
    matches = match_cells(theirs, ours) if theirs else [Match(None, cell) for cell in ours.cells]
    judged = (_evidence(audit), *(_gate(audit, threshold, ours, theirs, matches) for threshold in thresholds))
    return Verdict(
        verdict=_worst(gate.verdict for gate in judged),
        candidate=ours.name,
        baseline=theirs.name if theirs else None,
        gates_file=gates.name,
        environments=tuple(sorted({cell.market for cell in ours.cells})),
        gates=judged,
        digests={"thresholds": digest(thresholds), "rubric": digest(audit.rubric)},
        inputs=audit.inputs,
    )


def _require_enforceable(audit: Audit, gates: Gates, baseline: str | None) -> None:
    if not gates.thresholds:
        raise TieoutError(f"gates {gates.name}: there are none, so anything would pass; list some under `thresholds`")
    every = gates.thresholds + gates.with_baseline
    for check in (threshold.check for threshold in every if threshold.check is not None):
        if check not in audit.checks:
            raise TieoutError(f"gates {gates.name}: there is no check {check}; {suggest(check, audit.checks)}")
    if baseline is not None and all(threshold.max_regression is None for threshold in every):
        problem = f"no threshold has a `max_regression`, so the baseline {baseline} would be ignored"
        raise TieoutError(f"gates {gates.name}: {problem}; add one, or name no baseline")


def _worst(statuses: Iterable[Status]) -> Status:
    return max(statuses, key=_WORST_LAST.index, default="inconclusive")


def _evidence(audit: Audit) -> Gate:
    """Of the whole corpus: an episode that cannot be read cannot be shown to be another candidate's."""
    recorded = [(score.source.file, score.provenance) for score in audit.scores if score.provenance]
    gaps = [str(problem) for problem in audit.problems]
    gaps = gaps or [f"{file}: this episode is not closed" for file, each in recorded if not each.complete]
    gaps += (f"{file}: no manifest pins its digest" for file, each in recorded if each.complete and not each.pinned)
    gaps += (
        f"{file}: its receipt is missing or wrong" for file, each in recorded if each.pinned and not each.receipted
    )
    ruling: Ruling
    if audit.broken:
        first = next((f": {problem}" for problem in audit.problems if problem.broken), "")
        ruling = "error", f"{audit.broken:,} of the lines or files could not be used{first}"
    elif gaps:
        ruling = "inconclusive", gaps[0] + (f" (and {len(gaps) - 1:,} more)" if gaps[1:] else "")
    else:
        ruling = "pass", f"{len(audit.scores):,} episodes read, of which {len(recorded):,} are pinned journals"
    return Gate("evidence", "all the evidence is there, and intact", ruling[0], ruling[1], ())


def _gate(audit: Audit, threshold: Threshold, ours: Candidate, theirs: Candidate | None, matches: list[Match]) -> Gate:
    readings = []
    for match in matches:
        cell = match.candidate or (match.baseline if threshold.max_regression is not None else None)
        if cell and _covers(audit, threshold, cell):
            readings.append(_reading(threshold, match, cell, has_baseline=theirs is not None))
    verdict = _worst(reading.verdict for reading in readings)
    deciding = [reading for reading in readings if reading.verdict == verdict]
    if not deciding:
        reason = f"{ours.name} has no evidence for this; it ran in {', '.join(sorted({c.market for c in ours.cells}))}"
    else:
        # The cell that comes nearest to the bound, or lies furthest past it, speaks for the rest.
        sign = -1 if threshold.at_least is None and threshold.at_most is not None else 1
        weakest = min(deciding, key=lambda reading: sign * (reading.value or 0))
        reason = f"{weakest.place}: {weakest.reason}" + (f" (and {len(deciding) - 1} more)" if deciding[1:] else "")
    name = threshold.name or threshold.provenance or threshold.metric.name
    return Gate(name, str(threshold), verdict, reason, tuple(readings))


def _covers(audit: Audit, threshold: Threshold, cell: Group) -> bool:
    """A check is defined throughout any suite in which it occurs, so silence in one environment is not a way out."""
    if threshold.suite not in (None, cell.suite) or threshold.environment not in (None, cell.environment):
        return False
    if threshold.provenance or threshold.environment is not None:
        return True
    metric = threshold.metric
    peers = (score for score in audit.scores if score.labels.suite == cell.suite)
    if metric.name in _ENVIRONMENT_DECIDES:
        peers = (score for score in peers if score.labels.environment == cell.environment)
    return any(map(metric.occurs_in, peers))


def _reading(threshold: Threshold, match: Match, cell: Group, *, has_baseline: bool) -> Reading:
    value = None
    rulings: list[Ruling]
    if match.candidate is None:
        rulings = [("inconclusive", "the baseline ran here, and the candidate did not")]
    elif threshold.provenance:
        rulings = [_provenance(score, threshold.provenance) for score in cell.scores]
        done = "passed the doctor" if threshold.provenance == "doctor" else "were reproduced from their journals"
        rulings = [each for each in rulings if each[0] != "pass"] or [("pass", f"{len(rulings):,} episodes {done}")]
        rulings = [max(rulings, key=lambda ruling: _WORST_LAST.index(ruling[0]))]
    else:
        value = _value(threshold, cell)
        rulings = list(_bounds(threshold, cell, value))
        if threshold.max_regression is not None and not _too_little(threshold, cell):
            absent = "the baseline did not run here" if has_baseline else "there is no baseline; name one"
            rulings.append(_regression(threshold, match.baseline, cell) if match.baseline else ("inconclusive", absent))
    verdict, reason = _worst(status for status, _ in rulings), "; ".join(words for _, words in rulings)
    shown = None if value is None else rounded(value)
    return Reading(cell.suite, cell.environment, cell.synthetic, cell.candidate, verdict, shown, reason)


def _provenance(score: Score, fact: str) -> Ruling:
    provenance, file = score.provenance, score.source.file
    if provenance is None:
        return "inconclusive", f"{file} is not a journal of Tieout's"
    if fact == "doctor":
        if faults := [each for each in provenance.doctor if not each.ok]:
            return "fail", f"{file} began with a failed doctor: {faults[0].subject}: {faults[0].detail}"
        return ("pass", "") if provenance.doctor else ("inconclusive", f"{file} holds no doctor result")
    if not (provenance.complete and provenance.pinned):
        return "inconclusive", f"{file} is not closed and pinned"
    return ("pass", "") if provenance.replayed else ("fail", f"replaying {file} did not reproduce it")


def _value(threshold: Threshold, cell: Group) -> float | None:
    metric = threshold.metric
    if metric.name in _EXTREMES and not metric.is_check:
        return max((value for score in cell.scores if (value := metric.read([score]).value) is not None), default=None)
    return metric.read(cell.scores).value


def _too_little(threshold: Threshold, cell: Group) -> str | None:
    metric = threshold.metric
    cases, hidden = metric.read(cell.scores).of, metric.unscorable(cell.scores)
    reasons = rate(cell.scores, metric.name, metric.activity).unscorable_reasons
    why = f" ({_counted(reasons)})" if reasons else ""
    if not cases:
        return f"there is nothing to score{why}"
    if cases < threshold.min_scorable:
        return f"{cases:,} cases are scorable, and {threshold.min_scorable:,} are needed"
    if (hidden.value or 0) > threshold.max_unscorable:
        return (
            f"{hidden.count:,} of {hidden.of:,} are unscorable{why}, above the {threshold.max_unscorable:.0%} allowed"
        )
    return None


def _counted(reasons: dict[str, int]) -> str:
    return ", ".join(f"{reason} {number:,}" for reason, number in reasons.items())


def _bounds(threshold: Threshold, cell: Group, value: float | None) -> Iterator[Ruling]:
    metric, least, most = threshold.metric, threshold.at_least, threshold.at_most
    counted = rate(cell.scores, metric.name, metric.activity)
    if threshold.max_failures is not None and counted.failed > threshold.max_failures:
        # No amount of further evidence would undo these.
        found = f"{counted.failed:,} of {counted.scorable:,} failed ({_counted(counted.reasons)})"
        yield "fail", f"{found}, and {threshold.max_failures:,} may"
    elif (lack := _too_little(threshold, cell)) or value is None:
        yield "inconclusive", lack or "there is nothing to score"
    elif least is not None and not value >= least:
        yield "fail", f"{_found(metric, cell, value)} is below {metric.words(least)}"
    elif most is not None and not value <= most:
        yield "fail", f"{_found(metric, cell, value)} is above {metric.words(most)}"
    else:
        yield "pass", _found(metric, cell, value)
        if threshold.confidence and (least is not None or most is not None):
            yield _confident(threshold, cell, threshold.confidence)


def _found(metric: Metric, cell: Group, value: float) -> str:
    ratio = metric.read(cell.scores)
    if not metric.is_share:
        return metric.words(value) + (" in the worst episode" if metric.name in _EXTREMES else "")
    reasons = rate(cell.scores, metric.name, metric.activity).reasons
    return f"{metric.words(value)} ({ratio.count:,}/{ratio.of:,}{f'; {_counted(reasons)}' if reasons else ''})"


def _confident(threshold: Threshold, cell: Group, confidence: float) -> Ruling:
    metric, least, most = threshold.metric, threshold.at_least, threshold.at_most
    interval = metric_interval(cell.scores, metric, confidence)
    if interval is None:
        return (
            "inconclusive",
            f"an interval needs {MIN_SCENARIOS if metric.is_share else MIN_PAIRS} independent scenarios",
        )
    span = f"its interval, {metric.words(interval[0])} to {metric.words(interval[1])},"
    if (least is None or interval[0] >= least) and (most is None or interval[1] <= most):
        return "pass", f"{span} clears the bound"
    return "inconclusive", f"{span} does not clear the bound: record more scenarios"


def _regression(threshold: Threshold, baseline: Group, cell: Group) -> Ruling:
    metric, margin, pairing = threshold.metric, threshold.max_regression or 0, pair(baseline, cell)
    paired = pairing.paired(metric)
    interval = paired.interval(threshold.confidence or CONFIDENCE)
    if lack := _too_little(threshold, baseline):
        return "inconclusive", f"for the baseline, {lack}"
    if interval is None:
        return "inconclusive", f"{len(paired.pairs)} independent pairs, and at least {MIN_PAIRS} are needed"
    low, high = (metric.words(end, "+") for end in interval)
    change = f"{metric.words(paired.difference, '+')} ({low} to {high}) against {baseline.candidate}"
    worst, best = interval if metric.direction == "higher" else (-interval[1], -interval[0])
    if best < -margin:
        return "fail", f"{change} is past the margin"
    if pairing.only_baseline:
        return "inconclusive", f"the candidate lacks {pairing.only_baseline:,} of the baseline's scenarios"
    unpaired = sum(bool(metric.read(theirs).of) for theirs, _ in pairing.units) - len(paired.pairs)
    if unpaired / (unpaired + len(paired.pairs)) > threshold.max_unscorable:
        return "inconclusive", f"the candidate has nothing to score in {unpaired:,} of the baseline's scenarios"
    if worst > -margin:
        return "pass", f"{change} clears the margin"
    return "inconclusive", f"{change} does not clear the margin: record more scenarios"
