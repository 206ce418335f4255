"""Holds the money that moved without a trade against the broker's record, and the reverse."""

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import accumulate

from msgspec.structs import replace

from tieout.base.escaping import amount
from tieout.checks.broker.overlap import CLEARING, PAYING, Overlap, answered
from tieout.checks.broker.pairing import seconds
from tieout.checks.broker.shifts import Matched, check_shifts
from tieout.checks.growth import EARNINGS, OWNERS, kind_of, paid_in
from tieout.checks.outcome import PASSED, Outcome, failed, unscorable
from tieout.checks.trading.breaks import SLIGHT, slight
from tieout.checks.valuation import worth
from tieout.evidence.broker_record import REFUSED, UNDIRECTED, Posting
from tieout.evidence.records import ZERO, CashFlow
from tieout.evidence.rounds import Round

INCOME = ("dividend", "interest")


def check_payments(overlap: Overlap, on_fills: Iterable[tuple[Round, Decimal]]) -> Iterator[Outcome]:
    """`on_fills` is how much less the log paid on its fills than the broker charged."""
    booked = [(posting, flow) for posting, flow in overlap.flows if flow.kind != "funding"]
    summed = "funding" if len(booked) < len(overlap.flows) else None  # it is compared apart
    logged = [(i, flow) for i, each in enumerate(overlap.rounds) for flow in each.cash_flows if flow.kind != summed]
    claimed = len(logged)  # the rest only answer the broker's
    logged += ((i, flow) for i, each in enumerate(overlap.rounds) for flow in _proceeds(each))
    ours = [(overlap.window(i, earned=kind_of(flow) in EARNINGS), flow) for i, flow in logged]
    theirs = [(seconds(at.time), flow) for at, flow in booked]
    proofs, entered = answered(ours, theirs, _alike)
    spared, matched = list(on_fills), []
    for (index, flow), proof in zip(logged[:claimed], proofs, strict=False):
        round_, paid = overlap.rounds[index], sum(proof.values(), ZERO)
        for other, part in proof.items():
            matched.append(Matched(index, replace(flow, amount=part.copy_sign(flow.amount)), booked[other][0].time))
        if 0 < paid < -flow.amount and kind_of(flow) not in EARNINGS:  # a withdrawal may be logged with its fee
            days = {theirs[each][0] for each in proof}
            paid -= sum(each.amount for time, each in theirs if time in days and kind_of(each) == "fee")
        if flow.amount > 0 or kind_of(flow) not in EARNINGS:  # it comes in, or goes out and counts as no loss
            yield _proved(flow, paid, round_, overlap).at(round_)
        else:
            spared.append((round_, flow.amount + paid))
    for (posting, flow), in_log in zip(booked, entered, strict=True):
        if (at := overlap.round_at(posting)) is None or at.after.cash is None:
            continue
        if failure := _left_out(flow, in_log, posting, at, overlap):
            yield overlap.unbooked(failure, posting)
        elif kind_of(flow) in EARNINGS and overlap.is_settled(posting):
            spared.append((at, in_log.copy_sign(flow.amount) - flow.amount))
    yield from _charges(spared, overlap)
    yield from check_shifts(overlap, matched)


def _charges(spared: Sequence[tuple[Round, Decimal]], overlap: Overlap) -> Iterator[Outcome]:
    """A shortfall that is made good later still lifts the equity in between."""
    last, by_round = overlap.rounds[-1], [ZERO] * len(overlap.rounds)
    if last.after.cash is None:
        return
    for round_, each in spared:
        by_round[overlap.places[id(round_)]] += each
    totals, allowed = list(accumulate(by_round)), _allowed(spared, last) + overlap.rubric.money(last)
    if totals[-1] > allowed:
        message = f"the broker's charges and prices come to {amount(totals[-1])} more than the log's"
        yield failed("not_logged", message, subject="fee", money=totals[-1]).at(last)
    elif (most := max(totals)) > max(allowed, slight(at := overlap.rounds[totals.index(most)])):
        yield unscorable("unexplained", f"the log is {amount(most)} behind with the broker's charges").at(at)


