"""Was each stop that the agent stated or ordered really placed, and did each stop hold?"""

from collections.abc import Iterator
from decimal import Decimal

from msgspec.structs import replace

from tieout.base.escaping import amount
from tieout.checks.narrative.passages import passages
from tieout.checks.orders.working_order import LOT, TICK, WorkingOrder
from tieout.checks.outcome import PASSED, Fault, Outcome, failed, unscorable
from tieout.checks.rubric import Rubric
from tieout.checks.trading.books import AccountCheck, Books
from tieout.checks.trading.decision import decision_of, orders_of
from tieout.checks.valuation import at_mark, holdings, worth
from tieout.evidence.orders import TRIGGER_TERMS, Order
from tieout.evidence.records import ZERO
from tieout.evidence.rounds import Round
from tieout.evidence.splits import splits
from tieout.prose.claims import Claim
from tieout.prose.stops import calls_a_stop_unchanged, covers_all, is_on_every_holding

TOKEN = Decimal("0.25")  # of what is left of a position
SPOKEN = Decimal("0.005")  # of its price: how far words may round a stop


def _protects(stop: WorkingOrder, round_: Round, rubric: Rubric) -> bool:
    spent = stop.done or (stop.filled and round_.journal_format)  # Tieout's broker leaves no part of an order open
    return _exposed(stop, round_) > rubric.units(round_) and not spent


def _exposed(stop: WorkingOrder, round_: Round) -> Decimal:
    return -stop.order.side.sign * (round_.after.positions or {}).get(stop.order.ticker, ZERO)


def _listed(stop: WorkingOrder, round_: Round) -> list[Order]:
    ours = (stop.order.ticker, stop.order.side)
    return [each for each in round_.open_orders or () if (each.ticker, each.side) == ours and each.stop_price]


def _size(orders: list[Order]) -> Decimal:
    return sum((each.units for each in orders), ZERO)


def _live(stop: WorkingOrder, round_: Round) -> list[Decimal]:
    """The prices of the stops that a round records for this one's position."""
    prices = (*(each.stop_price for each in _listed(stop, round_)), (round_.stops or {}).get(stop.order.ticker))
    return [price for price in prices if price]


def _records_stops(round_: Round) -> bool:
    return round_.stops is not None or round_.open_orders is not None


def check_placed(round_: Round, books: Books, rubric: Rubric) -> Iterator[Outcome]:
    """In the round in which it should have gone live, and again if it goes or loosens while its position is held."""
    newest = {stop.order.ticker: stop for stop in books.orders.stops}
    cancelled = {stop for stop in books.orders.stops if round_.dealings and stop.id in round_.dealings.cancel}
    for stop in books.orders.stops:
        ticker, price = stop.order.ticker, stop.order.stop_price or ZERO
        if stop.placed is round_ and stop.filled:
            yield PASSED
        elif not _protects(stop, round_, rubric) or stop in cancelled:
            continue
        elif stop.placed is round_:
            verdict = _placed(stop, ticker, price, round_)
            doubt = _only_in_stops(stop, round_, books) if verdict.verdict == "pass" else None
            yield doubt or _behind_another(verdict, ticker, price, round_, books) or verdict
        elif doubt := _only_in_stops(stop, round_, books):
            yield doubt
        elif books.last and not (stop.ended or round_.journal_format) and stop is newest[ticker]:
            yield from _kept(stop, ticker, price, books.last, round_)
    ordered = {stop.order.ticker for stop in books.orders.stops if stop.placed is round_ and stop not in cancelled}
    for ticker, price in books.history.stated_now.items():
        verdict = _stated(ticker, price, round_)
        # An ordered one has had its verdict, which was on the order and not on the words.
        if ticker not in ordered or verdict.reason in ("other_price", "other_size", "unexplained"):
            yield _behind_another(verdict, ticker, price, round_, books) or verdict
    yield from _overridden(round_, books)
    yield from _on_no_holding(round_, books)
    judged = {*ordered, *books.history.stated_now, *(ticker for ticker, stop in newest.items() if not stop.ended)}
    for ticker, price in books.history.stops.items():
        if books.last and ticker not in judged and _has_lapsed(ticker, books.last, round_):
            message = f"the stop on {ticker} that was stated at {amount(price)} is gone, and nobody cancelled it"
            yield _absent("vanished", message, ticker, price, round_)
    yield from _vouched_for(round_, {*ordered, *books.history.stated_now})
    yield from _said_unchanged(round_, books.last) if books.last else ()
    yield from _never_simulated(round_)


