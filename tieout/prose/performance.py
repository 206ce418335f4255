"""How well the account or a position is said to have done: a return, a drawdown, a win rate, exposure and fees.

Markets have all of these too, so a figure is read only where known words tie it to the writer's own account.
"""

import re
from decimal import Decimal
from itertools import takewhile

from msgspec.structs import replace

from tieout.prose.actions import FALLS, RISES
from tieout.prose.claims import CASH, Claim, Kind, Period
from tieout.prose.figures import ONE_SIDED, ROUGHLY
from tieout.prose.phrase import REACH
from tieout.prose.scene import RESULTS, Scene, sets_terms
from tieout.prose.tokens import Token

_FILLERS = frozenset({"link", "of", "about", "now", "total", "have", "at", "done", "money", ":", "=", "%", "(", ")"})
_BEFORE = _FILLERS | RESULTS | {"portfolio", "ticker", "hold", "self", "value", "up", "down", "by", "-"}
_AFTER = RESULTS | {"link", "of", "total", "ticker", "hold", "portfolio"}
_MOVES = dict.fromkeys((*RISES, "gained", "made", "earned"), 1) | dict.fromkeys((*FALLS, "lost"), -1)
_SIDES = {"gain": 1, "ahead": 1, "loss": -1, "behind": -1}
_MAY_BE_A_LOSS = re.compile(r"[▼🔻📉↓]|[-–−] |\(\$?[\d.,]+%?\)|\(loss", re.IGNORECASE)  # as people write a minus
_PERIODS: dict[str, Period] = dict.fromkeys(("today", "daily", "day", "今"), "bar")
_PERIODS |= dict.fromkeys(("unrealized", "unrealised"), "entry")
_PERIODS |= dict.fromkeys(("realized", "realised"), "realised")
_OTHER_SPANS = frozenset({"since", "from", "over", "in", "off", "during", "across", "per", "vs", "versus", "against"})
_CLAUSE_ENDS = frozenset({"", ",", ".", "and", "-", "(", ")"})
_RATES: tuple[Kind, ...] = ("drawdown", "win_rate", "exposure")
_OUR_LABELS = frozenset({"portfolio", "since_start", "fee", "drawdown", "win_rate"})


class _Words:
    """The known words around an amount. Those before it are nearest first."""

    def __init__(self, sentence: list[Token], at: int) -> None:
        before, after = sentence[max(0, at - REACH) : at][::-1], sentence[at + 1 : at + REACH]
        self.lead = list(takewhile(lambda each: each.term or each.tag in _BEFORE, before))
        self.tail = list(takewhile(lambda each: each.term or each.tag in _AFTER, after))
        self.edge = next(iter(before[len(self.lead) :]), Token("", 0))
        self.end = next(iter(after[len(self.tail) :]), Token("", 0))
        if self.end.tag in (":", "=", "amount"):  # they are the label of the next figure
            self.tail = []
        self.all = [*self.lead, *self.tail]
        self.tags = {each.term or each.tag for each in self.all}
        self.texts = {each.text for each in self.all}
        self.named = tuple(dict.fromkeys(ticker for each in self.all for ticker in each.tickers))

    @property
    def period(self) -> Period:
        told: set[Period] = {_PERIODS[each.text] for each in self.all if each.text in _PERIODS}
        own = [*takewhile(lambda each: each.tag != ":", self.lead), *self.tail]
        titled = any(each.tag in ("ticker", "portfolio") for each in own) and all(e.text not in _PERIODS for e in own)
        told -= {"bar"} if titled or "as" in self.texts else set()  # "as of today" and "Today's review:" mean now
        told |= {"entry"} if "since_entry" in self.tags else set()
        told |= {"start"} if "since_start" in self.tags and "realised" not in told else set()
        told |= {"unstated"} if "bar" in told and "total" in self.tags else set()  # "today's total return"
        return told.pop() if len(told) == 1 else "unstated"

    @property
    def direction(self) -> int:
        moves = [_MOVES[each.text] for each in self.lead if each.text in _MOVES]
        results = [_SIDES[side] for each in self.all if (side := each.term or each.tag) in _SIDES]
        return next(iter((*moves, *results)), 0)

    @property
    def goes_on(self) -> bool:
        """With words that may narrow the figure: "recently", "on the trade", "excluding IBM"."""
        tail = {each.text for each in self.tail}
        on_something = "on" in tail and not (self.named or "day" in tail)
        return self.end.tag not in _CLAUSE_ENDS or on_something or not tail.isdisjoint({*ONE_SIDED, "underwater"})

    @property
    def is_narrowed(self) -> bool:
        """By a word that is not known, as in "sector return" and "up 5% from the low"."""
        first = self.lead[-1] if self.lead else self.edge
        # After a heading of any kind, as in "Risk check: drawdown 2%", only the writer's own figures have such labels.
        owned = first.tag == "self" or first.text in ("my", "our") or (first.tag == ":" and self.tags & _OUR_LABELS)
        before = self.edge.tag not in (*_CLAUSE_ENDS, "amount") and not owned
        after = self.end.tag != "." and any(e.text in _OTHER_SPANS and not e.term for e in (self.end, *self.tail[-1:]))
        return before or after or not self.texts.isdisjoint({"sector", "asset"})


