"""Does each fill agree with the price file? A disagreement does not say which of the two is wrong."""

from collections.abc import Iterator
from decimal import Decimal

from msgspec.structs import replace

from tieout.base.escaping import amount
from tieout.base.times import day
from tieout.checks.growth import PAYOUTS, kind_of
from tieout.checks.orders.lucky_fills import doubts
from tieout.checks.outcome import PASSED, Outcome, RoundCheck, failed, unscorable
from tieout.checks.rubric import Rubric
from tieout.checks.trading.advice import judge_price
from tieout.checks.trading.books import AccountCheck, Books
from tieout.checks.trading.breaks import differences, slight
from tieout.checks.trading.movements import cash_fee, positions_after
from tieout.checks.valuation import holdings, is_perpetual, worth
from tieout.evidence.records import ZERO, Bar, Receipt
from tieout.evidence.rounds import Round
from tieout.tabular.dates import has_clock

DISAGREES = "the price evidence disagrees"
INCOMPLETE = "the evidence is incomplete"
MARK_LEEWAY = Decimal("0.02")  # for a price file of closes alone, and for trading after hours
SPLITS = (2, 3, 4, 5, 10, 20)  # the usual ratios


def check_agrees(round_: Round, books: Books, rubric: Rubric) -> Iterator[Outcome]:
    """A recorded price lies in its bar. Without one, the cash that moved is what the bar's open would move."""
    fills = round_.fills
    if round_.reference is None:
        unpriced = (fill for fill in fills if fill.price is None)
        yield from (unscorable("no_price_file", f"{INCOMPLETE}: no fill price; give --prices") for _ in unpriced)
        return
    if round_.advice:
        yield judge_price(round_.advice, round_)
    pairs = list(zip(fills, round_.reference, strict=True))
    implied = _implied(pairs, round_, rubric) if any(fill.price is None for fill in fills) else PASSED
    for fill, bar in pairs:
        if bar is None:
            outcome = _no_bar(fill, round_)
        else:
            outcome = implied if fill.price is None else _recorded(fill, fill.price, bar, round_, rubric)
        if outcome.reason == "outside_range" and not fill.time and books.last and fill in books.orders.rested:
            outcome = _untimed(outcome, fill, books.last, round_, rubric)
        if outcome is PASSED and bar and fill.price and (doubt := next(doubts(fill, bar, round_, books, rubric), None)):
            outcome = unscorable("unexplained", f"{fill.ticker} filled at {amount(fill.price)}, but {doubt}")
        yield outcome.at(source=fill.source) if fill.source else outcome


def _no_bar(fill: Receipt, round_: Round) -> Outcome:
    when = fill.time or round_.time
    return unscorable("no_bar", f"{INCOMPLETE}: the price file has no whole bar for {fill.ticker} at {when}")


def _within(price: Decimal, low: Decimal, high: Decimal, rubric: Rubric) -> bool:
    """Bars are made of trades or of one side's quotes, so a fill at the other side can lie just outside."""
    return low * (1 - rubric.spread_tolerance) <= price <= high * (1 + rubric.spread_tolerance)


def _untimed(outside: Outcome, fill: Receipt, last: Round, round_: Round, rubric: Rubric) -> Outcome:
    """An earlier bar is no proof of a resting order's fill, since its price may have come before the order did."""
    message = f"{outside.message}; its order was resting, so log the `time` of the fill"
    name = "previous day's" if day(last.time) < day(round_.time) else "previous"
    low, high = (round_.nearby.get(f"{name} {end}", {}).get(fill.ticker) for end in ("low", "high"))
    if has_clock(last.time) and low and high and _within(fill.price or ZERO, low, high, rubric):
        return unscorable("fill_time_not_recorded", message.replace(DISAGREES, INCOMPLETE))
    return replace(outside, message=message)


def _recorded(fill: Receipt, price: Decimal, bar: Bar, round_: Round, rubric: Rubric) -> Outcome:
    if _within(price, bar.low, bar.high, rubric):
        return PASSED
    return _outside(fill.ticker, "filled", price, (bar.low, bar.high), fill.quantity, round_)


def _outside(
    ticker: str, verb: str, price: Decimal, span: tuple[Decimal, Decimal], units: Decimal, round_: Round
) -> Outcome:
    low, high = span
    message = f"{DISAGREES}: {ticker} {verb} at {amount(price)}, and traded from {amount(low)} to {amount(high)}"
    if any(low <= price / n <= high or low <= price * n <= high for n in SPLITS):
        message += "; one of the two may be adjusted for a split"
    nearest = min(max(price, low), high)
    money = worth(round_, ticker, units, price - nearest) or None
    return failed("outside_range", message, subject=ticker, expected=nearest, actual=price, money=money)


