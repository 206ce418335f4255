"""Pairs the fills in an agent's log with those in its broker's record. Either side may have split an order."""

import math
import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import cached_property, partial
from itertools import product
from operator import attrgetter

from tieout.base.serial import Record
from tieout.base.times import has_zone, moment
from tieout.evidence.broker_record import Posting
from tieout.evidence.records import ZERO, Receipt
from tieout.evidence.rounds import Round
from tieout.tabular.dates import has_clock

DAY = 86_400
AT_ONCE = 30  # seconds
LAG = 15 * 60  # seconds between a log's clock and the broker's
WIDEST_ZONE = 14 * 3600
MOST_NEAR = 1000  # fills of one ticker and side that are tried, before a fill and after it
VOTERS = 20  # fills of the same terms by which the clocks are compared
PRICE_ROUNDING = Decimal("0.0002")

_QUOTE = re.compile(r"(?<=.)(?:USD[TC]?)?(?:PERP|SWAP)?$")


class Fill(Record, eq=False):
    """With the times, in seconds, between which it must have happened."""

    receipt: Receipt
    time: float
    earliest: float
    latest: float
    round: Round | None = None  # of the log's
    posting: Posting | None = None  # of the broker's


class Pair(Record, dict=True):
    logged: Sequence[Fill]
    booked: Sequence[Fill]

    @cached_property
    def sizes(self) -> tuple[Decimal, Decimal]:
        return size(self.logged), size(self.booked)

    @cached_property
    def prices(self) -> tuple[Decimal | None, Decimal | None]:
        return _average(self.logged), _average(self.booked)

    @property
    def prices_agree(self) -> bool:
        """A price that either side lacks is not compared."""
        ours, theirs = self.prices
        return ours is None or theirs is None or prices_agree(ours, theirs)


def prices_agree(ours: Decimal, theirs: Decimal) -> bool:
    """Within the cents that a log may show."""
    return abs(ours - theirs) <= max(theirs * PRICE_ROUNDING, min(Decimal("0.005"), theirs / 200))


def placed(receipt: Receipt, first: str, last: str, time: str, round_: Round | None = None) -> Fill:
    return Fill(receipt, seconds(time), bounds(first)[0], bounds(last)[1], round_)


def bounds(time: str) -> tuple[float, float]:
    """A time without an offset may be in any zone, and a date alone is the whole of that day."""
    at, reach = seconds(time), LAG + WIDEST_ZONE * (not has_zone(time))
    return at - reach, at + reach + DAY * (not has_clock(time))


def seconds(time: str) -> float:
    return moment(time).timestamp()


def market(ticker: str) -> str:
    """BTC, BTCUSD, BTC-PERP and BTC/USDT:USDT are one coin, as venues and logs name it. Each option is its own."""
    if ticker.upper().endswith(("-C", "-P")):
        return ticker.upper()
    return _QUOTE.sub("", re.sub(r"[\W_]", "", ticker.upper().partition(":")[0]), count=1)


def size(fills: Sequence[Fill]) -> Decimal:
    return sum((each.receipt.quantity for each in fills), ZERO)


def _average(fills: Sequence[Fill]) -> Decimal | None:
    if any(each.receipt.price is None for each in fills) or not size(fills):
        return None
    return sum(((each.receipt.price or ZERO) * each.receipt.quantity for each in fills), ZERO) / size(fills)


def pair_up(logged: Sequence[Fill], booked: Sequence[Fill], dust: Decimal) -> list[Pair]:
    """Every fill is in one pair, which has an empty side if nothing answers it."""
    orders = _grouped(logged, booked, lambda each: each.order and (str(each.order), market(each.ticker)))
    pairs = [each for key, each in orders.items() if key and each.logged and each.booked]
    taken = {fill for each in pairs for fill in (*each.logged, *each.booked)}
    ours, theirs = ([each for each in side if each not in taken] for side in (logged, booked))
    ahead, groups = _zone_difference(ours, theirs), _grouped(ours, theirs, lambda each: _terms(each)[:2])
    return pairs + [pair for group in groups.values() for pair in _Matcher(group, dust, ahead).pairs()]


def _terms(fill: Receipt) -> tuple[object, ...]:
    return market(fill.ticker), fill.side, fill.quantity, fill.price


def _zone_difference(logged: Sequence[Fill], booked: Sequence[Fill]) -> float:
    """How far the broker's clock is ahead: the commonest gap between fills that are alike, in quarters of an hour."""
    votes = Counter({0: 1})
    for group in _grouped(logged, booked, _terms).values():
        twins = _Side(group.booked)
        for fill in group.logged[:VOTERS]:
            votes.update({round((each.time - fill.time) / LAG) for each in twins.near(fill, 0, math.inf)})
    return min(votes, key=lambda quarters: (-votes[quarters], abs(quarters))) * LAG