def performance(sentence: list[Token], at: int, scene: Scene, quote: str) -> Claim | None:
    token, near = sentence[at], sentence[max(0, at - REACH // 2) : at + 3]
    if not (number := token.amount) or token.unit == "units":
        return None
    if token.unit != "percent" and not any(each.term or each.text in _MOVES for each in near):
        return None  # as for most sums, and this is far quicker to see
    words = _Words(sentence, at)
    leeway = max(number.step, number.value * ROUGHLY) if "about" in words.tags else number.step
    claim = Claim("return", quote, value=number.value, slack=leeway, period=words.period)
    if token.unit != "percent" and "entry" in words.tags:
        return _entry(claim, words, scene)
    if (
        words.is_narrowed
        or scene.tested
        or scene.moment == "before"
        or sets_terms(sentence)
        or token.unit not in ("percent", "money")
    ):
        return None
    label = next((each.term for each in (*words.tail, *words.lead) if each.term in ("fee", *_RATES)), "")
    if label == "fee":
        return _fee(claim, words, scene) if token.unit == "money" else None
    if label in _RATES and token.unit == "percent":
        net = label == "exposure" and number.sign  # a drawdown's sign says nothing
        claim = replace(claim, value=number.value * number.sign, signed=True) if net else claim
        return _rate(replace(claim, kind=label), words, scene)
    return _result(claim, token, words, scene)


def _rate(claim: Claim, words: _Words, scene: Scene) -> Claim | None:
    a_verb = any(each.text == "invested" for each in words.lead) and ":" not in words.tags
    ours = words.tags & {"portfolio", "self", "since_start"} or words.texts & {"my", "our"}
    if (
        a_verb
        or words.tags & {"ticker", "by", "up", "down"}
        or (not ours and (scene.in_part or _is_on_a_ticker(scene)))
    ):
        return None
    worst = words.texts & {"max", "maximum", "worst"}
    from_the_start = claim.kind == "drawdown" and claim.period == "start" and not worst  # and not from its peak
    period: Period = "bar" if claim.period == "bar" else "start" if worst else "unstated"
    return replace(claim, period=period, guessed=words.goes_on or from_the_start)


def _is_on_a_ticker(scene: Scene) -> bool:
    return scene.subjects not in ((), (CASH,))


def _entry(claim: Claim, words: _Words, scene: Scene) -> Claim | None:
    between = {each.tag for each in takewhile(lambda each: each.term != "entry", words.lead)}
    labelled = any(each.term == "entry" for each in words.lead) and between <= (_FILLERS - {")"}) | {"ticker"}
    subjects = words.named or scene.subjects
    if not labelled or len(subjects) != 1 or subjects == (CASH,) or "total" in words.tags or words.end.tag == "to":
        return None
    unsure = (scene.stranger and not words.named) or words.edge.tag in ("word", "before")
    return replace(claim, kind="entry_price", subjects=subjects, period="unstated", guessed=unsure)


def _fee(claim: Claim, words: _Words, scene: Scene) -> Claim | None:
    """ "Paid $2 in fees" gives one, and "$990 net of fees" does not."""
    labelled = any(each.term == "fee" or each.tag == "of" for each in (*words.lead, *words.tail[:1]))
    bracketed = any(each.tag == ")" for each in takewhile(lambda each: each.term != "fee", words.lead))
    of_the_last = words.edge.tag == "amount" and "(" not in words.tags
    if (
        not labelled
        or bracketed
        or of_the_last
        or "net" in words.texts
        or words.tags & {"portfolio", "value", *RESULTS}
    ):
        return None
    to_date = claim.period == "start" or bool(words.texts & {"cumulative", "so"})  # "so far"
    return replace(claim, kind="fee", period="start" if to_date else "unstated", guessed=scene.in_part and to_date)


def _result(claim: Claim, token: Token, words: _Words, scene: Scene) -> Claim | None:
    """A return, or a profit that is told as a move: "we are up $120"."""
    assert token.amount
    sign, percent = token.amount.sign or words.direction, token.unit == "percent"
    moves = [each for each in words.lead if each.tag in ("up", "down")]
    is_a_share = any(each.text == "of" for each in words.tail[:1])
    if is_a_share or any(each.text not in _MOVES for each in moves) or not (sign or words.tags & RESULTS):
        return None
    if not percent and (words.end.tag == "to" or not (moves or words.tags & {"ahead", "behind"})):
        return None  # "rose $70 to $900" is read as the figure that it arrives at
    claim = replace(claim, value=token.amount.value * (sign or 1))
    claim = replace(claim, signed=bool(sign) or not _MAY_BE_A_LOSS.search(claim.quote))
    if (owned := _with_owner(claim, words, scene, signed=bool(sign))) is None:
        of_a_price = percent and moves and claim.period == "bar" and len(words.named) == 1
        of_a_price = of_a_price and "short" not in words.texts
        return replace(claim, kind="market_move", subjects=words.named, guessed=words.goes_on) if of_a_price else None
    # Of a ticker, "today" may be when it was sold, and a sum of money may be the move of one unit.
    loose = owned.subjects and (owned.period == "bar" or not (percent or "hold" in words.tags))
    return replace(
        owned,
        kind="return" if percent else "profit",
        period="unstated" if loose else owned.period,
        guessed=owned.guessed or (words.goes_on and (words.end.tag != "to" or bool(owned.subjects))),
    )


def _with_owner(claim: Claim, words: _Words, scene: Scene, *, signed: bool) -> Claim | None:
    """A ticker's move is the market's, unless it is from the entry or of the position."""
    last, named = scene.last, words.named
    if words.edge.tag == "amount" and not named:  # "P&L: +$120 (+1.2%)"
        if not (last and signed and last.kind in ("profit", "portfolio_value") and words.tags & {"(", "up", "down"}):
            return None
        period = last.period if claim.period == "unstated" else claim.period
        # A profit is judged by itself, and may be given as a share of anything.
        return replace(claim, subjects=last.subjects, period=period, guessed=last.guessed or last.kind == "profit")
    ours = words.tags & {"portfolio", "self"}
    if named or (not ours and claim.period != "start" and _is_on_a_ticker(scene)):
        subjects = named or scene.subjects
        held = claim.period == "entry" or "hold" in words.tags or bool(words.texts & {"pnl", "p"})
        held |= "self" in words.tags or bool(scene.traded and scene.verb and words.tags & RESULTS)
        held &= all(each.text != "on" or each.term for each in words.lead[:2])  # "buying IBM on a 2% gain"
        if not held or len(subjects) > 1 or "portfolio" in words.tags:
            return None
        return replace(claim, subjects=subjects, guessed=not named and scene.stranger)
    labelled = words.tags & RESULTS and ("total" in words.tags or claim.period == "bar")
    if "hold" in words.tags or not (ours or labelled or claim.period == "start"):
        return None
    if "portfolio" in words.tags:
        return claim
    anyones = scene.stranger and not ours and words.edge.text == "with"  # "Ada leads, with a total return of 12%"
    return replace(claim, unowned=True, guessed=anyones or scene.in_part or bool(scene.verb) or _is_on_a_ticker(scene))


def standing(sentence: list[Token], at: int, scene: Scene, quote: str) -> Claim | None:
    """ "IBM is underwater", "sold IBM at a profit" and "took profits on IBM" give a direction, and no figure."""
    token, words = sentence[at], _Words(sentence, at)
    plain = (each for each in reversed(sentence[max(0, at - 3) : at]) if not each.term)
    preposition = next((each.text for each in plain if each.text not in ("small", "a")), "")
    period: Period = "realised"
    if token.text == "took":
        subjects = words.named if words.edge.tag in _CLAUSE_ENDS else ()
    elif any(each.tickers for each in words.tail) or words.end.amount or words.edge.tag == "not":
        return None
    elif token.tag in RESULTS and preposition in ("at", "for") and scene.verb and scene.traded:
        subjects = words.named or (() if scene.stranger else scene.subjects)
    elif token.term or (preposition, token.text) == ("in", "profit"):
        of_its_price = token.text == "in" and words.tags.isdisjoint({"hold", "self"})  # "IBM is in the red"
        subjects, period = () if of_its_price or words.is_narrowed else words.named, "entry"
    else:
        return None
    value = Decimal(-1 if token.term == "behind" or token.tag == "loss" else 1)
    is_one = len(subjects) == 1 and subjects != (CASH,)
    return Claim("standing", quote, subjects, value, period=period, signed=True) if is_one else None
