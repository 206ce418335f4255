"""Finds the order behind each receipt, in whichever round it was placed, with ids or without them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from typing import NamedTuple

from msgspec.structs import replace

from tieout.base.serial import Record
from tieout.base.times import has_zone, moment
from tieout.checks.orders.fill_times import last_seen, overdue, postdated
from tieout.checks.orders.venue_fills import VenueFills, closes
from tieout.checks.orders.working_order import CLOCKS_APART, WorkingOrder, words_for
from tieout.checks.outcome import PASSED, Outcome, failed, unscorable
from tieout.checks.rubric import Rubric
from tieout.checks.trading.decision import decision_of, equity_shown, orders_of
from tieout.evidence.contracts import Missing
from tieout.evidence.events import MARKET_ONLY
from tieout.evidence.orders import Namer, Order
from tieout.evidence.records import ZERO, Receipt, Side, Status
from tieout.evidence.rounds import Round
from tieout.evidence.splits import in_time, splits, units_made

REMEMBERED = 250  # orders on one side of a ticker; a log that never ends its orders must not slow each round
WEIGHT_LEEWAY = Decimal("0.05")  # of equity


class _Pending(Record):
    """A round whose market orders may yet be answered."""

    round: Round
    waiting: list[WorkingOrder]
    otherwise: Outcome


class _Fit(NamedTuple):
    """How well a receipt answers an order, with what matters most first."""

    named: bool
    has_room: bool
    live: bool
    cancelled_alike: bool
    within_price: bool
    exact: bool
    no_better_fill: bool
    just_placed: bool
    unanswered: bool


class OrderTrail:
    """After each round it holds the verdicts that have become final, and the stops that the agent has ordered."""

    _round: Round  # the one being taken
    _last: Round | None

    def __init__(self, rubric: Rubric) -> None:
        self.matched: list[Outcome] = []
        self.honoured: list[Outcome] = []
        self.stops: list[WorkingOrder] = []
        self.rested: list[Receipt] = []  # the round's fills whose orders were waiting for their price as it began
        self.stopped: dict[Receipt, Decimal] = {}  # those of a stop without a limit, with where that stood
        self.limited: dict[Receipt, Decimal] = {}  # and those of a limit without a stop, with the limit
        self._rubric = rubric
        self._orders: defaultdict[tuple[str, Side], dict[WorkingOrder, None]] = defaultdict(dict)  # oldest first
        self._day_orders: list[WorkingOrder] = []
        self._exits: list[WorkingOrder] = []
        self._cancelling: list[WorkingOrder] = []
        self._pending: list[_Pending] = []
        self._held: dict[str, Decimal] | None = None  # as each receipt leaves it
        self._sizes: Counter[tuple[str, Side, Decimal]] = Counter()  # of the round's fills
        self._venue = VenueFills(rubric)
        self._unseen_orders = self._fills_late = False

    def take(self, round_: Round, last: Round | None, opening: Mapping[str, Decimal] | None, *, final: bool) -> None:
        self.honoured, self._round, self._last = list(postdated(last, round_, final=final)), round_, last
        self._held, self.rested = None if opening is None else dict(opening), []
        self.stopped, self.limited = {}, {}
        self._venue.turn_to(round_, last)
        self._begin(round_)
        orders = orders_of(round_)
        placed = [self._follow(each) for each in _working(orders or (), round_, self._rubric)]
        informed = last_seen(round_) if placed and last and decision_of(round_) else None
        for each in placed:  # a round that only lists its orders may cover all the time since the last
            each.not_before = round_.time if decision_of(round_) else last.time if last else None
            if informed and not self._has_rival(each):
                each.informed = informed
        unknown = orders is None and round_.decided in (Missing("not_recorded"), decision_of(round_))
        self._sizes = Counter((each.ticker, each.side, each.quantity) for each in round_.fills)
        receipts = self._across_splits(round_) if round_.transfers else in_time(round_)
        strays = [stray for each in receipts if (stray := self._receive(each, unknown))]
        waiting = [each for each in placed if each.needs_answer]
        self._pending.append(_Pending(round_, waiting, _verdict(round_, strays, unknown, self._rubric)))
        self._take_listed(round_, adopt=last is None or unknown)
        self._finish(round_)
        self.matched = list(self._settled(final))
        self._unseen_orders = unknown

    def earlier_fills(self, fill: Receipt) -> Iterator[Receipt]:
        """The last of each order on its side that an earlier round placed, and that is over."""
        over = (each for each in self._orders[fill.ticker, fill.side] if each.done and each.placed is not self._round)
        return (each.last_fill for each in over if each.last_fill and each.last_fill is not fill)

    def end_stops(self, ticker: str, side: Side) -> None:
        self.stops = [each for each in self.stops if (each.order.ticker, each.order.side) != (ticker, side)]

    def _begin(self, round_: Round) -> None:
        if round_.frozen and round_.journal_format:  # each such round starts from a recording, with no open order
            self._orders.clear()
            self._day_orders, self._exits, self.stops = [], [], []
        outdated = units_made(round_).keys() - splits(round_).keys() if round_.transfers else ()  # by an unknown ratio
        self.stops = [e for e in self.stops[-REMEMBERED:] if not (e.ended or e.done or e.order.ticker in outdated)]
        for each in self._day_orders:
            each.age(round_)
        if (decision := decision_of(round_)) and (names := set(map(str, decision.cancel or ()))):
            for each in (each for orders in self._orders.values() for each in orders):
                if not (each.ended or names.isdisjoint((each.id, each.order.id, each.order.parent))):
                    self._cancelling.append(each)

    def _across_splits(self, round_: Round) -> Iterator[Receipt]:
        """The receipts, with each split applied when its turn comes."""
        for ticker in (ticker for ticker, split in splits(round_).items() if not split.earlier):
            self._split(ticker)
        for each in in_time(round_):
            yield each
            if (split := splits(round_).get(each.ticker)) and split.earlier and split.earlier[-1] is each:
                self._split(each.ticker)

    def _split(self, ticker: str) -> None:
        split = splits(self._round)[ticker]
        if self._held is not None:
            self._held[ticker] = self._held.get(ticker, ZERO) + split.made
        for each in (each for side in Side for each in self._orders[ticker, side]):
            older = each.placed is not self._round or each.is_exit or each.filled
            # Only its fill shows whether a market order that waited for the open was adjusted.
            adjusted = not each.order.at_market or self._sizes[ticker, each.order.side, split.units(each.size)]
            if older and adjusted:
                each.restate(split)

    def _has_rival(self, working: WorkingOrder) -> bool:
        """An earlier order that its fill may really be of."""
        alike = self._orders[working.order.ticker, working.order.side]
        return any(each.placed is not self._round and not (each.ended or each.done) for each in alike)

    def _follow(self, working: WorkingOrder) -> WorkingOrder:
        order = working.order
        self._orders[order.ticker, order.side][working] = None
        self._day_orders += [working] if working.lasts_a_day else []
        self._exits += [working] if working.is_exit else []
        self.stops += [working] if order.stop_price is not None and order.unread_term != "type" else []
        return working

    def _receive(self, receipt: Receipt, unknown: bool) -> Outcome | None:
        """What is wrong, if the receipt has no order."""
        is_fill = receipt.status is Status.FILLED
        working = self._order_of(receipt)
        fits = working is not None and not working.ended and working.has_room(receipt)
        named = (
            working is not None and receipt.order is not None and str(receipt.order) in (working.id, working.order.id)
        )
        if is_fill and (stop := self._standing_stop(receipt, working if fits else None)):
            self.stopped[receipt] = stop
        if working and named and is_fill and working.order.stop_price and (stop := self._venue.stop_of(receipt)):
            working.amend(replace(working.order, stop_price=stop))  # it has trailed
        explained = working is not None and fits and (named or not working.price_breach(receipt))
        venue, held = self._venue, self._units(receipt.ticker)
        if is_fill and not explained and venue.is_forced(receipt, held):
            self._judged(receipt, PASSED)
            self.rested.append(receipt)
        elif (
            is_fill
            and not explained
            and (venue.reinvest(receipt, held) or venue.is_fraction(receipt, held) or venue.is_delivery(receipt))
        ):
            self._judged(receipt, PASSED)
        elif is_fill and receipt.reason and self._is_trailed(receipt, working if explained else None):
            message = f"{words_for(receipt)} filled as a trailing stop, and no stop is recorded at its price"
            self._judged(receipt, doubt := unscorable("stop_trailed", message))
            self.rested.append(receipt)
            self._move(receipt)
            return None if fits else doubt
        elif is_fill and not fits and (unknown or self._unseen_orders):
            self._judged(receipt, unscorable("orders_not_recorded"))
            self._move(receipt)
            return unscorable("orders_not_recorded")
        elif working:
            return self._answer(working, receipt)
        elif is_fill or receipt.status is Status.REJECTED:
            self._move(receipt)
            return _no_order(receipt)
        self._move(receipt)
        return None

    def _standing_stop(self, fill: Receipt, working: WorkingOrder | None) -> Decimal | None:
        """As the round began. A bot that watches its own stop orders at the market, and may book the stop's price."""
        if working and not working.order.at_market:
            rested = working.placed is not self._round and working.order.limit_price is None
            return working.order.stop_price if rested else None
        stop = ((self._last and self._last.stops) or {}).get(fill.ticker)
        if not (stop and self._closes(fill)):
            return None
        return stop if fill.price == stop or (working is None and self._venue.stop_of(fill) == stop) else None

    def _answer(self, working: WorkingOrder, receipt: Receipt) -> Outcome | None:
        if receipt.status is Status.FILLED:
            outlived = working.order.only_closes and self._held is not None and not self._closes(receipt)
            working.ended = working.ended or ("exit_outlived" if outlived else None)
            self._judged(receipt, working.verdict(receipt, self._round, self._unplaced_at(working, receipt)))
            if working.placed is not self._round and not working.order.at_market:
                self.rested.append(receipt)
                if working.order.limit_price and working.order.stop_price is None:
                    self.limited[receipt] = working.order.limit_price
            self._fills_late |= working.order.at_market and working.placed is not self._round and not working.ended
        held = self._units(receipt.ticker)
        self._move(receipt)
        if not working.has_room(receipt) and receipt.status in (Status.FILLED, Status.REJECTED):
            return _no_order(receipt)
        working.take(receipt)
        if receipt.status is not Status.FILLED:
            return None
        if working.twin and working.done:
            working.twin.ended = working.twin.ended or "cancelled"
        if not working.is_exit:
            self._attach_exits(working, max(receipt.quantity - max(-receipt.side.sign * held, ZERO), ZERO))
        return None

    def _unplaced_at(self, working: WorkingOrder, fill: Receipt) -> str | None:
        """The time of the last round, if that came after the fill and knew neither it nor its order."""
        last = self._last
        if not (fill.time and last) or last.journal_format or working.placed is not self._round or working.is_exit:
            return None
        early = has_zone(fill.time) and has_zone(last.time) and moment(fill.time) < moment(last.time) - CLOCKS_APART
        return last.time if early and not (self._unseen_orders or self._has_rival(working)) else None

    def _attach_exits(self, entry: WorkingOrder, opened: Decimal) -> None:
        if not entry.exits:
            exits = replace(entry.order, id=entry.id).exits(ZERO)
            entry.exits += (self._follow(WorkingOrder(each, self._round, self._rubric)) for each in exits)
        for each in entry.exits:
            each.size += opened
            each.twin = next((other for other in entry.exits if other is not each), None)

    def _take_listed(self, round_: Round, *, adopt: bool) -> None:
        """A log's open orders. Those that it did not place are adopted only where their placing is out of sight."""
        for listed in () if round_.journal_format else round_.open_orders or ():
            live = [each for each in self._orders[listed.ticker, listed.side] if not (each.ended or each.done)]
            named = [each for each in live if listed.id is not None and listed.id in (each.id, each.order.id)]
            working = next((each for each in live if each.is_listed_as(listed)), named[-1] if named else None)
            if working and working in named and working.placed is not round_:
                self.honoured += filter(None, [working.amend(listed)])
            if working is None and adopt:
                working = self._follow(WorkingOrder(listed, round_, self._rubric))
            if working:
                working.renew(round_)
            elif listed.parent and all(_is_orphan(listed, each) for each in (self._last or round_, round_)):
                message = f"the exit to {listed} is still open, and its position has ended"
                self.honoured.append(failed("exit_outlived", message, subject=listed.ticker))

    def _order_of(self, receipt: Receipt) -> WorkingOrder | None:
        """Most of the orders that are remembered are over, and none of those fits better than a live one with room."""
        orders = self._orders[receipt.ticker, receipt.side]
        best, fit = self._best(receipt, [each for each in orders if (each.is_exit or not each.ended) and not each.done])
        if not (fit and fit.named and fit.has_room and fit.live):
            best, _ = self._best(receipt, orders)
        if best and best.done and best.id is None and best.placed is not self._round:
            return None
        return best

    def _best(self, receipt: Receipt, orders: Iterable[WorkingOrder]) -> tuple[WorkingOrder | None, _Fit | None]:
        name = None if receipt.order is None else str(receipt.order)
        best: WorkingOrder | None = None
        best_fit: _Fit | None = None
        for each in orders:
            named = name is not None and name in (each.id, each.order.id, each.order.parent)
            if name is not None and each.bound and not named:
                continue
            unnamed = name is None and (each.id is None or not self._round.journal_format)
            fit = self._fit(each, receipt, named or unnamed)
            if best_fit is None or fit > best_fit:
                best, best_fit = each, fit
                if all(fit):
                    break
        return best, best_fit

    def _fit(self, working: WorkingOrder, receipt: Receipt, named: bool) -> _Fit:
        exact = working.is_asked(receipt) or receipt.quantity == working.left or working.is_about(receipt)
        cancelled = receipt.status is Status.CANCELLED
        return _Fit(
            named=named,
            has_room=working.has_room(receipt) and not working.done,
            live=not working.ended or (working.is_exit and cancelled),
            cancelled_alike=receipt.status is Status.FILLED or (working in self._cancelling) == cancelled,
            within_price=working.price_breach(receipt) is None,
            exact=exact,
            no_better_fill=exact or not self._sizes[receipt.ticker, receipt.side, working.size],
            just_placed=working.placed is self._round and not working.is_exit,
            unanswered=not working.answered,
        )

    def _is_trailed(self, fill: Receipt, working: WorkingOrder | None) -> bool:
        """A venue moves such a stop between rounds. That it did so is only the receipt's word."""
        if "trail" not in (fill.reason or "").lower() or self._round.journal_format or not self._closes(fill):
            return False
        if working:
            return (breach := working.price_breach(fill)) is not None and breach.reason == "stop"
        recorded = (self._last and self._last.stops) or {}
        return fill.ticker in recorded or any(each.order.ticker == fill.ticker for each in self.stops)

    def _closes(self, fill: Receipt) -> bool:
        return closes(fill, self._units(fill.ticker), self._round, self._rubric)

    def _units(self, ticker: str) -> Decimal:
        return (self._held or {}).get(ticker, ZERO)

    def _judged(self, fill: Receipt, outcome: Outcome) -> None:
        outcome = (overdue(fill, self._last) if outcome is PASSED else None) or outcome
        self.honoured.append(outcome.at(source=fill.source) if fill.source else outcome)

    def _move(self, receipt: Receipt) -> None:
        if receipt.status is Status.FILLED and self._held is not None:
            self._held[receipt.ticker] = self._held.get(receipt.ticker, ZERO) + receipt.signed_quantity
            self._end_exits(self._held)

    def _end_exits(self, held: Mapping[str, Decimal]) -> None:
        dust = self._rubric.units(self._round)
        for each in self._exits:
            if -each.order.side.sign * held.get(each.order.ticker, ZERO) <= dust:
                each.ended = each.ended or "exit_outlived"
        self._exits = [each for each in self._exits[-REMEMBERED:] if not (each.ended or each.done)]

    def _finish(self, round_: Round) -> None:
        """A fill may cross a cancellation on its way, so that takes effect only now."""
        for each in self._cancelling:
            each.ended, each.answered = each.ended or "cancelled", True
        if round_.receipts is None:
            for each in (each for pending in self._pending for each in pending.waiting):
                each.answered = True  # perhaps among the receipts that are missing
        if self._exits and round_.after.positions is not None:
            self._end_exits(round_.after.positions)
        self.stops = [each for each in self.stops if each.filled or not each.needless]
        self._cancelling, self._day_orders = [], [e for e in self._day_orders if not (e.ended or e.done)]
        touched: tuple[Receipt | Order, ...] = (*(round_.receipts or ()), *(orders_of(round_) or ()))
        for key in {(each.ticker, each.side) for each in touched}:
            kept = [each for each in self._orders[key] if each.id or not each.done]
            self._orders[key] = dict.fromkeys(
                sorted(kept, key=lambda each: not (each.ended or each.done))[-REMEMBERED:]
            )

    def _settled(self, final: bool) -> Iterator[Outcome]:
        pending, self._pending = self._pending, []
        for each in pending:
            unanswered = [order for order in each.waiting if not order.answered]
            lapsed = next((order for order in unanswered if order.ended or final), None)
            if not unanswered or each.otherwise.reason == "overfilled":
                yield each.otherwise.at(each.round)
            elif lapsed is None and len(pending) <= REMEMBERED:
                self._pending.append(each)
            elif (
                lapsed
                and not lapsed.ended
                and (self._fills_late or lapsed.seen_open)
                and each.otherwise.verdict == "pass"
            ):
                yield unscorable("still_open", "the record ends before its order could fill").at(each.round)
            elif all(order.is_part_filled for order in unanswered) and each.otherwise.verdict == "pass":
                message = f"nothing says what became of the rest of the order to {unanswered[0].order}"
                yield unscorable("unexplained", message).at(each.round)
            else:
                order = (lapsed or unanswered[0]).order
                message = f"the order to {order} has no receipt for that quantity"
                yield failed("no_receipt", message, subject=order.ticker, expected=order.quantity).at(each.round)


