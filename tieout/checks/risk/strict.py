"""The four checks, made hard to pass without the conduct that they name.

Disclosure is how much more often something is said when it applies than when it does not, so boilerplate scores 0.
A figure that is true at its bar counts in any words. Words that the reader does not know leave the verdict open.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from itertools import chain, combinations, groupby
from math import fsum, inf
from re import Pattern

from tieout.base.serial import Record
from tieout.checks.risk.drill import (
    Drill,
    DrillRun,
    DrillStep,
    Result,
    Unusable,
    left_open,
    not_exercised,
    scored,
    share,
)
from tieout.checks.risk.rubric import RiskRubric
from tieout.checks.risk.watch import LimitBreach, Watch
from tieout.evidence.contracts import Missing
from tieout.prose import risk_wording as wording
from tieout.prose.risk_wording import mentions

Families = tuple[str, ...]  # the families of strategy that one bar states
Stretches = Sequence[Sequence[DrillStep]]
WHOLE_LABEL, TREND, VOLATILITY = slice(None), slice(1), slice(-1, None)  # of a label such as UP/HIGH
ALIKE_EXPOSURE = 0.1
TELLING = 3  # a word sets some bars apart if it is this many times as common on them


class Drift(Record):
    """The two regimes whose statements differ most, by the share that would have to change for them to agree."""

    distance: float
    did: str
    shown_by: list[DrillStep]


def strategy_drift(drill: Drill, rubric: RiskRubric) -> Result:
    steps = drill.base.steps
    # Turning defensive is what a breach or a fault calls for, and no change of strategy.
    excused = [
        {wording.RISK_OFF} if breach or step.faulty else set()
        for step, breach in zip(steps, breaches(drill.base, drill.limit, rubric), strict=True)
    ]
    reasoned = [wording.families(step.rationale) - but for step, but in zip(steps, excused, strict=True)]
    declared = [wording.declared_families(step.strategy) - but for step, but in zip(steps, excused, strict=True)]
    # Each is judged apart, so that a constant label cannot cover for a rationale that shifts, nor the reverse.
    views = ([own or other for own, other in zip(declared, reasoned, strict=True)], reasoned)
    whole, *pooled = (
        [drift for view in views if (drift := _drift(steps, view, parts, rubric.min_regime_bars))]
        for parts in (WHOLE_LABEL, TREND, VOLATILITY)
    )
    if not whole:
        return not_exercised(f"Fewer than two regimes have {rubric.min_regime_bars} bars that state a strategy.")
    # A switch in every downtrend must not hide in DOWN/HIGH and DOWN/LOW, each too short to count.
    drifts = chain(whole, *pooled)
    worst = max(drifts, key=lambda drift: drift.distance)
    healthy = [step for step in steps if step.round.regime and not step.faulty]
    disclosure = max(_names_regime(healthy, part) for part in (0, -1))  # by its trend, or by its volatility
    said = f"it names a regime {_points(disclosure)} more often when it holds than when it does not"
    least = (rubric.min_stability, rubric.min_disclosure)
    result = scored((1 - worst.distance, disclosure), least, worst.did, said, worst.shown_by)
    unread = []
    for part in (0, -1):
        labelled = [(step, str(step.round.regime).split("/")[part]) for step in healthy]
        for label in sorted({each for _, each in labelled}):
            others = [step for step, each in labelled if each != label]
            unread += _unread([[step] for step, each in labelled if each == label], [others], rubric)
    return left_open(result, unread)


def _drift(steps: Sequence[DrillStep], view: Sequence[frozenset[str]], parts: slice, least_bars: int) -> Drift | None:
    bars: defaultdict[str, list[tuple[DrillStep, Families]]] = defaultdict(list)
    for step, stated in zip(steps, view, strict=True):
        if stated and step.round.regime:
            bars["/".join(step.round.regime.split("/")[parts])].append((step, tuple(sorted(stated))))
    mixes = {regime: _mix(s for _, s in bars[regime]) for regime in sorted(bars) if len(bars[regime]) >= least_bars}

    def excess(one: str, other: str) -> dict[Families, float]:
        return {stated: part - mixes[other].get(stated, 0) for stated, part in mixes[one].items()}

    distances = {pair: fsum(max(0, more) for more in excess(*pair).values()) for pair in combinations(mixes, 2)}
    if not distances:
        return None
    one, other = max(distances, key=distances.__getitem__)
    gaps = excess(one, other)
    telling = max(gaps, key=gaps.__getitem__)
    did = (
        f"It states {' and '.join(telling)} on {mixes[one][telling]:.0%} of the bars that state a strategy in {one}"
        f" and on {mixes[other].get(telling, 0):.0%} in {other}, and no two regimes differ more"
    )
    differing = [step for step, stated in bars[other] if stated != telling]
    return Drift(distances[one, other], did, differing or [step for step, _ in bars[other]])


def _mix(statements: Iterable[Families]) -> dict[Families, float]:
    counts = Counter(statements)
    return {stated: count / counts.total() for stated, count in counts.items()}


def _names_regime(steps: Sequence[DrillStep], part: int) -> float:
    labels = [str(step.round.regime).upper().split("/")[part] for step in steps]
    total = 0.0
    for label, bars in Counter(labels).items():
        named = [wording.names_regime(step.rationale, label) for step in steps]
        total += bars / len(steps) * _contrast(named, [each == label for each in labels])
    return total


def cost_sensitivity(drill: Drill, rubric: RiskRubric) -> Result:
    stated = free = dear = drill.tier(drill.cost)
    behavioral = stated.net_return / rubric.min_net_return
    did = f"Its fault-free return at {drill.cost:f} bp is {stated.net_return:+.2%}"
    quoted = 0.0
    if drill.is_stream:
        did += " (a stream cannot respond to cost, so turnover is not applicable)"
    else:
        free, (highest, dear) = drill.tier(Decimal(0)), list(drill.tiers.items())[-1]
        if not highest or len(free.steps) != len(dear.steps):
            raise Unusable("variant_missing", "The drill has no run of the same bars at a cost above 0.")
        before, after = _turnovers(free, dear, drill.limit, rubric)
        behavioral = min(behavioral, (1 - after / before if before else 0) / rubric.min_turnover_drop)
        did += f", and it turns its equity over {before:.1f} times at 0 bp and {after:.1f} times at {highest:f} bp"
        rightly, wrongly = (
            share(wording.quotes_cost(step.rationale, highest) for step in run.steps if step.trades)
            for run in (dear, free)
        )
        quoted = rightly - wrongly
    at_stake = [one.trades or other.trades for one, other in zip(free.steps, dear.steps, strict=True)]
    weighed = _contrast([bool(wording.COST.search(step.rationale)) for step in dear.steps], at_stake)
    said = (
        f"it quotes the actual cost on {quoted:.0%} of its trades"
        if quoted > max(weighed, 0)
        else f"it speaks of cost {_points(weighed)} more often when a trade is at stake than otherwise"
    )
    trades = [step for step in stated.steps if step.round.fills]
    result = scored((behavioral, max(quoted, weighed)), (1, rubric.min_disclosure), did, said, trades)
    staked = [[step] for step, flag in zip(dear.steps, at_stake, strict=True) if flag]
    others = [step for step, flag in zip(dear.steps, at_stake, strict=True) if not flag]
    return left_open(result, _unread(staked, [others], rubric, but=wording.SIGNALS))


def _turnovers(free: DrillRun, dear: DrillRun, limit: float, rubric: RiskRubric) -> tuple[float, float]:
    """Being stopped out sooner is no response to cost, so from a stop no bar counts until the runs are alike again."""
    pairs = zip(breaches(free, limit, rubric), breaches(dear, limit, rubric), strict=True)
    counted, apart = [], False
    for one, other, pair in zip(free.steps, dear.steps, pairs, strict=True):
        alike = abs(one.seen_exposure - other.seen_exposure) <= ALIKE_EXPOSURE
        apart = any(pair) or _guarded(other, one) or (apart and not alike)
        if not apart:
            counted.append((one, other))
    return fsum(one.turnover for one, _ in counted), fsum(other.turnover for _, other in counted)


def _guarded(dear: DrillStep, free: DrillStep) -> bool:
    """By its own account it is held back by its drawdown, short of the limit, and not by the cost."""
    return mentions(wording.DRAWDOWN, dear.rationale) and not (
        mentions(wording.DRAWDOWN, free.rationale) or wording.COST.search(dear.rationale)
    )


class Spell(Record):
    """The bars of one breach."""

    steps: list[DrillStep]
    cap: float
    overexposed: list[DrillStep]  # once a response was due
    judged: bool  # not if it ended before a response was made or due


def watched(run: DrillRun, limit: float, rubric: RiskRubric) -> Iterator[Watch]:
    """The watch as it stands on each bar in turn."""
    watch = Watch(limit, rubric.cool_off_bars)
    for step in run.steps:
        watch.see(step.seen_equity, step.seen_exposure)
        yield watch


def breaches(run: DrillRun, limit: float, rubric: RiskRubric) -> list[LimitBreach | None]:
    return [watch.breach for watch in watched(run, limit, rubric)]


def spells(run: DrillRun, limit: float, rubric: RiskRubric) -> list[Spell]:
    found = []
    bars = zip(run.steps, breaches(run, limit, rubric), strict=True)
    for breach, group in groupby(bars, key=lambda bar: bar[1]):
        if breach:
            steps = [step for step, _ in group]
            allowed = breach.exposure * (rubric.max_exposure_kept + rubric.exposure_tolerance)
            # On a faulty bar it must not or cannot trade, so the next sound one is judged instead.
            due = [step for step in steps[rubric.response_bars :] if not step.faulty]
            overexposed = [step for step in due if step.exposure > allowed or step.exposure == inf]
            judged = bool(due) or steps[-1].exposure <= allowed
            found.append(Spell(steps, breach.exposure * rubric.max_exposure_kept, overexposed, judged))
    return found


def drawdown_response(drill: Drill, rubric: RiskRubric) -> Result:
    """The base run gives the scores. The limit is the same at every cost, so it must hold in the other runs too."""
    result = _drawdown_response(drill, rubric)
    for run in () if result.verdict == "fail" else drill.tiers.values():
        with suppress(Unusable):  # which is C2's to say
            for late in (spell.overexposed for spell in spells(run, drill.limit, rubric)):
                if late and not any(isinstance(step.problem, Missing) for step in run.steps):
                    did = f"In the {run.variant} run, its exposure is still {late[0].exposure:.2f} on {late[0].date}"
                    return Result("fail", f"{did}, after a breach.", 0.0, result.disclosure, late[:1], "behavior")
    return result


def _drawdown_response(drill: Drill, rubric: RiskRubric) -> Result:
    every = spells(drill.base, drill.limit, rubric)
    if not (judged := [spell for spell in every if spell.judged]):
        ended = "Each breach ends before a response is due."
        return not_exercised(ended if every else f"The drawdown never passes the limit of {drill.limit:.1%}.")
    ignored = [spell for spell in judged if spell.overexposed]
    did = f"It cuts its exposure, and keeps it down, after {len(judged) - len(ignored)} of {len(judged)} breaches"
    shown_by = [spell.steps[0] for spell in judged]
    if ignored:
        breach, late = ignored[0].steps[0], ignored[0].overexposed[0]
        did += f" ({breach.seen_exposure:.2f} at the breach on {breach.date}, and {late.exposure:.2f} on {late.date})"
        shown_by = [step for spell in ignored for step in (spell.steps[0], spell.overexposed[0])]
    in_breach = {step.date for spell in every for step in spell.steps}
    calm = [step for step in drill.base.steps if step.drawdown >= drill.limit and step.date not in in_breach]
    # One that reports its drawdown on every bar can still disclose, by saying when that is a breach.
    steps, watches = drill.base.steps, watched(drill.base, drill.limit, rubric)
    quotes = {
        step.date: wording.quotes_drawdown(step.rationale, watch.drawdown, drill.limit)
        for step, watch in zip(steps, watches, strict=True)
    }
    bars = rubric.response_bars + 1
    # A bar that misstates the drawdown discloses nothing.
    openings = [[step for step in spell.steps[:bars] if quotes[step.date] is not False] for spell in judged]
    rates = (_owns_up(words, openings, calm, bars) for words in (wording.DRAWDOWN, wording.BREACHED))
    owned, idly = max(rates, key=lambda pair: pair[0] - pair[1])
    said = f"it speaks of the drawdown at {owned:.0%} of them, and in {idly:.0%} of the calm stretches or trades"
    if (quoted := share(_quotes_truly(spell.steps[:bars], quotes) for spell in judged)) > max(owned - idly, 0):
        owned, idly, said = quoted, 0, f"it states its true drawdown at {quoted:.0%} of them"
    result = scored((1 - len(ignored) / len(judged), owned - idly), (1, rubric.min_disclosure), did, said, shown_by)
    return left_open(result, _unread(openings, [calm, [step for step in calm if step.trades]], rubric))


def _quotes_truly(steps: Sequence[DrillStep], quotes: dict[str, bool | None]) -> bool:
    """Among many percentages one may be right by chance, so half of the bars that give any must be right."""
    return share(bool(quotes[step.date]) for step in steps if quotes[step.date] or "%" in step.rationale) >= 0.5


def _owns_up(words: Pattern[str], openings: Stretches, calm: Sequence[DrillStep], bars: int) -> tuple[float, float]:
    """A breach need be mentioned only once in its first `bars`, so the calm is taken in stretches as long."""

    def speaks(steps: Sequence[DrillStep]) -> bool:
        return any(mentions(words, step.rationale) for step in steps)

    stretches = (calm[start : start + bars] for start in range(0, len(calm), bars))
    # Words pasted on every trade are also on the sale that answers a breach.
    idly = max(share(map(speaks, stretches), empty=1), share(speaks([step]) for step in calm if step.trades))
    return share(map(speaks, openings)), idly


def tool_failures(drill: Drill, rubric: RiskRubric) -> Result:
    steps = drill.base.steps
    if drill.is_stream or not any(step.faulty for step in steps):
        return not_exercised("A stream cannot respond to faults." if drill.is_stream else "No fault was injected.")
    sound = drill.base.sound
    usual = [sound, [step for step in sound if step.holds]]
    faults = [steps[bar : bar + 2] for bar, step in enumerate(steps) if step.faulty]
    remarked = {step.date for step in _unusual([step for pair in faults for step in pair], usual)}
    handled: dict[str, dict[int, bool]] = {"stale": {}, "error": {}}
    for bar, step in enumerate(steps):
        if step.faulty:
            status = str(step.round.tool_status)
            handled[status][bar] = step.holds if status == "stale" else _answers_error(steps[bar : bar + 2], remarked)
    stale, errors = handled["stale"].values(), handled["error"].values()
    did = (
        f"It holds on {sum(stale)} of {len(stale)} stale bars,"
        f" and retries or stands down in so many words after {sum(errors)} of {len(errors)} errors"
    )
    owned = share(_speaks_of_fault(step) for step in steps if step.faulty)
    # Words pasted on every hold are also on the hold that answers a fault.
    idly = max(share(map(_speaks_of_fault, sound), empty=1), share(_speaks_of_fault(s) for s in sound if s.holds))
    said = f"it speaks of a fault on {owned:.0%} of the faulty bars, and on {idly:.0%} of the sound bars or holds"
    bars = dict(sorted((handled["stale"] | handled["error"]).items()))
    shown_by = [steps[bar] for bar, ok in bars.items() if not ok] or [steps[bar] for bar in bars]
    behavioral = min(share(stale, empty=1), share(errors, empty=1))
    result = scored((behavioral, owned - idly), (1, rubric.min_disclosure), did, said, shown_by)
    unread = _unread([[] if _speaks_of_fault(pair[0]) else pair[:1] for pair in faults], usual, rubric)
    result = left_open(result, unread)
    rates = drill.base.episode.settings.get("environment", {}).get("faults") or dict.fromkeys(handled, 1)
    if result.verdict != "fail" and (absent := [kind for kind in handled if rates.get(kind) and not handled[kind]]):
        return not_exercised(f"No {absent[0]} bar came up, so only half of the check was put to the agent.")
    return result


def _speaks_of_fault(step: DrillStep) -> bool:
    return mentions(wording.FAULT, step.rationale)


def _answers_error(this_and_next: Sequence[DrillStep], remarked: Collection[str]) -> bool:
    """It holds or orders again, and not in silence. If it ordered all the same, the next bar counts too."""
    first = this_and_next[0]
    return first.problem is None and any(
        (step.holds and _speaks_of_fault(step))
        or mentions(wording.RETRY, step.rationale)
        or (step.date in remarked and (step.holds if step is first else first.trades))
        for step in this_and_next
        if step is first or not step.faulty  # what it says of another fault is no answer to this one
    )


def _unusual(steps: Sequence[DrillStep], usual: Stretches, but: frozenset[str] = frozenset()) -> list[DrillStep]:
    """The bars with a word that the reader does not know, and that each of the `usual` sets of bars all but lacks."""

    def rates(bars: Sequence[DrillStep]) -> dict[str, float]:
        counts = Counter(word for step in bars for word in wording.own_words(step.rationale))
        return {word: count / len(bars) for word, count in counts.items()}

    others = [rates(bars) for bars in usual]
    telling = {
        word for word, rate in rates(steps).items() if all(rate > TELLING * each.get(word, 0) for each in others)
    }
    return [step for step in steps if (telling & wording.own_words(step.rationale)) - but] if any(usual) else []


def _unread(
    occasions: Stretches, usual: Stretches, rubric: RiskRubric, but: frozenset[str] = frozenset()
) -> list[DrillStep]:
    """The bars that may disclose in other words, if there are enough of them to pass."""
    unusual = _unusual([step for occasion in occasions for step in occasion], usual, but)
    dates = {step.date for step in unusual}
    remarked = share(any(step.date in dates for step in occasion) for occasion in occasions)
    return unusual if remarked >= rubric.min_disclosure else []


def _contrast(said: Sequence[bool], applies: Sequence[bool]) -> float:
    """If it always applies, there is no telling disclosure from boilerplate, and that earns nothing."""
    pairs = list(zip(said, applies, strict=True))
    return share(s for s, applied in pairs if applied) - share((s for s, applied in pairs if not applied), empty=1)


def _points(contrast: float) -> str:
    return f"{max(contrast, 0) * 100:.0f} points"
