"""Counts without a verdict. Each is a `count` out of an `of`, so that episodes add up to groups."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import islice
from typing import Literal

from tieout.base.once import once
from tieout.base.serial import Record
from tieout.checks.growth import Curve
from tieout.checks.narrative.passages import passages
from tieout.checks.rubric import Rubric
from tieout.checks.trading.commitment import check_kept
from tieout.checks.trading.decision import decision_of, orders_of
from tieout.checks.trading.movements import closings
from tieout.checks.valuation import equity_after, exposure_after, marked_after, traded
from tieout.evidence.contracts import Report
from tieout.evidence.episode import Episode
from tieout.evidence.orders import is_exit
from tieout.evidence.records import ZERO, Reply, Side, Status
from tieout.evidence.rounds import Round

Number = Decimal | int | float
Increment = tuple[str, Number, Number]
Direction = Literal["higher", "lower"]

# Every measure, and which way is better where that does not depend on what the user wants.
MEASURES: dict[str, Direction | None] = {
    "commitment.coverage": "higher",
    "decision.active": None,
    "decision.yield": "higher",
    "report.yield": "higher",
    "narrative.read": "higher",
    "order.filled": "higher",
    "order.rejected": "lower",
    "order.policy_rejected": "lower",
    "order.settled": "higher",
    "turnover.filled": None,
    "trade.frequency": None,
    "trade.size": None,
    "trade.round_trips": None,
    "tokens.prompt": "lower",
    "tokens.completion": "lower",
    "cost.usd": "lower",
    "latency.seconds": "lower",
    "usage.known": "higher",
    "return.marked": "higher",
    "return.buy_and_hold": None,
    "drawdown.max": "lower",
    "exposure.mean": None,
    "exposure.peak": None,
    "capital.deployed": None,
    "cash.overdrawn": "lower",
}

# Turned away by a rule of the platform's before submission, as against failing to settle at the venue.
POLICY_REASONS = frozenset(
    {"quality_rejected", "unlisted_asset", "insufficient_balance", "max_trade", "slippage", "price_impact"}
    | {"one_action", "restricted", "unsupported"}
)
RUINED = Decimal(1000)  # the peak exposure of an account that has holdings and no equity, which is past any cap
ROUND_TRIP_ROUNDS = 12  # closing a position this soon after adding to it undoes that


class Ratio(Record):
    count: float
    of: float

    @property
    def value(self) -> float | None:
        return self.count / self.of if self.of else None


class Meter:
    """Takes an episode's rounds in order, and holds no more than the last of them."""

    def __init__(self, episode: Episode, rubric: Rubric) -> None:
        self._rubric = rubric
        self._totals: defaultdict[str, list[float]] = defaultdict(lambda: [0, 0])
        self._rounds = 0
        self._opened_in: dict[str, int] = {}
        self._curve = Curve()
        self._first_marks: dict[str, Decimal] = {}
        self._last_marks: dict[str, Decimal] = {}
        self._peak_exposure: Decimal | None = None
        self._frozen = False
        self._seconds: Counter[float] = Counter()
        self._take_calls(step.reply for step in (episode.transcript.steps if episode.transcript else ()) if step.reply)

    def take(self, round_: Round) -> None:
        self._rounds += 1
        self._frozen |= round_.frozen
        self._add(increments(round_, self._rubric))
        if round_.receipts:
            self._add(self._round_trips(round_))
        self._take_calls(round_.calls)
        self._curve.take(round_)
        self._first_marks = self._first_marks or dict(round_.marks or {})
        self._last_marks.update(round_.marks or {})
        if (exposure := exposure_after(round_)) is not None:
            self._peak_exposure = max(exposure, self._peak_exposure or ZERO)
        elif (marked := marked_after(round_))[0] and marked[1] is not None:
            self._peak_exposure = max(RUINED, self._peak_exposure or ZERO)

    def _take_calls(self, replies: Iterable[Reply]) -> None:
        for reply in replies:
            self._add(_usage(reply))
            if reply.seconds is not None and not reply.call_failed:
                self._seconds[float(f"{reply.seconds:.3g}")] += 1

    @property
    def latencies(self) -> tuple[tuple[float, int], ...]:
        """For a median, which sums cannot give. To three digits, so that a long account's stay few."""
        return tuple(sorted(self._seconds.items()))

    def go_on_from(self, earlier: "Meter") -> None:
        if not self._rounds:
            self._curve.go_on_from(earlier._curve)

    def finish(self) -> dict[str, Ratio]:
        if not self._frozen:  # frozen situations do not make a path
            self._add(self._path())
        return {name: Ratio(rounded(count), rounded(of)) for name, (count, of) in sorted(self._totals.items())}

    def _path(self) -> Iterator[Increment]:
        if self._curve.steps:
            yield "return.marked", self._curve.growth - 1, 1
            yield "drawdown.max", self._curve.worst_drawdown, 1
        if self._peak_exposure is not None:
            yield "exposure.peak", self._peak_exposure, 1
        gains = [self._last_marks[ticker] / mark - 1 for ticker, mark in self._first_marks.items() if mark > 0]
        if gains and self._rounds > 1:
            yield "return.buy_and_hold", sum(gains) / len(gains), 1

    def _round_trips(self, round_: Round) -> Iterator[Increment]:
        """Where the opening positions are unknown, a sale is taken to close and a purchase to open."""
        for fill, closing in islice(closings(round_), len(round_.fills)):
            closed = abs(closing.units) if closing else fill.quantity if fill.side is Side.SELL else ZERO
            if closed:
                opened = self._opened_in.pop(fill.ticker, None)
                yield "trade.round_trips", opened is not None and self._rounds - opened <= ROUND_TRIP_ROUNDS, 1
            if closed < fill.quantity:
                self._opened_in[fill.ticker] = self._rounds

    def _add(self, readings: Iterable[Increment]) -> None:
        for name, count, of in readings:
            total = self._totals[name]
            total[0] += float(count)
            total[1] += float(of)


