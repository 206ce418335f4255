"""Does the profit that a source records follow from its fills?"""

from collections.abc import Iterator
from decimal import Decimal

from tieout.base.escaping import amount
from tieout.checks.outcome import PASSED, Outcome, failed, unscorable
from tieout.checks.rubric import Rubric
from tieout.checks.trading.books import AccountCheck, Books
from tieout.checks.trading.movements import closings, fee_payer, gain
from tieout.checks.trading.returns import last_digit
from tieout.checks.valuation import is_perpetual, traded, worth
from tieout.evidence.costs import ENTRY_ROUNDING, Closing, Cost
from tieout.evidence.records import ZERO, Receipt, Side
from tieout.evidence.rounds import Round

REWRITTEN = Decimal("0.002")  # of an entry price
SUMMED = Decimal("0.01")  # of a sum of rounded profits
NO_COST = unscorable(
    "cost_not_recorded", "the evidence is incomplete: the position's cost or the fill's price is unknown"
)


def check_profit(round_: Round, books: Books, rubric: Rubric) -> Iterator[Outcome]:
    for fill, closing in closings(round_):
        if fill.realized_pnl is not None:
            outcome = _gross(fill, fill.realized_pnl, closing, round_, rubric)
            excess = _too_much(fill, round_, books, rubric) if outcome.verdict == "unscorable" else None
            yield (excess or outcome).at(source=fill.source)
        if fill.net_pnl is not None:
            yield _net(fill, fill.net_pnl, closing, round_, rubric).at(source=fill.source)
    for each in round_.rejections:
        if stated := each.realized_pnl or max(each.net_pnl or ZERO, ZERO):
            message = f"a profit of {amount(stated)} on {each.ticker} is recorded for an order that was rejected"
            yield failed("gross", message, subject=each.ticker, actual=stated, money=stated).at(source=each.source)
    yield from _entries(round_)
    yield from _unrealized(round_, books.last, rubric)
    yield from books.returns.judge(round_)


def _gross(fill: Receipt, stated: Decimal, closing: Closing | None, round_: Round, rubric: Rubric) -> Outcome:
    if (expected := gain(round_, fill, closing)) is None:
        sold = traded(round_, fill) if fill.side is Side.SELL else ZERO
        return _above_worth("gross", stated, sold, fill.ticker) or NO_COST
    if abs(stated - expected) <= _tolerance(fill, closing, round_, rubric):
        return PASSED
    fees = fill.fee + (abs(closing.units) * (closing.cost.fee or ZERO) if closing and closing.cost else ZERO)
    if closing and closing.last and closing.cost and closing.cost.divided and (taken := closing.cost.taken):
        # Whichever lots went first, the whole position has gained the same.
        expected += worth(round_, fill.ticker, Decimal(1), taken[0]) - taken[1]
        if abs(stated - expected) <= _tolerance(fill, closing, round_, rubric) + abs(taken[1]) * SUMMED:
            return PASSED
    elif closing and closing.cost and closing.units and fill.price and not is_perpetual(round_, fill.ticker):
        lots = closing.cost.lots or _lot_that_left(fill, closing, round_)
        by_lot = [worth(round_, fill.ticker, closing.units, fill.price - price) for price in lots]
        leeway = rubric.money(round_) if closing.cost.lots else _tolerance(fill, closing, round_, rubric)
        if by_lot and min(by_lot) - fees - leeway <= stated <= max(by_lot) + leeway:
            return unscorable("lot_method", "it is not the profit at average cost, but may be that of particular lots")
    if expected - fees - rubric.money(round_) <= stated < expected:
        return unscorable("net_of_fees", "it is not the profit before fees, but may be that after them")
    message = f"the profit on {fill.ticker} is recorded as {amount(stated)}, and the fills give {amount(expected)}"
    return failed("gross", message, subject=fill.ticker, expected=expected, actual=stated, money=stated - expected)


