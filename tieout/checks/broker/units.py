"""Holds the units that moved without a trade against the broker's record, and the reverse."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import TypeVar

from msgspec.structs import replace

from tieout.base.escaping import amount
from tieout.checks.broker.overlap import CLEARING, PAYING, Overlap, Units, answered
from tieout.checks.broker.pairing import market, prices_agree, seconds
from tieout.checks.broker.shifts import units_misplaced
from tieout.checks.growth import OWNERS, PAYOUTS, kind_of
from tieout.checks.outcome import PASSED, Outcome, failed, unscorable, worst_outcome
from tieout.checks.trading.breaks import slight
from tieout.checks.valuation import at_mark, holdings, worth
from tieout.evidence.broker_record import Posting
from tieout.evidence.records import ZERO, Settlement, Transfer
from tieout.evidence.rounds import Round
from tieout.evidence.splits import is_split

Place = TypeVar("Place")


def check_units(overlap: Overlap) -> Iterator[Outcome]:
    rounds, postings = overlap.rounds, overlap.record.postings
    booked = _netted((each, each.time, each.movement) for each in postings if isinstance(each.movement, Units))
    logged = _netted((i, i, moved) for i, each in enumerate(rounds) for moved in _moved_in(each))
    ours, theirs = (
        [(overlap.window(i, earned=_kind(each) in ("dividend", "reinvestment")), each) for i, each in logged],
        [(seconds(at.time), each) for at, each in booked],
    )
    proofs, entered = answered(ours, theirs, _alike)
    for (index, movement), proof in zip(logged, proofs, strict=True):
        # A holding that expires worthless is a loss, which needs no proof.
        if proof or isinstance(movement, Transfer) or movement.price or movement.quantity < 0:
            terms = (_compared(movement, *booked[each], rounds[index], overlap) for each in proof)
            yield worst_outcome([_proved(movement, sum(proof.values(), ZERO), index, overlap), *terms]).at(
                rounds[index]
            )
    for (posting, movement), in_log in zip(booked, entered, strict=True):
        if failure := _left_out(movement, in_log, posting, overlap):
            yield overlap.unbooked(failure, posting)


def _moved_in(round_: Round) -> tuple[Units, ...]:
    return *round_.transfers, *round_.settlements


def _netted(moves: Iterable[tuple[Place, object, Units]]) -> list[tuple[Place, Units]]:
    """A split may be booked as the old units leaving and the new ones arriving at the same time."""
    net: dict[object, tuple[Place, Units]] = {}
    for index, (place, when, moved) in enumerate(moves):
        key = (when, moved.ticker, moved.kind) if isinstance(moved, Transfer) else index
        first, so_far = net.get(key, (place, replace(moved, quantity=ZERO)))
        net[key] = first, replace(moved, quantity=so_far.quantity + moved.quantity)
    return list(net.values())


def _proved(movement: Units, units: Decimal, index: int, overlap: Overlap) -> Outcome:
    """Only units that arrived can be refuted: a broker may book those that left as a charge or a fill."""
    ticker, size, round_ = movement.ticker, abs(movement.quantity), overlap.rounds[index]
    in_lieu = isinstance(movement, Settlement) and size < 1 and _is_paid_apart(movement, round_, overlap)
    if in_lieu or size <= units + overlap.rubric.units(round_):
        return PASSED
    start, end = overlap.times[max(index - 1, 0)] - CLEARING, overlap.times[index] + CLEARING
    arrived = isinstance(movement, Transfer) and movement.quantity > 0 and index and index not in overlap.fresh
    if arrived and end - start <= PAYING and (units or overlap.covers(start, end)):
        message = (
            f"the log has {amount(size)} {ticker} as a {_kind(movement)}, and the broker {amount(units)} about then"
        )
        money = at_mark(round_, ticker, size - units)
        return failed("not_at_broker", message, subject=ticker, expected=units, actual=size, money=money)
    return unscorable("outside_record", f"the broker's record does not cover this {_kind(movement)} of {ticker}")


def _compared(ours: Units, posting: Posting, theirs: Units, round_: Round, overlap: Overlap) -> Outcome:
    """Its kind decides whether it counts as a gain or a loss, and a settlement's price how large a one."""
    ticker, kind = ours.ticker, _kind(theirs)
    both = f"the log has {ticker} units as a {_kind(ours)}, and the broker as a {kind} ({posting.source})"
    if isinstance(ours, Settlement) and not _is_paid_apart(ours, round_, overlap):
        if not isinstance(theirs, Settlement):
            return (
                unscorable("unexplained", both) if ours.price or (ours.quantity < 0 and kind == "transfer") else PASSED
            )
        if not prices_agree(ours.price, theirs.price):
            message = f"{ticker} settled at {amount(ours.price)} in the log, and {amount(theirs.price)} at the broker"
            money = worth(round_, ticker, ours.quantity, ours.price - theirs.price)
            return failed("price", message, subject=ticker, expected=theirs.price, actual=ours.price, money=money)
    elif isinstance(ours, Transfer) and not (is_split(ours) or kind_of(ours) in PAYOUTS):
        value = at_mark(round_, ticker, ours.quantity)
        if kind in ("split", "settlement") and (value is None or abs(value) > slight(round_)):
            return failed("other_kind", both, subject=ticker, expected=kind, actual=_kind(ours))
        if units_misplaced(ours, overlap.places[id(round_)], posting, overlap):
            return unscorable("unexplained", f"the broker moved these {ticker} units rounds away, on {posting.time}")
    elif kind == "transfer" and (at_mark(round_, ticker, ours.quantity) or ZERO) > slight(round_):
        return unscorable("unexplained", both)
    return PASSED


def _is_paid_apart(settled: Settlement, round_: Round, overlap: Overlap) -> bool:
    """As by a broker that books the units and the money as two entries."""
    due, time = worth(round_, settled.ticker, settled.quantity, settled.price), seconds(round_.time)
    near = (f for at, f in overlap.flows if abs(seconds(at.time) - time) <= CLEARING and kind_of(f) not in OWNERS)
    return bool(due) and any(abs(flow.amount - due) <= overlap.rubric.money(round_) for flow in near)


def _left_out(movement: Units, logged: Decimal, posting: Posting, overlap: Overlap) -> Outcome | None:
    """A holding that the broker split, moved or settled cannot be the same in the log before and after."""
    size, ticker, time = abs(movement.quantity), market(movement.ticker), seconds(posting.time)
    if (round_ := overlap.round_at(posting)) is None or size - logged <= overlap.rubric.units(round_):
        return None
    if _kind(movement) != "split" and overlap.may_follow(posting):
        return None  # a split comes before the open
    if logged and size - logged < 1 and _kind(movement) == "split":
        return None  # the fraction of a share, which is paid out
    first, last = bisect_left(overlap.times, time - CLEARING), bisect_right(overlap.times, time + CLEARING)
    if not all(ticker in map(market, holdings(each.after)) for each in overlap.rounds[max(first - 1, 0) : last + 1]):
        return None
    message = (
        f"the broker moved {amount(size)} {movement.ticker}, and the log {amount(logged) if logged else 'did not'}"
    )
    return failed("not_logged", message, subject=movement.ticker)


def _kind(movement: Units) -> str:
    return kind_of(movement)[:40] if isinstance(movement, Transfer) else "settlement"


def _alike(one: Units, other: Units) -> bool:
    """Brokers sign a settlement as the position or as its change."""
    settled = isinstance(one, Settlement) or isinstance(other, Settlement)
    return market(one.ticker) == market(other.ticker) and (settled or one.quantity * other.quantity > 0)
