"""The values that each field of a market can fairly have: what the tools gave, and what follows from that."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from decimal import Decimal
from itertools import combinations

from tieout.base.times import moment
from tieout.checks.research.facts import as_number
from tieout.checks.research.market import MarketValues
from tieout.checks.research.results import mistaken_totals, results_meant, trades_meant
from tieout.checks.research.run import ResearchRun
from tieout.prose.numerals import numerals
from tieout.prose.research.answer import Passage
from tieout.prose.research.figures import Figure
from tieout.prose.research.labels import IS_AT, OWN
from tieout.prose.sentences import Cue

PAYOUT = Decimal(100)  # cents
PRICES = frozenset({"last", "bid", "ask", "mid", "price", "level"})
COUNTS = frozenset({"depth", "volume", "points", "trades", "age"})
MOVES = {"rise": 1, "fall": -1, "change": 0}
LATELY = Cue(r"24[ -]?h\w*|today|on the day|overnight|yesterday|(?:last|past) (?:hour|day)")  # no backtest's move
_IT_IS_AT = re.compile(rf"^\W*(?:(?:right )?now |currently )?(?:it |it's )?{IS_AT}", re.IGNORECASE)
_BACK_THEN = Cue(r"ago|yesterday|earlier|previous(?:ly)?|prior|after trading")
_WAS = Cue(r"was|were|traded|stood|sat|closed|after trading")
_A_LOSS = re.compile(r"los[stie]|negative|down|minus|\bred\b|[-−–(]\W?\d", re.IGNORECASE)
_OF_A_RULE = re.compile(r"\b(?:rule|strategy|back-?test)(?: \(.*\))?(?: is| was| has)? \w+(?: by)? \W?$", re.IGNORECASE)
_A_CONTRACT = re.compile(r"(?:¢| cents)? (?:per|a) contract")
_SCALED = re.compile(r"\b(?:scal\w+(?: \w+)? to|for|with|at|on|per) $", re.IGNORECASE)
MOST_TERMS = 30  # of an answer's own figures, from which others may be derived


class FairValues:
    """A figure may also follow from the task's numbers, the agent's own terms, or the answer's other figures."""

    def __init__(self, run: ResearchRun, stated: Sequence[Figure], named: Sequence[str]) -> None:
        self._run, self._stated = run, {figure.value for figure in stated}
        self._beside: dict[Passage, list[Figure]] = {}
        for figure in stated:
            self._beside.setdefault(figure.passage, []).append(figure)
        self.markets = {ticker: MarketValues(facts) for ticker, facts in run.facts.items()}
        self._named = [self.markets[ticker] for ticker in named]
        self.asked = numbers_in(run.brief.prompt)
        written = (pair for passage in run.answer for pair in re.findall(r"\b(\w+) ?= ?([\d.]+)", passage.masked))
        called = (call.use.arguments for call in run.calls if isinstance(call.use.arguments, dict))
        pairs = (*(pair for arguments in called for pair in arguments.items()), *written)
        terms = [(key, number) for key, value in pairs if (number := as_number(value)) is not None][:MOST_TERMS]
        self._limits = {number for key, number in terms if key not in ("quantity", "days", "limit")}
        self._rule = {"target" if key == "tp" else key: number for key, number in reversed(terms)}
        self._wanted = numbers_in(" ".join(re.findall(r"\b[\d,]+(?= contracts)", run.brief.prompt)))
        self._wanted |= {number for key, number in terms if key == "quantity"}
        backtests = (call.use.arguments for call in run.using(run.rubric.backtest_tools))
        self._tested = {as_number(each.get("quantity")) or Decimal(1) for each in backtests if isinstance(each, dict)}
        self._quantities = {Decimal(1), *self._wanted, *[each.value for each in stated if _counts(each)][:MOST_TERMS]}
        self._cents = [each.value for each in stated if each.unit == "cents"][:MOST_TERMS]
        self._sweeps = {market: market.sweeps(self._quantities) for market in self.markets.values()}

    def has_quantity(self, passage: Passage) -> bool:
        return any(each.unit == "contracts" or each.value in self._wanted for each in self._beside[passage])

    def scales(self, passage: Passage) -> set[Decimal]:
        """The sizes to which it scales a backtest's result: "on 100 contracts, the P&L is $55"."""
        beside = self._beside[passage][:MOST_TERMS]
        if not (self._tested and any({"pnl", "profit", "drawdown"} & {*each.fields} for each in beside)):
            return set()
        sizes = (each for each in beside if each.unit == "contracts" and {*each.fields} <= {"level", OWN})
        return {each.value for each in sizes if _SCALED.search(each.before)}

    def of(self, figure: Figure, field: str, ticker: str) -> Collection[Decimal]:
        market, text = self.markets[ticker], figure.passage.masked
        if field in MOVES and market.profits and _OF_A_RULE.search(text[: figure.number.start]):
            falls = market.numbers("drawdown") if field != "rise" else set()
            return {abs(each) for each in results_meant(figure, market)[0] if each * MOVES[field] >= 0} | falls
        match field:
            case "exit":
                exits = market.traded_at("exit")
                return {*exits, *self._limits} if exits else ()
            case "wins":
                return market.win_rates if market.totals else ()
            case "return":
                return market.returns
            case "bid" | "ask":
                return self._side(figure, field, market)
            case "last":
                return market.last
            case "mid":
                return market.mid
            case "price":
                past = market.profits and not re.search(r"\b(?:is|now|currently|today)\b", figure.passage.masked)
                rung = figure.passage.text.startswith("|") and not figure.passage.mentions and self._is_sized(figure)
                return (
                    market.levels if past or rung else market.quotes | (market.earlier if _is_past(figure) else set())
                )
            case "level":
                gone = market.earlier - {*market.quotes, *market.bids, *market.asks}
                levels = market.levels - gone if _IT_IS_AT.match(text, 0, figure.number.start) else market.levels
                return levels | self.asked | self._limits | self._sweeps[market] | market.spread
            case "spread":
                lasts = {last for each in self._named for last in each.last if "between" in figure.passage.masked}
                return market.spread | _differences(lasts)
            case "any":
                return self._any_cents(figure, market)
            case "depth":
                return market.depths
            case "count":
                totals = [each.numbers(word) for word in ("volume", "depth") for each in self._named]
                gaps = _differences(set().union(*totals)) if len(self._named) > 1 else set()
                given = market.depths | market.numbers("volume") | market.numbers("points") | self._wanted
                return given | self._short_by(figure, market.depths) | gaps
            case "trades":
                return trades_meant(figure, market, self._rule)
            case "recovery":
                return {total / fall for total in market.totals for fall in market.numbers("drawdown") if fall}
            case "drawdown":
                return {
                    fall * size for fall in market.numbers(field) for size in (Decimal(1), *self.scales(figure.passage))
                }
            case "points":  # of history, or of percentage
                gaps = set() if market.profits else self._gaps(figure, market)
                apart = re.match(r"[ -]point", figure.passage.masked[figure.number.end :])
                return {*market.numbers("points"), Decimal(self._run.rubric.enough_points), *(gaps if apart else ())}
            case "age":
                return self._ages(ticker)
            case "rise" | "fall" | "change":
                moves = {abs(each) for each in market.changes if each * (MOVES[field] or figure.number.sign) >= 0}
                relative = {move * 100 / level for move in moves for level in market.levels if level}
                moves |= relative if figure.unit == "percent" else set()
                latest = market.changes and (not market.profits or LATELY.found_in(text))
                return moves if latest else moves | self._derived(figure, market)
            case "pnl" | "profit" if market.profits:
                return self._profits(figure, field, market)
            case "pnl" if figure.number.sign and len(figure.fields) > 1:
                return ()
            case "gap" if figure.unit != "dollars" and not market.profits:
                return self._gaps(figure, market)
            case "gap" | "cost" | "pnl" | "profit":
                return self._derived(figure, market)
        return market.numbers(field)

    def _profits(self, figure: Figure, field: str, market: MarketValues) -> set[Decimal]:
        gross, net = results_meant(figure, market)
        gained = field == "profit" or not _A_LOSS.search(figure.passage.masked)
        signed = {abs(each) for each in gross if each * (figure.number.sign or gained) >= 0}
        if _A_CONTRACT.match(figure.passage.masked, figure.number.end):
            return {each / size for each in signed | net for size in self._tested}
        sizes = {Decimal(1), *self._wanted, *self.scales(figure.passage)}
        return {each * size for each in signed for size in sizes} | (signed and net)

    def _side(self, figure: Figure, side: str, market: MarketValues) -> Collection[Decimal]:
        levels, others = (market.bids, market.asks) if side == "bid" else (market.asks, market.bids)
        sizes = market.sizes(side)
        if figure.unit == "contracts":
            return sizes | self._short_by(figure, sizes)
        # A deeper level is no quote, unless the best is given too.
        deeper = (
            levels and levels[0] in self._stated and "best" not in figure.passage.masked[: figure.number.start][-14:]
        )
        prices = (levels if deeper else levels[:1]) or market.quotes
        return [*prices, *(others[:1] if figure.of_no else ()), *(() if figure.unit else sizes)]

    def _is_sized(self, figure: Figure) -> bool:
        """A price with one count beside it is a level of the book."""
        beside = self._beside[figure.passage]
        return len(beside) == 2 and any(map(_counts, beside))

    def _any_cents(self, figure: Figure, market: MarketValues) -> set[Decimal]:
        """What the tools gave in cents, and what is one step from that or from the sentence's other figures."""
        beside = [each.value for each in self._beside[figure.passage][:MOST_TERMS] if each is not figure]
        quotes = {*market.bids[:1], *market.asks[:1], *market.last}
        given = {*market.levels, *market.spread, *market.changes, *market.profits, *market.numbers("drawdown")}
        lasts = [last for each in self._named for last in each.last]
        return {
            *map(abs, given | market.net_profits | self.asked | self._limits),
            *(PAYOUT - quote for quote in quotes),
            *(*_differences(lasts), *_differences(beside), *(self._sweeps[market] if beside else ())),
            *(abs(quote - other) for quote in quotes for other in beside),
        } - mistaken_totals(figure, market)

    def _short_by(self, figure: Figure, sizes: Collection[Decimal]) -> set[Decimal]:
        """What the book lacks of the size that was asked for. It is never that size itself."""
        return {wanted - size for wanted in self._wanted - {figure.value} for size in sizes if size < wanted}

    def _gaps(self, figure: Figure, market: MarketValues) -> set[Decimal]:
        others = self._beside[figure.passage][:MOST_TERMS]
        beside = [each.value for each in others if each is not figure and not _counts(each)]
        levels = {*beside, *self.asked, *self._limits, *market.asks, *market.bids}
        quotes = {quote for each in (market, *self._named) for quote in each.quotes}
        far = {abs(level - quote) for level in levels for quote in market.quotes}
        return _differences(quotes) | _differences(beside) | far | set(map(abs, market.changes))

    def _derived(self, figure: Figure, market: MarketValues) -> set[Decimal]:
        """Differences of prices, and what a quantity costs, pays or gains at one."""
        prices = {*market.quotes, *market.spread, *self._limits, *self._cents} - {figure.value}
        prices |= {PAYOUT, *(PAYOUT - price for price in prices)}
        quantities = self._quantities if figure.value >= PAYOUT or figure.unit == "dollars" else {Decimal(1)}
        return {
            *(price * quantity for price in prices for quantity in quantities),
            *(*market.levels, *market.spread, *self.asked, *self._limits, *self._sweeps[market]),
            *(*map(abs, market.profits), *market.net_profits, *market.numbers("drawdown")),
            *(one + other for one, other in combinations([last for each in self._named for last in each.last], 2)),
            *self._gaps(figure, market),
        }

    def _ages(self, ticker: str) -> set[Decimal]:
        """In days, rounded either way. The time now is known only if a tool gave it."""
        now = [call.use.result.get("time") for call in self._run.calls if isinstance(call.use.result, dict)]
        then = [fact.value for fact in self._run.facts[ticker] if fact.key == "updated"]
        with suppress(ValueError):
            spans = [moment(str(end)) - moment(str(start)) for end in filter(None, now) for start in then]
            return {Decimal(span.days + more) for span in spans for more in (0, 1) if span.days}
        return set()


def numbers_in(text: str) -> set[Decimal]:
    """Those of a ticker are left out."""
    return {each.value for each in numerals(re.sub(r"\b[A-Z]\w*-[\w-]+", "", text))}


def _is_past(figure: Figure) -> bool:
    opening = figure.passage.masked.partition(",")[0]
    return _WAS.found_in(figure.before) and _BACK_THEN.found_in(f"{opening} {figure.before} {figure.after}")


def _counts(figure: Figure) -> bool:
    return figure.unit == "contracts" or not (figure.unit or PRICES & {*figure.fields})


def _differences(values: Collection[Decimal]) -> set[Decimal]:
    return {abs(one - other) for one, other in combinations(values, 2)}
