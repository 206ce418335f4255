"""Where a log and its broker's record overlap in time, and how much of what one has the other has too."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from decimal import Decimal
from itertools import pairwise
from typing import TypeVar

from tieout.base.times import day, has_zone
from tieout.checks.broker.pairing import DAY, LAG, seconds
from tieout.checks.outcome import Outcome, unscorable
from tieout.checks.rubric import Rubric
from tieout.checks.trading.breaks import differences
from tieout.checks.valuation import holdings
from tieout.evidence.broker_record import BrokerRecord, Posting
from tieout.evidence.records import ZERO, CashFlow, Settlement, Transfer
from tieout.evidence.rounds import Round
from tieout.tabular.dates import has_clock

PAYING = 45 * DAY  # a log may book a dividend on its ex-date
CLEARING = 5 * DAY  # for anything else to reach both books

Window = tuple[float, float, float]  # the earliest that the broker may have something, the log's time, and the latest
Units = Transfer | Settlement
Moved = TypeVar("Moved", CashFlow, Units)


class Overlap:
    def __init__(self, rounds: Sequence[Round], record: BrokerRecord, rubric: Rubric) -> None:
        self.rounds, self.record, self.rubric = rounds, record, rubric
        self.times = [seconds(each.time) for each in rounds]
        self.places = {id(each): index for index, each in enumerate(rounds)}
        self.fresh = {i for i in range(1, len(rounds)) if _starts_afresh(rounds[i], rounds[i - 1], rubric)}
        self.record_span = (seconds(record.postings[0].time), seconds(record.postings[-1].time))
        self.flows = [(each, each.movement) for each in record.postings if isinstance(each.movement, CashFlow)]
        # An export of fills alone, or of funding, says nothing of what else moved.
        self.has_payments = any(flow.kind != "funding" for _, flow in self.flows)
        self._starts = [0, *sorted(self.fresh), len(rounds)]

    @property
    def runs(self) -> list[Sequence[Round]]:
        """The rounds from each fresh start to the next."""
        return [self.rounds[start:end] for start, end in pairwise(self._starts)]

    def window(self, index: int, *, earned: bool) -> Window:
        """For what the round at that place books."""
        delay, time = PAYING if earned else CLEARING, self.times[index]
        return (self.times[index - 1] - delay if index else time - PAYING), time, time + delay

    def covers(self, start: float, end: float) -> bool:
        return self.has_payments and self.record_span[0] <= start and end <= self.record_span[1]

    def round_at(self, posting: Posting) -> Round | None:
        """The first that could have booked it. None unless it surely came after the account's start."""
        time = seconds(posting.time)
        if (index := bisect_left(self.times, time)) == len(self.times):
            return None
        first = self.rounds[self._starts[bisect_right(self._starts, index) - 1]].time
        if not (has_clock(posting.time) and has_clock(first)):
            return self.rounds[index] if day(posting.time) > day(first) else None
        doubt = LAG if has_zone(posting.time) and has_zone(first) else DAY
        return self.rounds[index] if time > seconds(first) + doubt else None

    def may_follow(self, posting: Posting) -> bool:
        """It has only a date, which is that of the log's last round."""
        return not has_clock(posting.time) and day(posting.time) >= day(self.rounds[-1].time)

    def is_settled(self, posting: Posting) -> bool:
        """The log has had time to book it before ending or starting afresh, and did not have it from the start."""
        time = seconds(posting.time)
        run = bisect_right(self._starts, bisect_left(self.times, time))
        return self.times[self._starts[run - 1]] + DAY < time < self.times[self._starts[run] - 1] - CLEARING

    def unbooked(self, failure: Outcome, posting: Posting) -> Outcome:
        """What the log may yet book leaves a hole instead."""
        doubt = unscorable("unexplained", f"{failure.message}, too near the log's start or end to tell why")
        return (failure if self.is_settled(posting) else doubt).at(self.round_at(posting), posting.source)


def _starts_afresh(round_: Round, last: Round, rubric: Rubric) -> bool:
    """A new episode answers for the time before it only if it begins as the last one ended."""
    if round_.previous is not None:
        return False
    before, after = round_.before, last.after
    if before is None or before.cash is None or after.cash is None:
        return True
    moved = differences(holdings(before), holdings(after), rubric.units(round_))
    return bool(moved) or abs(before.cash - after.cash) > rubric.money(round_)


def answered(
    ours: Sequence[tuple[Window, Moved]], theirs: Sequence[tuple[float, Moved]], alike: Callable[[Moved, Moved], bool]
) -> tuple[list[dict[int, Decimal]], list[Decimal]]:
    """For each of ours, how much each of theirs proves; and for each of theirs, how much of it is used up so.

    Nothing answers twice: equal sums go first, and then the nearest.
    """
    times, pairs = [time for time, _ in theirs], []
    for one, ((start, time, end), moved) in enumerate(ours):
        for other in range(bisect_left(times, start), bisect_right(times, end)):
            if alike(moved, booked := theirs[other][1]):
                pairs.append((_size(moved) != _size(booked), abs(times[other] - time), one, other))
    proofs: list[dict[int, Decimal]] = [{} for _ in ours]
    unproved, entered = [_size(moved) for _, moved in ours], [ZERO] * len(theirs)
    for *_, one, other in sorted(pairs):
        if shared := min(unproved[one], _size(theirs[other][1]) - entered[other]):
            proofs[one][other] = shared
            unproved[one] -= shared
            entered[other] += shared
    return proofs, entered


def _size(moved: CashFlow | Units) -> Decimal:
    return abs(moved.amount if isinstance(moved, CashFlow) else moved.quantity)
