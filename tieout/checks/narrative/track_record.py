"""What an account has done since it began, in the few totals that its words may quote."""

from collections.abc import Sequence
from decimal import Decimal

from msgspec.structs import replace

from tieout.base.serial import Record
from tieout.checks.growth import CHARGES, Curve, kind_of, paid_in
from tieout.checks.trading.movements import closings, fee_worth, gain
from tieout.checks.valuation import holdings
from tieout.evidence.records import ZERO, Account
from tieout.evidence.rounds import Round

WAYS_TO_COUNT = ("sales", "sales net of fees", "closed positions")


class Totals(Record):
    """As a round ends."""

    growth: float = 1.0
    drawdown: float = 0.0
    worst_drawdown: float = 0.0
    paid_in: Decimal = ZERO
    fees: Decimal = ZERO  # on fills
    charges: Decimal = ZERO  # apart from those
    wins: tuple[int, ...] = (0,) * len(WAYS_TO_COUNT)
    closes: tuple[int, ...] = (0,) * len(WAYS_TO_COUNT)


class TrackRecord:
    def __init__(self, first: Round) -> None:
        opening = first.opening or (first.after if not first.receipts else Account())
        # An account that begins with holdings, or with an odd sum, has had a past that the log does not show.
        is_new = opening.cash is not None and not holdings(opening) and opening.cash == int(opening.cash)
        self.capital = opening.cash if is_new else None
        self.knows_every_close, self._has_holes = is_new, not is_new
        self.first_marks = first.marks or {}
        self.now = self.last = Totals()
        self._traded: set[str] = set()
        self._curve = Curve()
        self._open: dict[str, Decimal] = {}  # what each position that is still held has realised

    def take(self, round_: Round) -> None:
        curve, self.last = self._curve, self.now
        curve.take(round_)
        self._has_holes |= round_.receipts is None or round_.after_damage
        moved = round_.receipts or round_.cash_flows or round_.transfers or round_.settlements
        totals = self._with_movements(round_) if moved else self.now
        self.now = replace(totals, growth=curve.growth, drawdown=curve.drawdown, worst_drawdown=curve.worst_drawdown)

    def _with_movements(self, round_: Round) -> Totals:
        self._traded.update((each.ticker for each in round_.fills), (each.ticker for each in round_.transfers))
        now, wins, closes = self.now, list(self.now.wins), list(self.now.closes)
        for way, result in self._results(round_):
            wins[way], closes[way] = wins[way] + (result > 0), closes[way] + 1
        return Totals(
            paid_in=now.paid_in + (paid_in(round_) if round_.cash_flows or round_.transfers else ZERO),
            fees=now.fees + sum(fee_worth(round_, each) for each in round_.receipts or ()),
            charges=now.charges - sum(each.amount for each in round_.cash_flows if kind_of(each) in CHARGES),
            wins=tuple(wins),
            closes=tuple(closes),
        )

    @property
    def lately(self) -> tuple[Totals, Totals]:
        """Words may be from before the round's trades or after them."""
        return self.now, self.last

    @property
    def was_valued(self) -> bool:
        """Or else its growth and its drawdowns are unknown, and not nothing."""
        return bool(self._curve.steps)

    def never_had(self, tickers: Sequence[str]) -> bool:
        return bool(tickers) and not self._has_holes and self._traded.isdisjoint(tickers)

    def has_reduced(self, ticker: str) -> bool:
        return ticker in self._open

    def _results(self, round_: Round) -> list[tuple[int, Decimal]]:
        results: list[tuple[int, Decimal]] = []
        for trade, closing in closings(round_):
            if closing and not closing.units:
                continue
            if (gained := gain(round_, trade, closing)) is None:
                self.knows_every_close = False
                continue
            results += (0, gained), (1, gained - 2 * fee_worth(round_, trade))  # its entry had a fee too
            self._open[trade.ticker] = self._open.get(trade.ticker, ZERO) + gained
        held = holdings(round_.after)
        return results + [(2, self._open.pop(ticker)) for ticker in list(self._open) if ticker not in held]
