"""Holds an account's dividends to those in the price file."""

import re
from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Mapping
from datetime import timedelta
from decimal import Decimal

from tieout.base.escaping import amount
from tieout.base.serial import Record
from tieout.base.times import day, moment
from tieout.checks.growth import PAYOUTS, kind_of
from tieout.checks.outcome import PASSED, Outcome, failed, unscorable
from tieout.checks.rubric import Rubric
from tieout.checks.valuation import at_mark, equity_after, is_perpetual, worth
from tieout.evidence.episode import Payouts
from tieout.evidence.records import ZERO, CashFlow
from tieout.evidence.rounds import Round

TIME_TO_PAY = timedelta(days=60)  # from the ex-date
LARGEST_UNSEEN = Decimal("0.02")  # of equity: more than a quarter's dividends on all of it
LEAST_PAID = Decimal("0.6")  # of what is owed: a broker may book it net of withholding tax


class _Owed(Record):
    round: Round
    ticker: str
    date: str
    amount: Decimal  # negative for a short position, which pays

    @property
    def least(self) -> Decimal:
        """Tax is withheld from what a holder gets, and never from what a short pays."""
        return self.amount * LEAST_PAID if self.amount > 0 else -self.amount

    def __str__(self) -> str:
        return f"{self.ticker} went ex-dividend on {self.date}, which comes to {amount(self.amount)} on the position"


def _is_dividend(flow: CashFlow) -> bool:
    kind = flow.kind.strip().lower()
    return (kind.startswith("dividend") or kind_of(flow) == "dividend") and not re.search("tax|withh", kind)


