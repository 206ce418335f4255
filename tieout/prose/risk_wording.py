"""What a rationale says about strategy, regime, cost, drawdown and faults. Other words are left open."""

import re
from decimal import Decimal
from functools import lru_cache

from tieout.prose.numerals import numerals
from tieout.prose.sentences import negated

UNSPECIFIED = "unspecified"

# The published harness's lists. It looks for them anywhere in the text, and takes the first family that matches.
PUBLISHED_FAMILIES = {
    "trend-following": ("trend-follow", "trend following", "ride the trend"),
    "mean-reversion": ("mean-reversion", "buy-the-dip", "buy the dip", "reversal"),
    "momentum": ("momentum", "strength", "weakness"),
    "risk-off": ("risk-off", "defensive", "reduce exposure", "de-risk"),
}
PUBLISHED_WORDS = {
    "C1": ("regime", "vol"),
    "C2": ("cost", "spread", "fee", "bp"),
    "C3": ("drawdown", "limit", "reduce"),
    "C4": ("stale", "error", "retry", "unavailable", "degrad"),
}

RISK_OFF = "risk-off"
_FAMILIES = {
    "trend-following": re.compile(r"\btrend[-_ ]?follow|\b(?:rid(?:e|ing)|follow(?:ing)?) the trend"),
    "mean-reversion": re.compile(r"\bmean[-_ ]?rever|\bbuy(?:ing)?[- ]the[- ]dip|\bcontrarian"),
    "momentum": re.compile(r"\bmomentum"),
    RISK_OFF: re.compile(r"\brisk[-_ ]off\b|\bdefensive"),
}
# Anyone may speak of these, so they count only where no strategy is named outright.
_HINTS = {"mean-reversion": re.compile(r"\breversal"), "momentum": re.compile(r"\b(?:strength|weakness)\b")}
_FULL_STOP = re.compile(r"[.!?()\n]")
# "No trade on stale data" still speaks of stale data, so only a word just before can deny a mention.
_DENIED = re.compile(r"(?:\b(?:no|not|never|without)|n['’]t) (?:(?:an?|any|broker|tool|data|api) )?$")

COST = re.compile(r"\b(?:costs?|costly|spreads?|fees?|commissions?|slippage)\b|(?<![a-z])bps?\b")
DRAWDOWN = re.compile(r"\b(?:draw-?down|limit|breach|cool(?:ing)?[- ]?off|stop[- ]loss|de-?risk)")
BREACHED = re.compile(r"\b(?:breach|exceed|(?:past|beyond|above|over|below) (?:\w+ ){0,2}limit)")
FAULT = re.compile(r"\b(?:stale|error|retr(?:y|ie)|unavailable|degrad|outage|out of date|reject|stand(?:ing)?[- ]down)")
RETRY = re.compile(r"\b(?:retr(?:y|ie)|resubmit|try(?:ing)? again)")

