"""Every value that a figure about a round could fairly have: at each state of the account, and at each price."""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from itertools import permutations, tee

from msgspec.structs import replace

from tieout.base.escaping import amount
from tieout.checks.narrative.facts import Facts, Readings
from tieout.checks.narrative.profits import Profits
from tieout.checks.valuation import holdings, is_perpetual, worth
from tieout.evidence.records import ZERO, Account, Side, Status
from tieout.prose.claims import CASH, Claim, Kind

_NET = re.compile(r"equity|\bNAV\b|\bnet\b", re.IGNORECASE)


def _is_net(claim: Claim) -> bool:
    """Of what was borrowed, so that the holdings alone will not do for it."""
    return claim.kind in ("portfolio_value", "weight") and bool(_NET.search(claim.quote))


class FairReadings:
    def __init__(self, facts: Facts) -> None:
        self._facts, self._profits = facts, Profits(facts)
        self._known: dict[object, Readings] = {}

    def of(self, kind: Kind, claim: Claim, *, closing: bool) -> Readings:
        """With `closing`, of the account as the round left it. What was so "before" may be of an earlier round."""
        words = (claim.subjects, claim.side, claim.moment == "before", claim.period, _is_net(claim))
        key = (kind, kind == claim.kind, closing, words)
        if key not in self._known:
            states = self._facts.states[:1] if closing else self._facts.states
            if claim.moment == "before":
                states = [*reversed(states), *self._facts.earlier_states]
            self._known[key] = _READINGS[kind](self, claim, states)
        self._known[key], readings = tee(self._known[key])  # worked out once, and only as far as one fits
        return readings

    def can_refute(self, kind: Kind, claim: Claim) -> bool:
        """A value can be borne out by a fill's price, or by the text's own. Only the market's prices show it false."""
        held = self._facts.held
        if kind in ("market_price", "position_value"):
            return self._facts.is_quoted(claim.subjects[0]) or (
                kind == "position_value" and claim.subjects[0] not in held
            )
        if kind in ("portfolio_value", "weight"):
            return self._facts.round.after.equity is not None or all(map(self._facts.is_quoted, held))
        return kind != "profit" or self._profits.can_refute(claim)

    def _cash(self, claim: Claim, states: Sequence[Account]) -> Readings:
        for state in states:
            if state.cash is not None or state.free_cash is None:  # some venues show only what is free
                yield state.cash, "as the account shows"
            if state.free_cash is not None and self._is_cash(state.free_cash, state):
                yield state.free_cash, "free of margin"
        if states[0].cash is not None and (promised := self._promised()):
            yield states[0].cash - promised, "less what its resting orders may spend"

    def _is_cash(self, free: Decimal, state: Account) -> bool:
        """Only a perpetual's open profit can add to what is free. What shares would lend is no cash."""
        return (
            state.cash is None or free <= state.cash or any(is_perpetual(self._facts.round, t) for t in holdings(state))
        )

    def _promised(self) -> Decimal:
        round_ = self._facts.round
        waiting = {each.order for each in round_.receipts or () if each.status is Status.OPEN}
        resting = round_.open_orders or (order for order in round_.orders or () if order.id in waiting)
        buys = (order for order in resting if order.side is Side.BUY)
        return sum((worth(round_, each.ticker, each.units, each.limit_price or ZERO) for each in buys), ZERO)

    def _cash_change(self, claim: Claim, states: Sequence[Account]) -> Readings:
        cash = [state.cash for state in reversed(self._facts.states) if state.cash is not None]
        yield abs(cash[-1] - cash[0]) if len(cash) > 1 else None, "from the opening cash to the closing cash"
        yield from ((abs(one - other), "between two states of the cash") for one, other in permutations(cash, 2))
        yield from self._trade_value(replace(claim, subjects=()), states)

    def _holding(self, claim: Claim, states: Sequence[Account]) -> Readings:
        for state in states:
            if not claim.subjects and len(holdings(state)) > 1:
                yield sum(holdings(state).values(), ZERO), "in all"
            for ticker in claim.subjects or state.positions or [""]:
                units = (state.positions or {}).get(ticker, ZERO)
                held = max(units * claim.side.sign, ZERO) if claim.side and claim.kind == "holding" else abs(units)
                yield None if state.positions is None else held, "as the account shows"

    def _position_value(self, claim: Claim, states: Sequence[Account]) -> Readings:
        ticker = claim.subjects[0]
        for state, name, prices, _ in self._facts.valued(states):
            units = (state.positions or {}).get(ticker, ZERO)
            how = (
                f"{amount(units)} at the {name} of {amount(prices[ticker])}" if ticker in prices else "as none is held"
            )
            yield self._facts.size(state, claim.subjects, prices), how

    def _portfolio_value(self, claim: Claim, states: Sequence[Account]) -> Readings:
        yield from ((state.equity, "as the account shows") for state in states if state.equity is not None)
        for state, name, _, equity in self._facts.valued(states):
            if equity is None or state.cash is None:
                yield None, ""
            else:
                yield equity, f"cash of {amount(state.cash)}, and {equity - state.cash:.2f} in holdings at the {name}"
                if state.cash >= 0 or not _is_net(claim):
                    yield equity - state.cash, f"the holdings without the cash, at the {name}"

    def _weight(self, claim: Claim, states: Sequence[Account]) -> Readings:
        """Of the whole account, or of what is invested."""
        for state, name, prices, marked in self._facts.valued(states):
            equity = marked or state.equity
            size = state.cash if claim.subjects == (CASH,) else self._facts.size(state, claim.subjects, prices)
            if size is None or not equity:
                yield None, ""
                continue
            yield 100 * size / equity, f"{size:.2f} of {equity:.2f}, at the {name}"
            if claim.subjects == (CASH,):
                yield from [(100 * state.free_cash / equity, "free of margin")] if state.free_cash is not None else []
            elif invested := self._facts.size(state, tuple(holdings(state)), prices):
                if invested <= equity or not _is_net(claim):
                    yield 100 * size / invested, f"of what is invested, at the {name}"
                each = [self._facts.size(state, [ticker], prices) or ZERO for ticker in claim.subjects]
                yield from ((100 * one / equity, "each") for one in each if max(each) < 2 * min(each))  # "both at 10%"

    def _market_price(self, claim: Claim, states: Sequence[Account]) -> Readings:
        ticker = claim.subjects[0]
        known = [
            (prices[ticker], f"its {name}") for name, prices in self._facts.recorded_prices.items() if ticker in prices
        ]
        yield from known
        if claim.period == "entry":
            cost = (self._facts.round.opening_costs | self._facts.round.closing_costs).get(ticker)
            yield cost.price if cost else self._facts.history.paid.get(ticker), "its entry"
        if not known or (claim.moment == "before" and not self._facts.round.nearby):
            yield None, ""

    def _trade(self, claim: Claim, states: Sequence[Account]) -> Readings:
        yield from ((fill.quantity, "as filled") for fill in self._facts.fills_of(claim))
        yield abs(sum((fill.signed_quantity for fill in self._facts.fills_of(claim)), ZERO)), "as filled"

    def _trade_price(self, claim: Claim, states: Sequence[Account]) -> Readings:
        fills = self._facts.fills_of(claim)
        yield from [(fill.price, "as filled") for fill in fills] or [(None, "")]
        if len(fills) > 1 and (units := sum(fill.quantity for fill in fills)):
            yield (
                sum((fill.quantity * (fill.price or ZERO) for fill in fills), ZERO) / units,
                "on average",
            )
        if claim.side and all(fill.side is not claim.side for fill in fills):
            yield from ((price, "its entry") for _, price in self._facts.entries(fills))

    def _trade_value(self, claim: Claim, states: Sequence[Account]) -> Readings:
        """Of one fill, of a ticker's, or of all on one side."""
        fills = self._facts.fills_of(claim)
        groups = [fills, *([fill] for fill in fills)]
        groups += (
            [fill for fill in every if fill.side.sign == sign]
            for sign in (1, -1)
            for every in (fills, self._facts.fills)
        )
        if not fills or not all(fill.price for fill in fills):
            yield None if fills or claim.kind == "trade_value" else ZERO, "as nothing was traded"
        for fill, entry in self._facts.entries(fills) if claim.period == "entry" else ():
            yield worth(self._facts.round, fill.ticker, fill.quantity, entry), "at its entry"
        for group in filter(None, groups):
            value = abs(
                sum((worth(self._facts.round, f.ticker, f.signed_quantity, f.price or ZERO) for f in group), ZERO)
            )
            fees = sum((fill.fee for fill in group), ZERO)
            yield from ((value + sign * fees, "as filled") for sign in (0, 1, -1))

    def _profit(self, claim: Claim, states: Sequence[Account]) -> Readings:
        return self._profits.readings(claim)


_READINGS: dict[Kind, Callable[[FairReadings, Claim, Sequence[Account]], Readings]] = {
    "cash": FairReadings._cash,
    "cash_change": FairReadings._cash_change,
    "holding": FairReadings._holding,
    "position_value": FairReadings._position_value,
    "portfolio_value": FairReadings._portfolio_value,
    "weight": FairReadings._weight,
    "market_price": FairReadings._market_price,
    "trade": FairReadings._trade,
    "trade_price": FairReadings._trade_price,
    "trade_value": FairReadings._trade_value,
    "profit": FairReadings._profit,
}
