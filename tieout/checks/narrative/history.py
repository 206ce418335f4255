"""What an account's earlier rounds leave for its words to look back on."""

from collections import defaultdict, deque
from collections.abc import Iterator
from decimal import Decimal

from msgspec.structs import replace

from tieout.checks.growth import paid_in
from tieout.checks.narrative.passages import passages
from tieout.checks.narrative.track_record import TrackRecord
from tieout.checks.trading.movements import closings, gain
from tieout.checks.valuation import holdings
from tieout.evidence.records import ZERO, Account
from tieout.evidence.rounds import Round
from tieout.evidence.splits import Split, splits
from tieout.prose.claims import CASH

REMEMBERED = 24  # rounds


class History:
    def __init__(self) -> None:
        self.first: Round | None = None
        self.earlier: deque[Round] = deque(maxlen=REMEMBERED)  # newest first
        self.stops: dict[str, Decimal] = {}  # as the agent last stated them, for the positions that it holds
        self.stated_now: dict[str, Decimal] = {}
        self.stated_in_words: dict[str, Decimal] = {}  # which a field of the round overrides in `stated_now`
        self.paid: dict[str, Decimal] = {}  # a unit, on average, where the account records no cost
        self.realised: dict[str, Decimal] = {}  # by ticker, since the account began and before fees
        self.paid_in = ZERO  # by the owner, since the account began
        self.track: TrackRecord | None = None  # since it last started afresh
        self._current: Round | None = None
        self._units: defaultdict[str, Decimal] = defaultdict(Decimal)  # of an account that is only a broker's fills

    @property
    def remembered(self) -> list[Round]:
        """Oldest first: the rounds that another history must take, to look back as this one does."""
        recent = [*reversed(self.earlier), *filter(None, [self._current])]
        return [self.first, *recent] if self.first and self.first is not recent[0] else recent

    def take(self, round_: Round) -> None:
        last = self._current
        if last:
            self.earlier.appendleft(last)
        self.first, self._current = self.first or round_, round_
        self.track = self.track if self.track and round_.previous else TrackRecord(round_)
        self.track.take(round_)
        for ticker, split in splits(round_).items():
            for prices in (each for each in (self.stops, self.paid) if ticker in each):
                prices[ticker] = split.price(prices[ticker])
        self._note_purchase(round_)
        if round_.cash_flows or round_.transfers:
            self.paid_in += paid_in(round_)
        for ticker, gained in realised(round_):
            self.realised[ticker] = self.realised.get(ticker, ZERO) + gained
        if round_.from_broker and self.first.before:
            self._note_fills(round_)
        self.stated_in_words = dict(_stated_stops(round_))
        self.stated_now = self.stated_in_words | (round_.stated_stops or {})
        if self.stops or self.stated_now:
            held, before = holdings(round_.after), holdings(last.after) if last else {}
            recorded = (last.stops if last else None) or {}
            moved = {ticker for ticker, stop in (round_.stops or {}).items() if recorded.get(ticker) != stop}
            kept = {t: s for t, s in self.stops.items() if t not in moved and held.get(t, 0) * before.get(t, 0) > 0}
            self.stops = kept | self.stated_now

    def _note_fills(self, round_: Round) -> None:
        due = dict(splits(replace(round_, before=Account(positions=dict(self._units))))) if round_.transfers else {}
        for fill in round_.fills:
            if fill.ticker in due and due[fill.ticker].precedes(fill):
                self._restate(fill.ticker, due.pop(fill.ticker))
            held = self._units[fill.ticker]
            if fill.price and held * fill.signed_quantity >= 0 and fill.quantity:
                cost = abs(held) * self.paid.get(fill.ticker, ZERO) + fill.quantity * fill.price
                self.paid[fill.ticker] = cost / (abs(held) + fill.quantity)
            self._units[fill.ticker] += fill.signed_quantity
        for ticker, split in due.items():
            self._restate(ticker, split)

    def _restate(self, ticker: str, split: Split) -> None:
        self._units[ticker] += split.made
        if ticker in self.paid:
            self.paid[ticker] = split.price(self.paid[ticker])

    def _note_purchase(self, round_: Round) -> None:
        opening, fills = round_.opening, round_.fills
        if len(fills) != 1 or fills[0].price or fills[0].signed_quantity <= 0 or opening is None:
            return
        if opening.cash is not None and round_.after.cash is not None:
            ticker = fills[0].ticker
            held = max(holdings(opening).get(ticker, ZERO), ZERO) if ticker in self.paid else ZERO
            cost = held * self.paid.get(ticker, ZERO) + opening.cash - round_.after.cash
            self.paid[ticker] = cost / (held + fills[0].quantity)


def realised(round_: Round) -> Iterator[tuple[str, Decimal]]:
    """What each of the round's trades gained, where its cost is known."""
    for trade, closing in closings(round_):
        if closing and closing.units and (gained := gain(round_, trade, closing)) is not None:
            yield trade.ticker, gained


def _stated_stops(round_: Round) -> list[tuple[str, Decimal]]:
    """A stop that names no ticker is on the only position, the one that has it, or else the one last named.

    One far from the mark is a sum at risk, and no price.
    """
    stops = []
    last: tuple[str, ...] = ()
    for claim in (claim for passage in passages(round_) for claim in passage.reading.claims):
        last = last if claim.subjects in ((), (CASH,)) else claim.subjects
        if claim.kind != "stop":
            continue
        held = holdings(round_.after)
        recorded = tuple(ticker for ticker, stop in (round_.stops or {}).items() if stop == claim.value)
        named = claim.subjects or (tuple(held) if len(held) == 1 else recorded or last)
        if len(named) == 1 and named[0] in held and claim.value and claim.moment != "before":
            mark = (round_.marks or {}).get(named[0], claim.value)
            reach = 10 if claim.subjects and " at " in claim.quote and "risk" not in claim.quote.lower() else 2
            stops += [(named[0], claim.value)] if mark / reach < claim.value < mark * 2 else []
    return stops
