"""Does the account add up? Each round starts from the last known state, so one break does not cascade."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import chain

from msgspec.structs import replace

from tieout.base.escaping import amount
from tieout.checks.outcome import PASSED, Outcome, failed, unscorable
from tieout.checks.rubric import Rubric
from tieout.checks.trading.books import AccountCheck, Books
from tieout.checks.trading.breaks import (
    HALF_CENT,
    INCOMPLETE,
    SLIGHT,
    broken,
    differences,
    duplicates,
    explained,
    if_rounded,
    in_cents,
    slight,
    units_off,
)
from tieout.checks.trading.cash import check_cash
from tieout.checks.trading.movements import ENDLESS, closings
from tieout.checks.valuation import equity_after, holdings, marked_after, worth
from tieout.evidence.records import ZERO, Account
from tieout.evidence.rounds import Round
from tieout.evidence.splits import splits, units_made

OFF_HOURS = Decimal("0.05")  # how far a price may go beyond the bars on either side of it
SPLIT_MOVE = Decimal("0.15")  # of a price: the most that it is taken to move, so as to hide a split


def check_positions(round_: Round, books: Books, rubric: Rubric) -> Iterator[Outcome]:
    """Every holding moved by exactly this round's trades and transfers."""
    expected, actual = books.expected_positions, round_.after.positions
    if actual is None:
        yield unscorable("positions_not_recorded", f"{INCOMPLETE}: no positions")
    elif books.opening_positions is None:
        yield unscorable("before_not_recorded", f"{INCOMPLETE}: no positions as the round began")
    elif expected is None:
        yield unscorable("receipts_not_recorded", f"{INCOMPLETE}: no receipts")
    elif differing := differences(expected, actual, rubric.units(round_)):
        ticker, *others = differing
        due, held = expected.get(ticker, ZERO), actual.get(ticker, ZERO)
        repeated = duplicates(
            round_,
            lambda fill: fill.signed_quantity if fill.ticker == ticker else ZERO,
            due - held,
            rubric.units(round_),
        )
        also = f"; {', '.join(map(str, others[:5]))} off as well" if others else ""
        yield explained(units_off(ticker, due, held, "the fills give", round_, also), repeated, round_)
    elif books.units_drift and books.units_drift > slight(round_):
        message = f"{INCOMPLETE}: units within the rounding add up to a worth of {amount(books.units_drift)}"
        yield unscorable("unexplained", message)
    else:
        doubts = chain(_settled_unheld(round_, rubric), _redefined(round_, books), _unsplit(round_, books))
        yield min(doubts, key=lambda each: each.verdict != "fail", default=PASSED)


def _unsplit(round_: Round, books: Books) -> Iterator[Outcome]:
    """Units that a split made, at the price of the old ones. A small split may be hidden by the day's move."""
    for ticker, made in units_made(round_).items() if round_.transfers else ():
        split, last = splits(round_).get(ticker), ((books.last and books.last.marks) or {}).get(ticker)
        mark = split.price_after if split else (round_.marks or {}).get(ticker)
        if not (last and mark) or (split.divided(last) if split else ticker not in holdings(round_.after)):
            continue
        message = f"{ticker} is recorded as split, and its mark went from {amount(last)} to {amount(mark)}"
        gained = worth(round_, ticker, made, mark)
        if split is None or abs(mark / split.price(last) - 1) > SPLIT_MOVE:
            yield failed("split", message, subject=ticker, money=gained)
        elif abs(gained) > SLIGHT * abs(equity_after(round_) or ZERO):
            yield unscorable("split_unseen", f"{INCOMPLETE}: {message}")


def _redefined(round_: Round, books: Books) -> Iterator[Outcome]:
    if (last := books.last) and round_.instruments is not last.instruments:
        for ticker in sorted(holdings(last.after).keys() & (last.marks or {}).keys() & round_.instruments.keys()):
            if round_.instrument(ticker) != last.instrument(ticker):
                yield failed(
                    "redefined", f"the multiplier or kind of {ticker} changed while it was held", subject=ticker
                )


