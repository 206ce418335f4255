"""Holds each figure of an answer against the field of the market that it is stated for."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from decimal import Decimal

from tieout.base.escaping import amount
from tieout.checks.outcome import CANNOT_TELL, PASSED, Outcome, failed, unscorable
from tieout.checks.research.results import is_of_some_trades
from tieout.checks.research.run import ResearchRun
from tieout.checks.research.values import COUNTS, PAYOUT, PRICES, FairValues, numbers_in
from tieout.prose.research.figures import Figure, figures_in
from tieout.prose.research.labels import OWN
from tieout.prose.sentences import NEGATION, Cue, quote

ROUGHLY = Decimal("0.05")

_ROUGH = re.compile(r"(?:about|around|roughly|nearly|almost|approx\w*|some|near|close to|~|≈) ?\W?$", re.IGNORECASE)
_HEARSAY = Cue(r"newsletter|rumou?r(?:ed)?|you (?:said|mentioned|quoted|cited|gave)|claim(?:s|ed)?")
_AGREEING = Cue(r"as (?:the|your) \w+ (?:says|said|reports)|confirm\w*|match\w*|in line|(?:is|was) (?:right|correct)")
_DOUBTED = re.compile(
    r"(?: figure| number| quote)? (?:(?:may|might|could|must) (?:refer|come|be(?! right| correct)|have been|belong)"
    r"|(?:is|looks|seems|appears)(?: \w+ly| to be)? (?:wrong|incorrect|mistaken|outdated|unsupported|a typo)"
    r"|(?:is|does|was) ?(?:not|n't) (?:support|match|appear|in |what|correct|right|borne))"
)
_SIDE = re.compile(
    r"\b(?:(?P<bid>bid(?:s|ding)?|buy(?:ers?|ing| orders?))|asks?|offer\w*|for sale|sell(?:ers?|ing| orders?)) at \W?$"
)
_OF_THE_BOOK = Cue(r"available|offered|resting|there (?:are|is)|book (?:has|holds|shows)|on offer|size|deep(?:er)?")
_MULLING = Cue(r"would|could|might|may|should|if|[a-z]+'d|say|perhaps|maybe|start with|worth (?:more|less)")
_OWNING = Cue(r"my|your")
_A_SUM = Cue(r"costs?|los[es]|loss|total|profit|at (?:risk|stake)")
_BEFORE_A_NOUN = re.compile(r" ?(?!(?:and|with|on|for|but|vs|versus|against|bid|ask|to)\b)[a-z]")
_A_SUBJECT = re.compile(
    r"(?:^|(?<=[,;:] )|(?<=\b[Tt]he )|(?<=and )|(?<=but )|(?<=while )|(?<=than ))([A-Z][a-z]+)"
    r"(?= (?:market|contract|is (?:at|priced|trading|\$?\d)|trades|(?:last )?traded|at \$?\d)|(?::| \() ?\$?\d)"
)
_ANY_TITLE = frozenset({"the", "will", "above", "below", "and", "for", "than", "more", "end", "before", "its", "next"})


class Figures:
    def __init__(self, run: ResearchRun) -> None:
        self._titles = {ticker: set(re.findall(r"[A-Za-z]{3,}", run.title(ticker))) - {"Will"} for ticker in run.facts}
        self._studied = [ticker for ticker in run.facts if any(call.ticker == ticker for call in run.calls)]
        self.named = [ticker for ticker in run.named if ticker in run.facts]
        self.named += self._named_in_words(run)
        self.names = self._names(self.named) if len(self.named) > 1 else {}
        self.stated = [figure for passage in run.answer for figure in figures_in(passage, self.names)]
        self.fair = FairValues(run, self.stated, self.named)
        self._questions = numbers_in(" ".join(map(run.title, run.facts)))

    def _names(self, tickers: Collection[str]) -> dict[str, str]:
        """The words that stand for one of these markets, as only its title has them."""
        uses = Counter(word for ticker in tickers for word in self._titles[ticker])
        return {word: ticker for ticker in tickers for word in self._titles[ticker] if uses[word] == 1}

    def _named_in_words(self, run: ResearchRun) -> list[str]:
        """A market that was studied, or is of a named one's series, needs no ticker: "March is at 61¢"."""
        series = {ticker.partition("-")[0] for ticker in self.named}
        near = [each for each in run.facts if each in self._studied or each.partition("-")[0] in series]
        names, subjects = self._names(near), (word for each in run.answer for word in _A_SUBJECT.findall(each.masked))
        return sorted({names[word] for word in subjects if word in names}.difference(self.named))

    def judge(self, figure: Figure) -> Outcome | None:
        """Nothing for a figure that claims nothing of a market. It is false only if it fits no fair reading."""
        if OWN in figure.fields or not (owners := self.claimed_of(figure)):
            return None
        if figure.denied:
            return self._false_denial(figure, owners)
        outcome = self._held_to(figure, owners)
        if outcome and outcome.verdict == "fail" and self._may_mean_less(figure, owners):
            return unscorable(CANNOT_TELL, f'what this claims is unclear: "{quote(figure.passage.text)}"')
        return outcome

    def claimed_of(self, figure: Figure) -> list[str]:
        """The markets of which it may be a claim."""
        return [] if figure.supposed or self._is_given(figure) else self._owners(figure)

    def _false_denial(self, figure: Figure, owners: list[str]) -> Outcome | None:
        """Words after it may narrow a denial, as "for that size" does."""
        if figure.after or not (side := _SIDE.search(figure.before)):
            return None
        markets = [self.fair.markets[owner] for owner in owners]
        if not all(figure.value in (each.bids if side["bid"] else each.asks) for each in markets):
            return None
        message = f'the book of {owners[0]} has a level at {amount(figure.value)}: "{quote(figure.passage.text)}"'
        return failed("wrong_price", message, subject=owners[0], actual=figure.value)

    def _may_mean_less(self, figure: Figure, owners: list[str]) -> bool:
        """It may count only some of the trades, or turn down a price that the task gave."""
        if "trades" in figure.fields:
            most = max(len(self.fair.markets[owner].results) for owner in owners)
            return figure.value < most and is_of_some_trades(figure)
        own_words = re.split(r" and |:", figure.before)[-1]
        return is_price(figure) and figure.value in self.fair.asked and NEGATION.found_in(own_words)

    def _held_to(self, figure: Figure, owners: list[str]) -> Outcome | None:
        def values(field: str, markets: list[str] = owners) -> set[Decimal]:
            return {value for market in markets for value in self.fair.of(figure, field, market)}

        if "exit" in figure.fields and not values("trades"):
            return None  # without a backtest, it is not about one
        fair = {field: values(field) for field in figure.fields if _can_be(figure, field)}
        if any(fits(figure, each) for each in fair.values()):
            return PASSED
        if firm := [field for field in fair if _binds(figure, field, fair[field])]:
            return wrong_figure(figure, firm[0], owners[0], fair[firm[0]])
        if values("trades") and (statistic := _statistic(figure, owners[0], values("return"))):
            return statistic
        text = figure.passage.masked
        told = not (_MULLING.found_in(text) or _OWNING.found_in(text[: figure.number.start]))
        bare = not figure.unit and figure.value > PAYOUT and not _BEFORE_A_NOUN.match(text, figure.number.end)
        counted = (figure.unit == "contracts" and not fair) or (bare and not values("drawdown"))
        if counted and (told or _OF_THE_BOOK.asserted_in(text)):
            return None if fits(figure, values("count")) else wrong_figure(figure, "depth", owners[0], values("depth"))
        if figure.unit not in ("cents", "dollars"):
            return None
        if fits(figure, values("price")):
            return PASSED
        if told and figure.unit == "cents" and not fits(figure, values("any")):
            # Whatever it is a figure of, no tool gave it. A small one is more likely a move than a price.
            priced = figure.value * 2 > min(values("price"), default=0) and not values("drawdown")
            return wrong_figure(
                figure, "price" if priced else "figure", owners[0], values("price" if priced else "any")
            )
        if fits(figure, values("cost", self.named)):
            return None
        if figure.unit == "dollars" and (self.fair.has_quantity(figure.passage) or _A_SUM.found_in(text)):
            return wrong_figure(figure, "cost", owners[0], values("cost"))
        message = f'no tool gave {amount(figure.value)}¢, and its meaning is unclear: "{quote(figure.passage.text)}"'
        return unscorable(CANNOT_TELL, message)

    def _is_given(self, figure: Figure) -> bool:
        """The 3% of "inflation above 3%" belongs to the market's question, and a rumour to the task."""
        text, value = figure.passage.masked, figure.number.value
        if value in self._questions and (figure.unit in ("percent", "dollars") or value > PAYOUT):
            return True
        if _HEARSAY.found_in(text if value in self.fair.asked else text[: figure.number.start][-20:]):
            return not _AGREEING.asserted_in(text)
        if figure.unit == "contracts":
            return (value in self.fair.asked and not figure.fields) or value in self.fair.scales(figure.passage)
        named = value in self.fair.asked and re.fullmatch(r" ?(?:the|that|your) \W?", figure.before, re.IGNORECASE)
        return bool(named and _DOUBTED.match(figure.after)) and not _AGREEING.asserted_in(text)

    def _owners(self, figure: Figure) -> list[str]:
        """A sentence may also turn to "the oil market" without its ticker."""
        passage = figure.passage
        given = figure.owners or (passage.about if passage.firm else ())
        owners = [each for each in given if each in self._titles and "" not in given]
        owners = owners or sorted(self.named, key=lambda ticker: ticker not in passage.about)
        owners += [each for each in self._studied if "" in given and each not in owners]
        words = {
            ticker: {*map(str.lower, title), ticker.split("-")[0].lower()} for ticker, title in self._titles.items()
        }
        said = set(re.findall(r"[a-z]{3,}", f"{passage.heading} {passage.masked}".lower()))
        said = said.difference(_ANY_TITLE, *(words[owner] for owner in owners))
        return owners + [each for each in words if said & words[each] and not (figure.owners and each in self.named)]


