"""Holds a log's funding to the broker's. A log may book it in sums, so their running totals are compared."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import accumulate, pairwise

from tieout.base.escaping import amount
from tieout.checks.broker.overlap import Overlap
from tieout.checks.broker.pairing import DAY, LAG, market, seconds
from tieout.checks.outcome import PASSED, Outcome, failed, unscorable
from tieout.checks.trading.breaks import slight
from tieout.checks.trading.movements import Span
from tieout.checks.valuation import holdings
from tieout.evidence.records import ZERO
from tieout.evidence.rounds import Round
from tieout.tabular.dates import has_clock

LATE = DAY  # the longest that a log which books funding may be behind with it


class Funding:
    def __init__(self, overlap: Overlap, ahead: float, doubt: float) -> None:
        """The broker's clock is `ahead` of the log's, give or take `doubt`."""
        paid = [(seconds(at.time) - ahead, flow.amount) for at, flow in overlap.flows if flow.kind == "funding"]
        self._overlap, self._paid, self._times = overlap, paid, [time for time, _ in paid]
        self._totals = list(accumulate((payment for _, payment in paid), initial=ZERO))
        self._last_booked = max((seconds(each.time) for each in overlap.rounds if _books_any(each)), default=0)
        self._slack = LAG + doubt + DAY * (not has_clock(overlap.rounds[0].time))

    def outcomes(self) -> Iterator[Outcome]:
        if not self._paid:
            return
        first, last = self._times[0] - self._slack, self._times[-1] + self._slack
        runs = [[each for each in run if first <= seconds(each.time) <= last] for run in self._overlap.runs]
        runs = [run for run in runs if run[1:]]
        yield from self._beyond(runs)
        yield from self._never_held()
        yield from filter(None, map(self._owed, self._overlap.runs))
        if runs and any(map(_books_any, self._overlap.rounds)):
            yield from map(self._compared, runs)
        else:
            message = "the broker's funding is not compared: the log has none for its time"
            yield unscorable("funding_not_recorded", message).at(self._overlap.rounds[0])

    def _total(self, start: float, end: float) -> Span:
        """What the broker's running total was at some time between these."""
        first, last = bisect_left(self._times, start - self._slack), bisect_right(self._times, end + self._slack)
        return Span(min(totals := self._totals[first : last + 1]), max(totals))

    def _compared(self, run: Sequence[Round]) -> Outcome:
        start, logged, final = seconds(run[0].time), ZERO, run[-1]
        opening = self._total(start - LATE, start)
        booked_later = self._last_booked > seconds(final.time)
        for last, round_ in pairwise(run):
            if not (_books_any(round_) or (round_ is final and not booked_later)):
                continue
            logged, now = logged + _funding(round_), seconds(round_.time)
            closing = self._total(min(seconds(last.time), now - LATE), now)
            booked = Span(closing.low - opening.high, closing.high - opening.low).nearest(logged)
            if abs(logged - booked) > self._overlap.rubric.money(round_):
                return _differs(run[0].time, logged, booked).at(round_)
        return PASSED.at(final)

    def _never_held(self) -> Iterator[Outcome]:
        """Funding is paid only on a position, so the log must have one at some time."""
        overlap = self._overlap
        states = [state for each in overlap.rounds for state in (each.before, each.after) if state]
        if any(each.after.positions is None for each in overlap.rounds):
            return
        known = {market(ticker) for ticker in {t for state in states for t in holdings(state)}}
        known.update(market(fill.ticker) for each in overlap.rounds for fill in each.fills)
        for posting, _ in overlap.flows:
            ticker = posting.ticker and market(posting.ticker)
            if ticker and ticker not in known and overlap.round_at(posting):
                known.add(ticker)
                message = f"the broker has funding on {posting.ticker}, which the log never holds"
                yield overlap.unbooked(failed("not_logged", message, subject=posting.ticker), posting)

    def _owed(self, run: Sequence[Round]) -> Outcome | None:
        """However late the log is with it, it may not end owing much."""
        start, end = (seconds(run[each].time) for each in (0, -1))
        booked = self._total(end, end).high - self._total(start, start).low
        if 0 < slight(run[-1]) < (owed := sum(map(_funding, run[1:]), ZERO) - booked):
            return unscorable("unexplained", f"the log ends without {amount(owed)} of the broker's funding").at(run[-1])
        return None

    def _beyond(self, runs: Sequence[Sequence[Round]]) -> Iterator[Outcome]:
        """What the log gains in the rounds that the totals leave out needs payments that they leave out too."""
        rounds, slack = self._overlap.rounds, self._slack
        summed = {id(each) for run in runs for each in run[1:]}
        others = [each for each in rounds if id(each) not in summed and _books_any(each)]
        spans = [(run[0], next(filter(_books_any, reversed(run)), run[0])) for run in runs]
        spent = [(seconds(first.time) + slack, seconds(last.time) - slack) for first, last in spans]
        first, last = self._overlap.times[0] - DAY - slack, self._overlap.times[-1] + slack
        left = (each for time, each in self._paid if first <= time <= last and not any(a < time < b for a, b in spent))
        unproved = sum(map(_funding, others), ZERO) - sum(max(each, ZERO) for each in left)
        if others and unproved > self._overlap.rubric.money(most := max(others, key=_funding)):
            yield unscorable("outside_record", "the broker's record does not cover this funding").at(most)


def _differs(since: str, logged: Decimal, booked: Decimal) -> Outcome:
    message = f"funding since {since} is {amount(logged)} in the log, and about {amount(booked)} at the broker"
    return failed("funding", message, subject="funding", expected=booked, actual=logged, money=logged - booked)


def _books_any(round_: Round) -> bool:
    return any(flow.kind == "funding" for flow in round_.cash_flows)


def _funding(round_: Round) -> Decimal:
    return sum((flow.amount for flow in round_.cash_flows if flow.kind == "funding"), ZERO)
