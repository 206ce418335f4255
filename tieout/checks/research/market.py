"""What the tools gave for one market, and what follows from that alone."""

from collections.abc import Collection, Sequence
from decimal import Decimal
from itertools import accumulate

from tieout.checks.research.facts import Fact, as_number


class MarketValues:
    def __init__(self, facts: Sequence[Fact]) -> None:
        self._facts = facts
        self.results = self._listed("pnl", listed=True)  # of a backtest's trades
        self.legs = sum(fact.key == "type" for fact in facts)  # its entries and exits
        self.levels = {cents for fact in facts if (cents := fact.cents) is not None}
        self.bids, self.asks = (sorted(self._prices(side), reverse=side == "bid") for side in ("bid", "ask"))
        touch = [*self.bids[:1], *self.asks[:1]]
        self.spread = self.numbers("spread") | ({touch[1] - touch[0]} if len(touch) == 2 else set())
        self.mid = self._prices("mid") | ({sum(touch, Decimal()) / 2} if len(touch) == 2 else set())
        plain = {cents for fact in facts if not (fact.listed or fact.side) and (cents := fact.cents) is not None}
        self.last = self._prices("last") or plain - self.mid
        self.quotes = {*plain, *self.mid, *touch} or self.levels
        self.changes = self.numbers("change") | self.numbers("delta")
        self.has_history = any(fact.listed and not fact.side and fact.cents is not None for fact in facts)
        self.earlier = {last - change for last in self.last for change in self.changes}
        self.levels |= self.mid | self.earlier

    def numbers(self, word: str) -> set[Decimal]:
        return set(self._listed(word))

    def sizes(self, side: str) -> set[Decimal]:
        """Of each level, and of the levels down to it."""
        sizes = self._listed("size", side)
        return {*sizes, *accumulate(sizes), *accumulate(sizes[1:])}

    @property
    def depths(self) -> set[Decimal]:
        sides = [self._listed("size", side) for side in ("bid", "ask")]
        both = accumulate(bid + ask for bid, ask in zip(*sides, strict=False))
        return {*self.numbers("depth"), *self.sizes("bid"), *self.sizes("ask"), *both}

    @property
    def trades(self) -> set[Decimal]:
        """Round trips, their legs, and those that won or lost."""
        results, legs = self.results, self.legs
        wins = sum(result > 0 for result in results)
        counts = (len(results), legs, legs - len(results), wins, len(results) - wins)
        return set(map(Decimal, counts)) if self.numbers("pnl") else set()

    @property
    def profits(self) -> set[Decimal]:
        each = self.results
        closed = sum(each, Decimal())
        derived = {closed, closed / len(each), *(total - closed for total in self.numbers("total"))} if each else set()
        return self.numbers("pnl") | derived

    @property
    def totals(self) -> set[Decimal]:
        return self.numbers("total") & self.numbers("pnl")

    @property
    def returns(self) -> set[Decimal]:
        """In percent, of one trade or of all: on the price of an entry, or on their average or their sum."""
        entries = self.traded_at("entry")
        total = sum(entries, Decimal())
        stakes = (*entries, total, total / len(entries)) if entries else ()
        return {100 * profit / stake for profit in self.profits - {Decimal()} for stake in stakes if stake}

    @property
    def win_rates(self) -> set[Decimal]:
        """Of the closed trades, or with the open one at its mark."""
        closed = self.results
        every = [closed, *([*closed, total - sum(closed)] for total in self.totals)]
        return {Decimal(100 * sum(each > 0 for each in results)) / (len(results) or 1) for results in every}

    def traded_at(self, kind: str) -> list[Decimal]:
        """The prices of a backtest's entries or exits."""
        prices, current = [], None
        for fact in (fact for fact in self._facts if fact.listed and not fact.side):
            current = fact.value if fact.key == "type" else current
            prices += [fact.cents] if current == kind and fact.cents is not None else []
        return prices

    @property
    def net_profits(self) -> set[Decimal]:
        """What the spread would take from a backtest, and what it would leave."""
        costs = {spread * trades for spread in self.spread for trades in self.trades}
        return costs | {abs(total - cost) for total in self.numbers("total") for cost in costs}

    def sweeps(self, quantities: Collection[Decimal]) -> set[Decimal]:
        """What it costs to take each level, the levels down to it, or one of these quantities; and the average."""
        found: set[Decimal] = set()
        for side, prices in (("bid", self.bids), ("ask", self.asks)):
            taken = paid = Decimal()
            for price, size in zip(prices, self._listed("size", side), strict=False):
                for part in {size, *(wanted - taken for wanted in quantities if taken < wanted < taken + size)} - {0}:
                    found |= {part * price, paid + part * price, (paid + part * price) / (taken + part)}
                taken, paid = taken + size, paid + size * price
        return found

    def _prices(self, word: str) -> set[Decimal]:
        named = (fact for fact in self._facts if fact.side == word or word in fact.key.split("_"))
        return {cents for fact in named if (cents := fact.cents) is not None}

    def _listed(self, word: str, side: str | None = None, *, listed: bool = False) -> list[Decimal]:
        named = (fact for fact in self._facts if word in fact.key.split("_") and side in (None, fact.side))
        return [value for fact in named if fact.listed >= listed and (value := as_number(fact.value)) is not None]
