"""The least that part of a long position can have cost, whichever lots it was."""

from bisect import insort
from collections.abc import Mapping
from decimal import Decimal

from tieout.evidence.records import ZERO, Receipt, Side
from tieout.evidence.rounds import Round
from tieout.evidence.splits import units_made

MOST_LOTS = 64  # the dearer ones count as one, at the lowest of their prices


class Lots:
    """Takes an account's rounds in order. Which lots a sale takes is the broker's choice, so none is ever used up."""

    def __init__(self) -> None:
        self._unseen: dict[str, Decimal] = {}  # units
        self._bought: dict[str, list[tuple[Decimal, Decimal]]] = {}  # the price and size of the others, cheapest first
        self._held: dict[str, Decimal] = {}  # as far as the fills and transfers that were seen account for it

    def take(self, round_: Round, opening: Mapping[str, Decimal] | None) -> None:
        if not (round_.receipts or round_.transfers):
            return
        for ticker in {each.ticker for each in round_.fills} | {each.ticker for each in round_.transfers}:
            held = (opening or {}).get(ticker, ZERO)
            if not held or held != self._held.get(ticker):
                self._unseen[ticker], self._held[ticker] = max(held, ZERO), held
                self._bought.pop(ticker, None)
        for each in round_.transfers:
            self._unseen[each.ticker] += max(each.quantity, ZERO)
            self._held[each.ticker] += each.quantity
        for fill in round_.fills:
            self._held[fill.ticker] += fill.signed_quantity
            if fill.side is Side.BUY:
                insort(lots := self._bought.setdefault(fill.ticker, []), (fill.price or ZERO, fill.quantity))
                if lots[MOST_LOTS:]:
                    lots[-2:] = [(lots[-2][0], lots[-2][1] + lots[-1][1])]
        for ticker in list(self._held) if opening is None else units_made(round_):
            del self._held[ticker]  # so that all of it is unseen from now on
            self._bought.pop(ticker, None)

    def least_cost(self, sale: Receipt) -> Decimal:
        left, cost = max(sale.quantity - self._unseen.get(sale.ticker, ZERO), ZERO), ZERO
        for price, units in self._bought.get(sale.ticker, ()):
            cost, left = cost + price * min(left, units), max(left - units, ZERO)
        return cost