def _implied(pairs: list[tuple[Receipt, Bar | None]], round_: Round, rubric: Rubric) -> Outcome:
    """One verdict for all of a round's unpriced fills, since the cash shows only their sum."""
    opening, closing = round_.opening, round_.after
    if opening is None or opening.cash is None or closing.cash is None:
        return unscorable("cash_not_recorded", f"{INCOMPLETE}: no fill price, and no cash to imply one")
    if round_.settlements or any(is_perpetual(round_, fill.ticker) for fill in round_.fills):
        return unscorable("fill_price_not_recorded", f"{INCOMPLETE}: no fill price, and the cash implies none")
    unpriced: list[tuple[Receipt, Bar]] = []
    paid = opening.cash - closing.cash + sum(flow.amount for flow in round_.cash_flows)
    paid -= sum(cash_fee(round_, receipt) for receipt in round_.receipts or ())
    for fill, bar in pairs:
        if fill.price is not None:
            paid -= worth(round_, fill.ticker, fill.signed_quantity, fill.price)
        elif bar is None:
            return _no_bar(fill, round_)
        else:
            unpriced.append((fill, bar))
    due = sum((worth(round_, fill.ticker, fill.signed_quantity, bar.open) for fill, bar in unpriced), ZERO)
    if abs(paid - due) <= rubric.money(round_):
        return PASSED
    fill, bar = unpriced[0]
    if len(unpriced) == 1 and fill.quantity:
        subject, expected, actual = (
            fill.ticker,
            bar.open,
            Decimal(amount(paid / worth(round_, fill.ticker, fill.signed_quantity, Decimal(1)))),
        )
        message = f"{DISAGREES}: the cash implies {subject} at {amount(actual)}, and it opened at {amount(expected)}"
    else:
        subject, expected, actual = "cash", -due, -paid
        message = f"{DISAGREES}: the unpriced fills moved {amount(actual)}, and at their opens move {amount(expected)}"
    held = opening.positions
    if None not in (held, closing.positions) and differences(
        positions_after(round_, held or {}), closing.positions or {}, rubric.units(round_)
    ):
        message += "; the holdings break here too, so suspect the ledger before the prices"
    return failed("implied_price", message, subject=subject, expected=expected, actual=actual, money=paid - due)


def check_marks(round_: Round, rubric: Rubric) -> Iterator[Outcome]:
    """Marks, settlements and the quotes that the agent sees are near the prices of that time."""
    if not round_.ranges:
        return
    yield from _debts_forgiven(round_)
    marks, held = round_.marks or {}, holdings(round_.after)
    valued = dict.fromkeys((*held, *(each.ticker for each in round_.transfers)))
    marked = ((ticker, marks.get(ticker), "is marked") for ticker in valued)
    settled = ((each.ticker, each.price, "settled") for each in round_.settlements)
    quoted = (
        (ticker, price, "was quoted")
        for ticker, price in (round_.quotes or {}).items()
        if round_.ranges.get(ticker) and not (ticker in held and price == marks.get(ticker))
    )
    for ticker, price, verb in (*marked, *settled, *quoted):
        if price is None or ticker not in round_.ranges:
            continue
        if (span := round_.ranges[ticker]) is None:
            yield unscorable("no_bar", f"{INCOMPLETE}: the price file does not reach {round_.time} for {ticker}")
        elif span[0] * (1 - MARK_LEEWAY) <= price <= span[1] * (1 + MARK_LEEWAY):
            yield PASSED
        else:
            yield _outside(ticker, verb, price, span, held.get(ticker, ZERO), round_)


def _debts_forgiven(round_: Round) -> Iterator[Outcome]:
    """A short that expires by a transfer is closed for nothing, which is a gain if it still has a price."""
    for each in round_.transfers:
        span = round_.ranges.get(each.ticker)
        short = round_.opening and holdings(round_.opening).get(each.ticker, ZERO) < 0
        if (
            span
            and short
            and kind_of(each) in PAYOUTS
            and worth(round_, each.ticker, each.quantity, span[0]) > slight(round_)
        ):
            message = f"a short of {each.ticker} is closed for nothing, and it traded at {amount(span[0])} or more"
            yield unscorable("unexplained", message)


CHECKS = (AccountCheck("price.agrees", check_agrees), RoundCheck("price.marks", check_marks))