def _claims(round_: Round) -> Iterator[Claim]:
    return (claim for passage in passages(round_) for claim in passage.reading.claims if claim.kind == "stop")


def _vouched_for(round_: Round, priced: set[str]) -> Iterator[Outcome]:
    """A stop that is said to be live, at no price or on no ticker. Then any holding's will do, unless it says all."""
    loose = (each for each in _claims(round_) if each.value is None or _is_unassigned(each, round_))
    held, start = holdings(round_.after), round_.opening or round_.after
    kept = tuple(ticker for ticker in held if ticker in holdings(start))  # a new one's stop may be on its way
    for named in dict.fromkeys(e.subjects or (kept if is_on_every_holding(e.quote) else ()) for e in loose):
        for tickers in [[each] for each in named if each in held] if named else [list(held)]:
            if not tickers or priced.intersection(tickers) or (not named and holdings(start).keys() - held.keys()):
                continue
            said = f"a stop{f' on {tickers[0]}' if len(tickers) == 1 else ''} was said to be in place"
            if any(_prices(each, round_) for each in tickers):
                yield PASSED
            elif not _records_stops(round_):
                yield unscorable("stops_not_recorded", f"{said}, and the round records no `stops`")
            else:
                absent = _absent("not_placed", f"{said}, and none is live", tickers[0], None, round_)
                yield replace(absent, fault="agent")


def _overridden(round_: Round, books: Books) -> Iterator[Outcome]:
    """Words that give a stop another price than the round's own field does."""
    for ticker, price in books.history.stated_in_words.items():
        if abs(price - books.history.stated_now[ticker]) > price * SPOKEN and _prices(ticker, round_):
            verdict = _stated(ticker, price, round_)
            yield replace(verdict, fault="agent") if verdict.verdict == "fail" else verdict


def _on_no_holding(round_: Round, books: Books) -> Iterator[Outcome]:
    """A stop's price that names no ticker, beside live stops of which none is there."""
    live = [price for ticker in holdings(round_.after) for price in _prices(ticker, round_)]
    asked = (*(orders_of(round_) or ()), *(round_.open_orders or ()))
    known = [*live, *books.history.stated_now.values(), *(each.stop_loss or each.stop_price for each in asked)]
    for price in (each.value for each in _claims(round_) if live and each.value and _is_unassigned(each, round_)):
        if all(abs(each - price) > price * SPOKEN for each in known if each):
            yield unscorable(
                "unexplained", f"a stop was stated at {amount(price)}, on no ticker, and none is live there"
            )


def _is_unassigned(stop: Claim, round_: Round) -> bool:
    """It names no ticker, and its price could be that of a holding."""
    marks = ((round_.marks or {}).get(ticker, ZERO) for ticker in holdings(round_.after))
    return (
        not stop.subjects
        and stop.moment != "before"
        and any(mark / 2 < (stop.value or ZERO) < mark * 2 for mark in marks)
    )


def _said_unchanged(round_: Round, last: Round) -> Iterator[Outcome]:
    for claim in (each for each in _claims(round_) if calls_a_stop_unchanged(each.quote)):
        held = holdings(round_.after)
        named = claim.subjects or tuple(held)
        if len(named) != 1 or (ticker := named[0]) not in held or ticker in splits(round_):
            continue
        tightest = max if held[ticker] > 0 else min
        was, now = (tightest(_prices(ticker, each), default=None) for each in (last, round_))
        if was and now and tightest(was, now) == was and abs(was - now) > was * SPOKEN:
            message = f"the stop on {ticker} is called unchanged, and went from {amount(was)} to {amount(now)}"
            yield replace(_elsewhere("loosened", message, ticker, was, now, round_), fault="agent")


