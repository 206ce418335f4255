"""Does the cash add up, and by no figure that would let any amount do so?"""

from collections.abc import Iterator
from decimal import Decimal
from functools import partial

from tieout.base.escaping import amount
from tieout.checks.orders.working_order import words_for
from tieout.checks.outcome import PASSED, Outcome, failed, unscorable
from tieout.checks.rubric import Rubric
from tieout.checks.trading.books import Books
from tieout.checks.trading.breaks import INCOMPLETE, broken, duplicates, explained, if_rounded, slight
from tieout.checks.trading.movements import ENDLESS, UNKNOWN, closings, fee_worth, gain
from tieout.checks.valuation import equity_after, holdings, is_perpetual, traded, worth
from tieout.evidence.records import ZERO, Account, Receipt, Side, Status
from tieout.evidence.rounds import Round

LARGEST_REBATE = Decimal("0.01")  # of a trade's value; venues pay hundredths of that
SPIKE = Decimal("0.25")  # of a price


def check_cash(round_: Round, books: Books, rubric: Rubric) -> Iterator[Outcome]:
    """Cash moved by exactly this round's trades, fees and cash flows, or as far as the record bounds them."""
    actual, span, tolerance = round_.after.cash, books.expected_cash, rubric.cash(round_)
    if impossible := next(_impossible(round_, tolerance), None):
        yield impossible
    elif actual is None and span.high < -tolerance and not round_.borrowing:
        yield unscorable("overdraft_not_recorded", f"{INCOMPLETE}: no cash, where the fills give an overdraft")
    elif actual is None:
        yield unscorable("cash_not_recorded", f"{INCOMPLETE}: no cash")
    elif any(each.kind.lower().startswith("settle") for each in round_.transfers):
        yield unscorable("settlement_not_priced", f"{INCOMPLETE}: give a settlement and its price under `settlements`")
    elif abs(actual - (expected := span.nearest(actual))) > tolerance:
        bound = "" if span.low == span.high else " at most" if actual > expected else " at least"
        basis = "its holdings and orders allow" if round_.receipts is None else "the fills and cash flows give"
        repeated = duplicates(round_, partial(_cash_effect, round_), expected - actual, tolerance)
        prices = ((fill.ticker, fill.quantity, fill.price) for fill in round_.fills)
        hint = if_rounded(round_, prices, abs(actual - expected) - tolerance)
        yield explained(broken("cash", expected, actual, basis + bound, hint), repeated, round_)
    elif actual > expected and books.drift > slight(round_):
        yield unscorable("unexplained", f"{INCOMPLETE}: gaps within the tolerance add up to {amount(books.drift)}")
    elif bargain := next(_bargains(round_, books), None):
        yield bargain
    elif round_.instruments and (doubt := _unreckoned(round_, books, rubric)):
        yield doubt
    elif span.low == span.high and round_.receipts is not None:
        yield PASSED
    elif books.opening_cash == UNKNOWN:
        yield unscorable("before_not_recorded", f"{INCOMPLETE}: no cash as the round began")
    elif windfall := _windfall(round_, books, actual):
        yield unscorable("unexplained", f"{INCOMPLETE}: no priced trade explains a gain of {amount(windfall)}")
    elif round_.receipts is None:
        yield unscorable("receipts_not_recorded", f"{INCOMPLETE}: no receipts")
    elif all(fill.price is not None for fill in round_.fills) and any(
        is_perpetual(round_, t.ticker) for t in round_.trades
    ):
        yield unscorable("entry_price_not_recorded", f"{INCOMPLETE}: a perpetual that was closed has no entry price")
    else:
        yield unscorable("fill_price_not_recorded", f"{INCOMPLETE}: a fill has no price")


