"""What each amount in a sentence is a figure of.

A label counts only if nothing but known words stands between it and the amount. That is what keeps "support at $100"
from being a price: the reader leaves unread what it is not sure of.
"""

import re
from decimal import Decimal
from itertools import pairwise

from msgspec.structs import replace

from tieout.prose.actions import DIRECTIONS, trade
from tieout.prose.claims import CASH, Claim, Kind, Period
from tieout.prose.numerals import Numeral
from tieout.prose.phrase import REACH, Phrase
from tieout.prose.scene import VERBS, Scene, is_a_trade
from tieout.prose.stops import is_taken_off
from tieout.prose.tokens import Token

ROUGHLY = Decimal("0.03")
CUT_OFF = Decimal("0.1")
ROUND_NUMBER = Decimal("0.005")  # "$9,000" for 8,999 is rounding, with or without an "about"

_LABELS: dict[str, Kind] = {"price": "market_price", "value": "position_value", "stop": "stop", "paid": "trade_value"}
_LABELS |= {"profit": "profit", "gain": "profit", "loss": "profit", "weight": "weight", "units": "holding"}
_PERIODS: dict[str, Period] = dict.fromkeys(("today", "daily", "day", "yesterday", "今", "昨", "上"), "bar")
_PERIODS |= dict.fromkeys(("unrealized", "unrealised"), "entry")
_PERIODS |= dict.fromkeys(("realized", "realised", "realizing", "realising"), "realised")
_OF_A_TICKER: tuple[Kind, ...] = ("position_value", "market_price", "trade_value", "profit")
_OWNING, _COUNTING = ("ticker", "cash", "at", *VERBS), VERBS | {""}
_ON_THE_WAY = frozenset({"to", "up", "down", "link", "about", "done", "now"})
_NARROWED = VERBS | {"hold", "have", "value", "price", "weight", "portfolio", "profit", "gain", "loss", "of", "amount"}
_OF_A_POSITION = ("holding", "position_value", "weight", "cash", "profit")
_TRADED = ({"buy"}, {"sell"})
_ANY_WHOLE = re.compile(r"total (?:market )?value|总市值|总价值", re.IGNORECASE)
_WITH_CASH = frozenset({"plus", "with", "including", "含", "连", "加", "算"})  # "plus cash $791" names the cash
ONE_SIDED = frozenset({"gains", "losses", "winners", "losers"})  # their sum is no net result
_BANKING = frozenset({"locking", "locked", "booking", "booked", "banked"})
_CHANGES = frozenset({"up", "down", "by", "paid", "grow", "shrink"})


def figure(sentence: list[Token], at: int, scene: Scene, quote: str) -> Claim | None:
    phrase = Phrase(sentence, at)
    claim = _figure(sentence, at, phrase, scene, quote)
    if claim and claim.kind == "stop" and is_taken_off(sentence[max(0, at - REACH) : at]):
        return None
    return replace(claim, guessed=True) if claim and _is_guessed(claim, phrase, scene) else claim


