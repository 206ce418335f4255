"""What each position cost, and so what each trade gained, by average cost. This is the auditor's own reckoning."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from itertools import compress
from operator import not_

from msgspec.structs import replace

from tieout.base.serial import Record
from tieout.evidence.records import ZERO, Account, Receipt
from tieout.evidence.splits import Split

ENTRY_ROUNDING = Decimal("0.0001")  # of the price: venues keep an average entry to about five digits
LARGEST_FEE = Decimal("0.01")


class Cost(Record):
    """Of one unit of a position."""

    price: Decimal
    fee: Decimal | None = None  # None where the position was opened out of sight
    lots: tuple[Decimal, Decimal] | None = None  # the lowest and the highest price paid, if those were seen
    divided: bool = False  # part of the position has been closed, and which lots went is the broker's choice
    taken: tuple[Decimal, Decimal] | None = (ZERO, ZERO)  # by those parts: at average cost, and as the source says

    def agrees_with(self, recorded: Decimal) -> bool:
        """Within the digits that the source shows, and never loosely."""
        last_digit = Decimal(1).scaleb(min(int(recorded.as_tuple().exponent), -2))
        return abs(self.price - recorded) <= max(last_digit, self.price * ENTRY_ROUNDING)

    def may_be(self, recorded: Decimal) -> bool:
        """That of some of its lots, with their fees or without."""
        return self.lots is not None and self.lots[0] <= recorded <= self.lots[1] * (1 + LARGEST_FEE)

    def after(self, split: Split) -> "Cost":
        lots = self.lots and (split.price(self.lots[0]), split.price(self.lots[1]))
        return replace(self, price=split.price(self.price), fee=self.fee and split.price(self.fee), lots=lots)


class Closing(Record):
    """The part of a trade that reduced a position."""

    units: Decimal  # signed as the position was
    cost: Cost | None
    last: bool = False  # nothing of the position is left


class Reckoning(Record):
    closings: tuple[Closing | None, ...]  # one for each trade
    costs: dict[str, Cost]  # of the positions that the trades leave


def as_recorded(costs: Mapping[str, Cost], account: Account | None) -> dict[str, Cost]:
    """A recorded entry price takes the place of one that it disagrees with, so that a break does not cascade."""
    if not (recorded := account and account.entry_prices):
        return dict(costs)
    differing = {
        ticker: Cost(price, lots=cost.lots if cost and cost.may_be(price) else None)
        for ticker, price in recorded.items()
        if not (cost := costs.get(ticker)) or not cost.agrees_with(price)
    }
    return {**costs, **differing}


def reckon(
    positions: Mapping[str, Decimal],
    opening: Mapping[str, Cost],
    trades: Sequence[Receipt],
    splits: Mapping[str, Split],
) -> Reckoning:
    """Each trade is reckoned in its own units: the old ones before its ticker's split, and the new ones after."""
    if not splits:
        return _reckon(positions, opening, trades)
    is_late = [each.ticker in splits and splits[each.ticker].precedes(each) for each in trades]
    early, late = list(compress(trades, map(not_, is_late))), list(compress(trades, is_late))
    first = _reckon(positions, opening, early)
    held = {ticker: split.held + split.made for ticker, split in splits.items()}
    costs = {t: cost for t, cost in first.costs.items() if t not in splits}
    costs |= {t: first.costs[t].after(split) for t, split in splits.items() if t in first.costs and split.is_exact}
    second = _reckon(held, costs, late)
    closings = iter(first.closings), iter(second.closings)
    return Reckoning(tuple(next(closings[after]) for after in is_late), second.costs)


def _reckon(positions: Mapping[str, Decimal], opening: Mapping[str, Cost], trades: Sequence[Receipt]) -> Reckoning:
    if not trades:
        return Reckoning((), dict(opening))
    held, costs, closings = dict(positions), dict(opening), []
    unordered = _crossed(trades)
    for trade in trades:
        ticker, units, before = trade.ticker, trade.signed_quantity, held.get(trade.ticker, ZERO)
        closed = min(abs(units), abs(before)).copy_sign(before) if units * before < 0 else ZERO
        held[ticker], kept, opened = before + units, abs(before - closed), abs(units + closed)
        cost = costs.pop(ticker, None)
        if cost and closed:  # closing all of it at once gains the same by any method
            cost = replace(cost, divided=True) if kept or cost.divided else replace(cost, lots=None)
        closings.append(Closing(closed, cost, bool(closed and not kept)))
        if cost and closed and kept:
            cost = replace(cost, taken=_taken(cost, closed, trade))
        if opened:
            cost = _added(cost if kept else None, kept, opened, trade)
        if cost and held[ticker]:
            costs[ticker] = cost
    known = (None if trade.ticker in unordered else closing for trade, closing in zip(trades, closings, strict=True))
    return Reckoning(tuple(known), {ticker: cost for ticker, cost in costs.items() if ticker not in unordered})


def _taken(cost: Cost, closed: Decimal, trade: Receipt) -> tuple[Decimal, Decimal] | None:
    if cost.taken is None or trade.price is None or trade.realized_pnl is None:
        return None
    return cost.taken[0] + closed * (trade.price - cost.price), cost.taken[1] + trade.realized_pnl


def _crossed(trades: Sequence[Receipt]) -> set[str]:
    """Tickers that the account traded with itself. Neither leg came first, and venues book that in their own ways."""
    legs = {(each.ticker, each.time, each.price, each.signed_quantity) for each in trades if ":" in (each.time or "")}
    return {ticker for ticker, time, price, units in legs if units and (ticker, time, price, -units) in legs}


def _added(cost: Cost | None, kept: Decimal, opened: Decimal, trade: Receipt) -> Cost | None:
    if trade.price is None or (kept and cost is None):
        return None
    price, fee = trade.price, trade.fee / trade.quantity
    if cost is None:
        return Cost(price, fee, (price, price))

    def mean(old: Decimal, new: Decimal) -> Decimal:
        return (kept * old + opened * new) / (kept + opened)

    lots = cost.lots and (min(cost.lots[0], price), max(cost.lots[1], price))
    fees = None if cost.fee is None else mean(cost.fee, fee)
    return replace(cost, price=mean(cost.price, price), fee=fees, lots=lots)
