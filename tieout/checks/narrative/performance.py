"""Judges what is said of returns, drawdowns, win rates, exposure and fees."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property
from itertools import islice, product

from msgspec.structs import replace

from tieout.base.escaping import amount
from tieout.base.times import day
from tieout.checks.growth import paid_in
from tieout.checks.narrative.facts import Facts, is_earlier
from tieout.checks.narrative.findings import NOT_BINDING, Ruling, belied, false_figure, undecided
from tieout.checks.narrative.profits import WITH_DEPOSITS
from tieout.checks.narrative.track_record import WAYS_TO_COUNT, fee_of
from tieout.checks.outcome import PASSED
from tieout.checks.trading.decision import orders_of
from tieout.checks.valuation import equity_after, holdings, is_perpetual, values, worth
from tieout.evidence.records import ZERO
from tieout.prose.claims import Claim, Kind

Known = Iterator[tuple[Decimal, str]]  # each value and how it was reached, the likeliest first

DRIFT, ENTRY_DRIFT = Decimal("0.02"), Decimal("0.005")  # of the figure
# In points. Within this of a fair reading, other prices or another way of counting could give the figure.
NEAR: dict[Kind, Decimal] = {
    "return": Decimal("0.25"),
    "drawdown": Decimal("0.5"),
    "win_rate": Decimal(8),
    "exposure": Decimal(3),
    "fee": ZERO,
    "largest_weight": Decimal(1),
    "entry_price": ZERO,
    "market_move": Decimal("1.5"),
}
FIRST_BAR = 2  # points: a benchmark may be counted from before its first mark
EVEN = Decimal("0.5")  # percent: a position this near its entry is neither ahead nor behind
_AVERAGE = re.compile(r"\bav(?:g|erage)\b|basis|成本|均价", re.IGNORECASE)
PERFORMANCE = frozenset({*NEAR, "standing", "lead"})


class Performance:
    def __init__(self, facts: Facts, *, foresees: bool) -> None:
        self._facts, self._round, self._foresees = facts, facts.round, foresees
        self._track = facts.history.track

    def judge(self, claim: Claim) -> Ruling:
        if claim.kind == "lead":
            return self._lead(claim)
        if claim.kind == "standing":  # without a ticker, it is said of every holding
            held = claim.subjects or holdings(self._round.after)
            rulings = [self._standing(replace(claim, subjects=(each,))) for each in held] or [NOT_BINDING]
            return min(rulings, key=lambda each: (each.outcome or PASSED).verdict != "fail")
        stated, fair = claim.value or ZERO, list(self._readings(claim))
        slack = claim.slack + abs(stated) * (ENTRY_DRIFT if claim.kind == "entry_price" else DRIFT)
        for value, how in fair:
            gap = (value if claim.signed else abs(value)) - stated
            if abs(gap) <= slack or (claim.kind == "largest_weight" and gap < 0):
                return Ruling(PASSED, value, how)
        if claim.kind == "fee" and claim.period != "start" and (self._foresees or not self._round.fills):
            return NOT_BINDING  # it may be what a trade would cost
        if not (fair and self._can_refute(claim)):
            return undecided("account_not_recorded", "there is no record to compare with", claim)
        if self._may_be_counted_otherwise(claim, [value for value, _ in fair]):
            return undecided("counted_otherwise", "other prices or another way of counting could give it", claim)
        return false_figure(claim, *fair[0])

    def _readings(self, claim: Claim) -> Known:
        return {
            "return": self._of_a_position if claim.subjects else self._of_the_account,
            "drawdown": self._drawdowns,
            "win_rate": self._win_rates,
            "exposure": self._exposures,
            "fee": self._fees,
            "largest_weight": self._largest_weights,
            "entry_price": self._entry_prices,
            "market_move": self._market_moves,
        }[claim.kind](claim)

    def _can_refute(self, claim: Claim) -> bool:
        track, round_ = self._track, self._round
        if claim.kind == "market_move":
            return any(day(each.time) < day(round_.time) for each in self._facts.history.earlier)
        if claim.kind == "entry_price":  # one of a ticker that is not held, or is about to be bought, is a plan
            ordered = self._foresees and any(each.ticker in claim.subjects for each in orders_of(round_) or ())
            return claim.subjects[0] in self._facts.held and bool(self._entries(claim)) and not ordered
        if (
            claim.kind == "win_rate"
            and claim.count
            and track
            and claim.count not in (*track.now.closes, *track.last.closes)
        ):
            return False  # it counts other trades
        if claim.kind in ("exposure", "largest_weight"):
            return not (self._foresees and round_.rejections) and all(map(self._facts.is_quoted, self._facts.held))
        if claim.kind == "return" and claim.subjects:
            ticker = claim.subjects[0]  # a perpetual's return is as often on its margin
            known = bool(self._entries(claim)) and (claim.period != "unstated" or self._facts.is_quoted(ticker))
            return known and not is_perpetual(round_, ticker) and claim.period != "start"
        if track is None or claim.period in ("entry", "realised"):
            return False
        if claim.kind == "return":
            return bool(self._ends) and (claim.period == "bar" or bool(self._capital))
        if claim.kind == "fee":
            return bool(track.now.fees)  # a log may keep its fees in its prices
        return claim.period != "bar" and (claim.kind == "drawdown" or track.knows_every_close)

    def _may_be_counted_otherwise(self, claim: Claim, fair: list[Decimal]) -> bool:
        """A deeper fall may have come between two marks, and more fees or losses before the log began."""
        stated, near = claim.value or ZERO, NEAR[claim.kind] + claim.slack
        if claim.kind == "drawdown":
            return stated >= min(fair) * Decimal("0.8") - near
        if claim.kind == "win_rate":
            return stated <= max(fair) + near
        if claim.kind == "fee":
            return stated >= min(fair) * Decimal("0.8")
        if claim.kind == "entry_price":
            prices = self._entries(claim)
            return min(prices) <= stated <= max(prices)
        if claim.kind == "market_move":
            return min(fair) - near <= stated <= max(fair) + near
        return any(abs(each - stated) <= near and (each * stated > 0 or abs(each - stated) < near / 2) for each in fair)

    @cached_property
    def _ends(self) -> list[Decimal]:
        """The equity now. One that the text states is judged by itself, and a return may follow from it."""
        valued = (equity for _, name, _, equity in self._facts.valued(self._facts.states) if not is_earlier(name))
        recorded = (state.equity for state in self._facts.states[:1])
        stated = (each.value for each in self._facts.claims if each.kind == "portfolio_value")
        known = list(dict.fromkeys(filter(None, (equity_after(self._round), *recorded, *valued))))
        return [*known, *filter(None, stated)] if known else []

    @cached_property
    def _capital(self) -> Decimal | None:
        return self._round.after.initial_equity or (self._track and self._track.capital) or None

    def _of_the_account(self, claim: Claim) -> Known:
        if claim.period != "bar":
            yield from self._since_the_start(claim)
        if claim.period != "start":
            for start, how in self._facts.recent_equities:
                invested = start - (self._facts.states[-1].cash or ZERO)
                for base, of in ((start, ""), (invested, ", of what was invested")):
                    gains = (end - paid_in(self._round) - start for end in self._ends)
                    yield from ((100 * gain / base, how + of) for gain in gains if base)
            earlier = [equity_after(each) for each in islice(self._facts.history.earlier, 2)]
            if self._foresees and len(earlier) == 2 and earlier[0] and earlier[1]:
                yield 100 * (earlier[0] / earlier[1] - 1), "in the last round"

    def _since_the_start(self, claim: Claim) -> Known:
        if (recorded := self._round.after.total_return) is not None:
            yield 100 * recorded, "as recorded"
        if not (track := self._track):
            return
        paid, closed = track.now.paid_in, [equity_after(each) for each in islice(self._facts.history.earlier, 1)]
        ends = [end - paid for end in self._ends] + [end - track.last.paid_in for end in closed if end]
        ends += self._ends if WITH_DEPOSITS.search(claim.quote) else []
        if capital := self._capital:
            for base, end in product(filter(None, (capital, capital + paid)), ends):
                yield 100 * (end - capital) / base, "since the account began"
        yield from ((_percent(each.growth - 1), "since the account began") for each in (track.now, track.last))

    def _entries(self, claim: Claim) -> list[Decimal]:
        """On average. Words may also go by one lot, though an average of their own differs only after a sale."""
        ticker, history = claim.subjects[0], self._facts.history
        costs = (each.get(ticker) for each in (self._round.closing_costs, self._round.opening_costs))
        if not (
            entries := [each for each in (*(cost and cost.price for cost in costs), history.paid.get(ticker)) if each]
        ):
            return []
        fills = [fill for each in (self._round, *history.earlier) for fill in each.fills if fill.ticker == ticker]
        lots = [fill.price for fill in fills if fill.price and fill.side.sign == self._side(ticker)]
        on_average = claim.kind == "standing" or _AVERAGE.search(claim.quote)
        sold = len(lots) < len(fills) or (history.track and history.track.has_reduced(ticker))
        return entries + lots if sold or not on_average else entries

    def _side(self, ticker: str) -> int:
        held = next((book[ticker] for book in self._facts.books if ticker in book), ZERO)
        return -1 if held < 0 else 1

    def _of_a_position(self, claim: Claim) -> Known:
        ticker, named = claim.subjects[0], self._facts.prices
        prices = {name: each[ticker] for name, each in named.items() if each.get(ticker)}
        if claim.period == "realised" and "fill price" in prices and self._facts.fills_of(claim):
            prices = {"fill price": prices["fill price"]}
        starts = [] if claim.period == "bar" else [("entry", each) for each in self._entries(claim)]
        starts += prices.items() if claim.period in ("bar", "unstated") else ()
        for first, start in starts:
            for last, end in (each for each in prices.items() if each[0] != first and each[1] != start):
                if first == "entry" or not is_earlier(last):
                    yield 100 * self._side(ticker) * (end / start - 1), f"from the {first} to the {last}"

    def _standing(self, claim: Claim) -> Ruling:
        ticker, sign = claim.subjects[0], claim.value or ZERO
        if claim.period == "realised" and not self._facts.fills_of(claim):
            return NOT_BINDING
        returns = [value for value, _ in self._of_a_position(claim)]
        if not returns or (claim.period == "entry" and ticker not in self._facts.held):
            return undecided("account_not_recorded", "there is no record to compare with", claim)
        if max(sign * each for each in returns) > -EVEN:
            return Ruling(PASSED, how="as its entry shows")
        where = f"{ticker} is {abs(returns[0]):.1f}% {'behind' if sign > 0 else 'ahead of'} its entry"
        return belied("profit", where, replace(claim, value=None), None)

    def _lead(self, claim: Claim) -> Ruling:
        """Over a ticker that was marked as the account began."""
        ticker, track = claim.subjects[0], self._track
        first, now = track and track.first_marks.get(ticker), (self._round.marks or {}).get(ticker)
        if not (first and now and self._capital and (ours := [each for each, _ in self._since_the_start(claim)])):
            return undecided("account_not_recorded", f"the record does not follow {ticker} from the start", claim)
        if (behind := 100 * (now / first - 1) - max(ours)) <= FIRST_BAR:
            return Ruling(PASSED, how="as its marks show")
        return belied("return", f"the account is {behind:.1f} points behind {ticker}", replace(claim, value=None), None)

    def _drawdowns(self, claim: Claim) -> Known:
        for totals in (self._track.now, self._track.last) if self._track else ():
            if claim.period != "start":
                yield _percent(totals.drawdown), "below its peak"
            yield _percent(totals.worst_drawdown), "at its deepest"
        if self._track and claim.period != "start" and self._track.now.growth < 1:
            yield _percent(1 - self._track.now.growth), "since the account began"

    def _win_rates(self, claim: Claim) -> Known:
        for totals in (self._track.now, self._track.last) if self._track else ():
            for way, wins, closes in zip(WAYS_TO_COUNT, totals.wins, totals.closes, strict=True):
                yield from [(Decimal(100 * wins) / closes, f"{wins} of {closes} {way}")] if closes else []

    def _exposures(self, claim: Claim) -> Known:
        for state, name, prices, equity in self._facts.valued(self._facts.states):
            if equity and (sizes := values(self._round, state, prices)) is not None:
                yield 100 * sum(map(abs, sizes.values()), ZERO) / equity, f"gross, at the {name}"
                if "gross" in claim.quote.lower() and "net" not in claim.quote.lower():
                    continue
                yield abs(100 * sum(sizes.values(), ZERO) / equity), f"net, at the {name}"
                if state.free_cash is not None and holdings(state):
                    yield 100 * (1 - state.free_cash / equity), "as margin"

    def _largest_weights(self, claim: Claim) -> Known:
        for state, name, prices, equity in self._facts.valued(self._facts.states):
            if equity and (sizes := values(self._round, state, prices)) is not None:
                yield 100 * max(map(abs, sizes.values()), default=ZERO) / equity, f"at the {name}"

    def _entry_prices(self, claim: Claim) -> Known:
        """Of a unit, or of the whole position."""
        ticker = claim.subjects[0]
        for price in self._entries(claim):
            yield price, "as it was filled"
            yield from (
                (abs(worth(self._round, ticker, b[ticker], price)), "in all")
                for b in self._facts.books[:2]
                if ticker in b
            )

    def _market_moves(self, claim: Claim) -> Known:
        """Words from before the trades may call the last bar today's."""
        ticker, today = claim.subjects[0], day(self._round.time)
        earlier = [(day(each.time), (each.marks or {}).get(ticker)) for each in self._facts.history.earlier]
        known = {name: each[ticker] for name, each in self._facts.recorded_prices.items() if each.get(ticker)}
        starts = [price for name, price in known.items() if is_earlier(name) or name.endswith(("open", "shown"))]
        closes = [price for when, price in earlier if price and when < today]
        for start in dict.fromkeys((*closes[:1], *starts)):
            ends = ((name, end) for name, end in known.items() if not is_earlier(name) and end != start)
            yield from ((100 * (end / start - 1), f"from {amount(start)} to the {name}") for name, end in ends)
        if self._foresees and closes[1:]:
            yield 100 * (closes[0] / closes[1] - 1), "in the last round"

    def _fees(self, claim: Claim) -> Known:
        round_ = self._round
        if claim.period != "start":
            own = [fee_of(round_, each) for each in self._facts.fills]
            yield from ((fee, "as filled") for fee in (sum(own, ZERO), *own) if own)
            today = (each for each in self._facts.history.earlier if day(each.time) == day(round_.time))
            yield sum((fee_of(each, fill) for each in today for fill in each.fills), sum(own, ZERO)), "today"
        for totals in (self._track.now, self._track.last) if self._track else ():
            yield from ((totals.fees + other, "to date") for other in (ZERO, totals.charges))


def _percent(fraction: float) -> Decimal:
    return Decimal(f"{100 * fraction:.6g}") if abs(fraction) < 1e18 else ZERO
