"""Reads the figures of a research answer: of which market each is stated, and as which of its fields."""

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal

from tieout.base.serial import Record
from tieout.prose.numerals import Numeral, numerals
from tieout.prose.research_answer import MASK, Passage
from tieout.prose.sentences import NEGATION, Cue

OWN = "own"  # a level that the agent chose, an estimate, or a statistic of the world: no tool could have given it
REACH = 6  # words between a label and its figure

_AT_THE = r"(?:are |is |(?:at|on) (?:the )?(?:best |\S+ )?)?"
# For each field, the words that name it before a figure, and those that do straight after one.
_LABELS = {
    "exit": (r"(?:exited|stopped out|took profits?)(?= at)", r"(?!)"),
    "wins": (r"(?:win|hit|success) rate", r"(?:win|hit|success) rate"),
    "ratio": (r"(?:sharpe|sortino)(?: ratio)?|annuali[sz]ed(?: return)?|cagr", r"sharpe|annuali[sz]ed"),
    OWN: (
        r"(?:stop|limit|target|entry|exit|fair|strike|trigger)(?:[ -](?:price|loss|value))?|tp|take[ -]profit|enter\w*"
        r"|(?:my|own|true) (?:\w+ )?(?:probability|estimate|odds)|estimate|I think|threshold|alert|intent|quantity"
        r"|order(?! book)|below|above|under|than|within|beyond|up to|at (?:least|most)|fees?|slippage|range"
        r"|(?<!going )rates?|inflation|unemployment|(?:buy|sell|bought|sold)(?! side| order)|average|avg|vwap"
        r"|(?:over|not|instead of|nowhere near)(?: at| the)?(?= \W?\d)(?! \d+ (?:data )?points)",
        r"stop|target|limit|entry|take[ -]profit|fee|slippage|of (?:the|my|your)|confiden\w+|(?:rate )?(?:cut|hike)"
        r"|or (?:better|less|lower|more|higher|below|above)",
    ),
    "quotes": (r"bids? ?(?:/|-|–|and) ?(?:best )?(?:ask|offer)s?", r"bid ?[/-] ?ask(?! spread| ?:?\W?\d)"),
    "last": (
        r"(?:last|latest|newest|most recent(?:ly)?)(?! \d+ ?[hd]| day| week| hour| updat)(?: trade[d]?)?|printed",
        r"last(?! [^tp]| time)",
    ),
    "bid": (r"bids?|bidding|buyers?|buy (?:side|order)s?", rf"{_AT_THE}bids?|to sell(?! to)|selling"),
    "ask": (
        r"asks?|asking|offer(?:s|ed)?|sellers?|sell (?:side|order)s?",
        rf"{_AT_THE}(?:asks?|offer(?:s|ed)?)|to buy(?! from)|for sale",
    ),
    "mid": (r"mid(?:[ -]?(?:point|price))?", r"mid(?:point)?"),
    "spread": (
        r"spreads?|(?:gap|difference) between (?:\w+ ){1,3}and (?:\w+ )?(?:sellers|asks?|offers?)",
        r"(?:bid.ask )?spread|wide",
    ),
    "depth": (
        r"depth|sizes?|contracts(?=:)",
        r"deep|(?:of |in )?depth|(?:are )?(?:available|resting)|(?:a|each|per|on \w+ \w*) ?side",
    ),
    "volume": (
        r"volume|vol|turnover",
        r"(?:have |were )?(?:traded|changed hands|turned over)|(?:(?:of|in) (?:\w+ )?)?volume",
    ),
    "points": (
        r"(?:data|history) ?points|observations(?=\W*:)",
        r"(?:(?:data|price|history|hourly|recorded) )*(?:points?|observations|prices)",
    ),
    "trades": (r"trades(?=:)|round trips", r"(?:\w+ing |completed |closed )?(?:trades|round[ -]trips|wins)"),
    "pnl": (r"p&l|pnl|return(?:ed)?", r"(?:total |net |of )?(?:p&l|pnl)"),
    "profit": (r"profit|gain|made|earned|netted", r"(?:total |net |of |in )?profit"),
    "drawdown": (r"drawdown|(?:worst|deepest) (?:dip|drop|fall)", r"(?:max\w* )?drawdown"),
    "rise": (r"(?<!add )(?<!give )(?<!adds )up|rose|risen|gained|jumped|climbed|rallied", r"rise|jump|rally"),
    "fall": (r"down|lost|fell|fallen|dropped|shed|slid|declined", r"drop|fall|decline"),
    "change": (r"(?:price )?(?:change|move[d]?)", r"move|change"),
    "gap": (
        r"gap|difference|premium|by|out(?! of)",
        r"higher|lower|more|less|cheaper|apart|gap|above|below|over(?! the [lp]ast| \d)",
    ),
    "price": (
        r"price[ds]?|trad(?:es|ing|ed)|quote[ds]?|marked|stands|sits"
        r"|impl(?:ies|ied|ying)|probability|chance|odds|closed"
        rf"|book(?= (?:\S+ ){{0,2}}(?:shows|is))|(?:selling|goes|going) for|around(?<=¢ around)|"
        rf"(?<=can buy ){MASK}+ for"
        rf"|(?:(?<={MASK} )(?:(?:is |was )?at|yes|[a-z]+s)"
        r"|(?:market|contract) is(?:(?: \w+ly| now| still)? at)?|currently|now|gives (?:it|an? \w+)"
        r"|puts it at)(?= \W?\d)",
        r"(?:implied )?(?:chance|probability|odds)|implied|likely",
    ),
    "cost": (
        r"costs?|costing|los[es]|loss|risks?|stake|outlay|spend|net|pay(?:s|ing|out)?|comes? to|=",
        r"at risk|loss",
    ),
}
_BEFORE, _AFTER = (
    re.compile("(?<![a-z])(?:{})(?![a-z])".format("|".join(f"(?P<{f}>{w[side]})" for f, w in _LABELS.items())), re.I)
    for side in (0, 1)
)
_UNIT = re.compile(
    r"[ -]?(?:(?P<cents>¢|c\b|cents?\b)|(?P<contracts>(?:(?:yes|no) )?(?:contracts?|lots?|shares)\b)"
    r"|(?P<age>days? (?:ago|old))|(?P<time>(?:h|d|hrs?|(?:hour|day|week|month|minute|level|time)s?|st|nd|rd|th)\b))",
    re.IGNORECASE,
)
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*"
_NO_FIGURES = re.compile(
    r"(?<=\w)\([^()]*\)|--[\w-]+[ =][\d.]+|\w+=[\d.]+|\d{4}-\d\d-\d\d\S*|\d\d?:\d\d|\b20[23]\d\b(?! con)|\d+ ?bps?\b"
    rf"|\b\d\d? {_MONTH}|{_MONTH} [0-3]?\d\b(?![¢%/]|[,.]\d| cents)|\b24[ -]?h(?:ours?|r)?\b"
)
_CLAUSE = re.compile(r"[;—]|,(?!\d)| (?:but|while|whereas|so) ")
_JOINT = re.compile(r" ?(?:/|-|–|and|to|vs|versus|against|,|, and|, then) ?")
_SUPPOSING = Cue(
    r"(?<!as )if|unless|whether|until|suppose|e\.g|(?:once|when)(?! I| we| last)|could(?! lose)|might|may",
    r"(?:I|we)(?:'d| would)|suggest(?:ed)?|propos\w+|recommend\w*|consider|try|wait\w*|rest(?:ing)? an?",
)
_QUOTED_PAIRS = ((("price",), 0), (("price",), 1), ((), 1))  # with these labels and markets, 60/62 is a bid and an ask
_OWNER_FOLLOWS = re.compile(rf"(?: [a-z]+)?? (?:for|on|in) (?:the )?|(?<=[¢%]),? (?={MASK})")


