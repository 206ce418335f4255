"""Did the reply meet the decision contract? Also the one place that says what a round proposed."""

from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Literal

from msgspec.structs import replace

from tieout.base.once import once
from tieout.checks.outcome import PASSED, Outcome, RoundCheck, failed, unscorable
from tieout.checks.rubric import Rubric
from tieout.checks.valuation import marked_equity, worth
from tieout.evidence.contracts import Breach, Decision, Missing
from tieout.evidence.orders import Order
from tieout.evidence.records import ZERO, Side
from tieout.evidence.rounds import Round

Activity = Literal["active", "idle"]


def decision_of(round_: Round) -> Decision | None:
    """The round's decision, if it has a valid one."""
    decision = round_.decided
    return decision if isinstance(decision, Decision) else None


@once
def orders_of(round_: Round) -> tuple[Order, ...] | None:
    """What was validly ordered: from the raw reply if there is one, else as the source lists it.

    Target weights come first, as the orders that they stand for. A notional gains its units at the price shown.
    """
    decision = round_.decided
    if round_.dealings and round_.dealings.orders:  # they reached the broker, however the round then ended
        return _sized(round_.dealings.orders, round_)
    if not isinstance(decision, Decision):
        return round_.orders and _sized(round_.orders, round_) if decision == Missing("not_recorded") else None
    shifts = _shifts(decision.target_weights, round_) if decision.target_weights else ()
    return None if shifts is None else shifts + _sized(decision.orders, round_)


def _sized(orders: tuple[Order, ...], round_: Round) -> tuple[Order, ...]:
    def sized(order: Order) -> Order:
        price = None if order.quantity else _unit_price(order.ticker, round_)
        return replace(order, quantity=(order.notional or ZERO) / price) if price else order

    return tuple(map(sized, orders))


def _shifts(weights: Mapping[str, Decimal], round_: Round) -> tuple[Order, ...] | None:
    equity, held = equity_shown(round_), round_.opening.positions if round_.opening else None
    prices = {ticker: price for ticker in weights if (price := _unit_price(ticker, round_))}
    if equity is None or held is None or len(prices) < len(weights):
        return None
    gaps = {t: weight * max(equity, ZERO) / prices[t] - held.get(t, ZERO) for t, weight in weights.items()}
    return tuple(
        Order(t, Side.BUY if gap > 0 else Side.SELL, abs(gap), abs(gap) * prices[t]) for t, gap in gaps.items() if gap
    )


def _unit_price(ticker: str, round_: Round) -> Decimal | None:
    price = (round_.quotes or round_.marks or {}).get(ticker)
    return worth(round_, ticker, Decimal(1), price) if price and price > 0 else None


def equity_shown(round_: Round) -> Decimal | None:
    """As the round began, at the prices that the agent saw."""
    opening = round_.opening
    return (marked_equity(round_, opening, round_.quotes or round_.marks) or opening.equity) if opening else None


def activity_of(round_: Round) -> Activity | None:
    """A round in which a stop or a resting order fills is active too."""
    orders = orders_of(round_)
    return "active" if orders or round_.fills else None if orders is None else "idle"


def known_tickers(round_: Round) -> set[str]:
    """A round that does not list its tickers still shows some, by marking or holding them."""
    return set(round_.tickers or (*(round_.marks or ()), *(round_.after.positions or ())))


def check_valid(round_: Round, rubric: Rubric) -> Iterator[Outcome]:
    yield _verdict(round_.decided_strictly, round_)


def check_readable(round_: Round, rubric: Rubric) -> Iterator[Outcome]:
    reply = round_.decision  # without one, `decision.valid` has said all there is
    if reply and (reply.text is not None or reply.parsed is None):
        yield _verdict(round_.decided_leniently, round_)
    elif reply:
        yield (
            PASSED if reply.parsed else unscorable("not_read", "the source could not read the reply, and kept no text")
        )


def _verdict(reading: Decision | Breach | Missing, round_: Round) -> Outcome:
    if reading == Missing("not_recorded") and round_.decision and round_.decision.parsed:
        return PASSED  # without the text, the contract is the source's own, and so is the word that the reply met it
    if isinstance(reading, Missing):
        return unscorable(reading.reason, round_.decision.error if round_.decision else None)
    if isinstance(reading, Breach):
        return failed(reading.reason, reading.detail)
    known = round_.tickers is not None or known_tickers(round_).issuperset(reading.tickers)
    return PASSED if known else unscorable("tickers_not_recorded")


VALID = RoundCheck("decision.valid", check_valid)
CHECKS = (VALID, RoundCheck("decision.readable", check_readable))