def _grouped(logged: Sequence[Fill], booked: Sequence[Fill], key: Callable[[Receipt], object]) -> dict[object, Pair]:
    groups: defaultdict[object, tuple[list[Fill], list[Fill]]] = defaultdict(lambda: ([], []))
    for index, side in enumerate((logged, booked)):
        for fill in side:
            groups[key(fill.receipt)][index].append(fill)
    return {name: Pair(*sides) for name, sides in groups.items()}


class _Side:
    def __init__(self, fills: Sequence[Fill]) -> None:
        self.fills = sorted(fills, key=lambda fill: fill.time)
        self.free = set(fills)
        self._reach = max((max(each.time - each.earliest, each.latest - each.time) for each in fills), default=0)

    def near(self, other: Fill, shift: float, radius: float) -> list[Fill]:
        """The free fills that could have happened when `other` did, within `radius` of its time on this clock."""
        centre, when = other.time + shift, attrgetter("time")
        first = bisect_left(self.fills, max(other.earliest - self._reach, centre - radius), key=when)
        last = bisect_right(self.fills, min(other.latest + self._reach, centre + radius), key=when)
        middle = bisect_left(self.fills, centre, key=when)
        tried = self.fills[max(first, middle - MOST_NEAR) : min(last, middle + MOST_NEAR)]
        return [f for f in tried if f in self.free and f.earliest <= other.latest and other.earliest <= f.latest]

    def orders(self) -> Iterator[list[Fill]]:
        """The free fills, with those of one order together."""
        return _by_order([each for each in self.fills if each in self.free])


def _by_order(fills: list[Fill]) -> Iterator[list[Fill]]:
    orders: defaultdict[object, list[Fill]] = defaultdict(list)
    for fill in fills:
        orders[fill.receipt.order or fill].append(fill)
    return iter(orders.values())


class _Matcher:
    """For one ticker and side. The surest pairs are made first, so that a false fill cannot take a true one's place."""

    def __init__(self, group: Pair, dust: Decimal, ahead: float) -> None:
        self._logged, self._booked, self._dust, self._ahead = _Side(group.logged), _Side(group.booked), dust, ahead

    def pairs(self) -> Iterator[Pair]:
        for same_price, radius in product((True, False), (AT_ONCE, LAG, math.inf)):
            for offers in (self._whole, self._runs_booked, self._runs_logged):
                yield from self._best(offers(radius), partial(self._fits, same_price=same_price))
        yield from self._best(self._whole(math.inf), lambda pair: pair.prices_agree and None not in pair.prices)
        yield from (Pair(order, ()) for order in self._logged.orders())
        yield from (Pair((), order) for order in self._booked.orders())

    def _fits(self, pair: Pair, same_price: bool) -> bool:
        return abs(pair.sizes[0] - pair.sizes[1]) <= self._dust and (pair.prices_agree or not same_price)

    def _best(self, offers: Iterator[Iterator[Pair]], fits: Callable[[Pair], bool]) -> Iterator[Pair]:
        """In time order, each takes the nearest that fits. What one takes is not offered to the next."""
        for offered in offers:
            if pair := min(filter(fits, offered), key=self._distance, default=None):
                self._logged.free.difference_update(pair.logged)
                self._booked.free.difference_update(pair.booked)
                yield pair

    def _whole(self, radius: float) -> Iterator[Iterator[Pair]]:
        for order in self._logged.orders():
            yield (Pair(order, other) for other in _by_order(self._booked.near(order[0], self._ahead, radius)))

    def _runs_booked(self, radius: float) -> Iterator[Iterator[Pair]]:
        for fill in filter(self._logged.free.__contains__, self._logged.fills):
            near = self._booked.near(fill, self._ahead, radius)
            yield (Pair([fill], run) for run in self._runs(near, fill.receipt.quantity))

    def _runs_logged(self, radius: float) -> Iterator[Iterator[Pair]]:
        for order in self._booked.orders():
            near = self._logged.near(order[0], -self._ahead, radius)
            yield (Pair(run, order) for run in self._runs(near, size(order)))

    def _runs(self, fills: list[Fill], wanted: Decimal) -> Iterator[list[Fill]]:
        """Fills that follow one another and add up to a size."""
        start, total = 0, ZERO
        for end, fill in enumerate(fills, start=1):
            total += fill.receipt.quantity
            while total > wanted + self._dust:
                total, start = total - fills[start].receipt.quantity, start + 1
            if start < end and total >= wanted - self._dust:
                yield fills[start:end]

    def _distance(self, pair: Pair) -> tuple[bool, float]:
        ours, theirs = pair.logged[0], pair.booked[0]
        return (ours.receipt.fee < 0) != (theirs.receipt.fee < 0), abs(ours.time + self._ahead - theirs.time)
