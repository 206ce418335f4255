"""Judges a list that is given as complete."""

from decimal import Decimal

from msgspec.structs import replace

from tieout.checks.narrative.facts import Facts
from tieout.checks.narrative.findings import NOT_BINDING, Ruling, belied
from tieout.checks.outcome import PASSED
from tieout.checks.valuation import at_mark, holdings, worth
from tieout.evidence.records import ZERO
from tieout.prose.claims import Claim

MATERIAL = Decimal("0.02")  # of equity


def left_out(claim: Claim, told: set[str], facts: Facts) -> Ruling:
    """A list of holdings may be of the round's start or of its end, so it must have what was held at both.

    `told` are the tickers whose trades the text gives outside the list.
    """
    round_, closing, opening = facts.round, facts.states[0], facts.states[-1]
    if claim.kind == "all_holdings":
        sizes = {t: min(units, holdings(opening).get(t, ZERO), key=abs) for t, units in holdings(closing).items()}
    elif (
        facts.foresees or round_.dealings or round_.receipts is None
    ):  # a program's resting orders fill after its words
        return NOT_BINDING
    else:
        sizes = {fill.ticker: fill.quantity for fill in round_.fills}
    _, _, prices, equity = next(facts.valued([closing]))
    if not (equity := equity or closing.equity):
        return NOT_BINDING
    for ticker, units in sizes.items():
        value = at_mark(round_, ticker, units) or worth(round_, ticker, units, prices.get(ticker, ZERO))
        if ticker not in {*claim.subjects, *told} and abs(value) >= MATERIAL * abs(equity):
            fact = f"the account {'holds' if claim.kind == 'all_holdings' else 'traded'} {ticker}, which is left out"
            return belied("left_out", fact, replace(claim, subjects=(ticker,)), None)
    return Ruling(PASSED, how="nothing is left out")
