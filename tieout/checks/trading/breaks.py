"""How a break in the books is told, with what may have caused it."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal

from msgspec.structs import replace

from tieout.base.escaping import amount
from tieout.checks.outcome import Outcome, failed
from tieout.checks.valuation import at_mark, equity_after, worth
from tieout.evidence.records import ZERO, Receipt, Side
from tieout.evidence.rounds import Round

INCOMPLETE = "the evidence is incomplete"
BROKEN, EXPLAINED = "the ledger is broken: ", "; a duplicate explains it: "
ROUNDED = "prices that were rounded to the cent could explain that"
SLIGHT = Decimal("0.01")  # of equity
HALF_CENT = Decimal("0.005")


def slight(round_: Round) -> Decimal:
    return SLIGHT * abs(equity_after(round_) or round_.after.cash or ZERO)


def differences(expected: Mapping[str, Decimal], actual: Mapping[str, Decimal], tolerance: Decimal) -> list[str]:
    if expected == actual:
        return []
    tickers = expected.keys() | actual.keys()
    return sorted(each for each in tickers if abs(expected.get(each, ZERO) - actual.get(each, ZERO)) > tolerance)


def duplicates(
    round_: Round, effect: Callable[[Receipt], Decimal], excess: Decimal, tolerance: Decimal
) -> dict[Receipt, int]:
    """The repeated fills, if counting each of them once would close the gap."""
    repeated = {fill: count for fill, count in Counter(map(_terms, round_.fills)).items() if count > 1 and effect(fill)}
    for suspects in (repeated, *({fill: count} for fill, count in repeated.items())):
        if suspects and abs(sum(effect(fill) * (n - 1) for fill, n in suspects.items()) - excess) <= tolerance:
            return suspects
    return {}


def _terms(fill: Receipt) -> Receipt:
    return Receipt(fill.ticker, fill.side, fill.quantity, fill.status, fill.price, fill.fee)


def explained(outcome: Outcome, repeated: Mapping[Receipt, int], round_: Round) -> Outcome:
    if not repeated:
        return outcome
    words = " and ".join(
        f"the {'purchase' if fill.side is Side.BUY else 'sale'} of {amount(fill.quantity)} {fill.ticker} "
        f"is logged {count} times"
        for fill, count in repeated.items()
    )
    again = [fill for fill in round_.fills if _terms(fill) == next(iter(repeated))][1]
    return replace(
        outcome, reason="duplicate_fill", message=f"{outcome.message}{EXPLAINED}{words}", source=again.source
    )


def broken(subject: str, expected: Decimal, actual: Decimal, basis: str, also: str = "") -> Outcome:
    gap = f"{'+' if actual > expected else ''}{amount(actual - expected)}"
    message = f"{BROKEN}{subject} is {amount(actual)}, {basis} {amount(expected)} ({gap}){also}"
    return failed("mismatch", message, subject=subject, expected=expected, actual=actual, money=actual - expected)


def units_off(ticker: str, due: Decimal, held: Decimal, basis: str, round_: Round, also: str = "") -> Outcome:
    """A break in units."""
    return replace(broken(ticker, due, held, basis, also), money=at_mark(round_, ticker, abs(held - due)))


def if_rounded(round_: Round, priced: Iterable[tuple[str, Decimal, Decimal | None]], gap: Decimal) -> str:
    """A hint, and no excuse: most prices really are whole cents, and a fee left out is as small."""
    reach = sum(abs(worth(round_, t, units, HALF_CENT)) for t, units, price in priced if price and in_cents(price))
    return f"; {ROUNDED}" if gap <= reach and not round_.journal_format else ""


def in_cents(price: Decimal) -> bool:
    return int(price.normalize().as_tuple().exponent) >= -2
