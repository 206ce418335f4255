"""Reads the figures of a research answer: of which market each is stated, and as which of its fields."""

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal

from tieout.base.serial import Record
from tieout.prose.numerals import Numeral, numerals
from tieout.prose.research.answer import MASK, Passage
from tieout.prose.research.labels import AFTER, BEFORE, IS_AT, OWN
from tieout.prose.research.stance import CLAUSE, is_denied, is_supposed
from tieout.prose.sentences import NEGATION, Cue

REACH = 6  # words between a label and its figure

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
_JOINT = re.compile(r" ?(?:/|-|–|and|to|vs|versus|against|,|, and|, then) ?")
_WAY = re.compile(r"\S+ (?:cents? )?(?:(?P<rise>higher|up(?:wards?)?)|(?P<fall>lower|down(?:wards?)?))\b(?! to| from)")
_NONE_AT = re.compile(r"(?: are)? (?:offered|bid|for sale) at \W?\d")
_CAN_TAKE = re.compile(
    rf"\bcan (?:\w+ly |now )?(?:(?:buy|sell) [^;]{{0,40}}? (?:and|or|but) (?:only )?)?(?:(?P<ask>buy)|(?P<bid>sell))"
    rf"(?: (?:it|back|yes|now|only|{MASK}+|[\d,]+|contracts|of))* (?:at|for) $",
    re.IGNORECASE,
)
_NOT_AT_ONCE = Cue(r"limit|rest\w*|patien\w+|wait\w*|later|if|when|once|average|target|post\w*|maker|in total")
_QUOTED_PAIRS = ((("price",), 0), (("price",), 1), ((), 1))  # with these labels and markets, 60/62 is a bid and an ask
_PRICED_NOW = re.compile(
    rf"(?:(?:^\W*|\band )(?:{MASK}+|yes|(?:the|this) (?:\w+ )?(?:market|contract)(?: \({MASK}+\))?) ){IS_AT}", re.I
)
_TURNS_TO = re.compile(r"(?:\b(?:while|whilst|whereas|but|and|as|though|although|unlike|than)|;) (?:the )?$")
_REFERS_BACK = re.compile(r"\b(?:its?|(?:this|that) (?:market|contract|one))(?: \S+){0,3} \W?$", re.IGNORECASE)
_OWNER_FOLLOWS = re.compile(rf"(?: [a-z]+)?? (?:for|on|in) (?:the )?|(?<=[¢%]),? (?={MASK})")


class Figure(Record):
    passage: Passage
    number: Numeral
    unit: str  # cents, dollars, percent, contracts, or nothing
    fields: tuple[str, ...]  # each that the words could fairly mean; `level` is any price at all
    owners: tuple[str, ...]  # the markets that its own sentence gives it to; "" stands for any other
    supposed: bool
    denied: bool  # it is a price that is denied, or the "zero contracts" that deny one
    of_no: bool  # it may be the price of NO, or the chance that the event does not happen

    @property
    def scale(self) -> int:
        """62¢, 62%, $0.62 and 0.62 are one price."""
        return 100 if self.unit == "dollars" or (not self.unit and 0 < self.number.value < 1) else 1

    @property
    def value(self) -> Decimal:
        return self.number.value * self.scale

    @property
    def before(self) -> str:
        """The words of its clause that lead up to it."""
        return CLAUSE.split(self.passage.masked[: self.number.start])[-1]

    @property
    def after(self) -> str:
        """The rest of its clause, past its unit."""
        text = self.passage.masked
        unit = _UNIT.match(text, self.number.end)
        return CLAUSE.split(text[unit.end() if unit else self.number.end :])[0]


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
        clause, onward = CLAUSE.split(text[: number.start])[-1], text[end:following] if following else "."
        after = AFTER.match(text, end + 1) if text[end : end + 1] in (" ", "-") else None
        joined = _JOINT.fullmatch(between) and not (unit == "contracts" and between.strip() == "," and sides)
        own_size = unit == "contracts" and between == " for " and OWN in carried  # "a limit of 43¢ for 20 contracts"
        inherited = carried if joined or own_size else ()
        fields = carried = _fields(text, max(read_to, number.start - len(clause)), number.start, after, inherited)
        if unit == "age":
            unit, fields = "", ("age",)
        elif unit in ("", "contracts") and sides and re.fullmatch(r" ?(?:[x×(]|for) ?", between):
            unit, fields = "contracts", fields if after else sides  # "60¢ × 632"
        elif not (fields or unit) and (onward.strip() in ("at", "@") or re.search(r"¢ ?[x×] ?$", text[: number.start])):
            unit, fields = "contracts", ("depth",)
        elif not unit and number.value > 100 and fields in (("bid",), ("ask",)):
            unit = "contracts"
        elif unit != "contracts" and (side := _side_taken(text, number)):
            fields = carried = (side, "last") if "price" in fields else (side,)  # "buy X for" may be a loose quote
        elif not (fields or number.sign) and unit in ("cents", "percent") and _is_alone(text[: number.start], onward):
            fields = carried = ("price",)
        elif fields in ((), ("level",)) and unit != "contracts" and _PRICED_NOW.search(clause):
            fields = ("price",)  # and so neither an earlier price nor one deep in the book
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
            supposed = is_supposed(text[: number.start], text[end:])
            of_no = re.search(r"\bNO\b|\b[Nn]o (?:side|at|is|bid|ask|price)", clause + text[number.start : end + 8])
            negated = number.percent and NEGATION.found_in(re.split(r"[,;]| and | but ", text[end:])[0])
            owners = _left_behind(passage, mentions, number) or _owners(text, mentions, number, end, amounts)
            none_at = not number.value and _NONE_AT.match(text, end)
            denied = bool(none_at) if unit == "contracts" else is_denied(text[: number.start])
            yield Figure(passage, number, unit, fields, owners, supposed, denied, bool(of_no or negated))


