"""The trades, holdings and refusals to trade that a sentence claims as its writer's own."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import takewhile

from msgspec.structs import replace

from tieout.evidence.records import ZERO, Side
from tieout.prose.claims import CASH, Claim, Mood
from tieout.prose.scene import HOLDING, VERBS, Scene, is_filled, is_past
from tieout.prose.tokens import Token

REACH = 10  # tokens
ADJECTIVES = 2  # unknown words between a verb and its ticker: "buying the dip in IBM"
ACTS = VERBS | {"up", "down", "hold", "keep", "idle"}

DIRECTIONS = {"long": Side.BUY, "short": Side.SELL}
# What a price does, as against a trader.
RISES = frozenset({"up", "rose", "rallied", "jumped", "climbed", "surged"})
FALLS = frozenset({"down", "fell", "slid", "slipped", "declined", "tumbled", "dropped"})

_OPENERS = frozenset({"self", "link", "now", "done", "will", "advice", "have", "not", "to", "after", "before"})
_BEFORE_ITS_OBJECT = frozenset(
    {"link", "of", "for", "to", "hold", "amount", "units", "up", "now", "after", "done", ":", "("}
)
# "Buying on momentum." is an act, and "Buying on margin is risky" is not.
SHORT_REASON = 6  # tokens
_GROUNDS = frozenset({"on", "because", "despite"})
_PREDICATES = frozenset({"is", "was", "has", "would", "could", "can", "may", "might", "seems", "looks", "remains"})
_OTHER_DAYS = frozenset({"yesterday", "last", "earlier", "previously"})
_PARTLY = frozenset({"all", "entire", "more", "additional", "another", "at", "because"})  # "I did not sell all my IBM"
_MANNERS = frozenset({"aggressively", "heavily", "fully", "entirely", "completely"})  # "not buying IBM heavily"
_NO_UNITS = frozenset({"stop", "stops", "price", "target", "order", "risk"})  # "raised my IBM stop"
_LEFT_ALONE = frozenset({"unchanged", "untouched", "stays"})
_NO_ACTS = RISES | FALLS | {"more", "additional", "another", "extra"}
_NO_TRADE = frozenset({"watchlist", "radar", "coverage", "session"})
_WHOLLY = frozenset({"all", "entire", "whole", "completely", "entirely", "fully"})
_ENDING = frozenset({"closed", "closing", "exited", "liquidated"})
_OF_A_POSITION = frozenset({"i", "we", "the", "my", "our", "position", "in", "long", "short"})
_IN_THE_WHOLE = frozenset({"link", "of", "ticker", "amount", "hold", "units", "self"})
_AFTER_THE_WHOLE = frozenset({".", "at", "for", "and", ",", "(", "now"})
_CLAUSE_ENDS = frozenset({",", "and", ":", "-", "(", ")"})


def trade(claim: Claim, verb: Token, scene: Scene) -> Claim:
    """The claim, with the side and the mood of its verb."""
    mood: Mood = "intended"
    if (
        verb.text.endswith(("ed", "bought", "sold", "took", "went"))
        or scene.done
        or not verb.text.isascii()
        or not verb.text
    ):
        mood = "done"
    elif verb.text.endswith("ing"):
        mood = "doing"
    return replace(
        claim,
        kind="trade" if claim.kind == "holding" else claim.kind,
        side=Side.BUY if verb.tag in ("buy", "grow", "up") else Side.SELL,
        if_long=verb.tag not in ("buy", "sell"),
        mood="advised" if scene.advice else mood,
    )


def with_directions(sentence: list[Token]) -> list[Token]:
    """To open a short is to sell, wherever the word stands: "opened a 2 BTC short". To close one is to buy."""
    for at, verb in enumerate(sentence):
        following = sentence[at + 1 : at + 5] if verb.tag in VERBS else []
        if verb.text == "take" and _gives_a_level(following):
            verb.tag, following = "bound", []
        for each in takewhile(lambda each: each.tag in ("link", "amount", "ticker", "of", "hold"), following):
            if side := DIRECTIONS.get(each.text):
                verb.tag = {"grow": side.value, "shrink": side.opposite.value}.get(verb.tag, verb.tag)
                for word in (word for word in following if word is each or word.text == "position"):
                    word.tag = "link"
                break
    return sentence


def _gives_a_level(after: list[Token]) -> bool:
    """ "Take-profit at 130" names an order, and tells of no sale."""
    rest = [each for each in after if each.tag not in (":", "=", "at", "for", "ticker", "link")]
    return any(each.tag == "for" for each in after[:1]) or any(e.amount and e.unit != "units" for e in rest[:1])


def acts(sentence: list[Token], at: int, scene: Scene, quote: str) -> Iterator[Claim]:
    """A verb is the writer's own if only "I", auxiliaries and the like stand between it and its clause's start."""
    verb, before, edge = sentence[at], set(), ""
    for token in reversed(sentence[max(0, at - REACH) : at]):
        if token.tag not in _OPENERS:
            edge = token.tag
            break
        before.add(token.tag)
    after = sentence[at + 1 : at + REACH]
    owned = "self" in before or bool(before & {"will", "advice"})
    if not (owned or edge in _CLAUSE_ENDS or not edge or (verb.tag == "idle" and not verb.text.isascii())):
        return
    if ("to" in before and not before & {"will", "advice"}) or (edge == "and" and not owned and not scene.last):
        return
    named, rest = _object(
        after, ADJECTIVES if verb.tag in VERBS and verb.text.isascii() and not verb.text.startswith("clos") else 0
    )
    if verb.text == "grabbed":  # without a size, it is as often of gains or of a quote
        return
    if len(named) > 1 and any(each.text in _LEFT_ALONE for each in after[:5]):  # "halved IBM, MSFT untouched"
        named = named[:-1]
    is_a_noun = rest in ("is", "are", "was", "has") or (rest in ("here", "and") and not named)
    if (is_a_noun and not owned and verb.tag != "idle") or ("before" in before and verb.text != "long"):
        return
    claim = Claim("no_trade", quote, named, mood="advised" if scene.advice else "doing")
    if verb.tag == "idle":
        if "not" not in before and not _is_narrowed(after, named):
            denied = named and verb.text in ("did", "didn")
            yield replace(claim, subjects=named or scene.subjects, mood="done" if denied else claim.mood)
    elif verb.tag in ("hold", "keep"):
        holds = verb.tag == "keep" or (verb.text in HOLDING and (verb.text != "long" or "self" in before))
        if "self" in before and before.isdisjoint({"will", "advice"}) and _is_denied(sentence, at, named):
            yield from (replace(claim, kind="holding", subjects=(ticker,), value=ZERO) for ticker in named)
        if not holds or before & {"not", "done"} or any(each.amount for each in after[:2]):
            return
        side = Side.BUY if verb.text == "long" else None
        yield from (replace(claim, kind="holding", subjects=(ticker,), side=side) for ticker in named)
        if verb.text not in ("own", "long", "持") and (named or (rest is None and _all_of_it(verb, after))):
            kept = verb.tag == "keep" and bool(named)  # to add to a position is still to keep it
            yield replace(claim, subjects=named or scene.subjects, side=Side.SELL if kept else None, if_long=kept)
    elif verb.tag not in ("buy", "sell") and _acts_on_no_units(after, rest if named else None):
        return
    elif named or _trades_something(verb, after, rest) or ("self" in before and _ends_the_position(verb, after, scene)):
        # With an object of its own ("adding chip exposure"), a verb is not about the ticker that was last named.
        subjects = named or (() if _has_own_object(after) else scene.subjects)
        claim = trade(replace(claim, kind="trade", subjects=subjects, moment=scene.moment), verb, scene)
        if "not" in before or (after and after[0].tag == "not"):
            partly = any(each.amount or each.text in _PARTLY | _OTHER_DAYS for each in after[:4])
            narrowed = named and any(each.tag == "bound" or each.text in _MANNERS for each in after[:3])
            if not (narrowed or (partly and sentence[at - 1].text in ("did", "didn"))):
                yield replace(claim, kind="no_trade", mood="doing")
        elif named and _did_not_fill(after):
            yield replace(claim, kind="no_trade", mood="done")
        elif verb.text not in _NO_ACTS:
            whole = bool(named) and _is_whole(sentence[max(0, at - 1) : at], verb, after)
            claim = replace(claim, whole=whole, share=_share(verb, after) if len(named) == 1 else None)
            mood = "done" if is_filled(after) and not scene.advice else _mood(claim, verb, before, scene)
            yield from (replace(claim, subjects=each, mood=mood) for each in _apart(claim))


def _did_not_fill(after: list[Token]) -> bool:
    """ "The buy order for IBM did not fill." does; "did not fill completely" does not."""
    words = [each for each in after if not each.tickers and each.tag != "." and each.text != "was"]
    return len(words) == 2 and words[0].tag == "not" and words[1].text in ("fill", "filled")


def _acts_on_no_units(after: list[Token], rest: str | None) -> bool:
    """ "Added IBM to my radar" is no trade, and "added IBM from my radar" is one."""
    clause = takewhile(lambda each: each.tag not in ("from", "amount", *_CLAUSE_ENDS), after[:5])
    return rest in _NO_UNITS or any(each.text in _NO_TRADE for each in clause)


def _is_whole(before: list[Token], verb: Token, after: list[Token]) -> bool:
    """ "Sold all my IBM" is; "sold all available IBM" and "sold all the IBM bought today" are not."""
    clause = [*before, *takewhile(lambda each: each.tag not in _AFTER_THE_WHOLE, after)]
    plain = all(each.tag in _IN_THE_WHOLE or each.text == "whole" for each in clause)
    words = {each.text for each in clause}
    ends = verb.text in _ENDING and all(each.tickers or each.text in _OF_A_POSITION for each in clause)
    return verb.text == "shorted" or (
        plain and bool(ends or words & _WHOLLY) and words.isdisjoint({"available", "that", "half"})
    )


def _share(verb: Token, after: list[Token]) -> Decimal | None:
    """Of "sold half of my IBM" and "cut my IBM stake by 50%". "Sold 5% of the portfolio in IBM" gives none."""
    if verb.tag not in ("sell", "shrink", "down") or verb.text.startswith("short"):
        return None
    words = [each for each in after if each.fraction or each.tag not in ("link", "about", "of", "hold")][:4]
    tags = ["share" if each.fraction or each.unit == "percent" else each.tag for each in words]
    size = words[0] if tags[:2] == ["share", "ticker"] else words[2] if tags[:3] == ["ticker", "by", "share"] else None
    if (
        size is None
        or "portfolio" in tags
        or (size.amount and size is words[0] and after[after.index(size) + 1].tag != "of")
    ):
        return Decimal(50) if verb.text == "halved" else None
    return size.amount.value if size.amount else size.fraction


def _ends_the_position(verb: Token, after: list[Token], scene: Scene) -> bool:
    """ "IBM has been a drag, so I exited the position" """
    own = [each.text for each in after[:2]] in (["the", "position"], ["my", "position"])
    return own and is_past(verb) and len(scene.subjects) == 1 and scene.subjects != (CASH,)


def _is_denied(sentence: list[Token], at: int, named: tuple[str, ...]) -> bool:
    """ "I no longer hold IBM" and "I have no position in IBM" are; "I do not hold a large IBM position" is not."""
    words = [token for token in sentence[at + 1 : at + 4] if token.text not in ("in", "any")]
    ends = len(words) == 1 or (len(words) > 1 and words[1].tag in (".", ",", "now"))
    return sentence[at - 1].tag == "not" and bool(named) and bool(words[0].tickers) and ends


def _is_narrowed(after: list[Token], named: tuple[str, ...]) -> bool:
    """ "No changes to the strategy" and "no trades yesterday" leave this round's trades open."""
    to_a_part = bool(after) and after[0].text == "to" and not named and all(t.tag != "portfolio" for t in after[:4])
    return to_a_part or any(each.text in _OTHER_DAYS for each in after[:3])


