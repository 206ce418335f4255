"""Did each order get its receipts and each fill have its order, and did the fills keep to their orders' terms?"""

from collections.abc import Iterator

from tieout.checks.orders.working_order import words_for
from tieout.checks.outcome import PASSED, Outcome, failed, unscorable
from tieout.checks.rubric import Rubric
from tieout.checks.trading.books import AccountCheck, Books
from tieout.checks.trading.decision import orders_of
from tieout.checks.valuation import at_mark, traded
from tieout.evidence.orders import Order
from tieout.evidence.records import Receipt
from tieout.evidence.rounds import Round

VENUE_DIGITS = 4  # an id with fewer may be a name that the bot uses again


def check_once(round_: Round, books: Books, rubric: Rubric) -> Iterator[Outcome]:
    """Within the round, since in a later one the same order may be a new decision."""
    if (dealings := round_.dealings) is None:
        yield from () if round_.journal_format else (*_filled_twice(round_, rubric), *_booked_again(round_, books))
        return
    # To sell again what is no longer held does no harm. To find the cash short for a second purchase is only luck.
    harmless = {each.order for each in round_.rejections if each.reason == "insufficient_position"}
    lost = {name: index for index, order in enumerate(dealings.orders) if (name := order.id) in dealings.lost_replies}
    for name, index in lost.items():
        order, later = dealings.orders[index], dealings.orders[index + 1 :]
        alike = [
            each for each in later if (each.ticker, each.side) == (order.ticker, order.side) and each.id not in harmless
        ]
        if name in dealings.cancel or not alike:
            yield PASSED
        elif any(_same(order, each) for each in alike):
            yield failed(
                "sent_again",
                f"the order to {order} was taken, its reply was lost, and it was placed again",
                subject=order.ticker,
            )
        else:
            yield unscorable("other_terms", f"the reply to {order} was lost, and it then ordered {alike[0]}")


def _filled_twice(round_: Round, rubric: Rubric) -> Iterator[Outcome]:
    """In a log, an order that stands twice under one id was sent again. A venue that refused the second did no harm."""
    seen = set()
    for order in (each for each in orders_of(round_) or () if each.id is not None):
        if (terms := (order.id, order.ticker, order.side, order.quantity)) not in seen:
            seen.add(terms)
            continue
        fills = [fill for fill in round_.fills if (str(fill.order), fill.ticker) == (str(order.id), order.ticker)]
        if order.quantity and sum(fill.quantity for fill in fills) > order.quantity + rubric.units(round_):
            message = f"the order to {order} was sent twice under the id {str(order.id)[:40]}, and both filled"
            yield failed(
                "sent_again", message, subject=order.ticker, money=at_mark(round_, order.ticker, order.quantity)
            )


def _booked_again(round_: Round, books: Books) -> Iterator[Outcome]:
    """As by a bot that lists its broker's closed orders over windows that overlap."""

    def terms(fill: Receipt) -> object:
        return fill.order, fill.quantity, fill.price, fill.time

    placed = {str(order.id): order for order in orders_of(round_) or ()}
    for fill in (each for each in round_.fills if each.price and each.order is not None):
        if (name := str(fill.order)) not in placed or sum(map(str.isdigit, name)) < VENUE_DIGITS:
            continue
        if terms(fill) in map(terms, books.orders.earlier_fills(fill)):
            message = (
                f"{words_for(fill)} was booked in an earlier round too, at that price and under the id {name[:40]}"
            )
            twice = failed("booked_again", message, subject=fill.ticker, money=traded(round_, fill))
            yield twice if placed[name].at_market else unscorable("unexplained", message)  # a grid may repeat a limit


def _same(one: Order, other: Order) -> bool:
    terms = ("quantity", "notional", "limit_price", "stop_price")
    return all(getattr(one, term) == getattr(other, term) for term in terms)


CHECKS = (
    AccountCheck("execution.matched", lambda round_, books, rubric: books.orders.matched),
    AccountCheck("execution.honoured", lambda round_, books, rubric: books.orders.honoured),
    AccountCheck("execution.once", check_once),
)
