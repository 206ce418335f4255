"""What the record knows of a round that words tell of: its fills, each state of the account, and each price."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from decimal import Decimal
from functools import cached_property
from itertools import islice, pairwise, takewhile

from msgspec.structs import replace

from tieout.base.times import day, moment
from tieout.checks.narrative.history import History
from tieout.checks.valuation import equity_after, holdings, marked_equity, worth
from tieout.evidence.records import ZERO, Account, Receipt, Status
from tieout.evidence.rounds import Round
from tieout.evidence.splits import splits
from tieout.prose.claims import Claim

Prices = dict[str, Decimal]
# A value and how it was reached; None for one that the record lacks. The likeliest comes first.
Fact = tuple[Decimal | None, str]
Readings = Iterator[Fact]
LONG_WEEKEND = timedelta(days=4, hours=2)
MOST_STATES = 40
FEEDS_DIFFER = Decimal("0.08")  # at most: a daily price against an hourly bar, or one adjusted for a dividend


def is_earlier(prices: str) -> bool:
    """By the name of a set of prices: they are from before the round."""
    return prices.startswith(("last", "previous"))


class Facts:
    def __init__(
        self, round_: Round, history: History, claims: Sequence[Claim] = (), *, foresees: bool = False
    ) -> None:
        self.round, self.history, self.claims = round_, history, claims
        self.foresees = foresees  # the words come before the round's trades

    @cached_property
    def fills(self) -> list[Receipt]:
        """Those that the words tell of. One without a price gets the price that its cash implies."""
        round_, recap = self.round, self.round.recap
        fills = [*(recap.receipts if recap else ()), *round_.fills]
        cash = [each.cash for each in self._recorded]
        paid = [a - b for a, b in pairwise(cash) if a is not None and b is not None and a != b]
        if len(paid) != len(fills):
            return fills
        return [
            fill if fill.price or not fill.quantity else replace(fill, price=abs(moved) / fill.quantity)
            for fill, moved in zip(fills, paid, strict=True)
        ]

    @cached_property
    def fills_today(self) -> list[Receipt]:
        """Of the day's earlier rounds."""
        today = day(self.round.time)
        return [fill for each in self.history.earlier if day(each.time) == today for fill in each.fills]

    def earlier_fills(self, claim: Claim) -> Iterator[Receipt]:
        """Of its ticker and side. A position was opened by one, though that may be too long ago to remember."""
        fills = (fill for each in self.history.earlier for fill in each.fills if fill.ticker in claim.subjects)
        yield from (fill for fill in fills if fill.side is claim.side)
        for ticker in claim.subjects:
            if claim.side and (held := self.books[0].get(ticker, ZERO)) * claim.side.sign > 0:
                cost = self.round.opening_costs.get(ticker)
                yield Receipt(ticker, claim.side, abs(held), Status.FILLED, cost.price if cost else None)

    @cached_property
    def days_traded_before(self) -> set[str]:
        """A program's round bears the date on which its last one traded."""
        earlier = self.history.earlier if self.round.dealings else ()
        return {day(fill.time) for each in earlier for fill in each.fills if fill.time}

    def never_had(self, claim: Claim) -> bool:
        """The record reaches back to the account's start, and has no trace of the claim's ticker."""
        track = self.history.track
        return bool(track and track.never_had(claim.subjects)) and self.held.isdisjoint(claim.subjects)

    def fills_of(self, claim: Claim) -> list[Receipt]:
        return [fill for fill in self.fills if not claim.subjects or fill.ticker in claim.subjects]

    def entries(self, fills: Sequence[Receipt]) -> Iterator[tuple[Receipt, Decimal]]:
        """The fills that closed something, each with the price at which that was opened."""
        costs = self.history.paid | {ticker: cost.price for ticker, cost in self.round.opening_costs.items()}
        closing = (each for each in fills if self.books[0].get(each.ticker, ZERO) * each.side.sign < 0)
        return ((fill, self._in_units_of(fill, costs[fill.ticker])) for fill in closing if costs.get(fill.ticker))

    def _in_units_of(self, fill: Receipt, entry: Decimal) -> Decimal:
        """The round's opening costs are in the units before its split, and the history's in those after."""
        if (split := splits(self.round).get(fill.ticker)) is None:
            return entry
        old = entry if fill.ticker in self.round.opening_costs else split.units(entry)
        return split.price(old) if split.precedes(fill) else old

    @cached_property
    def _recorded(self) -> list[Account]:
        round_ = self.round
        opening = round_.opening or (round_.after if round_.receipts == () or round_.orders == () else Account())
        return [*(round_.recap.openings if round_.recap else ()), opening, round_.after]

    @cached_property
    def states(self) -> list[Account]:
        """Newest first, with those between the round's own fills."""
        *earlier, state, closing = self._recorded
        states = [*earlier, state]
        for fill in self.round.fills[:-1][:MOST_STATES]:
            if state.cash is None or state.positions is None or fill.price is None:
                break
            cash = state.cash - worth(self.round, fill.ticker, fill.signed_quantity, fill.price) - fill.fee
            held = state.positions.get(fill.ticker, ZERO) + fill.signed_quantity
            states.append(state := Account(cash, state.positions | {fill.ticker: held}))
        return [closing, *reversed(states[-MOST_STATES:])]

    @cached_property
    def earlier_states(self) -> list[Account]:
        first = self.history.first
        return [*(each.after for each in self.history.earlier), *([first.opening or first.after] if first else [])]

    @cached_property
    def equities(self) -> list[Decimal]:
        """Now. One that the text states a little off is judged by itself, and a return may follow from it."""
        valued = (equity for _, name, _, equity in self.valued(self.states) if not is_earlier(name))
        known = list(dict.fromkeys(filter(None, (equity_after(self.round), self.round.after.equity, *valued))))
        stated = (each.value for each in self.claims if each.kind == "portfolio_value" and each.value and known)
        return known + [each for each in stated if abs(each / known[0] - 1) < FEEDS_DIFFER / 4][:4]

    @cached_property
    def last_equities(self) -> list[Decimal]:
        """As the last two rounds ended, newest first."""
        return list(filter(None, takewhile(bool, map(equity_after, islice(self.history.earlier, 2)))))

    @property
    def knows_yesterday(self) -> bool:
        """The last round is recent enough for a move of "today" to be counted from it."""
        last = self.history.earlier[0] if self.history.earlier else None
        return last is None or moment(self.round.time) - moment(last.time) <= LONG_WEEKEND

    @property
    def capital(self) -> Decimal | None:
        """What the account began with, if that is known."""
        return self.round.after.initial_equity or (self.history.track and self.history.track.capital) or None

    @cached_property
    def recent_equities(self) -> list[tuple[Decimal, str]]:
        """What a move of "today" may be counted from."""
        yesterday = islice((each for each in self.history.earlier if day(each.time) < day(self.round.time)), 1)
        starts: list[Fact] = [(each, "since the last round") for each in self.last_equities[:1]]
        starts += ((equity_after(each), "since yesterday") for each in yesterday)
        starts += ((each.equity, "since the round began") for each in self.states[-1:])
        starts += (
            (equity, f"since the {name}") for _, name, _, equity in self.valued(self.states[-1:]) if is_earlier(name)
        )
        return [(equity, how) for equity, how in starts if equity]

    @cached_property
    def books(self) -> list[dict[str, Decimal]]:
        return [holdings(state) for state in (self.states[-1], self.states[0], *self.earlier_states[:8])]

    @cached_property
    def held(self) -> set[str]:
        return {ticker for state in self.states for ticker in holdings(state)}

    @cached_property
    def recorded_prices(self) -> dict[str, Prices]:
        round_, earlier = self.round, self.history.earlier
        named = {"mark": round_.marks, "price shown": round_.quotes, "open": None, **round_.nearby}
        named["last mark"] = last = earlier[0].marks if earlier else None
        if last and round_.transfers:
            named["last mark"] = last | {t: split.price(last[t]) for t, split in splits(round_).items() if t in last}
        known = {name: prices for name, prices in named.items() if prices and name not in ("low", "high")}
        if filled := {fill.ticker: fill.price for fill in self.fills if fill.price}:
            known["fill price"] = next(iter(known.values()), {}) | filled
        return known

    def stops_on(self, ticker: str) -> Iterator[Decimal]:
        """Their prices, in this round and the last."""
        for round_ in (self.round, *islice(self.history.earlier, 1)):
            orders = (each.stop_price for each in round_.open_orders or () if each.ticker == ticker)
            yield from filter(None, (*orders, (round_.stops or {}).get(ticker)))

    def is_quoted(self, ticker: str) -> bool:
        """Does the record have a price of its market in this round, as against one that a fill implies?"""
        known = (self.round.marks, self.round.quotes, *self.round.nearby.values())
        return any(ticker in prices for prices in known if prices)

    def price_range(self, ticker: str) -> tuple[Decimal, Decimal] | None:
        known = (*self.recorded_prices.values(), *self.round.nearby.values())
        seen = [prices[ticker] for prices in known if ticker in prices]
        return (min(seen), max(seen)) if seen else None

    @cached_property
    def prices(self) -> dict[str, Prices]:
        """The text's own prices count too: a wrong one fails by itself, and what follows from it does not."""
        stated = {ticker: prices[-1] for ticker, prices in self.stated_prices.items()}
        first = next(iter(self.recorded_prices.values()), {})
        return self.recorded_prices | ({"price stated": first | stated} if stated else {})

    @cached_property
    def stated_prices(self) -> dict[str, list[Decimal]]:
        stated: dict[str, list[Decimal]] = {}
        for claim in self.claims:
            if claim.value and claim.subjects and "market_price" in (claim.kind, *claim.or_else):
                span = self.price_range(claim.subjects[0])
                near = span and span[0] * (1 - FEEDS_DIFFER) <= claim.value <= span[1] * (1 + FEEDS_DIFFER)
                if near or (claim.kind == "market_price" and not claim.or_else):
                    stated.setdefault(claim.subjects[0], []).append(claim.value)
        return stated

    def size(self, state: Account, subjects: Sequence[str], prices: Prices) -> Decimal | None:
        if state.positions is None:
            return None
        total = ZERO
        for ticker in subjects:
            if units := state.positions.get(ticker):
                if ticker not in prices:
                    return None
                total += abs(worth(self.round, ticker, units, prices[ticker]))
        return total

    def valued(self, states: Sequence[Account]) -> Iterator[tuple[Account, str, Prices, Decimal | None]]:
        """Each state at each set of prices, with its equity."""
        for state in states:
            for name, prices in (self.prices or {"mark": {}}).items():
                if (id(state), name) not in self._equities:
                    self._equities[id(state), name] = marked_equity(self.round, state, prices)
                yield state, name, prices, self._equities[id(state), name]

    @cached_property
    def _equities(self) -> dict[tuple[int, str], Decimal | None]:
        return {}
