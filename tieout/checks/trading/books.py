"""What is known of an account as each round begins: all that a check needs beyond the round itself."""

from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal

from msgspec.structs import replace

from tieout.base.serial import Record
from tieout.checks.narrative.history import History
from tieout.checks.orders.trail import OrderTrail
from tieout.checks.orders.working_order import LOT
from tieout.checks.outcome import Outcome
from tieout.checks.rubric import Rubric
from tieout.checks.trading.dividends import Dividends
from tieout.checks.trading.lots import Lots
from tieout.checks.trading.movements import UNKNOWN, Span, cash_moved, cash_moved_unseen, exactly, positions_after
from tieout.checks.trading.returns import Returns
from tieout.checks.valuation import at_mark, equity_after
from tieout.evidence.episode import Payouts
from tieout.evidence.mandate import Mandate
from tieout.evidence.records import ZERO, Account, Commitment, Side
from tieout.evidence.rounds import Round

DUST = Decimal("0.001")  # of equity


class Books:
    """Takes an account's rounds in order. The last known state is carried across a round that lacks it."""

    def __init__(self, rubric: Rubric, payouts: Payouts | None = None) -> None:
        self._rubric = rubric
        self._round: Round | None = None
        self._keeps_receipts = self.keeps_marks = False
        self.last: Round | None = None
        self.enforced: tuple[Commitment, ...] = ()  # as they were last stated
        self.mandate: Mandate | None = None
        self.returns = Returns()
        self.lots = Lots()
        self.drift = ZERO  # what the cash has gained in gaps that were each within the tolerance
        self.units_drift = ZERO  # and the worth of what the holdings have
        self.orders = OrderTrail(rubric)
        self.history = History()
        self.dust: dict[str, Decimal] = {}  # what closing a position left of it
        self.dividends = None if payouts is None else Dividends(payouts, rubric)
        self.last_cash = self.opening_cash = self.expected_cash = UNKNOWN
        self.last_positions: dict[str, Decimal] | None = None
        self.opening_positions: dict[str, Decimal] | None = None
        self.expected_positions: dict[str, Decimal] | None = None

    def turn_to(self, round_: Round, *, final: bool) -> None:
        ended = self._round.after if self._round else round_.previous or Account()
        self.last_cash = self.expected_cash if ended.cash is None else exactly(ended.cash)
        self.last_positions = self.expected_positions if ended.positions is None else ended.positions
        if round_.after_damage:
            self.last_cash, self.last_positions = UNKNOWN, None
        before, self.last, self._round = round_.before or Account(), self._round, round_
        self.enforced, self.mandate = round_.enforced or self.enforced, round_.mandate or self.mandate
        self.returns.take(round_, self.last)
        self.keeps_marks |= bool(round_.marks)
        self.opening_cash = self.last_cash if before.cash is None else exactly(before.cash)
        self.opening_positions = held = self.last_positions if before.positions is None else before.positions
        self.expected_cash = self.opening_cash + self._cash_moved(round_)
        self.expected_positions = None if held is None or round_.receipts is None else positions_after(round_, held)
        self._note_drift(round_)
        self.orders.take(round_, self.last, held, final=final)
        self.history.take(round_)
        self.lots.take(round_, held)
        if self.dust or (held and round_.receipts and self._has_stops(round_)):
            self._note_dust(round_, held or {})
        if self.dividends:
            self.dividends.take(round_, held, final=final)

    def _note_drift(self, round_: Round) -> None:
        cash, expected = round_.after.cash, self.expected_cash.exact
        if cash is not None and expected is not None and 0 < abs(cash - expected) <= self._rubric.cash(round_):
            self.drift += cash - expected
        if round_.rounding and (due := self.expected_positions):
            for ticker, units in (round_.after.positions or {}).items():
                if 0 < abs(gap := units - due.get(ticker, ZERO)) <= self._rubric.units(round_):
                    self.units_drift += at_mark(round_, ticker, gap) or ZERO

    def _has_stops(self, round_: Round) -> bool:
        return bool(self.orders.stops or self.history.stops or round_.stops) and not round_.journal_format

    def _note_dust(self, round_: Round, opening: Mapping[str, Decimal]) -> None:
        """A position is closed, and its stops are spent, when a trade leaves only what is too small to trade."""
        held = round_.after.positions or {}
        self.dust = {ticker: units for ticker, units in self.dust.items() if held.get(ticker) == units}
        for ticker in {fill.ticker for fill in round_.fills}:
            if 0 < abs(left := held.get(ticker, ZERO)) <= abs(opening.get(ticker, ZERO)) * LOT:
                value = at_mark(round_, ticker)
                if value and abs(value) <= DUST * (equity_after(round_) or ZERO):
                    self.dust[ticker] = left
                    self.history.stops.pop(ticker, None)
                    self.orders.end_stops(ticker, Side.SELL if left > 0 else Side.BUY)

    def as_reckoned(self, round_: Round) -> Round:
        """With the account that its trades give, for a source that states none."""
        before = Account(self.opening_cash.exact, self.opening_positions)
        return replace(round_, before=before, after=Account(self.expected_cash.exact, self.expected_positions))

    def _cash_moved(self, round_: Round) -> Span:
        if round_.receipts is not None:
            self._keeps_receipts = True
            return cash_moved(round_, self._rubric)
        # A log of balances alone has no hole in it, and says nothing of what was paid in.
        return cash_moved_unseen(round_, self.opening_positions, self._rubric) if self._keeps_receipts else UNKNOWN


class AccountCheck(Record):
    """Judges a round in the light of the account's earlier ones. It may point an outcome at one of those."""

    name: str
    judge: Callable[[Round, Books, Rubric], Iterable[Outcome]]