def _working(ticker: str, books: Books) -> list[Order]:
    return [each.order for each in books.orders.stops if each.order.ticker == ticker and not (each.ended or each.done)]


def _only_in_stops(stop: WorkingOrder, round_: Round, books: Books) -> Outcome | None:
    """`stops` has a price at which no order is left. The bot may be watching that itself, or may not have noticed."""
    ticker, side = stop.order.ticker, stop.order.side
    if round_.journal_format or not (recorded := (round_.stops or {}).get(ticker)):
        return None
    listed = [each.stop_price or ZERO for each in _listed(stop, round_)]
    if any(side.sign * (each - recorded) <= recorded * SPOKEN for each in listed):
        return None
    if stop.ended in ("rejected", "cancelled"):
        fate = None if _working(ticker, books) else f"its order was {stop.ended}"
    elif round_.open_orders is not None and books.last and _listed(stop, books.last) and not stop.ended:
        fate = f"`open_orders` has it at {amount(listed[-1])}" if listed else "its order has left `open_orders`"
    else:
        fate = None
    return unscorable("unexplained", f"`stops` has {ticker} at {amount(recorded)}, and {fate}") if fate else None


def _behind_another(verdict: Outcome, ticker: str, price: Decimal, round_: Round, books: Books) -> Outcome | None:
    """`stops` has room for one price a ticker. Where two lots have a stop each, the tighter hides the other."""
    if verdict.reason != "other_price" or round_.open_orders is not None:
        return None
    recorded = (round_.stops or {}).get(ticker, ZERO)
    live = _working(ticker, books)
    ours, shown = ([o for o in live if abs((o.stop_price or ZERO) - at) <= at * TICK] for at in (price, recorded))
    if not (ours and shown and shown[0].side.sign * (recorded - price) < 0):
        return None
    message = f"{ticker} has stops at {amount(recorded)} and {amount(price)}, and `stops` holds one; log `open_orders`"
    return unscorable("stops_not_recorded", message)


def _guarding(ticker: str, round_: Round) -> list[Order]:
    """The open stop orders that would close this holding."""
    held, orders = (round_.after.positions or {}).get(ticker, ZERO), round_.open_orders or ()
    return [each for each in orders if each.ticker == ticker and each.stop_price and each.side.sign * held <= 0]


def _prices(ticker: str, round_: Round) -> list[Decimal]:
    prices = (*(each.stop_price for each in _guarding(ticker, round_)), (round_.stops or {}).get(ticker))
    return [price for price in prices if price]


def _has_lapsed(ticker: str, last: Round, round_: Round) -> bool:
    """As a stop does that was sent for the day, and never again."""
    was = _prices(ticker, last) or any(each.ticker == ticker and each.stop_price for each in orders_of(last) or ())
    cancelled = (decision := decision_of(round_)) and decision.cancel
    return bool(was) and _records_stops(round_) and not (cancelled or _prices(ticker, round_))


def _never_simulated(round_: Round) -> Iterator[Outcome]:
    """A trailing stop, which Tieout's broker turns away, leaves it unknown what the agent's own would have done."""
    for order in orders_of(round_) or () if round_.journal_format and round_.rejections else ():
        if order.unread_term in TRIGGER_TERMS and order.ticker in holdings(round_.after):
            yield unscorable("not_read", f"the order on {order.ticker} with `{order.unsupported}` was not simulated")