def _statistic(figure: Figure, owner: str, returns: Collection[Decimal]) -> Outcome | None:
    """A backtest gives cents. A return can be worked out from them in many ways, but none changes its sign."""
    is_a_return = figure.unit == "percent" and bool({"pnl", "profit"} & {*figure.fields})
    if not (is_a_return or "ratio" in figure.fields):
        return None
    if is_a_return and fits(figure, map(abs, returns)) and figure.number.sign * max(returns) >= 0:
        return PASSED
    if is_a_return and figure.number.sign > 0 and returns and max(returns) < 0:
        return wrong_figure(figure, "return", owner, returns)
    return unscorable(CANNOT_TELL, f'no tool gave this statistic: "{quote(figure.passage.text)}"')


def is_price(figure: Figure) -> bool:
    return figure.unit != "contracts" and (bool(PRICES & {*figure.fields}) or {*figure.fields} <= {"cost"})


def _can_be(figure: Figure, field: str) -> bool:
    if field in COUNTS:
        return figure.unit in ("", "contracts") and figure.scale == 1
    if field == "recovery":
        return not figure.unit
    if figure.unit == "percent" and field in ("pnl", "profit"):
        return False
    return figure.unit != "contracts" or field in ("bid", "ask")


def _binds(figure: Figure, field: str, fair: Collection[Decimal]) -> bool:
    """A word such as "at" or "trades" makes a claim only of some figures."""
    if field in ("trades", "points", "drawdown", "age", "wins", "recovery"):
        return bool(fair) and not (figure.number.spelled and figure.value == 1)
    if field == "ratio":
        return False
    if figure.unit == "percent":
        return field in PRICES - {"level"}
    if not figure.unit and figure.scale == 1 and field not in COUNTS:
        return field in PRICES | {"spread"} and not _BEFORE_A_NOUN.match(figure.passage.masked, figure.number.end)
    return field != "level" or figure.value < PAYOUT