def _lot_that_left(fill: Receipt, closing: Closing, round_: Round) -> list[Decimal]:
    """Where the lots were bought out of sight, the entry price of what is left tells what the others cost."""
    left, entry = ((each or {}).get(fill.ticker) for each in (round_.after.positions, round_.after.entry_prices))
    if not (left and entry and closing.cost) or closing.cost.fee is not None:
        return []
    price = closing.cost.price + (closing.cost.price - entry) * left / closing.units
    return [price] if price > 0 else []


def _too_much(sale: Receipt, round_: Round, books: Books, rubric: Rubric) -> Outcome | None:
    """A few units that were cheap, or of unknown cost, do not leave the profit on all the others open."""
    stated, least = sale.realized_pnl or ZERO, books.lots.least_cost(sale)
    if sale.side is Side.BUY or sale.price is None or not least or is_perpetual(round_, sale.ticker):
        return None
    most = traded(round_, sale) - worth(round_, sale.ticker, Decimal(1), least)
    if stated <= most + _tolerance(sale, None, round_, rubric):
        return None
    message = f"the profit on {sale.ticker} is recorded as {amount(stated)}, and the fills allow at most {amount(most)}"
    return failed("gross", message, subject=sale.ticker, expected=most, actual=stated, money=stated - most)


def _above_worth(reason: str, stated: Decimal, value: Decimal, ticker: str) -> Outcome | None:
    """Whatever they cost, units that were bought cannot have gained more than they are worth."""
    if not 0 < value * (1 + ENTRY_ROUNDING) < stated:
        return None
    message = f"a profit of {amount(stated)} is recorded on {ticker} worth {amount(value)}"
    return failed(reason, message, subject=ticker, actual=stated, money=stated - value)


def _net(fill: Receipt, stated: Decimal, closing: Closing | None, round_: Round, rubric: Rubric) -> Outcome:
    """Venues take off this fill's fee, and some also the fee that opened what it closes."""
    gross = gain(round_, fill, closing) if fill.realized_pnl is None else fill.realized_pnl
    if gross is None:
        return NO_COST
    entry_fee = closing.cost.fee if closing and closing.cost else ZERO if closing and not closing.units else None
    round_trip = gross - fill.fee - abs(closing.units if closing else ZERO) * (entry_fee or ZERO)
    # Between two figures of the source's own, no rounded entry price stands.
    tolerance = _tolerance(fill, closing, round_, rubric) if fill.realized_pnl is None else rubric.money(round_)
    if any(abs(stated - each) <= tolerance for each in (gross - fill.fee, round_trip)):
        return PASSED
    in_kind = fee_payer(round_, fill) and (stated <= gross + tolerance or fill.fee < 0)
    if in_kind or (entry_fee is None and stated < gross - fill.fee):
        return unscorable("fees_not_recorded", "the evidence is incomplete: not all of the fees are known in cash")
    message = f"the net profit on {fill.ticker} is {amount(stated)}, and gross less fees is {amount(round_trip)}"
    return failed("net", message, subject=fill.ticker, expected=round_trip, actual=stated, money=stated - round_trip)


def _tolerance(fill: Receipt, closing: Closing | None, round_: Round, rubric: Rubric) -> Decimal:
    """A rounded entry price bears only on a fill that closes something."""
    return rubric.money(round_) + (ZERO if closing and not closing.units else traded(round_, fill) * ENTRY_ROUNDING)


def _entries(round_: Round) -> Iterator[Outcome]:
    """A perpetual's entry price sets its equity. That of shares is each broker's own convention, within bounds."""
    if round_.transfers or (round_.journal_format and not round_.instruments):
        return
    for account in (round_.before, round_.after):
        if not (account and account.entry_prices):
            continue
        costs = round_.reckoning.costs if account is round_.after else round_.costs or {}
        for ticker, recorded in account.entry_prices.items():
            if not (cost := costs.get(ticker)):
                continue
            perpetual, held = is_perpetual(round_, ticker), (account.positions or {}).get(ticker, ZERO)
            if perpetual and cost.agrees_with(recorded):
                yield PASSED
            elif perpetual or _is_better_than_paid(recorded, cost, held, ticker, round_):
                message = f"{ticker} was entered at {amount(cost.price)}, and is recorded at {amount(recorded)}"
                wrong = failed("entry_price", message, subject=ticker, expected=cost.price, actual=recorded)
                yield wrong if perpetual else unscorable("unexplained", message)


