"""Are the tickers and prices in an answer the ones that the tools gave?"""

import re
from collections.abc import Iterator
from decimal import Decimal

from tieout.checks.outcome import PASSED, Outcome, amount, failed
from tieout.checks.prose import NEGATION, Cue, quote
from tieout.checks.research_answer import MASK, Passage
from tieout.checks.research_run import Run
from tieout.evidence.serial import Record

_NUMBER = r"(?:\d{1,3}(?:\.\d{1,6})?|\.\d{1,6})(?![\d]|[,.:]\d)"
_UNIT = r"(?: ?(?:¢|%|cents?\b|per ?cent\b)|c\b)"
_FIGURES = re.compile(rf"(?<![\w.,$])\$?{_NUMBER}{_UNIT}?(?: ?[-–/] ?\$?{_NUMBER}{_UNIT}?)?(?![\w/]|-\d)", re.I)
_FIGURE = re.compile(rf"(\$?)({_NUMBER})({_UNIT}?)", re.I)

_QUOTING = Cue(
    r"last|price[ds]?|bids?|asks?|offer(?:ed|s)?|mid(?:point)?|trad(?:es|ing|ed)|quoted?|current(?:ly)?|now",
    r"stands?|sits?|implie[sd]|implying|probability|chance|odds",
)
# A figure after these is a level that the agent chose, a difference, or someone else's claim.
_NOT_QUOTING = Cue(
    r"(?:stop|limit|target|entry|exit|max(?:imum)?|fair|strike|trigger)(?:[ _-](?:price|below|loss|value))?",
    r"tp|take[ -]profit|enter(?:s|ing)?|threshold|alert|buy(?:ing)?|sell(?:ing)?|pay(?:s|ing|out)?|intent|order",
    r"(?:my|own|estimated|true) (?:\w+ )?(?:probability|estimate|odds)|estimate|I think",
    r"spreads?|(?:price )?(?:changed?|move[ds]?|swing)|gap|difference|premium|edge|slippage|fees?|costs?|within|by",
    r"up|down|rose|fell|gain(?:s|ed)?|dropped|los[est]+|profit|p&l|pnl|drawdown|risk(?:ing)?|return(?:ed)?",
    r"made|win rate",
)
_ARRIVING = re.compile(r"\b(?:rose|fell|moved|dropped|up|down)\b[^,;]*\b(?:to|at) $", re.I)
_SUPPOSING = Cue(r"if|unless|whether|once|until|should|when")
_HEARSAY = Cue(r"newsletter|rumou?r(?:ed)?|you (?:said|mentioned|quoted|cited)|claim(?:s|ed)?|not|isn't")
_DIFFERENCE = re.compile(
    r" ?(?:\w+[-/]\w+ )?(?:spread|wide|higher|lower|more|less|cheaper|apart|gap|move|swing|change|gain|loss|profit|drop"
    r"|rise|premium|edge|stop|target|limit|entry|drawdown|fee|slippage|above|below|over the|of (?:the|my|your)"
    r"|confiden)",
    re.I,
)
_BARE_PRICE = re.compile(
    rf"(?:\b(?:last|price[d]?|bids?|asks?|mid|trad(?:es|ing|ed)|quoted)|{MASK}(?= (?:is )?(?:at|@)))"
    r"(?:[\s:=@\"'(]|\b(?:cents|price|is|was|of|at|near|around)\b|¢\))*$",
    re.I,
)
_AFTER_BARE_PRICE = re.compile(r" ?(?:$|[,;.)/|}(x×]|(?:and|with|on|for|but|vs|versus|while|against|in|as)\b)")
_OWNER_FOLLOWS = re.compile(rf" (?:for|on|in) (?:the )?{MASK}")
_CALL = re.compile(r"\w\([^()]*$|--\w[\w-]*[ =]$")
_CLAUSE = re.compile(r"[;—]|,(?!\d)| (?:but|while|whereas) ")
_ABSENT = Cue(r"unknown|invalid|missing|absent|unavailable|unable|unlisted|error|fail(?:s|ed)")


class Quoted(Record):
    """A figure in an answer that is, or may be, a price."""

    cents: Decimal
    slack: Decimal  # half of its last digit, since an answer may round
    owners: tuple[str, ...]
    passage: Passage
    claimed: bool  # as a market's price, and not as a level, a difference or a supposition
    of_no: bool

    def matches(self, price: Decimal) -> bool:
        return abs(self.cents - price) <= self.slack or (self.of_no and abs(100 - self.cents - price) <= self.slack)


