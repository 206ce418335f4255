"""An order as the audit follows it, from its decision to its last receipt."""

from datetime import datetime, timedelta
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal

from msgspec.structs import replace

from tieout.base.escaping import amount
from tieout.base.times import day, has_zone, moment
from tieout.checks.outcome import PASSED, Outcome, failed, unscorable
from tieout.checks.rubric import Rubric
from tieout.checks.valuation import worth
from tieout.evidence.events import MARKET_ONLY
from tieout.evidence.orders import INERT_TERMS, LIFETIME_TERMS, TRIGGER_TERMS, Order
from tieout.evidence.records import ZERO, Receipt, Side, Status
from tieout.evidence.rounds import Round
from tieout.evidence.splits import Split

LOT = Decimal("0.05")  # of a size: what rounding to a lot, and a fee in the asset, may take off
TICK = Decimal("0.001")  # of its price: how far a venue's rounding may move an order
LONGEST_CLOSURE = timedelta(days=11)  # of an exchange, for the Chinese New Year
ZONES_APART, CLOCKS_APART = timedelta(days=1), timedelta(minutes=15)
ENDINGS = {
    "cancelled": "it had been cancelled",
    "expired": "it had expired",
    "rejected": "it had been rejected",
    "exit_outlived": "the position that it was to close had ended",
}