def _trades_something(verb: Token, after: list[Token], rest: str | None) -> bool:
    """ "Buying more" and "reducing exposure" do; "adding both" and the title "Sell:" do not."""
    if verb.tag in ("buy", "sell"):
        if verb.text.endswith("ing") and after and after[0].text in _GROUNDS:
            return len(after) < SHORT_REASON and _PREDICATES.isdisjoint(each.text for each in after)
        return (rest is None or "dip" in (each.text for each in after[:2])) and not (after and after[0].tag == ":")
    return verb.text.endswith("ing") and any(each.tag == "hold" for each in after[:3])


def _has_own_object(after: list[Token]) -> bool:
    tags = [each.tag for each in after[:3]]
    return "hold" in tags and "word" in tags[: tags.index("hold")]


def _apart(claim: Claim) -> list[tuple[str, ...]]:
    return [(ticker,) for ticker in claim.subjects] or [()]


def _mood(claim: Claim, verb: Token, before: set[str], scene: Scene) -> Mood:
    """Chinese has no tense, so its verb alone may as well be advice."""
    if "advice" in before:
        return "advised"
    if "will" in before and claim.mood != "advised":
        return "intended"
    if verb.text == "cut" and "self" in before and claim.mood != "advised":
        return "done"
    return claim.mood if verb.text.isascii() or "done" in before or scene.done or scene.advice else "intended"


def _all_of_it(verb: Token, after: list[Token]) -> bool:
    """ "Hold." and "keeping all positions" are about the whole account; "keeping some cash" is not."""
    if verb.text == "holding" and [each.tag for each in after] == [":"]:  # the title of a list
        return False
    return verb.text in ("hold", "holding") or any(each.tag in ("hold", "portfolio") for each in after[:4])


def _object(after: list[Token], loosely: int) -> tuple[tuple[str, ...], str | None]:
    """The tickers that a verb acts on, and the word that follows, which is None at the end of the clause."""
    unknown: list[str] = []
    for at, token in enumerate(after):
        if token.tickers:
            return token.tickers, after[at + 1].text if at + 1 < len(after) else None
        if token.tag == "and" and not at and len(after) > 1 and after[1].tag in VERBS:
            return (), "and"
        if token.tag in (",", ".", "and", "not") or token.text == "anything":
            break
        if token.text in ("is", "are", "has"):
            return (), token.text
        if token.tag == "word" and len(unknown) < loosely:
            unknown.append(token.text)
        elif token.tag not in _BEFORE_ITS_OBJECT or (unknown and token.tag in ("to", "for", "after", ":", "(")):
            return (), token.text
    return (), next(iter(unknown), None)
