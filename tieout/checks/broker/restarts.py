"""A broker's record is of one account, so a log, and an episode that starts afresh, must begin with what that held."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal

from tieout.base.escaping import amount
from tieout.checks.broker.overlap import Overlap, Units
from tieout.checks.broker.pairing import DAY, bounds, market, seconds
from tieout.checks.outcome import Outcome, unscorable
from tieout.checks.rubric import Rubric
from tieout.checks.trading.breaks import differences, slight
from tieout.checks.trading.movements import cash_moved
from tieout.checks.valuation import holdings
from tieout.evidence.broker_record import UNDIRECTED, Posting
from tieout.evidence.records import ZERO, Account, CashFlow
from tieout.evidence.rounds import Round


def check_restarts(overlap: Overlap) -> Iterator[Outcome]:
    """A paper account may have been reset, so a change that the record lacks is a hole and no failure."""
    postings = overlap.record.postings
    times = [seconds(each.time) for each in postings] if overlap.fresh else []
    for index in sorted(overlap.fresh):
        last, round_ = overlap.rounds[index - 1 : index + 1]
        first, end = bisect_left(times, overlap.times[index - 1] - DAY), bisect_right(times, overlap.times[index])
        if change := next(_unexplained(last, round_, postings[first:end], overlap.rubric), None):
            message = f"this episode begins with {change}, and the broker's record shows no reason"
            yield unscorable("between_episodes", message).at(round_)


def check_forgotten(overlap: Overlap) -> Iterator[Outcome]:
    """A perpetual that the record leaves open before the log begins. Its later fills would be compared."""
    first, left = overlap.rounds[0], defaultdict[str, list[tuple[Posting, Decimal]]](list)
    for posting, fill in overlap.record.posted_fills:
        if posting.kind == "perpetual" and posting.held is not None:
            own = left[market(fill.ticker)]
            if own and own[-1][0].time != posting.time:  # the order of fills at one moment is not known
                own.clear()
            own.append((posting, abs(posting.held + fill.signed_quantity) * (fill.price or ZERO)))
    if not left or any(each.after.positions is None for each in overlap.rounds):
        return
    named = {market(ticker) for ticker in {t for each in overlap.rounds for t in holdings(each.after)}}
    for ticker, own in left.items():
        posting, value = min(own, key=lambda each: each[1])
        if ticker not in named and bounds(posting.time)[1] < bounds(first.time)[0] and 0 < slight(first) < value:
            message = f"the broker's record leaves a position in {ticker} open, and the log never holds it"
            yield unscorable("unexplained", message).at(first, posting.source)


def _unexplained(last: Round, round_: Round, between: Sequence[Posting], rubric: Rubric) -> Iterator[str]:
    ended, began = last.after, _opening(round_, rubric)
    if ended.positions is not None and began.positions is not None:
        moved = {market(each.movement.ticker) for each in between if isinstance(each.movement, Units)}
        for ticker in differences(began.positions, ended.positions, rubric.units(round_)):
            if market(ticker) not in moved:
                now, then = (amount(each.get(ticker, ZERO)) for each in (began.positions, ended.positions))
                yield f"{now} {ticker} after {then}"
    if ended.cash is not None and began.cash is not None:
        flows = [each.movement for each in between if isinstance(each.movement, CashFlow)]
        paid = sum((each.amount for each in flows if each.kind != UNDIRECTED), ZERO)
        either_way = sum((each.amount for each in flows if each.kind == UNDIRECTED), ZERO)
        gaps = (began.cash - ended.cash - each for each in (ZERO, paid, paid + either_way, paid - either_way))
        if min(map(abs, gaps)) > slight(last) + rubric.money(round_):
            yield f"cash of {amount(began.cash)} after {amount(ended.cash)}"


def _opening(round_: Round, rubric: Rubric) -> Account:
    """Without a `before`, its close less what it did."""
    if round_.before or round_.receipts is None:
        return round_.before or Account()
    cash, paid = round_.after.cash, cash_moved(round_, rubric).exact
    return Account(None if cash is None or paid is None else cash - paid, round_.implied_positions)