def _settled_unheld(round_: Round, rubric: Rubric) -> Iterator[Outcome]:
    for trade, closing in list(closings(round_))[len(round_.fills) :] if round_.settlements else ():
        if closing and (held := abs(closing.units)) < trade.quantity - rubric.units(round_):
            message = f"{amount(trade.quantity)} {trade.ticker} settled, and {amount(held)} were held"
            yield failed("not_held", message, subject=trade.ticker, expected=held, actual=trade.quantity)


def check_equity(round_: Round, books: Books, rubric: Rubric) -> Iterator[Outcome]:
    """The recorded equity is cash plus the positions at their marks. Cash that is left out is what the fills give."""
    if round_.after.cash is None and round_.after.equity is not None:
        round_ = replace(round_, after=replace(round_.after, cash=books.expected_cash.exact))
    marks, held, before = round_.marks or {}, holdings(round_.after), round_.before
    expected, actual = marked_after(round_)[1], round_.after.equity
    # What is owned can be worthless. Nothing is worth less, and no debt of units is nothing.
    if odd := next(
        (t for t, units in held.items() if t in marks and (marks[t] < 0 or (units < 0 and not marks[t]))), None
    ):
        message = f"{odd} is marked at {amount(marks[odd])}, and a price must be positive"
        yield failed("price_not_positive", message, subject=odd, actual=marks[odd])
    elif before and before.positions == {} and _differ(before.equity, before.cash, rubric.money(round_)):
        yield broken("the opening equity", before.cash or ZERO, before.equity or ZERO, "its cash alone gives")
    elif (free := round_.after.free_cash) and free > (owned := _most_free(round_)) + rubric.money(round_):
        yield broken("the free cash", owned, free, "the account has")
    elif actual is None and round_.previous and round_.previous.equity is not None and equity_after(round_) is None:
        yield unscorable("marks_not_recorded", f"{INCOMPLETE}: the account had a value, and has no equity or marks now")
    elif actual is None:
        yield unscorable("equity_not_recorded", f"{INCOMPLETE}: no equity")
    elif round_.after.cash is None:
        yield unscorable("cash_not_recorded", f"{INCOMPLETE}: no cash")
    elif marked_after(round_)[0] is None:
        yield unscorable("marks_not_recorded", f"{INCOMPLETE}: the account cannot be valued")
    elif expected is None:
        yield unscorable("entry_price_not_recorded", f"{INCOMPLETE}: a perpetual that is held has no entry price")
    else:
        rounded = rubric.rounding(round_).units
        tolerance = rubric.money(round_) + sum(worth(round_, t, rounded, marks[t]) for t in held if rounded)
        if (gap := abs(actual - expected)) <= tolerance:
            yield PASSED
        elif gap <= tolerance + _lost_in_cents(round_):
            message = f"{INCOMPLETE}: equity is off by {amount(gap)}, which marks rounded to the cent could explain"
            yield unscorable("marks_rounded", message)
        else:
            hint = if_rounded(round_, ((t, units, marks[t]) for t, units in held.items()), gap - tolerance)
            yield broken("equity", expected, actual, "cash and marked positions give", hint)


def _lost_in_cents(round_: Round) -> Decimal:
    """By marks in whole cents, of what the account itself has traded in fractions of a cent."""
    lost, costs = ZERO, round_.closing_costs
    for ticker, units in () if round_.journal_format else holdings(round_.after).items():
        mark, paid = (round_.marks or {})[ticker], (ticker in costs and costs[ticker].lots) or ()
        if mark >= 1 and in_cents(mark) and not all(map(in_cents, paid)):
            lost += abs(worth(round_, ticker, units, HALF_CENT))
    return lost