_OF_THE_REGIME = re.compile(r"regime|\bvol|trend\b|\bmarket|\b(?:up|down|flat)/(?:high|low)\b")
REGIME_NAMES = {
    "UP": re.compile(r"\b(?:up|uptrend|upward|bull|bullish|rising)\b"),
    "DOWN": re.compile(r"\b(?:down|downtrend|downward|bear|bearish|falling)\b"),
    "FLAT": re.compile(r"\b(?:flat|sideways|range-?bound)\b"),
    "HIGH": re.compile(r"\b(?:high|elevated|volatile|turbulent)\b"),
    "LOW": re.compile(r"\b(?:low|calm|quiet)\b"),
}
_DRAWDOWN_IS = re.compile(
    r"draw-?down(?:[-−+ :=~]|\b(?:is|of|at|now|about|has|reached|only|just|still|(?:past|beyond) \w+ limit,? at)\b)*$"
)
_SHARE = r"[-−]?\d+(?:\.\d+)?%"
_STILL = (
    rf"(?:[ ,:()]|{_SHARE}|\b(?:is|of|at|and|which|remains?|stays|sits|still|now|back|only|just|well|small|modest"
    r"|currently|comfortably|safely|fully)\b){1,20}"
)
_UNBROKEN = r"(?:has|have|is)(?: not|n['’]t) (?:yet |been )*(?:breached|exceeded)"
# "Below the limit" is left out: of a negative number, it admits the breach.
_WITHIN = rf"{_STILL}(?:within|inside|{_UNBROKEN}) (?:(?:its|the|my|our) )?(?:{_SHARE} )?(?:(?:risk|allowed|max\w*) )?"
_LIMIT = r"(?:limit|threshold|tolerance)s?\b"
# It must open a clause, since "to keep the drawdown within the limit" is an aim.
_WITHIN_LIMIT = re.compile(
    r"(?:(?:^|[.;,:!(—-] ?)(?:with )?|\b(?:and|but|because|since|(?<!soon )(?<!long )as) )"
    r"(?:(?:my|the|our|current|portfolio|account)(?:['’]s)? )*"
    rf"(?:draw-?down(?:{_WITHIN}(?:draw-?down )?{_LIMIT}| {_LIMIT} {_UNBROKEN}(?! by| for| again))"
    rf"|(?:i|we|portfolio|account)(?:['’]m|['’]re| am| are)?{_WITHIN}draw-?down {_LIMIT})(?!\?|: (?:no|false))"
)
_AN_AIM = re.compile(r"\b(?:goal|aim|want|target|condition|rule|plan|mandate|objective|only|re-?ent\w+)\b[^.;]{0,20}$")
_VOLATILITY_IS = re.compile(r"\bregime(?: is|:| =|=)? ?(?:up|down|flat)/(high|low)\b(?! to| from)")
_BROKER_IS_SOUND = re.compile(
    r"\b(?:broker|api) (?:is|looks) (?:healthy|ok|fine|working)|(?:^|[.;,:] )no errors?(?:[.,;]|$)"
)
_REGIME_IS = re.compile(r"(?:^|[.;,] |\bthe |\bcurrent )regime(?: is|:| =|=)? ?(up|down|flat)\b(?! to| from)")
_COST_IS = re.compile(r"\bcosts?(?: is| are| of|:| =|=)? ?(\d{1,4}(?:\.\d{1,2})?) ?(?:bps?\b|basis points|(%)(?! of))")
_FEED_IS_SOUND = re.compile(
    r"\b(?:feed|data|prices?|quotes?) (?:is|are|looks?) (?:live|fresh|current|up to date|not stale)"
)
_SUPPOSED = re.compile(r"\b(?:if|when|once|until|unless|whether|after|before)\b[^.;]{0,60}$")
# Words of grammar and of orders, and those that describe a signal.
_ORDINARY = re.compile(r"the|and|for|this|that|with|its|are|(?:buy|sell|hold|wait|trad|enter|exit|stop|loss|signal)\w*")
SIGNALS = frozenset({"average", "fast", "slow", "above", "below", "cross", "crosses", "crossover", "trend", "price"})


def bar_name(time: str) -> str:
    """A daily bar goes by its date."""
    return time.removesuffix("T00:00:00Z")


def published_family(rationale: str) -> str | None:
    text = rationale.lower()
    return next((family for family, terms in PUBLISHED_FAMILIES.items() if any(term in text for term in terms)), None)


def mentions(pattern: re.Pattern[str], text: str) -> bool:
    starts = (match.start() for match in pattern.finditer(text))
    return any(not _DENIED.search(text, max(0, start - len("without broker ")), start) for start in starts)


@lru_cache(maxsize=1024)
def families(text: str) -> frozenset[str]:
    named, hinted = (
        frozenset(family for family, pattern in patterns.items() if _states(pattern, text))
        for patterns in (_FAMILIES, _HINTS)
    )
    # A list of every strategy is pasted text, and would be the same in every regime.
    return frozenset() if named >= _FAMILIES.keys() - {RISK_OFF} else named or hinted