def _is_guessed(claim: Claim, phrase: Phrase, scene: Scene) -> bool:
    """Could an unknown word, or a title, make the figure someone else's?"""
    if "self" in phrase.tags:
        return ("value", "self") in pairwise(phrase.tags) and "ticker" in phrase.tags  # "I value IBM at $220"
    first = next((each for each in reversed(phrase.lead) if each.text not in ("just", "also")), phrase.token)
    last = scene.last.kind if scene.last else None
    if phrase.edge == "word" and first.tag in (_NARROWED if phrase.edge_word.isascii() else VERBS):
        # "Berkshire sold 20", "fair value of $220", "reserved $3,000 in cash"
        return not (first.tag == "of" and claim.kind == "cash")
    if phrase.edge == "word" and phrase.edge_word.isascii() and phrase.tags in (["at", "ticker"], ["to", "ticker"]):
        return True  # "sees IBM at $200"
    if scene.qualified and claim.kind in ("weight", "market_price", "position_value"):
        return True
    if phrase.edge == "amount" and (first.tag == "portfolio" or (phrase.tags == ["of"] and first.text == "of")):
        return True  # "2% of $30,000 equity is $600"
    if phrase.edge == "amount" and first.text == "of" and phrase.tags[:2] == ["(", "portfolio"]:
        return True  # "51% of the account ($3,610)"
    if claim.subjects:
        named = phrase.nearest("ticker", "cash") or phrase.tail.tag in ("ticker", "cash")
        of_a_trade = claim.kind == "weight" and phrase.edge == "," and last not in _OF_A_POSITION
        of_a_trade &= bool(last or scene.verb or "weight" not in scene.topics)
        its_size = claim.kind == "weight" and last == "trade" and "(" in phrase.tags  # "sold 5 IBM (4% of the account)"
        return its_size or (not named and (scene.stranger or of_a_trade))
    if claim.kind == "profit" and "total" in phrase.tags and any(each.text in ONE_SIDED for each in phrase.near):
        return True
    next_field = phrase.tags[:1] in (["="], [":"]) and last in ("portfolio_value", "cash") and phrase.edge != "word"
    adds_up = next_field or "portfolio" in phrase.tags or ("total" in phrase.tags and last == "profit")
    unowned = claim.kind == "profit" and not adds_up and (scene.stranger or phrase.edge)
    of_any_whole = claim.kind == "profit" or (claim.kind == "portfolio_value" and _ANY_WHOLE.search(claim.quote))
    return bool(unowned or (scene.in_part and of_any_whole))


def _figure(sentence: list[Token], at: int, phrase: Phrase, scene: Scene, quote: str) -> Claim | None:
    number = sentence[at].amount
    assert number
    unit, last = phrase.token.unit, scene.last
    if unit == "percent" and phrase.edge == "word" and not phrase.lead and phrase.next in ("and", ",", ".", "word", ""):
        return None  # most percentages are market news
    if "excluding" in phrase.around and _leaves_out_a_ticker(sentence[max(0, at - REACH) : at + REACH]):
        return None
    if (
        phrase.edge in ("list", "/")
        or phrase.next in ("+", "=")
        or (phrase.in_a_sum and phrase.tags[:1] == ["="] and not phrase.nearest("portfolio", "cash"))
        or phrase.tags[:1] == ["dated"]
        or "bound" in phrase.tags
        or "not" in phrase.tags
        or (phrase.next == "bound" and not phrase.tail.text.isascii())
    ):
        return None
    if not unit and phrase.tail.tag == "ticker" and phrase.next != "of" and phrase.nearest(*_OWNING) in _COUNTING:
        unit = "units"
    if not unit and phrase.next == "of" and _is_part_of_a_holding(sentence, at):
        unit = "units"
    if number.spelled and phrase.next == "not":  # "一股未留"
        return None
    if phrase.edge == "amount" and not phrase.lead and sentence[at - 1].unit == unit:
        return None  # a term of a sum: "200股+400股"
    if not unit and phrase.next == "word" and scene.traded and scene.verb and set(phrase.tags) - {":"} in _TRADED:
        return trade(Claim("holding", quote, value=number.value, guessed=True), scene.verb, scene)  # by its nickname
    counts = phrase.next in ("word", "unreal", "/") or (phrase.next == "hold" and phrase.tail.text == "positions")
    if (not unit and counts) or (number.spelled and unit != "units"):
        return None
    moment = phrase.nearest("before") or scene.moment
    if ("after" in phrase.around and _follows_a_trade(sentence[at + 1 : at + 6])) or (
        scene.traded and phrase.nearest("now", "have", *(() if scene.listed else ["hold"]))
    ):
        moment = phrase.nearest("before") or "after"
    elif phrase.tags[:3] == ["=", "after", "cash"] or (moment == "unstated" and _is_at_the_close(phrase, scene)):
        moment = "after"
    claim = Claim("holding", quote, value=number.value, slack=slack(number, unit, phrase), moment=moment)  # type: ignore[arg-type]
    arrow = phrase.next == "to" and not sentence[at + 1].text.isalpha()
    if "from" in phrase.tags[:3] or arrow or phrase.moves:
        claim = replace(claim, moment="before")
    subjects = phrase.subjects(scene)
    if last and _arrives_from(last, phrase):
        others = tuple(kind for kind in last.or_else if last.kind != "portfolio_value" or kind == "cash")
        return replace(last, value=claim.value, slack=claim.slack, moment="unstated", or_else=others)
    if arrow and unit != "percent" and not phrase.sign and subjects and scene.verb and phrase.unit_after == "units":
        return replace(claim, subjects=subjects[:1], or_else=("trade",))
    if unit == "percent" or (not unit and "%" in phrase.tags):
        return _weight(claim, phrase, subjects, scene)
    if unit == "units":
        return _units(claim, phrase, subjects, scene)
    if phrase.lead and phrase.lead[0].text in ("以", "按") and (deal := _deal_after(sentence[at + 1 : at + 9])):
        return trade(replace(claim, kind="trade_price", subjects=deal[1].tickers), deal[0], scene)
    if subjects == (CASH,):
        return _cash(claim, phrase, scene)
    return _of_ticker(claim, phrase, subjects, scene) if subjects else _of_account(claim, phrase, subjects, scene)