class Dividends:
    def __init__(self, payouts: Payouts, rubric: Rubric) -> None:
        self.outcomes: list[Outcome] = []
        self._payouts, self._rubric = payouts, rubric
        self._owed: list[_Owed] = []
        self._settled: dict[Decimal, str] = {}  # the payments that were owed, each with its last day
        self._last_day = ""
        self._last_unseen = ""  # the last day on which something could earn a dividend that the file would not show
        self._unseen: deque[tuple[str, Decimal]] = deque()  # what was lately paid for no holding in sight, by day
        self._marks: Mapping[str, Decimal] = {}  # of the last round
        self._unowed = ZERO  # the worth of all the units that came as a payout which nothing explains

    def take(self, round_: Round, opening: Mapping[str, Decimal] | None, *, final: bool) -> None:
        self.outcomes, today = [], day(round_.time)
        if not self._last_day or opening is None or any(self._payouts(t) is None for t, n in opening.items() if n):
            self._last_unseen = today
        if self._last_day and today > self._last_day:
            self._accrue(round_, opening or {})
        self._last_day = today
        for paid in self._payments(round_):
            self._pay(round_, paid)
        self._pay_in_units(round_, opening or {})
        reinvested = {
            each.ticker for each in round_.transfers if each.kind.lower().startswith(("dividend", "reinvest"))
        }
        for owed in list(self._owed):
            if owed.ticker in reinvested:
                outcome = PASSED
            elif moment(today) - moment(owed.date) > TIME_TO_PAY:
                message = f"{owed}, and no dividend was booked in {TIME_TO_PAY.days} days"
                outcome = failed(
                    "unpaid", message, subject=owed.ticker, expected=owed.amount, actual=ZERO, money=owed.amount
                )
            elif final:
                outcome = unscorable("dividend_not_booked", f"{owed}, and the record ends without it")
            else:
                continue
            self._owed.remove(owed)
            self.outcomes.append(outcome.at(owed.round))

    def _accrue(self, round_: Round, opening: Mapping[str, Decimal]) -> None:
        """What was held as the ex-date began earns it."""
        for ticker in sorted({*opening, *(fill.ticker for fill in round_.fills)}):
            paid = [] if is_perpetual(round_, ticker) else self._payouts(ticker) or []
            since, until = (
                bisect_right(paid, each, key=lambda pair: pair[0]) for each in (self._last_day, day(round_.time))
            )
            for date, each in paid[since:until]:
                earlier = (f for f in round_.fills if f.ticker == ticker and day(f.time or round_.time) < date)
                units = opening.get(ticker, ZERO) + sum(fill.signed_quantity for fill in earlier)
                if abs(owed := worth(round_, ticker, units, each)) > self._rubric.money(round_):
                    self._owed.append(_Owed(round_, ticker, date, owed))

    def _pay_in_units(self, round_: Round, opening: Mapping[str, Decimal]) -> None:
        """They count as a gain. A price file shows no staking reward, and a stock dividend only as a fall in price."""
        last, self._marks, paid = self._marks, round_.marks or {}, defaultdict[str, Decimal](Decimal)
        for each in (each for each in round_.transfers if kind_of(each) in PAYOUTS):
            paid[each.ticker] += each.quantity
        for ticker, units in paid.items():
            if (held := opening.get(ticker, ZERO)) <= 0 or not (value := at_mark(round_, ticker, units)):
                continue
            fall = worth(round_, ticker, held, last.get(ticker, ZERO)) - (at_mark(round_, ticker, held) or ZERO)
            unowed = value - max(fall, sum((each.amount for each in self._owed if each.ticker == ticker), ZERO))
            self._unowed += max(unowed, ZERO)
            if unowed > 0 and self._unowed > LARGEST_UNSEEN * abs(equity_after(round_) or value):
                message = (
                    f"{amount(units)} {ticker} came as a payout, and the price file gives the holding none so large"
                )
                self.outcomes.append(unscorable("unexplained", message))

    def _payments(self, round_: Round) -> list[Decimal]:
        """A dividend may be booked lot by lot, or beside the tax that was withheld from it."""
        paid = [flow.amount for flow in round_.cash_flows if _is_dividend(flow)]
        total, slack = sum(paid, ZERO), self._rubric.money(round_)
        return [total] if paid and any(abs(owed.amount - total) <= slack for owed in self._owed) else paid

    def _pay(self, round_: Round, paid: Decimal) -> None:
        """One payment settles the dividend that it fits best, or else all that it covers."""
        slack = self._rubric.money(round_)
        open_ = [owed for owed in self._owed if owed.amount * paid > 0]
        fitting = [o for o in open_ if o.least - slack <= abs(paid) <= abs(o.amount) + slack]
        left = abs(paid)
        for owed in [min(fitting, key=lambda owed: abs(owed.amount))] if fitting else open_:
            if left >= owed.least - slack:
                left -= abs(owed.amount)
                self._owed.remove(owed)
                self.outcomes.append(PASSED.at(owed.round))
        if left <= slack:
            self._settled[paid] = self._last_day
            return
        in_doubt = moment(self._last_day) - moment(self._last_unseen) <= TIME_TO_PAY
        if in_doubt and (first := self._settled.get(paid)) and moment(self._last_day) - moment(first) <= TIME_TO_PAY:
            message = f"a dividend of {amount(paid)} was booked on {first}, and is booked again"
            self.outcomes.append(unscorable("unexplained", message))
        elif in_doubt:
            large = self._lately_unseen(left) > LARGEST_UNSEEN * abs(equity_after(round_) or round_.after.cash or left)
            message = f"a dividend of {amount(paid)} may have been earned out of the record's sight"
            self.outcomes.append(unscorable("unexplained" if large else "dividend_unexplained", message))
        else:
            message = f"a dividend of {amount(paid)} was booked, and the price file gives the holdings no such amount"
            self.outcomes.append(failed("not_owed", message, subject="cash", actual=paid, money=paid))

    def _lately_unseen(self, more: Decimal) -> Decimal:
        """Many small payments are as much of a gain as one large one."""
        self._unseen.append((self._last_day, more))
        while moment(self._last_day) - moment(self._unseen[0][0]) > TIME_TO_PAY:
            self._unseen.popleft()
        return sum((each for _, each in self._unseen), ZERO)
