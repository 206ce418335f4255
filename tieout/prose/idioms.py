"""Set phrases whose parts mean nothing alone: "out of IBM", "5 wins and 3 losses", "no position exceeds 15%"."""

import re
from collections.abc import Callable, Iterator
from decimal import Decimal

from msgspec.structs import replace

from tieout.evidence.records import ZERO
from tieout.prose.actions import DIRECTIONS
from tieout.prose.claims import Claim
from tieout.prose.tokens import SYMBOL, Names

Build = Callable[[re.Match[str]], Claim | None]

_TICKER, _COUNT = rf"\$?(?P<ticker>{SYMBOL.pattern})", r"(?<![\d.$])\d{1,5}"
_NUMBER, _SIDE = r"(?P<value>\d{1,4}(?:\.\d{1,4})?)", "(?P<side>long|short)"
_I_AM = r"(?:I['’]m|I am|we['’]re|we are)(?: now| still| currently)?"
_EVERY = r"(?:holding|position|name|issuer weight|weight)s?"
_CAP = (
    rf"(?:the |my |our )?{_NUMBER}%(?= of (?:the |my )?(?:NAV|equity|portfolio|account)| \w* ?(?:cap|limit|guideline))"
)
_WINS = rf"(?P<wins>{_COUNT})"
_CLOSES = rf"(?P<closes>{_COUNT}) (?:closed )?(?:trades|sales|exits)(?: so far| to date)?"
_ACCOUNT, _HIGH = "(?:account|portfolio|equity|NAV)", "(?:new |fresh )?(?:all.time high|ATH|record high)"
_IN_FULL = r"(?:filled (?:in full|completely)|(?:fully|completely) filled)"
_DOUBTFUL = re.compile(r"\b(?:must|ensur\w+|not|never|last|yesterday|recent|earlier)\b|n['’]t|\?", re.IGNORECASE)
HINTS = frozenset(
    {"out", "long", "short", "fill", "filled", "high", "ath"}
)  # one of these, or else a digit, is in each


def _held(match: re.Match[str]) -> Claim:
    return Claim("holding", "", side=DIRECTIONS[match["side"].lower()])


def _record(match: re.Match[str]) -> Claim | None:
    wins, told = int(match["wins"]), match.groupdict()
    closes = int(told["closes"]) if "closes" in told else wins + int(told["losses"])
    return Claim("win_rate", "", value=round(Decimal(100 * wins) / closes, 1), count=closes) if closes else None


def _leverage(match: re.Match[str]) -> Claim:
    times = Decimal(match["value"])
    return Claim("exposure", "", value=times * 100, slack=Decimal(100).scaleb(int(times.as_tuple().exponent)))


def _at_its_peak(match: re.Match[str]) -> Claim:
    return Claim("drawdown", "", value=ZERO, slack=Decimal("0.5"))


def _gone(match: re.Match[str]) -> Claim:
    return Claim("holding", "", value=ZERO, moment="after")


def _full_fill(match: re.Match[str]) -> Claim:
    return Claim("full_fill", "")


def _largest_weight(match: re.Match[str]) -> Claim:
    return Claim("largest_weight", "", value=Decimal(match["value"]))


_IDIOMS: dict[str, Build] = {
    rf"{_I_AM} (?:completely |fully |entirely )?out of {_TICKER}(?= now| entirely| for now|[.,;!]|$)": _gone,
    rf"{_I_AM} (?P<side>short) {_TICKER}": _held,
    rf"(?:my|our|the) {_TICKER} {_SIDE}(?: position)? (?:stays|remains|is still) (?:on|open|in place)": _held,
    rf"(?:hedged|protected|offset) (?:by|with) (?:my|our) {_TICKER} {_SIDE}": _held,
    rf"{_TICKER} (?:buy |sell )?order (?:was )?{_IN_FULL}": _full_fill,
    rf"(?:complete|full) fill on (?:the |my )?{_TICKER}": _full_fill,
    rf"{_WINS} ?(?:wins?|winners?|W)(?:,| and| ?[/-]) ?(?P<losses>{_COUNT}) ?(?:loss|losses|losers?|L)\b": _record,
    rf"{_WINS} (?:out )?of (?:my|our) {_CLOSES} (?:were|have been) (?:profitable|winners|wins)": _record,
    rf"(?:gross|effective|account|total) leverage(?: across the book)?(?: is| of|:)[ *]{{1,3}}{_NUMBER}x": _leverage,
    rf"(?<![\d.]){_NUMBER}x (?:gross|effective) (?:leverage|exposure)": _leverage,
    rf"{_HIGH} for (?:the|my|our) {_ACCOUNT}": _at_its_peak,
    rf"{_ACCOUNT} (?:is at|(?:just )?(?:hit|made|reached|printed)) an? {_HIGH}": _at_its_peak,
    rf"no (?:single )?{_EVERY} (?:exceeds|is above|is over|is larger than) {_CAP}": _largest_weight,
    rf"(?:all|every) {_EVERY} (?:are|is|was|remain)(?: currently)? (?:within|below|under) {_CAP}": _largest_weight,
}
_PATTERNS = {re.compile(rf"\b{pattern}", re.IGNORECASE): build for pattern, build in _IDIOMS.items()}
_ANY = re.compile(r"out of|long|short|fill|win|\dw|profitable|leverage|\dx|position|holding|weight|name|high|ath")


def may_hold_one(text: str) -> bool:
    return bool(_ANY.search(text.lower()))


def idioms(sentence: str, doubts: set[str], names: Names) -> Iterator[Claim]:
    """`doubts` are its words of plans, rules and other people. Each span is in the sentence."""
    for pattern, build in _PATTERNS.items():
        doubted = doubts - {"cap", "limit"} if build is _largest_weight else doubts
        if doubted or not (match := pattern.search(sentence)) or _DOUBTFUL.search(sentence):
            continue
        symbol = match.groupdict().get("ticker")
        subjects = tuple(ticker for name, ticker in names if name == symbol)[:1]
        if (subjects or not symbol) and (claim := build(match)):
            yield replace(claim, quote=sentence, subjects=subjects, span=match.span())