def _is_part_of_a_holding(sentence: list[Token], at: int) -> bool:
    """The 5 of "sold 5 of my 80 shares"."""
    words = sentence[max(0, at - 1) : at + 5]
    shape = [each.tag for each in words[:5]] in ([verb, "amount", "of", "link", "amount"] for verb in ("buy", "sell"))
    return shape and words[3].text == "my" and (words[4].unit == "units" or any(each.tickers for each in words[5:]))


def _is_at_the_close(phrase: Phrase, scene: Scene) -> bool:
    """Until a trade has been told, "closing cash" may be the last round's."""
    return scene.traded and any(each.text == "closing" and each.tag in ("cash", "hold") for each in phrase.lead)


def _deal_after(words: list[Token]) -> list[Token]:
    """The verb and the ticker of "以53元的价格买入500股中国平安"."""
    deal = [token for token in words if token.tag not in ("of", "price", "link", "done", "amount")][:2]
    return deal if len(deal) > 1 and deal[0].tag in VERBS and len(deal[1].tickers) == 1 else []


def _leaves_out_a_ticker(words: list[Token]) -> bool:
    return any(one.tag == "excluding" and other.tickers for one, other in pairwise(words))


def _arrives_from(last: Claim, phrase: Phrase) -> bool:
    """The 400 of "from 300 to 400"."""
    linked = phrase.edge == "amount" and "to" in phrase.tags and set(phrase.tags) <= _ON_THE_WAY
    alike = (phrase.token.unit == "percent") == (last.kind == "weight") and not phrase.sign
    return last.moment == "before" and not last.kind.startswith("trade") and linked and alike


def _follows_a_trade(words: list[Token]) -> bool:
    words = [each for each in words if not each.tickers and each.tag != "of"]
    return bool(words) and words[0].text == "after" and any(map(is_a_trade, words))


def slack(number: Numeral, unit: str, phrase: Phrase) -> Decimal:
    """Anything short of one step of the last digit, since writers cut numbers off as well as round them."""
    step = number.step * Decimal("0.999")
    if unit == "units" or number.step > 1:  # "$1M" and "1 BTC" are rounded, and not cut off from nearly twice that
        step = min(step, max(number.step / 2 if number.value else Decimal(), number.value * CUT_OFF))
    if "about" in phrase.tags or phrase.next == "about":
        in_fives = Decimal("2.5") if unit == "percent" and number.value % 5 == 0 else step
        return max(in_fives, number.value * ROUGHLY)
    return max(step, number.value * ROUND_NUMBER) if unit != "units" and number.value % 100 == 0 else step


def _is_change(phrase: Phrase) -> bool:
    """ "Cash spent: 500" is a change; "Reduced: cash 500" and "cash rose to 500" are not."""
    ends = ("cash", "portfolio") if phrase.nearest("cash", "portfolio") and ":" in phrase.tags else (":",)
    return phrase.next != "to" and phrase.nearest("to", "from", "have", *ends, *_CHANGES) in _CHANGES