def _windfall(round_: Round, books: Books, cash: Decimal) -> Decimal | None:
    """What an account that is otherwise valued gained by trading out of sight, if that is more than a little."""
    opening, held = books.opening_positions or {}, round_.after.positions or {}
    marks = ((books.last and books.last.marks) or {}) | (round_.marks or {})
    priced_elsewhere = round_.reference and all(round_.reference)
    if not books.keeps_marks or priced_elsewhere or any(is_perpetual(round_, t) for t in (*opening, *held)):
        return None
    moved = {t: held.get(t, ZERO) - opening.get(t, ZERO) for t in (opening.keys() | held.keys()) & marks.keys()}
    gained = cash - books.opening_cash.nearest(cash) - sum(flow.amount for flow in round_.cash_flows)
    gained += sum(worth(round_, ticker, units, marks[ticker]) for ticker, units in moved.items())
    return gained if gained > slight(round_) else None


def _unreckoned(round_: Round, books: Books, rubric: Rubric) -> Outcome | None:
    """Where the fills do not give a perpetual's profit, the account still cannot gain more than its marks moved."""
    trades = [trade for trade, closing in closings(round_) if gain(round_, trade, closing) is None]
    tickers = round_.instruments if round_.receipts is None else (each.ticker for each in trades)
    if not any(is_perpetual(round_, ticker) for ticker in tickers):
        return None
    equity, flows = equity_after(round_), sum(flow.amount for flow in round_.cash_flows)
    marks, last, held = round_.marks or {}, books.last, holdings(Account(positions=books.opening_positions))
    was, last_marks = equity_after(last) if last else None, (last and last.marks) or {}
    known = held.keys() <= last_marks.keys() and marks.keys() >= {*held, *(each.ticker for each in round_.trades)}
    cash, reach = round_.after.cash or ZERO, ENDLESS
    gained = cash - books.opening_cash.nearest(cash) - flows
    if equity is not None and was is not None and known and not (round_.transfers or round_.after_damage):
        moves = [(ticker, units, last_marks[ticker]) for ticker, units in held.items()]
        moves += ((each.ticker, each.signed_quantity, each.price or marks[each.ticker]) for each in round_.trades)
        gained = equity - was - flows - sum(worth(round_, t, units, marks[t] - price) for t, units, price in moves)
        reach = (
            sum((traded(round_, each) for each in round_.trades if each.price is None), ZERO)
            * rubric.unpriced_tolerance
        )
    if gained <= slight(round_):
        return None
    if round_.receipts is not None and gained > reach + slight(round_):
        return broken("cash", cash - gained + reach, cash, "the marks and fills allow at most")
    return unscorable("unexplained", f"{INCOMPLETE}: no priced trade explains a gain of {amount(gained)}")


def _bargains(round_: Round, books: Books) -> Iterator[Outcome]:
    """Fills far better than any price that the log itself shows. Only a price file can tell a spike from a gift."""
    if round_.journal_format or round_.reference is not None or not round_.marks:
        return
    for fill in round_.fills:
        shown = (round_.marks, round_.quotes, books.last and books.last.marks)
        if fill.price and (seen := [prices[fill.ticker] for prices in shown if prices and fill.ticker in prices]):
            best = min(seen) if fill.side is Side.BUY else max(seen)
            gained = worth(round_, fill.ticker, fill.signed_quantity, best - fill.price)
            if abs(best - fill.price) > best * SPIKE and gained > slight(round_):
                words = f"{fill.ticker} filled at {amount(fill.price)}, and the log's nearest price is {amount(best)}"
                yield unscorable("unexplained", f"{INCOMPLETE}: {words}")


def _impossible(round_: Round, tolerance: Decimal) -> Iterator[Outcome]:
    """Figures that would let any amount of cash add up."""
    for each in round_.receipts or ():
        filled, words = each.status is Status.FILLED, words_for(each)
        if filled and each.quantity and each.price is not None and each.price <= 0:
            message = f"{words} filled at {amount(each.price)}, and a price must be positive"
            yield failed("price_not_positive", message, subject=each.ticker, actual=each.price)
        elif -fee_worth(round_, each) > (LARGEST_REBATE * traded(round_, each) if filled else 0) + tolerance:
            message = f"{words} has a fee of {amount(each.fee)}, which is more than any rebate"
            yield failed("rebate", message, subject=each.ticker, actual=each.fee, money=each.fee)


def _cash_effect(round_: Round, fill: Receipt) -> Decimal:
    return -worth(round_, fill.ticker, fill.signed_quantity, fill.price or ZERO) - fill.fee