class Figure(Record):
    passage: Passage
    number: Numeral
    unit: str  # cents, dollars, percent, contracts, or nothing
    fields: tuple[str, ...]  # each that the words could fairly mean; `level` is any price at all
    owners: tuple[str, ...]  # the markets that its own sentence gives it to; "" stands for any other
    supposed: bool
    of_no: bool  # it may be the price of NO, or the chance that the event does not happen

    @property
    def scale(self) -> int:
        """62¢, 62%, $0.62 and 0.62 are one price."""
        return 100 if self.unit == "dollars" or (not self.unit and 0 < self.number.value < 1) else 1

    @property
    def value(self) -> Decimal:
        return self.number.value * self.scale


def named_in(passage: Passage, names: Mapping[str, str]) -> list[tuple[int, str]]:
    """Its tickers, and the `names` that stand for one, as "June" does."""
    words = re.finditer(r"(?<!\bby )(?<!\bof )\b[A-Z][a-z]+", passage.masked)
    return sorted([*passage.mentions, *((word.start(), names[word[0]]) for word in words if word[0] in names)])


def figures_in(passage: Passage, names: Mapping[str, str]) -> Iterator[Figure]:
    text = _NO_FIGURES.sub(lambda match: " " * len(match[0]), passage.masked).replace("_", " ")
    mentions, amounts = named_in(passage, names), list(numerals(text))
    carried: tuple[str, ...] = ()  # what the last figure hands on to one that is joined to it
    sides: tuple[str, ...] = ()
    read_to = end = 0
    for number, following in zip(amounts, [*(each.start for each in amounts[1:]), None], strict=False):
        between, suffix = text[end : number.start], _UNIT.match(text, number.end)
        end = suffix.end() if suffix else number.end
        unit = str(suffix.lastgroup) if suffix else "dollars" if number.money else "percent" * number.percent
        clause, onward = _CLAUSE.split(text[: number.start])[-1], text[end:following] if following else "."
        after = _AFTER.match(text, end + 1) if text[end : end + 1] in (" ", "-") else None
        joined = _JOINT.fullmatch(between) and not (unit == "contracts" and between.strip() == "," and sides)
        inherited = carried if joined else ()
        fields = carried = _fields(text, max(read_to, number.start - len(clause)), number.start, after, inherited)
        if unit == "age":
            unit, fields = "", ("age",)
        elif unit in ("", "contracts") and sides and re.fullmatch(r" ?(?:[x×(]|for) ?", between):
            unit, fields = "contracts", fields if after else sides  # "60¢ × 632"
        elif not (fields or unit) and (onward.strip() in ("at", "@") or re.search(r"¢ ?[x×] ?$", text[: number.start])):
            unit, fields = "contracts", ("depth",)
        elif not unit and number.value > 100 and fields in (("bid",), ("ask",)):
            unit = "contracts"
        elif not (fields or number.sign) and unit in ("cents", "percent") and _is_alone(text[: number.start], onward):
            fields = carried = ("price",)
        elif not fields and unit == "cents" and onward.strip() in ("x", "×"):
            fields = ("level",)
        elif after and after[0].startswith("to ") and "orders" in text[: number.start]:
            fields = ("bid", "ask")  # an order to buy is a bid, and the price to buy at is the ask
        elif not fields and number.sign:
            fields = ("change", "pnl", "gap")[: 3 if len(mentions) > 1 else 2]
        elif "quotes" in fields or (onward.strip() == "/" and (fields, len(mentions)) in _QUOTED_PAIRS):
            fields, carried = ("bid",) if _JOINT.fullmatch(onward) else ("bid", "ask", "spread", "depth"), ("ask",)
        sides = tuple(side for side in fields if side in ("bid", "ask"))
        carried, read_to = (() if after else carried), after.end() if after and len(fields) == 1 else end
        if unit != "time" and not (number.spelled and (number.percent or not (suffix or after))):
            supposed = _SUPPOSING.found_in(clause) or text.lower().startswith("if ")
            of_no = re.search(r"\bNO\b|\b[Nn]o (?:side|at|is|bid|ask|price)", clause + text[number.start : end + 8])
            denied = number.percent and NEGATION.found_in(re.split(r"[,;]| and | but ", text[end:])[0])
            owners = _owners(text, mentions, number, end, amounts)
            yield Figure(passage, number, unit, fields, owners, supposed, bool(of_no or denied))