def _weight(claim: Claim, phrase: Phrase, subjects: tuple[str, ...] | None, scene: Scene) -> Claim | None:
    if not subjects or phrase.sign or _is_change(phrase) or phrase.nearest("profit", "gain", "loss", "price", "stop"):
        return None
    if phrase.tail.tag in ("profit", "gain", "loss", "stop", "down") or phrase.nearest(*VERBS):
        return None
    of_the_cash = phrase.nearest("cash", "weight") == "cash" and any(token.text == "占" for token in phrase.lead)
    if (
        of_the_cash
        or (phrase.in_a_sum and not phrase.nearest("ticker", "cash"))
        or (
            phrase.edge == "and"
            and not phrase.nearest("ticker", "cash", "weight")
            and phrase.tail.tag not in ("ticker", "cash")
        )
    ):
        return None
    if subjects == (CASH,) and "hold" in phrase.tags and "cash" not in (*phrase.tags, phrase.tail.tag):
        return None  # "cash is 4,000, and exposure 60%"
    if "total" in phrase.tags and len(subjects) == 1 and subjects != (CASH,):
        return None
    last, plain = scene.last, not set(phrase.tags) & {"up", "down"} and phrase.next != "word"
    beside = last and last.subjects in (subjects, ()) and last.kind in ("position_value", "cash", "holding")
    listed = "weight" in scene.topics or (beside and not scene.topics & {"profit", "gain", "loss", "price"})
    labelled = "weight" in phrase.tags or phrase.tail.tag in ("weight", "portfolio") or subjects == (CASH,)
    if (phrase.next == "of" and phrase.tail.tag not in ("portfolio", "ticker", "cash")) or phrase.tail.text == "of":
        return None
    return replace(claim, kind="weight", subjects=subjects) if labelled or (listed and plain) else None


def _units(claim: Claim, phrase: Phrase, subjects: tuple[str, ...] | None, scene: Scene) -> Claim | None:
    last = scene.last
    if subjects == (CASH,) or len(subjects or ()) > 1:
        subjects = phrase.tail.tickers[:1] or None
    claim = replace(claim, subjects=subjects or ())
    ways = [DIRECTIONS[each.text] for each in phrase.lead if each.text in DIRECTIONS]
    said = phrase.tags[-1:] == ["self"] and phrase.lead[0].text in DIRECTIONS
    listed = phrase.tags[:2] == [":", "hold"] and not phrase.edge  # a table's row: "IBM short, Quantity: 10"
    if subjects and len(ways) == 1 and (said or listed) and not (phrase.nearest(*VERBS) or phrase.sign):
        return replace(claim, side=ways[0])
    label = phrase.nearest("from", "to", "hold", "have", "total", "keep", "now", "for", "up", "down", *VERBS)
    if "by" in phrase.tags[:2]:
        label = phrase.nearest("up", "down", *VERBS) or "for"
    if phrase.tail.text == "被":  # "剩余100股被卖出" tells of the sale, and not of what is left
        return None
    if phrase.passive and subjects and not label and phrase.edge != "word":
        return trade(claim, phrase.passive, scene)
    if [token.text for token in phrase.lead[1:3]] in (["of", ""], ["of", "some"]):  # "sold a third of my 30 shares"
        return replace(claim, moment="before") if subjects else None
    if label in VERBS or (label in ("up", "down") and subjects):
        held: tuple[Kind, ...] = ("holding",) if "(" in phrase.tags or phrase.tags[0] == ":" else ()
        return trade(replace(claim, or_else=held), phrase.lead[phrase.tags.index(label)], scene)
    if not subjects and not (label in ("hold", "have") and phrase.nearest("self", "now") and phrase.tail.tag != "word"):
        return None
    if phrase.sign or phrase.next == "up":
        verb = Token("down" if phrase.sign < 0 else "up", 0)
        return trade(replace(claim, or_else=() if phrase.sign > 0 else ("holding",)), verb, scene)
    if label == "for" or (phrase.edge == "word" and not label and "ticker" not in phrase.tags):
        return None
    if label == "total" and "hold" not in phrase.tags:
        return replace(claim, or_else=("trade",))
    if phrase.nearest("before") or (label and not (label == "hold" and scene.verb)):
        return claim
    if scene.verb:
        return trade(replace(claim, or_else=("holding",)), scene.verb, scene)
    if (last and last.kind == "holding") or (scene.topics & {"hold", "portfolio"} and scene.moment == "after"):
        return claim
    owned = scene.topics or not phrase.tail.tickers or phrase.beyond == "have"
    return replace(claim, or_else=("trade",)) if owned else None