class WorkingOrder:
    def __init__(self, order: Order, placed: Round, rubric: Rubric, leeway: Decimal = ZERO) -> None:
        """`leeway` is in units, for an order that stands for a weight, which each engine sizes in its own way."""
        self.order, self.placed, self._rubric = order, placed, rubric
        self.size, self.leeway = order.units, leeway
        self.id, self.bound = order.id, False  # a receipt binds it to the id that the venue uses
        self.filled = self._spent = ZERO
        self.last_fill: Receipt | None = None
        self.answered = self.seen_open = False
        self.ended: str | None = None  # one of ENDINGS
        self.exits: list[WorkingOrder] = []
        self.twin: WorkingOrder | None = None  # of an exit: the other one
        self.not_before: str | None = None  # the earliest that it can have been sent
        self.informed: datetime | None = None  # the time of the last thing that its decision saw
        self._dates = {day(placed.time)}
        self._aged = False  # it expired by the calendar, which knows no holidays

    @property
    def is_exit(self) -> bool:
        return self.order.parent is not None

    @property
    def by_value(self) -> bool:
        return self.order.notional is not None and not self.leeway

    @property
    def needs_answer(self) -> bool:
        """A log may list only fills, so an order that waits for its price needs no receipt. Nor does a small shift."""
        small = self.leeway and (self.size < max(self.leeway, Decimal(1)) or self.placed.journal_format)
        return self.order.at_market and not small and self.order.unread_term not in TRIGGER_TERMS

    @property
    def left(self) -> Decimal:
        return self.size - self.filled

    @property
    def done(self) -> bool:
        if self.by_value:
            return self._spent >= (self.order.notional or ZERO)
        return bool(self.filled) and self.left + self.leeway <= self._rubric.units(self.placed)

    @property
    def is_part_filled(self) -> bool:
        """By fills that are surely its own."""
        return bool(self.filled) and (self.bound or self.by_value)

    @property
    def needless(self) -> bool:
        """An exit whose entry opened nothing, whose position has ended, or whose twin has filled."""
        return self.is_exit and (not self.size or self.ended == "exit_outlived" or bool(self.twin and self.twin.filled))

    @property
    def lasts_a_day(self) -> bool:
        return self.order.time_in_force == "day" and self.order.unread_term not in LIFETIME_TERMS

    def age(self, round_: Round) -> None:
        """A day order may be sent after the close, so it lasts through the next weekday that has a round."""
        if round_.journal_format or moment(round_.time).weekday() < 5:
            self._dates.add(day(round_.time))
        if len(self._dates) > 2 and not self.ended:
            self.ended, self._aged = "expired", not round_.journal_format

    def renew(self, round_: Round) -> None:
        """The source lists it as open, so its lifetime is not the default one."""
        self._dates, self.seen_open = {day(round_.time)}, True

    def restate(self, split: Split) -> None:
        """As a broker adjusts it. Brokers round the new prices either way, so the looser is taken."""
        order = self.order

        def price(old: Decimal | None, side: Side) -> Decimal | None:
            if not old:
                return old
            new = split.price(old)
            tick = Decimal(1).scaleb(min(int(old.as_tuple().exponent), -2 if new >= 1 else new.adjusted() - 3))
            return (new / tick).to_integral_value(ROUND_CEILING if side is Side.BUY else ROUND_FLOOR) * tick

        self.order = replace(
            order,
            quantity=order.quantity and split.units(order.quantity),
            limit_price=price(order.limit_price, order.side),
            stop_price=price(order.stop_price, order.side),
            stop_loss=price(order.stop_loss, order.side.opposite),
            take_profit=price(order.take_profit, order.side.opposite),
        )
        self.size, self.filled, self.leeway = map(split.units, (self.size, self.filled, self.leeway))

    def amend(self, listed: Order) -> Outcome | None:
        """Takes the prices that the source now lists under its id. Nobody is seen to have asked for a worse limit."""
        order, sign = self.order, self.order.side.sign
        if order.stop_price and listed.stop_price and sign * (listed.stop_price - order.stop_price) < 0:
            self.order = replace(order, stop_price=listed.stop_price)  # a looser one is `rule.stop_placed`'s to find
        old, new = order.limit_price, listed.limit_price
        if not (old and new) or old == new:
            return None
        self.order = replace(self.order, limit_price=new)
        if listed.quantity and abs(listed.quantity * new - self.left * old) <= self.left * old * TICK:
            self.size = self.filled + listed.quantity  # as for a split, of a ticker that is not held
        elif sign * (new - old) > 0 and not order.stop_price:
            return unscorable("unexplained", f"the order to {order} is listed at {amount(new)}, with no order for it")
        return None

    def is_listed_as(self, listed: Order) -> bool:
        if listed.id is not None and self.bound:
            return listed.id in (self.id, self.order.id)
        return (listed.limit_price, listed.stop_price) == (self.order.limit_price, self.order.stop_price)

    def has_room(self, receipt: Receipt) -> bool:
        rubric, round_ = self._rubric, self.placed
        if self.by_value:
            most = (self.order.notional or ZERO) * (1 + rubric.spread_tolerance) + rubric.money(round_)
            return receipt.status is not Status.FILLED or self._spent + self._value(receipt) <= most
        room = self.left if receipt.status is Status.FILLED else self.size
        asked_otherwise = receipt.requested is not None and not (self.leeway or self.is_exit or self.is_asked(receipt))
        return receipt.quantity <= room + self.leeway + rubric.units(round_) and not asked_otherwise

    def is_asked(self, receipt: Receipt) -> bool:
        asked = receipt.quantity if receipt.requested is None else receipt.requested
        return abs(asked - self.size) <= self._rubric.units(self.placed)

    def is_about(self, receipt: Receipt) -> bool:
        """For an order that was not given in units: it has had no receipt, and this one is near its size."""
        asked = receipt.requested or receipt.quantity
        return self.order.notional is not None and not self.answered and self.size / 2 <= asked <= self.size * 2

    def _value(self, fill: Receipt) -> Decimal:
        """An engine may size a notional at the fill's price, or at the one that the agent was shown."""
        prices = filter(None, (fill.price, (self.placed.quotes or self.placed.marks or {}).get(fill.ticker)))
        return worth(self.placed, fill.ticker, fill.quantity, min(prices, default=ZERO))

    def take(self, receipt: Receipt) -> None:
        either_exit = self.twin is not None and receipt.status is Status.OPEN  # nothing says which is meant
        if receipt.order is not None and not (self.bound or either_exit):
            self.id, self.bound = str(receipt.order), True
        if receipt.status is Status.FILLED:
            self.filled, self.last_fill = self.filled + receipt.quantity, receipt
            self._spent += self._value(receipt) if self.by_value else ZERO
        elif receipt.status is Status.OPEN:
            self.seen_open = True
        else:
            self.ended = self.ended or receipt.status.value
        # A part with nothing to say that it is one leaves the rest unanswered.
        explained = self.is_asked(receipt) or self._is_nearly_done(receipt) or bool(self.placed.journal_format)
        if receipt.status is not Status.OPEN or not self.needs_answer:  # a market order cannot stay open
            self.answered |= explained or self.done or receipt.status not in (Status.FILLED, Status.REJECTED)

    def _is_nearly_done(self, receipt: Receipt) -> bool:
        """But for a venue's rounding to its lots, which can take half of a sum of money."""
        if self.order.notional is not None:
            spent = self._spent if self.by_value and receipt.price and receipt.requested is None else None
            return spent is None or not self.filled or spent * 2 >= self.order.notional
        if self.bound:
            return not self.filled or self.left <= self.size * LOT
        # Without an id, only the dropping of its last decimals shows that the fill is all that the order will get.
        step = Decimal(1).scaleb(min(int(self.filled.normalize().as_tuple().exponent), 0))
        return self.left < step and self.left <= self.size * LOT

    def price_breach(self, fill: Receipt) -> Outcome | None:
        order, price = self.order, fill.price
        if price is None or order.unread_term == "type":
            return None
        if order.limit_price is not None:
            if order.side.sign * (price - order.limit_price) > order.limit_price / 10**6:
                return self._broken(
                    "limit", fill, f"beyond its limit of {amount(order.limit_price)}", order.limit_price
                )
        elif order.stop_price is not None and not is_at_stop(fill, order.stop_price, self._rubric):
            return self._broken("stop", fill, f"short of its stop of {amount(order.stop_price)}", order.stop_price)
        return None

    def verdict(self, fill: Receipt, round_: Round, unplaced_at: str | None = None) -> Outcome:
        """On a fill that it has not yet taken."""
        if ended := self.ended or self._expired_by(fill, round_):
            shut = "; if the market was shut, list it in `open_orders`" if self._aged and self.order.at_market else ""
            return self._broken(ended, fill, f"when {ENDINGS[ended]}{shut}")
        if fill.time and (early := self._too_early(fill.time, unplaced_at)):
            return self._broken("backdated", fill, early)
        if not self.has_room(fill):
            return self._broken("size", fill, f"beyond the order to {self.order}")
        if breach := self.price_breach(fill):
            return breach
        if fill.price is None and not self.order.at_market:
            return unscorable("fill_price_not_recorded", "the evidence is incomplete: a fill has no price")
        order = self.order
        if order.unsupported and not self._keeps_any_meaning(fill, round_):
            return unscorable("terms_not_read", f"the order's `{order.unsupported}` cannot be read as one of its terms")
        if not order.at_market and order.limit_price is None and order.stop_price is None:
            return unscorable("terms_not_read", f"the {order.type} order has no price")
        return PASSED

    def _too_early(self, time: str, unplaced_at: str | None) -> str | None:
        if self.not_before and moment(time) < moment(self.not_before) - ZONES_APART:
            return f"on {day(time)}, before it was ordered"
        if unplaced_at:
            return f"at {time}, and at {unplaced_at} it had not been ordered"
        if self.informed and has_zone(time) and moment(time) < self.informed - CLOCKS_APART:
            return f"at {time}, before the data that it was decided on"
        return None

    def _expired_by(self, fill: Receipt, round_: Round) -> str | None:
        """In a log of few rounds, only the fill's own time shows how long the order had waited."""
        if not (self.lasts_a_day and fill.time) or round_ is self.placed or day(fill.time) >= day(round_.time):
            return None
        waited = moment(day(fill.time)) - moment(min(self._dates))
        return "expired" if waited > LONGEST_CLOSURE and not round_.journal_format else None

    def _keeps_any_meaning(self, fill: Receipt, round_: Round) -> bool:
        """Whether the fill honours the term that was not read, whatever that meant."""
        term, quoted = self.order.unread_term, self.order.quoted_price
        if quoted and fill.price is not None:
            return fill.side.sign * (fill.price - quoted) <= quoted * self._rubric.spread_tolerance
        return term in INERT_TERMS or (term in LIFETIME_TERMS and round_ is self.placed)

    def _broken(self, reason: str, fill: Receipt, how: str, expected: Decimal | None = None) -> Outcome:
        at = "" if fill.price is None else f" at {amount(fill.price)}"
        message = f"{words_for(fill)} filled{at}, {how}"
        if self.placed.journal_format == MARKET_ONLY:
            message += "; journals of format 1 fill every order at the market, so record this agent anew"
        money = fill.price and worth(self.placed, fill.ticker, fill.quantity, fill.price - (expected or ZERO))
        return failed(
            reason, message, subject=fill.ticker, expected=expected, actual=expected and fill.price, money=money
        )


def words_for(receipt: Receipt) -> str:
    return f"{receipt.side} {amount(receipt.quantity)} {receipt.ticker}"


def is_at_stop(fill: Receipt, stop: Decimal, rubric: Rubric) -> bool:
    """Once set off, a stop takes what the market gives, which can be a little better."""
    return fill.price is None or fill.side.sign * (fill.price - stop) >= -stop * rubric.spread_tolerance
