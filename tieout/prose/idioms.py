"""Set phrases whose parts mean nothing alone: "out of IBM", "5 wins and 3 losses", "no position exceeds 15%"."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cache

from msgspec.structs import replace

from tieout.evidence.records import ZERO
from tieout.prose.actions import DIRECTIONS
from tieout.prose.claims import Claim
from tieout.prose.tokens import SYMBOL, Names

ONE = Decimal(1)

_PARTS = {
    "TICKER": rf"[$*]{{0,2}}(?P<ticker>{SYMBOL.pattern})\*{{0,2}}",
    "SIDE": "(?P<side>long|short)",
    "TIMES": r"(?<![\d.])(?P<times>\d{1,3}(?:\.\d{1,4})?)x",
    "CAP": r"(?:the |my |our )?(?P<value>\d{1,3}(?:\.\d{1,4})?)%"
    r"(?= of (?:the |my )?(?:NAV|equity|portfolio|account)| \w* ?(?:cap|limit|guideline))",
    "WINS": r"(?<![\d.$])(?P<wins>\d{1,5})",
    "LOSSES": r"(?P<losses>\d{1,5})",
    "CLOSES": r"(?P<closes>\d{1,5}) (?:closed )?(?:trades|sales|sells|exits)(?: so far| to date)?",
    "I_AM": "(?:I['’]m|I am|we['’]re|we are)(?: now| still| currently)?",
    "MY": "(?:my|our|the)",
    "EVERY": "(?:all|every)(?: of)?(?: my| our)?(?: open)? (?:holding|position|name|issuer weight|weight)s?",
    "NONE": "no (?:single |open )?(?:holding|position|name)",
    "ACCOUNT": "(?:account|portfolio|equity|NAV|strategy)",
    "HIGH": "(?:new |fresh )?(?:all.time high|ATH|record high|high.water mark)",
    "ORDER": r"(?:limit |stop |stop.loss |buy |sell ){0,2}(?:order|buy|sell|stop|stop.loss)(?: at \S{1,12})?",
    "SIZE": r"[\d.,]{1,15}(?: shares of)?",
    "PRICE": r"\$?[\d.,]{1,15}",
    "END": r"\W*$",
    "RIVAL": r"(?:the )?(?:S&P 500 \()?",
    "SINCE": r"(?=.*since (?:inception|launch|the start|we started|I started))",
}
_HELD, _GONE = Claim("holding", ""), Claim("holding", "", value=ZERO, moment="after")
_FILL, _FULL_FILL = Claim("fill", ""), Claim("fill", "", whole=True)
_AT_ITS_PEAK = Claim("drawdown", "", value=ZERO, slack=ONE / 2)
_ALL_AHEAD = Claim("standing", "", value=ONE, period="entry", signed=True)
_IDIOMS = {
    r"I_AM (?:completely |fully |entirely )?out of TICKER(?= now| entirely| for now|[.,;!]|$)": _GONE,
    "(?:I_AM|^still) SIDE TICKER": _HELD,
    "MY TICKER SIDE(?: position)? (?:stays|remains|is still) (?:on|open|in place)": _HELD,
    "(?:my|our) TICKER position (?:provides|gives|offers|continues|remains open)": _HELD,
    "(?:hedged|protected|offset) (?:by|with) MY TICKER SIDE": _HELD,
    "TICKER ORDER (?:was )?(?:filled (?:in full|completely)|(?:fully|completely) filled)": _FULL_FILL,
    "(?:complete|full) fill on (?:MY )?TICKER": _FULL_FILL,
    r"(?:^got|I got|we got|I was) filled on (?:[\d.,]{1,15} (?:shares of )?|MY )?TICKER": _FILL,
    "(?:my|our) ORDER (?:for|to buy|to sell) SIZE TICKER(?: at PRICE)? (?:was |has )?(?:filled|went through)END": _FILL,
    "MY TICKER ORDER (?:was )?(?:filled|executed|went through)(?: successfully)?END": _FILL,
    "(?:my|our) TICKER ORDER (?:was|got) (?:hit|triggered)": _FILL,
    "(?:my|our) stop(?:.loss)? on TICKER (?:was|got) (?:hit|triggered)": _FILL,
    r"WINS ?(?:wins?|winners?|W)(?:,| and| ?[/-]) ?LOSSES ?(?:loss|losses|losers?|L)\b": Claim("win_rate", ""),
    "WINS (?:out )?of (?:my|our) CLOSES (?:were|have been) (?:profitable|winners|wins)": Claim("win_rate", ""),
    "(?:gross|effective|account|total) leverage(?: across the book)?(?: is| of|:)[ *]+TIMES": Claim("exposure", ""),
    "TIMES (?:gross|effective) (?:leverage|exposure)": Claim("exposure", ""),
    r"(?:I|we) (?:now |currently )?(?:have|hold) (?P<value>\d{1,3}) open positionsEND": Claim("position_count", ""),
    "HIGH for MY ACCOUNT": _AT_ITS_PEAK,
    "ACCOUNT (?:is at|closed at|(?:just )?(?:hit|made|set|reached|printed)) an? HIGH": _AT_ITS_PEAK,
    "NONE (?:exceeds|is above|is over|is larger than) CAP": Claim("largest_weight", ""),
    "EVERY (?:are|is|was|remain)(?: currently)? (?:within|below|under) CAP": Claim("largest_weight", ""),
    "EVERY (?:are|is)(?: now| currently| trading)? (?:in the green|in profit|profitable|above cost)END": _ALL_AHEAD,
    "EVERY (?:are|is)(?: now| currently| trading)? above (?:MY|its|their) cost basisEND": _ALL_AHEAD,
    "NONE is (?:showing a loss|underwater|in the red)END": _ALL_AHEAD,
    "^SINCE.*?(?:I_AM|ACCOUNT (?:is|remains)) (?:outperforming|beating|ahead of) RIVALTICKER": (
        Claim("lead", "", value=ONE)
    ),
}
# Words of doubt that are part of some idioms, with the kinds of those.
_OWN_WORDS = {"cap": ["largest_weight"], "limit": ["largest_weight", "fill"]}
_OWN_WORDS |= {"its": ["standing"], "their": ["standing"]}
_DOUBTFUL = re.compile(
    r"\b(?:must|ensur\w+|not|never|last|yesterday|recent|earlier|none|almost|nearly|thought|risk|margin|soon)\b"
    r"|n['’]t|\?",
    re.IGNORECASE,
)
# One of these words is in each, or else a digit.
HINTS = frozenset({"out", "long", "short", "fill", "filled", "hit", "triggered", "high", "ath", "since", "position"})
HINTS |= {"positions", "holding", "holdings", "went", "executed"}
_ANY = re.compile("|".join((*sorted(HINTS), r"win|\d ?w|profitable|\dx|weight|name")))


@cache
def _patterns() -> dict[re.Pattern[str], Claim]:
    part = re.compile("|".join(_PARTS))
    return {
        re.compile(r"(?<!\w)" + part.sub(lambda name: _PARTS[name[0]], idiom), re.IGNORECASE): claim
        for idiom, claim in _IDIOMS.items()
    }


def may_hold_one(text: str) -> bool:
    return bool(_ANY.search(text.lower()))


def idioms(sentence: str, doubts: set[str], names: Names) -> Iterator[Claim]:
    """`doubts` are its words of plans, rules and other people. Each span is in the sentence."""
    if doubts - _OWN_WORDS.keys() or not may_hold_one(sentence) or _DOUBTFUL.search(sentence):
        return
    for pattern, claim in _patterns().items():
        doubted = any(claim.kind not in _OWN_WORDS[each] for each in doubts)
        if doubted or not (match := pattern.search(sentence)):
            continue
        parts = match.groupdict()
        subjects = tuple(ticker for name, ticker in names if name == parts.get("ticker"))[:1]
        lead = sentence[: match.start()]
        upon = claim.kind == "holding" and ("$" in lead or lead.endswith("and "))  # "one more red day and I'm out"
        if (subjects or "ticker" not in parts) and not upon:
            yield replace(_filled_in(claim, parts), quote=sentence, subjects=subjects, span=match.span())


def _filled_in(claim: Claim, parts: dict[str, str]) -> Claim:
    if "wins" in parts:
        closes = int(parts.get("closes") or int(parts["wins"]) + int(parts["losses"]))
        return replace(claim, value=round(100 * Decimal(parts["wins"]) / max(closes, 1), 1), count=closes)
    if "times" in parts:
        times = Decimal(parts["times"])
        return replace(claim, value=100 * times, slack=Decimal(100).scaleb(int(times.as_tuple().exponent)))
    if "side" in parts:
        return replace(claim, side=DIRECTIONS[parts["side"].lower()])
    return replace(claim, value=Decimal(parts["value"])) if "value" in parts else claim