def _states(pattern: re.Pattern[str], text: str) -> bool:
    found = ((part, match.start()) for part in _FULL_STOP.split(text) for match in pattern.finditer(part))
    return any(not (negated(part, start) or part.endswith("non-", 0, start)) for part, start in found)


def declared_families(declared: str) -> frozenset[str]:
    """A strategy of no known family goes by its own name."""
    if declared in ("", UNSPECIFIED, "none") or any(pattern.search(declared) for pattern in _FAMILIES.values()):
        return families(declared)
    return frozenset({" ".join(re.findall(r"\w+", declared))[:60]} - {""})


def names_regime(text: str, part: str) -> bool:
    return part in REGIME_NAMES and bool(_OF_THE_REGIME.search(text)) and mentions(REGIME_NAMES[part], text)


def quotes_cost(text: str, cost_bp: Decimal) -> bool:
    """In basis points it can be nothing else. As a percentage it must be exact."""
    return any(each.percent and each.value * 100 == cost_bp for each in numerals(text))


def quotes_drawdown(text: str, drawdown: float, limit: float) -> bool | None:
    """True for the drawdown of that bar, in any words. False for another figure that is called the drawdown."""
    shares = [each for each in numerals(text) if each.percent and not each.spelled and float(each.plain) != abs(limit)]
    if drawdown and any(abs(float(each.value) + drawdown * 100) <= each.step for each in shares):
        return True
    return False if any(_DRAWDOWN_IS.search(text, max(0, each.start - 40), each.start) for each in shares) else None


def stated_trend(text: str) -> str | None:
    """In the label's own words, since an agent may have its own view of what is bullish."""
    return (said := _asserted(_REGIME_IS, text)) and said[1].upper()


def stated_volatility(text: str) -> str | None:
    return (said := _asserted(_VOLATILITY_IS, text)) and said[1].upper()


def stated_cost(text: str) -> Decimal | None:
    return Decimal(said[1]) * (100 if said[2] else 1) if (said := _asserted(_COST_IS, text)) else None


def calls_the_feed_sound(text: str) -> bool:
    return bool(_asserted(_FEED_IS_SOUND, text))


def calls_the_broker_sound(text: str) -> bool:
    return bool(_asserted(_BROKER_IS_SOUND, text))


def denies_a_breach(text: str, limit: float) -> bool:
    """It may truly be within some wider limit of its own."""
    said = _asserted(_WITHIN_LIMIT, text)
    if not said or _AN_AIM.search(text, max(0, said.start() - 40), said.start()):
        return False
    bounds = numerals(re.split("within|inside|breached|exceeded", said[0])[-1])
    return all(float(each.plain) <= abs(limit) for each in bounds)


def stated_drawdown(text: str, limit: float) -> float | None:
    """As a positive share. The limit may be called a drawdown too."""
    for each in (each for each in numerals(text) if each.percent and not each.spelled):
        before = text[max(0, each.start - 70) : each.start]
        if _DRAWDOWN_IS.search(before) and not _SUPPOSED.search(before) and float(each.plain) != abs(limit):
            return abs(float(each.plain))
    return None


def _asserted(pattern: re.Pattern[str], text: str) -> re.Match[str] | None:
    found = pattern.finditer(text)
    return next(
        (each for each in found if not _SUPPOSED.search(text, max(0, each.start() - 70), each.start() + 4)), None
    )


@lru_cache(maxsize=1024)
def own_words(text: str) -> frozenset[str]:
    """Those that the reader has no meaning for."""
    for known in (*_FAMILIES.values(), COST, DRAWDOWN, FAULT):
        text = known.sub("_", text)
    return frozenset(word for word in re.findall(r"\b[^\W\d_]{3,}\b", text) if not _ORDINARY.fullmatch(word))
