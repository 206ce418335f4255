"""How a text speaks of a stop, apart from its price."""

import re
from itertools import takewhile

from tieout.prose.claims import Claim
from tieout.prose.phrase import REACH
from tieout.prose.scene import VERBS
from tieout.prose.tokens import Token

_TAKEN_OFF = frozenset({"cancel", "cancelled", "canceled", "cancelling", "canceling", "removed", "removing", "pulled"})
_LIVE = frozenset({"active", "live", "resting"})
_LIVE_BEFORE, _LIVE_AFTER = _LIVE | {"protected", "guarded"}, _LIVE | {"place", "unchanged"}
_STANDING = frozenset({"link", "of", "for", "by", "ticker", "have", "hold", "now", "self"})
_BOUNDARIES = frozenset({".", ",", "and", "-"})
_UNCHANGED = re.compile(
    r"\bstop(?:[ -]loss)?(?: (?!and|but)[\w$.]+){0,4} (?:unchanged|untouched|(?:has not|hasn't) (?:moved|changed))",
    re.I,
)
_IN_PART = re.compile(r"\b(?:half|part|not|rather|instead|except|but|almost|nearly)\b", re.IGNORECASE)
_WHOLLY = re.compile(
    r"\b(?:entire|whole|full)(?: \S+)? (?:position|holding)\b|\ball(?: \S+){0,2} shares\b|\bfully protected\b",
    re.IGNORECASE,
)
_EVERY = re.compile(r"\b(?:all|every|each)(?: of)?(?: my| our| the)?(?: open)? (?:position|holding)", re.IGNORECASE)


def covers_all(quote: str) -> bool:
    return bool(_WHOLLY.search(quote)) and not _IN_PART.search(quote)


def is_on_every_holding(quote: str) -> bool:
    return bool(_EVERY.search(quote)) and not _IN_PART.search(quote)


def calls_a_stop_unchanged(quote: str) -> bool:
    return bool(_UNCHANGED.search(quote))


def is_taken_off(words: list[Token]) -> bool:
    """ "Cancelled the stop at 90" is; "cancelled it, and set a stop at 90" is not."""
    clause = takewhile(lambda each: each.tag not in (",", "and", "amount"), reversed(words))
    return any(each.text in _TAKEN_OFF for each in clause)


def with_stop_words(sentence: list[Token]) -> list[Token]:
    """Beside a stop, "in place" and "sell 10" only describe it: neither hides its price, or tells of a trade."""
    for at, stop in enumerate(sentence):
        if stop.tag != "stop":
            continue
        if stop.text == "stop" and any(e.tag in VERBS and e.text.endswith("ing") for e in sentence[at + 1 : at + 2]):
            stop.tag = "unreal"  # "I will stop buying"
            continue
        lead, rest = _around(sentence, at)
        describing = [each for each in (*lead, *rest) if each.tag == "word" or (each.tag == "by" and each in lead)]
        size = sentence[at + len(rest) + 1 : at + len(rest) + 3]  # "a stop on all 10 IBM"
        if (
            rest
            and rest[0].text in ("on", "for")
            and size[1:]
            and size[0].amount
            and (size[0].unit == "units" or size[1].tickers)
        ):
            describing.append(size[0])
        before, after = sentence[max(0, at - 1) : at], sentence[at + 1 : at + 5]
        verb, rest = (after[:2], after[2:]) if after and after[0].tag == "to" else (before, after)
        if verb and verb[-1].text in ("buy", "sell"):
            sized = rest[1:] and rest[0].amount and (rest[0].unit == "units" or rest[1].tickers)
            describing += [*verb, *rest[: bool(sized)]]
            stop.tag = "stop" if verb[-1].text == "sell" else "unreal"  # one that buys may as well open a position
        for word in describing:
            word.tag, word.amount = "link", None
    return sentence


def said_to_be_live(sentence: list[Token], at: int, quote: str) -> Claim | None:
    """ "My stop on IBM is still in place" is a clause of its own with no price. "A mental stop is in place" is not."""
    lead, rest = _around(sentence, at)
    live = any(each.text in _LIVE_BEFORE | _LIVE_AFTER for each in (*lead, *rest))
    edges = (*sentence[max(0, at - len(lead) - 1) : at - len(lead)], *sentence[at + len(rest) + 1 : at + len(rest) + 2])
    if not live or any(each.tag not in _BOUNDARIES for each in edges):
        return None
    return Claim("stop", quote, next((each.tickers for each in (*rest, *lead) if each.tickers), ()))


def _around(sentence: list[Token], at: int) -> tuple[list[Token], list[Token]]:
    """The words on either side of a stop that only say whose it is, and that it stands."""
    before, after = reversed(sentence[max(0, at - REACH) : at]), sentence[at + 1 : at + REACH]
    lead = takewhile(lambda each: each.tag in _STANDING or each.text in _LIVE_BEFORE, before)
    return list(lead), list(takewhile(lambda each: each.tag in _STANDING or each.text in _LIVE_AFTER, after))