def _allowed(spared: Sequence[tuple[Round, Decimal]], last: Round) -> Decimal:
    """Each charge counts against the equity that bore it, whatever was paid in later or taken out before."""
    charges = [(each, _slight_before(at)) for at, each in spared if each > 0]
    shares = sum(each / allowed for each, allowed in charges if allowed)
    return sum(each for each, allowed in charges if allowed) / shares if shares else slight(last)


def _slight_before(round_: Round) -> Decimal:
    """Of the equity before any withdrawal, since a charge for emptying the account is no large one."""
    return slight(round_) + SLIGHT * max(-paid_in(round_), ZERO)


def _proceeds(round_: Round) -> Iterator[CashFlow]:
    return (CashFlow(worth(round_, e.ticker, e.quantity, e.price), "settlement") for e in round_.settlements)


def _proved(flow: CashFlow, paid: Decimal, round_: Round, overlap: Overlap) -> Outcome:
    kind, time = kind_of(flow)[:40], seconds(round_.time)
    if abs(flow.amount) <= paid + overlap.rubric.money(round_):
        return PASSED
    delay, paid = PAYING if kind in INCOME else CLEARING, paid.copy_sign(flow.amount) or ZERO
    if paid or overlap.covers(time - delay, time + delay):
        message = f"the log has {amount(flow.amount)} as {kind}, and the broker paid {amount(paid)} about then"
        return failed("income", message, subject=kind, expected=paid, actual=flow.amount)
    for each in overlap.record.refused:
        if each.movement == CashFlow(flow.amount, REFUSED) and abs(seconds(each.time) - time) <= CLEARING:
            return unscorable("unexplained", f"the broker lists this {kind} as called off ({each.source})")
    # Money that the owner paid in is no gain. The rest would be one, and so leaves a hole, as a fill does.
    # So does a deposit that a record of deposits does not have yet, since it may hide an overdraft.
    paid_in = flow.amount > 0 and kind_of(flow) not in EARNINGS
    unseen = not overlap.has_payments or time - CLEARING < overlap.record_span[0]
    reason = "payment_not_covered" if paid_in and unseen else "outside_record"
    return unscorable(reason, f"the broker's record does not cover this {kind}")


def _left_out(flow: CashFlow, logged: Decimal, posting: Posting, round_: Round, overlap: Overlap) -> Outcome | None:
    """A small charge may be in the log as a fill's fee, or taken off a dividend. Only their sum is held to account."""
    kind, size, settled = kind_of(flow)[:40], abs(flow.amount), overlap.is_settled(posting)
    maybe_later = kind in OWNERS and overlap.may_follow(posting)
    if flow.kind == UNDIRECTED and size - logged > slight(round_) and not overlap.may_follow(posting):
        return unscorable("unexplained", f"{amount(size)} came or went at the broker, and the log has {amount(logged)}")
    if maybe_later or (flow.amount > 0 and not (kind in OWNERS and settled)):
        return None
    leeway = _slight_before(round_) if kind in EARNINGS or flow.amount > 0 or not settled else ZERO
    if size - logged <= leeway + overlap.rubric.money(round_):
        return None
    moved = f"was paid {amount(size)} as {kind}" if flow.amount > 0 else f"took {amount(size)} as {_outflow(kind)}"
    message = f"the broker {moved}, and the log has {amount(logged)} of it"
    return failed("not_logged", message, subject=kind, expected=size, actual=logged, money=size - logged)


def _outflow(kind: str) -> str:
    return "withdrawal" if kind == "deposit" else kind


def _alike(one: CashFlow, other: CashFlow) -> bool:
    """Brokers agree on what to call income. Of the rest, only the direction is compared."""
    kinds = {kind_of(one), kind_of(other)}
    if UNDIRECTED in kinds:
        return kinds.isdisjoint(EARNINGS)
    if one.amount * other.amount <= 0 or ("settlement" in kinds and kinds & OWNERS):
        return False
    if one.amount < 0 and kinds <= EARNINGS:  # margin interest may be booked as a fee
        return True
    return len(kinds) == 1 or (kinds.isdisjoint(INCOME) and (kinds <= EARNINGS or kinds.isdisjoint(EARNINGS)))
