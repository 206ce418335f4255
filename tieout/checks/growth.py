"""The growth of one unit of money in an account. What was paid in or out is neither a gain nor a loss."""

import re
from decimal import Decimal

from tieout.checks.drawdown import Peak
from tieout.checks.valuation import equity_after, is_perpetual, marked_after, marked_equity, traded, values, worth
from tieout.evidence.records import ZERO, Account, CashFlow, Transfer
from tieout.evidence.rounds import Round
from tieout.evidence.splits import is_split, splits

# What holding and trading earn or cost. A cash flow of any other kind is the owner's money.
CHARGES = frozenset({"borrow", "fee", "commission", "tax", "rebate"})
EARNINGS = CHARGES | {"dividend", "interest", "coupon", "funding"}
OWNERS = frozenset({"deposit", "withdrawal", "transfer"})
PAYOUTS = frozenset({"dividend", "reinvestment", "settlement", "expiry", "expiration"})  # of units
LARGEST_MOVE = Decimal("0.25")  # of its holdings, between an account's opening equity and its first marks
REBATE = Decimal("0.0005")  # of a trade's value: more than venues pay


def kind_of(movement: CashFlow | Transfer) -> str:
    """`margin_interest` is interest, and `ADR fees` are a fee."""
    words = [word.removesuffix("s") for word in re.findall("[a-z]+", movement.kind.lower())]
    words += ["tax"] if words[-1:] == ["withholding"] else []
    return words[-1] if words and words[-1] in EARNINGS else " ".join(words)


def paid_in(round_: Round) -> Decimal:
    """In money or in units, less what was taken out. Without an opening state, the account begins at the close."""
    if round_.opening is None:
        return ZERO
    marks, moved = round_.marks or {}, (each for each in round_.transfers if kind_of(each) in OWNERS)
    units = (worth(round_, each.ticker, each.quantity, marks[each.ticker]) for each in moved if each.ticker in marks)
    return sum((flow.amount for flow in round_.cash_flows if kind_of(flow) not in EARNINGS), sum(units, ZERO))


def _opening_equity(round_: Round, opening: Account) -> Decimal | None:
    """As recorded, since the prices of that moment are not. No check reads it, so it must be near the marks."""
    if any(map(is_split, round_.transfers)) and opening.positions and not round_.journal_format:
        return None  # its units are the old ones, and the marks are of the new
    marked, stated = marked_equity(round_, opening, round_.marks), opening.equity
    if stated is None or round_.journal_format:
        return marked if stated is None else stated
    gross = sum(map(abs, (values(round_, opening, round_.marks) or {}).values()), ZERO)
    if marked is None:  # the round's close, and all that it held or traded, bound it instead
        closing, closed = marked_after(round_)
        if closed is None or closing is None or round_.receipts is None or round_.transfers or round_.settlements:
            return stated
        marked = closed - sum(flow.amount for flow in round_.cash_flows)
        gross = sum(map(abs, closing.values()), ZERO) + sum(traded(round_, fill) for fill in round_.fills)
    return stated if marked - stated <= LARGEST_MOVE * gross else marked


class Curve:
    def __init__(self) -> None:
        self.growth, self.drawdown, self.worst_drawdown, self.steps = 1.0, 0.0, 0.0, 0
        self._peak = Peak(1.0)
        self._equity: Decimal | None = None
        self._paid_in: Decimal | None = ZERO  # None once units came or went that cannot be valued
        self._marks: dict[str, Decimal] = {}
        self._refundable = ZERO

    def take(self, round_: Round) -> None:
        if self._equity is None and (opening := round_.opening):
            self._equity, self._paid_in = _opening_equity(round_, opening), ZERO
        flows = [flow.amount for flow in round_.cash_flows if kind_of(flow) not in EARNINGS]
        for paid in (
            *flows,
            self._beyond_refunds(round_),
            *(self._paid_in_units(each, round_) for each in round_.transfers),
        ):
            self._paid_in = None if paid is None or self._paid_in is None else self._paid_in + paid
        self._marks.update(round_.marks or {})
        if (equity := equity_after(round_)) is None:
            return
        if self._equity and self._paid_in is not None:
            self.growth *= float((equity - self._paid_in) / self._equity)
            self._peak.see(self.growth)
            self.drawdown = abs(self._peak.drawdown(self.growth))
            self.worst_drawdown = max(self.worst_drawdown, self.drawdown)
            self.steps += 1
        self._equity, self._paid_in = equity, ZERO

    def go_on_from(self, earlier: "Curve") -> None:
        """Its growth starts anew, but from the equity and below the peak that the same account had."""
        self._equity, self._paid_in, self._refundable = earlier._equity, earlier._paid_in, earlier._refundable
        self._peak.see(1 / (1 - earlier.drawdown) if earlier.drawdown < 1 else 1.0)

    def _beyond_refunds(self, round_: Round) -> Decimal:
        """No more can come back than was charged, or than a venue pays for a trade."""
        self._refundable += sum(fill.fee + REBATE * traded(round_, fill) for fill in round_.fills)
        self._refundable -= sum(flow.amount for flow in round_.cash_flows if kind_of(flow) in CHARGES)
        excess, self._refundable = max(-self._refundable, ZERO), max(self._refundable, ZERO)
        return excess

    def _paid_in_units(self, transfer: Transfer, round_: Round) -> Decimal | None:
        ticker, kind = transfer.ticker, kind_of(transfer)
        owned = round_.opening is None or round_.opening.positions is None or ticker in round_.opening.positions
        if round_.journal_format or (kind in PAYOUTS and owned):
            return ZERO
        mark, last = (round_.marks or {}).get(ticker), self._marks.get(ticker)
        if is_perpetual(round_, ticker):  # one that leaves takes its open profit with it
            cost, price = round_.opening_costs.get(ticker) if kind in OWNERS else None, mark or last
            return worth(round_, ticker, transfer.quantity, price - cost.price) if cost and price else ZERO
        split = splits(round_).get(ticker) if is_split(transfer) else None
        last = last or (next((each.price for each in split.earlier if each.price), None) if split else None)
        if split and split.price_after and last and split.divided(last):
            return ZERO
        return None if (price := mark or last) is None else worth(round_, ticker, transfer.quantity, price)
