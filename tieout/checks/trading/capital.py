"""What an account's stated return is counted from, and what its owner has paid in since."""

from decimal import Decimal

from msgspec.structs import replace

from tieout.base.serial import Record
from tieout.checks.growth import paid_in
from tieout.checks.valuation import equity_after
from tieout.evidence.records import ZERO, Account
from tieout.evidence.rounds import Round

ONE = Decimal(1)


class Payments(Record):
    net: Decimal = ZERO
    gross: Decimal = ZERO  # with nothing taken off for withdrawals
    # How much of the equity's growth is not due to them, if each came as its round began, and if as it ended.
    weights: tuple[Decimal, Decimal] | None = (ONE, ONE)

    def after(self, round_: Round, paid: Decimal) -> "Payments":
        began, ended = _first_equity(round_), equity_after(round_)
        moved = replace(self, net=self.net + paid, gross=self.gross + max(paid, ZERO), weights=None)
        if not (self.weights and began and ended and began + paid > 0):
            return moved
        early, late = self.weights
        return replace(moved, weights=(early * began / (began + paid), late * (ended - paid) / ended))

    def returns(self, base: Decimal, equity: Decimal) -> list[Decimal]:
        """On the base, on what was paid in too, and weighted by time."""
        gained, capital = equity - self.net - base, (base, base + self.net, base + self.gross)
        return [gained / each for each in capital if each] + [equity / base * each - 1 for each in self.weights or ()]


class Capital:
    """Takes an account's rounds in order."""

    def __init__(self) -> None:
        self.base: Decimal | None = None  # as an earlier round last stated it
        self.last_return: Account | None = None  # the last that stated one, unless something has been paid in since
        self.payments = Payments()  # since the account stood at its base
        self._first: Decimal | None = None

    def take(self, round_: Round, ended: Account, *, first: bool) -> None:
        self.base = ended.initial_equity or self.base
        self.last_return = ended if ended.total_return is not None else self.last_return
        if first:
            self._first = _first_equity(round_)
        if round_.cash_flows or round_.transfers or round_.after_damage:
            self.last_return = None
            if paid := paid_in(round_):
                self.payments = self.payments.after(round_, paid)
        stated = round_.after.initial_equity
        # A base that is first stated late may still be from before a deposit.
        if stated not in (None, self.base) and (self.base or stated != self._first):
            self.payments = Payments()


def _first_equity(round_: Round) -> Decimal | None:
    if (opening := round_.opening) is None:
        return equity_after(round_)
    return opening.equity if opening.equity is not None or opening.positions else opening.cash
