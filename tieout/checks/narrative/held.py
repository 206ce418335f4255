"""Judges that a ticker is said to be held, and which way."""

import re
from collections.abc import Sequence
from functools import cached_property

from tieout.checks.narrative.facts import Facts
from tieout.checks.narrative.findings import NOT_BINDING, Ruling, belied, undecided
from tieout.checks.outcome import PASSED
from tieout.checks.valuation import holdings
from tieout.evidence.orders import Order
from tieout.evidence.records import ZERO, Side
from tieout.prose.claims import Claim

_KEPT = re.compile(r"\bI (?:still (?:hold|own)|kept)\b", re.IGNORECASE)


class Held:
    def __init__(self, facts: Facts, orders: Sequence[Order]) -> None:
        self._facts, self._orders, self._foresees = facts, orders, facts.foresees

    def judge(self, claim: Claim) -> Ruling:
        ticker, states = claim.subjects[0], self._facts.states
        if wrong := self.wrong_way(claim):
            return wrong
        kept = not self._foresees and _KEPT.search(claim.quote) and claim.mood != "advised"
        gone = states[0].positions is not None and ticker not in holdings(states[0])
        if kept and gone and self._facts.fills_of(claim):
            return belied("holding", f"no {ticker} is left", claim, ZERO) if self._is_last(claim) else NOT_BINDING
        if any((state.positions or {}).get(ticker) for state in states):
            return Ruling(PASSED, how="as the account shows")
        if claim.mood == "advised" or any(order.ticker == ticker for order in self._orders):
            return NOT_BINDING
        if states[0].positions is None:
            return undecided("account_not_recorded", f"there is no record of whether {ticker} is held", claim)
        return belied("holding", f"the account holds no {ticker}", claim, ZERO)

    def _is_last(self, claim: Claim) -> bool:
        return claim.span >= self._last_spans[claim.subjects]

    @cached_property
    def _last_spans(self) -> dict[tuple[str, ...], tuple[int, int]]:
        return {each.subjects: each.span for each in self._facts.claims}

    def wrong_way(self, claim: Claim) -> Ruling | None:
        """A holding that is called long and is short, or the reverse."""
        if not (claim.side and claim.subjects) or claim.mood == "advised":
            return None
        ticker = claim.subjects[0]
        held = [holdings(state).get(ticker, ZERO) * claim.side.sign for state in self._facts.states]
        turning = self._foresees and any((each.ticker, each.side) == (ticker, claim.side) for each in self._orders)
        if min(held) < 0 >= max(held) and not turning:
            return belied(
                "holding", f"the account is {'short' if claim.side is Side.BUY else 'long'} {ticker}", claim, ZERO
            )
        return None