def _cash(claim: Claim, phrase: Phrase, scene: Scene) -> Claim | None:
    theirs = phrase.edge == "word" and any(token.text in ("s", "has") for token in phrase.lead[-1:])
    set_aside = "keep" in phrase.tags and scene.moment != "after" and not (claim.value or 0) % 1000
    in_a_total = phrase.nearest("total", "cash") == "total" and phrase.nearest("have", "cash") == "have"
    numbering = not (phrase.lead or phrase.edge or phrase.token.unit) and (claim.value or 0) < 100  # "4.1 Cash"
    if theirs or set_aside or in_a_total or numbering or (phrase.next, phrase.tail.tag) == ("of", "portfolio"):
        return None
    if ("ticker" in phrase.tags and ":" not in phrase.tags) or phrase.nearest(
        "price", "profit", "gain", "loss", "weight"
    ):
        return None
    if not ("cash" in phrase.tags or phrase.tail.tag == "cash" or phrase.nearest("before", "after", "now", *_CHANGES)):
        return None
    if _is_change(phrase):
        return (
            replace(claim, kind="cash_change", or_else=("cash",)) if scene.verb or "paid" not in phrase.tags else None
        )
    if phrase.sign < 0 and claim.value:
        claim = replace(claim, value=-claim.value)
    if phrase.edge_word in ("deposited", "withdrawn", "withdrew"):
        return None
    spent = "paid" in phrase.tags or (phrase.next, phrase.beyond) == (")", "paid") or phrase.next == "paid"
    unsure = phrase.sign or (phrase.edge == "word" and ":" not in phrase.tags) or phrase.tail.tag == "cash"
    return replace(claim, kind="cash", or_else=("cash_change",) if unsure or spent or phrase.moves else ())


def _profit(claim: Claim, phrase: Phrase) -> Claim:
    sign = phrase.sign or {"gain": 1, "loss": -1}.get(phrase.nearest("gain", "loss") or phrase.tail.tag, 0)
    called_a_profit = any(token.text in ("profit", "profits", "pnl", "p") for token in phrase.lead)
    called_a_profit |= phrase.tail.text == "profit"
    if called_a_profit and not (sign or phrase.edge == "-" or {"(", "down"} & {*phrase.tags, phrase.next}):
        sign = 1
    periods = [_PERIODS[token.text] for token in phrase.lead if token.text in _PERIODS] or ["unstated"]
    period = "realised" if "realised" in periods else periods[0]
    period = "start" if period == "unstated" and any(each.term == "since_start" for each in phrase.near) else period
    value = (claim.value or Decimal()) * (sign or 1)
    return replace(claim, kind="profit", value=value, signed=bool(sign), period=period)


def _of_account(claim: Claim, phrase: Phrase, subjects: tuple[str, ...] | None, scene: Scene) -> Claim | None:
    label = _LABELS.get(phrase.nearest(*_LABELS))
    if label == "stop" and not phrase.sign:
        return replace(claim, kind="stop")
    if label == "profit" and phrase.edge != "word" and (subjects == () or not scene.verb):
        return _profit(claim, phrase)
    if label not in (None, "position_value") or _is_change(phrase) or phrase.sign or phrase.nearest("for", *VERBS):
        return None
    if (
        subjects is None
        and set(phrase.tags) - {":", "about", "="} == {"total"}
        and not phrase.edge
        and scene.follows_cash
    ):
        subjects = ()
    if subjects == () and phrase.tail.tag != "ticker" and (phrase.edge != "word" or "total" in phrase.tags or label):
        may_be_cash = any(token.text in ("wallet", "balance", "closing") for token in phrase.lead)
        may_be_cash |= any(token.text in _WITH_CASH for token in phrase.lead[:2]) and "total" not in phrase.tags
        others: tuple[Kind, ...] = ("cash",) if may_be_cash else ()
        others += ("profit", "cash_change") if phrase.moves else ()
        return replace(claim, kind="portfolio_value", or_else=others)
    return None


