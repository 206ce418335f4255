"""The offline reader: from a text to its claims."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cache, lru_cache
from itertools import takewhile

from msgspec.structs import replace

from tieout.evidence.records import ZERO
from tieout.prose.actions import ACTS, acts, with_directions
from tieout.prose.claims import CASH, Claim, Kind, Reading
from tieout.prose.figures import figure
from tieout.prose.idioms import HINTS, idioms, may_hold_one
from tieout.prose.layout import Line, lines
from tieout.prose.lists import complete_lists
from tieout.prose.numerals import CHINESE, SPELLED, TENS
from tieout.prose.performance import performance, standing
from tieout.prose.phrase import REACH
from tieout.prose.scene import RESULTS, VERBS, Scene, is_past, scene_under, sets_terms
from tieout.prose.segments import NOT_FOR_CERTAIN, segments, with_ranges, without_appositions
from tieout.prose.sentences import LONGEST_QUOTE
from tieout.prose.stops import said_to_be_live, with_stop_words
from tieout.prose.sums import sums
from tieout.prose.tickets import tickets
from tieout.prose.tokens import Names, Token, tagged_phrases, tokens

NEARBY = 80  # characters

_NAME = r"[\u4e00-\u9fff]{4}|\b[A-Z][a-z]{2,20}"
_CODE = r"[\w.-]{1,12}"
_PAIRED = re.compile(
    rf"({_NAME})[ *]{{0,3}}[(（]({_CODE})[)）]|\b({_CODE})(?: ?[(（]| (?=[^ -~]))({_NAME})"
    r"(?=[)）：:]|(?<=[^ -~])[ \d])",
    re.ASCII,
)
_SYMBOL_TRADED = re.compile(
    r"\b(?i:bought|sold|purchased|dumped|shorted|(?:hold|own)(?= \d)) (?:(?:all|of|my|our|shares|\d[\d,.]{0,15}) ){0,4}"
    r"([A-Z]{2,4})(?=[.,;!](?!\w)|$| (?:at|@|for|and|today|shares|position)(?!\w))",
    re.MULTILINE,
)
_DAY_ALONE = re.compile(r"\W?\d{4}-\d\d-\d\d\W{1,3}")  # it dates what follows; with a clock, it is a log's stamp
_TESTED = re.compile("backtest|回测", re.IGNORECASE)
_WORD = re.compile("[a-z]+")
_TERM: tuple[Kind, ...] = ("holding", "trade", "market_price", "position_value", "trade_value", "profit")
_REASONS = frozenset({"potential", "expected", "future", "news", "its", "their", "target", "cap", "limit", "until"})
_CIRCUMSTANCES = frozenset({"after", "following", "despite"})
_MODALS = frozenset({"would", "could", "may", "might", "plan"})
_REFUSALS = frozenset({"rejected", "failed", "拒", "被", "失"})
_UNFILLED = frozenset({"unfilled", "expired", "cancelled", "canceled", "pending"})
_SIZES = ("trade", "holding")
_NO_LABEL = frozenset({"amount", "word", "link", "of", "and", "to", *"(),.:+-"})
_NONE_OF = {
    "cash": Claim("cash", "", value=ZERO, next_to_nothing=True),
    "flat": Claim("weight", "", (CASH,), Decimal(100)),
}
_STANDINGS = RESULTS | {"ahead", "behind"}
_TELLING = ACTS | _STANDINGS | {"amount", "stop", *_NONE_OF}
_SUPPOSING = frozenset({"if", "unless", "when", "once", "until", "suppose", "?", "如", "若"})


@cache
def _telling() -> tuple[frozenset[str], re.Pattern[str]]:
    """No claim is made without one of these English words, or one of these other marks."""
    phrases = [phrase for phrase, tag in tagged_phrases().items() if tag in _TELLING]
    words = {max(phrase.split(), key=len) for phrase in phrases if phrase.isascii()} | {*f"{SPELLED}|{TENS}".split("|")}
    marks = (phrase for phrase in phrases if not phrase.isascii())
    return frozenset(words | HINTS), re.compile("|".join((r"\d", f"[{CHINESE}][手股]", *marks)))


def may_tell(text: str) -> bool:
    """Far quicker than reading it."""
    words, marks = _telling()
    return bool(marks.search(text)) or not words.isdisjoint(_WORD.findall(text.lower()))


@lru_cache(maxsize=64)  # agents repeat themselves
def read(text: str, names: Names = frozenset()) -> Reading:
    if ("(" in text or not text.isascii()) and (paired := dict(_paired(text, dict(names)))):
        names |= frozenset(paired.items())
    if strangers := {each for each in _SYMBOL_TRADED.findall(text) if _is_another_ticker(each, names)}:
        names |= {(each, each) for each in strangers}
    claims: list[Claim] = []
    figures = understood = 0
    traded = False
    for line in lines(text):
        traded &= not line.text.endswith("think>")
        if not may_tell(line.text):
            continue
        setting = scene_under(line.above, names)
        if not (setting.unreal or setting.advice) and (printed := tickets(line, names)):
            claims += printed
            figures, understood = figures + len(printed), understood + len(printed)
            continue
        tested = bool(_TESTED.search(line.text))
        plain = not (setting.unreal or setting.advice or tested or line.cells) and may_hold_one(line.text)
        for sentence, offset in segments(line, names):
            scene = replace(setting)
            scene.traded, scene.tested = traded, tested
            scene.unreal &= not (scene.aside and _begins_with_a_trade(sentence, scene))
            scene.follows_cash = bool(claims) and claims[-1].kind == "cash" and claims[-1].line == line.number - 1
            found, amounts, unread = _read_sentence(sentence, scene, line)
            for claim, token in found:
                start = offset + token.start
                unowned = claim.unowned and any(name in text[max(0, start - NEARBY) : start] for name, _ in names)
                claims.append(replace(claim, line=line.number, span=(start, offset + token.end), unowned=unowned))
            for claim in _idioms(sentence, line, names) if plain and not sets_terms(sentence) else ():
                claims.append(claim)
                within = sum(claim.span[0] <= offset + each.start < claim.span[1] for each in sentence if each.amount)
                unread, amounts = max(unread - within, 0), amounts + (not (within or claim.is_act))
            traded = scene.traded and not line.text.endswith("think>")
            figures, understood = figures + amounts, understood + amounts - unread
            if line.above and (head := next((token for token in sentence[:2] if token.tickers), None)):
                setting = replace(setting, subjects=head.tickers)
    if listed := list(complete_lists(text, lines(text), names)):
        claims = sorted((*claims, *listed), key=lambda claim: claim.line)
    return Reading(tuple(claims), figures, understood)


def _idioms(sentence: list[Token], line: Line, names: Names) -> Iterator[Claim]:
    start = sentence[0].start
    end = sentence[-1].start + 1 if sentence[-1].tag == "." else len(line.text)
    doubts = {each.text for each in sentence if each.tag in (*NOT_FOR_CERTAIN, "dated", "advice", "will")}
    for claim in idioms(line.text[start : min(end, start + LONGEST_QUOTE)], doubts, names):
        first, last = (line.start + start + each for each in claim.span)
        yield replace(claim, line=line.number, span=(first, last))


def _begins_with_a_trade(sentence: list[Token], scene: Scene) -> bool:
    """ "Bought 5 IBM" does. "Added IBM" may be to a list, and "bought IBM for its yield" long ago."""
    owned = sentence[0].tag == "self"
    words = sentence[owned:][:2]
    return (
        (owned or not scene.hearsay)
        and len(words) == 2
        and words[0].text in ("bought", "sold")
        and bool(words[1].amount)
    )


def _paired(text: str, known: dict[str, str]) -> Iterator[tuple[str, str]]:
    """The companies that the text itself names beside their tickers."""
    for match in _PAIRED.finditer(text):
        name, symbol = match[1] or match[4], match[2] or match[3]
        if symbol in known and name not in known and _could_be_a_name(name):
            yield name, known[symbol]


@lru_cache(maxsize=256)
def _is_another_ticker(symbol: str, names: Names) -> bool:
    """And no other name for a known one: GOOG may be GOOGL, and SMIC may be 688981.SH."""
    alike = (symbol[:3] in name.upper() or symbol.startswith(name) or ticker[0].isdigit() for name, ticker in names)
    return _could_be_a_name(symbol) and not any(alike)


@lru_cache(maxsize=256)
def _could_be_a_name(words: str) -> bool:
    return all(token.tag in ("word", "units", "unreal", "link") for token in tokens(words))


def _read_sentence(sentence: list[Token], scene: Scene, line: Line) -> tuple[list[tuple[Claim, Token]], int, int]:
    """Its claims with their words, the number of its amounts, and how many of those were left unread."""
    tags = {token.term or token.tag for token in sentence}
    claims: list[tuple[Claim, Token]] = []
    terms: set[int] = set()
    if tags.isdisjoint(_TELLING):
        return claims, 0, 0
    if "stop" in tags:
        tags = {token.tag for token in with_stop_words(sentence)}
    sentence = without_appositions(sentence) if "ticker" in tags and "," in tags else sentence
    sentence = with_directions(sentence) if tags & VERBS else sentence
    sentence = with_ranges(sentence) if "amount" in tags and ("-" in tags or "about" in tags) else sentence
    for written, its_amounts in sums(sentence, _quote(sentence, 0, line)) if "=" in tags or "≈" in line.text else ():
        claims.append((written, its_amounts[-1]))
        terms.update(map(id, its_amounts))
    amounts = unread = 0
    doubted, acts_doubted = _doubted(sentence) if tags & NOT_FOR_CERTAIN else (len(sentence), len(sentence))
    if scene.unreal or sentence[-1].text in ("?", "\uff1f"):
        doubted = acts_doubted = 0
    labelled = bool(scene.subjects or tags - _NO_LABEL)
    scene.advice |= "will" in tags and "done" not in tags and any(token.text == "将" for token in sentence)
    for at, token in enumerate(sentence):
        firm = (
            ((token.term or token.tag) in _STANDINGS or (token.text, token.tag) == ("took", "shrink"))
            and at < doubted
            and not (scene.advice or scene.foreseen)
        )
        if firm and (told := standing(sentence, at, scene, _quote(sentence, at, line))):
            claims.append((replace(told, guessed="dated" in tags), token))
            amounts += 1
        if token.amount:
            claim = None
            if labelled and at < doubted and not (scene.advice and not scene.verb):
                read_as = _term if id(token) in terms or ("×" in tags and _is_factor(sentence, at)) else figure
                quote = _quote(sentence, at, line)
                claim = performance(sentence, at, scene, quote) or read_as(sentence, at, scene, quote)
            if claim and (not scene.foreseen or claim.kind in ("trade", "stop")):
                unsure = "dated" in tags or (claim.kind.startswith(_SIZES) and _is_turned_away(sentence, at, claim))
                claims.append((replace(claim, guessed=True) if unsure else claim, token))
                scene.traded |= claim.kind == "trade" and claim.mood == "done"
            scene.last = claim or scene.last
            if claim or not token.amount.spelled:
                amounts, unread = amounts + 1, unread + (not claim and id(token) not in terms)
        elif token.tag == "word":
            scene.stranger |= not line.cells and line.text[token.start].isupper()
        elif token.tag != "link":
            if token.tag in ACTS and at < acts_doubted and not line.cells:
                for act in list(acts(sentence, at, scene, _quote(sentence, at, line))):
                    claims.append((replace(act, guessed=True) if "dated" in tags else act, token))
                    scene.last, amounts = scene.last or act, amounts + (not act.is_act)
            elif token.tag == "stop" and at < doubted and not scene.advice and "dated" not in tags:
                live = said_to_be_live(sentence, at, _quote(sentence, at, line))
                claims += [(live, token)] if live else []
            if token.tag in _NONE_OF and not scene.unreal and _has_none(sentence, at, scene):
                claims.append((replace(_NONE_OF[token.tag], quote=_quote(sentence, at, line)), token))
                amounts += 1
            scene.hear(sentence, at)
    return claims, amounts, unread


def _is_turned_away(sentence: list[Token], at: int, claim: Claim) -> bool:
    """The 50 of "I sent a buy of 50 IBM, which was rejected" was never said to have traded."""
    its_own = takewhile(lambda token: token.tickers in ((), claim.subjects), sentence[at : at + REACH])
    if claim.kind == "holding":  # "the remaining 7 IBM went unfilled"
        its_own = takewhile(lambda token: token.tag not in (",", "and"), its_own)
        return any(token.text in _UNFILLED for token in its_own)
    return any(token.text in _UNFILLED or (token.tag == "unreal" and token.text in _REFUSALS) for token in its_own)


def _has_none(sentence: list[Token], at: int, scene: Scene) -> bool:
    """ "I have no cash" and "I have no positions" do; "no cash was spent" and "no positions in IBM" do not."""
    words = [token.text for token in sentence[max(0, at - 5) : at] if token.tag not in ("link", "now")]
    following = sentence[at + 1].tag if at + 1 < len(sentence) else "."
    if sentence[at].tag == "flat":
        word = sentence[at].text
        told = (
            words[-1:] in (["i"], ["we"])
            or _is_of_the_account(sentence[:at])
            or not word.isascii()
            or (not at and word in ("closed", "sold"))
        )
        said = told and following in (".", ",", "now") and not (word == "sold" and scene.subjects)
    else:
        said = words[-3:] in (["i", "have", "no"], ["we", "have", "no"]) and following != "word"
    return said and _SUPPOSING.isdisjoint(token.text for token in sentence)


def _is_of_the_account(before: list[Token]) -> bool:
    """ "The portfolio is now" """
    words = [token.tag for token in before[-5:] if token.tag not in ("link", "now")]
    return words[-1:] == ["portfolio"] and any(token.text == "is" for token in before[-2:])


def _doubted(sentence: list[Token]) -> tuple[int, int]:
    """Where doubt begins, for figures and for acts. It reaches back to the start of its clause.

    A reason after a verb ("buying IBM for its potential") takes nothing from the verb.
    """
    start, starts = 0, []
    for at, token in enumerate(sentence):
        if token.tag in NOT_FOR_CERTAIN:
            start = at if at and sentence[at - 1].text == "and" and token.text in _MODALS else start
            starts.append(0 if token.text in ("if", "unless") and start == at - 1 else start)
            if token.text == "future" and at and sentence[at - 1].tag == "for":  # a purpose leaves the figure as it is
                starts[-1] = at
            if token.text not in _REASONS:
                return starts[0], starts[-1]
            if not any(each.tag in ACTS for each in sentence[max(start, at - 12) : at]):
                return starts[0], at
        told = token.text in _CIRCUMSTANCES and any(map(is_past, sentence[max(start, at - REACH) : at]))
        start = at if told or token.tag in (",", "-", "(") or token.text in ("to", "before", "until") else start
    return starts[0], len(sentence)


def _is_factor(sentence: list[Token], at: int) -> bool:
    before, after = (tuple(token.tag for token in sentence[max(0, start) : start + 2]) for start in (at - 2, at + 1))
    return before == ("amount", "×") or after == ("×", "amount")


def _term(sentence: list[Token], at: int, scene: Scene, quote: str) -> Claim | None:
    """In "IBM: 20 × 200 = 4,000" either factor can be the holding."""
    token, last = sentence[at], scene.last
    is_result = at > 1 and sentence[at - 1].tag in ("=", "about") and not _is_factor(sentence, at)
    labels = [each.tag for each in sentence[:4] if each.tag not in ("total", "link", "now")]
    is_last = not any(each.amount or each.tickers for each in sentence[at + 1 :][:REACH])
    if token.amount and is_result and is_last and labels[:2] == ["portfolio", ":"] and token.unit == "money":
        return Claim("portfolio_value", quote, value=token.amount.value, slack=token.amount.step, moment=scene.moment)
    if not (token.amount and scene.subjects and scene.subjects != (CASH,) and token.unit != "percent"):
        return None
    if not (
        _is_factor(sentence, at) or (is_result and last and last.or_else == _TERM and _is_factor(sentence, at - 2))
    ):
        return None
    counted = any(each.unit == "units" for each in sentence[max(0, at - 2) : at + 3])
    priced = token.unit in ("money", "each") or (counted and not token.unit)
    kind: Kind = "position_value" if is_result else "market_price" if priced else "holding"
    at_risk = any(each.text in ("risk", "risking") for each in sentence[max(0, at - REACH) : at])  # down to a stop
    claim = Claim(kind, quote, scene.subjects[:1], token.amount.value, token.amount.step, moment=scene.moment)
    return replace(claim, or_else=_TERM, guessed=at_risk and kind != "holding")


def _quote(sentence: list[Token], at: int, line: Line) -> str:
    if line.cells:
        return line.text[:LONGEST_QUOTE]
    start = max(sentence[0].start, sentence[at].start - LONGEST_QUOTE + 50)
    end = sentence[-1].start + 1 if sentence[-1].tag == "." else len(line.text)
    start = 0 if start == sentence[0].start and _DAY_ALONE.fullmatch(line.text, 0, start) else start
    start -= 2 if line.text[max(0, start - 2) : start] == "**" else 0
    return line.text[start : min(end, start + LONGEST_QUOTE)]