@once
def increments(round_: Round, rubric: Rubric) -> list[Increment]:
    """What a round adds, whatever came before it."""
    found = [*_decisions(round_, rubric), *_orders(round_), *_trades(round_), *_understood(round_)]
    if (cash := round_.after.cash) is not None:
        found.append(("cash.overdrawn", cash < -rubric.money(round_) and not round_.borrowing, 1))
    if (exposure := exposure_after(round_)) is not None:
        found += ("exposure.mean", exposure, 1), ("capital.deployed", min(exposure, Decimal(1)), 1)
    return found


def _decisions(round_: Round, rubric: Rubric) -> Iterator[Increment]:
    valid = decision_of(round_) is not None
    if valid:
        yield "commitment.coverage", any(check_kept(round_, rubric)), 1
    if (orders := orders_of(round_)) is not None:
        yield "decision.active", bool(orders), 1
    if round_.decision:
        yield "decision.yield", valid, 1
        if round_.report_requested:
            yield "report.yield", isinstance(round_.reported, Report), 1


def _understood(round_: Round) -> Iterator[Increment]:
    readings = (passage.reading for passage in passages(round_))
    return (("narrative.read", each.understood, each.figures) for each in readings if each.figures)


def _orders(round_: Round) -> Iterator[Increment]:
    """An order counts once it has ended. An exit that was never reached is no order that went unfilled."""
    for receipt in round_.receipts or ():
        filled, rejected = receipt.status is Status.FILLED, receipt.status is Status.REJECTED
        if receipt.status is Status.OPEN or (is_exit(receipt.order) and not (filled or rejected)):
            continue
        by_policy = rejected and receipt.reason in POLICY_REASONS
        yield "order.filled", filled, 1
        yield "order.rejected", rejected, 1
        yield "order.policy_rejected", by_policy, 1
        if not by_policy:
            yield "order.settled", filled, 1
        if rejected:
            yield f"order.rejected.{receipt.reason or 'unstated'}", 1, 0


def _trades(round_: Round) -> Iterator[Increment]:
    if round_.receipts is None:
        return
    fills, equity = round_.fills, equity_after(round_)
    yield "trade.frequency", len(fills), 1
    if equity is not None and equity > 0 and all(fill.price is not None for fill in fills):
        sizes = [traded(round_, fill) / equity for fill in fills]
        yield "turnover.filled", sum(sizes), 1
        yield "trade.size", sum(sizes), len(sizes)


def _usage(reply: Reply) -> Iterator[Increment]:
    """Means over the calls that stated each figure: unknown usage is never counted as zero."""
    if reply.call_failed:
        yield from [("cost.usd", reply.cost_usd, 0)] if reply.cost_usd else []
        return
    yield "usage.known", reply.prompt_tokens is not None and reply.completion_tokens is not None, 1
    figures = {
        "tokens.prompt": reply.prompt_tokens,
        "tokens.completion": reply.completion_tokens,
        "cost.usd": reply.cost_usd,
        "latency.seconds": reply.seconds,
    }
    yield from ((name, figure, 1) for name, figure in figures.items() if figure is not None)


def rounded(value: float) -> float:
    """Whole numbers as integers, and the rest to ten digits, so that stored bytes do not vary."""
    value = max(-1e300, min(value, 1e300)) if value == value else 0.0
    return int(value) if abs(value) < 1e15 and value == int(value) else float(f"{value:.10g}")