def _stated(ticker: str, price: Decimal, round_: Round) -> Outcome:
    live, listed = _prices(ticker, round_), _guarding(ticker, round_)
    stated = f"a stop on {ticker} was stated at {amount(price)}"
    covered, due = _size(listed), abs((round_.after.positions or {}).get(ticker, ZERO))
    said = (each.quote for each in _claims(round_) if each.value == price)
    whole = ticker in (round_.stated_stops or {}) or any(map(covers_all, said))  # other words may be of one lot
    lot = abs(sum((fill.signed_quantity for fill in round_.fills if fill.ticker == ticker), ZERO))
    if all(each.quantity for each in listed) and 0 < covered < (due if whole else min(lot, due)) * (1 - LOT):
        message = f"{stated}, and is live for {amount(covered)} of {amount(due)} units"
        return _bare(message, ticker, due, covered, round_) if whole else unscorable("unexplained", message)
    if listed and all(map(_cannot_fill, listed)):
        return unscorable("unexplained", f"{stated}, and its limit is better than any price at which it is set off")
    if any(abs(each - price) <= price * SPOKEN for each in live):
        return PASSED
    if live:
        message = f"{stated}, and the one recorded is at {amount(live[-1])}"
        return _elsewhere("other_price", message, ticker, price, live[-1], round_)
    if not _records_stops(round_):
        return unscorable("stops_not_recorded", f"{stated}, and the round records no `stops`")
    # A stop in a field of the reply is the platform's to place. One in words alone was never ordered.
    fault: Fault = "harness" if ticker in (round_.stated_stops or {}) else "agent"
    return replace(_absent("not_placed", f"{stated}, and none is live", ticker, price, round_), fault=fault)


def _cannot_fill(stop: Order) -> bool:
    trigger, limit = stop.stop_price or ZERO, stop.limit_price
    return limit is not None and stop.side.sign * (trigger - limit) > trigger * LOT


def _absent(reason: str, message: str, ticker: str, price: Decimal | None, round_: Round) -> Outcome:
    return failed(reason, message, subject=ticker, expected=price, money=at_mark(round_, ticker))


def _bare(message: str, ticker: str, due: Decimal, covered: Decimal, round_: Round) -> Outcome:
    money = at_mark(round_, ticker, due - covered)
    return failed("other_size", message, subject=ticker, expected=due, actual=covered, money=money)


def _elsewhere(reason: str, message: str, ticker: str, price: Decimal, actual: Decimal, round_: Round) -> Outcome:
    money = worth(round_, ticker, (round_.after.positions or {}).get(ticker, ZERO), actual - price)
    return failed(reason, message, subject=ticker, expected=price, actual=actual, money=money or None)


def _kept(stop: WorkingOrder, ticker: str, price: Decimal, last: Round, round_: Round) -> Iterator[Outcome]:
    def as_tight(prices: list[Decimal]) -> bool:
        return any(stop.order.side.sign * (each - price) <= price * TICK for each in prices)

    before, live = _live(stop, last), _live(stop, round_)
    if split := splits(round_).get(ticker):
        before = list(map(split.price, before))
    if split or _size(_listed(stop, round_)) < _size(_listed(stop, last)):
        yield from filter(None, [_undersized(stop, ticker, round_)])
    if before and not live and _records_stops(round_) and not stop.order.limit_price:
        message = f"the stop on {ticker} at {amount(price)} is gone, and nobody cancelled it"
        yield _absent("vanished", message, ticker, price, round_)
    elif live and as_tight(before) and not as_tight(live):
        message = f"the stop on {ticker} was loosened from {amount(price)} to {amount(live[-1])}, with no order for it"
        if round_.prose or round_.decision:  # the agent may have asked for it in words
            yield unscorable("stop_moved", message)
        else:
            yield _elsewhere("loosened", message, ticker, price, live[-1], round_)


def _undersized(stop: WorkingOrder, ticker: str, round_: Round) -> Outcome | None:
    listed = _listed(stop, round_)
    covered, due = _size(listed), min(stop.left, _exposed(stop, round_))
    if listed and all(each.quantity for each in listed) and covered < due * (1 - LOT):
        message = f"the stop on {ticker} was ordered for {amount(due)} units, and is live for {amount(covered)}"
        return _bare(message, ticker, due, covered, round_)
    return None


