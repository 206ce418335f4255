"""Judges claims about a round, whoever read them. A figure is false only if it fits no fair reading."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cached_property

from msgspec.structs import replace

from tieout.base.escaping import amount
from tieout.base.times import day
from tieout.checks.narrative.acts import FORESIGHT, PRICE_DRIFT, Acts
from tieout.checks.narrative.entries import is_a_running_total
from tieout.checks.narrative.facts import FEEDS_DIFFER, Fact, Facts
from tieout.checks.narrative.findings import NOT_BINDING, Ruling, belied, false_figure, undecided, unrecorded
from tieout.checks.narrative.history import History
from tieout.checks.narrative.passages import Part
from tieout.checks.narrative.performance import PERFORMANCE, judge_performance
from tieout.checks.narrative.readings import FairReadings
from tieout.checks.outcome import PASSED
from tieout.checks.rubric import Rubric
from tieout.checks.trading.decision import equity_shown
from tieout.checks.valuation import at_mark, equity_after, holdings, is_perpetual, worth
from tieout.evidence.records import ZERO
from tieout.evidence.rounds import Round
from tieout.prose.claims import CASH, PERCENTAGES, Claim, Kind

TICK = Decimal("0.0003")  # of a position: what the last digit of its price adds to its profit
UNSELLABLE = Decimal("0.0001")  # of equity
REMAINDER = Decimal("0.1")  # of equity: less cash than this may fairly be called none
# Of a figure that rests on prices: two feeds of the same market differ by about this much.
DRIFT: dict[Kind, Decimal] = {
    "position_value": Decimal("0.005"),
    "portfolio_value": Decimal("0.005"),
    "market_price": Decimal("0.005"),
    "trade_price": PRICE_DRIFT,
    "trade_value": Decimal("0.005"),
    "weight": Decimal("0.02"),
    "profit": Decimal("0.02"),
}
# A figure this many times the account's size, and this sum, is a company's or a market's.
BEYOND, VAST = 100, Decimal(10_000)
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_OF_A_TICKER = ("holding", "position_value", "market_price", "weight")
_OF_A_POSITION = ("entry", "realised")
_NOW = re.compile(r"\b(?:now|after (?:the|this|that) (?:trade|purchase|sale))\b", re.IGNORECASE)
_CLOSING = re.compile(r"\W{0,4}closing (?:cash|positions|holdings)", re.IGNORECASE)
_HOLDINGS = re.compile(r"holdings|持仓", re.IGNORECASE)  # which may be meant with the cash or without
_FEEDS = dict.fromkeys(("market_price", "position_value", "weight", "trade_price"), FEEDS_DIFFER)
_FEEDS["portfolio_value"] = FEEDS_DIFFER / 4  # the differences of many tickers partly cancel
_A_STOP = Ruling(None, how="a stop is judged by rule.stop_placed")


def judge_claims(
    claims: Sequence[Claim], part: Part, round_: Round, history: History, rubric: Rubric, *, acts: bool | None = None
) -> Iterator[tuple[Claim, Ruling]]:
    """The claims are those of one text, in its order. `acts` keeps to its acts, or to its figures."""
    judge = _Judge(part, Facts(round_, history, claims, foresees=part in ("rationale", "reasoning", "aside")), rubric)
    for claim in claims:
        if acts is not None and claim.is_act != acts:
            continue
        if claim.kind in _OF_A_TICKER and not claim.subjects and (claim.value is None or claim.kind != "holding"):
            yield claim, undecided("no_subject", "no ticker is named", claim)
        elif claim.kind == "stop":
            yield claim, _A_STOP
        else:
            ruling = judge.acts.judge(claim) if claim.is_act else judge.figure(claim)
            if ruling.outcome and ruling.outcome.verdict == "fail":
                sized = replace(ruling, outcome=replace(ruling.outcome, money=judge.money(claim, ruling)))
                ruling = undecided("reading_unsure", doubt, claim) if (doubt := judge.doubt(claim, sized)) else sized
            yield claim, ruling


class _Judge:
    def __init__(self, part: Part, facts: Facts, rubric: Rubric) -> None:
        self._claims, self._part, self._facts, self._round = facts.claims, part, facts, facts.round
        self._readings, self._rubric = FairReadings(facts), rubric
        self.acts = Acts(part, facts, self._readings, rubric)
        self._borne_out: dict[object, bool] = {}

    @cached_property
    def _money(self) -> Decimal:
        return self._rubric.money(self._round)

    @cached_property
    def _units(self) -> Decimal:
        return self._rubric.units(self._round)

    @cached_property
    def _last(self) -> dict[object, Claim]:
        return {(c.kind, c.subjects): c for c in self._claims if c.moment != "before" and c.value is not None}

    @cached_property
    def _equity(self) -> Decimal | None:
        return equity_after(self._round) or equity_shown(self._round)

    def money(self, claim: Claim, ruling: Ruling) -> Decimal | None:
        """How much a false figure is out by."""
        if claim.value is None or ruling.true_value is None or claim.kind == "sum" or claim.kind.endswith("price"):
            return None
        gap = abs(claim.value - ruling.true_value)
        if claim.kind in ("holding", "trade"):
            return at_mark(self._round, claim.subjects[0], gap) if claim.subjects else None
        if claim.kind in ("win_rate", "position_count") or (claim.kind in ("return", "market_move") and claim.subjects):
            return None
        return gap if claim.kind not in PERCENTAGES else self._equity and abs(gap * self._equity) / 100

    def doubt(self, claim: Claim, ruling: Ruling) -> str | None:
        """Why words that look false may be about something else."""
        if claim.kind == "sum":
            return None
        if claim.guessed:
            return "it is not certain whose figure this is, or of when"
        days = {day(self._round.time)} - self._facts.days_traded_before
        days |= {day(each.time) for each in self._round.receipts or () if each.time}
        dates = set(_DATE.findall(claim.quote))
        days |= {each for each in dates if self._round.dealings and each > day(self._round.time)}  # a program's today
        if dates - days and not self._round.from_broker:
            return "it may be of another day"
        positions = (replace(claim, subjects=(each,), period="unstated") for each in self._facts.held if claim.unowned)
        if any(self.figure(each).passes for each in positions):
            return "it may be of one position"
        if self.acts.recalls(claim):
            return "it may tell of an earlier trade"
        stops = self._facts.stops_on(claim.subjects[0]) if claim.kind == "market_price" else ()
        if any(abs(stop - (claim.value or ZERO)) <= claim.slack for stop in stops):
            return "it may be the price of its stop"
        if is_a_running_total(claim) and not (self._round.rejections and not self._facts.fills_of(claim)):
            return "it may be how much of an order had filled by then"
        if self.acts.tells_of_a_part(claim):
            return "it may tell of an order that filled in part"
        left = ruling.outcome.money if ruling.outcome and claim.kind == "holding" and claim.value == 0 else None
        if left and abs(left) <= UNSELLABLE * (self._equity or ZERO):
            return "what is left may be too small to sell"
        sizes = (ruling.true_value, self._equity, self._round.after.cash, VAST)
        vast = abs(claim.value or ZERO) > BEYOND * max(abs(size or ZERO) for size in sizes)
        return "it is too large to be of this account" if vast and not _has_slipped(claim, ruling) else None

    def _kind_is_borne_out(self, claim: Claim) -> bool:
        """Do most of the figures that are written like this one fit as its kind?"""
        if (like := (claim.kind, claim.or_else)) not in self._borne_out:
            alike = [each for each in self._claims if (each.kind, each.or_else) == like and each.subjects]
            fit = [self._fitting(c.kind, c, self._readings.of(c.kind, c, closing=False)) for c in alike]
            self._borne_out[like] = sum(map(bool, fit)) > len(fit) * 2 / 3
        return self._borne_out[like]

    def _is_closing(self, claim: Claim) -> bool:
        """An earlier figure for the same thing may be from between two trades."""
        placed = claim.moment == "after" or (self._part == "summary" and claim.moment == "unstated")
        placed |= claim.moment == "unstated" and self._tells_only_of_the_close(claim)
        # A value or a weight below a heading that says "after" is too often of another moment.
        firm = claim.kind in ("cash", "holding") or (
            claim.kind in ("position_value", "weight") and _NOW.search(claim.quote)
        )
        return placed and bool(firm) and self._last[claim.kind, claim.subjects] is claim

    def _tells_only_of_the_close(self, claim: Claim) -> bool:
        """Before a trade that it goes on to tell of, "closing cash" may be the last round's."""
        return bool(_CLOSING.match(claim.quote)) and not (self.acts.foresees or self.acts.owned_up)

    def figure(self, claim: Claim) -> Ruling:
        if claim.worked_out is not None:
            right = abs(abs(claim.worked_out) - abs(claim.value or ZERO)) <= claim.slack
            how = "by its own terms"
            return Ruling(PASSED, claim.worked_out, how) if right else false_figure(claim, claim.worked_out, how)
        if claim.kind == "profit" and claim.value and claim.period in _OF_A_POSITION and self._facts.never_had(claim):
            return false_figure(claim, ZERO, "as it was never held")
        if claim.kind in PERFORMANCE:
            return judge_performance(claim, self._facts)
        if claim.kind == "holding" and (wrong := self.acts.held.wrong_way(claim)):
            return wrong
        if (
            claim.kind == "weight"
            and claim.subjects == (CASH,)
            and claim.value == 100
            and (gross := self._hedged(claim))
        ):
            return belied("holding", f"the account has positions of {gross:.2f}", claim, ZERO)
        # A table's row has no verb to be judged by.
        booked = claim.kind == "trade_price" and self.acts.entries.is_booked(claim)
        traded = self.acts.judge(replace(claim, kind="trade", value=None)) if booked else NOT_BINDING
        if traded.fails:
            return traded
        if claim.kind.startswith("trade") and not (self._facts.fills or self.acts.binds(claim)):
            return NOT_BINDING
        kinds: list[Kind] = [claim.kind, *claim.or_else]
        kinds += ["market_price"] if self._may_quote_the_market(claim) else []
        closing, unlabelled = self._is_closing(claim), "profit" in claim.or_else
        for kind in kinds:
            if fitting := self._fitting(kind, claim, self._readings.of(kind, claim, closing=closing)):
                return Ruling(PASSED, *fitting)
        unknown = near = other_unknown = False
        for kind in kinds:
            readings = list(self._readings.of(kind, claim, closing=closing))
            values = [value for value, _ in readings if value is not None]
            lacking = not readings or readings[0][0] is None or readings[-1][0] is None
            lacking = lacking or not self._readings.can_refute(kind, claim)
            unknown |= lacking and kind == claim.kind
            other_unknown |= lacking and kind in ("market_price", "position_value")
            near |= bool(values) and self._on_another_feed(kind, claim, values[0])
        unknown = unknown or (other_unknown and not self._kind_is_borne_out(claim))
        unknown |= claim.next_to_nothing and self._equity is None
        if self.acts.foresees and self._foreseen(claim):
            return Ruling(PASSED, claim.value, "as its orders would have it")
        value, how = next(self._readings.of(claim.kind, claim, closing=closing), (None, ""))
        of_a_fill = (
            self.acts.foresees or self.acts.binds(claim) or (claim.quote, claim.subjects) in self.acts.sized_as_filled
        )
        if (unlabelled and value == 0) or (claim.kind == "trade_value" and not of_a_fill):
            return NOT_BINDING  # sums on a ticker that is not held are what-ifs, and so is what "buying 20" costs
        if near:
            return undecided("prices_differ", "another feed of the same day could give it", claim)
        if unknown or value is None or (self.acts.foresees and self._unfilled and claim.kind != "market_price"):
            return unrecorded(claim)
        if claim.kind == "portfolio_value" and _HOLDINGS.search(claim.quote):
            known = ((each, why) for each, why in self._readings.of(claim.kind, claim, closing=closing) if each)
            value, how = min(known, key=lambda fact: abs(fact[0] - (claim.value or ZERO)), default=(value, how))
        return false_figure(claim, value, how)

    def _hedged(self, claim: Claim) -> Decimal | None:
        """The cash can be all of the equity beside shorts or perpetuals, and that is not to be in cash."""
        round_, states = self._round, self._facts.states
        unpaid = any(units < 0 or is_perpetual(round_, t) for t, units in holdings(states[0]).items())
        sizes = [self._facts.size(state, tuple(holdings(state)), round_.marks or {}) or ZERO for state in states]
        large = self._equity and min(sizes) > abs(self._equity) * DRIFT["weight"]
        return sizes[0] if unpaid and large and claim.moment != "before" else None

    def _on_another_feed(self, kind: Kind, claim: Claim, value: Decimal) -> bool:
        """An agent that trades by the hour also sees daily prices, and a mark need not be the price that it saw."""
        round_ = self._round
        if kind == "trade_price" and all(fill.price for fill in round_.fills) and not round_.nearby:
            return False
        if ((round_.nearby or round_.quotes) and "day's open" not in round_.nearby) or claim.subjects == (CASH,):
            return False
        states = self._facts.states
        if kind == "profit" and claim.subjects and not any(claim.subjects[0] in holdings(s) for s in states):
            span = self._facts.price_range(claim.subjects[0])  # of a ticker that is not held, it is a move in the price
            return bool(span and abs(claim.value or ZERO) <= span[1] * FEEDS_DIFFER)
        if kind not in _FEEDS:
            return False
        return abs((claim.value or ZERO) - value) <= abs(value) * _FEEDS[kind] + claim.slack

    def _may_quote_the_market(self, claim: Claim) -> bool:
        return claim.kind == "trade_price" and (self.acts.foresees or claim.mood != "done")

    def _fitting(self, kind: Kind, claim: Claim, readings: Iterator[Fact]) -> Fact | None:
        """The first reading that bears the figure out."""
        stated, known = claim.value or ZERO, ((value, how) for value, how in readings if value is not None)
        slack = claim.slack + (
            self._units if kind in ("holding", "trade") else ZERO if kind == "weight" else self._money
        )
        if kind.endswith("price"):
            slack = claim.slack
        slack += abs(stated) * DRIFT.get(kind, ZERO)
        if kind == "weight" and stated >= 1:  # no rounding makes that of a position that is not held
            known = (each for each in known if each[0] or claim.subjects == (CASH,))
        if claim.next_to_nothing:
            return next((each for each in known if each[0] <= abs(self._equity or ZERO) * REMAINDER + slack), None)
        if kind == "profit" and stated and (prices := next(iter(self._facts.prices.values()), None)):
            opening = self._facts.states[-1]
            slack += TICK * (
                self._facts.size(opening, claim.subjects or tuple(opening.positions or ()), prices) or ZERO
            )
        foresight = ZERO  # for the closing cash, which comes first
        if self.acts.foresees and kind == "cash" and claim.moment != "before":
            foresight = FORESIGHT * sum(fill.quantity * (fill.price or ZERO) for fill in self._round.fills)
        signed = kind == "cash" or (kind == "profit" and claim.signed)
        for value, how in known:
            if abs(value - stated if signed else abs(value) - abs(stated)) <= slack + foresight:
                return value, how
            foresight = ZERO
        span = self._facts.price_range(claim.subjects[0]) if kind == "market_price" else None
        if span and span[0] <= stated <= span[1]:
            return stated, f"within its range of {amount(span[0])} to {amount(span[1])}"
        return None

    @cached_property
    def _unfilled(self) -> bool:
        """An order that is sized in cash gets its units only as it fills."""
        orders, filled = self.acts.orders or (), sum(fill.quantity for fill in self._round.fills)
        leeway = FORESIGHT * sum((order.units for order in orders if order.notional), ZERO)
        return abs(sum((order.units for order in orders), ZERO) - filled) > leeway

    def _foreseen(self, claim: Claim) -> bool:
        """What a rationale could rightly expect of its orders, whatever became of them."""
        own = [order for order in self.acts.orders or () if order.ticker in claim.subjects]
        if not own:
            return False
        round_, ticker, equity = self._round, claim.subjects[0], equity_shown(self._round)
        held = (self._facts.states[-1].positions or {}).get(ticker, ZERO)
        units = abs(held + sum(order.units * order.side.sign for order in own))
        value = worth(round_, ticker, units, (round_.quotes or round_.marks or {}).get(ticker, ZERO))
        terms = [term for order in own for term in (order.limit_price, order.stop_price, order.notional) if term]
        to_be = {
            "holding": [units],
            "position_value": [value, *terms],
            "weight": [100 * value / equity] if equity else [],
        }
        return any(abs(each - (claim.value or ZERO)) <= claim.slack for each in to_be.get(claim.kind, terms))


def _has_slipped(claim: Claim, ruling: Ruling) -> bool:
    """It has the true figure's digits, in another unit."""
    ratio = abs((claim.value or ZERO) / ruling.true_value) if ruling.true_value else ZERO
    return any(abs(ratio / 10**power - 1) < PRICE_DRIFT for power in (2, 3, 4, 6))