def _is_better_than_paid(recorded: Decimal, cost: Cost, held: Decimal, ticker: str, round_: Round) -> bool:
    """Some brokers lower a cost by what the position has paid out, in a sale or a dividend."""
    traded_now = [fill for fill in round_.fills if fill.ticker == ticker]
    if cost.agrees_with(recorded) or round_.cash_flows or any(fill.signed_quantity * held < 0 for fill in traded_now):
        return False
    if not cost.lots and (cost.divided or traded_now):
        return False  # its lots are unknown
    low, high = cost.lots or (cost.price, cost.price)
    return recorded < low * (1 - REWRITTEN) if held > 0 else held < 0 and recorded > high * (1 + REWRITTEN)


def _unrealized(round_: Round, last: Round | None, rubric: Rubric) -> Iterator[Outcome]:
    """Within the last digit of the entry price, which sources round to cents whatever the coin."""
    after = round_.after
    for ticker, stated in (after.unrealized_pnl or {}).items():
        units, entry, mark = ((each or {}).get(ticker) for each in (after.positions, after.entry_prices, round_.marks))
        if after.positions is not None and not units:
            message = f"an open profit of {amount(stated)} is recorded on {ticker}, which is not held"
            wrong = failed("unrealized", message, subject=ticker, expected=ZERO, actual=stated, money=stated)
            yield PASSED if abs(stated) <= rubric.money(round_) else wrong
            continue
        if entry is None and units and mark is not None and (cost := round_.closing_costs.get(ticker)) and cost.lots:
            # Without the source's entry price, any of the lots that it paid for will do, with its fee or without.
            low, high = cost.lots[0] - abs(cost.fee or ZERO), cost.lots[1] + abs(cost.fee or ZERO)
            entry = min(max(mark - stated / worth(round_, ticker, units, Decimal(1)), low), high)
        implied = entry is None and last and _implied_entry(ticker, last, round_)
        entry = implied or entry
        if units is None or entry is None or mark is None:
            message = f"the evidence is incomplete: {ticker} has no entry price or no mark"
            value = worth(round_, ticker, units or ZERO, mark or ZERO)
            yield _above_worth("unrealized", stated, value, ticker) or unscorable("cost_not_recorded", message)
            continue
        expected, doubt = (worth(round_, ticker, units, each) for each in (mark - entry, last_digit(entry, -2)))
        tolerance = rubric.money(round_) + abs(doubt) + abs(worth(round_, ticker, units, entry)) * ENTRY_ROUNDING
        message = f"the open profit on {ticker} is recorded as {amount(stated)}, and its mark gives {amount(expected)}"
        wrong = failed("unrealized", message, subject=ticker, expected=expected, actual=stated, money=stated - expected)
        if implied:  # two figures of its own that agree prove nothing, and each may be rounded
            yield NO_COST if abs(stated - expected) <= tolerance + abs(expected) * SUMMED + 1 else wrong
        else:
            yield PASSED if abs(stated - expected) <= tolerance else wrong


def _implied_entry(ticker: str, last: Round, round_: Round) -> Decimal | None:
    """By the last round's open profit, if nothing has touched the position since."""
    ended = last.after
    units, stated, mark = ((each or {}).get(ticker) for each in (ended.positions, ended.unrealized_pnl, last.marks))
    touched = (
        round_.cash_flows or round_.transfers or any(ticker == each.ticker for each in (*round_.fills, *last.fills))
    )
    if touched or stated is None or not (units and mark) or units != (round_.after.positions or {}).get(ticker):
        return None
    return mark - stated / worth(round_, ticker, units, Decimal(1))


CHECKS = (AccountCheck("ledger.profit", check_profit),)
