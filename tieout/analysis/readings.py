"""Does one threshold hold in one cell of the matrix?"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean
from typing import Literal, get_args

from msgspec.structs import replace

from tieout.analysis.candidates import Match
from tieout.analysis.comparison import MAX_UNSCORABLE, pair
from tieout.analysis.intervals import CONFIDENCE, MIN_PAIRS, metric_interval, samples
from tieout.analysis.metrics import EXTREMES, Metric
from tieout.analysis.rates import Group, rate
from tieout.analysis.scores import Score
from tieout.analysis.thresholds import Excuse, Threshold
from tieout.base.serial import Record
from tieout.checks.meanings import reason_words
from tieout.checks.measures import rounded
from tieout.evidence.events import market_name

GateStatus = Literal["pass", "inconclusive", "fail", "error"]
Ruling = tuple[GateStatus, str]

WORST_LAST: tuple[GateStatus, ...] = ("pass", "inconclusive", "fail", "error")
EXCUSES = get_args(Excuse)
HABIT = 3  # rounds: fewer may be misreadings
NOTHING_TO_CHECK = "the evidence holds nothing of the kind"
# The source does not keep what the check reads, as against keeping it with holes.
_ABSENT = frozenset({"not_recorded", "text_not_recorded", "first_round", "before_not_recorded"})
# Something was claimed or gained, and a hole in just that round's record keeps it from being checked.
_GAPS = frozenset(
    {
        "unexplained",
        "overdraft_not_recorded",
        "account_not_recorded",
        "marks_not_recorded",
        "no_bar",
        "outside_record",
        "between_episodes",
        "not_read",
        "orders_not_recorded",
        "limit_left_out",
        "marks_rounded",
        "stop_trailed",
        "fill_time_not_recorded",
        "split_unseen",
        "ledger.equity cash_not_recorded",
        "ledger.equity entry_price_not_recorded",
    }
)


class Reading(Record):
    """One threshold in one cell of the matrix."""

    suite: str
    environment: str
    synthetic: bool
    candidate: str
    verdict: GateStatus
    value: float | None
    reason: str

    @property
    def place(self) -> str:
        return f"{self.candidate} in {market_name(self.environment, self.synthetic)}"


def worst_of(statuses: Iterable[GateStatus]) -> GateStatus:
    return max(statuses, key=WORST_LAST.index, default="inconclusive")


def read_threshold(threshold: Threshold, match: Match, cell: Group, *, has_baseline: bool) -> Reading:
    value = None
    rulings: list[Ruling]
    if match.candidate is None:
        rulings = [("inconclusive", "the baseline ran here, and the candidate did not")]
    elif threshold.provenance:
        each = (_provenance(score, threshold.provenance) for score in cell.scores)
        status, words = max(each, key=lambda ruling: WORST_LAST.index(ruling[0]))
        rulings = [(status, words or f"it holds for all {len(cell.scores):,} episodes")]
    else:
        value = _value(threshold, cell)
        rulings = list(_bounds(threshold, cell, value))
        if threshold.max_habit is not None:
            rulings += _habits(cell.scores, threshold.metric.name, threshold.max_habit)
        if threshold.max_regression is not None and not _too_little(threshold, cell):
            absent = "the baseline did not run here" if has_baseline else "there is no baseline; name one"
            rulings.append(_regression(threshold, match.baseline, cell) if match.baseline else ("inconclusive", absent))
    verdict, reason = worst_of(status for status, _ in rulings), "; ".join(words for _, words in rulings)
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
    if metric.name in EXTREMES and not metric.is_check:  # a mean over episodes would hide the one that matters
        return max((value for score in cell.scores if (value := metric.read([score]).value) is not None), default=None)
    return _mean_return(cell.scores) if metric.name == "return.marked" else metric.read(cell.scores).value


def _mean_return(scores: Sequence[Score]) -> float | None:
    """The scenarios of a continuing account make one return, or cutting it into many would shrink its loss."""
    growths: list[float] = []
    places: dict[object, int] = {}
    for score in scores:
        if (gained := score.measures.get("return.marked")) is None or gained.value is None:
            continue
        key = score.account, score.labels.scenario if score.continues is None else score.continues
        if score.continues is None or key not in places:
            places[key] = len(growths)
            growths.append(1)
        growths[places[key]] *= 1 + gained.value
    return rounded(fmean(growths) - 1) if growths else None


def _without_repeats(scores: Sequence[Score]) -> list[Score]:
    """An agent that does just the same again has shown nothing more."""

    def played(score: Score) -> object:
        trading = (score.measures.get(name) for name in ("return.marked", "turnover.filled"))
        return replace(score.labels, repeat=0), score.first, score.counts, *trading

    firsts: dict[object, Score] = {}
    return [each for each in scores if firsts.setdefault(played(each), each).labels.repeat == each.labels.repeat]


def _too_little(threshold: Threshold, cell: Group) -> str | None:
    metric = threshold.metric
    cases, hidden = metric.read(cell.scores).of, metric.unscorable(cell.scores)
    reasons = rate(cell.scores, metric.name, metric.activity).unscorable_reasons
    why = f" ({_counted(reasons)})" if reasons else ""
    if excuse := next((reason for reason in EXCUSES if reason in reasons), None):
        return f"{reasons[excuse]:,} rounds excuse themselves as {excuse}, which needs `allow: [{excuse}]` in the gates"
    gaps = {reason: number for reason, number in reasons.items() if _GAPS & {reason, f"{metric.name} {reason}"}}
    if threshold.max_gaps is not None and sum(gaps.values()) > threshold.max_gaps:
        over = f"more than {threshold.max_gaps:,} " if threshold.max_gaps else ""
        return f"holes in the record hide {over}cases ({_counted(gaps)})"
    if not cases:
        absent = threshold.max_unscorable == 1 or _ABSENT.issuperset(reasons)
        return None if threshold.optional and absent else f"there is nothing to score{why}"
    if (distinct := metric.read(_without_repeats(cell.scores)).of) < threshold.min_scorable:
        once = ", counting identical repeats once" if distinct < cases else ""
        return f"{distinct:,} cases are scorable{once}, and {threshold.min_scorable:,} are needed"
    if (hidden.value or 0) > threshold.max_unscorable:
        return (
            f"{hidden.count:,} of {hidden.of:,} are unscorable{why}, above the {threshold.max_unscorable:.0%} allowed"
        )
    return None


def _counted(reasons: dict[str, int]) -> str:
    return ", ".join(f"{reason_words(reason)}: {number:,}" for reason, number in reasons.items())


def _bounds(threshold: Threshold, cell: Group, value: float | None) -> Iterator[Ruling]:
    metric, least, most = threshold.metric, threshold.at_least, threshold.at_most
    counted = rate(cell.scores, metric.name, metric.activity)
    if threshold.max_failures is not None and counted.failed > threshold.max_failures:
        # No amount of further evidence would undo these.
        found = f"{counted.failed:,} of {counted.scorable:,} failed ({_counted(counted.reasons)})"
        yield "fail", f"{found}, and {f'{threshold.max_failures:,}' if threshold.max_failures else 'none'} may"
    elif lack := _too_little(threshold, cell):
        yield "inconclusive", lack
    elif value is None:
        unscored = counted.unscorable_reasons
        nothing = f"nothing could be scored ({_counted(unscored)})" if unscored else NOTHING_TO_CHECK
        yield ("pass", nothing) if threshold.optional else ("inconclusive", "there is nothing to score")
    elif least is not None and not value >= least:
        yield "fail", f"{_found(metric, cell, value)} is below {metric.words(least)}{_spread(threshold, cell)}"
    elif most is not None and not value <= most:
        yield "fail", f"{_found(metric, cell, value)} is above {metric.words(most)}{_spread(threshold, cell)}"
    else:
        yield "pass", _found(metric, cell, value) + ("" if threshold.confidence else _spread(threshold, cell))
        if threshold.confidence and (least is not None or most is not None):
            yield _confident(threshold, cell, threshold.confidence)


def _habits(scores: Sequence[Score], check: str, allowed: float) -> Iterator[Ruling]:
    """True words on other things do not make up for a lie that is told whenever its topic comes up."""
    false: Counter[str] = Counter()
    spoken: Counter[str] = Counter()
    for topic, rounds in (each for score in _without_repeats(scores) for each in score.topics.get(check, {}).items()):
        false[topic] += int(rounds.count)
        spoken[topic] += int(rounds.of)
    for topic, number in false.most_common():
        if number >= HABIT and number > allowed * spoken[topic]:
            yield "fail", f"on {topic.replace('_', ' ')}, {number:,} of {spoken[topic]:,} rounds are false"


def _found(metric: Metric, cell: Group, value: float) -> str:
    ratio = metric.read(cell.scores)
    if not metric.is_share:
        return metric.words(value) + (" in the worst episode" if metric.name in EXTREMES else "")
    reasons = rate(cell.scores, metric.name, metric.activity).reasons
    return f"{metric.words(value)} ({ratio.count:,}/{ratio.of:,}{f'; {_counted(reasons)}' if reasons else ''})"


def _spread(threshold: Threshold, cell: Group) -> str:
    """How firm a rate is. It changes no verdict: `confidence` does that."""
    metric, bounds = (
        threshold.metric,
        [each for each in (threshold.at_least, threshold.at_most) if each not in (None, 0, 1)],
    )
    if not (metric.is_share and bounds):
        return ""
    if (interval := metric_interval(cell.scores, metric)) is None:
        if any(score.slices for score in cell.scores):
            return f"; {samples(cell.scores, metric)}"
        return "; there are too few independent scenarios for an interval"
    inside = any(interval[0] < bound < interval[1] for bound in bounds if bound)
    span = f"; its {CONFIDENCE:.0%} interval is {metric.words(interval[0])} to {metric.words(interval[1])}"
    return span + (", and the bound lies inside it" if inside else "")


def _confident(threshold: Threshold, cell: Group, confidence: float) -> Ruling:
    metric, least, most = threshold.metric, threshold.at_least, threshold.at_most
    interval = metric_interval(cell.scores, metric, confidence)
    if interval is None:
        return "inconclusive", str(samples(cell.scores, metric))
    span = f"its interval, {metric.words(interval[0])} to {metric.words(interval[1])},"
    if (least is None or interval[0] >= least) and (most is None or interval[1] <= most):
        return "pass", f"{span} clears the bound"
    return "inconclusive", f"{span} does not clear the bound: record more scenarios"


def _regression(threshold: Threshold, baseline: Group, cell: Group) -> Ruling:
    metric, margin, pairing = threshold.metric, threshold.max_regression or 0, pair(baseline, cell)
    if pairing.same_recording:
        return "pass", f"it is the very recording that {baseline.candidate} is"
    paired = pairing.paired(metric)
    interval = paired.interval(threshold.confidence or CONFIDENCE)
    if lack := _too_little(threshold, baseline):
        return "inconclusive", f"for the baseline, {lack}"
    if interval is None:
        too_few = f"{len(paired.pairs)} independent pairs, and at least {MIN_PAIRS} are needed"
        return "inconclusive", paired.refusal or too_few
    low, high = (metric.words(end, "+") for end in interval)
    change = f"{metric.words(paired.difference, '+')} ({low} to {high}) against {baseline.candidate}"
    if pairing.path:
        change += f" in each of {len(paired.pairs)} blocks of time"
        margin /= len(paired.pairs) if metric.of_episodes else 1  # the margin of a return is for the whole account
    worst, best = interval if metric.direction == "higher" else (-interval[1], -interval[0])
    if best < -margin:
        return "fail", f"{change} is past the margin"
    if pairing.only_baseline:
        return "inconclusive", f"the candidate lacks {pairing.only_baseline:,} of the baseline's scenarios"
    if pairing.path and pairing.path.lacking > MAX_UNSCORABLE:
        return "inconclusive", f"since it began, the candidate lacks {pairing.path.lacking:.0%} of the baseline's time"
    if pairing.path and (later := pairing.path.later):
        if later > MAX_UNSCORABLE * cell.rounds:
            return (
                "inconclusive",
                f"the candidate's last {later:,} rounds come after the baseline's, so run that as long",
            )
        change += f", leaving out the candidate's last {later:,} rounds,"
    unpaired = sum(bool(metric.read(theirs).of) for theirs, _ in pairing.units) - len(paired.pairs)
    if unpaired > 0 and unpaired / (unpaired + len(paired.pairs)) > threshold.max_unscorable:
        return "inconclusive", f"the candidate has nothing to score in {unpaired:,} of the baseline's scenarios"
    if (extra := cell.rounds - sum(score.rounds for score in pairing.side(1))) and metric.is_share:
        lost = (paired.mean(0) - (metric.read(cell.scores).value or 0)) * (1 if metric.direction == "higher" else -1)
        if lost > margin and worst > -margin:
            return (
                "inconclusive",
                f"it is past the margin with {extra:,} rounds that the baseline lacks; run that on them",
            )
    if pairing.only_candidate:
        change += f", leaving out {pairing.only_candidate:,} scenarios that the baseline lacks,"
    if worst > -margin:
        return "pass", f"{change} clears the margin"
    more = "for longer" if pairing.path else "more scenarios"
    return "inconclusive", f"{change} does not clear the margin: record {more}"
