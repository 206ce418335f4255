"""The least that a long position can have cost, when part of it was bought out of sight."""

from collections.abc import Mapping
from decimal import Decimal

from tieout.evidence.records import ZERO, Receipt, Side
from tieout.evidence.rounds import Round
from tieout.evidence.splits import units_made


class Lots:
    """Takes an account's rounds in order. Which lots a sale takes is the broker's choice, so none is ever used up."""

    def __init__(self) -> None:
        self._unseen: dict[str, Decimal] = {}  # units
        self._lowest: dict[str, Decimal] = {}  # of the prices paid for the others
        self._held: dict[str, Decimal] = {}  # as far as the fills and transfers that were seen account for it

    def take(self, round_: Round, opening: Mapping[str, Decimal] | None) -> None:
        if not (round_.receipts or round_.transfers):
            return
        for ticker in {each.ticker for each in round_.fills} | {each.ticker for each in round_.transfers}:
            held = (opening or {}).get(ticker, ZERO)
            if not held or held != self._held.get(ticker):
                self._unseen[ticker], self._held[ticker] = max(held, ZERO), held
                self._lowest.pop(ticker, None)
        for each in round_.transfers:
            self._unseen[each.ticker] += max(each.quantity, ZERO)
            self._held[each.ticker] += each.quantity
        for fill in round_.fills:
            self._held[fill.ticker] += fill.signed_quantity
            if fill.side is Side.BUY:
                self._lowest[fill.ticker] = min(price := fill.price or ZERO, self._lowest.get(fill.ticker, price))
        for ticker in list(self._held) if opening is None else units_made(round_):
            del self._held[ticker]  # so that all of it is unseen from now on
            self._lowest.pop(ticker, None)

    def least_cost(self, sale: Receipt) -> Decimal:
        seen = max(sale.quantity - self._unseen.get(sale.ticker, ZERO), ZERO)
        return seen * self._lowest.get(sale.ticker, ZERO)