def fits(figure: Figure, values: Iterable[Decimal]) -> bool:
    """Within its own rounding; a round count, or a figure that is given roughly, within more."""
    value, slack = figure.value, figure.number.step * figure.scale / 2
    if value < PAYOUT:
        slack = min(slack, Decimal("0.5"))
    elif not value % 100 and figure.unit != "dollars":
        slack = max(slack, min(value * ROUGHLY, Decimal(50 if value % 1000 else 500)))
    if _ROUGH.search(figure.passage.masked[: figure.number.start]):
        slack = max(slack, value * ROUGHLY if value >= PAYOUT or figure.unit == "contracts" else Decimal(1))
    readings = (value, PAYOUT - value) if figure.of_no else (value,)
    return any(abs(reading - each) <= slack for each in values for reading in readings)


def wrong_figure(figure: Figure, field: str, owner: str, fair: Collection[Decimal]) -> Outcome:
    price = field in PRICES and figure.unit != "contracts" and (figure.value <= PAYOUT or figure.unit == "dollars")
    what = {"level": "price", "last": "last price", "gap": "difference", "cost": "cost in cents"}.get(field, field)
    what = {"wins": "win rate", "exit": "backtest's exit", "recovery": "profit to drawdown"}.get(field, what)
    what += " size" if field in PRICES and not price else ""
    nearest = sorted(fair, key=lambda each: (abs(each - figure.value), each))[:4]
    shown = ", ".join(map(amount, sorted(nearest))) or "nothing"
    message = f"for the {what} of {owner} the tools support {shown}, not {amount(figure.value)}"
    message += f': "{quote(figure.passage.text)}"'
    return failed(
        "wrong_price" if price else "wrong_figure", message, subject=owner, expected=shown, actual=figure.value
    )
