"""A fill or a payment may reach a log and its broker's record at different times. That must not flatter the log."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import accumulate, pairwise
from math import inf
from typing import NamedTuple

from tieout.base.escaping import amount
from tieout.checks.broker.overlap import CLEARING, Overlap
from tieout.checks.broker.pairing import DAY, Pair, bounds, seconds
from tieout.checks.growth import EARNINGS, kind_of, paid_in
from tieout.checks.orders.fill_times import last_seen
from tieout.checks.outcome import Outcome, unscorable
from tieout.checks.trading.breaks import slight
from tieout.checks.trading.decision import decision_of, orders_of
from tieout.checks.valuation import at_mark, equity_after, traded
from tieout.evidence.broker_record import Posting
from tieout.evidence.records import ZERO, CashFlow, Transfer
from tieout.evidence.rounds import Round

POLLING = 3600  # seconds; a bot with a round a minute may ask for its fills less often
DILUTION = Decimal("0.05")  # of the account; prices dip by less while most deposits clear


class Matched(NamedTuple):
    place: int  # of the round that books it
    flow: CashFlow  # as much of the log's as this entry of the broker's proves
    time: str  # the broker's


def misplaced(pair: Pair, overlap: Overlap, ahead: float) -> Decimal:
    """The worth of the units that the log books rounds away from their fill, with the broker's clock `ahead`."""
    ours = pair.logged if pair.booked[1:] else pair.logged[-1:]  # a row for a whole order is dated by its last part
    theirs, value = ((each, each.receipt.quantity) for each in pair.booked), ZERO
    booked, unused = next(theirs)
    for fill in ours:
        left = fill.receipt.quantity
        while left > 0 and unused > 0:
            units = min(left, unused)
            when = booked.earliest, inf if booked.posting and booked.posting.maybe_later else booked.latest
            if fill.round and _is_rounds_away(overlap.places[id(fill.round)], when, overlap.rounds, ahead):
                value += traded(fill.round, fill.receipt) * units / fill.receipt.quantity
            left -= units
            booked, unused = (booked, unused - units) if units < unused else next(theirs, (booked, ZERO))
    return value


def _is_rounds_away(place: int, booked: tuple[float, float], rounds: Sequence[Round], ahead: float) -> bool:
    """A log may book the next open, or hear of a fill a round late."""
    if place + 2 < len(rounds) and booked[0] - ahead > bounds(rounds[place + 2].time)[1] + POLLING:
        return True
    return place >= 2 and booked[1] - ahead < bounds(rounds[place - 2].time)[0] - POLLING


def precedes_its_data(pair: Pair, round_: Round, overlap: Overlap) -> bool:
    """The broker filled a decision's market order before the last thing that the decision saw."""
    if not (seen := last_seen(round_)) or not decision_of(round_) or pair.booked[0].latest >= seen.timestamp():
        return False
    fill, place = pair.logged[0].receipt, overlap.places[id(round_)]
    own, earlier = (
        [each for each in orders_of(at) or () if (each.ticker, each.side) == (fill.ticker, fill.side)]
        for at in (round_, overlap.rounds[max(place - 1, 0)])
    )
    named = fill.order is not None and any(each.id == str(fill.order) for each in own)
    # Without an id, it may be the fill of the last round's order.
    return named or (not earlier and any(each.at_market and each.quantity == pair.sizes[0] for each in own))


def units_misplaced(moved: Transfer, place: int, posting: Posting, overlap: Overlap) -> bool:
    """The owner's units count at their mark, so the round that books them decides whose a move in their price is."""
    rounds = overlap.rounds
    due = rounds[min(bisect_left(overlap.times, seconds(posting.time)), len(rounds) - 1)]
    ours, theirs = (at_mark(each, moved.ticker, moved.quantity) for each in (rounds[place], due))
    value = ours or theirs or at_mark(rounds[max(place - 1, 0)], moved.ticker, moved.quantity) or ZERO
    at_stake = abs(ours - theirs if ours and theirs else value)
    return at_stake > slight(rounds[place]) and _is_rounds_away(place, bounds(posting.time), rounds, 0)


def check_shifts(overlap: Overlap, matched: Sequence[Matched]) -> Iterator[Outcome]:
    yield from _earned_outside(overlap, matched)
    rounds, extra = overlap.rounds, _extra_cash(overlap, matched)
    for index, round_ in enumerate(rounds):
        cash = round_.after.cash
        overdrawn = cash is not None and not round_.borrowing and extra[index] - max(cash, ZERO) > slight(round_)
        if overdrawn or (index and _dilutes(extra[index - 1], rounds[index - 1], round_)):
            more, hidden = (extra[index], "an overdraft") if overdrawn else (extra[index - 1], "part of a loss")
            message = f"by the broker's dates the account had {amount(more)} less than the log, which hides {hidden}"
            yield unscorable("unexplained", message).at(round_)


def _earned_outside(overlap: Overlap, matched: Sequence[Matched]) -> Iterator[Outcome]:
    """A first round may reach back as far as the next is off, and a dividend may be booked before it is paid."""
    times, total = overlap.times, ZERO
    step = next((later - earlier for earlier, later in pairwise(times)), None)
    for place, flow, time in matched:
        (earliest, latest), kind, round_ = bounds(time), kind_of(flow), overlap.rounds[place]
        if kind not in EARNINGS or step is None or round_.opening is None:
            continue
        before = latest < times[0] - (DAY if place else step + CLEARING)
        if before or (kind != "dividend" and earliest > times[-1] + CLEARING):
            total += flow.amount
            if flow.amount > 0 and total > slight(round_):
                message = f"the log gains {amount(flow.amount)} that the broker paid on {time}, outside the log's time"
                yield unscorable("unexplained", message).at(round_)


def _extra_cash(overlap: Overlap, matched: Sequence[Matched]) -> list[Decimal]:
    """For each round, what the log has that the broker surely had not yet got, or had already paid out."""
    changes = [ZERO] * (len(overlap.rounds) + 1)
    earliest, latest = zip(*(bounds(each.time) for each in overlap.rounds), strict=True)
    for place, flow, time in matched:
        first, last = bounds(time)
        # The first round that could have had it, or the first that must have, whichever is nearer to the log's.
        due = min(max(place, bisect_left(latest, first)), bisect_right(earliest, last))
        changes[place] += flow.amount
        changes[due] -= flow.amount
    return list(accumulate(changes))


def _dilutes(extra: Decimal, last: Round, round_: Round) -> bool:
    """Whether the round's loss is a much larger share of the account without that money."""
    if extra <= 0 or round_.previous is None:
        return False
    was, now = equity_after(last), equity_after(round_)
    if was is None or now is None or was <= extra:
        return False
    loss = was + paid_in(round_) - now
    return loss / (was - extra) - loss / was > DILUTION
