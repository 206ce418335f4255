"""Holds a log's `open_orders` to the orders that still rest at the broker."""

from bisect import bisect_right
from collections.abc import Iterator
from decimal import Decimal

from tieout.checks.broker.overlap import Overlap
from tieout.checks.broker.pairing import bounds, market
from tieout.checks.orders.working_order import LOT, words_for
from tieout.checks.outcome import Outcome, unscorable
from tieout.checks.valuation import holdings
from tieout.evidence.records import ZERO, Receipt, Status
from tieout.evidence.rounds import Round


def check_resting(overlap: Overlap) -> Iterator[Outcome]:
    """The owner may have placed one by hand, so it is a hole and no failure."""
    orders = [(each, each.movement) for each in overlap.record.postings if isinstance(each.movement, Receipt)]
    over = {order.order for _, order in orders if order.status is not Status.OPEN}  # an export may list each change
    listing = [each for each in overlap.rounds if each.open_orders is not None]
    times = [bounds(each.time)[0] for each in listing]
    exported = bisect_right(times, overlap.record_span[1]) - 1
    for posting, order in orders:
        if order.order is None or order.order in over:
            continue
        index = max(bisect_right(times, bounds(posting.time)[1]), exported)
        if index < len(listing) and order.quantity * (1 - LOT) > _accounted_for(order, listing[index]):
            message = f"the broker has an open order to {words_for(order)}, and `open_orders` does not"
            yield unscorable("unexplained", message).at(listing[index], posting.source)


def _accounted_for(order: Receipt, round_: Round) -> Decimal:
    """An exit may be logged as a stop, or as a term of its entry."""
    ticker = market(order.ticker)
    held = sum((units for name, units in holdings(round_.after).items() if market(name) == ticker), ZERO)
    listed = (each.quantity or order.quantity for each in round_.open_orders or () if market(each.ticker) == ticker)
    return sum(listed, max(-order.side.sign * held, ZERO))
