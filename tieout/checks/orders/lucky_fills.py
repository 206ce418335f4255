"""Fills that lie in their bars, but at a better price than their orders could well have had."""

from collections.abc import Iterator
from datetime import timedelta
from decimal import Decimal

from tieout.base.escaping import amount
from tieout.base.times import day, moment
from tieout.checks.rubric import Rubric
from tieout.checks.trading.books import Books
from tieout.checks.trading.breaks import slight
from tieout.checks.trading.decision import orders_of
from tieout.checks.valuation import worth
from tieout.evidence.records import Bar, Receipt
from tieout.evidence.rounds import Round
from tieout.evidence.splits import units_made
from tieout.tabular.dates import has_clock

FAR = Decimal("0.02")  # of a price: more than a fast market gives
FREQUENT = timedelta(hours=4)  # between rounds; in a sparser log, a day's slack in a fill's time is about a round


def doubts(fill: Receipt, bar: Bar, round_: Round, books: Books, rubric: Rubric) -> Iterator[str]:
    """Each can also befall an honest log, as by trading after hours or by a clock in another zone."""
    if not (last := books.last) or round_.journal_format or fill.ticker in units_made(round_):
        return
    if day(last.time) < day(fill.time or round_.time):  # so an order that rested met the bar's open
        stop, limit = books.orders.stopped.get(fill), books.orders.limited.get(fill)
        leeway = rubric.spread_tolerance if fill.price == stop else FAR
        gapped = stop and fill.side.sign * (bar.open - stop) > 0 and _betters(fill, bar.open, leeway)
        if stop and gapped and not _is_polled(fill, stop, round_, rubric):
            yield f"the market opened at {amount(bar.open)}, past its stop of {amount(stop)}"
        if limit and _gains(fill, limit, round_) and _gains(fill, bar.open, round_):
            yield f"its order was resting at {amount(limit)}, and the market opened at {amount(bar.open)}"
    rested = fill.time and fill in books.orders.rested
    if _is_dated_away(fill, round_, last, rested=bool(rested)):
        near = [price for each in (last, round_) for price in each.ranges.get(fill.ticker) or ()]
        if near and _gains(fill, best := min(near, key=lambda price: fill.side.sign * price), round_):
            yield f"it is dated {fill.time}, and the best price about the time of its round was {amount(best)}"
    if not rested and (quote := _later_quote(fill, bar, round_, last)) and _gains(fill, quote, round_):
        yield f"it is dated {fill.time}, before the quote of {amount(quote)} that its round was shown"


def _is_polled(fill: Receipt, stop: Decimal, round_: Round, rubric: Rubric) -> bool:
    """A bot that watches its own stop sells at the price of the moment when its round comes."""
    mark = (round_.marks or {}).get(fill.ticker)
    return bool(mark and fill.price != stop and abs((fill.price or mark) - mark) <= mark * rubric.spread_tolerance)


def _betters(fill: Receipt, price: Decimal, leeway: Decimal) -> bool:
    return fill.side.sign * (price - (fill.price or price)) > price * leeway


def _gains(fill: Receipt, price: Decimal, round_: Round) -> bool:
    gained = worth(round_, fill.ticker, fill.signed_quantity, price - (fill.price or price))
    return _betters(fill, price, FAR) and gained > slight(round_)


def _is_dated_away(fill: Receipt, round_: Round, last: Round, *, rested: bool) -> bool:
    """By more than a round. A date alone takes in all of the day's, of which a resting order may have met any price."""
    if not (fill.time and has_clock(round_.time)):
        return False
    then, now = moment(last.time), moment(round_.time)
    if (step := now - then) > FREQUENT:
        return False
    return not (then - step <= moment(fill.time) <= now + step if has_clock(fill.time) else rested)


def _later_quote(fill: Receipt, bar: Bar, round_: Round, last: Round) -> Decimal | None:
    """The quote behind a market order, if the market had not come near it by the day of the fill."""
    quote = (round_.quotes or {}).get(fill.ticker)
    if not (quote and fill.time) or day(fill.time) >= day(round_.time):
        return None
    earlier = filter(None, ((prices or {}).get(fill.ticker) for prices in (last.marks, last.quotes)))
    seen = (bar.low, bar.high, *earlier)
    ordered = any(o.at_market and (o.ticker, o.side) == (fill.ticker, fill.side) for o in orders_of(round_) or ())
    return quote if ordered and not min(seen) * (1 - FAR) <= quote <= max(seen) * (1 + FAR) else None
