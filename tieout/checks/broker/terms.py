"""What else a broker says of an order, once both sides are known to mean the same fills. Each sets what it gained."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import accumulate

from msgspec.structs import replace

from tieout.base.escaping import amount
from tieout.checks.broker.pairing import Fill, Pair
from tieout.checks.orders.venue_fills import FORCED
from tieout.checks.outcome import Outcome, failed, unscorable
from tieout.checks.rubric import Rubric
from tieout.checks.trading.decision import orders_of
from tieout.checks.trading.movements import cash_moved, closings, fee_worth, gain
from tieout.checks.valuation import is_perpetual, traded, worth
from tieout.evidence.costs import ENTRY_ROUNDING
from tieout.evidence.records import ZERO, Account, Status
from tieout.evidence.rounds import Round
from tieout.evidence.splits import in_time

ROUGHLY = Decimal("0.1")  # a multiplier may be worked out from a rounded cost, with its fee
COIN_FEE = Decimal("0.01")  # of an order's units, at most


def other_terms(pair: Pair, round_: Round, rubric: Rubric, *, first: bool) -> Iterator[Outcome]:
    """`first` is for a ticker's first order: if the holdings agree there, and the fills do, they agree throughout."""
    ticker, posting = pair.logged[0].receipt.ticker, pair.booked[0].posting
    ours = round_.instrument(ticker)
    if posting and (theirs := posting.multiplier) and abs(ours.multiplier - theirs) > theirs * ROUGHLY:
        message = (
            f"the multiplier of {ticker} is {amount(ours.multiplier)} in the log, and {amount(theirs)} at the broker"
        )
        yield failed("instrument", message, subject=ticker, expected=theirs, actual=ours.multiplier)
    if posting and posting.kind == "spot" and ours.kind == "perpetual":
        yield failed("instrument", f"{ticker} is a perpetual in the log, and paid for at the broker", subject=ticker)
    paid, charged = (_fees(side) for side in (pair.logged, pair.booked))
    if paid < min(charged, ZERO) - rubric.money(round_):
        message = f"the log's rebate of {amount(-paid)} on {ticker} is not the broker's"
        yield failed("rebate", message, subject=ticker, expected=charged, actual=paid, money=charged - paid)
    yield from _held(pair, round_, rubric) if first else ()
    yield from _profit(pair, round_, rubric) if is_perpetual(round_, ticker) else ()
    yield from (unscorable("unexplained", each) for each in _doubts(pair, round_))


def _doubts(pair: Pair, round_: Round) -> Iterator[str]:
    """An export may leave the contract's size out of an amount, and a log may have its own word for a liquidation."""
    ours, theirs = pair.logged[0].receipt, pair.booked[0]
    posting, multiplier = theirs.posting, round_.instrument(ours.ticker).multiplier
    paid = posting.amount if posting and not posting.multiplier else None
    plain = theirs.receipt.quantity * (theirs.receipt.price or ZERO)
    if paid and abs(paid - plain) < paid * ROUGHLY and abs(multiplier - 1) > ROUGHLY:
        yield f"the multiplier of {ours.ticker} is {amount(multiplier)} in the log, and 1 by the broker's amount"
    forced = any(each.posting and each.posting.forced for each in pair.booked)
    if forced and not FORCED.search(ours.reason or "") and (ours.reason or orders_of(round_) is not None):
        yield f"the broker liquidated {ours.ticker}, and the fill's `reason` does not say so"


def amount_spared(pair: Pair, round_: Round) -> Decimal:
    """How much better the log's price is than the amounts of a record without prices. Those may include the fees."""
    ours, price = pair.logged[0].receipt, pair.prices[0]
    amounts = [each.posting.amount for each in pair.booked if each.posting and each.posting.amount]
    if pair.prices[1] or not price or len(amounts) < len(pair.booked) or is_perpetual(round_, ours.ticker):
        return ZERO
    gap = ours.side.sign * (sum(amounts) - worth(round_, ours.ticker, pair.sizes[0], price))
    return gap - min(max(gap, ZERO), max(_fees(pair.logged), _fees(pair.booked), ZERO))