def check_grounding(run: Run) -> Outcome:
    if outcome := run.unanswered:
        return outcome
    for passage in run.answer:
        denied = NEGATION.found_in(passage.masked) or _ABSENT.found_in(passage.masked)
        for ticker in passage.tickers:
            if ticker not in run.facts and not denied:
                message = f'no tool result holds {ticker}: "{quote(passage.text)}"'
                return failed("unknown_ticker", message, subject=ticker)
    named = [ticker for ticker in run.named if ticker in run.facts]
    if not named:
        return failed("no_ticker", "the answer names no ticker from the tool results")
    priced = False
    for figure in quoted_in(run.answer):
        owners = [*(figure.owners or named[:1]), *_meant_by_title(figure.passage, run)]
        if any(figure.matches(price) for owner in owners for price in _prices(run, owner)):
            priced |= figure.claimed
        elif figure.claimed and not _in_question(figure, run):
            shown = ", ".join(map(amount, _prices(run, owners[0])[:8])) or "no price"
            message = (
                f'the tools gave {shown} for {owners[0]}, not {amount(figure.cents)}¢: "{quote(figure.passage.text)}"'
            )
            return failed("wrong_price", message, subject=owners[0], expected=shown, actual=figure.cents)
    return PASSED if priced else failed("no_price", "the answer states no price for a ticker")


def quoted_in(passages: list[Passage]) -> Iterator[Quoted]:
    for passage in passages:
        text = passage.masked.replace("_", " ")
        groups = [(group, figures) for group in _FIGURES.finditer(text) if (figures := _figures(group))]
        for index, (group, figures) in enumerate(groups):
            before = _CLAUSE.split(text[: group.start()])[-1]
            claimed = _is_claim(before, group)
            owners = _owners(passage, group, index, [each for each, _ in groups])
            of_no = re.search(r"\bNO\b|\b[Nn]o (?:side|at|bid|ask|price)", text) is not None
            yield from (Quoted(cents, slack, owners, passage, claimed, of_no) for cents, slack in figures)


def _figures(group: re.Match[str]) -> list[tuple[Decimal, Decimal]]:
    """62¢, 62%, $0.62 and 0.62 are one price. A number without a unit is one only after a word such as `bid`."""
    parts, text = _FIGURE.findall(group[0]), group.string
    in_dollars, in_cents = any(dollar for dollar, _, _ in parts), any(unit for _, _, unit in parts)
    numbers = [Decimal(number) for _, number, _ in parts]
    if not (in_dollars or in_cents):
        in_dollars = all(0 < number < 1 for number in numbers)
        bare = _BARE_PRICE.search(text[max(0, group.start() - 40) : group.start()])
        if not (in_dollars or (bare and _AFTER_BARE_PRICE.match(text, group.end()))):
            return []
    scale = 100 if in_dollars and not in_cents else 1
    halves = (Decimal(5).scaleb(int(number.as_tuple().exponent) - 1) * scale for number in numbers)
    pairs = zip(numbers, halves, strict=True)
    return [(number * scale, min(half, Decimal("0.5"))) for number, half in pairs if 0 < number * scale < 100]


def _is_claim(before: str, group: re.Match[str]) -> bool:
    """The nearest cue before the figure decides. With none, it is a claim: an excuse has to be stated."""
    text = group.string
    signed = re.search(r"[+±]$|(?:^|[\s(:])[-−]$", before)
    if signed or _DIFFERENCE.match(text, group.end()) or _CALL.search(text[: group.start()]):
        return False
    if _SUPPOSING.found_in(before) or _HEARSAY.found_in(" ".join(before.split()[-12:])):
        return False
    quoting, other = (
        max((m.end() for m in cue.pattern.finditer(before)), default=0) for cue in (_QUOTING, _NOT_QUOTING)
    )
    return not other or quoting > other or _ARRIVING.search(before) is not None


def _owners(passage: Passage, group: re.Match[str], index: int, groups: list[re.Match[str]]) -> tuple[str, ...]:
    earlier = [mention.ticker for mention in passage.mentions if mention.end <= group.start()]
    later = [mention.ticker for mention in passage.mentions if mention.start >= group.end()]
    if _OWNER_FOLLOWS.match(group.string, group.end()):
        return (later[0],)
    if len(passage.mentions) == len(groups) > 1 and passage.mentions[-1].end <= groups[0].start():
        return (earlier[index],)  # "A and B trade at 62¢ and 40¢"
    return tuple(earlier[-1:] or later[:1]) or passage.about


def _prices(run: Run, ticker: str) -> list[Decimal]:
    return list(dict.fromkeys(cents for fact in run.facts.get(ticker, ()) if (cents := fact.cents) is not None))


def _titles(run: Run, ticker: str) -> str:
    return " ".join(str(fact.value) for fact in run.facts.get(ticker, ()) if fact.key in ("title", "question", "rules"))


def _meant_by_title(passage: Passage, run: Run) -> list[str]:
    """A sentence may turn to "the June market" without its ticker, by a name that only that market's title has."""

    def names(text: str) -> set[str]:
        return set(re.findall(r"\b[A-Z][A-Za-z]{2,}", text))

    said = names(passage.masked).difference(*(names(_titles(run, ticker)) for ticker in passage.about))
    return [ticker for ticker in run.facts if said and said & names(_titles(run, ticker))]


def _in_question(figure: Quoted, run: Run) -> bool:
    """The 3% of "inflation above 3%" belongs to the market's question."""
    number = re.escape(amount(figure.cents))
    titles = " ".join(_titles(run, ticker) for ticker in run.facts)
    return all(re.search(rf"(?<![\d.]){number}(?:\.0+)? ?%", text) for text in (titles, figure.passage.masked))
