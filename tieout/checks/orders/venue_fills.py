"""Fills that a venue makes by itself, and that so need no order of the agent's."""

import re
from decimal import Decimal

from tieout.checks.growth import kind_of
from tieout.checks.orders.working_order import is_at_stop
from tieout.checks.rubric import Rubric
from tieout.checks.valuation import is_perpetual, traded
from tieout.evidence.records import Receipt, Side
from tieout.evidence.rounds import Round
from tieout.evidence.splits import splits, units_made

_REINVESTED = re.compile(r"reinv|drip", re.IGNORECASE)
FORCED = re.compile(r"liquidat|deleverag|\badl\b|delist", re.IGNORECASE)
_DELIVERED = re.compile(r"assign|exercis", re.IGNORECASE)


class VenueFills:
    """Takes an account's rounds in order. `held` is of a fill's ticker, just before it."""

    _round: Round
    _last: Round | None

    def __init__(self, rubric: Rubric) -> None:
        self._rubric = rubric
        self._dividends: list[Decimal] = []  # of this round and the last, as far as they are not yet reinvested

    def turn_to(self, round_: Round, last: Round | None) -> None:
        self._round, self._last = round_, last
        if round_.cash_flows or self._dividends:
            recent = len(_dividends(last)) if last else 0
            self._dividends = [*(self._dividends[-recent:] if recent else ()), *_dividends(round_)]

    def is_forced(self, fill: Receipt, held: Decimal) -> bool:
        """By a stop that the platform recorded, or in a liquidation."""
        round_ = self._round
        if not closes(fill, held, round_, self._rubric):
            return False
        levered = round_.borrowing or is_perpetual(round_, fill.ticker) or fill.side is Side.BUY
        liquidated = levered and FORCED.search(fill.reason or "")
        return bool(liquidated or self.stop_of(fill))

    def stop_of(self, fill: Receipt) -> Decimal | None:
        """The recorded stop that it is at."""
        round_ = self._round
        stops = [(recorded or {}).get(fill.ticker) for recorded in (self._last and self._last.stops, round_.stops)]
        if stops[0] and (split := splits(round_).get(fill.ticker)) and split.precedes(fill):
            stops[0] = split.price(stops[0])
        reached = (stop for stop in stops if stop and is_at_stop(fill, stop, self._rubric))
        return None if round_.journal_format else next(reached, None)

    def reinvest(self, fill: Receipt, held: Decimal) -> bool:
        """Spends a dividend on it, if its reason or its very sum says so, and it adds to what is held."""
        value, slack = traded(self._round, fill), self._rubric.money(self._round)
        if not (fill.side is Side.BUY and value and held > 0):
            return False
        if _REINVESTED.search(fill.reason or "") and value <= sum(self._dividends) + slack:
            self._dividends = [sum(self._dividends, -value)]
            return True
        if paid := next((each for each in self._dividends if abs(each - value) <= slack), None):
            self._dividends.remove(paid)
        return bool(paid)

    def is_delivery(self, fill: Receipt) -> bool:
        """Of the shares behind an option that leaves in the same round."""
        leaving = (*(each.ticker for each in self._round.settlements), *(each.ticker for each in self._round.transfers))
        return bool(_DELIVERED.search(fill.reason or "")) and any(
            each != fill.ticker and each.startswith(fill.ticker) for each in leaving
        )

    def is_fraction(self, fill: Receipt, held: Decimal) -> bool:
        """Of a share, which a broker pays out after a split."""
        split = any(fill.ticker in units_made(each) for each in (self._last, self._round) if each)
        left = held + fill.signed_quantity
        whole = left == left.to_integral_value()
        return split and fill.quantity < 1 and whole and closes(fill, held, self._round, self._rubric)


def closes(fill: Receipt, held: Decimal, round_: Round, rubric: Rubric) -> bool:
    return fill.quantity <= -fill.side.sign * held + rubric.units(round_)


def _dividends(round_: Round) -> list[Decimal]:
    return [flow.amount for flow in round_.cash_flows if kind_of(flow) == "dividend" and flow.amount > 0]
