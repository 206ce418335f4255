"""Does an account's stated return follow from its equity, its base, and what its owner has paid in since?"""

from collections.abc import Iterator
from decimal import Decimal

from msgspec.structs import replace

from tieout.base.escaping import amount
from tieout.base.serial import Record
from tieout.checks.growth import paid_in
from tieout.checks.outcome import PASSED, Outcome, failed, unscorable
from tieout.checks.valuation import equity_after
from tieout.evidence.records import ZERO, to_places
from tieout.evidence.rounds import Round

ONE = Decimal(1)
ROUNDING = Decimal("0.00001")
NEAR = Decimal("0.05")
WEIGHTED = 2  # times the simple return: the most that weighting is taken to give, where it cannot be worked out
NO_BASE = unscorable("equity_not_recorded", "the evidence is incomplete: a return, and no equity to work it out from")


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


class Returns:
    """Takes an account's rounds in order."""

    def __init__(self) -> None:
        self._base: Decimal | None = None  # as it was last stated
        self._implied: tuple[Decimal, Decimal] | None = None  # without one: the first stated return, and its equity
        self._paid = Payments()  # since the account stood at its base
        self._first: Decimal | None = None
        self._rebased: Outcome | None = None

    def take(self, round_: Round, last: Round | None) -> None:
        if last is None:
            self._first = _first_equity(round_)
        if (round_.cash_flows or round_.transfers) and (paid := paid_in(round_)):
            self._paid = self._paid.after(round_, paid)
        account, self._rebased = round_.after, None
        anew = round_.after_damage or (last is not None and last.episode != round_.episode)
        if (base := account.initial_equity) and base != self._base:
            self._rebased = None if anew else self._unless_paid_for(base, round_)
            if self._base or base != self._first:  # one that is first stated late may be from before a deposit
                self._paid = Payments()
            self._base = base
        self._implied = None if anew else self._implied
        if account.total_return is not None and not (self._base or self._implied or self._paid.net):
            self._implied = (account.total_return, equity) if (equity := _equity(round_)) else None

    def _unless_paid_for(self, base: Decimal, round_: Round) -> Outcome | None:
        """A payment may move the base by about its own size, or to the equity."""
        if self._base is None or abs(base - self._base) <= WEIGHTED * abs(self._paid.net) or round_.transfers:
            return None
        if round_.cash_flows and abs(base - (_equity(round_) or base)) <= abs(base) * NEAR:
            return None
        message = f"the return is counted from {amount(base)}, and was from {amount(self._base)}"
        message += "; a fresh start needs its own `episode`"
        return failed("return", message, subject="return", expected=self._base, actual=base)

    def judge(self, round_: Round) -> Iterator[Outcome]:
        if (stated := round_.after.total_return) is None:
            return
        equity, leeway = _equity(round_), last_digit(stated, -3) + ROUNDING
        if self._rebased or equity is None:
            yield self._rebased or NO_BASE
        elif self._base:
            yield self._against(self._base, equity, stated, leeway)
        elif self._implied and self._implied[0] > -1:
            first, then = self._implied
            leeway += last_digit(first, -3) * (abs(equity) + abs(self._paid.net)) / abs(then)
            outcome = self._against(then / (1 + first), equity, stated, leeway)
            yield outcome if outcome.verdict == "fail" else NO_BASE  # to agree with itself proves nothing
        else:
            yield NO_BASE

    def _against(self, base: Decimal, equity: Decimal, stated: Decimal, leeway: Decimal) -> Outcome:
        fair = self._paid.returns(base, equity)
        if any(abs(stated - each) <= leeway for each in fair):
            return PASSED
        reach = WEIGHTED * max(map(abs, fair)) + leeway
        between = min(fair) < stated < max(fair) if self._paid.weights else abs(stated) < reach
        if between and abs(stated - (equity / base - 1)) > leeway:
            return unscorable("paid_in", "money was paid in or out, and the return may be weighted in another way")
        expected, basis = to_places(fair[0], 6), ", less what was paid in," if self._paid.net else ""
        message = f"the return is recorded as {stated:.2%}, and the equity{basis} gives {expected:.2%}"
        message += "; `total_return` is a fraction" if expected and abs(stated / expected / 100 - 1) < NEAR else ""
        return failed("return", message, subject="return", expected=expected, actual=stated)


def last_digit(shown: Decimal, coarsest: int) -> Decimal:
    """How far rounding can have moved a figure."""
    return Decimal(5).scaleb(min(int(shown.as_tuple().exponent), coarsest) - 1)


def _equity(round_: Round) -> Decimal | None:
    return equity_after(round_) if round_.after.equity is None else round_.after.equity


def _first_equity(round_: Round) -> Decimal | None:
    if (opening := round_.opening) is None:
        return equity_after(round_)
    return opening.equity if opening.equity is not None or opening.positions else opening.cash