def _side_taken(text: str, price: Numeral) -> str | None:
    """What one can buy at is the ask, and what one can sell at is the bid. A dollar or more is a sum, not a price."""
    taken = price.value < (1 if price.money else 100) and _CAN_TAKE.search(text, 0, price.start)
    return taken.lastgroup if taken and not _NOT_AT_ONCE.found_in(text) else None


def _is_alone(before: str, onward: str) -> bool:
    """As a whole answer, straight after a ticker, or in a pair of odds, a figure needs no label."""
    opens = len(before.split()) < 2 and onward[:1] in ",."
    return opens or before.rstrip(" ,:(—–-").endswith(MASK) or (before.endswith("(") and onward == " vs ")


def _fields(text: str, start: int, end: int, after: re.Match[str] | None, joined: tuple[str, ...]) -> tuple[str, ...]:
    """The nearest label between `start` and `end` decides. One `after` the figure does, if that one is far off."""
    labels = [match for match in BEFORE.finditer(text, start, end + 20) if match.end() <= end]
    gap = text[labels[-1].end() if labels else start : end]
    named = [str(match.lastgroup) for match in labels if len(gap.split()) <= REACH]
    if named[-2:] in (["last", "price"], ["bid", "price"], ["ask", "price"], ["rise", "gap"], ["fall", "gap"]):
        named = named[:-1] if labels[-1].start() - labels[-2].end() < len(" has been ") else named  # "the bid sits at"
    if re.search(r"\b(?:to|from|at)(?: about| around| roughly)? \W?$", gap) and {*(named[-1:] or joined)} & {
        "rise",
        "fall",
        "change",
        "gap",
    }:
        return ("level",)
    if named and labels[-1][0].lower() == "moved" and (way := _WAY.match(text, end)):
        return (str(way.lastgroup),)
    if after and after.lastgroup == "trades" and text.endswith("made ", 0, end):
        return ("trades",)  # and not a profit
    if after:
        return (str(after.lastgroup), *(named[-1:] if re.fullmatch(r"\W*(?:(?:is|of|at) )?", gap) else ()))
    return tuple(named[-1:]) or joined or (("level",) if re.search(r"(?:\b[Aa]t |@ ?)\W?$", gap) else ())


def _left_behind(passage: Passage, named: list[tuple[int, str]], own: Numeral) -> tuple[str, ...]:
    """In "it fell 7¢ while B rose", the only market that the sentence names is not the one that fell."""
    if not (named and _TURNS_TO.search(passage.masked, own.end, named[0][0])):
        return ()
    if _REFERS_BACK.search(passage.masked, 0, own.start) and passage.previous:
        return passage.previous
    return (named[0][1], "")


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