def spared(pairs: Sequence[Pair], rubric: Rubric) -> Iterator[tuple[Round, Decimal]]:
    """How much less the log paid on its fills than the broker charged, and in which rounds."""
    for pair in pairs:
        if pair.logged and pair.booked and (round_ := pair.logged[0].round):
            yield round_, _fees_spared(pair, round_)
    yield from _gained_unpriced(pairs, rubric)


def _fees_spared(pair: Pair, round_: Round) -> Decimal:
    """In fees or by rounding. A coin counts at the log's price."""
    ticker, sides = pair.logged[0].receipt.ticker, (pair.logged, pair.booked)
    paid, charged = (sum(fee_worth(round_, replace(each.receipt, ticker=ticker)) for each in side) for side in sides)
    (ours, theirs), side = pair.prices, pair.logged[0].receipt.side
    rounded = side.sign * (theirs - ours) if ours and theirs and pair.prices_agree else ZERO
    return charged - paid + worth(round_, ticker, pair.sizes[0], rounded)


def _gained_unpriced(pairs: Sequence[Pair], rubric: Rubric) -> Iterator[tuple[Round, Decimal]]:
    """How much more cash the rounds with unpriced fills were left with than the broker's prices give."""
    unpriced = [(fill, pair.prices[1]) for pair in pairs for fill in pair.logged if fill.receipt.price is None]
    prices = {id(fill.receipt): price for fill, price in unpriced}
    for round_ in {id(fill.round): fill.round for fill, _ in unpriced if fill.round}.values():
        receipts = tuple(replace(each, price=prices.get(id(each), each.price)) for each in round_.receipts or ())
        paid = cash_moved(replace(round_, receipts=receipts), rubric).exact
        before, after = (round_.opening or Account()).cash, round_.after.cash
        if paid is not None and before is not None and after is not None:
            yield round_, after - before - paid


def _fees(fills: Sequence[Fill]) -> Decimal:
    return sum((each.receipt.fee for each in fills), ZERO)


def _held(pair: Pair, round_: Round, rubric: Rubric) -> Iterator[Outcome]:
    """The order of fills at one moment is not known, so any of the round's holdings will do."""
    ticker, after = pair.logged[0].receipt.ticker, round_.after.positions
    theirs = [each.posting.held for each in pair.booked if each.posting and each.posting.held is not None]
    if not theirs or after is None or round_.transfers or round_.settlements:
        return
    moves = [each.signed_quantity for each in in_time(round_) if each.ticker == ticker and each.status is Status.FILLED]
    ours = list(accumulate(moves, initial=after.get(ticker, ZERO) - sum(moves)))
    reach = sum(map(abs, moves), ZERO) - pair.sizes[0] + pair.sizes[0] * COIN_FEE + rubric.units(round_)
    if all(abs(one - other) > reach for one in ours for other in theirs):
        message = f"before this order the log holds {amount(ours[0])} {ticker}, and the broker {amount(theirs[0])}"
        yield failed("holding", message, subject=ticker, expected=theirs[0], actual=ours[0])


def _profit(pair: Pair, round_: Round, rubric: Rubric) -> Iterator[Outcome]:
    """Only a perpetual's, which moves the wallet. That of shares is each broker's own convention."""
    ours, theirs = list(map(_gained, pair.logged)), [each.receipt.realized_pnl for each in pair.booked]
    if None in ours or None in theirs:
        return
    logged, booked = (sum(filter(None, side), ZERO) for side in (ours, theirs))
    value = sum(traded(round_, each.receipt) for each in pair.logged)
    if abs(logged - booked) > abs(_fees(pair.booked)) + value * ENTRY_ROUNDING * 3 + rubric.money(round_):
        ticker = pair.logged[0].receipt.ticker
        message = f"this order of {ticker} gained {amount(logged)} in the log, and {amount(booked)} at the broker"
        yield failed("gross", message, subject=ticker, expected=booked, actual=logged, money=logged - booked)


def _gained(fill: Fill) -> Decimal | None:
    if fill.receipt.realized_pnl is not None or fill.round is None:
        return fill.receipt.realized_pnl
    return next(gain(fill.round, trade, closing) for trade, closing in closings(fill.round) if trade is fill.receipt)
