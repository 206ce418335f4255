"""Every value that a stated profit could fairly have. Words seldom say over what period, or of which units."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property
from itertools import chain, islice, permutations, product

from tieout.checks.growth import paid_in
from tieout.checks.narrative.facts import FEEDS_DIFFER, Facts, Prices, Readings
from tieout.checks.narrative.history import realised
from tieout.checks.valuation import equity_after, holdings, is_perpetual, marked_equity, worth
from tieout.evidence.records import ZERO, Side
from tieout.prose.claims import Claim

_SIGNS = {Side.BUY: (1, -1), Side.SELL: (1,)}  # a purchase opens a long lot or closes a short one
_EACH = re.compile(r"/ ?(?:sh|unit|股)|\b(?:per|a) (?:share|unit|coin)|each|apiece|每股", re.IGNORECASE)
WITH_DEPOSITS = re.compile(
    r"deposit|top.?up|withdraw|contribut|\bvalue\b|\bbalance\b", re.IGNORECASE
)  # a rise, and no profit
_NET = re.compile(r"\bnet\b|after (?:fees|costs)", re.IGNORECASE)
_CURRENT = ("mark", "price shown", "open", "close", "previous close", "day's close", "fill price", "price stated")
_SPANS = (
    ("previous open", "previous close"),
    ("previous day's open", "previous day's close"),
    ("last weekday's open", "last weekday's close"),
    *((start, end) for start in ("previous close", "previous open", "last mark", "open") for end in _CURRENT),
    *((start, end) for start in ("day's open", "previous day's close", "last weekday's close") for end in _CURRENT),
    ("previous close", "day's open"),
    ("price shown", "mark"),
    ("fill price", "mark"),
)


class Profits:
    def __init__(self, facts: Facts) -> None:
        self._facts = facts

    @cached_property
    def _parts(self) -> list[Claim]:
        return [claim for claim in self._facts.claims if claim.kind == "profit" and claim.subjects]

    def can_refute(self, claim: Claim) -> bool:
        held = self._facts.held
        if claim.period == "start":
            return not claim.subjects and all(map(self._facts.is_quoted, held))
        told = {each.subjects[0] for each in self._parts if each.quote == claim.quote}
        if not claim.subjects and told and told >= held:
            return True  # as the sum of its own parts
        return all(self._knows_profit(each, claim, held) for each in claim.subjects or held)

    def _knows_profit(self, ticker: str, claim: Claim, held: set[str]) -> bool:
        """Over each period that the words leave open."""
        round_ = self._facts.round
        entry = ticker in round_.opening_costs or ticker in round_.closing_costs or ticker in self._facts.history.paid
        sold = any(fill.ticker == ticker and fill.price for fill in round_.fills) and not self._facts.is_quoted(ticker)
        if claim.period in ("entry", "realised") or (sold and claim.period == "unstated"):
            return entry and (sold or self._facts.is_quoted(ticker))
        moved = any(ticker in self._facts.recorded_prices.get(name, ()) for name in ("previous close", "last mark"))
        moved |= claim.period == "unstated" and not self._facts.history.earlier and entry and not round_.nearby
        return self._facts.is_quoted(ticker) and moved and (claim.period == "bar" or entry or ticker not in held)

    def readings(self, claim: Claim) -> Readings:
        """Between any two of the round's prices, since the entry, or since the account began."""
        round_, books, found = self._facts.round, self._facts.books, False
        if claim.period == "start" and not claim.subjects:
            yield from self._since_the_start(claim)
            return
        if not claim.subjects and claim.period in ("bar", "unstated"):
            yield from self._last_moves(claim)
        costs = {ticker: cost.price for ticker, cost in (round_.opening_costs | round_.closing_costs).items()}
        costs = self._facts.history.paid | costs
        for fact in chain(self._gains_at_fills(claim), self._gains_between_prices(claim, costs)):
            found = True
            yield fact
        for ticker in claim.subjects:
            for one, other in permutations(self._facts.stated_prices.get(ticker, [])[:4], 2):
                yield from (((one - other) * units, "by its own prices") for units in (1, books[0].get(ticker, ZERO)))
            yield from ((gain, "to the value stated") for gain in self._gains_to_stated_value(ticker))
        for fact in self._realised(claim, costs):
            found |= claim.period == "realised"
            yield fact
        recorded = (
            pnl for fill in self._facts.fills_of(claim) for pnl in (fill.realized_pnl, fill.net_pnl) if pnl is not None
        )
        yield from ((pnl, "as recorded") for pnl in recorded)
        if not claim.subjects:
            closed = _is_realised_alone(claim) and self._facts.books[1] and costs.keys() >= self._facts.held
            yield from () if closed else self._growth(claim)
            parts = {c.subjects[0]: c.value or ZERO for c in self._parts}
            if self._facts.prices.keys() - {"mark"}:  # it may mean one of them
                yield from ((part, "as stated for one ticker") for part in parts.values())
            if parts and parts.keys() >= books[0].keys():
                found = True
                yield sum(parts.values(), ZERO), "the sum of the stated parts"
        if not found or any(is_perpetual(round_, ticker) and ticker not in costs for ticker in books[0]):
            yield None, ""

    def _gains_at_fills(self, claim: Claim) -> Readings:
        for fill, entry in self._facts.entries(self._facts.fills_of(claim)):
            if fill.price:
                gain = worth(self._facts.round, fill.ticker, -fill.signed_quantity, fill.price - entry)
                yield gain, "from the entry to the fill"

    def _gains_between_prices(self, claim: Claim, costs: Prices) -> Readings:
        """Of the positions, of a lot that was traded, or of one unit."""
        prices = self._facts.prices | {"entry": costs}
        spans = [(a, b) for a, b in _SPANS if a in prices and b in prices and _is_a_period(a, b, prices, claim)]
        closed = _is_realised_alone(claim) and costs.keys() >= set(claim.subjects or self._facts.held)
        spans = [] if closed else spans
        spans += (
            ("entry", name) for name in self._facts.prices if name in _CURRENT and costs and claim.period != "bar"
        )
        lots = [
            {fill.ticker: sign * fill.quantity} for fill in self._facts.fills_of(claim) for sign in _SIGNS[fill.side]
        ]
        books = [] if closed else list(self._facts.books)
        books += [*lots, *self._one_unit(claim)] if claim.subjects and (lots or not closed) else []
        for (start, end), held in product(spans, books):
            tickers = [each for each in claim.subjects or held if each in held]
            if tickers and all(each in prices[start] and each in prices[end] for each in tickers):
                gains = (worth(self._facts.round, t, held[t], prices[end][t] - prices[start][t]) for t in tickers)
                yield sum(gains, ZERO), f"from the {start} to the {end}"

    def _one_unit(self, claim: Claim) -> Iterator[dict[str, Decimal]]:
        """A move in the price. What is called unrealised is of the position, unless it is said to be of each unit."""
        if claim.period != "entry":
            yield dict.fromkeys(claim.subjects, Decimal(1))
        elif _EACH.search(claim.quote):
            yield {ticker: Decimal(1).copy_sign(self._facts.books[1].get(ticker, ZERO)) for ticker in claim.subjects}

    def _gains_to_stated_value(self, ticker: str) -> Iterator[Decimal]:
        """As with its prices, a value that the text gives is judged by itself, and a profit may follow from it."""
        units, close = (
            holdings(self._facts.states[0]).get(ticker),
            self._facts.prices.get("previous close", {}).get(ticker),
        )
        for claim in self._facts.claims if units and close else ():
            if claim.subjects == (ticker,) and "position_value" in (claim.kind, *claim.or_else) and claim.value:
                then = worth(self._facts.round, ticker, units or ZERO, close or ZERO)
                yield from [claim.value - then] if abs(claim.value - then) <= then * FEEDS_DIFFER else []

    def _since_the_start(self, claim: Claim) -> Readings:
        """With or without the fees. What was realised will do, unless that hides an open loss."""
        track, capital, ends = self._facts.history.track, self._facts.capital, self._facts.equities
        if not (track and capital and ends):
            yield None, ""
            return
        ends = [*ends, *self._facts.last_equities[:1]]
        paid = (track.now.paid_in, *([ZERO] if WITH_DEPOSITS.search(claim.quote) else []))
        gains = [(end - capital - each, "since the account began") for end in ends for each in paid]
        banked = sum(self._facts.history.realised.values(), ZERO)
        open_told = any(each.kind == "profit" and each.period == "entry" for each in self._facts.claims)
        gains += [(banked, "realised to date")] if open_told or banked <= gains[0][0] + track.now.fees else []
        ways = (0, -1) if _NET.search(claim.quote) else (0, 1, -1)
        yield from ((gain + fees * track.now.fees, how) for fees in ways for gain, how in gains)

    def _last_moves(self, claim: Claim) -> Readings:
        """Of the whole account."""
        round_ = self._facts.round
        if now := equity_after(round_):
            now -= paid_in(round_) if claim.kind == "profit" and not WITH_DEPOSITS.search(claim.quote) else ZERO
            yield from ((now - then, how) for then, how in self._facts.recent_equities)
        if "yesterday" in claim.quote.lower() and len(last := self._facts.last_equities) == 2:
            yield last[0] - last[1], "in the last round"

    def _growth(self, claim: Claim) -> Readings:
        """What the owner paid in is a rise in the equity, and no profit."""
        round_, history = self._facts.round, self._facts.history
        starts = [(self._facts.states[-1], paid_in(round_))]
        starts += [(last.opening or last.after, paid_in(last) + paid_in(round_)) for last in islice(history.earlier, 1)]
        starts += [(history.first.opening or history.first.after, history.paid_in)] if history.first else []
        for state, paid in starts:
            if start := marked_equity(round_, state, {}) or state.equity:
                start += paid if claim.kind == "profit" else ZERO
                ends = (
                    equity or closing.equity for closing, _, _, equity in self._facts.valued(self._facts.states[:1])
                )
                yield from ((end - start, "since the account began") for end in ends if end)

    def _realised(self, claim: Claim, costs: Prices) -> Readings:
        """In this round, to date, and to date with what is still open."""
        round_, to_date = self._facts.round, self._facts.history.realised
        unknown = any(not closing or (closing.units and not closing.cost) for closing in round_.reckoning.closings)
        if claim.period == "realised" and not (unknown or round_.recap):
            own = (gain for ticker, gain in realised(round_) if ticker in (claim.subjects or [ticker]))
            yield sum(own, ZERO), "realised in this round"
        gains = [to_date[ticker] for ticker in claim.subjects or to_date if ticker in to_date]
        if gains and (claim.period == "realised" or (claim.period == "unstated" and claim.subjects)):
            yield sum(gains, ZERO), "realised to date"
            held, marks = self._facts.books[1], round_.marks or {}
            still = (t for t in claim.subjects or held if t in held and t in marks and t in costs)
            whole = sum(gains, ZERO) + sum(worth(round_, t, held[t], marks[t] - costs[t]) for t in still)
            yield from [] if _is_realised_alone(claim) else [(whole, "in all")]


def _is_realised_alone(claim: Claim) -> bool:
    """ "Realised and unrealised" is the whole profit."""
    return claim.period == "realised" and "unreali" not in claim.quote.lower()


def _is_a_period(start: str, end: str, prices: dict[str, Prices], claim: Claim) -> bool:
    """Two names for the same prices make a profit of nothing true of any account."""
    if end in ("mark", "open") and start in ("last mark", "previous close"):
        return True
    own = ((t, price) for t, price in prices[start].items() if t in claim.subjects or not claim.subjects)
    return any(price != prices[end].get(ticker, price) for ticker, price in own)