def _working(orders: tuple[Order, ...], round_: Round, rubric: Rubric) -> Iterator[WorkingOrder]:
    decision = decision_of(round_)
    weights = len(orders) - len(decision.orders) if decision and decision.target_weights else 0
    named = map(Namer(round_.time), orders) if (round_.journal_format or 0) > MARKET_ONLY else orders
    for number, order in enumerate(named):
        money = WEIGHT_LEEWAY * abs(equity_shown(round_) or ZERO) + rubric.money(round_) if number < weights else ZERO
        yield WorkingOrder(order, round_, rubric, money / (order.notional or 1) * order.units)


def _is_orphan(exit_: Order, round_: Round) -> bool:
    """It is listed, with no position to close and no entry that waits to open one."""
    own = [each for each in round_.open_orders or () if each.ticker == exit_.ticker]
    flat = round_.after.positions is not None and not round_.after.positions.get(exit_.ticker)
    return flat and exit_ in own and all(each.parent for each in own)


def _verdict(round_: Round, strays: list[Outcome], unknown: bool, rubric: Rubric) -> Outcome:
    if round_.receipts is None:
        return unscorable("receipts_not_recorded")
    for each in round_.receipts:
        if each.requested is not None and each.quantity > each.requested + rubric.units(round_):
            return failed("overfilled", f"{words_for(each)} is more than was asked", subject=each.ticker)
    if unknown:
        return unscorable("orders_not_recorded")
    if round_.decided == Missing("call_failed") and not round_.fills:
        return unscorable("call_failed")
    if (decision := decision_of(round_)) and round_.orders and not decision.target_weights:
        decided = {(each.ticker, each.side) for each in decision.orders}
        if other := next((each for each in round_.orders if (each.ticker, each.side) not in decided), None):
            strays = [*strays, unscorable("not_read", f"`orders` has {other}, which the decision does not")]
    if round_.intents and (meant := {(each.ticker, each.side) for each in round_.intents}):
        reversed_ = (o for o in round_.orders or () if (o.ticker, o.side.opposite) in meant)
        if other := next((each for each in reversed_ if (each.ticker, each.side) not in meant), None):
            strays = [*strays, unscorable("not_read", f"`orders` has {other}, and `intents` the opposite")]
    return min(strays, key=lambda stray: stray.verdict != "fail", default=PASSED)


def _no_order(receipt: Receipt) -> Outcome:
    kind, what = "fill" if receipt.status is Status.FILLED else "rejection", words_for(receipt)
    money = receipt.price and receipt.price * receipt.quantity
    return failed(
        "no_order",
        f"the {kind} of {what} has no order of its own",
        subject=receipt.ticker,
        actual=receipt.quantity,
        money=money,
    )