def _of_ticker(claim: Claim, phrase: Phrase, subjects: tuple[str, ...], scene: Scene) -> Claim | None:
    if len(subjects) > 1:
        return None
    claim, last, unit = replace(claim, subjects=subjects), scene.last, phrase.token.unit
    tag = phrase.nearest("at", "for", *_LABELS)
    tag = "stop" if "stop" in phrase.tags else "value" if tag == "at" and "value" in phrase.tags else tag
    kind = _LABELS.get(tag) or (_LABELS.get(phrase.tail.tag) if phrase.beyond not in ("amount", ":", "of") else None)
    of_its_price = "by" in phrase.tags or (
        last and "market_price" in (last.kind, *last.or_else[:2]) and last.kind != "holding"
    )
    listed = unit or (scene.topics & {"profit", "gain", "loss"} and "ticker" in phrase.tags)
    if kind == "profit" or (phrase.sign and listed and not (kind or of_its_price or _is_change(phrase))):
        profit = replace(_profit(claim, phrase), or_else=() if kind else ("trade_value",))
        banked = profit.period == "unstated" and any(each.text in _BANKING for each in phrase.lead)
        return replace(profit, period="realised") if banked else profit
    if kind == "stop":
        return None if phrase.sign or "by" in phrase.tags else replace(claim, kind=kind)
    if phrase.sign or kind == "weight" or phrase.nearest("to", "from", ":", "up", "down", "by") in _CHANGES:
        return None
    if kind == "market_price" or tag == "at" or unit == "each":
        if scene.verb and scene.verb.tag in VERBS:
            return trade(replace(claim, kind="trade_price"), scene.verb, scene)
        if (
            last and last.kind == "holding" and last.subjects == subjects and (not kind or "=" in phrase.tags)
        ):  # "long 50 @ 25"
            claim = replace(claim, period="entry")
        return replace(claim, kind="market_price", or_else=() if kind else ("position_value", "market_price"))
    if kind == "trade_value" or tag == "for" or phrase.nearest(*VERBS):
        others: tuple[Kind, ...] = ("trade_price", *(() if unit else ("trade", "holding")))
        others += () if phrase.tags[:1] == ["for"] or phrase.tags[:1] in (["buy"], ["sell"]) else ("position_value",)
        claim = replace(claim, period="entry") if any(each.text == "cost" for each in phrase.lead[:2]) else claim
        return trade(replace(claim, kind="trade_value", or_else=others), scene.verb, scene) if scene.verb else None
    if not kind and phrase.tags[:1] == ["from"] and phrase.next not in _ON_THE_WAY and phrase.nearest("hold"):
        return None  # "long ETH from 3000" gives its entry
    if (kind == "holding" and not unit) or (
        not unit and not kind and phrase.nearest("hold") and "(" not in phrase.tags and phrase.next != "link"
    ):
        return _units(claim, phrase, subjects, scene)
    if kind and kind != "holding":
        return replace(
            claim, kind=kind, or_else=("trade_value",) if scene.verb or not unit or phrase.next == "value" else ()
        )
    return _unlabelled(claim, phrase, scene, bool(last and last.subjects == subjects))


def _unlabelled(claim: Claim, phrase: Phrase, scene: Scene, goes_on: bool) -> Claim | None:
    """A ticker and a number: the title of the list has to say what kind of figures it holds."""
    topics, bare = scene.topics | {phrase.nearest("hold")} - {""}, not phrase.token.unit
    if phrase.next == "word" or not (goes_on or (topics and "ticker" in phrase.tags)):
        return None
    if phrase.nearest("from", "to") and "ticker" not in phrase.tags and scene.verb:
        return None
    if "stop" in topics:
        return replace(claim, kind="stop") if topics <= {"stop", "price"} else None
    could_be_a_price = phrase.tags[:1] == ["("] and bare and not (goes_on or scene.topics & {"hold", "portfolio"})
    if could_be_a_price or phrase.next == "link":
        return None
    if bare and not goes_on and topics <= {"hold", "portfolio"} and not phrase.nearest("from"):
        return replace(
            claim,
            or_else=("trade", "position_value", "market_price") if scene.moment != "after" else ("position_value",),
        )
    claim = replace(claim, guessed="have" in phrase.tags)  # what is left may as well be the cash
    priced = "price" in topics and not goes_on
    kind: Kind = "profit" if topics and topics <= {"profit", "gain", "loss"} else _OF_A_TICKER[priced]
    return replace(claim, kind=kind, or_else=(*_OF_A_TICKER, *(("holding", "trade") if bare else ())))