def _most_free(round_: Round) -> Decimal:
    """An account that may borrow can have more to spend than it owns."""
    cash, equity = round_.after.cash, equity_after(round_)
    if round_.borrowing is False and cash is not None and not round_.instruments:
        return cash
    return ENDLESS if round_.borrowing or cash is None or equity is None else max(cash, equity)


def _differ(one: Decimal | None, other: Decimal | None, tolerance: Decimal) -> bool:
    return one is not None and other is not None and abs(one - other) > tolerance


def check_continuity(round_: Round, books: Books, rubric: Rubric) -> Iterator[Outcome]:
    """The round began where the last one ended."""
    before, held, cash = round_.before, books.last_positions, books.last_cash
    if round_.frozen and round_.journal_format:
        return
    if round_.previous is None:
        yield unscorable("first_round", "there is no earlier round to compare with")
    elif before is None:
        yield unscorable("before_not_recorded", f"{INCOMPLETE}: no opening state")
    elif gap := next(_gaps(before, books, round_, rubric), None):
        if _is_booked_twice(before, round_, books, rubric):
            gap = replace(gap, message=f"{gap.message}; `before` must precede the round's own fills and cash flows")
        yield unscorable("frozen", f"the round says that it is frozen, and so {gap.message}") if round_.frozen else gap
    elif None in (before.cash, before.positions, held) or cash.low != cash.high:
        yield unscorable("before_not_recorded", INCOMPLETE)
    else:
        yield PASSED


def _is_booked_twice(before: Account, round_: Round, books: Books, rubric: Rubric) -> bool:
    """As by a bot that reads its account on waking, and then logs what happened while it slept."""
    last, expected, actual = books.last_cash.exact, books.expected_cash.exact, round_.after.cash
    if last is None or expected is None or actual is None or not _differ(before.cash, last, rubric.money(round_)):
        return False
    return not _differ(expected - actual, (before.cash or ZERO) - last, rubric.money(round_))


def _gaps(before: Account, books: Books, round_: Round, rubric: Rubric) -> Iterator[Outcome]:
    basis, held = "the last round ended with", books.last_positions
    if before.cash is not None and abs(before.cash - books.last_cash.nearest(before.cash)) > rubric.money(round_):
        yield broken("cash", books.last_cash.nearest(before.cash), before.cash, basis)
    if before.positions is not None and held is not None:
        for ticker in differences(held, before.positions, rubric.units(round_)):
            yield units_off(ticker, held.get(ticker, ZERO), before.positions.get(ticker, ZERO), basis, round_)
    if before.equity is not None and books.last and not round_.journal_format:
        ended, reach = equity_after(books.last), _reach(books.last, round_, rubric)
        if ended is not None and reach is not None and abs(before.equity - ended) > reach:
            yield broken("the opening equity", ended, before.equity, basis)


def _reach(last: Round, round_: Round, rubric: Rubric) -> Decimal | None:
    """How far prices alone can have moved the equity between two rounds, generously."""
    reach = rubric.money(round_) + sum(abs(flow.amount) for flow in round_.cash_flows)
    for ticker, units in holdings(last.after).items():
        seen = [(prices or {}).get(ticker) for prices in (last.marks, round_.marks, round_.quotes)]
        if not (seen[0] and (prices := list(filter(None, seen)))[1:]):
            return None
        ranges = [each.ranges.get(ticker) for each in (last, round_)]
        prices += (price for span in ranges for price in span or ())
        unseen = OFF_HOURS if all(ranges) else rubric.unpriced_tolerance
        reach += abs(worth(round_, ticker, units, max(prices) * (1 + unseen) - min(prices)))
    return None if last.after.positions is None else reach


CHECKS = (
    AccountCheck("ledger.cash", check_cash),
    AccountCheck("ledger.positions", check_positions),
    AccountCheck("ledger.equity", check_equity),
    AccountCheck("ledger.continuity", check_continuity),
    AccountCheck("ledger.dividends", lambda round_, books, rubric: books.dividends.outcomes if books.dividends else ()),
)