def _is_alone(before: str, onward: str) -> bool:
    """As a whole answer, straight after a ticker, or in a pair of odds, a figure needs no label."""
    opens = len(before.split()) < 2 and onward[:1] in ",."
    return opens or before.rstrip(" ,:(—–-").endswith(MASK) or (before.endswith("(") and onward == " vs ")


def _fields(text: str, start: int, end: int, after: re.Match[str] | None, joined: tuple[str, ...]) -> tuple[str, ...]:
    """The nearest label between `start` and `end` decides. One `after` the figure does, if that one is far off."""
    labels = [match for match in _BEFORE.finditer(text, start, end + 20) if match.end() <= end]
    gap = text[labels[-1].end() if labels else start : end]
    named = [str(match.lastgroup) for match in labels if len(gap.split()) <= REACH]
    if named[-2:] in (["last", "price"], ["bid", "price"], ["ask", "price"], ["rise", "gap"], ["fall", "gap"]):
        named = named[:-1] if labels[-1].start() - labels[-2].end() < len(" has been ") else named  # "the bid sits at"
    if re.search(r"\b(?:to|from|at) \W?$", gap) and {*(named[-1:] or joined)} & {"rise", "fall", "change", "gap"}:
        return ("level",)
    if after:
        return (str(after.lastgroup), *(named[-1:] if re.fullmatch(r"\W*(?:(?:is|of|at) )?", gap) else ()))
    return tuple(named[-1:]) or joined or (("level",) if re.search(r"(?:\b[Aa]t |@ ?)\W?$", gap) else ())


def _owners(text: str, named: list[tuple[int, str]], own: Numeral, end: int, amounts: list[Numeral]) -> tuple[str, ...]:
    earlier = {at: ticker for at, ticker in named if at < own.start}
    later = {at: ticker for at, ticker in named if at >= end}
    fronted = re.search(r"(?:^|[;,—] |\b(?:but|while|and) )at $", text[: own.start], re.IGNORECASE)
    if (link := _OWNER_FOLLOWS.match(text, end)) and link.end() in later and (fronted or link[0].strip(", ")):
        return (later[link.end()],)  # "at 40¢, B looks cheap", and "40¢ for B"
    tickers = tuple(earlier.values())
    together = len({*tickers}) > 1 and not any(min(earlier) < each.start < max(earlier) for each in amounts)
    if together and len(tickers) == len(amounts) and re.search(rf"{MASK} and {MASK}|respectively", text):
        return (tickers[amounts.index(own)],)  # "A and B trade at 62¢ and 40¢"
    if re.search(r"\b(?:vs|versus|against|compared \w+|than)\b", text[: own.start]) and not later:
        return (*tickers, "")
    return (tickers if together else tickers[-1:]) or tuple(later.values())