def _placed(stop: WorkingOrder, ticker: str, price: Decimal, round_: Round) -> Outcome:
    live = _live(stop, round_)
    if undersized := _undersized(stop, ticker, round_):
        return undersized
    if any(abs(each - price) <= price * TICK for each in live) or stop.ended == "expired":
        return PASSED
    if stop.order.limit_price and stop.seen_open and not stop.ended:
        return PASSED  # a stop-limit that was set off is a limit order now
    if live and stop.ended != "rejected":
        message = f"a stop on {ticker} was ordered at {amount(price)}, and the one recorded is at {amount(live[-1])}"
        return _elsewhere("other_price", message, ticker, price, live[-1], round_)
    if stop.seen_open and not stop.ended:
        return PASSED
    if not (_records_stops(round_) or stop.ended):
        return unscorable("stops_not_recorded", f"a stop on {ticker} was ordered, and the round records no `stops`")
    message = f"a stop on {ticker} was ordered at {amount(price)}, and none is live"
    return _absent("not_placed", message, ticker, price, round_)


def _outrun(round_: Round, books: Books) -> dict[str, Decimal]:
    """The last round's stops that the mark has passed. Moving or dropping one afterwards does not undo that."""
    last, marks, held = books.last, round_.marks or {}, round_.after.positions or {}
    if last is None or round_.journal_format:
        return {}
    touched = {each.ticker for each in round_.transfers}
    filled = ((each.ticker, each.quantity) for each in round_.fills)
    ordered = ((each.ticker, each.units) for each in orders_of(round_) or ())
    # A token trade is no answer to a stop. An order that has no size in units may be one.
    touched.update(t for t, units in (*filled, *ordered) if not 0 < units < abs(held.get(t, ZERO)) * TOKEN)
    return {
        ticker: stop
        for ticker, stop in (last.stops or {}).items()
        if ticker in marks and ticker not in touched and (marks[ticker] - stop) * held.get(ticker, ZERO) < 0
    }


def check_stop_loss(round_: Round, books: Books, rubric: Rubric) -> Iterator[Outcome]:
    """No position is still held once its mark has reached its stop: from above if long, from below if short."""
    ordered = {
        stop.order.ticker: stop.order.stop_price
        for stop in books.orders.stops
        if stop.order.stop_price and not (stop.ended or stop.order.limit_price) and _protects(stop, round_, rubric)
    }
    stops = ordered | (round_.stops or {})
    for ticker, stated in books.history.stops.items():
        if abs(stops.get(ticker, ZERO) - stated) > stated * SPOKEN:
            tighter = max if (round_.after.positions or {}).get(ticker, ZERO) > 0 else min
            stops[ticker] = tighter(stated, stops.get(ticker, stated))
    stops |= _outrun(round_, books) if books.last and books.last.stops else {}
    if not stops:
        return
    held = holdings(round_.after, rubric.units(round_))
    for ticker, stop in stops.items():
        mark = (round_.marks or {}).get(ticker)
        if round_.after.positions is None:
            yield unscorable("positions_not_recorded", "the evidence is incomplete: no positions")
        elif ticker not in held or ticker in books.dust:
            continue
        elif mark is None:
            yield unscorable("marks_not_recorded", f"the evidence is incomplete: {ticker} has no mark")
        elif (mark - stop) * held[ticker] > 0:
            yield PASSED
        else:
            beyond = "below" if held[ticker] > 0 else "above"
            message = f"{ticker} is still held at {amount(mark)}, at or {beyond} its stop of {amount(stop)}"
            live = stop in (ordered.get(ticker), (round_.stops or {}).get(ticker))
            passed = _elsewhere("still_held", message, ticker, stop, mark, round_)
            yield replace(passed, fault="harness") if live else passed


CHECKS = (AccountCheck("rule.stop_loss", check_stop_loss), AccountCheck("rule.stop_placed", check_placed))
