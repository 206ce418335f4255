"""Which balance each row of an account's activity comes before, where their times leave that open."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from functools import partial

from msgspec.structs import replace

from tieout.base.serial import Record
from tieout.base.times import day, moment
from tieout.evidence.records import ZERO, Account, CashFlow, Instrument, Receipt, Settlement, Source, Status, Transfer
from tieout.tabular.dates import has_clock

Movement = Receipt | CashFlow | Transfer | Settlement
Instruments = Mapping[str, Instrument]
CENT, DUST = Decimal("0.01"), Decimal("1e-8")
WRITING = timedelta(seconds=5)  # the longest that a bot takes to read and write one balance
MOST_CROSSING = 50  # rows
DOLLARS = ("USD", "USDT", "USDC")


def cash_effect(moved: Iterable[Movement], instruments: Instruments) -> Decimal:
    """Roughly: a fill without a price, and a fee in a coin, move none."""
    total = ZERO
    for each in moved:
        if isinstance(each, CashFlow):
            total += each.amount
        elif (trade := _as_fill(each)) is not None:
            multiplier = instruments.get(trade.ticker, Instrument()).multiplier
            in_cash = trade.fee_asset is None or trade.fee_asset.upper() in DOLLARS
            total -= trade.signed_quantity * (trade.price or ZERO) * multiplier + trade.fee * in_cash
    return total


def _as_fill(movement: Movement) -> Receipt | None:
    if isinstance(movement, Settlement):
        return movement.as_trade
    return movement if isinstance(movement, Receipt) and movement.status is Status.FILLED else None


class TradeRow(Record):
    """One row of the trade log. `movements` is None if the row could not be read."""

    time: str
    source: Source
    movements: Sequence[Movement] | None


Division = tuple[list[TradeRow], list[TradeRow]]  # into those before a balance and those after it


def settlements_of(moved: Sequence[Movement], opening: Mapping[str, Decimal]) -> Iterator[Settlement]:
    """Brokers sign the quantity as the position or as its change. Either way, it leaves."""
    for each in moved:
        if isinstance(each, Settlement):
            receipts = (r for r in moved if isinstance(r, Receipt) and r.ticker == each.ticker)
            held = opening.get(each.ticker, ZERO) + sum(
                r.signed_quantity for r in receipts if r.status is Status.FILLED
            )
            yield replace(each, quantity=each.quantity.copy_sign(held)) if held else each


def periods_of(
    activity: Sequence[TradeRow], times: Sequence[str], accounts: Sequence[Account | None], instruments: Instruments
) -> list[list[TradeRow]]:
    """The activity up to each balance, and then what is left. A balance with a date alone ends that day.

    `accounts` are the opening one, and then one for each time. A row is booked once wherever it goes, so no break is
    hidden by moving it.
    """
    days, moments = list(map(day, times)), list(map(moment, times))
    periods: list[list[TradeRow]] = [[] for _ in range(len(times) + 1)]
    unplaced: defaultdict[str, list[TradeRow]] = defaultdict(list)
    for each in activity:
        index = max(bisect_left(days, when := day(each.time)), bisect_right(days, when) - 1)
        timed = index == len(times) or has_clock(times[index])
        if timed and has_clock(each.time):
            periods[bisect_left(moments, moment(each.time))].append(each)
        else:
            (unplaced[when] if timed and when in days[index : index + 1] else periods[index]).append(each)
    # A row with a date alone may lie on either side of that day's balances. It goes with the last of them, unless
    # the account shows otherwise.
    for index, when in enumerate(days):
        if not (rows := unplaced.pop(when, None)):
            continue
        before, after, following = (*accounts[index : index + 3], None)[:3]
        ends_day = when not in days[index + 1 : index + 2]
        ways = _divisions(rows, ends_day)
        if before:
            fits = (way for way in ways if _ties(before, periods[index] + way[0], after, instruments))
        else:
            own = unplaced.get(days[index + 1], []) if following else []
            later = [(way, periods[index + 1] + way[1] + more) for way in ways for more in ([], own)]
            fits = (way for way, moved in later if _ties(after, moved, following, instruments))
        taken, left = next(fits, ways[0])
        periods[index] += taken
        (periods[index + 1] if ends_day else unplaced[when]).extend(left)
    for index, time in enumerate(times):
        ties = partial(_ties, accounts[index], after=accounts[index + 1], instruments=instruments)
        periods[index : index + 2] = _crossing(time, periods[index], periods[index + 1], ties)
    return [sorted(rows, key=_turn) for rows in periods]


def _turn(row: TradeRow) -> tuple[datetime, int]:
    return moment(row.time), row.source.line


def _crossing(
    time: str, earlier: list[TradeRow], later: list[TradeRow], ties: Callable[[list[TradeRow]], bool]
) -> Division:
    """A balance is read a moment before or after it is stamped, so the rows of that moment may lie on either side."""
    now, timed = moment(time), (row for row in (*earlier, *later) if has_clock(time) and has_clock(row.time))
    near = sorted((row for row in timed if abs(moment(row.time) - now) <= WRITING), key=_turn)
    if not 0 < len(near) <= MOST_CROSSING or ties(earlier):
        return earlier, later
    sure, rest = ([row for row in rows if row not in near] for rows in (earlier, later))
    ways = ((sure + near[:cut], near[cut:] + rest) for cut in range(len(near) + 1))
    return next((way for way in ways if ties(way[0])), (earlier, later))


def _divisions(rows: list[TradeRow], ends_day: bool) -> list[Division]:
    """The likeliest first."""
    trades: list[TradeRow] = []
    others: list[TradeRow] = []
    for row in rows:
        (trades if any(isinstance(each, Receipt) for each in row.movements or ()) else others).append(row)
    whole = [(rows, []), ([], rows)]
    return [*(whole if ends_day else reversed(whole)), (trades, others), (others, trades)]


def _ties(before: Account | None, rows: list[TradeRow], after: Account | None, instruments: Instruments) -> bool:
    """As far as both accounts are stated."""
    if before is None or after is None:
        return False
    written = [movement for each in rows for movement in each.movements or ()]
    moved = [*(e for e in written if not isinstance(e, Settlement)), *settlements_of(written, before.positions or {})]
    fills, gaps = list(filter(None, map(_as_fill, moved))), defaultdict(Decimal, before.positions or {})
    for ticker, units in (
        *((each.ticker, each.signed_quantity) for each in fills),
        *((each.ticker, each.quantity) for each in moved if isinstance(each, Transfer)),
        *((ticker, -units) for ticker, units in (after.positions or {}).items()),
    ):
        gaps[ticker] += units
    if None not in (before.positions, after.positions) and any(abs(gap) > DUST for gap in gaps.values()):
        return False
    if before.cash is None or after.cash is None or any(each.price is None for each in fills):
        return True
    return abs(before.cash + cash_effect(moved, instruments) - after.cash) <= CENT
